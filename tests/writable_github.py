"""The local GitHub, with the endpoints that write. It has the real one's traps."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

from fake_github import REPOSITORY, FakeGitHub, rest_comment, rest_issue, serving
from local_server import Reply, route

from issuefold.backlog.writeback import pace

ISSUE = REPOSITORY + r"/issues/(\d+)"
COMMENT = REPOSITORY + r"/issues/comments/(\d+)"


@contextmanager
def writable(monkeypatch, needs):
    """Pacing runs on the server's `seconds`, which only sleeping moves."""
    with serving(WritableGitHub(), monkeypatch, needs) as server:
        monkeypatch.setattr(pace, "time", lambda: server.seconds)
        monkeypatch.setattr(pace, "sleep", server.sleep)
        yield server


def is_write(request):
    if request.path == "/api/graphql":
        return request.json["query"].startswith("mutation")
    return request.method != "GET"


class WritableGitHub(FakeGitHub):
    """The token is `login`'s. Without `may_triage`, labels and states are dropped silently."""

    def __init__(self):
        super().__init__()
        self.login = "ada"
        self.may_triage = True
        self.seconds = 1_800_000_000.0
        self.write_times = []

    @property
    def writes(self):
        return [request for request in self.requests if is_write(request)]

    def sleep(self, seconds):
        self.seconds += seconds

    def skip_past_now(self):
        """What happens next is later than any decision made so far."""
        self.clock = max(self.clock, datetime.now(UTC) + timedelta(days=1))

    def serve(self, request):
        self.write_times += [self.seconds] * is_write(request)
        return super().serve(request)

    def labels(self, issue):
        return [label["name"] for label in issue["labels"]]

    def label(self, issue, name, by="lee"):
        label = {"id": f"L_{name}", "name": name}
        if name not in self.labels(issue["repository"]):
            issue["repository"]["labels"].append(label)
        if name not in self.labels(issue):
            self.add_event(issue, "LabeledEvent", by, label=label)
            self.edit(issue, labels=[*issue["labels"], label])

    def unlabel(self, issue, name, by="lee"):
        self.add_event(issue, "UnlabeledEvent", by, label={"name": name})
        self.edit(issue, labels=[label for label in issue["labels"] if label["name"] != name])

    def root_viewer(self, info):
        return {"login": self.login}

    def root_unmarkIssueAsDuplicate(self, info, input):
        issues = {issue["id"]: issue for home in self.repositories.values() for issue in home["issues"]}
        pair = {"canonical": issues[input["canonicalId"]], "duplicate": issues[input["duplicateId"]]}
        self.add_event(pair["canonical"], "UnmarkedAsDuplicateEvent", self.login, **pair)
        return {}

    @route("POST", ISSUE + "/labels")
    def post_labels(self, request, name, number):
        issue = self.issue(number, name)
        for label in request.json["labels"] if self.may_triage else ():
            self.label(issue, label, self.login)
        return issue["labels"]

    @route("DELETE", ISSUE + "/labels/([^/]+)")
    def delete_label(self, request, name, number, label):
        issue = self.issue(number, name)
        if unquote(label) not in self.labels(issue):
            return Reply(404, {"message": "Label does not exist"})
        self.unlabel(issue, unquote(label), self.login)
        return issue["labels"]

    @route("PATCH", ISSUE)
    def patch_issue(self, request, name, number):
        issue, change = self.issue(number, name), request.json
        assert change.keys() <= {"state", "state_reason", "duplicate_issue_id"}
        if not self.may_triage or change["state"].upper() == issue["state"]:
            return rest_issue(issue)
        if change["state"] == "closed":
            issues = {int(one["fullDatabaseId"]): one for home in self.repositories.values() for one in home["issues"]}
            self.close(issue, self.login, duplicate_of=issues[change["duplicate_issue_id"]])
        else:
            # The worse of what GitHub may do: the mark stays on the original.
            issue["duplicateOf"] = None
            self.reopen(issue, self.login)
        return rest_issue(issue)

    @route("POST", ISSUE + "/comments")
    def post_comment(self, request, name, number):
        issue = self.issue(number, name)
        assert len(request.json["body"]) <= 65_536
        return Reply(201, rest_comment(self.add_comment(issue, request.json["body"].strip(), self.login), issue))

    @route("PATCH", COMMENT)
    def patch_comment(self, request, name, number):
        issue, comment = self._comment(name, number)
        comment["body"] = request.json["body"].strip()
        self.edit(issue)
        return rest_comment(comment, issue)

    @route("DELETE", COMMENT)
    def delete_comment(self, request, name, number):
        issue, comment = self._comment(name, number)
        self.edit(issue, comments=[other for other in issue["comments"] if other is not comment])
        return Reply(204)

    def _comment(self, name, number):
        issues = self.repositories[name]["issues"]
        (found,) = [(issue, one) for issue in issues for one in issue["comments"] if one["fullDatabaseId"] == number]
        return found
