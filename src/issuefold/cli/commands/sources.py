"""The commands that take issues in, and give them back."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from issuefold.cli.options import Cluster, Column, DateOrder, Db, Encoder, Html, Images, Json, Project, Since
from issuefold.errors import IssuefoldError
from issuefold.store.database import DEFAULT_PATH

app = typer.Typer()

Sources = Annotated[
    list[str] | None,
    Argument(
        metavar="[SOURCE]...",
        show_default=False,
        help="A file, a folder, - for standard input, owner/repo, or the URL of a GitHub repository or Jira project. "
        "With none, the trackers that were synced before are synced again.",
    ),
]


@app.command()
def triage(
    sources: Sources = None,
    html: Html = None,
    top: Annotated[int, Option(min=0, help="How many groups to print. The report and --json hold all.")] = 3,
    since: Since = None,
    images: Images = None,
    project: Project = None,
    column: Column = None,
    date_order: DateOrder = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Import, group, brief, classify, and write a report."""
    from issuefold.cli import arguments, session, terminal
    from issuefold.web.report import write_report

    report = html or db.with_name(f"{db.stem}-report.html")
    if report.resolve() in [Path(path).resolve() for path in (db, *(sources or ()))]:
        raise typer.BadParameter(f"the report would overwrite {report}", param_hint="--html")
    options = arguments.import_options(since, images, project, column, date_order)
    with session.Session(db, encoder, json, creates=bool(sources), cluster=cluster) as run:
        scopes = run.import_(sources or (), **options).scopes if sources or run.backlog.followed() else []
        result = run.backlog.triage(scopes if sources else [])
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
    triage([next(iter(bundle.submodule_search_locations))], html, db=store, encoder=encoder, json=json)


@app.command("import")
def import_(
    sources: Sources = None,
    since: Since = None,
    images: Images = None,
    project: Project = None,
    column: Column = None,
    date_order: DateOrder = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Add or update issues from files, or sync them from GitHub or Jira."""
    from issuefold.cli import arguments, session

    options = arguments.import_options(since, images, project, column, date_order)
    nothing_to_read = typer.BadParameter("name a file, owner/repo or a tracker's URL", param_hint="SOURCE")
    if not (sources or db.exists()):
        raise nothing_to_read
    with session.Session(db, encoder, json, creates=True) as run:
        if not (sources or run.backlog.followed()):
            raise nothing_to_read
        run.show([run.import_(sources or (), **options)], lambda _: ())


@app.command()
def export(db: Db = DEFAULT_PATH, encoder: Encoder = None, json: Json = False) -> None:
    """Print every issue as JSON Lines, which import reads back."""
    from issuefold.cli import session

    with session.Session(db, encoder, True) as run:
        run.show(run.backlog.export(), lambda _: ())
