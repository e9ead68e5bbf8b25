"""Syncing from a GitHub on loopback. After each scripted fault, the store equals a clean sync."""

import subprocess
import sys
from datetime import datetime, timedelta

import pytest
from export_parts import picture
from fake_github import TOKEN, FakeGitHub, serving
from local_server import HANG_UP, LocalServer, Reply
from observing import Notes, clean_sync, downloaded, stored

from issuefold.backlog import Backlog, IssuefoldError, downloading, syncing
from issuefold.issue import Ref
from issuefold.store.follows import Follows
from issuefold.trackers.live import github_feed


@pytest.fixture
def github(monkeypatch, needs):
    with serving(FakeGitHub(), monkeypatch, needs) as server:
        yield server


@pytest.fixture
def busy(github, monkeypatch):
    """Thirty issues in pages of eight. Every third is closed, and #30 repeats #1."""
    monkeypatch.setattr(github_feed, "PAGE_SIZE", 8)
    for number in range(1, 31):
        issue = github.add_issue(f"Fault {number}", f"It breaks in way {number}.")
        github.add_comment(issue, f"Seen in build {number}.")
        if number % 3 == 0:
            github.close(issue, duplicate_of=github.issue(1) if number == 30 else None)
    return github


def is_page(request):
    return "Whole" in str(request.json) and "issues(" in str(request.json)


def test_triage_of_a_repository_just_works_and_later_refreshes(github, cli, tmp_path):
    original = github.add_issue("Export drops the last page", "The last page is missing from the PDF.")
    repeat = github.add_issue("PDF is short", "One page is missing when I export.")
    github.close(repeat, duplicate_of=original)
    comment = github.add_comment(repeat, "As a workaround, add an empty paragraph after the table.")
    (group,) = cli("triage", "acme/writer", "--json").rows
    assert (group["keys"], "empty paragraph" in group["brief"]["text"]) == (["1", "2"], True)
    repeat["comments"].remove(comment)
    github.edit(repeat)
    (group,) = cli("triage", "--json").rows
    assert "empty paragraph" not in group["brief"]["text"]
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]


def test_a_first_sync_brings_everything_open_and_newest_first(busy, backlog):
    done = backlog.import_(f"{busy.url}/acme/writer/issues")
    assert (done.added, done.problems, done.scopes) == (30, [], [f"{busy.site}/acme/writer"])
    order = [int(issue.ref.key) for issue in backlog.issues()]
    assert order == [n for n in range(30, 0, -1) if n % 3] + list(range(30, 0, -3))
    assert stored(backlog)["30"]["duplicate_links"][0]["by"] == "lee"
    follow = Follows(backlog._db).of(Ref(busy.site, "acme/writer", "1"))
    assert (follow.private, "bug" in follow.labels) == (False, True)


def test_a_later_sync_fetches_only_changes(busy, backlog, monkeypatch):
    monkeypatch.setattr(syncing, "_SMALL_TRACKER", 0)
    backlog.import_("acme/writer")
    busy.edit(busy.issue(2), title="Renamed")
    busy.add_issue("New")
    busy.requests.clear()
    done = backlog.refresh()
    assert (done.added, done.updated, done.unchanged) == (1, 1, 1)
    assert len(busy.requests) <= 5
    assert stored(backlog) == clean_sync()


def test_marks_fixes_and_hidden_comments(github, backlog):
    original, marked, unmarked, fixed = (github.add_issue(f"Issue {number}") for number in range(4))
    for duplicate in (marked, unmarked):
        github.add_event(original, "MarkedAsDuplicateEvent", "triage[bot]", canonical=original, duplicate=duplicate)
    github.add_event(original, "UnmarkedAsDuplicateEvent", canonical=original, duplicate=unmarked)
    pulls = [
        {
            "__typename": "PullRequest",
            "number": number,
            "url": f"{github.url}/acme/writer/pull/{number}",
            "state": state,
        }
        for number, state in ((8, "MERGED"), (9, "CLOSED"))
    ]
    github.close(fixed, closer=pulls[0])
    github.edit(fixed, closedByPullRequestsReferences=pulls)
    github.add_comment(fixed, "Duplicate of #1", isMinimized=True)
    backlog.import_("acme/writer")
    issues = stored(backlog)
    assert [issues[key]["duplicate_of"] for key in "1234"] == [None, "1", None, None]
    assert issues["2"]["duplicate_links"][0]["by"] == "triage[bot]"
    assert issues["4"]["fixed_by"] == ("#8",)


def test_a_reopened_duplicate_loses_its_mark_though_the_original_is_unchanged(busy, backlog):
    backlog.import_("acme/writer")
    busy.reopen(busy.issue(30))
    backlog.refresh()
    assert stored(backlog)["30"]["duplicate_of"] is None
    assert stored(backlog) == clean_sync()


def test_since_limits_a_sync_but_originals_are_fetched(busy, backlog):
    busy.add_repository("acme/secret", private=True)
    busy.add_issue("Secret", repository="acme/secret")
    since = busy.clock + timedelta(minutes=30)
    for number, words in ((27, "Duplicate of #30"), (24, "Duplicate of #999"), (21, "Duplicate of acme/secret#1")):
        busy.add_comment(busy.issue(number), words)
    backlog.import_("acme/writer", since=since)
    assert sorted(stored(backlog), key=int) == ["1", "21", "24", "27", "30"]
    busy.requests.clear()
    assert backlog.refresh().added == 0
    assert not [request for request in busy.requests if "999" in request.json["query"]]
    backlog.import_("acme/writer")
    assert stored(backlog) == clean_sync()


@pytest.mark.parametrize(
    "reply",
    [
        Reply(200, {"data": None, "errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}),
        Reply(200, {"data": {"repository": None}, "errors": [{"message": "Something went wrong"}]}),
        Reply(403, {"message": "secondary rate limit"}, {"Retry-After": 30}),
        Reply(200, b'{"data": {"repos', {"Content-Length": 500}),
        HANG_UP,
    ],
)
def test_a_passing_fault(busy, backlog, reply):
    busy.once(reply, is_page, after=1)
    assert backlog.import_("acme/writer").problems == []
    assert busy.waits
    assert stored(backlog) == clean_sync()


def test_a_page_too_large_for_the_server_is_halved(busy, backlog):
    expected = clean_sync()
    busy.faults.append(lambda request: is_page(request) and request.json["variables"]["first"] > 2 and Reply(502))
    backlog.import_("acme/writer")
    assert stored(backlog) == expected


def test_edits_during_paging(busy, backlog):
    def edit(_):
        busy.edit(busy.issue(29), title="Edited after it was read")
        busy.close(busy.issue(2))
        busy.add_issue("Filed meanwhile")
        busy.remove(busy.issue(28))

    busy.once(edit, is_page, after=1)
    busy.once(lambda _: busy.reopen(busy.issue(3)), is_page, after=3)
    backlog.import_("acme/writer")
    assert stored(backlog) == clean_sync()


def test_a_repeating_cursor_is_an_error_and_no_end(busy, backlog):
    def forget_cursor(request):
        request.json["variables"]["after"] = None

    busy.faults.append(forget_cursor)
    with pytest.raises(IssuefoldError, match=r"same page.*run it again"):
        backlog.import_("acme/writer")
    busy.faults.clear()
    assert backlog.refresh().problems == []
    assert stored(backlog) == clean_sync()


def test_a_transferred_issue_leaves_with_all_that_was_derived_from_it(busy, backlog):
    backlog.import_("acme/writer")
    backlog.triage()
    busy.remove(busy.issue(3))
    busy.remove(busy.issue(30))
    busy.issue(1)["timelineItems"].clear()
    busy.add_issue("Takes up the count")
    backlog.refresh()
    assert stored(backlog) == clean_sync()
    assert backlog.triage().issues == 29


def test_issues_that_vanish_all_at_once_are_not_removed(busy, backlog):
    backlog.import_("acme/writer")
    del busy.repositories["acme/writer"]["issues"][5:]
    assert "none was removed" in backlog.refresh().problems[0]
    assert len(stored(backlog)) == 30


@pytest.mark.parametrize("is_small", [True, False])
def test_a_deleted_comment_leaves_the_brief_though_its_issue_shows_no_change(busy, backlog, monkeypatch, is_small):
    busy.add_comment(busy.issue(5), "As a workaround, you can disable the spelling checker before you export.")
    backlog.import_("acme/writer")
    assert "spelling checker" in backlog.brief("5").text
    busy.issue(5)["comments"].pop()
    if not is_small:
        monkeypatch.setattr(syncing, "_SMALL_TRACKER", 0)
        monkeypatch.setattr(syncing, "_AUDIT_EVERY", timedelta(0))
    assert backlog.refresh().updated == 1
    assert "spelling checker" not in backlog.brief("5").text
    assert stored(backlog) == clean_sync()


def test_a_killed_sync_goes_on_where_it_was(busy, backlog, tmp_path):
    for number in range(80):
        busy.add_issue(f"More {number}")
    script = "import sys; from issuefold.backlog import Backlog; Backlog(sys.argv[1]).import_('acme/writer')"
    busy.once(lambda _: (process.kill(), process.wait(), HANG_UP)[-1], is_page, after=1)
    process = subprocess.Popen([sys.executable, "-c", script, tmp_path / "issues.db"])
    assert process.wait() != 0
    assert len(stored(backlog)) == 49
    busy.edit(busy.issue(110), title="Edited while nothing ran")
    done = backlog.refresh()
    assert (done.added, done.updated, done.unchanged) == (61, 1, 0)
    assert stored(backlog) == clean_sync()


def test_a_renamed_repository_keeps_its_refs(busy, backlog):
    backlog.import_("acme/writer")
    home = busy.repositories["acme/author"] = busy.repositories["acme/writer"]
    home.update(nameWithOwner="acme/author", url=f"{busy.url}/acme/author")
    for issue in home["issues"]:
        issue["url"] = f"{home['url']}/issues/{issue['number']}"
    busy.close(busy.issue(2, "acme/author"), duplicate_of=busy.issue(1, "acme/author"))
    assert backlog.import_("acme/author").added == 0
    assert (len(backlog.followed()), stored(backlog)["2"]["duplicate_of"]) == (1, "1")


def test_a_sync_takes_over_from_an_export(busy, backlog, saved):
    backlog.import_(saved([{"number": 1, "title": "Fault 1"}]))
    assert backlog.import_("Acme/Writer").added == 29
    assert stored(backlog) == clean_sync()


def test_twenty_thousand_issues_fit_an_actions_hour(github, backlog):
    for number in range(github_feed.PAGE_SIZE * 3):
        github.add_issue(f"Issue {number}")
    costs = []
    github.faults.append(lambda request: is_page(request) and costs.append(github.points))
    backlog.import_("acme/writer")
    assert 20_000 / github_feed.PAGE_SIZE * (costs[2] - costs[1]) < 900


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("acme/nothing", "no file or folder acme/nothing.*has no repository"),
        ("exports/issues.json", "no file or folder"),
        ("https://kim:secret@127.0.0.1/acme/writer", "must not hold a name or a token"),
        ("http://127.0.0.1/group/project/-/issues", "import an export"),
        ("ftp://127.0.0.1/acme/writer", "not a file"),
    ],
)
def test_a_wrong_source_is_explained(github, backlog, source, message):
    with pytest.raises(IssuefoldError, match=message) as refusal:
        backlog.import_(source)
    assert "secret" not in str(refusal.value)
    assert backlog.followed() == []


def test_a_source_that_exists_is_a_file(github, backlog, saved, tmp_path, monkeypatch):
    saved([{"key": 1}], "acme/writer")
    monkeypatch.chdir(tmp_path)
    assert (backlog.import_("acme/writer").added, github.requests) == (1, [])


@pytest.fixture
def anonymous(github, monkeypatch, tmp_path):
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.setenv("PATH", str(tmp_path))
    with Backlog(tmp_path / "issues.db", encoder=None, progress=Notes()) as backlog:
        yield backlog


def test_a_trial_takes_what_the_hour_allows_and_a_token_completes_it(busy, anonymous, monkeypatch):
    busy.anonymous_requests_left = 13
    assert (anonymous.import_("acme/writer").added, busy.waits) == (30, [])
    assert [key for key, issue in stored(anonymous).items() if issue["comments"]] == [str(n) for n in range(30, 20, -1)]
    assert "comments of 20" in anonymous._progress.said[-1] and "GITHUB_TOKEN" in anonymous._progress.said[-1]
    busy.anonymous_requests_left = 60
    anonymous.refresh()
    assert all(issue["comments"] for issue in stored(anonymous).values())
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    anonymous.refresh()
    assert stored(anonymous) == clean_sync()


def test_the_paging_ceiling_is_not_taken_for_the_end(github, anonymous, monkeypatch):
    for number in range(120):
        github.add_issue(f"Issue {number}")
    github.deepest_page = 1
    assert anonymous.import_("acme/writer").added == 100
    assert "older issues" in anonymous._progress.said[-1]
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    assert anonymous.refresh().added == 20


def test_images_come_only_from_the_trackers_attachments(github, backlog, tmp_path):
    with LocalServer() as other:
        other.files["/a.png"] = github.files["/api/v3/user"] = picture()
        assets = {
            "good": picture(),
            "moved": Reply(302, None, {"Location": "/storage/1"}),
            "away": Reply(302, None, {"Location": f"{other.url}/a.png"}),
            "local": Reply(302, None, {"Location": "file:///nothing.png"}),
            "page": b"<html>",
            "vast": picture((9000, 9000)),
            "heavy": picture() + bytes(20_000_000),
        }
        github.files |= {f"/user-attachments/assets/{name}": reply for name, reply in assets.items()}
        github.files["/storage/1"] = picture((5, 5))
        links = [f"{github.url}/user-attachments/assets/{name}" for name in assets]
        links += [f"{other.url}/a.png", f"{github.url}/user-attachments/assets/../../api/v3/user"]
        github.add_issue("Pictures", f'<img src="{links[0]}"> ' + " ".join(f"![]({link})" for link in links[1:]))
        backlog.import_("acme/writer")
        assert other.requests == []
    files = downloaded(backlog)
    assert (list(files), files["good"].read_bytes()) == (["good", "moved"], picture())
    assert files["good"].parent == tmp_path / "issues-images"
    gets = [request for request in github.requests if request.method == "GET"]
    assert [request for request in gets if "Authorization" in request.headers or "/api/" in request.path] == []
    github.requests.clear()
    backlog.refresh()
    assert {request.method for request in github.requests} == {"POST"}


def test_a_private_repositorys_images_take_the_token(github, backlog):
    github.add_repository("acme/writer", private=True)
    github.files["/user-attachments/assets/a"] = picture()
    github.add_issue("Picture", f"![]({github.url}/user-attachments/assets/a)")
    backlog.import_("acme/writer")
    assert github.requests[-1].headers["Authorization"] == f"Bearer {TOKEN}"


def test_how_many_images_are_fetched(github, backlog, monkeypatch):
    monkeypatch.setattr(downloading, "FIRST_IMAGES", 1)
    for name in ("old", "open", "closed"):
        github.files[f"/user-attachments/assets/{name}"] = picture()
        issue = github.add_issue(name, f"![]({github.url}/user-attachments/assets/{name})")
    github.close(issue)
    for images, expected in ((False, set()), (None, {"open"}), (True, {"old", "open", "closed"})):
        backlog.import_("acme/writer", images=images, since=datetime(2020, 1, 1))
        assert set(downloaded(backlog)) == expected


def test_a_files_images_are_fetched_only_when_asked(github, backlog, saved):
    github.files["/user-attachments/assets/a"] = picture()
    body = f"![]({github.url}/user-attachments/assets/a)"
    file = saved([{"number": 1, "html_url": f"{github.url}/acme/writer/issues/1", "body": body}])
    backlog.import_(file)
    assert github.requests == []
    backlog.import_(file, images=True)
    assert (list(downloaded(backlog)), github.requests[0].headers["Authorization"]) == (["a"], None)
