"""The commands that label issues."""

import typer

from issuefold.cli.options import DateOrder, Db, Encoder, Json, Subjects
from issuefold.store.database import DEFAULT_PATH

app = typer.Typer()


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
