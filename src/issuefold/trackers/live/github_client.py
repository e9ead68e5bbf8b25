"""One repository on GitHub or Enterprise Server, through GraphQL and REST."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from issuefold.errors import IssuefoldError
from issuefold.issue import Issue, Ref
from issuefold.trackers import github
from issuefold.trackers.entry import IssueEntry, Record
from issuefold.trackers.live import github_queries as queries
from issuefold.trackers.live.feed import About
from issuefold.trackers.live.github_server import REPOSITORY, Server
from issuefold.trackers.live.http import ATTEMPTS, LONGEST_WAIT_SECONDS, Answer, Http, HttpError, UnavailableError

# Of a part that is gone, or that the token may not see; the rest of the answer holds.
_PARTIAL = {"NOT_FOUND", "FORBIDDEN"}
_OVERLOADED = {None, "INTERNAL", "SERVICE_UNAVAILABLE", "RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED"}
_UNKNOWN_FIELD = re.compile(r"""(?:^Field|Cannot query field) ['"](\w+)""")


class Fresh(NamedTuple):
    """An issue as GitHub has it now, with the ids that GraphQL's and REST's writes name it by."""

    issue: Issue
    node_id: str
    database_id: int | None


class GitHub:
    """Without a token only `rest` works, and a rate limit is an error instead of a wait."""

    def __init__(self, server: Server, repository: str, note: Callable[[str], None] = lambda _: None) -> None:
        if not REPOSITORY.fullmatch(repository):
            raise IssuefoldError(f"{repository} is not the name of a GitHub repository, which is owner/repo.")
        self.server = server
        self.repository = repository
        token = server.token()
        self.has_token = token is not None
        self.http = Http(server, token and f"Bearer {token}", note, LONGEST_WAIT_SECONDS if token else 0)
        self._unknown_fields: set[str] = set()

    @property
    def home(self) -> Ref:
        return Ref(self.server.site, self.repository, "")

    def rest(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, str | int] | None = None,
        json: object = None,
        repeats: bool = True,
    ) -> Answer:
        """`path` follows the repository's address, as in `/issues/7/labels`, or is a whole `Answer.next_url`."""
        url = path if "://" in path else f"{self.server.rest}/repos/{self.repository}{path}"
        return self._request(method, url, params=params, json=json, repeats=repeats)

    def graphql(self, query: str, variables: Record | None = None, *, attempts: int = ATTEMPTS) -> Record:
        """The answer's data. A mutation is tried once, and any error in it is raised."""
        if not self.has_token:
            raise IssuefoldError(f"This needs a token for {self.server.host}: {self.server.token_advice}.")
        is_write = query.lstrip().startswith("mutation")
        for failure in range(1, 1 if is_write else attempts):
            try:
                return self._graphql(query, variables, is_write)
            except UnavailableError:
                self.http.back_off(failure)
        return self._graphql(query, variables, is_write)

    def in_repository(self, query: str, variables: Record | None = None, *, attempts: int = ATTEMPTS) -> Record:
        """The `repository` of a query that `github_queries.in_repository` made."""
        owner, _, name = self.repository.partition("/")
        data = self.graphql(query, {"owner": owner, "name": name, **(variables or {})}, attempts=attempts)
        if not isinstance(repository := data.get("repository"), dict):
            raise self.not_found()
        return repository

    def not_found(self) -> HttpError:
        advice = "the token must be allowed to read it" if self.has_token else self.server.token_advice
        return HttpError(f"{self.server.host} has no repository {self.repository}. If it is private, {advice}.", 404)

    def about(self) -> About:
        repository = self.in_repository(queries.REPOSITORY)
        labels = pages(
            repository["labels"], lambda after: self.in_repository(queries.REPOSITORY, {"after": after})["labels"]
        )
        names = [label["name"] for label in labels]
        return About(repository["id"], self.home_at(repository["url"]), repository["isPrivate"], names)

    def home_at(self, url: str) -> Ref:
        home = Ref.from_url(f"{url}/issues/0")
        return Ref(home.site, home.project, "") if home else self.home

    def issue(self, number: int) -> Fresh | None:
        """None where the issue was deleted or transferred, or the number is a pull request's."""
        for record in self.records([number]):
            entry = github.entry(record, self.home)
            if isinstance(entry, IssueEntry):
                database_id = record.get("fullDatabaseId")
                return Fresh(Issue(entry.ref, **entry.fields), record["id"], database_id and int(database_id))
        return None

    def records(self, numbers: list[int]) -> Iterator[Record]:
        """Those of these issues that are in the repository."""
        found = self.in_repository(queries.numbered(numbers))
        for number in numbers:
            record = found[f"i{number}"]
            if record and record["url"].lower() == f"{found['url']}/issues/{number}".lower():
                yield self.completed(record)

    def completed(self, record: Record) -> Record:
        """The issue with all of its comments and events, however many pages they take."""
        for name in queries.LISTS:

            def more(after: str, name: str = name) -> Record | None:
                issue = self.in_repository(queries.rest_of(name), {"number": record["number"], "after": after})["issue"]
                return issue[name] if issue else None

            record[name] = {"nodes": list(pages(record[name], more))}
        return record

    def _graphql(self, query: str, variables: Record | None, is_write: bool) -> Record:
        lines = [line for line in query.split("\n") if not line.strip().startswith(tuple(self._unknown_fields))]
        body = {"query": "\n".join(lines), "variables": variables or {}}
        answer = self._request("POST", self.server.graphql, json=body, is_limited=_is_limited).json()
        if not isinstance(answer, dict) or not answer.keys() & {"data", "errors"}:
            raise UnavailableError(f"{self.server.graphql} gave no GraphQL answer.", 200)
        errors = answer.get("errors") or []
        data: Record | None = answer.get("data")
        unknown = {found[1] for error in errors if (found := _UNKNOWN_FIELD.search(error.get("message", "")))}
        if not is_write and (droppable := unknown.intersection(queries.OPTIONAL_FIELDS) - self._unknown_fields):
            self._unknown_fields |= droppable
            return self._graphql(query, variables, is_write)
        for error in errors:
            is_of_part = len(error.get("path") or ()) > 1 or error.get("type") == "NOT_FOUND"
            if is_write or not (data and is_of_part and error.get("type") in _PARTIAL):
                kind = UnavailableError if error.get("type") in _OVERLOADED and not unknown else HttpError
                raise kind(f"{self.server.host} refused a query ({self.http.redacted(error.get('message'))}).", 200)
        return data or {}

    def _request(self, method: str, url: str, **options: Any) -> Answer:
        try:
            return self.http.request(method, url, **options)
        except HttpError as error:
            if error.status != 401:
                raise
            lack = "does not accept the token" if self.has_token else "wants a token"
            raise HttpError(f"{self.server.host} {lack}; {self.server.token_advice}.", 401) from None


def pages(connection: Record | None, more: Callable[[str], Record | None]) -> Iterator[Record]:
    """The nodes of a connection and of the pages that follow it."""
    cursors = set()
    while connection:
        yield from filter(None, connection["nodes"] or ())
        cursor = connection["pageInfo"]["endCursor"]
        if not connection["pageInfo"]["hasNextPage"]:
            return
        if cursor in cursors:
            raise HttpError("GitHub answers with the same page again and again.", 200)
        cursors.add(cursor)
        connection = more(cursor)


def _is_limited(answer: Answer) -> bool:
    """GraphQL reports a limit as an error inside a 200."""
    if answer.status != 200 or b'"errors"' not in answer.content:
        return False
    return any(
        "RATE_LIMIT" in str(error.get("type")) or "rate limit" in str(error.get("message")).lower()
        for error in answer.json().get("errors") or ()
    )
