"""Connection poolers."""
