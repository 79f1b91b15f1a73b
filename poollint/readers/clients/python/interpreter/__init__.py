"""A bounded abstract interpreter: it follows Python source over its syntax tree, and runs none.

What a library does is not here but in `libraries`, behind the table in `models`.
"""
