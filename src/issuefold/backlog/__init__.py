"""The public API. The command line and the report are thin callers of it."""

from issuefold.backlog.api import Backlog
from issuefold.backlog.progress import Progress
from issuefold.backlog.results import Brief, Group, Imported, InboxItem, Label, Match, Member, Similar, Triage
from issuefold.errors import IssuefoldError
from issuefold.evaluate.scores import BriefScores

__all__ = [
    "Backlog", "Brief", "BriefScores", "Group", "Imported", "InboxItem", "IssuefoldError", "Label", "Match",
    "Member", "Progress", "Similar", "Triage",
]  # fmt: skip
