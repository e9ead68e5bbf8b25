"""What the paper's extractive methods share: their input, and stopping at a length."""

from collections.abc import Iterable, Sequence

from issuefold.summarize.brief import SCREEN_WORDS, Quote, Section, Settings, source_words
from issuefold.text.cues import ADDRESS
from issuefold.text.report import Report
from issuefold.text.terms import word_count

PAPER_RATIO = 0.25


def sentences(report: Report) -> list[Quote]:
    """The title and what people wrote. As in the paper, code, logs and links are left out."""
    said = [
        Quote.of(post, sentence)
        for post in report.posts
        if post.role != "bot"
        for block in post.blocks
        for sentence in block.sentences
        if not ADDRESS.search(sentence.text)
    ]
    return [Quote.of_title(report), *said] if report.issue.title else said


def target_words(reports: Sequence[Report], settings: Settings) -> float:
    return settings.limit(reports) or min(SCREEN_WORDS, PAPER_RATIO * source_words(reports))


def extract(quotes: Sequence[Quote], ranking: Iterable[int], words: float) -> list[Section]:
    """Takes the best until `words` is reached, and restores the reading order."""
    chosen: dict[str, int] = {}
    for at in ranking:
        if words <= 0:
            break
        if chosen.setdefault(quotes[at].text, at) == at:
            words -= word_count(quotes[at].text)
    return [Section("summary", [quotes[at] for at in sorted(chosen.values())])]
