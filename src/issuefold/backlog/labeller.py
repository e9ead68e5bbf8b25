"""Labels one project's reports, with the shipped model and the project's own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from issuefold.backlog.memo import fingerprint
from issuefold.backlog.model_files import LabelModels, PaperModel, stored_labeller
from issuefold.backlog.results import Label, Suggestion, member_fields
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.vectors import vectors
from issuefold.classify import gaps, kinds
from issuefold.classify.families import Family, Named
from issuefold.classify.names import kind_named, kind_of
from issuefold.classify.trained import Sample
from issuefold.text.encoder import Encoder, Vectors
from issuefold.text.report import Report

Model = LabelModels | PaperModel


class _Guess(NamedTuple):
    label: str
    probability: float
    confident: bool
    evidence: list[str]


def names_in(shelf: Shelf, scope: str) -> dict[int, Named]:
    """The labels, type and components of each issue, by id."""
    return dict(shelf.derived(scope, "Reading labels", "names 1", _names, Named))


def _names(report: Report) -> Named:
    return Named.of(report.issue)


def encodings(
    shelf: Shelf, encoder: Encoder | None, reports: Sequence[Report]
) -> list[tuple[Vectors | None, Vectors | None]]:
    """Each report's vector, and the part of it that tells its purpose."""
    if encoder is None or not reports:
        return [(None, None)] * len(reports)
    rows = vectors(shelf, encoder, [report.gist for report in reports])
    intents = encoder.intent(rows)
    return [(row, None if intents is None else intents[at]) for at, row in enumerate(rows)]


class Labeller:
    """A named `model` gives the best guess. The store's own does only if it has learned the project's kinds."""

    def __init__(self, shelf: Shelf, scope: str, encoder: Encoder | None, model: Model | None = None) -> None:
        self._shelf, self._scope, self._encoder = shelf, scope, encoder
        self._is_named = model is not None
        self._model = model or stored_labeller(shelf, scope)
        trained_on = self._model.encoder if isinstance(self._model, LabelModels) else None
        self._shares_encoder = encoder is not None and encoder.revision == trained_on
        if trained_on and not self._shares_encoder:
            shelf.progress.note("The model was trained with another encoder, so it goes by the words alone.")

    @cached_property
    def in_use(self) -> Counter[str]:
        """How many of the project's issues bear each name."""
        return Counter(name for named in names_in(self._shelf, self._scope).values() for part in named for name in part)

    @cached_property
    def has_names(self) -> bool:
        return bool(self.in_use)

    @cached_property
    def setting(self) -> bytes:
        """Stands for all that a label depends on, besides its report."""
        known = (
            [label for model in self._model.families for label in model.family.labels]
            if isinstance(self._model, LabelModels)
            else []
        )
        return fingerprint(
            self._encoder and self._encoder.revision,
            self._shelf.models.get("labels", self._scope),
            self._local_names,
            [name in self.in_use for name in known],
        )

    def labels(self, reports: Sequence[Report]) -> Iterator[Label]:
        for report, (vector, intent) in zip(reports, encodings(self._shelf, self._encoder, reports), strict=True):
            verdict = kinds.shipped().classify(report, intent)
            guess, suggestions = _Guess(*verdict[:4]), []
            sample = Sample.of(report, vector if self._shares_encoder else None, intent) if self._model else None
            own = list(self._own(report, sample)) if sample else []
            for family, _, suggested in own:
                if not family.on(Named.of(report.issue)):
                    suggestions += [one for one in suggested if self._is_named or one.name in self.in_use]
            if own and (self._is_named or self._names_local_kinds(own[0][0])):
                guess = own[0][1]
                # What the shipped model cannot read, a model that was trained on other words cannot either.
                guess = guess._replace(confident=guess.confident and (verdict.is_readable or self._knows(sample)))
            elif verdict.confident and not kind_of(report.issue) and (name := self._local_names.get(verdict.label)):
                suggestions.insert(0, Suggestion(name, round(verdict.probability, 4)))
            yield self._label(report, guess, kind_named(guess.label) or verdict.label, suggestions)

    def _names_local_kinds(self, family: Family) -> bool:
        """One model serves a whole store, so its names for the kinds may be another project's."""
        return family.names_kinds and (not self._local_names or any(name in self.in_use for name in family.labels))

    def _label(self, report: Report, guess: _Guess, kind: str, suggestions: list[Suggestion]) -> Label:
        too_empty = gaps.is_too_empty(report)
        return Label(
            **member_fields(report.issue),
            label=guess.label,
            kind=kind,
            probability=round(guess.probability, 4),
            confident=guess.confident,
            evidence=guess.evidence,
            labels=suggestions,
            missing=gaps.missing(report) if kind == "bug" else [],
            too_empty=too_empty,
        )

    def _own(self, report: Report, sample: Sample) -> Iterator[tuple[Family, _Guess, list[Suggestion]]]:
        if isinstance(self._model, PaperModel):
            family, network = self._model
            chances = network.probabilities([report])[0]
            label, probability = network.classes[chances.argmax()], float(chances.max())
            # Its probabilities are not calibrated, so it suggests nothing.
            yield family, _Guess(label, probability, probability >= kinds.CONFIDENT, network.evidence(report)), []
        elif self._model:
            for at, model in enumerate(self._model.families):
                family, chances = model.family, model.probabilities([sample])[0]
                is_sure, best = chances >= model.mix_for(sample).thresholds, int(chances.argmax())
                evidence = [] if at else model.evidence(report, best)
                sure = [(family.labels[n], float(chances[n])) for n in (-chances).argsort() if is_sure[n]]
                suggested = [Suggestion(name, round(chance, 4), family.name) for name, chance in sure]
                suggested = suggested if suggested and model.applies(sample) else []
                yield (
                    family,
                    _Guess(family.labels[best], float(chances[best]), bool(is_sure[best]), evidence),
                    suggested,
                )

    def _knows(self, sample: Sample | None) -> bool:
        return isinstance(self._model, LabelModels) and sample is not None and self._model.families[0].knows(sample)

    @cached_property
    def _local_names(self) -> dict[str, str]:
        """What the project most often calls each kind."""
        # A label such as "*question" tells a bot to close the issue.
        names = (name for name, _ in reversed(self.in_use.most_common()) if not name.startswith("*"))
        return {kind: name for name in names if (kind := kind_named(name))}
