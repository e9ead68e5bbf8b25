"""A model of one family of a project's own labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from issuefold.classify import kinds
from issuefold.classify.families import Family
from issuefold.classify.features import local_features
from issuefold.classify.kinds import KindModel
from issuefold.classify.names import KINDS, kind_named
from issuefold.classify.vocabulary import Floats, Hashes, Vocabulary, encoded, strongest
from issuefold.text.encoder import Vectors
from issuefold.text.report import Report

_KNOWN_SHARE = 0.4


class Sample(NamedTuple):
    """A report as a model sees it. `priors` are the shipped model's log-odds, without the encoder and with it."""

    hashes: Hashes
    priors: Floats
    vector: Vectors | None

    @classmethod
    def of(
        cls, report: Report, vector: Vectors | None, intent: Vectors | None, model: KindModel | None = None
    ) -> "Sample":
        hashes, model = encoded(local_features(report)), model or kinds.shipped()
        priors = [model.odds(hashes, view) for view in (None, intent)]
        return cls(hashes, np.array(priors), vector)


@dataclass(frozen=True)
class Views:
    """Each label's score by phrases, by the encoder's vector, and by what the shipped model says of its kind."""

    hashes: Hashes
    idf: Vectors
    phrase_weights: Vectors
    phrase_bias: Floats
    vector_weights: Floats
    vector_bias: Floats

    def by_phrases(self, samples: Sequence[Sample]) -> Floats:
        rows = (Vocabulary(self.hashes, self.idf).row(sample.hashes) for sample in samples)
        return np.array([values @ self.phrase_weights[columns] for columns, values in rows]) + self.phrase_bias

    def of(self, samples: Sequence[Sample], family: Family, *, with_vectors: bool) -> Floats:
        """Shaped reports by labels by views; each view is followed by its lead over the best other label."""
        views = [self.by_phrases(samples)]
        named = np.array([[kind_named(label) == kind for label in family.labels] for kind in KINDS], np.float32)
        views.append(np.array([sample.priors[int(with_vectors)] for sample in samples]) @ named / 2)
        if with_vectors:
            vectors = np.array([sample.vector for sample in samples], np.float32)
            views.append(vectors @ self.vector_weights + self.vector_bias)
        return np.stack([part for view in views for part in (view, _lead(view))], axis=2).astype(np.float32)


def _lead(scores: Floats) -> Floats:
    second, first = np.sort(scores, axis=1)[:, -2:].T[:, :, None]
    return np.asarray(scores - np.where(scores == first, second, first))


class Mix(NamedTuple):
    """Turns views into probabilities. A label is suggested from its threshold on."""

    weights: Floats
    bias: Floats
    thresholds: Floats

    def probabilities(self, views: Floats, *, is_exclusive: bool) -> Floats:
        odds = views @ self.weights + self.bias
        rivals = np.logaddexp.reduce(odds, axis=1, keepdims=True) if is_exclusive else np.logaddexp(0, odds)
        return np.asarray(np.exp(odds - rivals))


@dataclass(frozen=True)
class FamilyModel:
    """`mixes` holds one for use without the encoder, then one for use with it, if it was trained so.

    For a family that many issues go without, such as platforms, `need` tells whether a report takes one at all.
    """

    family: Family
    views: Views
    mixes: list[Mix]
    need: Views | None = None

    def applies(self, sample: Sample) -> bool:
        return self.need is None or bool(self.need.by_phrases([sample]).item() > 0)

    def mix_for(self, sample: Sample) -> Mix:
        return self.mixes[0 if sample.vector is None else -1]

    def probabilities(self, samples: Sequence[Sample]) -> Floats:
        mix = self.mix_for(samples[0])
        views = self.views.of(samples, self.family, with_vectors=mix is not self.mixes[0])
        return mix.probabilities(views, is_exclusive=self.family.is_exclusive)

    def knows(self, sample: Sample) -> bool:
        """Whether it has met enough of the report's phrases, as a model trained in that language would have."""
        _, values = Vocabulary(self.views.hashes, self.views.idf).row(sample.hashes)
        return bool((values > 0).mean() >= _KNOWN_SHARE)

    def evidence(self, report: Report, label: int) -> list[str]:
        shown = local_features(report)
        columns, values = Vocabulary(self.views.hashes, self.views.idf).row(encoded(shown))
        return strongest(list(shown.values()), self.views.phrase_weights[columns, label] * values)
