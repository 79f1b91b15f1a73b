"""What a Python process is given: its command line, variables, files and libraries."""
