"""An issue prepared for the engines."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from issuefold.issue import Issue, Role
from issuefold.text import cues, reader
from issuefold.text.blocks import Block, Kind
from issuefold.text.picture_messages import messages
from issuefold.text.screenshot import Screenshot
from issuefold.text.terms import terms

# Raise it when the reader's output changes, so that stores derive their caches again.
READER_REVISION = 2
_MESSAGES_A_PICTURE = 2
# With fewer different terms than this, a report says next to nothing.
FEW_TERMS = 6
IDLE_TERMS = frozenset(
    terms("bug issue problem error help please pls fix work broken hi hello thanks urgent test see attached picture")
    + terms("screenshot doesnt dont title report")
)


@dataclass(frozen=True, eq=False)
class Post:
    """The description, or a comment."""

    issue: Issue
    body: str
    blocks: list[Block]
    author: str | None
    role: Role | None
    created: datetime | None
    url: str | None
    comment: int | None = None

    def text(self, *kinds: Kind, limit: int) -> str:
        """The start of what blocks of these kinds say."""
        return "\n".join(block.text[:limit] for block in self.blocks if block.kind in kinds)[:limit]


@dataclass(frozen=True, eq=False)
class Report:
    """Each part is read once, when it is first asked for."""

    issue: Issue
    boilerplate: frozenset[str] = frozenset()
    screenshots: tuple[Screenshot, ...] = ()

    @cached_property
    def description(self) -> Post:
        issue = self.issue
        blocks = reader.read(issue.body, self.boilerplate)
        return Post(issue, issue.body, blocks, issue.author, issue.role, issue.created, issue.url)

    @cached_property
    def posts(self) -> list[Post]:
        """The description, then the public comments."""
        comments = enumerate(self.issue.comments)
        return [self.description, *(self.comment(at) for at, comment in comments if comment.is_public)]

    def comment(self, at: int) -> Post:
        comment = self.issue.comments[at]
        blocks = reader.read(comment.body)
        url = comment.url or self.issue.url
        return Post(self.issue, comment.body, blocks, comment.author, comment.role, comment.created, url, at)

    @cached_property
    def title_terms(self) -> frozenset[str]:
        return frozenset(terms(self.issue.title[:500]))

    @cached_property
    def error_lines(self) -> list[str]:
        """Those of its logs, then those of its screenshots."""
        logs = self.description.text("log", limit=50_000).splitlines()
        lines = [line.strip() for line in logs if cues.is_error(line.strip())]
        return list(dict.fromkeys(line[: cues.LOOK] for line in (*lines, *self.pictured_errors)))

    @cached_property
    def messages(self) -> list[str]:
        """Its error lines, or else those that were pasted among its sentences."""
        lines = () if self.error_lines else self.description.text("prose", limit=6000).splitlines()
        return self.error_lines or [line.strip()[: cues.LOOK] for line in lines if cues.is_error(line)]

    @cached_property
    def pictured_errors(self) -> dict[str, Screenshot]:
        """The messages in its screenshots, each with the one that shows it."""
        shots = [(shot, shot.reading) for shot in self.screenshots if shot.reading and shot.reading.kind == "error"]
        return {line: shot for shot, reading in shots for line in messages(reading)[:_MESSAGES_A_PICTURE]}

    @property
    def pictured_text(self) -> str:
        """What OCR read in its screenshots."""
        return "\n".join(shot.reading.text[:3000] for shot in self.screenshots if shot.reading)

    @cached_property
    def pictured_account(self) -> str:
        """Where the words say next to nothing, the error in a screenshot speaks for them."""
        if not self.pictured_errors:
            return ""
        said = f"{self.issue.title[:300]} {self.description.text('prose', 'steps', limit=300)}"
        return next(iter(self.pictured_errors)) if len(set(terms(said))) < FEW_TERMS else ""

    @property
    def gist(self) -> str:
        """What the sentence encoder reads."""
        prose = self.description.text("prose", "steps", limit=800) or self.description.text("code", limit=300)
        errors = [line for line in self.error_lines[:1] if self.pictured_account or line not in self.pictured_errors]
        said = " ".join([self.issue.title[:300] + ".", prose, *errors])
        return " ".join(cues.ADDRESS.sub("", said).split())
