"""Jsonnet, for Argo CD and Tanka."""
