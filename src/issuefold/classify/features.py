"""What the kind model sees of a report."""

from itertools import pairwise

from issuefold.text.report import Report
from issuefold.text.terms import stem, words

_SHOWN_BLOCKS = {"steps": "(a step list)", "log": "(a log)", "code": "(code)", "environment": "(version details)"}


def features(report: Report) -> dict[str, str]:
    """Each feature, with the words to show for it. Small words stay: "how do I" marks a question."""
    title, post = report.issue.title[:300], report.description
    prose = post.text("prose", "steps", limit=1500)
    headings = "\n".join(block.text for block in post.blocks[:40] if block.kind == "template" and len(block.text) < 50)
    found = _phrases("title", title) | _phrases("text", f"{title}\n{prose}") | _phrases("form", headings[:400])
    for block in post.blocks:
        if block.kind in _SHOWN_BLOCKS:
            found[f"has {block.kind}"] = _SHOWN_BLOCKS[block.kind]
    if report.error_lines:
        found["has error"] = "(an error message)"
    if "?" in title:
        found["has asking title"] = "(a question in the title)"
    if "? " in prose + " " or "?\n" in prose:
        found["has asking text"] = "(a question in the text)"
    return found


_SHOWN_BLOCKS = {
    "steps": "(a step list)",
    "log": "(a log)",
    "code": "(code)",
    "environment": "(version details)",
}


def _phrases(part: str, text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for line in text.split("\n"):
        stemmed = [(stem(word), word.lower()) for word in words(line) if not word.isdigit()]
        found |= {f"{part} {root}": word for root, word in stemmed}
        found |= {f"{part} {one[0]} {two[0]}": f"{one[1]} {two[1]}" for one, two in pairwise(stemmed)}
    return found
