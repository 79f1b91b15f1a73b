"""Changes to users' files: --fix and annotate."""
