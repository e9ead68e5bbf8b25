"""A group's passages, each with its chances of every role after the rules of trust."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from issuefold.summarize.brief import Quote
from issuefold.summarize.folding import signals, trust
from issuefold.summarize.folding.passages import Passage
from issuefold.summarize.folding.roles import RoleModel, salience
from issuefold.text.cues import is_error, is_negated

ANSWERS = ("workaround", "cause", "fix")
# Cross-validation on the training threads chose these.
NOISE = 0.15
SUGGESTION = 0.2
_PARAPHRASE = 0.6
_MOST_SUGGESTIONS = 200
_REPLIES_READ = 120
_NEAR_POSTS = 3
_DIAGNOSIS = 0.5


class Judged:
    """`is_safe` passages may be quoted as part of a whole; `is_quotable` ones also on their own."""

    def __init__(self, passages: Sequence[Passage], model: RoleModel) -> None:
        self.passages = passages
        self.chance = model.chances(passages)
        self.outcomes: dict[int, trust.Outcome] = {}
        self._machines = set(filter(trust.is_machine_written, {passage.post for passage in passages}))
        self.is_safe = np.ones(len(passages), bool)
        self._weigh_authors()
        self._weigh_wordings()
        self._weigh_replies()
        self.salience = salience(self.chance)
        is_chatter = np.array([trust.is_chatter(passage) for passage in passages], bool)
        self.is_quotable = self.is_safe & ~is_chatter & (self.chance["noise"] < NOISE)
        uses = defaultdict(list)
        for at, passage in enumerate(passages):
            for term in passage.terms:
                uses[term].append(at)
        self._uses = {term: np.array(places) for term, places in uses.items()}
        self._sizes = np.array([len(passage.terms) for passage in passages])

    def quote(self, at: int) -> Quote:
        quote = self.passages[at].quote()
        quote.notes = ["machine-written"] if self.passages[at].post in self._machines else []
        return quote

    def paraphrases(self, terms: frozenset[str], text: str) -> list[int]:
        """The passages that say the same as these words."""
        places = [self._uses[term] for term in terms if term in self._uses]
        if not places:
            return []
        alike, shared = np.unique(np.concatenate(places), return_counts=True)
        alike = alike[shared >= _PARAPHRASE * np.sqrt(len(terms) * self._sizes[alike])]
        negated = is_negated(text)
        return [at for at in alike.tolist() if is_negated(self.passages[at].start) == negated]

    def _weigh_authors(self) -> None:
        luring = set(filter(trust.offers_download, {passage.post for passage in self.passages}))
        topics = [signals.topic(passage) for passage in self.passages]
        for at, (passage, topic) in enumerate(zip(self.passages, topics, strict=True)):
            post = passage.post
            opens_answer = topic in ANSWERS and (at == 0 or topics[at - 1] != topic)
            if opens_answer and not passage.is_listing and not is_error(passage.start):
                announced = self.chance[str(topic)]
                announced[at] = max(announced[at], 0.6)
            factor = 1.25 if post.role == "maintainer" else 1.0
            if post in luring:
                # A report may attach a sample project, so its other words stay.
                self.is_safe[at] = post.comment is None and not trust.has_link(passage)
                factor = 0
            elif post in self._machines:
                factor = 0.8
                if post.role == "bot" and post.comment is not None:
                    self.is_safe[at] = self.chance["cause"][at] >= _DIAGNOSIS and trust.is_diagnosis(passage)
                    for role in ("workaround", "fix", "problem", "top", "kept"):
                        self.chance[role][at] = 0
            for role in ANSWERS:
                self.chance[role][at] *= factor

    def _weigh_wordings(self) -> None:
        intro = None
        for at, passage in enumerate(self.passages):
            if passage.is_listing:
                continue
            # "I tried these without success:" covers the list under it.
            is_listed = intro is not None and intro.post is passage.post and passage.is_list_item
            is_vain = trust.reports_failure(passage)
            intro = passage if is_vain and passage.text.endswith(":") else intro if is_listed else None
            is_suggestion = self.chance["workaround"][at] >= SUGGESTION or self.chance["tried"][at] >= SUGGESTION
            if is_listed or (is_vain and is_suggestion):
                self._mark_tried(at, 0.5)
            elif trust.only_confirms(passage):
                self.chance["noise"][at] = 1
                self.chance["workaround"][at] = self.chance["fix"][at] = 0
            elif self.chance["fix"][at] > self.chance["workaround"][at] >= SUGGESTION and "workaround" in passage.terms:
                self.chance["workaround"][at], self.chance["fix"][at] = self.chance["fix"][at], 0
            elif self.chance["fix"][at] >= SUGGESTION and trust.is_wish(passage):
                self.chance["expected"][at] += self.chance["fix"][at]
                self.chance["fix"][at] = 0

    def _weigh_replies(self) -> None:
        chances = np.array([self.chance[role] for role in ANSWERS]) * self.is_safe
        strength = chances.max(axis=0)
        for at in np.argsort(-strength, kind="stable")[:_MOST_SUGGESTIONS].tolist():
            if strength[at] < SUGGESTION:
                break
            role = ANSWERS[chances[:, at].argmax()]
            if outcome := trust.outcome(self.passages[at], role, self._replies(at, strength)):
                self.outcomes[at] = outcome
                if outcome.startswith("confirmed"):
                    self.chance[role][at] *= 1.5
                else:
                    self._mark_tried(at, float(strength[at]))

    def _replies(self, at: int, strength: NDArray[np.float32]) -> list[tuple[Passage, bool]]:
        post = self.passages[at].post
        replies, rival = [], None
        for other, passage in enumerate(self.passages[at + 1 : at + _REPLIES_READ], at + 1):
            if passage.post.issue is not post.issue:
                break
            is_near = (passage.post.comment or 0) - (post.comment or 0) <= _NEAR_POSTS
            replies.append((passage, is_near and rival in (None, passage.post)))
            if rival is None and passage.post is not post and strength[other] >= 0.5:
                rival = passage.post
        return replies

    def _mark_tried(self, at: int, chance: float) -> None:
        self.chance["tried"][at] = max(chance, self.chance["tried"][at])
        for role in ANSWERS:
            self.chance[role][at] = 0
