"""The commands by which people decide."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from issuefold.cli.options import Db, Encoder, Json
from issuefold.store.database import DEFAULT_PATH

app = typer.Typer()

By = Annotated[
    str | None,
    Option(envvar="ISSUEFOLD_BY", metavar="NAME", help="Who decides; by default, git's user.name or else the login."),
]
TeamFile = Annotated[
    Path | None,
    Option(
        "--decisions",
        envvar="ISSUEFOLD_DECISIONS",
        metavar="FILE",
        help="The team's decisions file: it is read first, and new decisions are appended to it.",
    ),
]
What = Literal[
    "accept", "reject", "duplicate", "not-duplicate", "regression", "canonical", "remove", "label", "not-label", "ask",
    "dismiss", "undo", "list", "conflicts", "import", "export", "share",
]  # fmt: skip


@app.command()
def serve(
    port: Annotated[
        int | None, Option(min=0, max=65535, metavar="N", help="0 takes any free port.  [default: 8377, if it is free]")
    ] = None,
    browser: Annotated[bool, Option("--open", help="Open the page in the default browser.")] = False,
    by: By = None,
    team_file: TeamFile = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Review suggestions, groups and trends on a local page."""
    import webbrowser
    from contextlib import suppress

    from issuefold.backlog.review.desk import Desk
    from issuefold.cli import session
    from issuefold.text.encoder import DEFAULT_ENCODER
    from issuefold.web.server import Server

    with (
        session.Session(db, encoder, json) as run,
        Desk(db, encoder=encoder or DEFAULT_ENCODER, by=by, team_file=team_file, note=run.note) as desk,
        Server(desk, port) as server,
        suppress(KeyboardInterrupt),
    ):
        run.show([{"url": server.url}], lambda _: [server.url])
        run.note(f"Deciding as {desk.by}. Nothing is written to the tracker. Ctrl+C stops the page.")
        if browser:
            webbrowser.open(server.url)
        server.run()


@app.command(no_args_is_help=True)
def decide(
    what: Annotated[What, Argument(metavar="WHAT", show_default=False)],
    subjects: Annotated[list[str] | None, Argument(metavar="KEY|ID|FILE", show_default=False)] = None,
    of: Annotated[str | None, Option(metavar="KEY", help="The other issue of a pair.")] = None,
    label: Annotated[list[str] | None, Option(metavar="NAME", help="A label; repeat it for more.")] = None,
    note: Annotated[str | None, Option(metavar="WORDS", help="A reason, or the reply that asks for details.")] = None,
    by: By = None,
    team_file: TeamFile = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Accept or reject suggestions in the shell. Nothing is written to the tracker.

    \b
    accept KEY...                    what the inbox suggests for it
    reject KEY...
    duplicate KEY... --of KEY        it repeats that issue
    not-duplicate KEY... --of KEY    it does not; never suggest that again
    regression KEY... --of KEY       that fixed bug is back
    canonical KEY                    the rest of its group repeat this one
    remove KEY...                    it does not belong in its group
    label KEY... --label NAME
    not-label KEY... --label NAME
    ask KEY...                       its reporter is asked for details
    dismiss KEY...                   it needs nothing more
    undo [ID...]                     those decisions, or your last act
    list [KEY...]                    who decided what, and when
    conflicts                        where people disagree
    import FILE | export FILE        take from, or add to, the team's file
    share FILE                       both
    """
    from issuefold.cli import deciding, session

    call = deciding.Call(what, subjects or [], of, label or [], note, by, team_file)
    call.check()
    with session.Session(db, encoder, json) as run:
        call.run(run)
