"""What a container runs with: its variables, files, commands and source."""
