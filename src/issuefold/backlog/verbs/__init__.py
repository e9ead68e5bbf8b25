"""The verbs of `Backlog`, a file for each job."""
