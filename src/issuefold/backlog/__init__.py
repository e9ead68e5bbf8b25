"""The public API. The command line and the pages are thin callers of it."""

from issuefold.backlog.api import Backlog
from issuefold.backlog.progress import Progress
from issuefold.backlog.results import (
    Brief,
    Examined,
    Group,
    Imported,
    InboxItem,
    Label,
    Match,
    Member,
    Similar,
    Suggestion,
    Trained,
    Triage,
)
from issuefold.errors import IssuefoldError
from issuefold.evaluate.duplicate_scores import DuplicateScores, RankerScores
from issuefold.evaluate.label_scores import LabelScores
from issuefold.evaluate.scores import BriefScores

__all__ = [
    "Backlog", "Brief", "BriefScores", "DuplicateScores", "Examined", "Group", "Imported", "InboxItem",
    "IssuefoldError", "Label", "LabelScores", "Match", "Member", "Progress", "RankerScores", "Similar", "Suggestion",
    "Trained", "Triage",
]  # fmt: skip
