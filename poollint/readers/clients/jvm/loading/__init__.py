"""Gathers the settings of a JVM as it starts: from its command, class path and mounts."""
