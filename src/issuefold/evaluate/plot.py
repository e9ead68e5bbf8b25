"""Line plots as SVG, on two axes that run from 0 to 1."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from issuefold.errors import IssuefoldError
from issuefold.evaluate.duplicate_scores import DuplicateScores
from issuefold.evaluate.label_scores import LabelScores

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_SIDE, _LEFT, _TOP = 320, 64, 44
_PAGE = 420
_LEGEND_LINE = 18


class Panel(NamedTuple):
    title: str
    across: str
    up: str
    lines: Mapping[str, Sequence[tuple[float, float]]]
    has_diagonal: bool = False


def of_labels(results: Sequence[LabelScores]) -> Panel:
    lines = {
        f"{scores.family}, {scores.method}": [
            (band.probability, band.right) for band in scores.reliability if band.count >= 5
        ]
        for scores in results
        if scores.reliability
    }
    return Panel("Does a probability mean what it says?", "probability of the best guess", "share right", lines, True)


def of_duplicates(results: Sequence[DuplicateScores]) -> Panel:
    named = {f"{scores.method} {scores.scope}".strip(): scores for scores in results}
    queues = {name: [(cut.recall, cut.precision) for cut in scores.queue] for name, scores in named.items()}
    return Panel(
        "The review queue, as its threshold falls",
        "share of marked duplicates found",
        "share of the queue that is marked",
        queues,
    )


def write(panel: Panel, path: Path) -> None:
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_PAGE}" height="{_PAGE + _LEGEND_LINE * len(panel.lines)}" '
        'font-family="sans-serif" font-size="12" fill="#222"><rect width="100%" height="100%" fill="#fff"/>'
        f'<g transform="translate({_LEFT} {_TOP})">{_drawn(panel)}</g></svg>\n'
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(svg, encoding="utf-8")
    except OSError as error:
        raise IssuefoldError(f"Cannot write {path} ({error.strerror}); name another file with --plot.") from None


def _drawn(panel: Panel) -> str:
    parts = [_text(0, -18, panel.title, 'font-size="14" font-weight="bold"')]
    for fifth in range(6):
        at, name = fifth * _SIDE // 5, f"{fifth * 20}%"
        parts.append(f'<path d="M{at} 0V{_SIDE}M0 {at}H{_SIDE}" stroke="#e4e4e4"/>')
        parts += [
            _text(at, _SIDE + 16, name, 'text-anchor="middle"'),
            _text(-6, _SIDE - at + 4, name, 'text-anchor="end"'),
        ]
    parts.append(_text(_SIDE // 2, _SIDE + 36, panel.across, 'text-anchor="middle"'))
    parts.append(_text(-_SIDE // 2, -46, panel.up, 'text-anchor="middle" transform="rotate(-90)"'))
    if panel.has_diagonal:
        parts.append(f'<path d="M0 {_SIDE}L{_SIDE} 0" stroke="#999" stroke-dasharray="4"/>')
    for at, (name, line) in enumerate(panel.lines.items()):
        colour = _COLOURS[at % len(_COLOURS)]
        points = [(round(x * _SIDE, 1), round((1 - y) * _SIDE, 1)) for x, y in line]
        path = " ".join(f"{x},{y}" for x, y in points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x}" cy="{y}" r="2.5" fill="{colour}"/>' for x, y in points]
        parts.append(_text(0, _SIDE + 60 + at * _LEGEND_LINE, f"● {name}", f'fill="{colour}"'))
    return "".join(parts)


def _text(x: int, y: int, words: str, style: str) -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape("".join(filter(str.isprintable, words)))}</text>'
