"""The `evaluate` commands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from issuefold.cli.commands.labels import Families, Files, LabelModel, Precision, Seed
from issuefold.cli.options import METHOD_NAMES, Cluster, DateOrder, Db, Encoder, Json, Model, Words
from issuefold.store.database import DEFAULT_PATH, make_folder

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
Plot = Annotated[Path | None, Option(metavar="FILE.svg", help="Where to draw the plot; by default, beside the store.")]


@app.callback()
def shared(context: typer.Context) -> None:
    """Measure methods against your own history or gold files, beside plain baselines."""
    # Hands on the options that came before the word "evaluate".
    context.default_map = {context.invoked_subcommand or "": context.default_map}


@app.command()
def briefs(
    folder: Annotated[Path, Argument(metavar="FOLDER", show_default=False)],
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"{METHOD_NAMES}. Repeat it.  [default: fold, mdns, kcms]")
    ] = None,
    ratio: Annotated[
        list[float] | None,
        Option(min=0.001, max=1, help="Length, as a share of the source's words. Repeat it.  [default: 0.25]"),
    ] = None,
    words: Words = None,
    model: Model = None,
    summaries: Annotated[
        list[Path] | None, Option(metavar="FOLDER", help="Also score your own summaries: G.txt for each group G.")
    ] = None,
    first_only: Annotated[
        bool, Option("--first-only", help="Show the methods each group's first report alone, at the same length.")
    ] = False,
    cache: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where to keep generated text; by default, beside the store.")
    ] = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Score briefs by ROUGE. Group G has reports in FOLDER/datasets/G and gold files in FOLDER/annotated_summary/G."""
    from issuefold.backlog.methods import METHODS
    from issuefold.cli import score_tables, session
    from issuefold.evaluate.baselines import BASELINES
    from issuefold.summarize.generations import folder_beside

    names = [name.strip() for listed in method or () for name in listed.split(",")]
    if not set(names) <= {*METHODS, *BASELINES}:
        raise typer.BadParameter(f"choose from {', '.join(METHODS)}", param_hint="--method")
    with session.Session(None, encoder, json, cluster=cluster) as run:
        scores = run.backlog.evaluate_briefs(
            folder,
            methods=names or None,
            ratios=ratio or (),
            words=words,
            model=model,
            summaries=summaries or (),
            first_only=first_only,
            cache=cache or folder_beside(db),
        )
        run.show(scores, score_tables.briefs)


@app.command("labels")
def labels_(
    files: Files = None,
    model: LabelModel = None,
    labels: Families = None,
    precision: Precision = 0.9,
    plot: Plot = None,
    seed: Seed = 0,
    date_order: DateOrder = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Score labels on FILEs or on the store: those of --model, or else those that train would learn."""
    from issuefold.cli import score_tables, session
    from issuefold.evaluate import plot as plots

    place = _plot_place(plot, db, "labels")
    with session.Session(None if files else db, encoder, json) as run:
        run.load(files or [], date_order)
        scores = run.backlog.evaluate_labels(model=model, labels=labels or (), precision=precision, seed=seed)
        run.show(scores, lambda _: score_tables.labels(scores, with_confusion=True))
        plots.write(plots.of_labels(scores), place)
        run.note(f"Plot: {place.resolve()}")


@app.command()
def duplicates(
    files: Files = None,
    precision: Precision = 0.5,
    every: Annotated[bool, Option("--all", help="Ask every issue, and not a sample of 5,000 of the unmarked.")] = False,
    plot: Plot = None,
    seed: Seed = 0,
    date_order: DateOrder = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Replay the history of FILEs or of the store: match each issue as it was filed, and check it by the marks."""
    from issuefold.cli import score_tables, session
    from issuefold.evaluate import plot as plots

    place = _plot_place(plot, db, "duplicates")
    with session.Session(None if files else db, encoder, json) as run:
        run.load(files or [], date_order)
        scores = run.backlog.evaluate_duplicates(precision=precision, sample=None if every else 5000, seed=seed)
        run.show(scores, score_tables.duplicates)
        plots.write(plots.of_duplicates(scores), place)
        run.note(f"Plot: {place.resolve()}")


def _plot_place(plot: Path | None, db: Path, subject: str) -> Path:
    if plot and plot.suffix.lower() != ".svg":
        raise typer.BadParameter("the plot is an SVG, so its name ends in .svg", param_hint="--plot")
    if not plot:
        make_folder(db.parent)
    return plot or db.with_name(f"{db.stem}-{subject}.svg")
