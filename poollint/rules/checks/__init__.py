"""The built-in rules. Each function here with @rule is one, and its docstring is its page."""
