"""Which tracker an address, or `owner/repo`, means."""

import re
from collections.abc import Callable
from urllib.parse import parse_qs, urlsplit

from issuefold.errors import IssuefoldError
from issuefold.trackers.live.feed import Feed
from issuefold.trackers.live.github_client import GitHub
from issuefold.trackers.live.github_feed import GitHubFeed
from issuefold.trackers.live.github_server import REPOSITORY, Server
from issuefold.trackers.live.http import origin
from issuefold.trackers.live.jira_feed import JiraFeed

_JIRA_PAGE = re.compile(
    r"(?P<base>(?:/[^/]+)?)/(?:browse(?:/(?P<browsed>[A-Za-z]\w*)(?:-\d+)?)?/?$"
    r"|projects/(?P<project>[A-Z][A-Z0-9_]+)(?:/|$)|secure/\w+\.jspa|issues/?$)"
)
_CLOUD_PROJECT = re.compile(r"/projects/(\w+)|/browse/(\w+)")
_NOT_SYNCED = re.compile(r"gitlab|bugzilla|bitbucket|codeberg|/-/|\.cgi$", re.I)
_A_FILE = re.compile(r"\.(?:jsonl?|csv|xml|gz)$", re.I)


def feed_at(source: str, note: Callable[[str], None]) -> Feed:
    if REPOSITORY.fullmatch(source):
        return GitHubFeed(GitHub(Server.default(), source.removesuffix(".git"), note))
    url = source if "://" in source else f"https://{source}"
    if "@" in url.split("/")[2]:
        raise IssuefoldError("An address must not hold a name or a token; give the token in an environment variable.")
    if not (site := origin(url)):
        raise IssuefoldError(f"{source} is not a file, a folder, owner/repo, or the web address of a tracker.")
    parts, server = urlsplit(url), Server.at(site)
    query = parse_qs(parts.query)
    is_hosted_github = server.rest.startswith("https://api.")
    is_github = server == Server.default() or is_hosted_github
    search = next(iter(query.get("jql", ())), "") or "".join(f"filter = {one}" for one in query.get("filter", ())[:1])
    if site.endswith(".atlassian.net") or re.match(r"/jira/(?:software|core|servicedesk)/", parts.path):
        found = _CLOUD_PROJECT.search(parts.path)
        project = (found[1] or found[2]).upper() if found else ""
        return JiraFeed(site, project, "" if project else search, note)
    if not is_github and _NOT_SYNCED.search(
        f"{site}{parts.path if '/-/' in parts.path or '.cgi' in parts.path else ''}"
    ):
        raise IssuefoldError(f"{source}: only GitHub and Jira are synced; import an export of this tracker instead.")
    if (page := _JIRA_PAGE.match(parts.path)) and not is_hosted_github:
        project = (page["browsed"] or page["project"] or "").upper()
        return JiraFeed(site + page["base"], project, "" if project else search, note)
    names = re.sub("^(?:/api/v3)?/repos/", "", parts.path).strip("/").split("/")
    if len(names) > 2 and _A_FILE.search(parts.path):
        raise IssuefoldError(f"{source} is a file; download it, then import it.")
    if len(names) > 1:
        return GitHubFeed(GitHub(server, "/".join(names[:2]).removesuffix(".git"), note))
    if is_hosted_github:
        raise IssuefoldError(f"{source} names no repository; give {server.web}/OWNER/REPO.")
    return JiraFeed(f"{site}/{names[0]}".rstrip("/"), "", search, note)
