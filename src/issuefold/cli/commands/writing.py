"""The commands that write to a tracker."""

import typer

app = typer.Typer()
