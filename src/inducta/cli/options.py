"""Options that several commands share, and what they print."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from inducta.errors import InputError

Seed = Annotated[int, Option(min=0, help="Seed of the random numbers.")]
Jobs = Annotated[int | None, Option(help="Workers; every core by default. Results do not depend on it.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address.")]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="Folder for the results.")]
OutFile = Annotated[Path, Option("--out", metavar="FILE.csv", help="File for the table.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Plot = Annotated[Path | None, Option(metavar="FILE.png", help="Draw the result, as PNG, SVG or PDF.")]
Set = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Fix a parameter at a value.")]

TrialFiles = Annotated[list[Path], Argument(metavar="FILE...", help="Trial files, or folders of them.")]
Column = Annotated[list[str] | None, Option(metavar="ROLE=NAME", help="The file's name for a column.")]
Where = Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="Keep only rows with this value.")]
Missing = Annotated[list[str] | None, Option(metavar="TEXT", help="A response that means 'no response'.")]
MinRt = Annotated[float | None, Option(metavar="SECONDS", help="Drop trials at or below this reaction time.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The encoding of text files, such as windows-1250.")
]
Order = Annotated[
    str | None,
    Option(metavar="columns|file", help="Which gives the order of the trials, where the two disagree."),
]
Features = Annotated[Path | None, Option(metavar="FILE", help="The features of each stimulus or option.")]
OutcomeRange = Annotated[
    tuple[float, float] | None,
    Option(metavar="LOW HIGH", help="The lowest and highest outcome; by default, those in the data."),
]
TaskName = Annotated[
    str | None,
    Option(
        "--task", metavar="NAME|FILE.toml", help="The task, or a layout such as '1 2 / 3 4 -> q w / a s'."
    ),
]


def pairs(option: str, given: Iterable[str] | None) -> list[tuple[str, str]]:
    """The two sides of each NAME=VALUE given for an option."""
    found = []
    for text in given or ():
        name, equals, value = text.partition("=")
        if not equals or not name.strip():
            raise InputError(f"{option} takes NAME=VALUE, not {text!r}.")
        found.append((name.strip(), value.strip()))
    return found


def ratio(option: str, text: str, marks: str = "/") -> float:
    """A number, a percentage, or a quotient with one of these marks."""
    plain = text.replace("%", "/100")
    top, mark, bottom = plain.partition(next((mark for mark in marks if mark in plain), "/"))
    try:
        return float(top) / float(bottom if mark else 1)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{option} takes a number such as 0.25 or 1/4, not {text!r}.") from None


def numbers(option: str, given: Iterable[str] | None) -> dict[str, float]:
    """Each NAME=NUMBER given for an option."""
    found = {}
    for name, value in pairs(option, given):
        try:
            found[name] = float(value)
        except ValueError:
            raise InputError(f"{option} {name}={value}: {value!r} is not a number.") from None
    return found


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(result: dict[str, Any]) -> None:
    """Print a result as strict JSON, in which a number that is not finite is null."""
    print(json.dumps(_strict(result), indent=2))
