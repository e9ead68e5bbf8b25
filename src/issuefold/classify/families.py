"""Finds a project's label families: its kinds, its areas, its components."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from msgspec import Struct

from issuefold.classify.names import kind_named
from issuefold.issue import Issue

Field = Literal["labels", "type", "components"]

MIN_EXAMPLES = 5
_MOST_LABELS = 100
_MOST_LOOSE_LABELS = 30
_ONE_EACH = 0.95
_PREFIX = re.compile(r"[^:/]{1,20}(?:::|: ?|/)(?=.)|(?:[A-Z]|(?i:area|kind|type|comp|component|topic|os|lang))-(?=.)")
# These say where the work stands, which no report can tell.
_WORKFLOW = re.compile(
    r"duplicate|invalid|won.?t.?fix|stale|spam|need(?:s|ed)|triage|waiting|pending|release|verifi|confirmed$|status"
    r"|priority|severity|resolution|^[ps](?:-|\d)|first.issue|help.wanted|locked|backlog|progress|fixed|closed",
    re.I,
)


class Named(NamedTuple):
    """The names that an issue bears."""

    labels: Sequence[str]
    type: Sequence[str]
    components: Sequence[str]

    @classmethod
    def of(cls, issue: Issue) -> "Named":
        return cls(issue.labels, [issue.type] if issue.type else [], issue.components)


class Family(Struct, frozen=True):
    """`labels` are those with enough examples to learn; `rare` ones only show that an issue has been sorted."""

    name: str
    field: Field
    labels: tuple[str, ...]
    rare: tuple[str, ...]
    is_exclusive: bool

    @property
    def names_kinds(self) -> bool:
        return len({kind_named(label) for label in self.labels} - {None}) > 1

    def on(self, named: Named) -> list[str]:
        """The issue's labels of this family, as the family spells them."""
        borne = {name.casefold() for name in getattr(named, self.field)}
        return [label for label in (*self.labels, *self.rare) if label.casefold() in borne] if borne else []


def discover(issues: Sequence[Named]) -> list[Family]:
    """Every family that has two labels to learn: the kinds first, then the most used."""
    by_prefix: dict[str, list[str]] = defaultdict(list)
    for label in _uses(issues, "labels"):
        if not _WORKFLOW.search(label) or kind_named(label):
            by_prefix[found[0] if (found := _PREFIX.match(label)) else ""].append(label)
    loose = by_prefix.pop("", [])
    families = [_family(field, field, _uses(issues, field), issues) for field in ("type", "components")]
    for prefix, labels in by_prefix.items():
        if len((family := _family(f"{prefix}*", "labels", labels, issues)).labels) > 1:
            families.append(family)
        else:
            loose += labels
    rest = _family("labels", "labels", loose, issues, _MOST_LOOSE_LABELS)
    kinds = _family("kind", "labels", filter(kind_named, loose), issues)
    if kinds.names_kinds and not rest.is_exclusive:
        others = (label for label in loose if not kind_named(label))
        families += [kinds, _family("labels", "labels", others, issues, _MOST_LOOSE_LABELS)]
    else:
        families.append(rest)
    usable = [family for family in families if len(family.labels) > 1]
    return sorted(usable, key=lambda family: (not family.names_kinds, -sum(bool(family.on(one)) for one in issues)))


def chosen(pattern: str, issues: Sequence[Named]) -> Family:
    """`pattern` is "kind", "type", "components", or labels with commas between them and * for any text."""
    wanted = pattern.strip().casefold()
    fields: tuple[Field, ...] = ("type", "components")
    for field in fields:
        if wanted.removesuffix("s") == field.removesuffix("s"):
            return _family(field, field, _uses(issues, field), issues)
    if wanted in ("kind", "kinds"):
        by_label = _family("kind", "labels", filter(kind_named, _uses(issues, "labels")), issues)
        return next((family for family in discover(issues) if family.names_kinds), by_label)
    parts = [part.strip().replace("[", "[[]") for part in wanted.split(",")]
    labels = (name for name in _uses(issues, "labels") if any(fnmatchcase(name.casefold(), part) for part in parts))
    return _family(pattern, "labels", labels, issues)


def _uses(issues: Sequence[Named], field: Field) -> Counter[str]:
    """Under each name's most usual spelling."""
    spelled = Counter(name for issue in issues for name in getattr(issue, field))
    usual: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for name, count in spelled.most_common():
        uses[usual.setdefault(name.casefold(), name)] += count
    return uses


def _family(
    name: str, field: Field, labels: Iterable[str], issues: Sequence[Named], most: int = _MOST_LABELS
) -> Family:
    uses = _uses(issues, field)
    ranked = sorted(labels, key=lambda label: (-uses[label], label))
    learned = [label for label in ranked[:most] if uses[label] >= MIN_EXAMPLES]
    folded = {label.casefold() for label in ranked}
    borne = Counter(len(folded.intersection(map(str.casefold, getattr(issue, field)))) for issue in issues)
    is_exclusive = borne[1] >= _ONE_EACH * (len(issues) - borne[0])
    return Family(name, field, tuple(sorted(learned)), tuple(ranked[len(learned) : _MOST_LABELS * 2]), is_exclusive)
