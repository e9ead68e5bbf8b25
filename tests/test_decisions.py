"""People's decisions, and what they do to groups."""

import sqlite3
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from issuefold.backlog import Backlog, IssuefoldError
from issuefold.backlog.marked import Marked
from issuefold.backlog.review.links import Links
from issuefold.backlog.review.standing import Standing, Tracker
from issuefold.issue import DuplicateLink, Ref
from issuefold.store.decisions import Decision
from issuefold.web.report import write_report


def ref(key):
    return Ref("", "", str(key))


def tracker(**originals):
    """Six open issues; `tracker(_2=1)` marks 2 as a duplicate of 1."""
    return [
        {"key": key, "title": f"Fault{key}x", "created": f"2026-01-0{key}", "duplicate_of": originals.get(f"_{key}")}
        for key in range(1, 7)
    ]


def marked(backlog):
    return Marked(backlog._shelf())


def group(backlog, key):
    """The canonical issue first."""
    return [int(member.key) for member in backlog.brief(str(key)).members]


@pytest.fixture
def colleague(tmp_path, saved):
    with Backlog(tmp_path / "lee.db", encoder=None) as backlog:
        backlog.import_(saved(tracker(), "lee.jsonl"))
        yield backlog


def test_an_accepted_duplicate_is_a_link_with_who_and_when_and_outlasts_an_import(backlog, imported):
    imported(tracker())
    (made,) = backlog.decide("duplicate", "3", of="#1", by="kim")
    imported([issue | {"body": "Edited."} for issue in tracker()])
    assert marked(backlog).links == {ref(3): [DuplicateLink(ref(3), ref(1), "kim", made.at)]}
    assert abs(datetime.now(UTC) - made.at) < timedelta(minutes=5)
    assert marked(backlog).decided.duplicates()[ref(3)].id == made.id
    assert marked(backlog).decided.is_decided(ref(3))
    assert group(backlog, 3) == [1, 3]


def test_a_decision_follows_its_issues_when_they_move(backlog, imported, tmp_path):
    issues = [issue | {"body": f"It fails in way {issue['key']}.", "author": "ana"} for issue in tracker(_2=1)]
    imported(issues)
    backlog.decide("duplicate", "3", of="1", by="kim")
    backlog.export_decisions(tmp_path / "before.jsonl")
    assert (
        len(imported([issue | {"url": f"https://github.com/acme/writer/issues/{issue['key']}"} for issue in issues]))
        == 6
    )
    assert [member.ref for member in backlog.brief("3").members] == [f"acme/writer#{key}" for key in (1, 2, 3)]
    backlog.export_decisions(tmp_path / "after.jsonl")
    assert (tmp_path / "after.jsonl").read_bytes() == (tmp_path / "before.jsonl").read_bytes()
    assert [said.ref for said in backlog.take_back(by="kim")] == ["acme/writer#3"]


def test_a_rejection_holds_for_the_whole_group_and_against_a_later_mark(backlog, imported):
    imported(tracker(_2=1))
    backlog.decide("not-duplicate", "3", of="1", by="kim")
    assert marked(backlog).denies(ref(3), ref(2))
    imported(tracker(_2=1, _3=2, _4=3))
    assert (group(backlog, 1), group(backlog, 4)) == ([1, 2], [3, 4])
    assert not marked(backlog).decided.is_decided(ref(3))


@pytest.mark.parametrize(("removed", "rest"), [(1, [2, 3, 4]), (2, [1, 3, 4]), (3, [1, 2, 4])])
def test_a_removed_member_leaves_alone(backlog, imported, removed, rest):
    imported(tracker(_2=1, _3=2, _4=1))
    backlog.decide("remove", str(removed), by="kim")
    assert (group(backlog, removed), group(backlog, 4)) == ([removed], rest)
    assert marked(backlog).denies(ref(removed), ref(4))
    backlog.take_back(by="kim")
    assert group(backlog, removed) == [1, 2, 3, 4]


def test_the_chosen_issue_is_canonical_and_stays_so_as_the_group_grows(backlog, imported):
    imported(tracker(_2=1, _3=2))
    backlog.decide("canonical", "3", by="kim")
    imported(tracker(_2=1, _3=2, _5=1))
    backlog.decide("duplicate", "4", of="2", by="kim")
    assert group(backlog, 1) == [3, 1, 2, 4, 5]
    assert {marked(backlog).original(ref(key)) for key in (1, 2, 4, 5)} == {ref(3)}


@pytest.mark.parametrize(
    ("verdict", "options", "message"),
    [
        ("duplicate", {"of": "3"}, "cycle"),
        ("duplicate", {"of": "1"}, "both sides"),
        ("duplicate", {}, "needs the other issue"),
        ("duplicate", {"of": "77"}, "no issue 77"),
        ("label", {"labels": [" "]}, "needs a label"),
        ("ask", {"note": "x" * 20_001}, "limit"),
    ],
)
def test_a_wrong_decision_is_refused_whole(backlog, imported, verdict, options, message):
    imported(tracker(_2=1, _3=2))
    with pytest.raises(IssuefoldError, match=message):
        backlog.decide(verdict, "5", "1", by="kim", **options)
    assert backlog.decisions() == []


def test_a_later_word_replaces_ones_own_and_undo_walks_back_act_by_act(backlog, imported):
    imported(tracker())
    backlog.decide("duplicate", "2", "3", of="1", by="kim")
    backlog.decide("not-duplicate", "2", of="1", by="kim")
    backlog.decide("duplicate", "3", of="5", by="kim")
    backlog.decide("dismiss", "6", by="lee")
    assert (group(backlog, 1), group(backlog, 3), backlog.conflicts()) == ([1], [5, 3], [])
    for members in ([1, 3], [1, 2, 3], [1]):
        backlog.take_back(by="kim")
        assert group(backlog, 1) == members
    with pytest.raises(IssuefoldError, match="no decision left"):
        backlog.take_back(by="kim")
    assert [said.state for said in backlog.decisions() if not said.undoes] == ["undone"] * 4 + ["saved"]


def test_labels_are_accepted_and_refused_one_by_one(backlog, imported):
    imported(tracker())
    backlog.decide("label", "1", labels=["bug", "UI"], by="kim")
    backlog.decide("not-label", "1", "2", labels=["ui"], by="kim")
    decided = marked(backlog).decided
    assert {at: list(names) for at, names in decided.labels(accepted=True).items()} == {ref(1): ["bug"]}
    assert set(decided.labels(accepted=False)) == {ref(1), ref(2)}
    assert decided.judged(ref(2), "Ui")
    assert decided.is_decided(ref(1), "label")
    assert not decided.is_decided(ref(1), "close as duplicate")
    assert not decided.is_decided(ref(2), "label")


DISAGREEMENTS = [
    (("duplicate", "2", {"of": "1"}), ("not-duplicate", "1", {"of": "2"})),
    (("not-duplicate", "2", {"of": "1"}), ("duplicate", "2", {"of": "1"})),
    (("duplicate", "2", {"of": "1"}), ("duplicate", "1", {"of": "2"})),
    (("duplicate", "2", {"of": "1"}), ("duplicate", "2", {"of": "3"})),
    (("label", "2", {"labels": ["bug"]}), ("not-label", "2", {"labels": ["Bug"]})),
]


@pytest.mark.parametrize(("mine", "theirs"), DISAGREEMENTS)
def test_a_disagreement_is_shown_to_both_and_not_acted_on_until_one_is_undone(
    backlog, imported, colleague, tmp_path, mine, theirs
):
    imported(tracker())
    backlog.decide(*mine[:2], **mine[2], by="kim")
    (lost,) = colleague.decide(*theirs[:2], **theirs[2], by="lee")
    for side in (colleague, backlog, colleague):
        side.share_decisions(tmp_path / "team.jsonl")
    (conflict,) = backlog.conflicts()
    assert [said.by for said in conflict.decisions] == ["kim", "lee"]
    assert colleague.conflicts() == [conflict]
    assert marked(backlog).decided.duplicates() == marked(backlog).decided.labels(accepted=True) == {}
    backlog.take_back(lost.id, by="kim")
    backlog.export_decisions(tmp_path / "team.jsonl")
    assert colleague.import_decisions(tmp_path / "team.jsonl").conflicts == 0


@pytest.mark.parametrize(("mine", "theirs"), DISAGREEMENTS[:2] + DISAGREEMENTS[3:])
def test_coming_round_settles_a_conflict(backlog, imported, mine, theirs):
    imported(tracker())
    for by, (verdict, key, options), conflicts in (("kim", mine, 0), ("lee", theirs, 1), ("lee", mine, 0)):
        backlog.decide(verdict, key, **options, by=by)
        assert len(backlog.conflicts()) == conflicts


def test_the_teams_file_is_only_added_to_and_survives_git_and_editors(backlog, imported, colleague, tmp_path):
    imported(tracker())
    path = tmp_path / "team.jsonl"
    backlog.decide("duplicate", "2", "3", of="1", by="kim")
    backlog.export_decisions(path)
    one, two = path.read_text().splitlines()
    mangled = f'\ufeff<<<<<<< HEAD\r\n{two}\r\n=======\r\n\r\n{{"id": 1}}\r\n>>>>>>> main\r\n{one}\r\n{two}'.encode()
    path.write_bytes(mangled)
    colleague.decide("dismiss", "6", by="lee")
    shared = colleague.share_decisions(path)
    assert (shared.added, shared.written) == (2, 1)
    assert [problem.split(":")[-2][-6:] for problem in shared.problems] == ["line 5"]
    assert path.read_bytes().startswith(mangled + b"\n")
    assert [backlog.import_decisions(path).added for _ in range(2)] == [1, 0]
    assert backlog.decisions() == colleague.decisions()


def test_a_file_of_issues_is_not_taken_for_decisions_nor_added_to(backlog, saved):
    path = saved(tracker())
    before = path.read_bytes()
    for verb in (backlog.import_decisions, backlog.export_decisions):
        with pytest.raises(IssuefoldError, match="line 1: not a decision"):
            verb(path)
    assert path.read_bytes() == before


def test_decisions_wait_for_their_issues(backlog, imported, colleague, tmp_path):
    colleague.decide("duplicate", "2", of="1", by="lee")
    colleague.export_decisions(tmp_path / "team.jsonl")
    assert backlog.import_decisions(tmp_path / "team.jsonl").waiting == 1
    imported(tracker())
    assert group(backlog, 2) == [1, 2]


def test_a_decision_is_saved_while_an_import_holds_the_lock(backlog, saved, tmp_path):
    backlog.import_(saved(tracker(_4=3)))
    importer = sqlite3.connect(tmp_path / "issues.db", isolation_level=None)
    importer.execute("BEGIN IMMEDIATE")
    backlog.decide("duplicate", "2", of="4", by="kim")
    with Backlog(tmp_path / "issues.db", encoder=None) as other:
        assert [said.text for said in other.decisions()] == ["#2 is a duplicate of #4"]
    importer.execute("ROLLBACK")
    assert group(backlog, 2) == [3, 2, 4]
    assert importer.execute("SELECT count(*) FROM decisions").fetchone() == (1,)
    assert list((tmp_path / "issues.db-decisions").iterdir()) == []
    importer.close()


refs = st.integers(1, 7).map(ref)
pairs = st.tuples(refs, refs).filter(lambda pair: pair[0] != pair[1])
verdicts = st.sampled_from(["duplicate", "duplicate", "not-duplicate", "remove", "canonical"])


def on_a_cycle(links):
    return {at for at, own in links.of.items() for link in own if link.target and at in links.above(link.target)}


@given(st.lists(pairs, max_size=7, unique=True), st.lists(st.tuples(st.sampled_from("ab"), verdicts, pairs)))
def test_every_decision_has_its_effect_and_none_makes_a_cycle(stated, acts):
    links = {}
    for source, target in stated:
        links.setdefault(source, []).append(DuplicateLink(source, target))
    marks = Tracker(Links(links), [])
    standing, log = Standing(marks, []), []
    for at, (by, verdict, (issue, other)) in enumerate(acts):
        cyclic, members = on_a_cycle(standing.links), standing.links.group(issue)
        log.append(
            Decision(
                str(at), datetime.fromtimestamp(at, UTC), by, verdict, issue, None if verdict == "canonical" else other
            )
        )
        standing.follow(log[-1])
        now = standing.links
        assert on_a_cycle(now) <= cyclic
        if verdict == "duplicate":
            assert other in now.group(issue) or any(log[-1] in conflict for conflict in standing.conflicts())
        elif verdict == "canonical":
            assert all(now.original(member) == issue for member in members[1:])
        else:
            assert other not in now.group(issue)
            assert standing.denies(issue, other)
        if verdict == "remove" and other in members:
            assert set(now.group(other)) == set(members[1:])
    assert Standing(marks, log).links.of == standing.links.of
    assert all(link.source == source for source, own in standing.links.of.items() for link in own)
    assert marks.links.of == {at: [DuplicateLink(*pair) for pair in stated if pair[0] == at] for at in links}


def test_a_full_disk_leaves_the_teams_file_and_the_report_as_they_were(backlog, imported, tmp_path):
    resource = pytest.importorskip("resource")
    imported(tracker())
    team, report = tmp_path / "team.jsonl", tmp_path / "report.html"
    backlog.decide("dismiss", "1", by="kim")
    backlog.export_decisions(team)
    write_report(triage := backlog.triage(), report)
    backlog.decide("dismiss", "2", by="kim")
    before, limits = (team.read_bytes(), report.read_bytes()), resource.getrlimit(resource.RLIMIT_FSIZE)
    for write in (lambda: backlog.export_decisions(team), lambda: write_report(triage, report)):
        with pytest.raises(IssuefoldError, match="Cannot write"):
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(before[0]) + 20, limits[1]))
            try:
                write()
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (team.read_bytes(), report.read_bytes(), list(tmp_path.glob("*.part"))) == (*before, [])
