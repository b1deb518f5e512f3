"""`--where`: keeping the rows that have certain values."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from inducta.errors import unknown
from inducta.tables.cells import Column, among, distinct, plain
from inducta.tables.table import Table

Where = Mapping[str, object] | Iterable[tuple[str, object]] | None


def listed(values: object) -> list[str]:
    """One value or several, as text."""
    items = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return [str(item).strip() for item in items if item is not None]


def conditions(where: Where) -> dict[str, list[str]]:
    """The values given for each name."""
    found: dict[str, list[str]] = {}
    for name, values in where.items() if isinstance(where, Mapping) else where or ():
        found.setdefault(name, []).extend(listed(values))
    return found


def meeting(table: Table, where: Mapping[str, Sequence[str]], roles: Mapping[str, Column]) -> np.ndarray:
    """Which rows have one of each name's values; or none of them, if the name ends in "!".

    A name is a column of the table, or else one of `roles`. A value may list several, with commas. Letter
    case is overlooked, and 1.0 is 1.
    """
    kept = np.ones(len(table.frame), dtype=bool)
    for given, values in where.items():
        name = given.removesuffix("!").strip()
        column = table.find(name)
        cells = table.columns[column] if column else roles.get(name.lower())
        if cells is None:
            raise table.error(None, f"--where: {unknown('column', name, table.columns)}")
        keys = {plain(part.strip()).casefold() for value in values for part in (value, *value.split(","))}
        found = [text for text in distinct(cells) if plain(text).casefold() in keys]
        kept &= among(cells, *found) != given.endswith("!")
    return kept
