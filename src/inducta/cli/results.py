"""What every command does before its work: declare its inputs, and see that its results have a place."""

import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from inducta import files

# The arguments that say where results go. Any other path is an input.
_OUTPUTS = ("out", "plot", "history", "id_key", "bids")
_EXPORT = "inducta experiment export"  # It checks for itself, since what it may replace depends on the study.

# Where `--out` is a folder: the result's kind, and files that it always has. Writing checks every file again,
# so these only bring a refusal forward.
FOLDERS = {
    "inducta replicate": ("Replication", "report.html"),
    "inducta analyze": ("Analysis of learning", "report.html", "blocks.csv", "tests.csv", "curves.csv"),
    "inducta fit": (
        "Model fits",
        "report.html",
        "fits.csv",
        "scores.csv",
        "intervals.csv",
        "comparison.csv",
        "fit.json",
    ),
    "inducta discover": ("Discovered rules", "report.html", "rules-held.csv", "rules-by-trial.csv"),
    "inducta compare": ("Model comparison", "report.html", "comparison.csv"),
    "inducta recover": (
        "Parameter and model recovery",
        "report.html",
        "recovery.csv",
        "estimates.csv",
        "confusion.csv",
    ),
    "inducta power": ("Power", "report.html", "power.csv", "needed.csv"),
    "inducta conservatism curves": ("Judgements and fitted curves", "report.html", "curves.csv"),
    "inducta magnet productions": ("Categories from productions", "report.html", "tokens.csv"),
    "inducta characters benchmark": ("One-shot benchmark on Omniglot", "report.html"),
    "inducta characters parse": ("parses", "parses.json", "parses.png"),
    "inducta characters split": ("sheet", "character-001.png"),
    "inducta characters generate": ("drawings", "sheet.png", "drawing.gif", "sample-001.png"),
    "inducta characters invent": ("drawings", "sheet.png", "drawing.gif", "sample-001.png"),
    "inducta characters turing make": ("turing test", "key.csv"),
}


def guarded(words: str, run: Callable[..., Any]) -> Callable[..., Any]:
    """A command that cannot replace its inputs, and that stops at once if it could not write its results."""

    @wraps(run)
    def checked(**arguments: Any) -> None:
        given = [
            (name, path)
            for name, value in arguments.items()
            for path in (value if isinstance(value, list | tuple) else [value])
            if isinstance(path, Path)
        ]
        with files.command(words, [path for name, path in given if name not in _OUTPUTS]):
            if words != _EXPORT:
                _check_outputs(words, {name: path for name, path in given if name in _OUTPUTS})
            run(**arguments)
        sys.stdout.flush()  # A full disk is then reported like any other error.

    return checked


def _check_outputs(words: str, outputs: dict[str, Path]) -> None:
    for name, path in outputs.items():
        if name == "out" and words in FOLDERS:
            kind, *names = FOLDERS[words]
            files.check_folder(path, kind, names)
        elif name == "bids":
            files.check_folder(path, "BIDS events")
        elif not path.is_dir():  # The command may take a file or a folder.
            _check_ending(name, path)
            files.check_file(path)


def _check_ending(name: str, path: Path) -> None:
    if name == "plot":
        from inducta.report.figures import picture_format

        picture_format(path)
    else:
        from inducta.tables.writing import separator_for

        separator_for(path)
