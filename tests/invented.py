"""Small trackers whose answers leave no room for doubt."""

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
