"""A brief in the making: what has been quoted, and what may therefore not be said again."""

from issuefold.summarize.brief import Quote, Section
from issuefold.summarize.folding.judged import Judged
from issuefold.text.terms import terms, word_count

ALWAYS_SHOWN = ("problem", "error", "steps", "expected", "environment", "workaround", "cause", "fix")
_ORDER = ("title", *ALWAYS_SHOWN, "tried", "details")


class Draft:
    def __init__(self, group: Judged) -> None:
        self.words = 0
        self.is_free = group.is_quotable.copy()
        self._group = group
        self._entries: dict[str, list[tuple[int, Quote]]] = {role: [] for role in _ORDER}

    def count(self, role: str) -> int:
        return len(self._entries[role])

    def add(self, role: str, quotes: list[Quote], places: list[int] | None = None) -> None:
        """Quotes with `places` among the passages stand in reading order; others, in the order they came."""
        self.is_free[places or []] = False
        self._entries[role] += [(places[0] if places else -1, quote) for quote in quotes]
        self.words += sum(word_count(quote.text) for quote in quotes)

    def add_once(self, role: str, quote: Quote, at: int | None = None) -> None:
        """Also strikes its paraphrases, and notes who else said it."""
        alike = self._group.paraphrases(frozenset(terms(quote.text)), quote.text)
        sayers = (str(self._group.passages[other].post.issue.ref) for other in alike if self._group.is_safe[other])
        quote.also = [ref for ref in dict.fromkeys([*quote.also, *sayers]) if ref != quote.ref]
        self.is_free[alike] = False
        self.add(role, [quote], None if at is None else [at])

    def sections(self) -> list[Section]:
        return [
            Section(role, [quote for _, quote in sorted(entries, key=lambda entry: entry[0])])
            for role, entries in self._entries.items()
            if entries or role in ALWAYS_SHOWN
        ]
