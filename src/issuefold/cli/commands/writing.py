"""The commands that write to a tracker."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from issuefold.cli.options import Db, Encoder, Json
from issuefold.errors import IssuefoldError
from issuefold.store.database import DEFAULT_PATH
from issuefold.store.writes import WRITES_A_RUN

app = typer.Typer()

Keys = Annotated[list[str] | None, Argument(metavar="[KEY]...", show_default=False)]
Yes = Annotated[bool, Option("--yes", help="Write to GitHub. Without it, only the plan is printed.")]
Limit = Annotated[int, Option(min=1, help="The most writes that one run makes.")]


@app.command()
def apply(
    keys: Keys = None,
    yes: Yes = False,
    limit: Limit = WRITES_A_RUN,
    again: Annotated[bool, Option("--again", help="Also try what was undone or skipped before.")] = False,
    log: Annotated[bool, Option("--log", help="Print what earlier runs wrote.")] = False,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Export the accepted decisions, for any tracker.")] = None,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Write accepted decisions to GitHub: add labels, close duplicates, and keep a brief on the original."""
    from issuefold.backlog.wording import counted
    from issuefold.cli import changes, session

    if yes + log + bool(csv) > 1:
        raise typer.BadParameter("give only one of --yes, --log and --csv")
    if csv == Path("-"):
        raise typer.BadParameter("name a file", param_hint="--csv")
    with session.Session(db, encoder, json) as run:
        if csv:
            run.note(f"Exported {counted(run.backlog.export_accepted(csv, *keys or ()), 'decision')} to {csv}.")
        elif log:
            run.show(run.backlog.writes(*keys or ()), changes.logged)
        else:
            changes.report(run, "apply", run.backlog.apply(*keys or (), yes=yes, limit=limit, again=again))


@app.command()
def undo(
    keys: Keys = None,
    number: Annotated[int | None, Option("--run", min=1, help="Take back this run; see apply --log.")] = None,
    everything: Annotated[bool, Option("--all", help="Take back every run.")] = False,
    yes: Yes = False,
    limit: Limit = WRITES_A_RUN,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Take back what the last apply wrote to GitHub, or all that was written to these issues."""
    from issuefold.cli import changes, session

    if number and everything:
        raise typer.BadParameter("give either --run or --all, not both")
    with session.Session(db, encoder, json) as run:
        undone = run.backlog.undo(*keys or (), run=number, everything=everything, yes=yes, limit=limit)
        changes.report(run, "undo", undone)


@app.command()
def action(
    label: Annotated[bool, Option("--label", envvar="ISSUEFOLD_LABEL", help="Add the labels that are sure.")] = False,
    comment: Annotated[
        bool, Option("--comment", envvar="ISSUEFOLD_COMMENT", help="Keep one comment on likely duplicates.")
    ] = False,
    decisions: Annotated[
        Path | None, Option(metavar="FILE", envvar="ISSUEFOLD_DECISIONS", help="The team's decisions.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DATE|SPAN", envvar="ISSUEFOLD_SINCE", help="Sync only what changed since then.")
    ] = None,
    train: Annotated[bool, Option("--train", envvar="ISSUEFOLD_TRAIN", help="Learn the labels after a sync.")] = False,
    db: Db = DEFAULT_PATH,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Run as the GitHub Action: answer the event's issue, or else sync the repository."""
    from issuefold.backlog import action as jobs
    from issuefold.cli import arguments, session

    repository, event, payload, page = (
        os.environ.get(f"GITHUB_{name}", "") for name in ("REPOSITORY", "EVENT_NAME", "EVENT_PATH", "STEP_SUMMARY")
    )
    if not (repository and event and payload):
        raise IssuefoldError("This runs inside GitHub Actions, which sets GITHUB_REPOSITORY and the event's variables.")
    start = arguments.sync_start(since)
    with session.Session(db, encoder, json, creates=True) as run:
        if event in ("issues", "issue_comment"):
            done = jobs.on_event(
                run.backlog, repository, Path(payload), decisions=decisions, label=label, comment=comment
            )
        else:
            done = jobs.sync(run.backlog, repository, since=start, train=train)
    if page:
        with Path(page).open("a", encoding="utf-8") as file:
            file.write(done.summary)
    else:
        sys.stdout.write(done.summary)
    if done.problems:
        raise IssuefoldError("\n".join(done.problems))
