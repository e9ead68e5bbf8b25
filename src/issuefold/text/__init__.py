"""Reads a report once, for all three engines."""
