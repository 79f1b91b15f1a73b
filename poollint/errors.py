"""The failure that ends a command with a message and exit status 2."""


class CannotRunError(Exception):
    """The user can put this right: a missing path, a bad poollint.yaml, an unreachable server."""
