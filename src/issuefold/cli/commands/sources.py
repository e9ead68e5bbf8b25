"""The commands that take issues in, and give them back."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from issuefold.cli.options import DateOrder, Db, Encoder, Html, Json, Project
from issuefold.errors import IssuefoldError
from issuefold.store.database import DEFAULT_PATH

app = typer.Typer()


@app.command()
def triage(
    sources: Annotated[list[Path] | None, Argument(metavar="[SOURCE]...", show_default=False)] = None,
    html: Html = None,
    top: Annotated[int, Option(min=0, help="How many groups to print. The report and --json hold all.")] = 3,
    project: Project = None,
    date_order: DateOrder = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Import, group, brief, classify, and write a report."""
    from issuefold.cli import session, terminal
    from issuefold.web.report import write_report

    report = html or db.with_name(f"{db.stem}-report.html")
    if report.resolve() in [path.resolve() for path in (db, *(sources or ()))]:
        raise typer.BadParameter(f"the report would overwrite {report}", param_hint="--html")
    with session.Session(db, encoder, json, creates=bool(sources)) as run:
        scopes = run.import_(sources, project, date_order).scopes if sources else []
        result = run.backlog.triage(scopes)
        write_report(result, report)
        run.show(result.groups, lambda _: terminal.triage(result, top))
        run.note(f"Report: {report.resolve()}")


@app.command()
def demo(html: Html = None, db: Db = DEFAULT_PATH, encoder: Encoder = None, json: Json = False) -> None:
    """Run triage on a bundled, invented tracker, in a store of its own."""
    from importlib.util import find_spec

    bundle = find_spec("issuefold_demo")
    if not bundle or not bundle.submodule_search_locations:
        raise IssuefoldError("The demo's files are missing; install issuefold again.")
    store = db.with_name("demo.db") if db == DEFAULT_PATH else db
    triage([Path(next(iter(bundle.submodule_search_locations)))], html, db=store, encoder=encoder, json=json)


@app.command("import")
def import_(
    sources: Annotated[list[Path], Argument(metavar="SOURCE...", show_default=False)],
    project: Project = None,
    date_order: DateOrder = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Add or update issues from files or folders."""
    from issuefold.cli import session

    with session.Session(db, encoder, json, creates=True) as run:
        run.show([run.import_(sources, project, date_order)], lambda _: ())


@app.command()
def export(db: Db = DEFAULT_PATH, encoder: Encoder = None, json: Json = False) -> None:
    """Print every issue as JSON Lines, which import reads back."""
    from issuefold.cli import session

    with session.Session(db, encoder, True) as run:
        run.show(run.backlog.export(), lambda _: ())
