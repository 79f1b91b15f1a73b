"""Helm charts: finding their releases, and rendering them."""
