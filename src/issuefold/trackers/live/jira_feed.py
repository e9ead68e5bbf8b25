"""The issues of a Jira project or search, on Cloud or Data Center."""

import base64
import os
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any
from urllib.parse import quote

from issuefold.issue import JIRA_KEY, Ref, State
from issuefold.trackers import jira
from issuefold.trackers.dates import moment
from issuefold.trackers.entry import Entry, IssueEntry, Record, checked, records
from issuefold.trackers.live.feed import About, Page, Pulse, Stamp, received
from issuefold.trackers.live.http import Http, HttpError, RateLimitError, UnavailableError, origin

_PAGE_SIZE = 100
# A search reads a time in the user's own zone, and none is further west than this.
_WESTMOST = timedelta(hours=12)
_STATES = {"open": "statusCategory != Done", "closed": "statusCategory = Done", None: None}
_ORDER_BY = re.compile(r"""\border\s+by\b[^"']*(?:"[^"]*"[^"']*)*$""", re.I)


def authorization(base: str) -> str | None:
    """An Atlassian account's token is good on every Cloud site; any other site must be the one that JIRA_URL names."""
    token, email = (os.environ.get(name, "").strip() for name in ("JIRA_API_TOKEN", "JIRA_EMAIL"))
    if named := os.environ.get("JIRA_URL", "").strip():
        is_its_own = origin(named if "://" in named else f"https://{named}") == origin(base)
    else:
        is_its_own = bool(email) and origin(base).endswith(".atlassian.net")
    if not (token and is_its_own):
        return None
    return f"Basic {base64.b64encode(f'{email}:{token}'.encode()).decode()}" if email else f"Bearer {token}"


class JiraFeed:
    """`base` is the site's address. With neither a project nor a search, it is the whole site."""

    def __init__(self, base: str, project: str, search: str, note: Callable[[str], None]) -> None:
        self._base = base
        search = _ORDER_BY.sub("", search).strip()
        # Cloud refuses a search that has no condition.
        self._search = f"({search})" if search else f'project = "{project}"' if project else "project IS NOT EMPTY"
        self.address = f"{base}/issues/?jql={quote(search)}" if search else f"{base}/browse/{project}"
        self.home = Ref.of(origin(base).partition("://")[2], "" if search else project, "")
        credentials = authorization(base)
        self.has_token = credentials is not None
        self.http = Http([base], credentials, note)

    @cached_property
    def _is_cloud(self) -> bool:
        try:
            info = self._get("2/serverInfo")
        except HttpError as error:
            if error.status != 404:
                raise
            raise HttpError(
                f"There is no Jira at {self._base}, and the address is no GitHub repository's.", 404
            ) from None
        return bool(info["deploymentType"] == "Cloud") if "deploymentType" in info else False

    @property
    def _version(self) -> int:
        return 3 if self._is_cloud else 2

    def about(self) -> About:
        # Asking for it shows whether this is a Jira at all.
        version = self._version
        # A search with a bad token does not fail: it finds nothing.
        if self.has_token:
            self._get(f"{version}/myself")
        return About(self.address, self.home, private=self.has_token, labels=[])

    def pulse(self, since: datetime | None) -> Pulse:
        found, _, total = self._find(self._jql(None, since), "updated", ("updated",), None, 1)
        return Pulse(
            self._count(self._jql(None, since), total), moment(found[0]["fields"]["updated"]) if found else None
        )

    def page(self, state: State | None, since: datetime | None, cursor: str | None) -> Page:
        jql = self._jql(state, since)
        found, following, total = self._find(jql, "created", jira.FIELDS_READ, cursor, _PAGE_SIZE)
        total = self._count(jql, total) if following and not cursor else total
        return Page([self._entry(record) for record in found], following, total)

    def stamps(self, since: datetime | None) -> Iterator[Stamp]:
        cursors: list[str | None] = [None]
        while True:
            found, cursor, _ = self._find(self._jql(None, since), "created", ("updated",), cursors[-1], 1000)
            yield from (
                Stamp(Ref.of(self.home.site, "", one["key"]), moment(one["fields"]["updated"])) for one in found
            )
            if cursor is None:
                return
            if cursor in cursors:
                raise HttpError("Jira answers with the same page again and again.", 200)
            cursors.append(cursor)

    def fetch(self, keys: Sequence[str]) -> Iterator[Entry]:
        for key in filter(JIRA_KEY.fullmatch, keys):
            try:
                record = self._get(f"{self._version}/issue/{key}", fields=",".join(jira.FIELDS_READ))
            except HttpError as error:
                if error.status not in (403, 404) or isinstance(error, RateLimitError):
                    raise
            else:
                yield self._entry(record)

    def _jql(self, state: State | None, since: datetime | None) -> str:
        changed = f'updated >= "{since.astimezone(UTC) - _WESTMOST:%Y-%m-%d %H:%M}"' if since else None
        return " AND ".join(filter(None, (self._search, _STATES[state], changed)))

    def _find(
        self, jql: str, order: str, fields: Sequence[str], cursor: str | None, size: int
    ) -> tuple[list[Record], str | None, int | None]:
        """A page, the cursor of the next, and the number of all, where the answer tells it."""
        query: dict[str, str | int] = {"jql": f"{jql} ORDER BY {order} DESC", "fields": ",".join(fields)}
        query["maxResults"] = size
        if self._is_cloud:
            # A short page is not the last one.
            answer = self._get("3/search/jql", **query, **({"nextPageToken": cursor} if cursor else {}))
            return records(answer["issues"]), None if answer.get("isLast") else answer.get("nextPageToken"), None
        start = int(cursor or 0)
        answer = self._get("2/search", **query, startAt=start)
        end = start + len(found := records(answer["issues"]))
        return found, str(end) if found and end < answer["total"] else None, answer["total"]

    def _count(self, jql: str, told: int | None) -> int | None:
        if told is not None:
            return told
        try:
            answer = self.http.request("POST", f"{self._base}/rest/api/3/search/approximate-count", json={"jql": jql})
            return int(answer.json()["count"])
        except HttpError:
            # Without it there is no progress bar, and the list of issues is compared each time.
            return None

    def _entry(self, record: Record) -> Entry:
        fields = record["fields"]
        thread = fields.get("comment") or {}
        shown = thread.get("comments", ())
        # On Data Center, only the comments' own endpoint tells which of a service desk's are internal.
        is_desk = (fields.get("project") or {}).get("projectTypeKey") == "service_desk"
        if len(shown) < thread.get("total", 0) or (is_desk and shown and "jsdPublic" not in shown[0]):
            comments = self._comments(record["key"])
            fields["comment"] = None if comments is None else {"comments": comments}
        # Behind a proxy, a site may call itself by a name that nobody else can use.
        record["self"] = f"{self._base}/rest/api/{self._version}/issue/{record['id']}"
        entry = checked(jira.entry, record, self.home)
        if isinstance(entry, IssueEntry):
            entry.tells_visibility = True
        return received(entry, record, f"{self._base}/browse/{record['key']}")

    def _comments(self, key: str) -> list[Record] | None:
        """None if the issue has gone meanwhile."""
        path = f"{self._version}/issue/{quote(key)}/comment"
        comments: dict[str, Record] = {}
        while True:
            count = len(comments)
            try:
                answer = self._get(path, startAt=count, maxResults=100, expand="properties")
            except HttpError as error:
                if error.status != 404:
                    raise
                return None
            comments |= {comment["id"]: comment for comment in records(answer["comments"])}
            if len(comments) == count or len(comments) >= answer["total"]:
                return list(comments.values())

    def _get(self, path: str, **query: str | int) -> Any:
        try:
            answer = self.http.request("GET", f"{self._base}/rest/api/{path}", params=query)
        except (UnavailableError, RateLimitError):
            raise
        except HttpError as error:
            if error.status == 401 or (error.status in (400, 403) and not self.has_token):
                raise HttpError(f"{error} {self._advice}", error.status) from None
            raise
        if "AUTHENTICATED_FAILED" in answer.headers.get("x-seraph-loginreason", ""):
            raise HttpError(self._advice, 401)
        return answer.json()

    @property
    def _advice(self) -> str:
        lead = "Jira does not accept the token; check" if self.has_token else "If it takes signing in, set"
        return f"{lead} JIRA_URL={self._base} and JIRA_API_TOKEN, and on Jira Cloud also JIRA_EMAIL."
