"""Syncing from a Jira on loopback, as Cloud and as Data Center."""

import base64
import re
from datetime import UTC, datetime, timedelta, timezone

import pytest
from export_parts import picture
from local_server import HANG_UP, LocalServer, Reply, route
from observing import clean_sync, downloaded, stored

from issuefold.backlog import IssuefoldError
from issuefold.trackers.live import http
from issuefold.trackers.live.addresses import feed_at
from issuefold.trackers.live.attachments import Attachments
from issuefold.trackers.live.jira_feed import authorization

ZONE = timezone(timedelta(hours=-8))
DUPLICATE = {"name": "Duplicate", "inward": "is duplicated by", "outward": "duplicates"}


class FakeJira(LocalServer):
    """It gives fewer results than it is asked for, and reads a search's times in its user's zone, as Jira does."""

    def __init__(self, is_cloud):
        super().__init__()
        self.is_cloud = is_cloud
        self.base = self.url + ("" if is_cloud else "/jira")
        self.issues = {}
        self.moved = {}
        self.clock = datetime(2026, 3, 1, tzinfo=ZONE)
        basic = "Basic " + base64.b64encode(b"kim@example.org:invented").decode()
        self.credentials = basic if is_cloud else "Bearer invented"

    def now(self, hours=24):
        self.clock += timedelta(hours=hours)
        return f"{self.clock:%Y-%m-%dT%H:%M:%S.000%z}"

    def text(self, words):
        paragraph = {"type": "paragraph", "content": [{"type": "text", "text": words}]}
        return {"type": "doc", "version": 1, "content": [paragraph]} if self.is_cloud else words

    def add(self, key, is_done=False, **fields):
        now = self.now()
        self.issues[key] = {
            "id": f"{self.clock:%j}",
            "summary": f"Fault {key}",
            "description": self.text(f"It breaks in {key}."),
            "created": now,
            "updated": now,
            "status": {"statusCategory": {"key": "done" if is_done else "new"}},
            "comments": [],
            **fields,
        }

    def edit(self, key, **fields):
        self.issues[key].update(fields, updated=self.now(1))

    def comment(self, key, words, **fields):
        comments = self.issues[key]["comments"]
        comments.append({"id": str(len(comments)), "body": self.text(words), "created": self.now(1), **fields})
        self.edit(key)

    def shown(self, key, request):
        issue = self.issues[key]
        comments = [self.comment_shown(comment, False) for comment in issue["comments"][-2:]]
        fields = issue | {"comment": {"comments": comments, "total": len(issue["comments"])}}
        asked = {name: fields[name] for name in request.query["fields"].split(",") if name in fields}
        return {"id": issue["id"], "key": key, "self": "http://internal/rest/api/2/issue/1", "fields": asked}

    def comment_shown(self, comment, is_expanded):
        is_internal = comment.get("internal", False)
        properties = [{"key": "sd.public.comment", "value": {"internal": is_internal}}]
        told = {"jsdPublic": not is_internal} if self.is_cloud else {"properties": properties} if is_expanded else {}
        return {name: value for name, value in comment.items() if name != "internal"} | told

    def matching(self, jql):
        project = re.match(r'\(?project = "?(\w+)', jql)[1]
        keys = [key for key in self.issues if key.startswith(f"{project}-")]
        if state := re.search("statusCategory (!?)= Done", jql):
            keys = [
                key for key in keys if (self.issues[key]["status"]["statusCategory"]["key"] != "done") == bool(state[1])
            ]
        if since := re.search('updated >= "(.*?)"', jql):
            keys = [key for key in keys if self.issues[key]["updated"] >= since[1].replace(" ", "T")]
        order = re.search(r"ORDER BY (\w+) DESC$", jql)
        return sorted(keys, key=lambda key: self.issues[key][order[1] if order else "created"], reverse=True)

    def serve(self, request):
        return super().serve(request._replace(path=request.path.removeprefix(self.base.removeprefix(self.url))))

    @route("GET", "/rest/api/2/serverInfo")
    def server_info(self, request):
        return {"deploymentType": "Cloud" if self.is_cloud else "Server"}

    @route("GET", r"/rest/api/\d/myself")
    def myself(self, request):
        return {"name": "kim"} if request.headers["Authorization"] == self.credentials else Reply(401)

    @route("GET", "/rest/api/(2/search|3/search/jql)")
    def search(self, request, endpoint):
        if self.is_cloud != endpoint.endswith("jql"):
            return Reply(410)
        keys = self.matching(request.query["jql"])
        start = request.query.get("nextPageToken" if self.is_cloud else "startAt", "0")
        if not start.isdigit():
            return Reply(400, {"errorMessages": ["The token has expired"]})
        end = int(start) + min(int(request.query["maxResults"]), 3)
        answer = {"issues": [self.shown(key, request) for key in keys[int(start) : end]]}
        more = {"nextPageToken": str(end)} if end < len(keys) else {}
        return answer | (more if self.is_cloud else {"total": len(keys)})

    @route("POST", "/rest/api/3/search/approximate-count")
    def count(self, request):
        return {"count": len(self.matching(request.json["jql"]))}

    @route("GET", r"/rest/api/\d/issue/([\w-]+)")
    def issue(self, request, key):
        key = self.moved.get(key, key)
        return self.shown(key, request) if key in self.issues else Reply(404)

    @route("GET", r"/rest/api/\d/issue/([\w-]+)/comment")
    def comments(self, request, key):
        comments, start = self.issues[key]["comments"], int(request.query["startAt"])
        is_expanded = request.query.get("expand") == "properties"
        page = [self.comment_shown(comment, is_expanded) for comment in comments[start : start + 3]]
        return {"comments": page, "total": len(comments)}


@pytest.fixture(params=[True, False], ids=["cloud", "data-center"])
def jira(request, monkeypatch):
    with FakeJira(request.param) as server:
        monkeypatch.setattr(http, "sleep", lambda _: None)
        monkeypatch.setenv("JIRA_URL", server.base)
        monkeypatch.setenv("JIRA_API_TOKEN", "invented")
        monkeypatch.setenv("JIRA_EMAIL", "kim@example.org" * server.is_cloud)
        server.add("CORE-1")
        for number in range(1, 13):
            server.add(f"APP-{number}", is_done=number % 4 == 0)
        server.edit("APP-12", issuelinks=[{"type": DUPLICATE, "outwardIssue": {"key": "CORE-1"}}])
        server.project = f"{server.base}/browse/APP"
        yield server


def is_page(request):
    return "summary" in request.query.get("fields", "") and "jql" in request.query


def test_a_project_comes_whole_with_its_originals(jira, backlog):
    for number in range(7):
        jira.comment("APP-2", f"Comment {number}", visibility={"type": "role"} if number == 6 else None)
    assert backlog.import_(jira.project).added == 13
    issues = stored(backlog)
    assert (next(iter(issues)), issues["APP-12"]["duplicate_of"]) == ("APP-11", "CORE-1")
    assert (issues["APP-1"]["url"], issues["APP-1"]["body"]) == (f"{jira.base}/browse/APP-1", "It breaks in APP-1.")
    assert [(one["body"][-1], one["private"]) for one in issues["APP-2"]["comments"]] == [
        (str(number), number == 6) for number in range(7)
    ]


def test_a_service_desks_internal_comment_is_private_and_an_export_leaves_it_so(jira, backlog, saved):
    jira.edit("APP-2", project={"projectTypeKey": "service_desk"})
    jira.comment("APP-2", "For the customer")
    jira.comment("APP-2", "Between us", internal=True)
    backlog.import_(jira.project)
    assert [one["private"] for one in stored(backlog)["APP-2"]["comments"]] == [False, True]
    thread = {"comments": [jira.comment_shown(one, False) for one in jira.issues["APP-2"]["comments"]]}
    backlog.import_(saved([{"key": "APP-2", "self": f"{jira.base}/rest/api/2/issue/2", "fields": {"comment": thread}}]))
    assert [one["private"] for one in stored(backlog)["APP-2"]["comments"]] == [False, True]


def test_changes_are_found_whatever_the_users_time_zone(jira, backlog):
    backlog.import_(jira.project)
    jira.edit("APP-3", summary="Renamed")
    done = backlog.refresh()
    assert (done.updated, done.unchanged <= 2) == (1, True)
    assert stored(backlog) == clean_sync(jira.project)


def test_since_and_a_search(jira, backlog):
    search = f"{jira.base}/issues/?jql=project%20%3D%20APP%20order%20by%20Rank"
    backlog.import_(search, since=jira.clock.astimezone(UTC) - timedelta(days=1, hours=2))
    assert set(stored(backlog)) == {"APP-11", "APP-12", "CORE-1"}
    assert backlog.refresh().problems == []


@pytest.mark.parametrize("reply", [Reply(429, None, {"Retry-After": 5}), Reply(503), HANG_UP])
def test_a_passing_fault(jira, backlog, reply):
    jira.once(reply, is_page, after=1)
    backlog.import_(jira.project)
    assert stored(backlog) == clean_sync(jira.project)


def test_an_edit_that_shifts_the_pages_loses_no_issue(jira, backlog):
    jira.once(lambda _: jira.edit("APP-11", status={"statusCategory": {"key": "done"}}), is_page, after=1)
    backlog.import_(jira.project)
    assert stored(backlog) == clean_sync(jira.project)
    assert len(stored(backlog)) == 13


@pytest.mark.parametrize("jira", [True], indirect=True)
@pytest.mark.parametrize("token", ["3", "expired"])
def test_a_page_token_that_repeats_or_expires(jira, backlog, token):
    def stuck(request):
        if is_page(request) and "!=" in request.query["jql"]:
            first = jira.serve(request._replace(query=request.query | {"nextPageToken": "0"}))
            return Reply(200, first.body | {"nextPageToken": token})
        return None

    jira.faults.append(stuck)
    with pytest.raises(IssuefoldError, match="same page"):
        backlog.import_(jira.project)
    jira.faults.clear()
    assert backlog.refresh().problems == []
    assert stored(backlog) == clean_sync(jira.project)


def test_a_deleted_issue_goes_and_a_moved_one_takes_its_new_key(jira, backlog):
    backlog.import_(jira.project)
    del jira.issues["APP-1"]
    jira.issues["CORE-2"], jira.moved["APP-2"] = jira.issues.pop("APP-2"), "CORE-2"
    jira.edit("CORE-2")
    assert backlog.refresh().problems == []
    assert set(stored(backlog)) == {"CORE-1", "CORE-2", *(f"APP-{number}" for number in range(3, 13))}
    assert backlog.brief("APP-2").key == "CORE-2"


@pytest.mark.parametrize(("token", "message"), [("expired", "does not accept the token"), ("", "set it again")])
def test_a_lost_token_costs_no_issue(jira, backlog, monkeypatch, token, message):
    backlog.import_(jira.project)
    monkeypatch.setenv("JIRA_API_TOKEN", token)
    jira.issues.clear()
    assert message in backlog.refresh().problems[0]
    assert len(stored(backlog)) == 13


def test_attachments_are_downloaded_unless_only_a_private_comment_shows_them(jira, backlog):
    attachments = []
    for number, name in enumerate(("shot.png", "secret.png", "log.txt")):
        jira.files[f"/secure/attachment/{number}/{name}"] = picture()
        attachments.append({"filename": name, "content": f"{jira.base}/secure/attachment/{number}/{name}"})
    jira.edit("APP-1", attachment=attachments)
    jira.comment("APP-1", "!secret.png!", visibility={"type": "role"})
    backlog.import_(jira.project)
    assert list(downloaded(backlog)) == ["shot.png"]


@pytest.mark.parametrize(
    ("named", "email", "site", "is_sent"),
    [
        ("", "kim@example.org", "https://acme.atlassian.net", True),
        ("", "kim@example.org", "https://acme.atlassian.net.example.org", False),
        ("", "", "https://jira.example.org", False),
        ("jira.example.org", "", "https://jira.example.org/jira", True),
        ("https://jira.example.org", "", "https://acme.atlassian.net", False),
    ],
)
def test_a_token_belongs_to_one_site(monkeypatch, named, email, site, is_sent):
    for name, value in {"JIRA_URL": named, "JIRA_EMAIL": email, "JIRA_API_TOKEN": "invented"}.items():
        monkeypatch.setenv(name, value)
    assert bool(authorization(site)) == is_sent


@pytest.mark.parametrize(
    ("typed", "followed"),
    [
        ("https://a.atlassian.net/jira/software/c/projects/APP/boards/1", "https://a.atlassian.net/browse/APP"),
        ("a.atlassian.net/browse/APP-7", "https://a.atlassian.net/browse/APP"),
        ("https://a.example/jira/projects/APP/issues", "https://a.example/jira/browse/APP"),
        ("https://a.example/jira/", "https://a.example/jira/browse/"),
        ("https://a.example/issues/?filter=12", "https://a.example/issues/?jql=filter%20%3D%2012"),
        ("https://a.example/acme/writer/issues?q=is%3Aopen", "https://a.example/acme/writer"),
        ("https://a.example/acme/writer/projects/1", "https://a.example/acme/writer"),
        ("github.com/acme/writer.git", "https://github.com/acme/writer"),
        ("https://github.com/acme/issues", "https://github.com/acme/issues"),
        ("https://api.github.com/repos/acme/writer", "https://github.com/acme/writer"),
    ],
)
def test_addresses_as_people_copy_them(monkeypatch, tmp_path, typed, followed):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert feed_at(typed, print).address == feed_at(followed, print).address == followed


@pytest.mark.parametrize(
    ("site", "url", "is_held"),
    [
        ("", "https://github.com/user-attachments/assets/0b1c-2d", True),
        ("", "https://github.com/acme/writer/assets/123/0b1c", True),
        ("", "https://user-images.githubusercontent.com/1/2.png", True),
        ("", "https://github.com/acme/secret/raw/main/assets/1/a.png", False),
        ("", "https://github.com/user-attachments/assets/%2e%2e%2f%2e%2e%2fsettings", False),
        ("", "http://github.com/user-attachments/assets/0b1c", False),
        ("", "https://github.com@a.example/user-attachments/assets/0b1c", False),
        ("", "https://github-production-user-asset-other.s3.amazonaws.com/1/2.png", False),
        ("https://a.example", "https://a.example/attachment.cgi?id=8", True),
        ("https://a.example", "https://a.example:8443/attachment.cgi?id=8", False),
        ("https://a.example", "https://user-images.githubusercontent.com/1/2.png", False),
    ],
)
def test_which_links_are_attachments(site, url, is_held):
    assert Attachments(site).holds(url) == is_held
