"""What a triage shows of confidential issues."""

import msgspec
import pytest
from invented import BODY, burst, original, repeat

from issuefold.web.report import write_report

SECRET = {"title": "Export to PDF crashes on the last page, embargoed", "author": "informant", "private": True}


@pytest.mark.parametrize(
    "records",
    [
        [original(**SECRET), repeat()],
        [original(), repeat(**SECRET)],
        [original(**SECRET), repeat(duplicate_of=80)],
        [original(**SECRET), repeat(**SECRET), {"key": 1, "title": "Ruler drifts"}],
        [original(), repeat(key=85, duplicate_of=80, state="closed"), repeat(**SECRET)],
    ],
)
def test_a_report_gives_their_keys_alone(backlog, imported, records, tmp_path):
    imported(records)
    triage = backlog.triage()
    write_report(triage, tmp_path / "report.html")
    for shown in (msgspec.json.encode([triage.inbox, triage.groups]).decode(), (tmp_path / "report.html").read_text()):
        assert not [word for word in ("embargoed", "informant", "same error") if word in shown]
    assert {"80", "90"} <= {*triage.groups[0].keys, *(match.key for match in triage.groups[0].suggested)}
    assert SECRET["title"] in [item.title for item in backlog.inbox("all")]


def test_one_in_a_burst_is_not_named(backlog, imported):
    records = burst()
    records[5] |= {"author": "informant", "private": True}
    imported(records)
    (row,) = backlog.triage().inbox
    assert [(one.key, one.title, one.author) for one in row.burst if one.private] == [("106", "(confidential)", None)]


def test_their_pictures_stay_out(backlog, imported, saved):
    saved(b"no picture", "shot.png")
    imported([original(images=["shot.png"]), repeat(images=["shot.png"], private=True)])
    assert list(backlog.triage().screenshots) == ["#80"]


def test_a_store_of_nothing_else_is_shown_whole(backlog, imported):
    imported([original(**SECRET), repeat(**SECRET)])
    assert BODY[:40] in backlog.triage().groups[0].brief.text
