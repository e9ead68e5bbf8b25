"""Issues written in any tracker's shape come back as they were, and no damage to a record ends in a traceback."""

import contextlib
import csv
import io
import json
from datetime import datetime
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from export_parts import bugzilla
from hypothesis import given, settings
from hypothesis import strategies as st

from issuefold.backlog import Backlog, IssuefoldError

words = st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=8)
phrases = st.lists(words, min_size=1, max_size=4).map(" ".join)
issues = st.lists(
    st.fixed_dictionaries(
        {
            "title": phrases,
            "labels": st.lists(st.text("abcé-", min_size=1), unique=True, max_size=3).map(tuple),
            "created": st.datetimes(datetime(2000, 1, 1), datetime(2040, 1, 1)).map("{:%Y-%m-%dT%H:%M:00Z}".format),
            "state": st.sampled_from(["open", "closed"]),
        }
    ),
    min_size=1,
    max_size=3,
)


def as_csv(rows):
    sheet = io.StringIO()
    csv.writer(sheet).writerows(rows)
    return sheet.getvalue()


def github(issues):
    return json.dumps(
        [
            one | {"number": at, "createdAt": one["created"], "labels": [{"name": name} for name in one["labels"]]}
            for at, one in issues
        ]
    )


def gitlab(issues):
    return json.dumps([one | {"iid": at, "created_at": one["created"]} for at, one in issues], indent=1)


def jira(issues):
    def fields(one):
        return one | {"summary": one["title"], "status": {"statusCategory": {"key": one["state"] == "open" or "done"}}}

    return json.dumps({"issues": [{"key": f"AC-{at}", "fields": fields(one)} for at, one in issues]})


def jira_csv(issues):
    def when(one):
        return f"{datetime.fromisoformat(one['created']):%d/%b/%y %I:%M %p}"

    rows = [[f"AC-{at}", one["title"], one["state"], when(one), *one["labels"], "", "", ""][:7] for at, one in issues]
    return as_csv([["Issue key", "Summary", "Status", "Created", "Labels", "Labels", "Labels"], *rows])


def bugzilla_xml(issues):
    return bugzilla(
        *(
            f"<bug><bug_id>{at}</bug_id><short_desc>{escape(one['title'])}</short_desc>"
            f"<keywords>{', '.join(one['labels'])}</keywords><creation_ts>{one['created']}</creation_ts>"
            f"<bug_status>{one['state']}</bug_status></bug>"
            for at, one in issues
        )
    )


def hand_made(issues):
    rows = [[at, one["title"], ", ".join(one["labels"]), one["created"], one["state"]] for at, one in issues]
    return as_csv([["ID", "Title", "Tags", "Opened", "Status"], *rows])


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("trips") / "download"


@pytest.mark.parametrize("written", [github, gitlab, jira, jira_csv, bugzilla_xml, hand_made])
@given(issues)
@settings(max_examples=30)
def test_each_shape_gives_the_same_issues_and_a_second_import_changes_none(file, written, issues):
    file.write_bytes(written(list(enumerate(issues, 1))).encode())
    with Backlog(None) as backlog:
        assert backlog.import_(file).problems == []
        assert [{field: record[field] for field in issues[0]} for record in backlog.export()] == issues
        assert backlog.import_(file).unchanged == len(issues)


def places(value):
    for at in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, at
        yield from places(value[at])


EXPORTS = sorted(path for path in Path(__file__).parent.glob("cases/[bgj]*/*.json") if path.name != "case.json")
JUNK = [None, True, -1, 10**30, "", "\ud83d", "http://[", [], [None], [[]], [{}], {}, {"nodes": [1]}, {"edges": "x"}]


@given(st.sampled_from(EXPORTS), st.randoms())
def test_a_damaged_record_is_read_or_named(file, export, random):
    content = json.loads(export.read_bytes())
    for parent, at in random.sample(list(places(content)), 3):
        parent[at] = random.choice(JUNK)
    file.write_text(json.dumps(content))
    with Backlog(None) as backlog, contextlib.suppress(IssuefoldError):
        done = backlog.import_(file)
        assert len(list(backlog.export())) == done.added
        assert all(problem.startswith(f"{file}, line ") for problem in done.problems)
