"""The commands that ask about the backlog."""

import sys
from typing import Annotated

import typer
from typer import Option

from issuefold.cli.options import METHOD_NAMES, Cluster, DateOrder, Db, Encoder, Json, Model, Subjects, Words
from issuefold.store.database import DEFAULT_PATH

app = typer.Typer()
_LONGEST_DRAFT = 5_000_000


@app.command()
def inbox(
    since: Annotated[str, Option(metavar="DATE|last|all", help="'last' leaves out what inbox has shown.")] = "last",
    top: Annotated[int | None, Option(min=1, help="How many to show.  [default: 30, or all with --json]")] = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """List new open issues, each with its kind, best match and next action."""
    from issuefold.cli import arguments, session, terminal

    start = arguments.inbox_start(since)
    with session.Session(db, encoder, json) as run:
        items = run.backlog.inbox(start)
        shown = items[: top or (None if json else 30)]
        run.show(shown, terminal.inbox)
        run.backlog.mark_seen(shown)
        if not items:
            run.note("Nothing new. `issuefold inbox --since all` lists every open issue.")
        elif len(items) > len(shown):
            run.note(f"{len(items) - len(shown):,} more; `issuefold inbox` goes on from here.")


@app.command()
def brief(
    subjects: Subjects,
    method: Annotated[str, Option(metavar="NAME", help=f"{METHOD_NAMES}.")] = "fold",
    ratio: Annotated[float | None, Option(min=0.001, max=1, help="Length, as a share of the source's words.")] = None,
    words: Words = None,
    model: Model = None,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown, to paste into a tracker.")] = False,
    date_order: DateOrder = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Write one brief. A KEY brings its whole group; FILEs need no store and count as one group."""
    from issuefold.backlog.markdown import as_markdown
    from issuefold.backlog.methods import METHODS, MODEL_METHODS
    from issuefold.cli import arguments, session, terminal

    if method not in METHODS:
        raise typer.BadParameter(f"choose from {', '.join(METHODS)}", param_hint="--method")
    if model and method not in MODEL_METHODS:
        raise typer.BadParameter(f"it needs a --method out of {', '.join(MODEL_METHODS)}", param_hint="--model")
    if markdown and json:
        raise typer.BadParameter("give either --markdown or --json, not both")
    keys, files = arguments.keys_or_files(subjects)
    with session.Session(None if files else db, encoder, json, cluster=cluster) as run:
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
    """Show the best matches in the store, however weak. With -, or with nothing, it reads a draft on standard input."""
    from issuefold.cli import arguments, session, terminal

    if subjects == ["-"] or not (subjects or text is not None or sys.stdin.isatty()):
        subjects, text = None, sys.stdin.buffer.read(_LONGEST_DRAFT).decode("utf-8-sig", "replace")
    if bool(subjects) == bool(text and text.strip()):
        raise typer.BadParameter('give either a KEY, a FILE, --text "some words" or a draft on standard input')
    keys, files = arguments.keys_or_files(subjects)
    with session.Session(db, encoder, json) as run:
        if text:
            run.show([run.backlog.similar_to_text(text, top=top)], terminal.similar)
        else:
            asked = run.drafts(files, date_order) if files else keys
            run.show(run.backlog.similar(*asked, top=top, as_filed=as_filed), terminal.similar)


@app.command()
def ocr(cluster: Cluster = None, db: Db = DEFAULT_PATH, encoder: Encoder = None, json: Json = False) -> None:
    """Read every screenshot that triage has left unread. It can be stopped, and goes on where it was."""
    from issuefold.cli import session

    with session.Session(db, encoder, json, cluster=cluster) as run:
        count = run.backlog.read_screenshots()
        run.show([{"read": count}], lambda _: [f"{count:,} read; none is left."])
