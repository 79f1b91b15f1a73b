"""Kustomize: finding the overlays, and building them."""
