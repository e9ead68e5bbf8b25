"""The plain records that every layer shares."""

import re
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import urlsplit

from msgspec import Struct

Role = Literal["maintainer", "contributor", "bot", "user"]
State = Literal["open", "closed"]

JIRA_KEY = re.compile(r"[A-Z][A-Z0-9_]+-\d+")
NO_DATE = datetime.min.replace(tzinfo=UTC)
# What issuefold's own comments start with.
OWN_COMMENT = "<!-- issuefold "
_FORGE_PATH = re.compile(r"/(?:api/v3/)?(?:repos/)?(.+?/.+?)(?:/-)?/(?:issues|pull|work_items)/(\d+)\b")
_JIRA_PATH = re.compile(rf"/browse/({JIRA_KEY.pattern})", re.I)
_BUG_QUERY = re.compile(r"(?:^|&)id=(\d+)")


class Ref(Struct, frozen=True, order=True):
    """An issue's identity. `site` is empty for github.com and where the source names none."""

    site: str
    project: str
    key: str

    def __str__(self) -> str:
        if self.is_site_wide:
            return "/".join(filter(None, (self.site, self.key)))
        return f"{self.scope}#{self.key}"

    @property
    def is_site_wide(self) -> bool:
        """Whether the key names its own project, as Jira's do."""
        return bool(self.project) and self.key.rpartition("-")[0] == self.project

    @property
    def scope(self) -> str:
        """What a search spans: one repository, or one whole Jira or Bugzilla site."""
        if self.is_site_wide:
            return self.site
        return "/".join(filter(None, (self.site, self.project)))

    @property
    def short(self) -> str:
        """As people write it inside its own project."""
        return f"#{self.key}" if self.key.isdigit() else self.key

    @classmethod
    def of(cls, site: str, project: str, key: str) -> "Ref":
        """The one spelling of an identity, however the source wrote it."""
        site = site.lower()
        if site.removeprefix("www.").removeprefix("api.") == "github.com":
            site = ""
        if JIRA_KEY.fullmatch(key):
            project = key.rpartition("-")[0]
        return cls(site, project, key)

    @classmethod
    def from_url(cls, url: str) -> "Ref | None":
        if "//" not in url:
            return None
        try:
            parts = urlsplit(url)
        except ValueError:
            return None
        site = parts.netloc.rpartition("@")[2]
        if site and (found := _FORGE_PATH.match(parts.path[:500])):
            return cls.of(site, found[1], found[2])
        if site and (found := _JIRA_PATH.search(parts.path[:500])):
            return cls.of(site, "", found[1].upper())
        if site and parts.path.endswith("/show_bug.cgi") and (found := _BUG_QUERY.search(parts.query[:500])):
            return cls.of(site, "", found[1])
        return None

    def resolve(self, mention: str) -> "Ref":
        """The issue that `mention` (`7`, `#7`, `owner/repo#7`, `AC-7` or a URL) means on this one."""
        other = Ref.from_url(mention)
        if other is None:
            project, _, key = mention.rpartition("#")
            site = self.site
            if project.count("/") > 1 and "." in project.partition("/")[0]:
                site, _, project = project.partition("/")
            other = Ref.of(site, project or self.project, key)
        if other.is_site_wide:
            # An export without a site still links to its own issues by URL.
            return other if self.site else Ref("", other.project, other.key)
        if (other.site, other.project.lower()) == (self.site, self.project.lower()):
            return Ref(self.site, self.project, other.key)
        return other

    def mention(self, other: "Ref") -> str:
        """How `other` is written on this issue; the inverse of `resolve`."""
        if self.resolve(other.key) == other:
            return other.key
        if other.is_site_wide:
            return f"https://{other.site}/browse/{other.key}"
        if other.site and not other.project and other.key.isdigit():
            return f"https://{other.site}/show_bug.cgi?id={other.key}"
        if other.site == self.site:
            return f"{other.project}#{other.key}"
        return f"{other.site or 'github.com'}/{other.project}#{other.key}"


class Comment(Struct, frozen=True):
    id: str | None = None
    author: str | None = None
    role: Role | None = None
    created: datetime | None = None
    body: str = ""
    url: str | None = None
    private: bool = False
    hidden: bool = False

    @property
    def is_public(self) -> bool:
        """Whether it may be read and quoted. What issuefold itself posted is no one's word."""
        return not (self.private or self.hidden or self.body.startswith(OWN_COMMENT))


class DuplicateLink(Struct, frozen=True):
    """`source` repeats `target`; with no target, it repeats an issue that nobody named."""

    source: Ref
    target: Ref | None
    by: str | None = None
    known: datetime | None = None
    via: Literal["field", "comment"] = "field"


class Issue(Struct, frozen=True):
    """An issue with its thread. Bodies are Markdown and times are UTC.

    A `private` one is confidential: not everyone who can read its project may read it.
    """

    ref: Ref
    url: str | None = None
    title: str = ""
    body: str = ""
    author: str | None = None
    role: Role | None = None
    created: datetime | None = None
    updated: datetime | None = None
    closed: datetime | None = None
    reopened: datetime | None = None
    state: State = "open"
    state_known: bool = False
    resolution: str | None = None
    fixed_in: tuple[str, ...] = ()
    fixed_by: tuple[str, ...] = ()
    type: str | None = None
    labels: tuple[str, ...] = ()
    components: tuple[str, ...] = ()
    environment: str = ""
    reactions: int = 0
    images: tuple[str, ...] = ()
    links: tuple[DuplicateLink, ...] = ()
    comments: tuple[Comment, ...] = ()
    private: bool = False

    @property
    def is_resolved_as_duplicate(self) -> bool:
        return self.state == "closed" and "duplicate" in (self.resolution or "").lower()


def filing_order(ref: Ref, created: datetime | None) -> tuple[datetime, int, Ref]:
    """Sorts the oldest first; without dates, by number."""
    return created or NO_DATE, len(ref.key), ref


def code_fence(code: str) -> str:
    """A Markdown fence that nothing in `code` closes."""
    return max(re.findall("```+", code), key=len) + "`" if "```" in code else "```"
