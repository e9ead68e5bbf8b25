"""Rebuilds the model of what a passage does.  Usage: python -m training.roles DATA"""

from collections import Counter
from dataclasses import asdict

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from issuefold.summarize.folding import signals
from issuefold.summarize.folding.roles import ROLES, SHIPPED_PATH, RoleModel, inputs, phrase_scale
from issuefold.text.terms import hashed
from training import role_data
from training.stores import arguments

FOLDS = 5
MIN_USES = 3
LONE_WEIGHT = 0.3
PASTED_WEIGHT = 0.5
NETWORKS = 4
HIDDEN = 48
EPOCHS = 14
DECAY = 3e-4


class Corpus:
    """Threads and lone sentences, with everything computed that does not depend on a model."""

    def __init__(self, data, stores):
        self.threads = [*role_data.model_labelled(data, stores), *role_data.extracts(data)]
        texts, labels = zip(*role_data.lone_sentences(data), strict=True)
        rows = [signals.phrases(passage) for thread in self.threads for passage in thread.passages]
        rows = [sorted(hashed(row)) for row in (*rows, *(signals.phrases_of(text[:600] or ".") for text in texts))]
        uses = Counter(phrase for row in rows for phrase in row)
        self.hashes = np.array(sorted(phrase for phrase, count in uses.items() if count >= MIN_USES), np.uint32)
        self._column = {phrase: at for at, phrase in enumerate(self.hashes.tolist())}
        self.phrases = self._matrix(rows)
        self.labels = np.vstack([*(thread.labels for thread in self.threads), labels])
        # A lone sentence belongs to thread -1.
        sizes = [len(thread.passages) for thread in self.threads]
        self.thread_of = np.repeat([*range(len(sizes)), -1], [*sizes, len(texts)])
        self.views = [
            [self._view(thread, 1), self._view(copy, PASTED_WEIGHT)] if copy.passages else [self._view(thread, 1)]
            for number, thread in enumerate(self.threads)
            for copy in [role_data.pasted(thread, "\n" * (1 + number % 2))]
        ]

    def _matrix(self, rows):
        cells = [(at, self._column[phrase]) for at, row in enumerate(rows) for phrase in row if phrase in self._column]
        cells = np.reshape(cells, (-1, 2)).astype(int)
        values = phrase_scale(np.array([len(row) for row in rows]))[cells[:, 0]]
        return sparse.csr_matrix((values, cells.T), shape=(len(rows), len(self._column)))

    def _view(self, thread, weight):
        phrases = self._matrix([sorted(hashed(signals.phrases(passage))) for passage in thread.passages])
        return thread, phrases, signals.context(thread.passages), weight

    def fit(self, chosen):
        """A model from the threads with these numbers. The network learns from held-out phrase scores."""
        seen, labels, weights = [], [], []
        for fold in range(FOLDS):
            held = chosen[fold::FOLDS]
            table, bias = self._fit_phrases(np.setdiff1d(chosen, held))
            for number in held:
                for thread, phrases, context, weight in self.views[number]:
                    seen.append(inputs(thread.passages, phrases @ table + bias, context))
                    labels.append(thread.labels)
                    weights.append(np.full(len(thread.passages), weight))
        seen, labels, weights = np.vstack(seen), np.vstack(labels), np.concatenate(weights)
        first, first_bias, second, second_bias = zip(
            *(network(seen, labels, weights, seed) for seed in range(NETWORKS)), strict=True
        )
        table, bias = self._fit_phrases(chosen)
        # Side by side, the networks are one wider network that averages them.
        layers = np.hstack(first), np.hstack(first_bias), np.vstack(second) / NETWORKS, np.mean(second_bias, axis=0)
        return RoleModel(self.hashes, table.astype(np.float16), bias.astype(np.float32), *layers)

    def _fit_phrases(self, chosen):
        is_lone = self.thread_of < 0
        fits = []
        for column in self.labels.T:
            rows = (np.isin(self.thread_of, chosen) | is_lone) & ~np.isnan(column)
            model = LogisticRegression(C=6, solver="liblinear", dual=True, random_state=0, tol=0.01)
            fits.append(model.fit(self.phrases[rows], column[rows], np.where(is_lone, LONE_WEIGHT, 1)[rows]))
        return np.array([fit.coef_[0] for fit in fits]).T, np.array([fit.intercept_[0] for fit in fits])


def network(seen, labels, weights, seed):
    """One hidden layer, by Adam. Written out because a label that is not known must not count."""
    rng = np.random.default_rng(seed)
    counted = (~np.isnan(labels) * weights[:, None]).astype(np.float32)
    truth = np.nan_to_num(labels).astype(np.float32)
    shapes = (seen.shape[1], HIDDEN), (HIDDEN,), (HIDDEN, len(ROLES)), (len(ROLES),)
    layers = [rng.normal(0, 0.1, shape).astype(np.float32) for shape in shapes]
    layers[3] -= 2
    pace, spread = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    batches = [rows for _ in range(EPOCHS) for rows in np.array_split(rng.permutation(len(seen)), len(seen) // 128)]
    for step, rows in enumerate(batches):
        hidden = np.maximum(seen[rows] @ layers[0] + layers[1], 0)
        errors = (expit(hidden @ layers[2] + layers[3]) - truth[rows]) * counted[rows] / len(rows)
        back = errors @ layers[2].T * (hidden > 0)
        slopes = seen[rows].T @ back, back.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)
        for layer, slope, mean, square in zip(layers, slopes, pace, spread, strict=True):
            slope = slope + DECAY * layer * (layer.ndim > 1)
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            layer -= 4e-3 * (1 - step / len(batches)) * mean / (np.sqrt(square) + 1e-7)
    return layers


def held_out(corpus):
    """Each thread with a model that never saw it."""
    numbers = np.random.default_rng(0).permutation(len(corpus.threads))
    for fold in range(FOLDS):
        model = corpus.fit(np.setdiff1d(numbers, numbers[fold::FOLDS]))
        yield from ((corpus.threads[number], model) for number in numbers[fold::FOLDS])


def main(data, stores):
    corpus = Corpus(data, stores)
    np.savez_compressed(SHIPPED_PATH, **asdict(corpus.fit(np.arange(len(corpus.threads)))))
    print(f"{len(corpus.labels):,} passages, {len(corpus.hashes):,} phrases, {SHIPPED_PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(**vars(arguments()))
