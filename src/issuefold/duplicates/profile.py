"""What the search keeps of a report: bags of hashed terms, and when things happened to it."""

import math
import re
import zlib
from datetime import datetime
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from issuefold.duplicates import setups, signatures
from issuefold.duplicates.outcomes import is_fixed
from issuefold.duplicates.statements import Pointer, mentioned, pointed_at
from issuefold.issue import Issue, Ref
from issuefold.text.report import IDLE_TERMS, Report
from issuefold.text.terms import hashed, terms_of, words

PROFILE_REVISION = 4
# A packed term is its hash in the high bits, and a small number in the low ones.
COUNT_BITS = 10
BAGS = ("words", "title", "letters", "phrases", "messages", "signatures", "platforms", "setup")
_TITLE_WEIGHT = 4
_COMMENTS_READ = 30
_COMMENT_LENGTH = 800
_TRACKING = re.compile(r"\b(?:tracking (?:issue|bug|ticket)|meta-?bug|umbrella|roadmap)\b|^\W*(?:meta|epic)[]:)]", re.I)
_TASK = re.compile(r"^ *[-*] \[[ xX]\] .{0,200}?(?:#|-|/issues/)\d", re.M)
_TASKS_OF_A_TRACKER = 3
_IDLE = frozenset(hashed(IDLE_TERMS))


class Profile(Struct, frozen=True, array_like=True):
    """`bags` follows `BAGS`, with each term's count. `thread` has the place of the first comment that holds a term.

    Times are in seconds. `mentions` are the issues that its description names, and `pointers` those that its thread
    does.
    """

    bags: list[bytes]
    thread: bytes
    commented: list[float]
    closed: float
    is_fixed: bool
    is_tracking: bool
    mentions: list[Ref]
    pointers: list[Pointer]
    gist: str

    def bag(self, name: str) -> bytes:
        return self.bags[BAGS.index(name)]


def searched_parts(report: Report) -> tuple[str, str]:
    """Its prose and its listings, without templates, quotes and machine details, which look alike in every report."""
    post = report.description
    listings = (*report.error_lines[:5], post.text("log", limit=1500), post.text("code", limit=1500))
    return post.text("prose", "steps", limit=6000), "\n".join(listings)


def profile(report: Report) -> Profile:
    issue, title = report.issue, report.issue.title[:500]
    prose, listings = searched_parts(report)
    titled, said, listed = _terms(title), _terms(prose), _terms(listings)
    if len({*titled, *said} - _IDLE) < 2:
        # Two reports of "not working, please help" have nothing in common.
        titled, said = ([term for term in terms if term not in _IDLE] for terms in (titled, said))
        title = title if titled else ""
    messages, setup = signatures.messages(report), setups.stated(report)
    bags = {
        "words": titled * _TITLE_WEIGHT + said + listed + _terms(report.pictured_text[:600]),
        "title": titled,
        "letters": _letters(title),
        "phrases": _pairs(titled) * 2 + _pairs(said[:200]) + _pairs(listed[:120]),
        "messages": [pair for spelling in messages for pair in _pairs([0, *hashed(spelling.split())])],
        "signatures": hashed([*messages, *signatures.frames(report)]),
        "platforms": hashed(setups.platforms(title)),
        "setup": hashed([*setups.platforms(setup), *setups.versions(setup)]),
    }
    commented, thread = _thread(issue)
    return Profile(
        bags=[_counted(bags[name]) for name in BAGS],
        thread=thread,
        commented=commented,
        closed=seconds(issue.closed if issue.state == "closed" else None),
        is_fixed=is_fixed(issue),
        is_tracking=bool(_TRACKING.search(title)) or len(_TASK.findall(issue.body[:6000])) >= _TASKS_OF_A_TRACKER,
        mentions=mentioned(issue.body, issue.ref),
        pointers=pointed_at(report),
        gist=report.gist,
    )


def bag_of(text: str) -> bytes:
    return _counted(_terms(text))


def seconds(moment: datetime | None) -> float:
    """What has no date is taken to have happened last, so that no replay sees it."""
    return moment.timestamp() if moment else math.inf


def _thread(issue: Issue) -> tuple[list[float], bytes]:
    comments = [comment for comment in issue.comments if comment.is_public and comment.role != "bot"]
    comments = sorted(comments, key=lambda comment: seconds(comment.created))[:_COMMENTS_READ]
    said = [_terms(comment.body[:_COMMENT_LENGTH]) for comment in comments]
    places = np.repeat(np.arange(1, len(said) + 1), np.fromiter(map(len, said), np.intp))
    terms, firsts = np.unique(np.fromiter(chain.from_iterable(said), np.uint32) >> COUNT_BITS, return_index=True)
    return [seconds(comment.created) for comment in comments], _packed(terms, places[firsts])


def _terms(text: str) -> list[int]:
    return list(chain.from_iterable(map(_hashed_terms, words(text))))


@lru_cache(maxsize=1 << 17)
def _hashed_terms(word: str) -> list[int]:
    return hashed(terms_of(word))


def _pairs(terms: list[int]) -> list[int]:
    return [(one * 0x9E3779B1 + two) & 0xFFFFFFFF for one, two in pairwise(terms)]


def _letters(title: str) -> list[int]:
    spelled = " ".join(["", *words(title[:200].lower()), ""]).encode()
    return [zlib.crc32(spelled[at : at + 4]) for at in range(len(spelled) - 3)]


def _counted(terms: list[int]) -> bytes:
    return _packed(*np.unique(np.array(terms, np.uint32) >> COUNT_BITS, return_counts=True)) if terms else b""


def _packed(terms: NDArray[np.integer], numbers: NDArray[np.intp]) -> bytes:
    return np.asarray(terms << COUNT_BITS | np.minimum(numbers, (1 << COUNT_BITS) - 1), "<u4").tobytes()
