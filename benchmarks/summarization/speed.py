"""Our methods against sumy's LexRank, each from raw text to a summary, in a warm process."""

import time

from benchmarks.lexrank import lexrank
from issuefold.backlog import Backlog
from issuefold.backlog.methods import summarize
from issuefold.summarize import extraction
from issuefold.summarize.brief import Settings
from issuefold.text import terms
from issuefold.text.report import Report

LARGE_GROUP = 2000


def _raw_text(issues):
    return "\n\n".join(f"{issue.title}\n\n{issue.body}" for issue in issues)


def _prose(issues):
    return "\n\n".join(quote.text for issue in issues for quote in extraction.sentences(Report(issue)))


def _seconds(work, inputs, repeats):
    """The least mean over `repeats`. Remembered stems are forgotten first, since sumy has none."""
    times = []
    for _ in range(repeats):
        terms.terms_of.cache_clear()
        terms.stem.cache_clear()
        began = time.process_time()
        for one in inputs:
            work(one)
        times.append((time.process_time() - began) / len(inputs))
    return min(times)


def _row(method, label, groups, texts, repeats):
    def ours(issues):
        summarize([Report(issue) for issue in issues], method, Settings(extraction.PAPER_RATIO))

    own, theirs = _seconds(ours, groups, 5), _seconds(lexrank, texts, repeats)
    return f"`{method}`", label, f"{own * 1000:,.1f} ms", f"{theirs * 1000:,.1f} ms", f"{theirs / own:.1f}"


def _large_group(tracker):
    """The tracker's first issues, with their comments, as one group."""
    issues, sentences = [], 0
    with Backlog(None, encoder=None) as backlog:
        backlog.import_(tracker)
        for issue in backlog.issues():
            issues.append(issue)
            if (sentences := sentences + len(extraction.sentences(Report(issue)))) >= LARGE_GROUP:
                break
    return issues, sentences


def rows(groups, tracker):
    small = [group.issues for group in groups]
    label = f"one of the {len(groups)} groups"
    yield _row("mdns", label, small, list(map(_raw_text, small)), 5)
    yield _row("mdns", f"{label}; sumy is given only the prose", small, list(map(_prose, small)), 5)
    large, sentences = _large_group(tracker)
    label = f"{sentences:,} sentences in {len(large)} {tracker.name} issues; sumy is given only the prose"
    yield _row("fold", label, [large], [_prose(large)], 1)
