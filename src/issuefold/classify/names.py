"""The names that trackers give to the three kinds: `C-bug`, `type: feature`, Jira's "Improvement"."""

import re
from functools import lru_cache

from issuefold.issue import Issue

KINDS = ("bug", "feature", "question")

_FAMILY = r"(?:(?:issue|type|kind|category|cat|[cit]) )*"
_NAMES = {
    "bug": r"(?:(?:confirmed|possible|potential|software) )?(?:bug|defect)s?(?: report| confirmed)?",
    "feature": r"(?:new )?(?:feature|enhancement|improvement)s?(?: request)?|wish",
    "question": r"questions?|(?:support|usage) question|support request",
}
_PATTERNS = {kind: re.compile(rf"{_FAMILY}(?:{names})") for kind, names in _NAMES.items()}
_DECORATION = re.compile(r"(?<!\S):\w+:(?!\S)|[\W_]+")


@lru_cache(maxsize=4096)
def kind_named(name: str) -> str | None:
    """The whole name must say it: "not a bug" and "feature-flags" name no kind."""
    plain = " ".join(_DECORATION.sub(" ", name[:100].lower()).split())
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(plain)), None)


def kind_of(issue: Issue) -> str | None:
    """What its type says, or else its labels, where they agree."""
    if issue.type and (kind := kind_named(issue.type)):
        return kind
    kinds = {kind for label in issue.labels if (kind := kind_named(label))}
    return kinds.pop() if len(kinds) == 1 else None
