"""Which servers may be called about an issue."""

from issuefold.backlog.progress import Progress
from issuefold.issue import Ref
from issuefold.store.database import Database
from issuefold.store.follows import Follows
from issuefold.trackers.live.github_client import GitHub
from issuefold.trackers.live.github_server import REPOSITORY, Server


def github_of(ref: Ref, db: Database, progress: Progress) -> GitHub | None:
    """A client for the issue's repository, or None if that is not on a GitHub which the user has named.

    An imported file can claim any site, so its word alone sends no token there.
    """
    if not REPOSITORY.fullmatch(ref.project):
        return None
    if follow := Follows(db).of(ref):
        return GitHub(Server.at(follow.address), follow.address.split("/", 3)[3], progress.note)
    server = Server.at(ref.site or "github.com")
    return GitHub(server, ref.project, progress.note) if not ref.site or server == Server.default() else None
