"""Fold duplicate bug reports into one brief. The Python API is `issuefold.backlog`."""
