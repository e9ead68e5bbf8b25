"""Teaches label models from the store's issues, and scores them on issues that they have not seen."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from issuefold.backlog import screenshots
from issuefold.backlog.labeller import Model, encodings, names_in
from issuefold.backlog.marked import Marked
from issuefold.backlog.model_files import LabelModels, PaperModel
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.wording import counted
from issuefold.classify import cnn, families, learning
from issuefold.classify.families import MIN_EXAMPLES, Family, Named
from issuefold.classify.learning import Lessons, Rows
from issuefold.classify.names import KINDS, kind_named
from issuefold.classify.trained import Sample, Views
from issuefold.errors import IssuefoldError
from issuefold.evaluate import labels
from issuefold.evaluate.label_scores import LabelScores
from issuefold.issue import Ref, filing_order
from issuefold.text.encoder import Encoder

HELD_OUT = 0.2
MIN_ISSUES = 20
# A family that this share of labelled issues bear is taken to suit them all.
_USUAL = 0.8
_NEED_JUDGED_ON = 5000


@dataclasses.dataclass(frozen=True)
class Course:
    """What to learn, and how. With no `patterns`, every family that is found.

    A model that `is_shared` leaves the store, so it learns no word of a confidential issue unless all are so.
    """

    patterns: Sequence[str] = ()
    method: str = "labels"
    precision: float = 0.9
    code: bool = False
    paper_selection: bool = False
    seed: int = 0
    is_shared: bool = False


class TooFewError(IssuefoldError):
    """There is not enough to learn from."""


class Examples(NamedTuple):
    refs: list[Ref]
    lessons: Lessons


class Tutor:
    def __init__(self, shelf: Shelf, encoder: Encoder | None, course: Course) -> None:
        self._shelf, self._encoder, self._course = shelf, encoder, course
        self._samples: dict[Ref, Sample] = {}
        scopes = shelf.issues.scopes()
        listing = [entry for scope in scopes for entry in shelf.issues.listing(scope)]
        listing.sort(key=lambda entry: filing_order(entry.ref, entry.created))
        self._created = {entry.ref: entry.created for entry in listing}
        names = {number: named for scope in scopes for number, named in names_in(shelf, scope).items()}
        self._names = {entry.ref: names[entry.id] for entry in listing if entry.id in names}
        self._take_decisions()
        if course.is_shared:
            self._leave_out_confidential()

    def _leave_out_confidential(self) -> None:
        public = {ref: named for ref, named in self._names.items() if not self._shelf.issues[ref].private}
        if public and (left := len(self._names) - len(public)):
            self._shelf.progress.note(f"{counted(left, 'confidential issue')} left out, as a model's file holds words.")
            self._names = public

    def _take_decisions(self) -> None:
        decided = Marked(self._shelf).decided
        accepted, refused = decided.labels(accepted=True), decided.labels(accepted=False)
        for ref in (accepted.keys() | refused.keys()) & self._names.keys():
            wrong = {name.casefold() for name in refused.get(ref, ())}
            kept = [name for name in (*self._names[ref].labels, *accepted.get(ref, ())) if name.casefold() not in wrong]
            self._names[ref] = self._names[ref]._replace(labels=list(dict.fromkeys(kept)))

    def families(self) -> list[Family]:
        course, names = self._course, list(self._names.values())
        patterns = course.patterns or (["kind"] if course.paper_selection else [])
        found = [families.chosen(pattern, names) for pattern in patterns] or families.discover(names)
        enough = [
            family
            for family in found
            if len(family.labels) > 1 and sum(bool(family.on(named)) for named in names) >= MIN_ISSUES
        ]
        if not enough or (patterns and enough != found):
            lacking = next((family for family in found if family not in enough), None)
            raise TooFewError(_too_few(lacking or families.chosen("*", names), names))
        return enough

    def train(self, *, keeps: bool = True) -> tuple[Model, list[LabelScores]]:
        """Each model is scored on the held-out issues, and then, if it is to be kept, learns from those too."""
        found, course = self.families(), self._course
        if course.method in cnn.METHODS:
            return self._paper_model(found[0])
        models, scores = [], []
        for (family,) in self._shelf.progress.batches("Training", found, 1):
            examples = self.examples(family)
            taught, held = learning.split(examples.lessons, HELD_OUT, course.seed)
            model = learning.learn(examples.lessons.among(taught), course.precision, course.seed)
            tested = examples.lessons.among(held)
            thresholds = model.mix_for(tested.samples[0]).thresholds
            scores += self._compared(examples, taught, held, "trained", model.probabilities(tested.samples), thresholds)
            if keeps:
                model = learning.widened(model, examples.lessons, tested, course.precision, course.seed)
                models.append(dataclasses.replace(model, need=self._need(family)))
        return LabelModels(models, self._encoder.revision if self._encoder else None), scores

    def _need(self, family: Family) -> Views | None:
        """Judged among the newest issues that somebody has labelled."""
        refs = [ref for ref, named in self._names.items() if getattr(named, family.field)][-_NEED_JUDGED_ON:]
        has_one = np.array([bool(family.on(self._names[ref])) for ref in refs])
        if family.names_kinds or has_one.mean() >= _USUAL:
            return None
        return learning.need(family, self._sampled(refs), has_one, self._course.seed)

    def _paper_model(self, family: Family) -> tuple[PaperModel, list[LabelScores]]:
        course, shelf = self._course, self._shelf
        refs = [ref for ref, named in self._names.items() if len(set(family.on(named)) & set(family.labels)) == 1]
        if course.paper_selection:
            pairs = ((shelf.issues[ref], kind_named(family.on(self._names[ref])[0]) or "") for ref in refs)
            refs = [issue.ref for issue, _ in cnn.paper_selection(pairs)]
            borne = {label for ref in refs for label in family.on(self._names[ref])}
            family = replace(family, labels=tuple(label for label in family.labels if label in borne))
        examples = self.examples(replace(family, is_exclusive=True), refs)
        taught, held = learning.split(examples.lessons, HELD_OUT, course.seed)
        network = cnn.fit(
            [shelf.report(refs[at]) for at in taught],
            [family.labels[at] for at in examples.lessons.truth[taught].argmax(axis=1)],
            method=course.method,
            code=course.code,
            seed=course.seed,
            advance=shelf.progress.advance,
        )
        model = PaperModel(examples.lessons.family, network)
        chances = self._paper_chances(model, [refs[at] for at in held])
        return model, self._compared(examples, taught, held, course.method, chances, None)

    def _paper_chances(self, model: PaperModel, refs: list[Ref]) -> labels.Chances:
        chances = np.zeros((len(refs), len(model.family.labels)), np.float32)
        columns = [model.family.labels.index(name) for name in model.network.classes]
        chances[:, columns] = model.network.probabilities([self._shelf.report(ref) for ref in refs])
        return chances

    def score(self, model: Model) -> Iterator[LabelScores]:
        """Of a model that was trained elsewhere, on every issue here that bears one of its labels."""
        if isinstance(model, PaperModel):
            refs, lessons = self.examples(model.family)
            yield labels.score(model.family, model.network.method, lessons.truth, self._paper_chances(model, refs))
            return
        shares_encoder = self._encoder is not None and self._encoder.revision == model.encoder
        usable = [one for one in model.families if any(map(one.family.on, self._names.values()))]
        for one in usable or model.families[:1]:
            lessons = self.examples(one.family).lessons
            samples = [sample if shares_encoder else sample._replace(vector=None) for sample in lessons.samples]
            chances, thresholds = one.probabilities(samples), one.mix_for(samples[0]).thresholds
            yield labels.score(one.family, "trained", lessons.truth, chances, thresholds, self._course.precision)

    def score_shipped(self) -> Iterator[LabelScores]:
        """On every issue whose labels or type name one kind."""
        named = {
            ref: {kind_named(name) for part in names[:2] for name in part} - {None}
            for ref, names in self._names.items()
        }
        if refs := [ref for ref, kinds in named.items() if len(kinds) == 1]:
            truth = np.array([[kind in named[ref] for kind in KINDS] for ref in refs])
            chances = np.exp([sample.priors[1] for sample in self._sampled(refs)])
            family = Family("kind", "labels", KINDS, (), is_exclusive=True)
            yield labels.score(family, "shipped", truth, chances, None, self._course.precision)

    def examples(self, family: Family, refs: list[Ref] | None = None) -> Examples:
        refs = refs or [ref for ref, named in self._names.items() if family.on(named)]
        if not refs:
            raise TooFewError(f"No issue here bears a label that the model knows ({', '.join(family.labels[:5])}).")
        borne = [family.on(self._names[ref]) for ref in refs]
        truth = np.array([[label in names for label in family.labels] for names in borne])
        dates = {self._created[ref] for ref in refs}
        is_dated = None not in dates and len(dates) > len(refs) / 10
        return Examples(refs, Lessons(family, self._sampled(refs), truth, is_dated))

    def _sampled(self, refs: list[Ref]) -> list[Sample]:
        shelf, is_paper = self._shelf, self._course.method in cnn.METHODS
        lacking = [ref for ref in refs if ref not in self._samples]
        if not (is_paper or self._samples):
            screenshots.read_pressing(shelf, shelf.issues.scopes(), screenshots.FOR_A_RUN)
        for batch in shelf.progress.batches("Reading examples", lacking, 256):
            reports = [shelf.report(ref) for ref in batch]
            encoded = encodings(shelf.quiet, None if is_paper else self._encoder, reports)
            self._samples |= {
                ref: Sample.of(report, *pair) for ref, report, pair in zip(batch, reports, encoded, strict=True)
            }
        return [self._samples[ref] for ref in refs]

    def _compared(
        self,
        examples: Examples,
        taught: Rows,
        held: Rows,
        name: str,
        chances: labels.Chances,
        thresholds: labels.Chances | None,
    ) -> list[LabelScores]:
        refs, (family, _, truth, is_dated) = examples
        texts = [labels.baseline_text(self._shelf.issues[ref]) for ref in refs]
        plain = labels.baseline([texts[at] for at in taught], truth[taught], [texts[at] for at in held])
        scores = [
            labels.score(family, name, truth[held], chances, thresholds, self._course.precision),
            labels.baseline_score(family, truth[held], plain, self._course.precision),
        ]
        return [replace(score, trained_on=len(taught), split="time" if is_dated else "stratified") for score in scores]


def _too_few(family: Family, names: Sequence[Named]) -> str:
    labelled = sum(bool(family.on(named)) for named in names)
    if labelled >= MIN_ISSUES and len(family.labels) > 1:
        return "No family of labels was found to learn; name one with --labels, such as --labels 'ui,docs'."
    found = f"only {family.labels[0]} has" if len(family.labels) == 1 else f"{len(family.labels)} have"
    return (
        f"Too few examples to train on{'' if family.name == '*' else f' for {family.name}'}: it takes {MIN_ISSUES} "
        f"labelled issues (there are {labelled:,}) and two labels with {MIN_EXAMPLES} issues each ({found})."
    )
