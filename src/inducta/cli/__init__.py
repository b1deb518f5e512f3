"""The `inducta` command. Its modules parse arguments and print; they import the rest only when run."""

import sys
from importlib import import_module

import typer

from inducta import __version__, progress
from inducta.errors import InputError

_MODULES = (
    "studies",
    "learning",
    "analysis",
    "fitting",
    "experiment",
    "beliefs",
    "coincidences",
    "perception",
    "characters",
)


def _version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


def _root(
    version: bool = typer.Option(False, "--version", callback=_version, help="Show the version."),
) -> None:
    """Bayesian models of human learning: run the experiment, simulate, fit, compare and plot."""


def build() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )
    app.callback()(_root)
    for name in _MODULES:
        app.add_typer(import_module(f"inducta.cli.{name}").commands)
    return app


def main(arguments: list[str] | None = None) -> None:
    try:
        with progress.shown():
            build()(arguments, prog_name="inducta")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
