"""The comparison as Markdown. `rows` holds each method's scores, or None where it could not be run."""

from statistics import fmean

from benchmarks.summarization import coverage, published
from issuefold.cli.score_tables import duration
from issuefold.evaluate.bootstrap import interval
from issuefold.evaluate.rouge import rouge

NOT_MEASURED = "not measured"


def show(title, headings, lines, note=""):
    print(f"\n### {title}\n\n" + (f"{note}\n\n" if note else "") + f"| {' | '.join(headings)} |")
    print("|" + "---|" * len(headings))
    for cells in lines:
        print(f"| {' | '.join([*cells, *[''] * (len(headings) - len(cells))])} |", flush=True)


def _figures(*values, digits=3):
    return " / ".join(f"{value:.{digits}f}".removeprefix("0") for value in values)


def _with_interval(score):
    return f"{_figures(score.f)} ({'–'.join(map(_figures, score.f_interval))})"


def _name(name):
    return f"`{name}`"


def equal_length(rows, people):
    def cells(row):
        scores = _with_interval(row.rouge1), _with_interval(row.rouge2), _figures(row.rouge_l.f)
        return f"{row.share:.0%}", *scores, _figures(row.rouge1.recall, row.rouge2.recall), duration(row.seconds)

    lines = [(_name(name), *(cells(row) if row else [NOT_MEASURED])) for name, row in rows.items()]
    lines.append(("One gold summary against the other", *cells(people)))
    for name, recall in published.RECALL.items():
        stated = _figures(published.F1[name], digits=2), "", "", _figures(*recall.values(), digits=2)
        lines.append((f"{_name(name)}, as published", "not fixed", *stated))
    headings = "Method", "Length", "ROUGE-1 F", "ROUGE-2 F", "ROUGE-L F", "Recall, ROUGE-1 / -2", "Time a group"
    show("At 25% of the source's words (Figures 7 and 8)", headings, lines, "Brackets hold 95% bootstrap intervals.")


def by_gold(rows):
    def cells(name, row):
        for gold, stated in published.BY_GOLD.items():
            score = row and row.by_gold[gold].rouge1
            yield _figures(score.precision, score.recall, score.f) if score else NOT_MEASURED
            yield _figures(*stated.get(name, {}).values(), digits=2)

    headings = [heading for gold in published.BY_GOLD for heading in (f"Gold {gold}: P / R / F", "Published P / R")]
    lines = [(_name(name), *cells(name, row)) for name, row in rows.items()]
    show("ROUGE-1 against each gold summary (Figures 9 and 10)", ["Method", *headings], lines)


def lengths(curves, ratios):
    def cells(rows):
        found = {row.ratio: _figures(row.rouge1.f, row.rouge2.f) for row in rows}
        return [found.get(ratio, "") for ratio in ratios]

    lines = [(_name(name), *cells(rows)) for name, rows in curves.items()]
    show("ROUGE-1 F / ROUGE-2 F by length", ["Method", *(f"{ratio:.0%}" for ratio in ratios)], lines)


def elements(rows, groups, labels):
    def cells(texts):
        return [coverage.cell(texts, labels, element) for element in coverage.ELEMENTS]

    lines = []
    for name, row in rows.items():
        found = cells({group.group: group.text for group in row.by_group}) if row else [NOT_MEASURED, "", ""]
        lines.append((_name(name), *found, published.COVERAGE.get(name, "")))
    for gold in published.BY_GOLD:
        lines.append((f"Gold summary {gold}", *cells({group.name: group.golds[gold] for group in groups})))
    headings = "Method", "Description", "Steps", "Solution", "Published"
    show("Coverage at 25% (Table 3)", headings, lines, coverage.RUBRIC)


def first_report(rows, alone, groups, labels):
    def compared(whole, first):
        gains = [both - one for both, one in zip(whole, first, strict=True)]
        low, high = (f"{bound:+.3f}".replace("0.", ".") for bound in interval(gains))
        return _figures(fmean(first), fmean(whole)), f"{fmean(gains):+.3f}".replace("0.", ".") + f" ({low} to {high})"

    def by_group(row, measure):
        return [getattr(group, measure).f for group in row.by_group]

    def recall(reports, measure):
        texts = ("\n".join(f"{issue.title}\n{issue.body}" for issue in group.issues[reports]) for group in groups)
        return [
            fmean(rouge(gold, text)[measure].recall for gold in group.golds.values())
            for group, text in zip(groups, texts, strict=True)
        ]

    lines = []
    for name, first in alone.items():
        pairs = (compared(by_group(rows[name], measure), by_group(first, measure)) for measure in ("rouge1", "rouge2"))
        lines.append((f"{_name(name)}, F", f"{first.share:.0%} / {rows[name].share:.0%}", *sum(pairs, ())))
    pairs = (compared(recall(slice(None), measure), recall(slice(1), measure)) for measure in (0, 1))
    lines.append(("The whole text, recall", "", *sum(pairs, ())))
    counts = [
        "{} in {} of {}".format(element, *coverage.only_in_duplicates(groups, labels, element))
        for element in coverage.ELEMENTS
    ]
    note = (
        "Each pair is the first report alone, then the whole group, with the same word budget. Gains have paired 95% "
        f"intervals.\nGroups where only a later report has the element (model-labelled): {', '.join(counts)}."
    )
    headings = "Method", "Length", "ROUGE-1", "Gain", "ROUGE-2", "Gain"
    show("What the whole group adds to its first report", headings, lines, note)
