"""poollint.yaml and poollint.io/ annotations. pydantic is imported only where there are any."""
