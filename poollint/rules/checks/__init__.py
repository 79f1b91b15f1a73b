"""The built-in rules. A file here that defines `check` is a rule; its docstring is its page."""
