"""Plain ways to pick sentences, which a method should beat. They read what the paper's methods read."""

import random
from collections.abc import Sequence

import numpy as np

from issuefold.summarize import extraction, tfidf
from issuefold.summarize.brief import Section, Settings
from issuefold.text.report import Report
from issuefold.text.terms import terms

# Erkan and Radev's values.
_LINKED = 0.1
_JUMP = 0.15
_ITERATIONS = 50


def at_random(reports: Sequence[Report], settings: Settings) -> list[Section]:
    quotes = [quote for report in reports for quote in extraction.sentences(report)]
    ranking = random.Random(reports[0].issue.title).sample(range(len(quotes)), len(quotes))
    return extraction.extract(quotes, ranking, extraction.target_words(reports, settings))


def first_sentences(reports: Sequence[Report], settings: Settings) -> list[Section]:
    """Every report's first sentence, then every report's second, and so on."""
    numbered = [pair for report in reports for pair in enumerate(extraction.sentences(report))]
    ranking = sorted(range(len(numbered)), key=lambda at: numbered[at][0])
    return extraction.extract([quote for _, quote in numbered], ranking, extraction.target_words(reports, settings))


def lexrank(reports: Sequence[Report], settings: Settings) -> list[Section]:
    """PageRank over the sentences, where two are linked if their TF-IDF vectors are alike."""
    quotes = [quote for report in reports for quote in extraction.sentences(report)]
    vectors = tfidf.unit_rows(tfidf.weighted(tfidf.counts([terms(quote.text) for quote in quotes])[0]))
    links = (vectors @ vectors.T > _LINKED).astype(float)
    degrees = np.maximum(links.sum(axis=1), 1)
    ranks = np.ones(len(quotes))
    for _ in range(_ITERATIONS):
        ranks = _JUMP + (1 - _JUMP) * (links @ (ranks / degrees))
    ranking = np.argsort(-ranks.round(9), kind="stable").tolist()
    return extraction.extract(quotes, ranking, extraction.target_words(reports, settings))


BASELINES = {"random": at_random, "first-sentences": first_sentences, "lexrank": lexrank}
