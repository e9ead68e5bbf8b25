"""MDNS, the summarization paper's winner: sentences scored by headline, TF-IDF, length and position."""

import math
from collections import Counter
from collections.abc import Sequence

from issuefold.summarize import extraction
from issuefold.summarize.brief import Section, Settings
from issuefold.text.report import Report
from issuefold.text.terms import terms, word_count

# The paper gives no parameters; these are those of the news summarizer that it adapts.
_HEADLINE_WEIGHT = 1.5
_TFIDF_WEIGHT = 4
_FULL_LENGTH = 20
_BY_TENTH = (0.17, 0.23, 0.14, 0.08, 0.05, 0.04, 0.06, 0.04, 0.04, 0.15)


def summarize(reports: Sequence[Report], settings: Settings) -> list[Section]:
    documents = [extraction.sentences(report) for report in reports]
    stemmed = [[terms(quote.text) for quote in document] for document in documents]
    counts = [Counter(term for sentence in document for term in sentence) for document in stemmed]
    spread = Counter(term for count in counts for term in count)
    idf = {term: math.log((1 + len(reports)) / (1 + used)) + 1 for term, used in spread.items()}
    scores = []
    for report, document, sentences, count in zip(reports, documents, stemmed, counts, strict=True):
        headline = set(terms(report.issue.title))
        norm = math.hypot(*(used * idf[term] for term, used in count.items()))
        for at, (quote, sentence) in enumerate(zip(document, sentences, strict=True)):
            overlap = len(headline.intersection(sentence)) / (len(headline) or 1)
            tfidf = sum(count[term] * idf[term] / norm for term in sentence) / (len(sentence) or 1)
            length = min(1, word_count(quote.text) / _FULL_LENGTH)
            position = _BY_TENTH[at * 10 // len(document)]
            scores.append((_HEADLINE_WEIGHT * overlap + _TFIDF_WEIGHT * tfidf + length + position) / 4)
    ranking = sorted(range(len(scores)), key=lambda at: -scores[at])
    quotes = [quote for document in documents for quote in document]
    return extraction.extract(quotes, ranking, extraction.target_words(reports, settings))
