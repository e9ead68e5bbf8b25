"""The paper's Figures 7 to 10, and scores over a range of lengths."""

from matplotlib.figure import Figure

from benchmarks.summarization import published

_NAMES = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "precision": "precision", "recall": "recall", "f": "F"}


def draw(rows, curves, folder):
    """`rows` holds each method's scores at the paper's length, or None; `curves` holds those at every length."""
    folder.mkdir(parents=True, exist_ok=True)
    figure = Figure((13, 8), layout="constrained")
    recall, f1, *golds = figure.subplots(2, 2).flat

    def measured(pick):
        return [row and pick(row) for row in rows.values()]

    series = {
        _NAMES[measure]: (
            measured(lambda row, measure=measure: _estimate(getattr(row, measure), "recall")),
            [published.RECALL.get(name, {}).get(measure) for name in rows],
        )
        for measure in ("rouge1", "rouge2")
    }
    _bars(recall, "Figure 7: ROUGE recall", rows, series)
    series = {"F": (measured(lambda row: _estimate(row.rouge1, "f")), [published.F1.get(name) for name in rows])}
    _bars(f1, "Figure 8: F1 over words, mean of both gold summaries", rows, series)
    for number, (axes, (gold, stated)) in enumerate(zip(golds, published.BY_GOLD.items(), strict=True), 9):
        series = {
            _NAMES[part]: (
                measured(lambda row, gold=gold, part=part: _estimate(row.by_gold[gold].rouge1, part)),
                [stated.get(name, {}).get(part) for name in rows],
            )
            for part in ("precision", "recall", "f")
        }
        _bars(axes, f"Figure {number}: against gold summary {gold}, over words", rows, series)
    figure.suptitle("The paper's 16 groups, at 25% of the source's words, with 95% intervals")
    figure.savefig(folder / "paper-comparison.png", dpi=90)
    _lengths(curves).savefig(folder / "paper-lengths.png", dpi=90)


def _estimate(score, part):
    return getattr(score, part), *getattr(score, f"{part}_interval")


def _bars(axes, title, rows, series):
    width = 0.8 / len(series)
    stated = []
    for at, (label, (estimates, marks)) in enumerate(series.items()):
        places = [place + (at + 0.5) * width - 0.4 for place in range(len(rows))]
        known = [(place, *estimate) for place, estimate in zip(places, estimates, strict=True) if estimate]
        errors = [[mean - low for _, mean, low, _ in known], [high - mean for _, mean, _, high in known]]
        heights = [mean for _, mean, _, _ in known]
        axes.bar([place for place, *_ in known], heights, width, yerr=errors, ecolor="grey", label=label)
        stated += [(place, mark) for place, mark in zip(places, marks, strict=True) if mark]
    if stated:
        axes.scatter(*zip(*stated, strict=True), marker="D", color="black", zorder=3, label="published")
    for place, row in enumerate(rows.values()):
        if not row:
            axes.text(place, 0.02, "not measured", rotation=90, ha="center", color="grey", fontsize=8)
    axes.set(title=title, ylim=(0, 1), xlim=(-0.6, len(rows) - 0.4))
    axes.set_xticks(range(len(rows)), rows, rotation=20, ha="right")
    axes.legend(ncols=4, frameon=False)


def _lengths(curves):
    figure = Figure((13, 7.5), layout="constrained")
    panels = [(measure, part) for part in ("f", "recall") for measure in ("rouge1", "rouge2")]
    for axes, (measure, part) in zip(figure.subplots(2, 2).flat, panels, strict=True):
        for name, rows in curves.items():
            rows = sorted(rows, key=lambda row: row.ratio)
            scores = [getattr(getattr(row, measure), part) for row in rows]
            style = "--" if rows[0].kind == "baseline" else "o-"
            axes.plot([row.share for row in rows], scores, style, markersize=3, label=name)
        axes.set(title=f"{_NAMES[measure]} {_NAMES[part]}", xlabel="words written, as a share of the source's")
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure
