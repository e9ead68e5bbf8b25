"""An inbox row as a question to a person, and the decisions that each answer stands for."""

import zlib
from collections.abc import Collection
from typing import Literal, NamedTuple

from issuefold.backlog.results import InboxItem
from issuefold.backlog.review.ledger import Choice
from issuefold.backlog.review.standing import Standing
from issuefold.errors import IssuefoldError
from issuefold.issue import Ref

# The last two take a match that the inbox did not dare to call so.
Answer = Literal["accept", "reject", "duplicate", "regression"]


class Row(NamedTuple):
    """An inbox item with its issues' identities. `other` is the original, or else the match."""

    item: InboxItem
    ref: Ref
    other: Ref | None
    burst: list[Ref]


class Question(NamedTuple):
    """What is still open of a row. `reports` would be duplicates of `other`, and `labels` are suggested."""

    row: Row
    form: Literal["duplicate", "burst", "regression", "label", "ask", "read"]
    other: Ref | None
    reports: list[Ref]
    labels: dict[str, float]

    @property
    def version(self) -> int:
        """It differs once an answer would mean something else."""
        return zlib.crc32(ascii((self.form, self.other, self.reports, list(self.labels))).encode())


def question(row: Row, standing: Standing) -> Question | None:
    """None once people have decided all that the row asks."""
    item, ref = row.item, row.ref
    suggested = row.other and (standing.links.original(row.other) or row.other)
    # A burst goes by its own original, though its first report was decided otherwise.
    other = (row.burst and suggested) or standing.links.original(ref) or suggested
    if row.burst:
        # Where the original cannot take them, the first report does, and is then asked about by itself.
        head = other if other and item.action == "close as duplicate" else ref
        if reports := [one for one in (ref, *row.burst) if _is_undecided(one, head, standing)]:
            return Question(row, "burst", head, reports, {})
        if item.action == "close as duplicate":
            return None
    if standing.is_decided(ref, item.action):
        return None
    if other and (other == ref or standing.denies(ref, other)):
        other = None
    if item.action == "close as duplicate":
        if other is None and ref in standing.links.of:
            # The tracker calls it a duplicate, but of nothing that it names.
            return Question(row, "read", None, [ref], {})
        return Question(row, "duplicate", other, [ref], {}) if other else None
    offered = {label.name: label.probability for label in item.labels}
    offered = offered or ({item.label: item.probability} if item.action == "label" else {})
    labels = {name: chance for name, chance in offered.items() if not standing.judged(ref, name)}
    if item.action == "check for regression":
        return Question(row, "regression", other, [ref], labels) if other else None
    return None if item.action == "label" and not labels else Question(row, item.action, other, [ref], labels)


def _is_undecided(ref: Ref, other: Ref, standing: Standing) -> bool:
    return ref != other and not standing.is_decided(ref) and not standing.denies(ref, other)


def choices(
    asked: Question,
    answer: Answer,
    *,
    unticked: Collection[str] = (),
    canonical: str | None = None,
    reply: str | None = None,
) -> list[Choice]:
    """`unticked` are the refs of a burst's exceptions, or the labels to refuse. `canonical` is a ref."""
    ref, other, form = asked.row.ref, asked.other, asked.form
    if other is None and answer in ("duplicate", "regression"):
        raise IssuefoldError(f"No issue is suggested as the original of {ref}.")
    if answer != "regression" and (answer == "duplicate" or form in ("duplicate", "burst")):
        kept = [] if answer == "reject" else [one for one in asked.reports if str(one) not in unticked]
        made = [Choice("duplicate" if one in kept else "not-duplicate", one, other) for one in asked.reports]
        return made + [Choice("canonical", one) for one in kept if str(one) == canonical]
    if answer == "reject":
        if form == "label":
            return [Choice("not-label", ref, label=name) for name in asked.labels]
        return [Choice("not-duplicate", ref, other) if other and form != "ask" else Choice("dismiss", ref)]
    made = [Choice("not-label" if name in unticked else "label", ref, label=name) for name in asked.labels]
    if "regression" in (form, answer):
        made.append(Choice("regression", ref, other))
    elif form == "ask":
        made.append(Choice("ask", ref, note=(asked.row.item.reply if reply is None else reply) or None))
    elif form == "read":
        made.append(Choice("dismiss", ref))
    return made
