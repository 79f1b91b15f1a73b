"""Deciding whether a change is admitted."""
