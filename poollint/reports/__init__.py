"""Findings and totals, written out for people and for other programs."""
