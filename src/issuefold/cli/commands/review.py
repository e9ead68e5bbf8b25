"""The commands by which people decide."""

import typer

app = typer.Typer()
