"""`inducta coincidence`: coin, dates and space."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from inducta import coincidences, files
from inducta.cli.options import Encoding, Jobs, Json, Plot, Seed, print_json, ratio
from inducta.errors import InputError

if TYPE_CHECKING:
    from inducta.coincidences.verdicts import Coincidence

commands = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Chance, or a hidden regularity? (Griffiths & Tenenbaum 2007)")
commands.add_typer(group, name="coincidence")

PriorOdds = Annotated[
    str, Option(metavar="ODDS", help="Prior odds of a regularity against chance, as 0.001 or 1:1000.")
]


def _show(result: "Coincidence", plot: Path | None, as_json: bool) -> None:
    if plot:
        from inducta.report import save_figure

        save_figure(result.plot(), plot)
    if as_json:
        print_json(result.to_dict())
    else:
        print(result)


# A negative count would otherwise be taken for an unknown option.
@group.command(context_settings={"ignore_unknown_options": True})
def coin(
    outcomes: Annotated[
        list[str], Argument(metavar="K N | FLIPS", help="Successes and trials, as 7 10; or flips, as HHTHT.")
    ],
    chance: Annotated[
        str, Option(metavar="RATE", help="The success rate by chance, as 0.25 or 1/6.")
    ] = "0.5",
    prior_odds: PriorOdds = "1",
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """K successes in N trials, or a run of heads and tails: chance, or another rate?"""
    rate, odds = ratio("--chance", chance), ratio("--prior-odds", prior_odds, "/:")
    typed = " ".join(outcomes)
    if counts := re.fullmatch(r"(-?\d{1,20}) (-?\d{1,20})", typed):
        result = coincidences.coin(int(counts[1]), int(counts[2]), chance=rate, prior_odds=odds)
    else:
        result = coincidences.coin(typed, chance=rate, prior_odds=odds)
    _show(result, plot, as_json)


def _file_or_dates(words: list[str]) -> Path | list[str]:
    """The file that the words name, or else the words, each of which must be a date."""
    from inducta.coincidences.spellings import is_date

    first = Path(words[0])
    if len(words) == 1 and (os.path.exists(first) or not is_date(words[0])):  # noqa: PTH110
        files.protect([first])
        return first
    for word in words:
        if not is_date(word):
            raise InputError(
                f"{word!r} is not a day of the calendar. Give one file, or dates with quotes around each, as "
                'in "30 Sep" "1 Oct".'
            )
    return words


@group.command()
def dates(
    given: Annotated[
        list[str],
        Argument(
            metavar="FILE | DATE...", help='A list or table of dates; or the dates, as "30 Sep" "1 Oct".'
        ),
    ],
    column: Annotated[str | None, Option(metavar="NAME", help="The column, if it is not 'date'.")] = None,
    order: Annotated[str | None, Option(metavar="dmy|mdy|ymd", help="How to read a date like 03/04.")] = None,
    family: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="runs, months, days-of-month or weekdays; the first three by default."),
    ] = None,
    longest_run: Annotated[
        int | None, Option(metavar="DAYS", help="The longest run of consecutive days; 3 by default.")
    ] = None,
    sets: Annotated[
        Path | None, Option(metavar="FILE", help="Your own sets of days: columns set, date, and to or prior.")
    ] = None,
    encoding: Encoding = None,
    prior_odds: PriorOdds = "1",
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Dates: spread over the year, or drawn to some days?"""
    result = coincidences.dates(
        _file_or_dates(given),
        column=column,
        order=order,
        families=family or None,
        longest_run=longest_run,
        sets=sets,
        encoding=encoding,
        prior_odds=ratio("--prior-odds", prior_odds, "/:"),
    )
    _show(result, plot, as_json)


@group.command()
def space(
    file: Annotated[Path, Argument(help="A table with the columns x and y.")],
    window: Annotated[
        tuple[float, float, float, float],
        Option(metavar="X0 X1 Y0 Y1", help="Where points could have been seen."),
    ],
    x: Annotated[str, Option(metavar="NAME", help="The column of x.")] = "x",
    y: Annotated[str, Option(metavar="NAME", help="The column of y.")] = "y",
    untruncated: Annotated[
        bool, Option("--untruncated", help="Let the cluster's Gaussian spill out of the window.")
    ] = False,
    encoding: Encoding = None,
    prior_odds: PriorOdds = "1",
    seed: Seed = 0,
    jobs: Jobs = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Points: spread over the window, or with a cluster?"""
    odds = ratio("--prior-odds", prior_odds, "/:")
    result = coincidences.space(
        file,
        window,
        x=x,
        y=y,
        truncated=not untruncated,
        prior_odds=odds,
        seed=seed,
        jobs=jobs,
        encoding=encoding,
    )
    _show(result, plot, as_json)
