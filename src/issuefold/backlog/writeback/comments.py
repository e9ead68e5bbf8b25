"""issuefold's own comments. The first line names the topic and holds a digest of the rest, which shows any edit."""

import hashlib
from collections.abc import Sequence

from msgspec.structs import replace

from issuefold.backlog import markdown, wording
from issuefold.backlog.results import Brief
from issuefold.backlog.writeback.remote import Objection
from issuefold.issue import OWN_COMMENT, Comment, Issue
from issuefold.store.writes import Act

_MEMBERS_LINKED = 50


def digest(words: str) -> str:
    # GitHub trims a body, and its editor changes the line ends.
    return hashlib.sha256(" ".join(words.split()).encode()).hexdigest()[:16]


def is_same(one: str | None, other: str | None) -> bool:
    return (one and digest(one)) == (other and digest(other))


def own(issue: Issue, topic: Act, login: str | None) -> Comment | None:
    """Anyone can paste the first line, so the author counts too."""
    return next((one for one in _on_topic(issue, topic) if (one.author or "").lower() == (login or "?").lower()), None)


def check_untouched(comment: Comment, topic: Act) -> None:
    if comment.hidden or not _is_intact(comment, topic):
        raise Objection(f"a person has {'hidden' if comment.hidden else 'edited'} the comment", "declined")


def check_no_colleague(issue: Issue, topic: Act) -> None:
    """Each maintainer has a token of their own, and the issue is to have one comment."""
    for comment in _on_topic(issue, topic):
        if (comment.role == "maintainer" or (comment.author or "").endswith("[bot]")) and _is_intact(comment, topic):
            raise Objection(f"{comment.author} keeps that comment already", "declined")


def fit_to_show(issue: Issue) -> Issue:
    """Without the fixes in other repositories, which the token may see and the readers not."""
    return replace(issue, fixed_by=tuple(fix for fix in issue.fixed_by if "/" not in fix))


def of_brief(brief: Brief) -> str:
    links = [
        markdown.link(wording.cited(member, brief), member.url and markdown.without_backlink(member.url))
        for member in brief.members[:_MEMBERS_LINKED]
    ]
    more = f" and {len(brief.members) - len(links):,} more" if len(brief.members) > len(links) else ""
    return sealed(
        "brief",
        [
            markdown.as_markdown(brief, markdown.without_backlink).rstrip(),
            f"**Reports**: {', '.join(links)}{more}",
            "<sub>Quoted from these reports by issuefold, which keeps this comment up to date. "
            "Copy commands from their source, since they are disarmed here.</sub>",
        ],
    )


def sealed(topic: Act, paragraphs: Sequence[str]) -> str:
    words = "\n\n".join(paragraphs)
    return f"{OWN_COMMENT}{topic} {digest(words)} -->\n\n{words}"


def _on_topic(issue: Issue, topic: Act) -> list[Comment]:
    return [comment for comment in issue.comments if comment.body.startswith(f"{OWN_COMMENT}{topic} ")]


def _is_intact(comment: Comment, topic: Act) -> bool:
    return is_same(comment.body, sealed(topic, [comment.body.partition("\n")[2]]))
