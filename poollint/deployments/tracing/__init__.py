"""From a rendered value back to the line that gave it."""
