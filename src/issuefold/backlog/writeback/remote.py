"""The store's issues as GitHub has them now."""

from datetime import datetime, timedelta
from typing import Literal, Self

from issuefold.backlog.connections import github_of
from issuefold.backlog.progress import Progress
from issuefold.backlog.writeback import pace
from issuefold.issue import Issue, Ref
from issuefold.store.database import Database
from issuefold.store.follows import Follow, Follows
from issuefold.store.issues import Issues
from issuefold.trackers.live.feed import About
from issuefold.trackers.live.github_client import Fresh
from issuefold.trackers.live.github_server import ISSUE_NUMBER
from issuefold.trackers.live.github_writes import Event, Subject, Writer
from issuefold.trackers.live.http import HttpError

# A repository's labels can take many requests to list, so a few writes share one reading.
_TRUSTED_FOR = timedelta(seconds=30)


class Objection(Exception):
    """A reason not to write."""

    def __init__(self, reason: str, state: Literal["blocked", "needless", "declined"] = "blocked") -> None:
        super().__init__(reason)
        self.state = state


class Remote:
    """`has` and `followed` answer from the store alone."""

    def __init__(self, db: Database, progress: Progress) -> None:
        self._db = db
        self._progress = progress
        self._issues = Issues(db)
        self._follows = {follow.home.scope: follow for follow in Follows(db).all()}
        self._writers: dict[str, Writer | None] = {}
        self._about: dict[str, tuple[datetime, About]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for writer in filter(None, self._writers.values()):
            writer.github.http.close()

    def has(self, ref: Ref) -> bool:
        """Whether it is an issue on a GitHub that the user has named."""
        if not ISSUE_NUMBER.fullmatch(ref.key):
            return False
        if ref.scope not in self._writers:
            github = github_of(ref, self._db, self._progress)
            self._writers[ref.scope] = Writer(github) if github else None
        return self._writers[ref.scope] is not None

    def followed(self, ref: Ref) -> Follow | None:
        return self._follows.get(ref.scope)

    def writer(self, ref: Ref) -> Writer:
        if not (self.has(ref) and (writer := self._writers[ref.scope])):
            raise Objection(f"{ref} is not on a GitHub that you named")
        return writer

    def about(self, ref: Ref) -> About:
        if ref.scope not in self._about or abs(pace.now() - self._about[ref.scope][0]) > _TRUSTED_FOR:
            github = self.writer(ref).github
            about = github.about()
            # A write to a repository's former name is answered with a redirect.
            github.repository = about.home.project
            self._about[ref.scope] = pace.now(), about
        return self._about[ref.scope][1]

    def read(self, ref: Ref) -> Fresh:
        self.about(ref)
        fresh = self.writer(ref).github.issue(int(ref.key))
        if fresh is None:
            raise Objection(f"{ref} was deleted or transferred, or is no issue")
        stored = self._issues.get(ref)
        # A file can give any project's name to any issues.
        if stored and stored.title != fresh.issue.title and stored.created != fresh.issue.created:
            raise Objection(f"{ref} on GitHub is not the issue that the store holds under that number")
        return fresh

    def events(self, ref: Ref, subject: Subject) -> list[Event]:
        return self.writer(ref).events(ref.key, subject)

    def may_show(self, issue: Issue, on: Ref, *, as_synced: bool = False) -> bool:
        """Whether all who can read `on` can read this issue. What is not known to be public is private."""
        ref = issue.ref
        if issue.private or not self.has(ref) or ref.site != on.site:
            return False
        if ref.scope == on.scope:
            return True
        if as_synced:
            follow = self.followed(ref)
            return follow is not None and not follow.private
        try:
            return not self.about(ref).private
        except HttpError as error:
            if error.status != 404:
                raise
            return False
