"""The programs that keep pools of connections."""
