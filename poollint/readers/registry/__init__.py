"""The tables that say which reader takes an object, a container or a file."""
