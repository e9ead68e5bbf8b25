"""A GitHub repository's issues, through GraphQL."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from issuefold.issue import Ref, State
from issuefold.trackers import github
from issuefold.trackers.dates import moment
from issuefold.trackers.entry import Entry, IssueEntry, Record, checked
from issuefold.trackers.live import github_queries as queries
from issuefold.trackers.live.feed import About, Page, Pulse, Stamp, received
from issuefold.trackers.live.github_client import GitHub, pages
from issuefold.trackers.live.github_server import ISSUE_NUMBER
from issuefold.trackers.live.http import UnavailableError

# A query costs a hundredth of a point for each list that it reads, rounded, and an issue has five. This is the most
# for two points, so that 20,000 issues fit in the 1,000 that an Action has for an hour.
PAGE_SIZE = 49
_FETCHED_AT_ONCE = 20
# A failed query is charged too, so the page grows back only after a run of good ones.
_PAGES_BEFORE_GROWING = 5


class GitHubFeed:
    def __init__(self, client: GitHub) -> None:
        self.client = client
        self.address = f"{client.server.web}/{client.repository}"
        self.home = client.home
        self.http = client.http
        self.has_token = client.has_token
        self._size = PAGE_SIZE
        self._good_pages = 0

    def about(self) -> About:
        return self.client.about()

    def pulse(self, since: datetime | None) -> Pulse:
        issues = self.client.in_repository(queries.PULSE, _filter(since))["issues"]
        latest = next(filter(None, issues["nodes"]), None)
        return Pulse(issues["totalCount"], latest and moment(latest["updatedAt"]))

    def page(self, state: State | None, since: datetime | None, cursor: str | None) -> Page:
        issues = self._listing(_filter(since) | {"states": [state.upper()] if state else None, "after": cursor})
        entries = [self.entry(self.client.completed(record)) for record in issues["nodes"] if record]
        more = issues["pageInfo"]
        return Page(entries, more["endCursor"] if more["hasNextPage"] else None, issues["totalCount"])

    def stamps(self, since: datetime | None) -> Iterator[Stamp]:
        def listing(after: str | None) -> Any:
            return self.client.in_repository(queries.STAMPS, _filter(since) | {"first": 100, "after": after})["issues"]

        for record in pages(listing(None), listing):
            ref = Ref(self.home.site, self.home.project, str(record["number"]))
            yield Stamp(ref, moment(record["updatedAt"]), record["comments"]["totalCount"])

    def fetch(self, keys: Sequence[str]) -> Iterator[Entry]:
        numbers = [int(key) for key in keys if ISSUE_NUMBER.fullmatch(key)]
        for at in range(0, len(numbers), _FETCHED_AT_ONCE):
            yield from map(self.entry, self.client.records(numbers[at : at + _FETCHED_AT_ONCE]))

    def entry(self, record: Record) -> Entry:
        entry = checked(github.entry, record, self.home)
        return received(_kept_under(self.home, entry), record, f"{self.address}/issues/{record.get('number')}")

    def _listing(self, variables: Record) -> Any:
        """GitHub gives up on a query after ten seconds, so a page that fails is asked for again at half the size."""
        self._good_pages += 1
        if self._good_pages > _PAGES_BEFORE_GROWING:
            self._size = min(self._size * 2, PAGE_SIZE)
        while self._size > 1:
            try:
                sized = variables | {"first": self._size}
                return self.client.in_repository(queries.ISSUES, sized, attempts=1)["issues"]
            except UnavailableError:
                self._size, self._good_pages = self._size // 2, 0
                self.http.back_off(1)
        return self.client.in_repository(queries.ISSUES, variables | {"first": 1})["issues"]


def _kept_under(home: Ref, entry: Entry) -> Entry:
    """A renamed repository answers under its new name, but its issues keep the refs that they have in the store."""
    if not isinstance(entry, IssueEntry) or (present := entry.ref.scope) == home.scope:
        return entry

    def kept(ref: Ref) -> Ref:
        return Ref(home.site, home.project, ref.key) if ref.scope == present else ref

    if "links" in entry.fields:
        entry.fields["links"] = tuple(
            replace(link, source=kept(link.source), target=link.target and kept(link.target))
            for link in entry.fields["links"]
        )
    entry.ref, entry.aliases = kept(entry.ref), (entry.ref,)
    return entry


def written(when: datetime) -> str:
    return when.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def _filter(since: datetime | None) -> Record:
    return {"filter": {"since": written(since)}} if since else {}
