"""Fetches the pictures that issues link to, from their own tracker alone."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from typing import NamedTuple

from issuefold.backlog.progress import Progress
from issuefold.issue import NO_DATE, Ref
from issuefold.store.database import Database
from issuefold.store.image_cache import MAX_IMAGE_BYTES, ImageCache
from issuefold.store.issues import Issues
from issuefold.trackers.live import jira_feed
from issuefold.trackers.live.attachments import Attachments
from issuefold.trackers.live.http import Http, HttpError, RateLimitError, UnavailableError, origin

# Unless all are asked for, so that a first sync ends in minutes.
FIRST_IMAGES = 300
IMAGES_PER_ISSUE = 10
_AT_ONCE = 4


class _Wanted(NamedTuple):
    is_open: bool
    created: datetime
    ref: Ref
    url: str


class Downloader:
    """With `everything`, it takes all pictures, and tries those again that failed before."""

    def __init__(self, db: Database, progress: Progress, *, everything: bool) -> None:
        self._issues = Issues(db)
        self._cache = ImageCache(db)
        self._progress = progress
        self._everything = everything

    def from_tracker(self, scope: str, site: str, http: Http) -> None:
        attachments = Attachments(site)
        wanted = [
            _Wanted(issue.state == "open", issue.created or NO_DATE, issue.ref, url)
            for issue in self._issues.having("images", scope)
            if not issue.private
            for url in [*filter(attachments.holds, issue.images)][:IMAGES_PER_ISSUE]
        ]
        wanted.sort(reverse=True)
        done = {
            (ref, url)
            for ref, files in self._issues.scope_image_files(scope).items()
            for url, at in files
            if at.exists()
        }
        missed = set() if self._everything else self._cache.missed()
        chosen = len(wanted) if self._everything else FIRST_IMAGES
        due = [one for one in wanted[:chosen] if (one.ref, one.url) not in done and one.url not in missed]
        self._download(due, attachments, http)
        if due and (left := sum((one.ref, one.url) not in done for one in wanted[chosen:])):
            self._progress.note(f"{left:,} images of older issues were not downloaded; --images fetches them all.")

    def from_files(self, scope: str) -> None:
        """For imported issues, whose own addresses tell their tracker."""
        first = next(self._issues.having("images", scope), None)
        if first is None:
            return
        site = (origin(first.url or "") or f"https://{first.ref.site}") if first.ref.site else ""
        with closing(Http([site], jira_feed.authorization(site)) if site else Http([])) as http:
            self.from_tracker(scope, site, http)

    def _download(self, due: list[_Wanted], attachments: Attachments, http: Http) -> None:
        def fetch(url: str) -> bytes | HttpError:
            try:
                return http.download(url, attachments.may_redirect_to, MAX_IMAGE_BYTES)
            except HttpError as error:
                return error

        showing = defaultdict(list)
        for one in due:
            showing[one.url].append(one.ref)
        task, failures = "Downloading images", []
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            for urls in self._progress.batches(task, list(showing), _AT_ONCE * 2):
                results = list(pool.map(fetch, urls))
                for url, result in zip(urls, results, strict=True):
                    if isinstance(result, bytes) and (file := self._cache.keep(result)):
                        for ref in showing[url]:
                            self._issues.put_image_file(ref, url, file)
                        continue
                    failures.append("It is not a picture, or too large." if isinstance(result, bytes) else str(result))
                    if not isinstance(result, UnavailableError | RateLimitError):
                        self._cache.put_missed(url)
                is_limited = any(isinstance(result, RateLimitError) for result in results)
                if is_limited or all(isinstance(result, UnavailableError) for result in results):
                    self._progress.advance(task, 1, 1)
                    break
        if failures:
            self._progress.note(f"Not every image could be downloaded ({len(failures):,} failed). {failures[-1]}")
