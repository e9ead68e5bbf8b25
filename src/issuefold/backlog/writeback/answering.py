"""The Action's answer to one issue. No person has looked, so it says only what is sure, and closes nothing."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from issuefold.backlog import markdown, wording
from issuefold.backlog.keys import find
from issuefold.backlog.marked import Marked
from issuefold.backlog.results import Label, Match, member_fields
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.writeback import checks, comments
from issuefold.backlog.writeback.remote import Objection
from issuefold.backlog.writeback.results import Answered, Change
from issuefold.backlog.writeback.sender import Send, Sender
from issuefold.classify import gaps
from issuefold.duplicates.groups import canonical_first
from issuefold.duplicates.outcomes import outcome, standing
from issuefold.issue import Issue, Ref
from issuefold.store.writes import WRITES_A_RUN, Write

_DUPLICATES_NAMED = 3
# "Likely" begins at an even chance, which is too little to tell a reporter.
_SURE = 0.8


class Answer:
    """`burst` holds the reports of the outage that the issue belongs to, if there is one."""

    def __init__(
        self,
        shelf: Shelf,
        marked: Marked,
        sender: Sender,
        kind: Label,
        matches: Sequence[Match],
        burst: Sequence[Ref],
        *,
        is_new: bool,
    ) -> None:
        self._issues = shelf.issues
        self._marked = marked
        self._burst = [issue for ref in burst if not (issue := shelf.issues[ref]).private]
        self._sender = sender
        self._is_new = is_new
        self._issue = shelf.issues[find(shelf.issues, kind.ref)]
        ref, decided = self._issue.ref, self._marked.decided
        self._is_settled = self._issue.state == "closed" or ref in self._marked.links or decided.is_decided(ref)
        self._kind = replace(kind, labels=[one for one in kind.labels if not decided.judged(ref, one.name)])
        if ref in (refused := decided.labels(accepted=False)) and checks.spelled(kind.label, list(refused[ref])):
            self._kind = replace(self._kind, confident=False, labels=[])
        self._duplicates = self._originals(matches)
        self._sure = [other for other, match in self._duplicates.items() if match.probability >= _SURE]

    def give(self, *, label: bool, comment: bool) -> Answered:
        ref, writes = self._issue.ref, []
        if label and self._is_new and not self._is_settled:
            writes += [Write("label", ref, label=suggestion.name) for suggestion in self._kind.labels]
        if comment and not self._is_settled and (self._sure or not self._is_new):
            writes.append(Write("notice", ref))
        self._sender.run(writes, self._check, WRITES_A_RUN)
        # The usual case after an edit: there was no comment, and there is to be none.
        changes = [Change.of(write) for write in writes if write.state != "needless" or write.label or write.after]
        summary = "\n\n".join(self._summary(changes)) + "\n"
        return Answered(self._kind, list(self._duplicates.values()), changes, summary)

    def _originals(self, matches: Sequence[Match]) -> dict[Ref, Match]:
        """Each likely match stands for the original of its group."""
        ref, marked = self._issue.ref, self._marked
        found: dict[Ref, Match] = {}
        for match in [match for match in matches if match.tier == "likely"]:
            like = find(self._issues, match.ref)
            original = self._issues.get(marked.original(like) or like) or self._issues[like]
            is_news = not (marked.grouping.together(ref, like) or marked.denies(ref, like))
            may_show = all(one.ref.scope == ref.scope and not one.private for one in (original, self._issues[like]))
            if is_news and may_show and len(found) < _DUPLICATES_NAMED:
                through = [f"like its duplicate {like.short}"] if like != original.ref else []
                fate = outcome(original, is_duplicate=False)
                shown = replace(match, **member_fields(original), evidence=through + match.evidence, outcome=fate)
                found.setdefault(original.ref, shown)
        return found

    def _check(self, write: Write) -> Send:
        remote = self._sender.remote
        originals = [] if write.label else list(self._as_they_are())
        issue = remote.read(write.issue).issue
        if issue.state == "closed":
            raise Objection("it has been closed")
        if write.label:
            return checks.label(write, remote, self._sender.log)
        if originals and (self._is_new or comments.own(issue, "notice", write.by)):
            write.after = comments.sealed(
                "notice",
                [
                    "This may have been reported before:",
                    "\n".join(f"- {self._line(original)}" for original in originals),
                    "<sub>An automatic guess by issuefold. A person decides, so you need do nothing.</sub>",
                ],
            )
        return checks.comment(write, issue, remote)

    def _as_they_are(self) -> Iterator[Issue]:
        for ref in self._sure:
            try:
                yield self._sender.remote.read(ref).issue
            except Objection:
                continue

    def _line(self, original: Issue) -> str:
        fate, said = outcome(original, is_duplicate=False), standing(comments.fit_to_show(original))
        if fate in ("declined", "stale", "duplicate"):
            said = wording.fate(fate)
        elif fate == "fixed" and original.closed and self._issue.created and original.closed < self._issue.created:
            said += "; this may be a regression"
        return f"{_titled(original)} ({markdown.inert(said)})"

    def _summary(self, changes: list[Change]) -> Iterator[str]:
        kind = self._kind
        yield f"### {_titled(self._issue)}"
        yield f"**Kind**: {markdown.inert(kind.label) if kind.confident else 'unsure'}"
        if kind.labels:
            yield f"**Labels that fit**: {markdown.inert(', '.join(suggestion.name for suggestion in kind.labels))}"
        if kind.too_empty or (kind.confident and kind.missing):
            yield f"**Missing**: {'a description' if kind.too_empty else markdown.inert(', '.join(kind.missing))}"
            yield f"A draft reply:\n\n```text\n{gaps.reply(kind.missing, is_empty=kind.too_empty)}\n```"
        if self._burst:
            first = canonical_first(self._burst, self._marked.links)[0]
            yield f"**Burst**: one of {len(self._burst):,} reports of the same outage, led by {self._line(first)}"
        yield "**Likely duplicates**" + ("" if self._duplicates else ": none found")
        if self._duplicates:
            yield "\n".join(
                f"- {self._line(self._issues[ref])}, {match.probability:.0%}"
                + "".join(f"\n  - {markdown.inert(clue)}" for clue in match.evidence)
                for ref, match in self._duplicates.items()
            )
        if self._is_settled:
            yield "A person has dealt with this issue, so nothing is written to it."
        if changes:
            yield "**Writes**"
            yield "\n".join(
                f"- {markdown.inert(': '.join(filter(None, (change.text, change.status, change.reason))))}"
                for change in changes
            )


def _titled(issue: Issue) -> str:
    cited = markdown.link(issue.ref.short, issue.url and markdown.without_backlink(issue.url))
    return f"{cited} {markdown.inert(issue.title)}"
