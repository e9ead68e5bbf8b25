"""Briefs: one method a file."""
