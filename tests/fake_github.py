"""A GitHub on loopback, laid out as Enterprise Server is. It runs queries on GitHub's real schema."""

import os
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

import graphql
from local_server import LocalServer, Reply, route

from issuefold.trackers.live import http

SCHEMA_FILE = Path(__file__).parents[1] / ".ci/tools/node_modules/@octokit/graphql-schema/schema.graphql"
TOKEN = "ghp_inventedForTheTests"
REPOSITORY = r"/api/v3/repos/([^/]+/[^/]+)"


@cache
def schema():
    # GitHub's own deprecations do not pass validation.
    return graphql.build_schema(SCHEMA_FILE.read_text("utf-8"), assume_valid=True, no_location=True)


@cache
def checked(query):
    document = graphql.parse(query)
    return document, graphql.validate(schema(), document)


@contextmanager
def serving(server, monkeypatch, needs):
    """Starts it, makes it the one that `owner/repo` means, and records the client's waits in `server.waits`."""
    if not SCHEMA_FILE.exists():
        needs("GitHub's schema is not installed; .ci/run does that")
    for name in [name for name in os.environ if name.startswith(("GH_", "GITHUB_", "JIRA_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GITHUB_API_URL", f"{server.url}/api/v3")
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    monkeypatch.setattr(http, "sleep", server.waits.append)
    with server:
        yield server


class Refusal(Exception):
    """Raised by a resolver; it becomes an error with GitHub's `type`."""

    def __init__(self, kind, message):
        super().__init__(message)
        self.kind = kind


def actor(login):
    kind = "Bot" if login.endswith("[bot]") else "User"
    return {"__typename": kind, "login": login.removesuffix("[bot]")}


class FakeGitHub(LocalServer):
    """Its data are dictionaries under the schema's names; a list stands for a connection.

    A subclass adds a REST endpoint with `@route`, and a query or mutation as a method `root_NAME(info, **arguments)`.
    """

    def __init__(self):
        super().__init__()
        self.repositories = {}
        self.clock = datetime(2026, 3, 1, tzinfo=UTC)
        self.waits = []
        self.points = 0
        self.unknown_fields = set()
        self.anonymous_requests_left = 60
        self.deepest_page = 100
        self._ids = count(5_000_000_000)
        self._connections = 0
        self.add_repository("acme/writer")

    def now(self):
        """Each thing that happens does so an hour after the last."""
        self.clock += timedelta(hours=1)
        return f"{self.clock:%Y-%m-%dT%H:%M:%SZ}"

    def add_repository(self, name, private=False, labels=("bug", "enhancement", "question", "duplicate")):
        self.repositories[name] = {
            "id": f"R_{next(self._ids)}",
            "nameWithOwner": name,
            "url": f"{self.url}/{name}",
            "isPrivate": private,
            "visibility": "PRIVATE" if private else "PUBLIC",
            "labels": [{"id": f"L_{label}", "name": label} for label in labels],
            "issues": [],
            "numbers": count(1),
        }
        return self.repositories[name]

    def add_issue(self, title, body="", *, repository="acme/writer", author="kim", labels=(), **fields):
        home, serial, now = self.repositories[repository], next(self._ids), self.now()
        number = fields.pop("number", None) or next(home["numbers"])
        issue = {
            "__typename": "Issue",
            "id": f"I_{serial}",
            "fullDatabaseId": str(serial),
            "number": number,
            "url": f"{home['url']}/issues/{number}",
            "repository": home,
            "title": title,
            "body": body,
            "author": author and actor(author),
            "authorAssociation": "NONE",
            "state": "OPEN",
            "stateReason": None,
            "createdAt": now,
            "updatedAt": now,
            "closedAt": None,
            "labels": [{"id": f"L_{label}", "name": label} for label in labels],
            **{name: [] for name in ("comments", "timelineItems", "reactions", "closedByPullRequestsReferences")},
            **fields,
        }
        home["issues"].append(issue)
        return issue

    def issue(self, number, repository="acme/writer"):
        return next((one for one in self.repositories[repository]["issues"] if one["number"] == int(number)), None)

    def edit(self, issue, **fields):
        issue.update(fields, updatedAt=self.now())

    def add_comment(self, issue, body, author="lee", association="MEMBER", **fields):
        serial = next(self._ids)
        self.edit(issue)
        comment = {
            "__typename": "IssueComment",
            "id": f"IC_{serial}",
            "fullDatabaseId": str(serial),
            "url": f"{issue['url']}#issuecomment-{serial}",
            "body": body,
            "createdAt": issue["updatedAt"],
            "author": actor(author),
            "authorAssociation": association,
            "isMinimized": False,
            **fields,
        }
        issue["comments"].append(comment)
        return comment

    def add_event(self, issue, kind, by="lee", **fields):
        """An event alone does not count as a change of the issue."""
        issue["timelineItems"].append({"__typename": kind, "createdAt": self.now(), "actor": actor(by), **fields})

    def close(self, issue, by="lee", duplicate_of=None, reason="COMPLETED", closer=None):
        reason = "DUPLICATE" if duplicate_of else reason
        self.add_event(issue, "ClosedEvent", by, duplicateOf=duplicate_of, stateReason=reason, closer=closer)
        if duplicate_of:
            self.add_event(duplicate_of, "MarkedAsDuplicateEvent", by, canonical=duplicate_of, duplicate=issue)
        self.edit(issue, state="CLOSED", stateReason=reason, closedAt=self.now(), duplicateOf=duplicate_of)

    def reopen(self, issue, by="lee"):
        self.add_event(issue, "ReopenedEvent", by)
        if original := issue.get("duplicateOf"):
            self.add_event(original, "UnmarkedAsDuplicateEvent", by, canonical=original, duplicate=issue)
        self.edit(issue, state="OPEN", stateReason="REOPENED", closedAt=None, duplicateOf=None)

    def remove(self, issue):
        """As deleting or transferring does."""
        home = issue["repository"]
        home["issues"] = [other for other in home["issues"] if other is not issue]

    def serve(self, request):
        given = request.headers.get("Authorization")
        if given not in (None, f"Bearer {TOKEN}") or (not given and request.path == "/api/graphql"):
            return Reply(401, {"message": "Bad credentials"})
        if given or not request.path.startswith("/api/"):
            return super().serve(request)
        self.anonymous_requests_left -= 1
        limit = {"x-ratelimit-remaining": max(self.anonymous_requests_left, 0), "x-ratelimit-reset": 4_000_000_000}
        if self.anonymous_requests_left < 0:
            return Reply(403, {"message": "API rate limit exceeded"}, limit)
        reply = super().serve(request)
        return reply._replace(headers=limit | reply.headers)

    @route("POST", "/api/graphql")
    def post_graphql(self, request):
        query = request.json["query"]
        if unknown := [name for name in self.unknown_fields if name in query]:
            return {"errors": [{"message": f"Field '{name}' doesn't exist on type 'Issue'"} for name in unknown]}
        document, errors = checked(query)
        assert not errors
        self._connections = 0
        result = graphql.execute_sync(
            schema(), document, variable_values=request.json.get("variables"), field_resolver=self._resolve
        )
        # GitHub's formula: a point for each hundred connections that it had to read.
        self.points += max(1, round(self._connections / 100))
        self.crashes += [error for error in result.errors or () if not isinstance(error.original_error, Refusal)]
        errors = [error.formatted | {"type": error.original_error.kind} for error in result.errors or ()]
        return {"data": result.data} | ({"errors": errors} if errors else {})

    def root_repository(self, info, owner, name, **_):
        for known, repository in self.repositories.items():
            if known.lower() == f"{owner}/{name}".lower():
                return repository
        raise Refusal("NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'.")

    def _resolve(self, source, info, **arguments):
        name = info.field_name
        if source is None:
            return getattr(self, f"root_{name}")(info, **arguments)
        if name == "issue" and "number" in arguments:
            if issue := self.issue(arguments["number"], source["nameWithOwner"]):
                return issue
            raise Refusal("NOT_FOUND", f"Could not resolve to an Issue with the number of {arguments['number']}.")
        value = source.get(name)
        if isinstance(value, Refusal):
            raise value
        if isinstance(value, list) and graphql.get_named_type(info.return_type).name.endswith("Connection"):
            self._connections += 1
            return connection(value, **arguments)
        return value

    @route("GET", REPOSITORY)
    def get_repository(self, request, name):
        home = self.repositories.get(name)
        if not home or (home["isPrivate"] and "Authorization" not in request.headers):
            return Reply(404, {"message": "Not Found"})
        return {"node_id": home["id"], "html_url": home["url"], "full_name": name, "private": home["isPrivate"]}

    @route("GET", REPOSITORY + "/labels")
    def get_labels(self, request, name):
        return self.paged(request, [{"name": label["name"]} for label in self.repositories[name]["labels"]])

    @route("GET", REPOSITORY + "/issues")
    def get_issues(self, request, name):
        state, since = request.query.get("state", "open").upper(), request.query.get("since", "")
        issues = [one for one in self.repositories[name]["issues"] if state in ("ALL", one["state"])]
        order = "updatedAt" if request.query.get("sort") == "updated" else "createdAt"
        issues.sort(key=lambda one: one[order], reverse=request.query.get("direction", "desc") == "desc")
        return self.paged(request, [rest_issue(one) for one in issues if one["updatedAt"] >= since])

    @route("GET", REPOSITORY + r"/issues/(\d+)/comments")
    def get_comments(self, request, name, number):
        if issue := self.issue(number, name):
            return self.paged(request, [rest_comment(comment, issue) for comment in issue["comments"]])
        return Reply(410, {"message": "This issue was deleted"})

    def paged(self, request, items):
        size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        if page > self.deepest_page:
            return Reply(422, {"message": "Pagination with the page parameter is not supported for large datasets"})
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(items) > page * size else {}
        return Reply(200, items[(page - 1) * size : page * size], link)


def connection(items, first=None, last=None, after=None, **arguments):
    """As on GitHub, a cursor is a place in the order, so it outlives the item that it was taken from."""
    assert (first or last or 0) <= 100
    if states := arguments.get("states"):
        items = [item for item in items if item["state"] in states]
    if since := (arguments.get("filterBy") or {}).get("since"):
        items = [item for item in items if item["updatedAt"] >= since]
    if kinds := arguments.get("itemTypes"):
        items = [item for item in items if item["__typename"].upper() in {kind.replace("_", "") for kind in kinds}]
    order = arguments.get("orderBy") or {}
    field = {"CREATED_AT": "createdAt", "UPDATED_AT": "updatedAt"}.get(order.get("field"), "createdAt")
    descends = order.get("direction") == "DESC"
    placed = [(f"{item.get(field, '')} {item.get('number', at):09}", item) for at, item in enumerate(items)]
    placed.sort(key=lambda pair: pair[0], reverse=descends)
    if after:
        placed = [(place, item) for place, item in placed if (place < after if descends else place > after)]
    shown = placed[-last:] if last else placed[: first or 0]
    return {
        "totalCount": len(items),
        "nodes": [item for _, item in shown],
        "pageInfo": {
            "hasNextPage": not last and len(placed) > len(shown),
            "hasPreviousPage": bool(last) and len(placed) > len(shown),
            "endCursor": shown[-1][0] if shown else None,
        },
    }


def rest_post(post):
    author = post["author"]
    suffix = "[bot]" if author and author["__typename"] == "Bot" else ""
    return {
        "id": int(post["fullDatabaseId"]),
        "node_id": post["id"],
        "html_url": post["url"],
        "body": post["body"] or None,
        "created_at": post["createdAt"],
        "user": author and {"login": author["login"] + suffix, "type": author["__typename"]},
        "author_association": post["authorAssociation"],
    }


def rest_comment(comment, issue):
    return rest_post(comment) | {"issue_url": issue["url"]}


def rest_issue(issue):
    return rest_post(issue) | {
        "number": issue["number"],
        "title": issue["title"],
        "state": issue["state"].lower(),
        "state_reason": issue["stateReason"] and issue["stateReason"].lower(),
        "labels": [{"name": label["name"]} for label in issue["labels"]],
        "comments": len(issue["comments"]),
        "updated_at": issue["updatedAt"],
        "closed_at": issue["closedAt"],
    }
