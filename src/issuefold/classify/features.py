"""What the label models see of a report. Each feature comes with the words to show for it."""

import re
from itertools import pairwise

from issuefold.classify.names import kind_named
from issuefold.text.boilerplate import fingerprint
from issuefold.text.report import Report
from issuefold.text.terms import stem, terms, words

_SHOWN_BLOCKS = {
    "steps": "(a step list)",
    "log": "(a log)",
    "code": "(code)",
    "environment": "(version details)",
}
_TAG = re.compile(r"\[([^][]{3,25})\]|^\W*([\w ]{3,25}?) ?(?::| - )")
_DECLARED = re.compile(
    r"^\W{0,6}(?:(?:issue )?type\W{1,8}(?:<b>)?|\[x\] ?\**)([a-z ]{3,25})|^#{1,4} \W{0,4}([a-z ]{3,25})\r?$",
    re.I | re.M,
)


def features(report: Report) -> dict[str, str]:
    """Small words stay: "how do I" marks a question."""
    title, post = report.issue.title[:300], report.description
    prose = post.text("prose", "steps", limit=1500)
    if account := report.pictured_account:
        prose += f"\n{account}"
    headings = "\n".join(block.text for block in post.blocks[:40] if block.kind == "template" and len(block.text) < 50)
    found = _phrases("title", title) | _phrases("text", f"{title}\n{prose}") | _phrases("form", headings[:400])
    found |= {f"listed {stem(word)}": word for word in words(post.text("log", "code", limit=300)) if word.isalpha()}
    found |= {f"has {block.kind}": _SHOWN_BLOCKS[block.kind] for block in post.blocks if block.kind in _SHOWN_BLOCKS}
    if account:
        found["has log"] = "(an error in a screenshot)"
    for name in (*_TAG.findall(title), *_DECLARED.findall(report.issue.body[:2000])):
        if kind := kind_named("".join(name)):
            found[f"declared {kind}"] = f"(filed as a {kind})"
    if report.error_lines:
        found["has error"] = (
            "(an error in a screenshot)" if report.error_lines[0] in report.pictured_errors else "(an error message)"
        )
    if "?" in title:
        found["has asking title"] = "(a question in the title)"
    if "? " in prose + " " or "?\n" in prose:
        found["has asking text"] = "(a question in the text)"
    return found


def local_features(report: Report) -> dict[str, str]:
    """Also what means something in one project only: its forms, its people, its identifiers and its screens."""
    issue = report.issue
    found = features(report)
    found |= {f"line {fingerprint(line)[:60]}": "(the form)" for line in issue.body[:3000].splitlines() if line.strip()}
    found |= {
        f"term {term}": term for term in terms(f"{issue.title[:300]}\n{issue.environment[:300]}\n{issue.body[:3000]}")
    }
    found |= {f"pictured {term}": f"{term} (screenshot)" for term in terms(report.pictured_text[:600])}
    found |= {f"picture {shot.reading.kind}": "(a screenshot)" for shot in report.screenshots if shot.reading}
    found |= {f"opens {at} {stem(word)}": word.lower() for at, word in enumerate(words(issue.title[:300])[:2])}
    found[f"project {issue.ref.project}"] = "(its project)"
    if issue.author:
        found[f"author {issue.author}"] = "(its reporter)"
    return found


def _phrases(part: str, text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for line in text.split("\n"):
        stemmed = [(stem(word), word.lower()) for word in words(line) if not word.isdigit()]
        found |= {f"{part} {root}": word for root, word in stemmed}
        found |= {f"{part} {one[0]} {two[0]}": f"{one[1]} {two[1]}" for one, two in pairwise(stemmed)}
    return found
