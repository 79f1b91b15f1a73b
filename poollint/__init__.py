"""Stop database connection-pool outages before they ship."""

__version__ = "0.1.0"
