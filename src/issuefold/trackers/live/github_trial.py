"""A GitHub repository without a token: REST, which allows 60 requests an hour."""

from collections.abc import Iterator
from datetime import datetime

from issuefold.trackers.entry import Entry, Record, records
from issuefold.trackers.live.feed import About
from issuefold.trackers.live.github_feed import GitHubFeed, written
from issuefold.trackers.live.http import Answer, HttpError

# The rest of the hour's requests go to comments, which take one for each issue.
_KEPT_FOR_COMMENTS = 50


class Trial:
    """`is_cut` tells that the listing stopped short of the oldest issue."""

    def __init__(self, feed: GitHubFeed) -> None:
        self.is_cut = False
        self._feed = feed
        self._client = feed.client

    def about(self) -> About:
        try:
            repository = self._client.rest("GET", "").json()
        except HttpError as error:
            raise self._client.not_found() if error.status == 404 else error from None
        labels = [label["name"] for page in self._pages("/labels", {}, 2) for label in records(page.json())]
        home = self._client.home_at(repository["html_url"])
        return About(repository["node_id"], home, repository["private"], labels)

    def pages(self, since: datetime | None) -> Iterator[list[tuple[Entry, int]]]:
        """The issues that were filed last come first, each with the number of its comments."""
        query = {"state": "all", "sort": "created", "direction": "desc"} | ({"since": written(since)} if since else {})
        try:
            for page in self._pages("/issues", query):
                yield [(self._feed.entry(record), record.get("comments") or 0) for record in records(page.json())]
                if page.next_url and int(page.headers.get("x-ratelimit-remaining", 1000)) <= _KEPT_FOR_COMMENTS:
                    self.is_cut = True
                    return
        except HttpError as error:
            # The listing has a ceiling, which is not its end.
            if error.status != 422:
                raise
            self.is_cut = True

    def thread(self, key: str) -> Entry | None:
        """An entry with nothing but the issue's comments; None if the issue has gone."""
        comments: list[Record] = []
        try:
            for page in self._pages(f"/issues/{key}/comments", {}):
                if not page.url.partition("?")[0].endswith(f"/issues/{key}/comments"):
                    return None
                comments += records(page.json())
        except HttpError as error:
            if error.status not in (404, 410):
                raise
            return None
        return self._feed.entry({"number": key, "comment_data": comments})

    def _pages(self, path: str, query: dict[str, str], most: int | None = None) -> Iterator[Answer]:
        page = self._client.rest("GET", path, params=query | {"per_page": 100})
        seen = {page.url}
        yield page
        while (url := page.next_url) and len(seen) != most:
            if url in seen:
                raise HttpError("GitHub answers with the same page again and again.", 200)
            seen.add(url)
            yield (page := self._client.rest("GET", url))
