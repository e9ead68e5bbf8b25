"""The commands. They import the product only when run, so that `--help` is quick."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from issuefold.cli import evaluation
from issuefold.cli.options import METHOD_NAMES, DateOrder, Db, Encoder, Html, Json, Model, Project, Words
from issuefold.errors import IssuefoldError
from issuefold.store.database import DEFAULT_PATH

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(evaluation.app, name="evaluate")
Subjects = Annotated[list[str] | None, Argument(metavar="KEY... | FILE...", show_default=False)]


@app.callback()
def shared(context: typer.Context, db: Db = DEFAULT_PATH, encoder: Encoder = None, json: Json = False) -> None:
    """Fold duplicate bug reports into one brief, and label every issue. Start with: issuefold demo"""
    # These three work before the command's name as well as after it.
    context.default_map = {context.invoked_subcommand or "": {"db": db, "encoder": encoder, "json": json}}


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


@app.command()
def inbox(
    since: Annotated[str, Option(metavar="DATE|last|all", help="'last' leaves out what inbox has shown.")] = "last",
    top: Annotated[int | None, Option(min=1, help="How many to show.  [default: 30, or all with --json]")] = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """List new open issues, each with its kind, best match and next action."""
    from issuefold.cli import session, terminal

    start = session.start_of(since)
    with session.Session(db, encoder, json) as run:
        items = run.backlog.inbox(start)
        shown = items[: top or (None if json else 30)]
        run.show(shown, terminal.inbox)
        run.backlog.mark_seen(shown)
        if not items:
            run.note("Nothing new. `issuefold inbox --since all` lists every open issue.")
        elif len(items) > len(shown):
            run.note(f"{len(items) - len(shown):,} more; `issuefold inbox` goes on from here.")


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


@app.command()
def brief(
    subjects: Subjects,
    method: Annotated[str, Option(metavar="NAME", help=f"{METHOD_NAMES}.")] = "fold",
    ratio: Annotated[float | None, Option(min=0.001, max=1, help="Length, as a share of the source's words.")] = None,
    words: Words = None,
    model: Model = None,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown, to paste into a tracker.")] = False,
    date_order: DateOrder = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Write one brief. A KEY brings its whole group; FILEs need no store and count as one group."""
    from issuefold.backlog.markdown import as_markdown
    from issuefold.backlog.methods import METHODS, MODEL_METHODS
    from issuefold.cli import session, terminal

    if method not in METHODS:
        raise typer.BadParameter(f"choose from {', '.join(METHODS)}", param_hint="--method")
    if model and method not in MODEL_METHODS:
        raise typer.BadParameter(f"it needs a --method out of {', '.join(MODEL_METHODS)}", param_hint="--model")
    if markdown and json:
        raise typer.BadParameter("give either --markdown or --json, not both")
    keys, files = session.keys_or_files(subjects)
    with session.Session(None if files else db, encoder, json) as run:
        run.load(files, date_order)
        result = run.backlog.brief(*keys, method=method, ratio=ratio, words=words, model=model)
        if markdown:
            sys.stdout.write(as_markdown(result))
            sys.stdout.flush()
        else:
            run.show([result], terminal.briefs)


@app.command()
def similar(
    subjects: Subjects = None,
    text: Annotated[str | None, Option(metavar="WORDS", help="Search for these words.")] = None,
    top: Annotated[int, Option(min=1, help="How many matches to show.")] = 5,
    as_filed: Annotated[bool, Option("--as-filed", help="Use only what was known when it was filed.")] = False,
    date_order: DateOrder = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Show the best matches in the store, however weak."""
    from issuefold.cli import session, terminal

    if bool(subjects) == bool(text and text.strip()):
        raise typer.BadParameter('give either a KEY, a FILE or --text "some words"')
    keys, files = session.keys_or_files(subjects)
    with session.Session(db, encoder, json) as run:
        if text:
            run.show([run.backlog.similar_to_text(text, top=top)], terminal.similar)
        else:
            asked = run.drafts(files, date_order) if files else keys
            run.show(run.backlog.similar(*asked, top=top, as_filed=as_filed), terminal.similar)


@app.command()
def classify(
    subjects: Subjects = None,
    date_order: DateOrder = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Say whether issues are bugs, features or questions; with no KEY or FILE, every issue in the store."""
    from issuefold.cli import session, terminal

    keys, files = session.keys_or_files(subjects)
    with session.Session(None if files else db, encoder, json) as run:
        run.load(files, date_order)
        run.show(run.backlog.classify(*keys), terminal.labels)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="issuefold")
    except (IssuefoldError, OSError) as error:
        from issuefold.backlog.wording import printable

        sys.exit(printable(str(error)))
