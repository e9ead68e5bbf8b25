"""Duplicates: those that people marked, and those that nobody has."""
