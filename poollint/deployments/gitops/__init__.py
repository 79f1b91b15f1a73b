"""Argo CD and Flux, which say what is deployed where."""
