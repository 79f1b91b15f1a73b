"""One reader per technology, from sources to the model."""
