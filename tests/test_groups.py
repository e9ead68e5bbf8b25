"""What becomes a group, and what a match says of itself."""

import random

import pytest
from invented import day, tracker, word

RULER = {
    "project": "acme/writer",
    "title": "Ruler drifts left after zooming",
    "body": "Zoom to 200% and the ruler drifts off the margin, so tab stops land in the wrong place.",
}
OUTAGE = ["Cloud library unavailable", "cloud library unavailable!!", "It says Cloud library unavailable", "Help"]


def outage(count, hours=0.5):
    rng = random.Random(1)
    return [
        {
            "key": 500 + at,
            "project": "acme/writer",
            "author": f"reporter{at}",
            "created": day(200 + at * hours / 24),
            "title": OUTAGE[at % len(OUTAGE)],
            "body": f"I get cloud library unavailable in {word(rng)} since {word(rng)}.",
        }
        for at in range(count)
    ]


def bursts(backlog):
    return [sorted(map(int, group.keys)) for group in backlog.triage().groups if group.burst]


def test_an_outage_is_one_group(backlog, imported):
    imported(tracker(150) + outage(100))
    assert bursts(backlog) == [list(range(500, 600))]
    assert len(backlog.brief("555").members) == 100


@pytest.mark.parametrize(
    "reports",
    [outage(30, hours=24 * 7), outage(30, hours=0.0001), [report | {"author": "kim"} for report in outage(30)]],
    ids=["over months", "moved in from another tracker", "by one person"],
)
def test_alike_reports_are_not_always_an_outage(backlog, imported, reports):
    imported(tracker(150) + reports)
    assert bursts(backlog) == []


def test_a_catch_all_error_is_no_outage(backlog, imported):
    rng, log = random.Random(2), "\n\n```\nerror: internal failure: unexpected panic\n```"
    told = ([word(rng) for _ in range(24)] for _ in range(12))
    reports = [
        report | {"title": " ".join(words[:4]), "body": " ".join(words[4:]) + log}
        for report, words in zip(outage(12), told, strict=True)
    ]
    imported(tracker(150) + reports)
    assert bursts(backlog) == []


def test_a_person_takes_a_report_out_of_an_outage(backlog, imported):
    imported(tracker(150) + outage(20))
    backlog.decide("not-duplicate", "510", of="500", by="kim")
    assert bursts(backlog) == [[key for key in range(500, 520) if key != 510]]


def test_one_authors_tasks_for_each_platform_are_no_group(backlog, imported):
    body = "Port the new ruler widget, as in the design, and add it to the nightly tests."
    tasks = [
        {"key": 500 + at, "project": "acme/writer", "author": "kim", "created": day(200 + at / 999)}
        | {"title": f"{platform}: port the ruler widget", "body": body}
        for at, platform in enumerate(["Android", "iOS", "Windows", "Linux", "macOS"])
    ]
    imported(tracker(100) + tasks)
    assert not [group for group in backlog.triage().groups if "500" in group.keys]
    assert "differs: " in next(backlog.similar("501", as_filed=True)).matches[0].evidence[-1]


@pytest.mark.parametrize(("title", "body"), [("bug", ""), ("Not working", "please help"), ("Error", "See screenshot")])
def test_reports_that_say_nothing_are_no_duplicates(backlog, imported, title, body):
    imported(tracker(40) + [{"key": key, "project": "acme/writer", "title": title, "body": body} for key in (500, 501)])
    assert next(backlog.similar("501")).matches[0].tier == "weak"


def test_a_list_that_a_tool_attaches_is_no_likeness(backlog, imported):
    settings = (
        "\n\n```\n" + "".join(f"trial_{letter}x:4410{at}\n" for at, letter in enumerate("abcdefghijklmn")) + "```"
    )
    records = [record | {"body": record["body"] + settings * (record["key"] % 9 == 0)} for record in tracker(90)]
    bare = {"project": "acme/writer", "body": settings, "created": day(100)}
    imported([*records, bare | {"key": 500, "title": "Ruler gone"}, bare | {"key": 501, "title": "Slow start"}])
    assert next(backlog.similar("501")).matches[0].probability < 0.05
    assert next(backlog.classify("501")).too_empty


@pytest.mark.parametrize("pasted", ["```\n{}\n```", "It stopped.\n\nReason: {}"])
def test_a_marked_catch_all_is_split_by_its_errors(backlog, imported, pasted):
    errors = ["SpoolError: no tray was found", "TypeError: cell is undefined", "QuotaError: upload over the limit"]
    imported(
        [
            {"key": key, "title": "Unexpected error", "body": pasted.format(errors[key % 3])}
            | ({"duplicate_of": 0} if key else {})
            for key in range(6)
        ]
    )
    brief = backlog.brief("0")
    assert brief.parts == [["0", "3"], ["1", "4"], ["2", "5"]]
    quoted = [quote.text for section in brief.sections if section.role == "error" for quote in section.quotes]
    assert [text.removeprefix("Reason: ") for text in quoted] == errors


def test_a_maintainers_see_is_strong_evidence(backlog, imported):
    other = {"key": 501, "project": "acme/writer", "title": "Tab stops are off", "created": day(201)}
    imported([*tracker(50), RULER | {"key": 500, "created": day(200)}, other])
    before = next(backlog.similar("501")).matches[0]
    imported([other | {"comments": [{"author": "lee", "role": "maintainer", "body": "See #500"}]}])
    after = next(backlog.similar("501")).matches[0]
    assert (after.key, after.evidence[0]) == ("500", "lee points to it")
    assert after.probability > before.probability + 0.2


def test_a_groups_id_stays_as_it_grows(backlog, imported):
    imported([RULER | {"key": key, "created": day(key)} for key in (1, 2)])
    (before,) = backlog.triage().groups
    imported([RULER | {"key": 3, "created": day(3)}])
    (after,) = backlog.triage().groups
    assert (after.id, after.canonical, after.keys) == (before.id, "1", ["1", "2", "3"])


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"resolution": "Fixed"}, "fixed"),
        ({"resolution": "not_planned"}, "declined"),
        ({"duplicate_of": "7"}, "duplicate"),
    ],
)
def test_a_closed_match_says_which_case_it_is(backlog, imported, fields, outcome):
    imported([RULER | {"key": 1, "state": "closed", **fields}, RULER | {"key": 2}])
    assert next(backlog.similar("2")).matches[0].outcome == outcome


def test_a_second_triage_gives_what_a_first_would(backlog, imported, saved, tmp_path):
    records = tracker(120, repeats=0.2)
    imported(records[:100])
    backlog.triage()
    imported(records[100:])
    again = backlog.triage()
    with type(backlog)(None, encoder=None) as fresh:
        fresh.import_(saved(records))
        assert fresh.triage().groups == again.groups


def test_a_draft_may_name_an_issue_by_its_number(backlog, imported):
    imported(tracker(200))
    found = (backlog.similar_to_text(f"Ruler drifts\n\nPerhaps {named}.", top=200) for named in ("#7", "not"))
    naming, plain = ({match.key: match.probability for match in one.matches} for one in found)
    assert list(naming).index("7") < [*plain, "7"].index("7")
