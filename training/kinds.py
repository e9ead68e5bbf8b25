"""Rebuilds the bug / feature / question model, after the encoder.  Usage: python -m training.kinds DATA"""

from dataclasses import asdict, replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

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
PRIOR = np.array([0.42, 0.38, 0.2])


def phrase_weights(table, examples):
    """A column for each source soaks up how often it files each kind, and is then dropped."""
    sources = np.unique([example.source for example in examples], return_inverse=True)[1]
    marks = sparse.csr_array((np.full(len(sources), 1.0, np.float32), (np.arange(len(sources)), sources)))
    weights = [SOURCE_WEIGHTS.get(example.source, 1) for example in examples]
    model = LogisticRegression(C=4, max_iter=300, tol=1e-4)
    model.fit(sparse.hstack([table, marks], "csr"), [KINDS.index(example.kind) for example in examples], weights)
    return model.coef_.T[: table.shape[1]]


def fusion(views, truth):
    def loss(weights):
        return -log_softmax(combined(weights, views), axis=1)[np.arange(len(truth)), truth].mean()

    weights = minimize(loss, np.r_[np.full(views.shape[1], 0.5), np.zeros(len(KINDS))]).x
    weights[-len(KINDS) :] += np.log(PRIOR)
    accuracy = np.mean((combined(weights, views) - np.log(PRIOR)).argmax(axis=1) == truth)
    print(f"{views.shape[1]} views: weights {weights.round(2)}, accuracy {accuracy:.3f}")
    return weights.astype(np.float32)


def error_odds(model, pairs, intents):
    """What an error in a screenshot adds to the odds of a bug, beyond the text and the project."""
    odds = np.array([model.classify(pair.report, intent).odds for pair, intent in zip(pairs, intents, strict=True)])
    sources = np.unique([pair.source for pair in pairs], return_inverse=True)[1]
    shows_error = np.array([bool(pair.report.pictured_errors) for pair in pairs])
    signs = np.array([1 if pair.kind == "bug" else -1 for pair in pairs])

    def loss(weights):
        margins = signs * (odds[:, 0] - odds[:, 1] + weights[0] * shows_error + weights[1:][sources])
        return np.logaddexp(0, -margins).sum() + weights @ weights / 8

    return np.float32([minimize(loss, np.zeros(sources.max() + 2)).x[0], 0, 0])


def main(data, stores):
    # The encoder has not seen these, so they can say how far to trust it. One repository is VS Code's.
    split = kind_data.labelled(data, kind_data.NLBSE_TRAIN), kind_data.nlbse_rows(data, kind_data.NLBSE_TRAIN)
    homes = [(example, row["repo"]) for example, row in zip(*split, strict=True) if "vscode" not in row["repo"]]
    modern = [example for example, _ in homes]
    examples = modern + kind_data.pool(data)
    rows = [encoded(features(example.report)) for example in examples]
    vocabulary = Vocabulary.learn(rows, MIN_USES, MOST_FEATURES)
    table = vocabulary.matrix(rows)
    unseen = np.zeros((len(modern), len(KINDS)))
    for _, held in GroupKFold(4).split(modern, groups=[repository for _, repository in homes]):
        rest = np.setdiff1d(np.arange(len(examples)), held)
        unseen[held] = table[held] @ phrase_weights(table[rest], [examples[at] for at in rest])
    views = np.stack([unseen, kind_data.intents(modern, stores)[:, -len(KINDS) :]], axis=1)
    truth = np.array([KINDS.index(example.kind) for example in modern])
    weights = phrase_weights(table, examples).astype(np.float16)
    model = KindModel(*vocabulary, weights, fusion(views[:, :1], truth), fusion(views, truth), np.zeros(3, np.float32))
    pairs = [pair for pair in kind_data.pictured(data, stores) if pair.source not in kind_data.LEFT_OUT]
    model = replace(model, pictured_error=error_odds(model, pairs, kind_data.intents(pairs, stores)))
    np.savez_compressed(SHIPPED_PATH, **asdict(model))
    print(f"{len(rows):,} issues, {len(weights):,} features; an error in a picture adds {model.pictured_error[0]:.2f}")


if __name__ == "__main__":
    main(**vars(arguments()))
