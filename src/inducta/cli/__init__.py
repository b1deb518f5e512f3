"""The `inducta` command. Its modules parse arguments and print; they import the rest only when run."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

from inducta import __version__, progress
from inducta.cli.flags import as_flag
from inducta.cli.results import guarded
from inducta.errors import InputError
from inducta.options import spelled
from inducta.parallel import collect_rarely
from inducta.repeat import typed

_MODULES = (
    "studies",
    "checking",
    "learning",
    "discovery",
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


def walk(group: Any, path: str = "inducta") -> Iterator[tuple[str, Any]]:
    """Every command and group below `group`, with the words that call it."""
    for name, command in getattr(group, "commands", {}).items():
        yield f"{path} {name}", command
        yield from walk(command, f"{path} {name}")


def build() -> Any:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )
    app.callback()(_root)
    for name in _MODULES:
        app.add_typer(import_module(f"inducta.cli.{name}").commands)
    root = typer.main.get_command(app)
    for words, command in walk(root):
        command.short_help = command.help.partition("\n\n")[0]  # Or a list of commands would cut it short.
        if command.callback:
            command.callback = guarded(words, command.callback)
    return root


def _writable(folder: Path) -> bool:
    """Whether files can be put in a folder, once it has been made."""
    return os.access(next(filter(os.path.exists, (folder, *folder.parents)), folder), os.W_OK)


@contextmanager
def _somewhere_to_compile() -> Iterator[None]:
    """Numba fails unless it can keep compiled code beside the package or in the user's cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    if os.environ.get("NUMBA_CACHE_DIR") or _writable(Path(__file__).parent) or _writable(cache):
        yield
        return
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        try:
            yield
        finally:
            del os.environ["NUMBA_CACHE_DIR"]


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:  # The process is ours.
        collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a character that is to be printed.
        sys.stdout.reconfigure(errors="backslashreplace")
    words = ["inducta", *(sys.argv[1:] if arguments is None else arguments)]
    try:
        with _somewhere_to_compile(), progress.shown(), spelled(as_flag), typed(words):
            build()(arguments, prog_name="inducta")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: There is not enough memory. Try less input, or fewer --jobs.")
    except OSError as error:
        sys.exit(f"Error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
