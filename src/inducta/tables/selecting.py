"""Keeping the rows that have certain values."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

import numpy as np

from inducta.errors import InputError, listing, unknown
from inducta.options import option
from inducta.tables.cells import Column, among, distinct, plain
from inducta.tables.table import Table

Where = Mapping[str, object] | Iterable[tuple[str, object]] | None
_MOST_SUGGESTED = 10_000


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


def meeting(
    table: Table,
    where: Mapping[str, Sequence[str]],
    roles: Mapping[str, Column],
    seen: dict[str, set[str]] | None = None,
) -> np.ndarray:
    """Which rows have one of each name's values; or none of them, if the name ends in "!".

    A name is a column of the table, or else one of `roles`. A value may list several, with commas. Letter
    case is overlooked, and 1.0 is 1. Each name's values are added to `seen`, for `check_occurred`.
    """
    kept = np.ones(len(table.frame), dtype=bool)
    for given, values in where.items():
        name = given.removesuffix("!").strip()
        column = table.find(name)
        cells = table.columns[column] if column else roles.get(name.lower())
        if cells is None:
            raise table.error(None, f"{option('where')}: {unknown('column', name, table.columns)}")
        keys = {_key(part) for value in values for part in (value, *value.split(","))}
        written = distinct(cells)
        if seen is not None:
            seen.setdefault(given, set()).update(written)
        kept &= among(cells, *(text for text in written if _key(text) in keys)) != given.endswith("!")
    return kept


def check_occurred(where: Mapping[str, Sequence[str]], seen: Mapping[str, set[str]]) -> None:
    """Refuse a value that no table had, as it is probably misspelt. An empty one cannot be."""
    for given in filter(seen.__contains__, where):
        keys = {"", *map(_key, seen[given])}
        for value in where[given]:
            for part in () if _key(value) in keys else value.split(","):
                if _key(part) not in keys:
                    name = given.removesuffix("!").strip()
                    values = sorted(text[:60] for text in seen[given] if text)[:_MOST_SUGGESTED]
                    near = get_close_matches(part.strip(), values, n=1)
                    hint = f" Did you mean {near[0]!r}?" if near else ""
                    raise InputError(
                        f"{option('where')}: The value {part.strip()!r} never occurs in {name}.{hint} Its "
                        f"values are: {listing(values) or 'none'}."
                    )


def _key(text: str) -> str:
    return plain(text.strip()).casefold()
