"""The HTTP layer and the GitHub client, against servers on loopback."""

import os
import sys
from contextlib import closing

import pytest
from fake_github import TOKEN, FakeGitHub, Refusal, serving
from local_server import HANG_UP, LocalServer, Reply

from issuefold.backlog import IssuefoldError, Progress
from issuefold.backlog.connections import github_of
from issuefold.issue import Ref
from issuefold.store.database import Database
from issuefold.trackers.live.github_client import GitHub
from issuefold.trackers.live.github_server import Server
from issuefold.trackers.live.http import Http, HttpError, RateLimitError, UnavailableError


@pytest.fixture
def github(monkeypatch, needs):
    with serving(FakeGitHub(), monkeypatch, needs) as server:
        yield server


@pytest.fixture
def client(github):
    client = GitHub(Server.default(), "acme/writer")
    with closing(client.http):
        yield client


@pytest.fixture
def environment(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("GH_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(tmp_path))
    return lambda variables: [monkeypatch.setenv(name, value) for name, value in variables.items()]


@pytest.mark.parametrize(
    ("variables", "rest", "graphql"),
    [
        ({}, "https://api.github.com", "https://api.github.com/graphql"),
        ({"GH_HOST": "git.example.org"}, "https://git.example.org/api/v3", "https://git.example.org/api/graphql"),
        ({"GH_HOST": "acme.ghe.com"}, "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"),
        ({"GH_HOST": "127.0.0.1:81"}, "http://127.0.0.1:81/api/v3", "http://127.0.0.1:81/api/graphql"),
        ({"GITHUB_API_URL": "https://x.example/api/v3/"}, "https://x.example/api/v3", "https://x.example/api/graphql"),
        ({"GITHUB_API_URL": "http://localhost:81"}, "http://localhost:81", "http://localhost:81/graphql"),
        ({"GITHUB_GRAPHQL_URL": "http://localhost:81/graphql"}, "http://localhost:81", "http://localhost:81/graphql"),
    ],
)
def test_the_server_is_named_as_gh_and_actions_name_it(environment, variables, rest, graphql):
    environment(variables)
    assert Server.default()[1:] == (rest, graphql)


@pytest.mark.parametrize(
    ("variables", "host", "token"),
    [
        ({"GITHUB_TOKEN": "a", "GH_TOKEN": " b\n"}, "github.com", "b"),
        ({"GH_ENTERPRISE_TOKEN": "a"}, "github.com", None),
        ({"GITHUB_TOKEN": "a"}, "git.example.org", None),
        ({"GITHUB_TOKEN": "a"}, "github.com.example.org", None),
        ({"GITHUB_TOKEN": "a", "GH_ENTERPRISE_TOKEN": "b"}, "git.example.org", "b"),
        ({"GITHUB_TOKEN": "a", "GITHUB_API_URL": "https://git.example.org/api/v3"}, "git.example.org", "a"),
        ({"GITHUB_TOKEN": "a", "GITHUB_API_URL": "https://git.example.org/api/v3"}, "github.com", None),
        ({"GH_ENTERPRISE_TOKEN": "a", "GH_HOST": "git.example.org"}, "other.example.org", None),
    ],
)
def test_a_token_belongs_to_one_server(environment, variables, host, token):
    environment(variables)
    assert Server.at(host).token() == token


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for gh is a script")
def test_gh_is_asked_for_the_hosts_own_token(environment, tmp_path):
    environment({"GITHUB_TOKEN": "public"})
    gh = tmp_path / "gh"
    gh.write_text(f"#!{sys.executable}\nimport os, sys\nprint(os.environ.get('GITHUB_TOKEN', sys.argv[-1]))")
    gh.chmod(0o755)
    assert Server.at("git.example.org").token() == "git.example.org"


def test_a_site_that_only_a_file_names_gets_no_client(environment):
    environment({"GH_ENTERPRISE_TOKEN": "a"})
    assert github_of(Ref("git.example.org", "a/b", "1"), Database(None), Progress()) is None


def test_a_token_is_never_sent_unencrypted_or_shown():
    with pytest.raises(IssuefoldError, match="https"):
        Http(["http://git.example.org"], "Bearer secret")
    with LocalServer() as server:
        server.files["/"] = Reply(400, {"message": "secret is odd"})
        with pytest.raises(HttpError, match=r"\[token\] is odd"):
            Http([server.url], "Bearer secret").request("GET", server.url)


def test_a_redirect_to_another_server_is_not_followed(github, client):
    with LocalServer() as other:
        github.once(Reply(302, None, {"Location": other.url}))
        with pytest.raises(HttpError, match="not its own"):
            client.rest("GET", "")
        assert other.requests == []


def test_one_issue_comes_fresh_and_whole(github, client):
    original, repeat = github.add_issue("Crash"), github.add_issue("Crash again", labels=["bug"])
    for number in range(130):
        github.add_comment(repeat, f"Comment {number}", author="helper[bot]")
    github.close(repeat, by="oda", duplicate_of=original)
    issue, node_id, database_id = client.issue(2)
    assert (node_id, database_id) == (repeat["id"], int(repeat["fullDatabaseId"]))
    assert (issue.state, issue.resolution, issue.labels) == ("closed", "duplicate", ("bug",))
    assert [(link.target.key, link.by) for link in issue.links] == [("1", "oda")]
    assert [comment.body for comment in issue.comments] == [f"Comment {number}" for number in range(130)]
    assert (issue.comments[0].author, issue.comments[0].role) == ("helper[bot]", "bot")
    assert client.issue(3) is None


def test_an_issue_that_answers_from_another_repository_is_not_ours(github, client):
    github.add_issue("Moved", url=f"{github.url}/acme/other/issues/1")
    assert client.issue(1) is None


def test_fields_that_a_server_lacks_or_withholds_are_done_without(github, client):
    github.unknown_fields = {"issueType", "duplicateOf"}
    github.add_issue("Old", closedByPullRequestsReferences=Refusal("FORBIDDEN", "Resource not accessible"))
    assert client.issue(1).issue.title == "Old"


def test_all_labels_are_read(github, client):
    github.add_repository("acme/writer", private=True, labels=[f"area {number}" for number in range(150)])
    about = client.about()
    assert (about.private, len(about.labels), about.home.project) == (True, 150, "acme/writer")


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        (Reply(429, None, {"Retry-After": 7}), 7),
        (Reply(403, {"message": "You have exceeded a secondary rate limit"}), 60),
        (Reply(200, {"errors": [{"type": "RATE_LIMITED", "message": "Spent"}]}, {"Retry-After": 9}), 9),
        (Reply(502, b"<html>"), 1),
        (HANG_UP, 1),
    ],
)
def test_limits_and_failures_are_waited_out(github, client, reply, wait):
    github.once(reply)
    assert client.about().labels
    assert github.waits == [wait]


@pytest.mark.parametrize(("reply", "error"), [(Reply(429), RateLimitError), (Reply(500), UnavailableError)])
def test_retries_are_bounded(github, client, reply, error):
    github.faults.append(lambda _: reply)
    with pytest.raises(error):
        client.about()
    assert len(github.requests) <= 6


def test_a_write_that_may_have_landed_is_not_repeated(github, client):
    github.faults.append(lambda _: Reply(502))
    with pytest.raises(UnavailableError):
        client.rest("POST", "/issues/1/comments", json={"body": "Once"})
    with pytest.raises(UnavailableError):
        client.graphql("mutation { reopenIssue(input: {issueId: 1}) { clientMutationId } }")
    assert len(github.requests) == 2


def test_a_refused_token_is_explained(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN + "x")
    with pytest.raises(HttpError, match="does not accept the token; set GITHUB_TOKEN"):
        GitHub(Server.default(), "acme/writer").about()
