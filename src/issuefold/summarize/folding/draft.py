"""A brief in the making: what has been quoted, and what may therefore not be said again."""

from issuefold.summarize.brief import Section
from issuefold.summarize.folding.judged import Judged
from issuefold.summarize.folding.offers import Offer
from issuefold.text.cues import ADDRESS
from issuefold.text.terms import terms

_ALWAYS_SHOWN = ("problem", "error", "steps", "expected", "environment", "workaround", "cause", "fix")
_ORDER = ("title", *_ALWAYS_SHOWN, "tried", "details")
_SHORTEST_MESSAGE = 15
_REMEMBERED = 10_000


class Draft:
    def __init__(self, group: Judged) -> None:
        self.words = 0
        self._group = group
        self._said = ""
        self._offers: set[Offer] = set()
        self._quoted: set[int] = set()
        self._echoed: set[int] = set()
        self._taken: dict[str, list[Offer]] = {role: [] for role in _ORDER}

    def count(self, role: str) -> int:
        return len(self._taken[role])

    def accepts(self, offer: Offer) -> bool:
        """Whether it says something new. A list does while most of its items do."""
        if offer in self._offers or not self._quoted.isdisjoint(offer.places):
            return False
        if offer.role in ("steps", "environment"):
            return True
        said = offer.quotes[0].text.lower().rstrip(".")
        # A pull request is announced once, however the words around its link differ.
        parts = (offer.role == "fix" and ADDRESS.findall(said)) or [said]
        if offer.role != "error" and len(offer.quotes) == 1 and all(part in self._said for part in parts):
            return False
        return 2 * len(self._echoed.intersection(offer.places)) < max(1, len(offer.places))

    def add(self, offer: Offer) -> None:
        self._taken[offer.role].append(offer)
        self._offers.add(offer)
        self._said = "\n".join([self._said[-_REMEMBERED:], *(quote.text.lower() for quote in offer.quotes)])
        self.words += offer.words
        self._quoted.update(offer.places)
        if offer.role == "error":
            text = offer.quotes[0].text
            message = text.partition(": ")[2] or text
            if len(message) > _SHORTEST_MESSAGE:
                self._echoed.update(at for at, passage in enumerate(self._group.passages) if message in passage.start)
        elif offer.role not in ("title", "environment"):
            self._fold_paraphrases(offer)

    def _fold_paraphrases(self, offer: Offer) -> None:
        group = self._group
        for quote in offer.quotes:
            alike = group.paraphrases(frozenset(terms(quote.text)), quote.text)
            if offer.role == "steps" or quote.marker:
                # "Open the export dialog" does not say "The export dialog crashes".
                self._echoed.update(at for at in alike if group.passages[at].sentence.marker)
                continue
            self._echoed.update(alike)
            sayers = (str(group.passages[at].post.issue.ref) for at in alike if group.is_safe[at])
            quote.also = [ref for ref in dict.fromkeys(sayers) if ref != quote.ref]

    def sections(self) -> list[Section]:
        """Within a section, quotes stand in reading order."""
        return [
            Section(role, [quote for offer in sorted(taken, key=lambda offer: offer.places) for quote in offer.quotes])
            for role, taken in self._taken.items()
            if taken or role in _ALWAYS_SHOWN
        ]
