"""Rebuilds the bug / feature / question model, after the encoder.  Usage: python -m training.kinds DATA"""

from dataclasses import asdict

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from issuefold.classify.features import features
from issuefold.classify.kinds import SHIPPED_PATH, KindModel, combined
from issuefold.classify.names import KINDS
from issuefold.classify.vocabulary import Vocabulary, encoded
from training import kind_data
from training.stores import arguments

MIN_USES = 4
MOST_FEATURES = 150_000
# NLBSE'24 holds today's GitHub issues with all three kinds, as users' are.
SOURCE_WEIGHTS = {kind_data.NLBSE_TRAIN: 2, "tickettagger": 1.5}
# Its classes are even, but on a tracker questions are fewer.
PRIOR = np.array([0.52, 0.36, 0.12])


def phrase_weights(table, examples):
    """A column for each source soaks up how often it files each kind, and is then dropped."""
    sources = np.unique([example.source for example in examples], return_inverse=True)[1]
    marks = sparse.csr_array((np.full(len(sources), 1.0, np.float32), (np.arange(len(sources)), sources)))
    weights = [SOURCE_WEIGHTS.get(example.source, 1) for example in examples]
    model = LogisticRegression(C=4, max_iter=300, tol=1e-4)
    model.fit(sparse.hstack([table, marks], "csr"), [KINDS.index(example.kind) for example in examples], weights)
    return model.coef_.T[: table.shape[1]]


def fusion(views, truth, offsets):
    """`offsets` are the log-odds of each example's source, which `PRIOR` then replaces."""

    def loss(weights):
        return -log_softmax(combined(weights, views) + offsets, axis=1)[np.arange(len(truth)), truth].mean()

    weights = minimize(loss, np.r_[np.full(views.shape[1], 0.5), np.zeros(len(KINDS))]).x
    weights[-len(KINDS) :] += np.log(PRIOR)
    print(f"{views.shape[1]} views: weights {weights.round(2)}")
    return weights.astype(np.float32)


class Phrases:
    """The training table. The encoder has not seen its first rows, and `parts` names those, to be left out in turn."""

    def __init__(self, data):
        split = kind_data.labelled(data, kind_data.NLBSE_TRAIN), kind_data.nlbse_rows(data, kind_data.NLBSE_TRAIN)
        homes = [(example, row["repo"]) for example, row in zip(*split, strict=True) if "vscode" not in row["repo"]]
        self.examples = [example for example, _ in homes] + kind_data.pool(data)
        self.parts = np.array([name for _, name in homes] + ["pool"] * kind_data.WATCHED)
        rows = [encoded(features(example.report)) for example in self.examples]
        self.vocabulary = Vocabulary.learn(rows, MIN_USES, MOST_FEATURES)
        self.table = self.vocabulary.matrix(rows)

    def weights(self, without=None):
        rest = np.setdiff1d(np.arange(len(self.examples)), np.flatnonzero(self.parts == without))
        return phrase_weights(self.table[rest], [self.examples[at] for at in rest]).astype(np.float16)


def main(data, stores):
    phrases = Phrases(data)
    unseen, odds = phrases.examples[: len(phrases.parts)], np.zeros((len(phrases.parts), len(KINDS)))
    for part in np.unique(phrases.parts):
        held = np.flatnonzero(phrases.parts == part)
        odds[held] = phrases.table[held] @ phrases.weights(without=part).astype(np.float32)
    views = np.stack([odds, kind_data.intents(unseen, stores)[:, -len(KINDS) :]], axis=1)
    by_source = kind_data.priors(phrases.examples)
    known = [KINDS.index(one.kind) for one in unseen], np.array([by_source[one.source] for one in unseen])
    mixes = fusion(views[:, :1], *known), fusion(views, *known)
    np.savez_compressed(SHIPPED_PATH, **asdict(KindModel(*phrases.vocabulary, phrases.weights(), *mixes)))


if __name__ == "__main__":
    main(**vars(arguments()))
