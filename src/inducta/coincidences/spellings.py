"""Dates as people type them.

General date parsers settle 03/04 by a default, and fill in a missing day from today's. Here each cell yields
all its readings, the whole column chooses among them, and what stays open is an error.
"""

import calendar
import datetime
import re
import unicodedata
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import pandas as pd
from babel.dates import get_day_names, get_month_names

from inducta.errors import unknown
from inducta.options import option
from inducta.tables import Table

ORDERS = ("dmy", "mdy", "ymd")
LEAP_YEAR = 2000

_LANGUAGES = ("en", "de", "de_AT", "fr", "es", "it", "nl", "pt")  # in which a month may be named
MONTHS = tuple(get_month_names(locale="en").values())
WEEKDAYS = tuple(get_day_names(locale="en")[day] for day in range(7))

_FILLERS = {"of", "the", "on", "at", "de", "st", "nd", "rd", "th", "er", "weds", "年", "日"} | {
    name[:length].lower() for name in WEEKDAYS for length in range(3, 10)
}
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_DAY_OF = {word: day for day, word in enumerate(_ORDINALS.split(), 1)}
_DAY_OF |= {f"twenty{word}": 20 + day for word, day in _DAY_OF.items() if day < 10}
_DAY_OF |= {"thirtieth": 30, "thirtyfirst": 31}

_TIME = re.compile(
    r"""
    (?: (?<=\d)t | (?<![\w:]) )
    (?: \d\d?:\d\d (?: :\d\d (?:[.,]\d+)? )? (?: \s?[ap]\.?m\b\.? )? | \d\d?\s?[ap]m\b | (?<=t)\d{4,6} )
    (?: \s? (?:z|utc|gmt|uhr|[a-z]{1,2}[sd]t|[cew]et) \b )?  # the zone's name
    (?: \s? [-+]\d\d (?::?\d\d)? \b )? (?: \s\([a-z\ ]+\) )?  # its offset, and JavaScript's long name
    """,
    re.VERBOSE,
)
_DECIMAL_YEAR = re.compile(r"([12]\d{3})(?:[.,](\d+))?", re.ASCII)
_YEARLESS = re.compile(r"--(\d\d)-?(\d\d)", re.ASCII)  # as address books export birthdays
_SERIAL = re.compile(r"([1-6]\d{4})(?:[.,]\d+)?", re.ASCII)
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_LONGEST = 100


class Date(NamedTuple):
    """A day of the year. `year` is None unless it was written in full."""

    month: int
    day: int
    year: int | None = None

    def __str__(self) -> str:
        return f"{self.day} {MONTHS[self.month - 1]}"


def _date(day: str, month: str | int, year: str = "") -> Date | None:
    """The date with these fields, if the calendar has it."""
    if len(day) <= 2 and len(str(month)) <= 2 and len(year) in (0, 2, 4):
        full = int(year) if len(year) == 4 else None
        with suppress(ValueError):
            datetime.date(LEAP_YEAR + int(year or 0) if full is None else full, int(month), int(day))
            return Date(int(month), int(day), full)
    return None


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


@cache
def _months_by_name() -> dict[str, int]:
    """The month that each name means. Its first three letters will do, unless two months share them."""
    months = {"mrz": 3, "maerz": 3}  # as German spreadsheets and keyboards without umlauts write it
    for language in _LANGUAGES:
        full, short = (
            get_month_names("wide", locale=language),
            get_month_names("abbreviated", locale=language),
        )
        for month, written in [*full.items(), *short.items()]:
            name = _unaccented(written).casefold().rstrip(".")
            months |= {name[:length]: month for length in range(3, len(name) + 1)}
    del months["jui"]  # juin or juillet
    return months


def _tokens(text: str) -> list[str]:
    """The numbers and words of a date, without its time of day, weekday, accents and punctuation."""
    if not text.isascii():
        text = _unaccented(text.replace("º", ""))
        text = re.sub(r"(?<!\d)(1[0-2]|0?[1-9]) ?月", lambda month: f" {MONTHS[int(month[1]) - 1]} ", text)
    plain = re.sub(r"(?<=[nr]ty)[- ]", "", _TIME.sub(" ", " ".join(text.casefold().split())))
    found = re.findall(r"[0-9]+|[^\W0-9_]+|[?:]", plain)
    return [str(_DAY_OF.get(token, token)) for token in found if token not in _FILLERS]


def _readings(text: str) -> dict[str, Date]:
    """What a cell means under each order of day, month and year in which it is a date."""
    if yearless := _YEARLESS.fullmatch(text):
        return _in_any_order(_date(yearless[2], yearless[1]))
    tokens = _tokens(text)
    numbers = [token for token in tokens if token.isascii() and token.isdecimal()]
    words = [token for token in tokens if token not in numbers]
    if not words:
        return _in_figures(numbers)
    if len(words) > 1 or words[0] not in _months_by_name() or len(numbers) not in (1, 2):
        return {}
    day, *year = reversed(numbers) if int(numbers[0]) > 31 else numbers
    return _in_any_order(_date(day, _months_by_name()[words[0]], *year))


def _in_any_order(date: Date | None) -> dict[str, Date]:
    """The readings of a cell that can mean only one thing."""
    return dict.fromkeys(ORDERS, date) if date else {}


def _in_figures(numbers: list[str]) -> dict[str, Date]:
    """The readings of a date that has no month's name."""
    if len(numbers) == 1 and len(digits := numbers[0]) == 8:
        if "15" <= digits[4:6] <= "21":  # That is a century, and can be no month.
            numbers = [digits[:2], digits[2:4], digits[4:]]
        elif "15" <= digits[:2] <= "21":
            numbers = [digits[:4], digits[4:6], digits[6:]]
    if len(numbers) == 3 and len(numbers[0]) == 4:
        return _in_any_order(_date(numbers[2], numbers[1], numbers[0]))
    if len(numbers) not in (2, 3):
        return {}
    first, second, *year = numbers
    found = {"dmy": _date(first, second, *year), "mdy": _date(second, first, *year)}
    found["ymd"] = _date(year[0], second, first) if year else found["mdy"]
    return {order: date for order, date in found.items() if date}


def is_date(text: str) -> bool:
    """Whether a cell names a day, in some order of day, month and year."""
    return len(text) <= _LONGEST and bool(_readings(text))


def _counted(text: str, decimals: int) -> Date | None:
    """The date in a spreadsheet's count of days, or in a decimal year that was rounded to `decimals`."""
    if serial := _SERIAL.fullmatch(text):
        date = _SPREADSHEET_EPOCH + datetime.timedelta(int(serial[1]))
    elif (decimal := _DECIMAL_YEAR.fullmatch(text)) and decimals >= 3:
        length = 365 + calendar.isleap(int(decimal[1]))
        fraction = float(f"0.{decimal[2] or 0}") + 0.5 * 10.0 ** -min(decimals, 9)
        date = datetime.date(int(decimal[1]), 1, 1) + datetime.timedelta(
            min(int(fraction * length), length - 1)
        )
    else:
        return None
    return Date(date.month, date.day, date.year)


def read_dates(table: Table, cells: pd.Series, order: str | None = None) -> dict[str, Date]:
    """The date that each different cell names. The cells come from `table`, with their row numbers."""
    if order is not None and order not in ORDERS:
        raise unknown("order of dates", order, ORDERS)
    distinct = cells.drop_duplicates()
    rows = dict(zip(distinct.tolist(), distinct.index.tolist(), strict=True))
    decimals = max(
        (len(found[2] or "") for text in rows if (found := _DECIMAL_YEAR.fullmatch(text))), default=0
    )
    readings = {}
    for text, row in rows.items():
        readings[text] = _in_any_order(_counted(text, decimals)) or _readings(text[:_LONGEST])
        if not readings[text] or len(text) > _LONGEST:
            raise table.error(
                row,
                f"{text[:60]!r} is not a day of the calendar. A date needs a day and a month, as in "
                "12 March or 1990-03-12; a decimal year needs three decimals.",
            )
        if order and order not in readings[text]:
            raise table.error(row, f"{text!r} is not a date in the order {order}.")
    order = order or _order(table, readings, rows)
    return {text: meanings[order] for text, meanings in readings.items()}


def _order(table: Table, readings: dict[str, dict[str, Date]], rows: dict[str, int]) -> str:
    """The order in which every cell is a date, provided that no other such order reads one differently."""
    misfits = {
        order: next((text for text in readings if order not in readings[text]), "") for order in ORDERS
    }
    possible = [order for order in ORDERS if not misfits[order]]
    # One slip, such as 31/04/12, must not turn a whole column round: only a number above 31 proves a year.
    one_way_only = (text for text, meanings in readings.items() if len(meanings) == 1)
    if possible == ["ymd"] and not any(int(_tokens(text)[0]) > 31 for text in one_way_only):
        possible = []
    if not possible:
        a, b = misfits["dmy"], misfits["mdy"]
        raise table.error(
            None,
            f"No one order fits every date: {a!r} in row {rows[a]} cannot have the day first, and {b!r} in "
            f"row {rows[b]} cannot have the month first. Write them all one way, or give {option('order')}.",
        )
    # A two-digit year is put first with hyphens, but hardly ever with slashes or points.
    in_doubt = (text for text, meanings in readings.items() if len(set(meanings.values())) > 1)
    if len(possible) > 1 and not any("-" in text for text in in_doubt):
        possible = [order for order in possible if order != "ymd"]
    for text, meanings in readings.items():
        rivals = {str(meanings[order]): order for order in reversed(possible)}
        if len(rivals) > 1:
            choices = " or ".join(
                f"{date} ({option('order', order)})" for date, order in reversed(rivals.items())
            )
            raise table.error(
                rows[text],
                f"{text!r} is ambiguous: day and month cannot be told apart. It could be {choices}.",
            )
    return possible[0]
