"""`apply`, against the local GitHub."""

from itertools import pairwise

import pytest
from invented import TRACE
from local_server import HANG_UP, Reply
from writable_github import is_write
from write_fixtures import PROBLEM, WORKAROUND, decided, github, picture_of, synced, told

from issuefold.backlog import Backlog, IssuefoldError
from issuefold.backlog.writeback import pace

__all__ = ["decided", "github", "synced"]

STEPS = [("4", "label"), ("2", "close"), ("1", "brief")]


def briefs(github, number=1, repository="acme/writer"):
    comments = github.issue(number, repository)["comments"]
    return [comment["body"] for comment in comments if comment["author"]["login"] == "ada"]


def reasons(changes):
    return {change.action: change.reason for change in changes if change.status != "done"}


def test_the_plan_calls_nobody(github, decided):
    github.requests.clear()
    plan = decided.apply()
    assert told(plan) == [(*step, "planned") for step in STEPS]
    assert WORKAROUND in plan[2].body
    assert github.requests == decided.writes() == []


def test_it_labels_closes_and_briefs_once(github, decided):
    plan = decided.apply()
    done = decided.apply(yes=True)
    assert told(done) == told(decided.writes()) == [(*step, "done") for step in STEPS]
    assert github.labels(github.issue(4)) == ["question", "enhancement"]
    assert (github.issue(2)["stateReason"], github.issue(2)["duplicateOf"]["number"]) == ("DUPLICATE", 1)
    assert briefs(github) == [plan[2].body]
    assert PROBLEM in plan[2].body
    assert decided.apply(yes=True) == []
    decided.refresh()
    assert decided.apply(yes=True) == []
    assert len(github.writes) == 3


def test_suggestions_and_the_trackers_own_groups_are_left_alone(github, backlog):
    github.edit(github.issue(1), body=f"{PROBLEM}\n\n{TRACE}")
    github.add_issue(github.issue(1)["title"], github.issue(1)["body"], author="sam")
    github.close(github.issue(3), duplicate_of=github.issue(1))
    backlog.import_("acme/writer", images=False)
    assert [match.key for match in backlog.triage().groups[0].suggested] == ["5"]
    assert backlog.apply(yes=True) == []
    backlog.decide("canonical", "1", by="ada")
    assert told(backlog.apply(yes=True)) == [("1", "brief", "done")]
    assert "issues/3" in briefs(github)[0]
    assert "issues/5" not in briefs(github)[0]


def test_disputed_and_withdrawn_decisions_are_not_written(github, decided):
    decided.take_back(by="ada")
    decided.decide("duplicate", "3", of="2", by="ada")
    decided.decide("duplicate", "2", of="4", by="lee")
    assert reasons(decided.apply(yes=True)) == {"close": "people disagree about #2"}
    assert github.writes == []


def test_a_bots_mark_is_no_word_of_a_person(github, decided):
    github.close(github.issue(3), by="sweeper[bot]", duplicate_of=github.issue(1))
    decided.refresh()
    assert "2 reports" in decided.apply()[-1].body


def test_keys_narrow_it(github, decided):
    assert told(decided.apply("2")) == [("2", "close", "planned"), ("1", "brief", "planned")]
    assert told(decided.apply("4", yes=True)) == [("4", "label", "done")]


def test_a_chain_is_closed_against_its_end(github, decided):
    decided.decide("duplicate", "3", of="2", by="ada")
    decided.apply(yes=True)
    assert [github.issue(number)["duplicateOf"]["number"] for number in (2, 3)] == [1, 1]


@pytest.mark.parametrize(
    ("happens", "reason"),
    [
        (lambda hub: hub.close(hub.issue(1), duplicate_of=hub.issue(2)), "#1 is marked as a duplicate of #2"),
        (lambda hub: hub.close(hub.issue(1), duplicate_of=hub.issue(3)), "#1 is marked as a duplicate of #3"),
        (lambda hub: hub.add_comment(hub.issue(1), "Duplicate of #2"), "#1 is marked as a duplicate of #2"),
        (lambda hub: hub.close(hub.issue(1), reason="DUPLICATE"), "#1 is closed as a duplicate"),
        (lambda hub: hub.close(hub.issue(1), reason="NOT_PLANNED"), "#1 has since been closed as not planned"),
        (lambda hub: (hub.close(hub.issue(2)), hub.reopen(hub.issue(2), "ada")), "ada has since reopened it"),
        (lambda hub: hub.add_comment(hub.issue(2), "This is not a duplicate of #1."), "it is no duplicate"),
        (lambda hub: hub.remove(hub.issue(1)), "deleted or transferred"),
        (lambda hub: hub.remove(hub.issue(2)), "deleted or transferred"),
        (lambda hub: hub.issue(2).update(title="Else", createdAt="2020-01-01T00:00:00Z"), "not the issue"),
    ],
)
def test_both_issues_are_read_again_first(github, decided, happens, reason):
    github.skip_past_now()
    happens(github)
    assert reason in reasons(decided.apply("2", yes=True))["close"]
    assert github.writes == []


def test_an_issue_that_was_closed_meanwhile_keeps_its_reason(github, decided):
    github.close(github.issue(2), reason="NOT_PLANNED")
    assert reasons(decided.apply(yes=True)) == {"close": "it is closed already"}
    assert github.issue(2)["stateReason"] == "NOT_PLANNED"


def test_one_that_was_closed_against_another_original_is_not_in_the_brief(github, decided):
    github.close(github.issue(2), duplicate_of=github.issue(3))
    decided.apply("2", yes=True)
    assert github.writes == []


def test_turning_a_group_round_makes_no_cycle(github, backlog):
    github.close(github.issue(2), duplicate_of=github.issue(1))
    backlog.import_("acme/writer", images=False)
    backlog.decide("canonical", "2", by="ada")
    assert "#2 is marked as a duplicate of #1" in reasons(backlog.apply(yes=True))["close"]
    assert github.writes == []
    github.reopen(github.issue(2))
    assert told(backlog.apply(yes=True)) == [("1", "close", "done"), ("2", "brief", "done")]


def test_a_reopened_issue_stays_open_and_leaves_the_brief_until_it_is_decided_anew(github, decided):
    decided.decide("duplicate", "3", of="1", by="ada")
    decided.apply(yes=True)
    github.reopen(github.issue(2), "mo")
    decided.refresh()
    assert told(decided.apply(yes=True)) == [("1", "brief", "done")]
    assert WORKAROUND not in briefs(github)[0]
    assert decided.apply() == []
    assert "reopened" in reasons(decided.apply(yes=True, again=True))["close"]
    decided.decide("duplicate", "2", of="1", by="ada")
    assert told(decided.apply(yes=True)) == [("2", "close", "done"), ("1", "brief", "done")]


def test_a_decision_taken_back_during_the_run_is_not_written(github, decided, tmp_path):
    (duplicate, _) = decided.decisions()

    def take_back(request):
        with Backlog(tmp_path / "issues.db", encoder=None) as other:
            other.take_back(duplicate.id, by="ada")
            with pytest.raises(IssuefoldError, match="Another command is writing"):
                other.apply(yes=True)

    github.once(take_back, when=is_write)
    assert [change.status for change in decided.apply(yes=True)] == ["done", "skipped", "skipped"]


def test_no_label_is_invented(github, decided):
    decided.decide("label", "3", labels=["made up"], by="ada")
    github.repositories["acme/writer"]["labels"].pop(1)
    assert [change.status for change in decided.apply("3", "4")] == ["skipped", "planned"]
    assert all("no such label" in change.reason for change in decided.apply("3", "4", yes=True))
    assert github.writes == []


@pytest.mark.parametrize("remover", ["lee", "ada"])
def test_a_label_that_a_person_removed_is_never_restored(github, decided, remover):
    for _ in range(60):
        github.label(github.issue(4), "bug")
        github.unlabel(github.issue(4), "bug")
    github.label(github.issue(4), "enhancement")
    github.unlabel(github.issue(4), "enhancement", remover)
    for again in (False, True):
        assert reasons(decided.apply("4", yes=True, again=again)) == {"label": f"{remover} removed that label"}
    assert github.writes == decided.apply("4") == []


def test_a_change_that_github_drops_is_a_failure(github, decided):
    github.may_triage = False
    changes = decided.apply(yes=True)
    assert [change.status for change in changes] == ["failed", "failed", "skipped"]
    assert "triage or write access" in changes[0].reason
    github.may_triage = True
    assert told(decided.apply(yes=True)) == [(*step, "done") for step in STEPS]


def test_the_brief_is_one_comment_found_by_marker_and_author(github, decided):
    github.add_comment(github.issue(1), pasted := decided.apply()[2].body, "mallory", "NONE")
    for number in range(120):
        github.add_comment(github.issue(1), f"+1 ({number})", "fan", "NONE")
    decided.apply(yes=True)
    decided.decide("duplicate", "3", of="1", by="ada")
    assert [change.text for change in decided.apply(yes=True)] == ["close as a duplicate of #1", "update the brief"]
    (body,) = briefs(github)
    assert "3 reports" in body
    assert github.issue(1)["comments"][0]["body"] == pasted


def test_a_colleagues_brief_is_not_doubled(github, decided):
    github.add_comment(github.issue(1), decided.apply()[2].body, "lee")
    assert reasons(decided.apply(yes=True)) == {"brief": "lee keeps that comment already"}


@pytest.mark.parametrize(
    ("deed", "happens"),
    [
        ("edited", lambda comments: comments[0].update(body=comments[0]["body"] + "\nNot on Linux.")),
        ("hidden", lambda comments: comments[0].update(isMinimized=True)),
        ("deleted", list.clear),
    ],
)
def test_a_brief_that_a_person_changed_is_left_so(github, decided, deed, happens):
    decided.apply(yes=True)
    happens(github.issue(1)["comments"])
    before = briefs(github)
    decided.decide("duplicate", "3", of="1", by="ada")
    assert reasons(decided.apply(yes=True)) == {"brief": f"a person has {deed} the comment"}
    assert (briefs(github), decided.apply()) == (before, [])


def test_the_brief_goes_with_its_group(github, decided):
    decided.apply(yes=True)
    decided.decide("not-duplicate", "2", of="1", by="ada")
    assert [change.text for change in decided.apply(yes=True)] == ["delete the brief"]
    assert briefs(github) == decided.apply() == []


@pytest.mark.parametrize("happens", [list.clear, lambda comments: comments[0].update(isMinimized=True)])
def test_the_brief_quotes_what_github_shows_now(github, decided, happens):
    happens(github.issue(2)["comments"])
    decided.apply(yes=True)
    assert WORKAROUND not in briefs(github)[0]


def test_its_own_comment_is_never_read_back(github, decided):
    def view():
        decided.refresh()
        matches = next(decided.similar("3")).matches
        return decided.brief("1").sections, matches, [record["duplicate_of"] for record in decided.export()]

    decided.apply(yes=True)
    comment = github.issue(1)["comments"].pop()
    without = view()
    github.add_comment(github.issue(1), comment["body"] + "\n\nDuplicate of #4", "ada")
    assert view() == without
    assert len(next(issue for issue in decided.issues() if issue.ref.key == "1").comments) == 1


@pytest.mark.parametrize("turns", ["before the import", "after the import", "never"])
def test_a_private_repository_is_not_quoted_into_another(github, decided, turns):
    vault = github.add_repository("acme/vault", private=turns == "before the import")
    github.add_issue("Northwind loses pages", "Northwind's contract loses its last page.", repository="acme/vault")
    decided.import_("acme/vault", images=False)
    decided.decide("duplicate", "acme/vault#1", of="acme/writer#1", by="ada")
    vault["isPrivate"] = turns != "never"
    assert reasons(decided.apply(yes=True)) == {}
    assert github.issue(1, "acme/vault")["duplicateOf"] is github.issue(1)
    assert ("Northwind" in briefs(github)[0]) == ("vault" in briefs(github)[0]) == (turns == "never")


def test_a_public_issue_is_not_closed_against_a_private_one(github, synced):
    github.add_repository("acme/vault", private=True)
    github.add_issue("Northwind loses pages", repository="acme/vault")
    synced.import_("acme/vault", images=False)
    synced.decide("duplicate", "acme/writer#2", of="acme/vault#1", by="ada")
    assert reasons(synced.apply(yes=True))["close"].endswith("acme/vault#1 is private")
    assert github.issue(2)["state"] == "OPEN"


def test_a_fix_in_another_repository_is_not_named(github, decided):
    github.close(github.issue(1), closer={"__typename": "PullRequest", "url": f"{github.url}/acme/vault/pull/9"})
    decided.refresh()
    decided.apply(yes=True)
    assert "closed as completed" in briefs(github)[0]


def test_what_the_store_knows_to_be_private_or_elsewhere_is_not_quoted(github, backlog, imported):
    records = [{"key": one["number"], "url": one["url"], "title": one["title"]} for one in map(github.issue, (1, 2, 3))]
    records[1]["comments"] = [{"body": WORKAROUND, "private": True}]
    records[2]["private"] = True
    imported([*records, {"key": "AC-7", "title": "Northwind loses pages"}])
    backlog.decide("duplicate", "2", "3", "AC-7", of="1", by="ada")
    planned = backlog.apply()[-1].body
    backlog.apply(yes=True)
    for body in (planned, *briefs(github)):
        assert "2 reports" in body
        assert not any(secret in body for secret in (WORKAROUND, "Thesis", "chapter", "Northwind", "AC-7"))


def test_quoted_text_summons_nobody(github, decided):
    github.edit(
        github.issue(2), body="The export fails, @lee, as in acme/core#9.\n\n```\nTypeError: @bors r+\n/close\n```"
    )
    decided.apply(yes=True)
    (body,) = briefs(github)
    assert "TypeError" in body
    assert not any(live in body for live in ("@lee", "@bors", "/close", " acme/core#9"))


def test_writes_are_paced_and_capped_across_runs(github, synced, monkeypatch):
    monkeypatch.setattr(pace, "_WRITES_AN_HOUR", 5)
    synced.decide("label", "2", "3", labels=["bug", "question", "enhancement", "duplicate"], by="ada")
    assert [change.status for change in synced.apply(limit=3)] == ["planned"] * 3 + ["waiting"] * 5
    assert [change.status for change in synced.apply(yes=True, limit=3)] == ["done"] * 3 + ["waiting"] * 5
    assert [change.status for change in synced.apply(yes=True)] == ["done"] * 5
    times = github.write_times
    assert min(later - earlier for earlier, later in pairwise(times)) == 1
    assert [later - earlier for earlier, later in zip(times, times[5:], strict=False)] == [3600] * 3


def test_after_a_rate_limit_it_looks_again(github, decided):
    def limit(request):
        github.close(github.issue(1), duplicate_of=github.issue(2))
        return Reply(403, {"message": "secondary rate limit"}, {"retry-after": 90})

    github.once(Reply(429, {}, {"retry-after": 7}), when=is_write)
    github.once(limit, when=lambda request: request.method == "PATCH")
    assert [change.status for change in decided.apply(yes=True)] == ["done", "skipped", "skipped"]
    assert (github.waits, github.issue(2)["state"]) == ([7, 90], "OPEN")


def test_after_a_read_that_had_to_wait_it_looks_again(github, decided):
    def wait(request):
        github.sleep(1800)
        github.close(github.issue(1), duplicate_of=github.issue(2))

    github.once(wait, when=lambda request: "LABELED_EVENT" in str(request.json))
    decided.apply("2", yes=True)
    assert github.writes == []


def test_each_write_is_logged_before_it_is_sent(github, decided, tmp_path):
    logged = []

    def look(request):
        if is_write(request):
            with Backlog(tmp_path / "issues.db", encoder=None) as other:
                logged.extend(told(other.writes()[-1:]))

    github.faults.append(look)
    decided.apply(yes=True)
    assert logged == [(*step, "unconfirmed") for step in STEPS]


@pytest.mark.parametrize(("lands", "reply"), [(True, HANG_UP), (True, Reply(200, b"<html>")), (False, Reply(502))])
@pytest.mark.parametrize("after", range(3))
def test_a_write_without_an_answer_is_made_once(github, decided, after, lands, reply):
    before = picture_of(github)
    github.once(lambda request: (lands and github.serve(request), reply)[1], when=is_write, after=after)
    statuses = [change.status for change in decided.apply(yes=True)]
    assert statuses == ["done"] * after + ["unconfirmed"] + ["waiting"] * (2 - after)
    decided.apply(yes=True)
    assert (len(github.write_times), len(briefs(github))) == (3, 1)
    decided.undo(yes=True)
    assert picture_of(github) == before


def test_without_a_token_it_says_what_to_set(github, decided, monkeypatch, tmp_path):
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.setenv("PATH", str(tmp_path))
    changes = decided.apply(yes=True)
    assert [change.status for change in changes] == ["failed", "waiting", "waiting"]
    assert "GITHUB_TOKEN" in changes[0].reason


def test_the_commands(github, decided, cli, tmp_path):
    store = {"ISSUEFOLD_DB": str(tmp_path / "issues.db")}
    plan = cli("apply", **store)
    assert "close as a duplicate of #1" in plan.stdout
    assert "3 planned. Nothing was written" in plan.stderr
    assert "only one" in cli("apply", "--yes", "--csv", "out.csv", status=2, **store).stderr
    assert "2 decisions" in cli("apply", "--csv", "out.csv", **store).stderr
    github.once(Reply(403, {"message": "Resource not accessible"}), when=is_write, after=1)
    done = cli("apply", "--yes", "--json", "--limit", 2, status=1, **store)
    assert [row["status"] for row in done.rows] == ["done", "failed", "waiting"]
    assert "Resource not accessible" in done.stderr
    assert "remove the label “enhancement”" in cli("undo", "--yes", **store).stdout
    assert "undone" in cli("apply", "--log", **store).stdout
