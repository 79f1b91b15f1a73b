"""Python pools whose source is not in sight."""
