"""Each open issue's next action, and its reason."""

from datetime import datetime

import pytest
from invented import BODY, burst, catch_all, closed, original, repeat

from issuefold.duplicates import ranker

FIXED = {"resolution": "fixed", "fixed_in": ["4.1"]}
WISH = {"key": 70, "title": "Feature request: add a dark theme", "created": "2026-01-20"}
WISH |= {"body": "It would be nice to have an option for a dark theme. Please add support for it in the editor."}


@pytest.fixture
def inbox(backlog, saved):
    """The rows by key, with some closed issues as a background."""

    def read(*issues, since="all"):
        assert backlog.import_(saved([*catch_all(), *issues])).problems == []
        return {item.key: item for item in backlog.inbox(since)}

    return read


def told(item):
    return item.action, item.reason


@pytest.mark.parametrize(
    ("first", "outcome", "action", "ending"),
    [
        (original(), "open", "close as duplicate", ""),
        (closed(**FIXED), "fixed", "check for regression", ", which was fixed in 4.1"),
        (closed(**FIXED, closed="2026-03-05"), "fixed", "close as duplicate", ", which has since been fixed in 4.1"),
        (closed(resolution="not planned"), "declined", "read", ", which was declined"),
        (closed(labels=["stale"]), "stale", "read", ", which went stale, so this one may take its place"),
        (closed(resolution="duplicate"), "duplicate", "read", ", which is itself a duplicate"),
    ],
)
def test_what_became_of_the_match_decides_the_action(inbox, first, outcome, action, ending):
    item = inbox(first, repeat())["90"]
    assert told(item) == (action, f"it likely repeats #80{ending}")
    assert (item.match.key, item.match.outcome, item.original.key) == ("80", outcome, "80")


def test_a_match_that_is_a_duplicate_leads_to_its_original(inbox):
    item = inbox(WISH, closed(duplicate_of=70), repeat())["90"]
    assert told(item) == ("close as duplicate", "it likely repeats #80, a duplicate of #70")
    assert (item.match.outcome, item.original.key) == ("duplicate", "70")


def test_a_match_that_is_only_related_is_named_but_closes_nothing(inbox, monkeypatch):
    monkeypatch.setattr(ranker, "LIKELY", 2)
    item = inbox(closed(**FIXED), repeat(labels=["bug"], body=f"{BODY}\n1. Add a table\n2. Export"))["90"]
    assert told(item) == ("read", "it may be related to #80, which was fixed in 4.1")


def test_a_thin_report_gets_a_draft_reply_unless_a_maintainer_has_answered(inbox):
    bug = {"title": "The editor crashes when a long chapter is scrolled quickly past embedded charts", "type": "Bug"}
    answer = {"author": "lee", "role": "maintainer", "body": "Which version?"}
    rows = inbox({"key": 1, "title": "Help"}, {"key": 2, **bug}, {"key": 3, "title": "Hm", "comments": [answer]})
    assert (*told(rows["1"]), rows["1"].too_empty) == ("ask", "it says too little to act on", True)
    assert "what you expected" in rows["1"].reply
    assert told(rows["2"]) == ("ask", "it gives no steps or version or error")
    assert [word in rows["2"].reply for word in ("steps", "version", "error", "expected")] == [True] * 3 + [False]
    assert (rows["3"].action, rows["3"].reply) == ("read", None)


def test_a_label_is_suggested_by_the_projects_own_name_until_it_is_refused(inbox, backlog):
    assert told(inbox(WISH)["70"]) == ("label", "it has no label and reads like a feature")
    item = inbox(WISH, closed(labels=["enhancement"]))["70"]
    assert (*told(item), [one.name for one in item.labels]) == (
        "label",
        "it fits the label “enhancement”",
        ["enhancement"],
    )
    backlog.decide("not-label", "70", labels=["enhancement"], by="kim")
    assert told(inbox()["70"]) == ("read", "no close match was found")


def test_an_original_is_not_asked_for_what_its_duplicates_may_say(inbox):
    rows = inbox({"key": 70, "title": "Broken", "labels": ["bug"]}, closed(duplicate_of=70))
    assert told(rows["70"]) == ("read", "it has 1 marked duplicate")


def test_a_burst_is_one_row_and_is_seen_and_answered_as_one(inbox, backlog):
    (item,) = inbox(*burst()).values()
    assert told(item) == ("close as duplicate", "it and 10 more report the same outage as #101")
    assert [one.key for one in (item.original, item, *item.burst)] == [str(key) for key in range(101, 113)]
    backlog.mark_seen([item])
    assert backlog.inbox() == []
    assert len(backlog.answer("102", accept=True, by="kim")) == 11
    assert [told(left) for left in backlog.inbox("all")] == [("read", "it has 11 marked duplicates")]


def test_a_mark_takes_a_report_into_a_burst_or_out_of_it(inbox):
    reports = burst()
    reports[4]["duplicate_of"] = 70
    rows = inbox(WISH, *reports, repeat(created="2026-04-09", duplicate_of=101))
    assert rows.keys() == {"70", "102", "105"}
    assert {"90", "105"} & {one.key for one in rows["102"].burst} == {"90"}
    assert rows["105"].original.key == "70"


def test_a_burst_goes_to_the_issue_that_people_marked_its_reports_against(inbox):
    (item,) = inbox(WISH, *(one | {"duplicate_of": 70} for one in burst()[:3]), *burst()[3:]).values()
    assert told(item) == ("close as duplicate", "it and 11 more report the same outage as #70")


def test_a_burst_is_not_closed_against_a_declined_issue_but_folded_into_its_first_report(inbox, backlog):
    first, second, *rest = burst()
    ended = {"state": "closed", "resolution": "not planned"}
    (item,) = inbox(first | ended, second | ended | {"duplicate_of": 101}, *rest).values()
    assert told(item) == ("read", "it and 9 more report the same outage as #101, which was declined")
    assert {said.other for said in backlog.answer("103", accept=True, by="kim")} == {"#103"}


def test_since_all_adds_what_was_seen_but_is_fixed_or_a_stated_duplicate(inbox, backlog, saved):
    stated = {"author": "lee", "role": "maintainer", "body": "Duplicate of #70"}
    old = [
        WISH,
        closed(**FIXED, closed="2026-03-05"),
        repeat(),
        repeat(key=91, title="Night", body="", comments=[stated]),
    ]
    backlog.mark_seen(list(inbox(*old).values()))
    backlog.import_(saved([{"key": 99, "title": "Help", "created": "2026-05-01"}], "new.jsonl"))
    assert [[item.key for item in backlog.inbox(since)] for since in ("last", datetime(2026, 4, 1))] == [["99"]] * 2
    rows = {item.key: told(item) for item in backlog.inbox("all")}
    assert rows["90"] == ("close as duplicate", "it likely repeats #80, which has since been fixed in 4.1")
    assert rows["91"] == ("close as duplicate", "it is marked as a duplicate of #70")


def test_a_decided_issue_leaves_and_a_rejected_match_is_not_offered_again(inbox, backlog):
    inbox(original(), repeat())
    backlog.answer("90", accept=False, by="kim")
    backlog.decide("dismiss", "80", by="kim")
    (item,) = backlog.inbox("all")
    assert (item.key, item.match, item.original) == ("90", None, None)
