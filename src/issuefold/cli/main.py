"""The program: its shared options, and its exit."""

import errno
import gc
import io
import os
import signal
import sys

import typer

from issuefold.cli.commands import evaluation, labels, questions, review, sources, writing
from issuefold.cli.options import Db, Encoder, Json
from issuefold.errors import IssuefoldError
from issuefold.store.database import DEFAULT_PATH

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for commands in (sources, questions, labels, review, writing):
    app.add_typer(commands.app)
app.add_typer(evaluation.app, name="evaluate")


@app.callback()
def shared(context: typer.Context, db: Db = DEFAULT_PATH, encoder: Encoder = None, json: Json = False) -> None:
    """Fold duplicate bug reports into one brief, and label every issue. Start with: issuefold demo"""
    # These three work before the command's name as well as after it.
    context.default_map = {context.invoked_subcommand or "": {"db": db, "encoder": encoder, "json": json}}


def main() -> None:
    # A run makes millions of small records and few cycles; collecting at the usual pace would take a third of its time.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="issuefold")
    except IssuefoldError as error:
        _fail(str(error))
    except OSError as error:
        # If it was stdout that failed, Python would try what is left of it again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
            # That is how Windows tells of a closed pipe.
            sys.exit(1)
        _fail(f"Cannot go on ({error.strerror or error}{f': {error.filename}' if error.filename else ''}).")
    finally:
        # From here on Python only tidies up, and would answer Ctrl-C with a traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _fail(message: str) -> None:
    from issuefold.backlog.wording import printable

    sys.exit(printable(message))
