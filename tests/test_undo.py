"""`undo`, and both commands after a crash, against the local GitHub."""

from itertools import count

import pytest
from write_fixtures import WORKAROUND, decided, github, picture_of, synced, told

from issuefold.backlog import IssuefoldError
from issuefold.store.writes import WriteLog

__all__ = ["decided", "github", "synced"]

STEPS = [("1", "brief"), ("2", "reopen"), ("2", "unmark"), ("4", "unlabel")]


def test_it_takes_back_a_run_and_apply_does_not_repeat_it(github, decided):
    before = picture_of(github)
    decided.apply(yes=True)
    applied = picture_of(github)
    decided.refresh()
    assert told(decided.undo()) == [(*step, "planned") for step in STEPS]
    assert picture_of(github) == applied
    assert told(decided.undo(yes=True)) == [(*step, "done") for step in STEPS]
    assert [change.status for change in decided.writes()] == ["undone"] * 3 + ["done"] * 4
    decided.refresh()
    assert [issue.links for issue in decided.issues()] == [()] * 4
    assert {change.status for change in decided.apply(yes=True)} == {"skipped"}
    assert picture_of(github) == before
    assert [change.status for change in decided.apply(yes=True, again=True)] == ["done"] * 3
    assert (picture_of(github), decided.apply()) == (applied, [])


def test_runs_are_taken_back_one_at_a_time(github, decided):
    before = picture_of(github)
    decided.apply(yes=True)
    first = picture_of(github)
    decided.decide("duplicate", "3", of="1", by="ada")
    decided.apply(yes=True)
    assert decided.undo("1", run=1, yes=True)[0].reason == "a later run has changed it"
    decided.undo(yes=True)
    assert told(decided.apply()) == [("3", "close", "skipped")]
    assert (decided.undo(yes=True), picture_of(github)) == ([], first)
    assert told(decided.undo("4", yes=True)) == [("4", "unlabel", "done")]
    decided.undo(everything=True, yes=True)
    assert picture_of(github) == before
    with pytest.raises(IssuefoldError, match="Run 9 wrote nothing"):
        decided.undo(run=9)


@pytest.mark.parametrize("person", ["lee", "ada"])
def test_what_a_person_did_since_stands(github, decided, person):
    decided.apply(yes=True)
    github.unlabel(github.issue(4), "enhancement", person)
    github.label(github.issue(4), "enhancement", person)
    github.reopen(github.issue(2), person)
    github.close(github.issue(2), person, duplicate_of=github.issue(3))
    github.issue(1)["comments"][0]["body"] += "\r\nNot on Linux."
    assert {change.status for change in decided.undo(yes=True)} == {"skipped"}
    assert (len(github.writes), decided.undo()) == (3, [])


def test_what_was_there_before_is_not_taken_back(github, decided):
    github.label(github.issue(4), "enhancement")
    github.add_event(github.issue(1), "MarkedAsDuplicateEvent", canonical=github.issue(1), duplicate=github.issue(2))
    decided.apply(yes=True)
    assert told(decided.undo(yes=True)) == [("1", "brief", "done"), ("2", "reopen", "done")]
    assert "enhancement" in github.labels(github.issue(4))


def test_a_label_with_any_name_goes_and_others_stay(github, synced):
    name = "area/PDF & print? 100% #1"
    github.label(github.issue(1), name)
    synced.refresh()
    synced.decide("label", "4", labels=[name], by="ada")
    synced.apply(yes=True)
    github.label(github.issue(4), "bug")
    synced.undo(yes=True)
    assert github.labels(github.issue(4)) == ["question", "bug"]


def test_both_follow_a_repository_that_was_renamed(github, decided):
    before, home = picture_of(github), github.repositories["acme/writer"]
    github.repositories["acme/editor"] = home
    for named in (home, *home["issues"]):
        named["url"] = named["url"].replace("acme/writer", "acme/editor")
    assert [change.status for change in decided.apply(yes=True)] == ["done"] * 3
    decided.refresh()
    decided.undo(yes=True)
    assert picture_of(github) == before
    assert not [request for request in github.writes if "acme/writer" in request.path]


def test_a_deleted_brief_comes_back_unless_its_source_turned_private(github, synced):
    vault = github.add_repository("acme/vault")
    github.add_comment(github.add_issue("Northwind loses pages", repository="acme/vault"), WORKAROUND)
    synced.import_("acme/vault", images=False)
    synced.decide("duplicate", "acme/vault#1", of="acme/writer#1", by="ada")
    synced.apply(yes=True)
    vault["isPrivate"] = True
    synced.refresh()
    assert [change.text for change in synced.apply(yes=True)] == ["delete the brief"]
    assert "private" in synced.undo(yes=True)[0].reason
    vault["isPrivate"] = False
    assert told(synced.undo(yes=True)) == [("1", "brief", "done")]
    assert WORKAROUND in github.issue(1)["comments"][0]["body"]


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("step", range(9))
def test_both_are_safe_to_repeat_after_a_crash_at_any_step(github, decided, monkeypatch, step, is_saved):
    """A request stands between two entries of the log, so these crashes come on either side of each."""
    put, before = WriteLog.put, picture_of(github)

    def crashing(command):
        steps = count()

        def put_or_crash(log, write):
            is_due = next(steps) == step
            if is_saved or not is_due:
                put(log, write)
            if is_due:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(WriteLog, "put", put_or_crash)
            command(yes=True)
            raise KeyboardInterrupt
        command(yes=True)

    crashing(decided.apply)
    assert [request.method for request in github.writes] == ["POST", "PATCH", "POST"]
    crashing(decided.undo)
    assert (picture_of(github), len(github.writes)) == (before, 7)
    assert decided.undo() == []
