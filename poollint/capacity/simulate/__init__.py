"""A replay of requests against one process's pool."""
