"""Runs the methods and the baselines on a folder of gold summaries."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from issuefold.backlog.methods import MODEL_METHODS, check_length, summarizer
from issuefold.backlog.progress import Progress
from issuefold.errors import IssuefoldError
from issuefold.evaluate import briefs, gold
from issuefold.evaluate.baselines import BASELINES
from issuefold.evaluate.scores import BriefScores, Kind
from issuefold.summarize.generation import NeuralSettings


def score_briefs(
    folder: Path,
    methods: Sequence[str],
    ratios: Sequence[float | None],
    given: Sequence[Path],
    settings: NeuralSettings,
    progress: Progress,
    *,
    first_only: bool,
) -> Iterator[BriefScores]:
    """Every input is checked before the first score is made."""
    for ratio in ratios:
        check_length(ratio, settings.words)
    runs = {name: BASELINES.get(name) or summarizer(name) for name in (*methods, *BASELINES)}
    if settings.model and len(runs.keys() & MODEL_METHODS) != 1:
        raise IssuefoldError(f"With --model, name just one --method out of {', '.join(MODEL_METHODS)}.")
    groups = gold.read_groups(folder)
    texts = {path: gold.read_summaries(path, groups) for path in given}
    for method in runs.values():
        briefs.warm_up(method, groups[0], settings)
    # One bar counts the groups; a second, for the sections of each, would cut it short.
    quiet = replace(settings, advance=Progress().advance)

    def scores() -> Iterator[BriefScores]:
        for ratio in ratios:
            for name, method in runs.items():
                summaries = [
                    briefs.write(method, group, replace(quiet, ratio=ratio), first_only=first_only)
                    for (group,) in progress.batches(f"Summarizing with {name}", groups, 1)
                ]
                kind: Kind = "baseline" if name in BASELINES else "method"
                scored = briefs.score(name, kind, summaries)
                yield replace(scored, ratio=ratio, word_limit=settings.words, first_only=first_only)
        for path, written in texts.items():
            yield briefs.score(str(path), "given", list(map(briefs.Summary, groups, written)))
        if people := briefs.agreement(groups):
            yield people

    return scores()
