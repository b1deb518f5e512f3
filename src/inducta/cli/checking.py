"""`inducta check`."""

import typer

commands = typer.Typer()
