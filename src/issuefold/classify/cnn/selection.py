"""Which issues the paper trains on."""

from collections.abc import Iterable

from issuefold.errors import IssuefoldError
from issuefold.issue import Issue, filing_order


def paper_selection(labelled: Iterable[tuple[Issue, str]]) -> list[tuple[Issue, str]]:
    """Of the issues with an image, every feature and as many of the newest bugs. The oldest comes first."""
    pictured = sorted(
        ((issue, kind) for issue, kind in labelled if issue.images and kind in ("bug", "feature")),
        key=lambda pair: filing_order(pair[0].ref, pair[0].created),
    )
    bugs = [at for at, (_, kind) in enumerate(pictured) if kind == "bug"]
    features = len(pictured) - len(bugs)
    if not (bugs and features):
        raise IssuefoldError(
            f"The paper's selection needs bugs and features with an image, and found {len(bugs)} and {features}; "
            "import issues with their images, or leave out --paper-selection."
        )
    older = set(bugs[:-features])
    return [pair for at, pair in enumerate(pictured) if at not in older]
