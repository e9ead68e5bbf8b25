"""What the role model sees of a passage: its phrases, and its place in the group."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from issuefold.summarize.folding.passages import Passage, likeness, run_starts
from issuefold.text import cues
from issuefold.text.blocks import Topic
from issuefold.text.terms import stem, words

_KINDS = ("steps", "code", "log", "environment", "link")
_TOPICS = get_args(Topic)
_INLINE_LABEL = re.compile(r"([^:：.]{2,24})[:：]")
_DIGITS = re.compile(r"\d+")
# Wordings that are too rare in any training set to be learned one by one.
_CUES = [
    re.compile(pattern)
    for pattern in (
        r"work(?:s|ed|ing)?[- ]?around|get around|temporar|in the meantime|for now|stopgap|as a hack",
        r"\b(?:you can|try|instead|downgrad|disabl|switch|revert|avoid|if you)",
        r"\b(?:helps|helped|fixe[sd] (?:it|the|this)|solve[sd]|works (?:fine|again|for me)|goes away|did the trick)",
        r"\b(?:cause|because|due to|reason|culprit|turns out|stems from|regress|introduced)",
        r"\b(?:problem|issue|bug) (?:here )?(?:is|was|seems)|what(?:'s| is) happening",
        r"\b(?:fixed|resolved|addressed|landed|merged|implemented|closed) (?:in|by|with|on|via|now)|\bthe fix\b",
        r"/pull/|/commit/|\bpr\b|pull request|\bpatch",
        r"by design|as (?:designed|intended|expected)|not a bug|intentional|won'?t ?fix|expected behavio",
        r"\b(?:tried|no luck|no difference|no effect|without success|did(?:n't| not) (?:help|work|fix))",
        r"\b(?:should|expect|would be|ought|supposed)",
        r"\b(?:crash|fail|error|broken|hang|freez|wrong|incorrect|missing|cannot|can't|unable|doesn't|does not)",
        r"\b(?:when|whenever|after|while|only)\b",
        r"\b(?:windows|macos|os ?x|linux|ubuntu|debian|fedora|android|ios|chrome|firefox|safari|version)\b",
        r"\d\.\d",
        r"\b(?:repro|steps|following|test ?case)",
        r"\b(?:think|maybe|perhaps|guess|probably|might|not sure)\b",
        r"\b(?:dup|clos(?:e|ing)|triage|verif|reopen|ticket|assign)",
        r"@\w",
        r"#\d|https?://",
    )
]


def phrases(passage: Passage) -> set[str]:
    """Stems and pairs of stems. A listing gives only its kind: its words are the project's, not the role's."""
    if passage.is_listing:
        return {f"<{passage.block.kind}>"}
    return phrases_of(passage.start)


def phrases_of(text: str) -> set[str]:
    said = cues.ADDRESS.sub(lambda url: " PULLLINK " if "/pull/" in url[0] or "/commit" in url[0] else " LINK ", text)
    stems = ["^", *map(stem, words(_DIGITS.sub("0", said).replace("#0", " ISSUEREF "))[:60]), text.rstrip()[-1:]]
    if stems[-1].isalnum():
        stems[-1] = "$"
    return {*stems[1:], *map(" ".join, pairwise(stems))}


def topic(passage: Passage) -> Topic | None:
    """What its own label ("Workaround: ...") or the heading above it announces."""
    label = None if passage.is_listing else _INLINE_LABEL.match(passage.start)
    return (label and label[1].count(" ") < 3 and cues.topic_of(label[1])) or passage.block.topic


def context(passages: Sequence[Passage]) -> NDArray[np.float32]:
    """A row of plain numbers for each passage."""
    return np.hstack([[_own(passage) for passage in passages], _places(passages), _topicality(passages)]).astype(
        np.float32
    )


def _own(passage: Passage) -> list[float]:
    post, issue, announced = passage.post, passage.post.issue, topic(passage)
    text = "" if passage.is_listing else passage.start.lower().replace("’", "'")
    return [
        *(passage.block.kind == kind for kind in _KINDS),
        *(announced == name for name in _TOPICS),
        *(bool(cue.search(text)) for cue in _CUES),
        math.log1p(min(passage.words, 200)) / 3,
        passage.words < 4,
        min(len(text), 300) / 150,
        min(len(passage.terms), 30) / 15,
        sum(map(str.isalpha, text)) / (len(text) + 1),
        text.endswith("?"),
        text.endswith(":"),
        bool(passage.sentence.marker),
        cues.is_error(passage.start),
        post.comment is None,
        post.comment is not None and post.author is not None and post.author == issue.author,
        post.comment is not None and post.role == "maintainer",
    ]


def _places(passages: Sequence[Passage]) -> NDArray[np.float64]:
    here = np.arange(len(passages))
    columns = []
    for part in ("report", "post", "block"):
        owners = [getattr(passage, part) for passage in passages]
        before = here - run_starts(owners)
        after = (here - run_starts(owners[::-1]))[::-1]
        columns += [before / (before + after + 1), 1 / (1 + before), np.exp(-before / 8), 1 / (1 + after)]
        columns.append(np.log1p(np.minimum(before + after, 200)) / 4)
    is_code = np.array([passage.block.kind == "code" for passage in passages])
    # Long posts and the first few posts say more than a late one-liner.
    turns = np.cumsum(here == run_starts([passage.post for passage in passages]))
    columns.append(1 / (1 + turns - turns[run_starts([passage.report for passage in passages])]))
    lengths = np.log1p([min(passage.words, 60) for passage in passages])
    columns.append(lengths - lengths.mean())
    return np.column_stack([*columns, np.append(is_code[1:], False)])


def _topicality(passages: Sequence[Passage]) -> list[list[float]]:
    """How much each passage shares with the titles and with the rest of the talk, and how much of it is new."""
    titled = frozenset().union(*{passage.report.title_terms for passage in passages})
    uses = Counter(term for passage in passages if not passage.is_listing for term in passage.terms)
    weight = {term: math.log(min(count, 20)) for term, count in uses.items()}
    norm = math.hypot(*weight.values()) or 1
    last_post = {term: passage.post for passage in passages for term in passage.terms}
    said: set[str] = set()
    rows = []
    for passage in passages:
        own, size = passage.terms, len(passage.terms) or 1
        shared = math.fsum(weight.get(term, 0) for term in own)
        new = own - said
        echoed = sum(uses[term] > 1 for term in new)
        taken_up = sum(last_post[term] is not passage.post for term in own)
        title = passage.report.title_terms
        rows.append([
            likeness(own, title), len(own & title) / (len(title) or 1), len(own & titled) / size,
            shared / size / 2, shared / norm / size**0.5, len(new) / size,
            math.log1p(len(new)) / 3, math.log1p(echoed) / 3, taken_up / size, math.log1p(taken_up) / 3,
        ])  # fmt: skip
        said |= new
    return rows
