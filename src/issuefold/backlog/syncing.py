"""Keeps the store in step with a live tracker. Each page is saved with the place to go on from."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta

from issuefold.backlog.downloading import Downloader
from issuefold.backlog.intake import Intake, Tally
from issuefold.backlog.marked import Marked
from issuefold.backlog.progress import Progress
from issuefold.backlog.shelf import Shelf
from issuefold.errors import IssuefoldError
from issuefold.issue import Ref
from issuefold.store.database import Database
from issuefold.store.follows import Follow, Follows, Sweep
from issuefold.store.issues import Issues
from issuefold.trackers.entry import Entry, GoneEntry, IssueEntry
from issuefold.trackers.live.addresses import feed_at
from issuefold.trackers.live.feed import About, Feed, Page, Stamp
from issuefold.trackers.live.github_feed import GitHubFeed
from issuefold.trackers.live.github_trial import Trial
from issuefold.trackers.live.http import Http, HttpError, RateLimitError, UnavailableError, origin

# A change can reach a tracker's listings a little after the time that it bears.
_OVERLAP = timedelta(minutes=10)
# So that a daily sync always does one. A small tracker's takes a few requests, and is done each time.
_AUDIT_EVERY = timedelta(hours=20)
_SMALL_TRACKER = 500
_CATCH_UP_ROUNDS = 3
_CHAIN_LENGTH = 5
_BATCH = 20
_FEW_REMOVALS = 10


class Sync:
    """One run for one tracker. What it changed is added to `tally`, even if it then fails."""

    def __init__(self, db: Database, progress: Progress, source: str, tally: Tally) -> None:
        self._db = db
        self._issues = Issues(db)
        self._follows = Follows(db)
        self._progress = progress
        self._tally = tally
        self._feed: Feed = feed_at(source, progress.note)
        self._follow: Follow

    def run(self, since: datetime | None, images: bool | None) -> None:
        """It follows the issues that changed since `since`, besides those that it followed already."""
        feed = self._feed
        with closing(feed.http):
            try:
                if isinstance(feed, GitHubFeed) and not feed.has_token:
                    self._trial(feed, since)
                else:
                    self._sync(since)
            except (LookupError, TypeError, AttributeError, ValueError) as error:
                raise IssuefoldError(f"{feed.address} gave an answer of an unknown form ({error!r}).") from error
            if images is not False:
                self._download_images(everything=bool(images))

    @property
    def _scope(self) -> str:
        home = self._follow.home
        return home.scope if isinstance(self._feed, GitHubFeed) else home.site

    def _begin(self, about: About, since: datetime | None) -> Follow:
        site = origin(self._feed.address)
        known = (one for one in self._follows.all() if one.id == about.id and origin(one.address) == site)
        follow = next(known, None) or Follow(self._feed.address, self._spelling(about.home), about.id, since=since)
        if follow.since and (since is None or since < follow.since):
            follow.since, follow.mark, follow.trial_mark, follow.sweeps = since, None, None, []
        follow.private, follow.labels = about.private, about.labels
        self._follow, self._feed.home = follow, follow.home
        return follow

    def _spelling(self, home: Ref) -> Ref:
        """As an earlier import spelled the project; GitHub does not mind the case."""
        scope = next((scope for scope in self._issues.scopes() if scope.lower() == home.scope.lower()), home.scope)
        return Ref(home.site, scope[len(scope) - len(home.project) :], "")

    def _sync(self, since: datetime | None) -> None:
        follow = self._begin(self._feed.about(), since)
        if follow.signed_in and not self._feed.has_token:
            raise IssuefoldError(f"{follow.address} was synced with a token, and would now lose issues; set it again.")
        pulse = self._feed.pulse(follow.since)
        if not follow.sweeps and (follow.mark is None or follow.signed_in != self._feed.has_token):
            follow.sweeps = [Sweep("open", follow.since), Sweep("closed", follow.since)]
            follow.mark, follow.audited, follow.unread = pulse.changed, datetime.now(UTC), []
        follow.signed_in = self._feed.has_token
        self._follows.put(follow)
        self._tally.scopes.add(self._scope)
        if follow.sweeps:
            self._sweep()
            pulse = self._feed.pulse(follow.since)
        for _ in range(_CATCH_UP_ROUNDS):
            # Whatever changes from here on bears a later time than the new mark, so the next sweep finds it.
            start = max(filter(None, (follow.mark and follow.mark - _OVERLAP, follow.since)), default=None)
            follow.sweeps, follow.mark = [Sweep(None, start)], pulse.changed or follow.mark
            self._sweep()
            pulse = self._feed.pulse(follow.since)
            if pulse.changed is None or pulse.changed == follow.mark:
                break
        members = self._follows.members(follow)
        is_due = not follow.audited or datetime.now(UTC) - follow.audited > _AUDIT_EVERY
        if is_due or pulse.total != len(members) or len(members) <= _SMALL_TRACKER:
            self._audit(members)
        if is_due:
            follow.audited, follow.absent = datetime.now(UTC), []
        self._renew_marks()
        self._fetch_originals()

    def _sweep(self) -> None:
        follow = self._follow
        cursors: set[str | None] = set()
        total = 0
        while follow.sweeps:
            sweep = follow.sweeps[0]
            task = f"Fetching {sweep.state or 'changed'} issues of {self._scope}"
            page = self._page(sweep, is_resumed=not cursors)
            if page.cursor and page.cursor in cursors:
                raise IssuefoldError(f"{follow.address} answers with the same page again and again; try again later.")
            cursors.add(page.cursor)
            sweep.cursor, sweep.done, total = page.cursor, sweep.done + len(page.entries), page.total or total
            if page.cursor is None:
                follow.sweeps, cursors = follow.sweeps[1:], {None}
            if sweep.state is None:
                issues = (entry for entry in page.entries if isinstance(entry, IssueEntry))
                stamps = (Stamp(entry.ref, entry.fields.get("updated")) for entry in issues)
                follow.changed |= {stamp.ref for stamp in stamps if not self._is_current(stamp)}
            self._save(page.entries, are_members=True)
            self._progress.advance(task, sweep.done, max(total, sweep.done + 1) if page.cursor else sweep.done)

    def _page(self, sweep: Sweep, *, is_resumed: bool) -> Page:
        try:
            return self._feed.page(sweep.state, sweep.since, sweep.cursor)
        except (UnavailableError, RateLimitError):
            raise
        except HttpError:
            # A cursor from an earlier run may have expired.
            if not (is_resumed and sweep.cursor):
                raise
        sweep.cursor, sweep.done = None, 0
        return self._feed.page(sweep.state, sweep.since, None)

    def _save(self, entries: Iterable[Entry], *, are_members: bool = False) -> list[Ref]:
        # The network is done with before the store is locked.
        entries = list(entries)
        refs = [entry.ref for entry in entries if isinstance(entry, IssueEntry)]
        with self._db.transaction():
            intake = Intake(self._db, self._progress.note, is_live=True)
            for entry in entries:
                intake.take(entry)
            intake.join_comments()
            self._follows.add_members(self._follow, refs if are_members else ())
            self._follows.put(self._follow)
        intake.tally.problems = [one for one in intake.tally.problems if one not in self._tally.problems]
        self._tally.absorb(intake.tally)
        return refs

    def _fetch(self, task: str, refs: Collection[Ref]) -> set[Ref]:
        """Saves these issues, and gives those that the tracker does not have."""
        found = set()
        for batch in self._progress.batches(task, sorted(refs), _BATCH):
            entries = list(self._feed.fetch([ref.key for ref in batch]))
            found.update(self._save(entries))
            # One whose record was unusable is there all the same.
            found.update(batch if not all(isinstance(entry, IssueEntry) for entry in entries) else ())
        return {ref for ref in refs if self._issues.current(ref) not in found}

    def _audit(self, members: set[Ref]) -> None:
        """What is deleted or transferred leaves no trace among the changes, and an edit can shift a page."""
        follow = self._follow
        listed = {stamp.ref: stamp for stamp in self._feed.stamps(follow.since)}
        unlisted = members - listed.keys()
        stale = {ref for ref, stamp in listed.items() if not self._is_current(stamp)}
        gone = self._fetch(f"Checking issues of {self._scope}", stale | unlisted) & unlisted
        if len(gone) > max(_FEW_REMOVALS, len(members) // 2):
            raise IssuefoldError(
                f"{follow.address} no longer shows {len(gone):,} of its {len(members):,} issues, so none was removed; "
                "check what the token may read, or start a new store with --db."
            )
        follow.changed |= stale | gone
        self._follows.add_members(follow, listed.keys() - members)
        self._follows.drop_members(follow, unlisted - gone)
        self._save(map(GoneEntry, sorted(gone)))

    def _is_current(self, stamp: Stamp) -> bool:
        issue = self._issues.get(stamp.ref)
        return bool(issue and issue.updated == stamp.updated and stamp.comments in (None, len(issue.comments)))

    def _renew_marks(self) -> None:
        """A mark shows on the original too, which does not count as changed when the mark is made or taken back."""
        changed = self._follow.changed
        originals = {
            link.target if link.source == issue.ref else issue.ref
            for issue in (self._issues.having("links", self._scope) if changed else ())
            for link in issue.links
            if link.source in changed
        }
        due = {ref for ref in originals if ref and ref.scope == self._scope and ref in self._issues}
        self._fetch(f"Fetching originals in {self._scope}", due)
        changed.clear()
        self._follows.put(self._follow)

    def _fetch_originals(self) -> None:
        follow = self._follow
        for _ in range(_CHAIN_LENGTH):
            absent = set(follow.absent)
            wanted = {
                link.target
                for links in Marked(Shelf(self._db, self._progress)).stated.values()
                for link in links
                if link.target
                and link.source.scope == link.target.scope == self._scope
                # Anyone can write a comment, so one brings in nothing from another project.
                and (link.via == "field" or link.target.project == link.source.project)
                and str(link.target) not in absent
                and self._issues.current(link.target) not in self._issues
            }
            if not wanted:
                return
            follow.absent += map(str, sorted(self._fetch(f"Fetching originals in {self._scope}", wanted)))
            self._follows.put(follow)

    def _trial(self, feed: GitHubFeed, since: datetime | None) -> None:
        trial, advice = Trial(feed), feed.client.server.token_advice
        try:
            follow = self._begin(trial.about(), since)
        except RateLimitError as error:
            raise IssuefoldError(f"{error} It is low without a token: {advice}.") from None
        self._tally.scopes.add(self._scope)
        mark = follow.trial_mark or (None if follow.sweeps else follow.mark)
        try:
            latest = [mark]
            for page in trial.pages(mark - _OVERLAP if mark else follow.since):
                issues = [(entry, comments) for entry, comments in page if isinstance(entry, IssueEntry)]
                follow.unread = list(dict.fromkeys(self._unread(issues) + follow.unread))
                latest += [entry.fields.get("updated") for entry, _ in issues]
                self._save([entry for entry, _ in page], are_members=True)
            follow.trial_mark = max(filter(None, latest), default=None)
            follow.unread.sort(key=int, reverse=True)
            self._save([])
            for key in self._progress.each(f"Fetching comments of {self._scope}", follow.unread.copy()):
                thread = trial.thread(key)
                follow.unread.remove(key)
                self._save([thread or GoneEntry(Ref(follow.home.site, follow.home.project, key))])
        except RateLimitError:
            trial.is_cut = True
            self._progress.advance("", 1, 1)
        lacks = ["the older issues"] * trial.is_cut + [f"the comments of {len(follow.unread):,}"] * bool(follow.unread)
        lacking = " or ".join([*lacks, "the duplicates that GitHub itself records"])
        self._progress.note(f"With no token this is a trial, without {lacking}. For everything, {advice}.")

    def _unread(self, issues: Sequence[tuple[IssueEntry, int]]) -> list[str]:
        """Those whose comments may differ from ours."""
        keys = []
        for entry, comments in issues:
            old = self._issues.get(entry.ref)
            if not comments:
                entry.fields["comments"] = ()
            elif not old or old.updated != entry.fields.get("updated") or len(old.comments) != comments:
                keys.append(entry.ref.key)
        return keys

    def _download_images(self, *, everything: bool) -> None:
        follow = self._follow
        # With a token, a public issue's link could bring in a picture from some private repository.
        with closing(Http([])) as anonymous:
            http = self._feed.http if follow.private else anonymous
            site = origin(follow.address) if follow.home.site else ""
            Downloader(self._db, self._progress, everything=everything).from_tracker(self._scope, site, http)
