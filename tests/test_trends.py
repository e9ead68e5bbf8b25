"""The numbers behind the charts."""

from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from issuefold.backlog import Backlog
from issuefold.backlog.marked import Marked
from issuefold.backlog.trends import trends
from issuefold.web import charts


def charted(backlog):
    shelf = backlog._shelf()
    return trends(shelf, Marked(shelf), shelf.issues.scopes())


def issue(key, created, **fields):
    return {"key": key, "title": f"Fault{key}x", "created": str(created), "state": "open", **fields}


def test_kinds_come_from_the_trackers_own_names_and_an_empty_period_is_kept(backlog, imported):
    imported(
        [
            issue(1, "2025-01-31", labels=["C-bug"]),
            issue(2, "2025-01-02", type="Improvement"),
            issue(3, "2025-01-15", labels=["not a bug"]),
            issue(4, "2026-03-01", labels=["question"]),
        ]
    )
    found = charted(backlog)
    assert (found.unit, len(found.periods), found.periods[0].start) == ("month", 15, date(2025, 1, 1))
    assert found.periods[0].counts == {"bug": 1, "feature": 1, "question": 0, "unlabelled": 1}
    assert [sum(period.counts.values()) for period in found.periods[1:]] == [0] * 13 + [1]


def test_open_bugs_rank_by_reports_and_growth_counts_back_from_the_newest_issue(backlog, imported):
    def group(first, days, **fields):
        later = [issue(first + at, day, duplicate_of=first, state="closed") for at, day in enumerate(days, 1)]
        return [issue(first, "2020-01-01", **fields), *later]

    imported(
        group(10, ["2020-01-02", "2020-01-03"], labels=["bug"])
        + group(20, ["2020-01-02", "2020-05-30", "2020-06-01"])
        + group(30, ["2020-01-02"] * 5, labels=["bug"], state="closed")
        + group(40, ["2020-01-02"] * 5 + ["2020-05-20"], labels=["enhancement"])
    )
    found = charted(backlog)
    assert [(group.key, group.size) for group in found.most_duplicated] == [("20", 4), ("10", 3)]
    assert [(group.key, group.lately) for group in found.growing] == [("20", 2), ("40", 1)]
    backlog.decide("remove", "23", by="kim")
    imported([issue(50, "2020-08-01")])
    found = charted(backlog)
    assert (found.lately_days, [group.lately for group in found.growing]) == (90, [1, 1])


def test_issues_without_dates_have_no_periods(backlog, imported):
    imported([{"key": 1, "title": "One"}, {"key": 2, "title": "Two", "duplicate_of": 1}])
    found = charted(backlog)
    assert (found.periods, found.growing, found.most_duplicated[0].size) == ([], [], 2)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return Path(tmp_path_factory.mktemp("trends"), "issues.csv")


@given(
    first=st.dates(date(1990, 1, 1), date(2030, 1, 1)), span=st.sampled_from([0, 46, 47, 328, 330, 1456, 4323, 9000])
)
def test_every_issue_is_charted_once_within_the_plot(scratch, first, span):
    days = [first + timedelta(span * at // 3) for at in range(4)]
    scratch.write_text("key,title,created\n" + "".join(f"{at + 1},Fault{at},{day}\n" for at, day in enumerate(days)))
    with Backlog(None, encoder=None) as backlog:
        backlog.import_(scratch)
        chart = charts.kinds(charted(backlog))
    assert chart.totals == {"unlabelled": 4}
    assert len(chart.columns) <= 49
    assert all(0 <= slab.top <= slab.top + slab.height <= 100.01 for column in chart.columns for slab in column.slabs)
