"""Where input comes from: files, rendered charts and overlays, git revisions, a cluster."""
