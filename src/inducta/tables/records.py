"""Files that hold a record of names and values for each row: JSON, JSON Lines and E-Prime's run log."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.tables.cells import texts
from inducta.tables.layout import Cells, check_size

_SPACE = re.compile(r"\s*")
#: How JSON starts, perhaps after comments.
JSON_START = re.compile(r'(?:\s|(?://|#).*|/\*[\s\S]*?\*/)*+(\[\s*[\[\]{/]|\{\s*["}/])')


def read_json(text: str) -> Cells:
    """The objects in one JSON value or several in a row. Rows are numbered from the first object."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    records: list[dict[str, Any]] = []
    text = text.rstrip()
    start = place = len(text) - len(text.lstrip())
    try:
        while place < len(text):
            value, end = decoder.raw_decode(text, place)
            records += _records(value, alone=place == start and end == len(text))
            place = gap.end() if (gap := _SPACE.match(text, end)) else end
        return _cells(records, range(1, len(records) + 1))
    except json.JSONDecodeError as error:
        if text.startswith(("//", "/*", "#"), error.pos):
            raise InputError(
                f"Line {error.lineno} has a comment, which JSON does not allow. Remove it."
            ) from None
        raise InputError(f"Line {error.lineno} is not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError("The JSON is nested too deeply.") from None


def _records(value: Any, alone: bool = False) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from (item,) if isinstance(item, dict) else _records(item)
        return
    if not isinstance(value, dict):
        raise InputError(f"JSON must hold objects, one for each row; it has {str(value)[:40]!r}.")
    lists = {name: item for name, item in value.items() if isinstance(item, list)}
    nested = [item for item in lists.values() if item and isinstance(item[0], dict)]
    shared = {name: item for name, item in value.items() if name not in lists}
    if len(nested) == 1 and (alone or lists.keys() & {"data", "trials"}):  # {"id": 1, "trials": [{...}]}
        yield from (shared | record for record in _records(nested[0]))
    elif alone and len({len(item) for item in lists.values()}) == 1:  # A list for each column.
        yield from (shared | dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True))
    else:
        yield value


def read_eprime_log(text: str) -> Cells:
    """A row for each innermost frame, with the fields of the frames around it, which come later."""
    records: list[dict[str, str]] = []
    lines: list[int] = []
    levels: list[int] = []  # For each record, the outermost level that it has been given the fields of.
    header: dict[str, str] = {}
    fields, level, start = header, 1, 0
    for number, line in enumerate(text.splitlines(), 1):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if name == "Level" and value.isdecimal():
            level = int(value[:9])
        elif name == "*** LogFrame Start ***":
            fields, start = {}, number
        elif name == "*** LogFrame End ***":
            child = len(records)
            while child and levels[child - 1] > level:
                child -= 1
                records[child], levels[child] = fields | records[child], level
            if child == len(records):
                records.append(fields)
                lines.append(start)
                levels.append(level)
        elif colon:
            fields[name] = value
    return _cells([header | record for record in records], lines)


def _cells(records: Sequence[Mapping[str, Any]], rows: Sequence[int]) -> Cells:
    names = list(dict.fromkeys(chain.from_iterable(records)))
    check_size(len(records), len(names))
    columns = [texts(_text(record.get(name, "")) for record in records) for name in names]
    return Cells(names, columns, np.array(rows, dtype=int))


def _text(value: Any) -> str:
    return value.strip() if type(value) is str else json.dumps(value, ensure_ascii=False)
