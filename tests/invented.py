"""Invented trackers: small ones that leave no room for doubt, and a seeded one that can be learned."""

import random
from datetime import datetime, timedelta

AREAS = {
    "A-print": "printer tray duplex toner spooler booklet",
    "A-table": "cell row column merge border formula",
    "A-sync": "cloud account upload conflict offline server",
}
KINDS = {
    "C-bug": ("{} crashes after {}", "It fails with an error and the window freezes."),
    "C-feature": ("Add an option for {} and {}", "It would be nice to have a setting for this."),
}
TITLE = "Export to PDF crashes on the last page"
TRACE = "```\nRangeError: page index 7 out of bounds\n    at Paginator.count (paginator.js:212)\n```"
BODY = f"""Writer 4.2 crashes when I export a document whose last page holds only a table. It should save the PDF.

{TRACE}
"""
_ERRORS = (
    "KeyError: missing glyph in fallback font",
    "PermissionError: autosave folder is read only",
    "TimeoutError: printer queue gave no answer",
)


def original(**fields):
    return {"key": 80, "title": TITLE, "body": BODY, "author": "kim", "created": "2026-02-01"} | fields


def closed(**fields):
    return original(state="closed", closed="2026-02-10") | fields


def repeat(**fields):
    """It says what `original` says, a month later."""
    return original(key=90, author="mo", created="2026-03-01") | fields


def catch_all():
    """#61 to #66, closed as one issue, show three different errors."""
    return [
        {"key": 61 + at, "title": f"Popup{at}x", "body": f"```\n{_ERRORS[at // 2]}\n```", "author": f"user{at}"}
        | {"created": f"2026-01-{1 + 3 * at:02}", "state": "closed", "duplicate_of": 61 if at else None}
        for at in range(6)
    ]


def burst():
    """#101 to #112 report one outage within a day."""
    return [
        {"key": 101 + at, "title": "Licence server unreachable", "body": f"Since this morning, on desk{at}x."}
        | {"author": f"user{at}", "created": f"2026-04-01T{at + 8:02}:00:00Z"}
        for at in range(12)
    ]


def day(number):
    return (datetime(2025, 1, 1) + timedelta(days=number)).isoformat()


def word(rng):
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3))


def tracker(size, seed=0, repeats=0.0):
    """A share of `repeats` retell an earlier issue, and are closed against it a day later."""
    rng, records, subjects = random.Random(seed), [], []
    for key in range(1, size + 1):
        record = {"key": key, "project": "acme/writer", "author": f"user{rng.randrange(size)}", "created": day(key)}
        if key > 5 and rng.random() < repeats:
            original = rng.randrange(len(subjects))
            areas, kind, names = subjects[original]
            record |= {"duplicate_of": original + 1, "state": "closed", "closed": day(key + 1)}
        else:
            areas, kind = rng.sample(list(AREAS), rng.choice((1, 1, 2))), rng.choice(list(KINDS))
            names = [word(rng) for _ in range(4)]
        subjects.append((areas, kind, names))
        said = [term for area in areas for term in rng.sample(AREAS[area].split(), 3)]
        title, body = KINDS[kind]
        record["title"] = title.format(said[0], rng.choice(names))
        record["body"] = f"{body} I use the {' and the '.join(said)} with {' '.join(rng.sample(names, 3))} {word(rng)}."
        records.append(record | {"labels": [kind, *areas]})
    return records
