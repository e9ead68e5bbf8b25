"""The commands that label issues."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from issuefold.cli.options import Cluster, DateOrder, Db, Encoder, Json, Subjects
from issuefold.store.database import DEFAULT_PATH

app = typer.Typer()
Files = Annotated[list[Path] | None, Argument(metavar="[FILE]...", show_default=False)]
LabelModel = Annotated[Path | None, Option(metavar="PATH", help="A model that `train --out` wrote.")]
Families = Annotated[
    list[str] | None,
    Option(
        "--labels",
        metavar="FAMILY",
        help="kind, type, components, or labels such as 'A-*' or 'ui,docs'. Repeat it.  [default: all that it finds]",
    ),
]
Precision = Annotated[float, Option(min=0.01, max=0.999, help="The share of suggestions that are to be right.")]
Seed = Annotated[int, Option(min=0, help="For the draws.")]


@app.command()
def classify(
    subjects: Subjects = None,
    model: LabelModel = None,
    date_order: DateOrder = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Say whether issues are bugs, features or questions; with no KEY or FILE, every issue in the store."""
    from issuefold.cli import arguments, session, terminal

    keys, files = arguments.keys_or_files(subjects)
    with session.Session(None if files else db, encoder, json, cluster=cluster) as run:
        run.load(files, date_order)
        run.show(run.backlog.classify(*keys, model=model), terminal.labels)


@app.command()
def train(
    files: Files = None,
    method: Annotated[
        Literal["labels", "ranker", "cnn-text", "cnn-image", "cnn-multimodal"] | None,
        Option(help="The labels, the duplicate ranker, or one of the paper's models.  [default: labels and ranker]"),
    ] = None,
    labels: Families = None,
    precision: Precision = 0.9,
    out: Annotated[Path | None, Option(metavar="PATH", help="Write the model here, and not into the store.")] = None,
    code: Annotated[bool, Option("--code", help="Give a paper's model a channel for code.")] = False,
    paper_selection: Annotated[
        bool, Option("--paper-selection", help="Only issues with an image: all features, and the newest bugs.")
    ] = False,
    seed: Seed = 0,
    date_order: DateOrder = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Learn a project's own labels and duplicates, from FILEs or else from the store, and print held-out scores."""
    from contextlib import nullcontext

    from issuefold.backlog import Backlog
    from issuefold.cli import score_tables, session

    if (code or paper_selection) and not (method or "").startswith("cnn"):
        raise typer.BadParameter("--code and --paper-selection go with a cnn --method")
    with session.Session(None if files else db, encoder, json, cluster=cluster) as run:
        run.load(files or [], date_order)
        with Backlog(db) if files and not out else nullcontext() as store:
            done = run.backlog.train(
                method=method,
                labels=labels or (),
                precision=precision,
                out=out,
                into=store,
                code=code,
                paper_selection=paper_selection,
                seed=seed,
            )
        run.show(done.labels, score_tables.labels)
        run.show(done.rankers, score_tables.rankers)
        if done.labels:
            run.note(
                f"Wrote {out}; use it with `classify --model`." if out else f"Kept in {db}; triage uses it from now on."
            )
