"""Helmfile, Skaffold, Tanka, OpenShift Templates, and the commands in scripts and workflows."""
