"""Failures that a user can act on."""


class IssuefoldError(Exception):
    """A failure whose message says what happened and what to do next."""


class BadRecordError(IssuefoldError):
    """One record is unusable; the others in its file may be fine."""


class NotAnIssueError(BadRecordError):
    """A record, or a whole file, is about something else than issues."""
