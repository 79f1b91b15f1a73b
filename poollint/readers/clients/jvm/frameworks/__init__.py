"""One module for each framework that makes pools."""
