"""Writing and scoring briefs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from issuefold.backlog import briefing, screenshots
from issuefold.backlog.finder import undisputed
from issuefold.backlog.keys import find
from issuefold.backlog.marked import Marked
from issuefold.backlog.methods import DEFAULT_METHOD, check_length
from issuefold.backlog.results import Brief
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.triage import members
from issuefold.backlog.verbs.opened import OpenStore
from issuefold.evaluate.scores import BriefScores
from issuefold.issue import Ref, filing_order
from issuefold.summarize.extraction import PAPER_RATIO
from issuefold.summarize.generation import NeuralSettings
from issuefold.summarize.generations import Generations


class BriefVerbs(OpenStore):
    def brief(
        self,
        *keys: str,
        method: str = DEFAULT_METHOD,
        ratio: float | None = None,
        words: int | None = None,
        model: str | Path | None = None,
    ) -> Brief:
        """One brief of these issues and their groups; with no keys, of everything in the store.

        `model` is a file of word vectors for kcms, and a Hugging Face name or a folder for the neural methods.
        """
        check_length(ratio, words)
        shelf = self._filled_shelf()
        marked = Marked(shelf)
        refs = [ref for key in keys for ref in _group_of(shelf, marked, find(shelf.issues, key))]
        refs = refs or [issue.ref for issue in shelf.issues]
        screenshots.read_of(shelf, refs)
        settings = self._settings(ratio, words, model, self._generated)
        return briefing.brief(members(shelf, marked, list(dict.fromkeys(refs))), method, settings)

    def evaluate_briefs(
        self,
        folder: str | Path,
        *,
        methods: Sequence[str] | None = None,
        ratios: Sequence[float] = (),
        words: int | None = None,
        model: str | Path | None = None,
        summaries: Sequence[str | Path] = (),
        first_only: bool = False,
        cache: str | Path | None = None,
    ) -> Iterator[BriefScores]:
        """ROUGE of the methods and baselines at each length, then of the `summaries` folders, then of gold on gold.

        It reads nothing from the store. Generated text is kept in `cache`, by default beside the store.
        """
        # Its stemmer takes a second to import.
        from issuefold.backlog.evaluation import score_briefs

        return score_briefs(
            Path(folder),
            (DEFAULT_METHOD, "mdns", "kcms") if methods is None else methods,
            ratios or [PAPER_RATIO if words is None else None],
            [Path(path) for path in summaries],
            self._settings(None, words, model, Path(cache) if cache else self._generated),
            self._progress,
            first_only=first_only,
        )

    def _settings(
        self, ratio: float | None, words: int | None, model: str | Path | None, cache: Path | None
    ) -> NeuralSettings:
        generations = Generations(cache) if cache else None
        name = str(model) if model else None
        spread = self._workers.on_cluster if self._workers.cluster else map
        return NeuralSettings(
            ratio, words, name, self._encoder, generations, self._progress.note, self._progress.advance, spread
        )


def _group_of(shelf: Shelf, marked: Marked, ref: Ref) -> list[Ref]:
    """Its marked group; if it has none or is in a burst, the group that the last triage suggested."""
    refs, bursts = marked.grouping.of(ref), shelf.caches.bursts(ref.scope)
    if sum(member in shelf.issues for member in refs) < 2 or any(ref in burst for burst in bursts):
        grouping = marked.fresh_grouping()
        for burst in bursts:
            grouping.gather(undisputed(marked, burst))
        for newer, older in shelf.caches.suggestions(ref.scope):
            if not marked.denies(newer, older):
                grouping.suggest(newer, older)
        refs = grouping.of(ref)
    return sorted(refs, key=lambda member: filing_order(member, None))
