"""The `evaluate` commands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from issuefold.cli.options import METHOD_NAMES, Db, Encoder, Json, Model, Words
from issuefold.store.database import DEFAULT_PATH

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@app.callback()
def shared(context: typer.Context) -> None:
    """Measure methods against gold files, beside plain baselines."""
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
    with session.Session(None, encoder, json) as run:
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
