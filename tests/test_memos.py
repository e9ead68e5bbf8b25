"""A later run gives what a fresh store would."""

import pytest
from invented import closed, original, repeat
from msgspec.structs import replace

from issuefold.backlog import Backlog
from issuefold.issue import Ref


def matches(backlog):
    return {item.key: item.match and (item.match.key, item.match.probability) for item in backlog.inbox("all")}


@pytest.mark.parametrize("change", [{"resolution": "fixed"}, {"author": "mo"}])
def test_a_change_to_an_earlier_issue_reaches_its_matches(backlog, imported, saved, change):
    first, later = closed(resolution="wontfix"), repeat(body="The last page crashes the export.")
    imported([first, later])
    before = matches(backlog)
    imported(records := [first | change, later])
    with Backlog(None, encoder=None) as fresh:
        fresh.import_(saved(records))
        assert before != matches(backlog) == matches(fresh)


def test_a_match_follows_an_issue_that_moved(backlog, imported):
    imported([original(key="AC-1"), repeat(key="AC-2")])
    assert matches(backlog)["AC-2"][0] == "AC-1"
    issues = backlog._shelf().issues
    number, issue = issues.with_id(Ref("", "AC", "AC-1"))
    issues.replace(number, replace(issue, ref=Ref("", "UI", "UI-7")))
    assert matches(backlog)["AC-2"][0] == "UI-7"
