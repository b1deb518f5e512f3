"""Files that hold a record of names and values for each row: JSON, JSON Lines and E-Prime's run log."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.tables.cells import texts
from inducta.tables.finding import Cells, check_size
from inducta.tables.header import expected
from inducta.tables.omissions import LeftOut

Records = list[dict[str, Any]]
_SPACE = re.compile(r"\s*")
_COMMA = re.compile(r"\s*,?\s*")
_NEXT_LIST = re.compile(r"\n(?=\[)|\Z")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
#: How JSON starts, perhaps after comments.
JSON_START = re.compile(r'(?:\s|(?://|#).*|/\*[\s\S]*?\*/)*+(\[\s*([\[\]{/]|\Z)|\{\s*["}/])')
EPRIME_START = "*** Header Start ***"


@dataclass
class _Run:
    """Records, whether they came one at a time, and the text of an unfinished one if they break off."""

    records: Records
    single: bool
    cut: str | None = None


def read_json(text: str, expect: set[str]) -> list[Cells]:
    """The objects of each run. Rows are numbered through the file, from its first object."""
    try:
        runs = _runs_in(text.rstrip(), expect)
    except json.JSONDecodeError as error:
        if text.startswith(("//", "/*", "#"), error.pos):
            raise InputError(
                f"Line {error.lineno} has a comment, which JSON does not allow. Remove it."
            ) from None
        raise InputError(f"Line {error.lineno} is not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError("The JSON is nested too deeply.") from None
    check_size(sum(len(run.records) for run in runs), 1)
    parts, row = [], 1
    for number, run in enumerate(runs, 1):
        cells = record_cells(run.records, range(row, row + len(run.records)))
        row += len(run.records)
        left_out = () if run.cut is None else (LeftOut("cut-off", run.cut[:40], row),)
        parts.append(replace(cells, left_out=left_out, part=str(number), part_kind="run"))
    return parts


def _runs_in(text: str, expect: set[str]) -> list[_Run]:
    """The runs in a text. Single records that follow one another are one run."""
    runs: list[_Run] = []
    start = place = _after(_SPACE, text, 0)
    while place < len(text):
        try:
            (value, end), cut = _DECODER.raw_decode(text, place), None
        except json.JSONDecodeError:
            value, cut, end = _unfinished(text, place)
        for records in _runs(value, expect, alone=place == start and end == len(text)):
            if len(records) <= 1 and runs and runs[-1].single and runs[-1].cut is None:
                runs[-1].records += records
            else:
                runs.append(_Run(records, single=len(records) <= 1))
        if cut is not None:
            runs[-1].cut = cut
        place = _after(_SPACE, text, end)
    return runs


def _unfinished(text: str, place: int) -> tuple[list[Any], str, int]:
    """The whole records of a list that is never closed, the rest of it, and where it ends.

    OSWeb leaves such a list when someone drops out. In a joined file the next run's list follows it.
    """
    from pydantic_core import from_json

    items: list[Any] = []
    is_list = text[place] == "["
    place = _after(_SPACE, text, place + is_list)
    while place < len(text) and not (is_list and text[place] == "["):
        try:
            item, end = _DECODER.raw_decode(text, place)
        except json.JSONDecodeError as error:
            end = next(_NEXT_LIST.finditer(text, place)).start()
            try:
                from_json(text[place:end].rstrip(), allow_partial=True)
            except ValueError:  # It is not merely cut short.
                raise error from None
            return items, text[place:end].strip(), end
        items.append(item)
        place = _after(_COMMA, text, end)
    return items, "", place


def _after(gap: re.Pattern[str], text: str, place: int) -> int:
    return found.end() if (found := gap.match(text, place)) else place


def _runs(value: Any, expect: set[str], alone: bool = False) -> Iterator[Records]:
    """The lists of records in a value."""
    if isinstance(value, list):
        first = value[0] if value else None
        if all(type(item) is dict for item in value) and not (first and _wrapped(first, expect)):
            yield value
        else:
            yield from (run for item in value for run in _runs(item, expect))
        return
    if not isinstance(value, dict):
        raise InputError(f"JSON must hold objects, one for each row; it has {str(value)[:40]!r}.")
    if list not in map(type, value.values()):
        yield [value]
        return
    lists = {name: item for name, item in value.items() if type(item) is list}
    nested = [item for item in lists.values() if item and isinstance(item[0], dict)]
    shared = {name: item for name, item in value.items() if name not in lists}
    inner = _wrapped(value, expect)
    if inner or (len(nested) == 1 and (alone or lists.keys() & {"data", "trials"})):
        yield from ([shared | record for record in run] for run in _runs(inner or nested[0], expect))
    elif alone and len({len(item) for item in lists.values()}) == 1:  # A list for each column.
        yield [shared | dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    else:
        yield [value]


def _wrapped(record: Mapping[str, Any], expect: set[str]) -> list[Any]:
    """A record's one list whose objects have more expected names than it, as in {"id": 1, "rows": [...]}."""
    inner = [
        items
        for items in record.values()
        if type(items) is list and items and type(items[-1]) is dict
        if len(expected(list(items[-1]), expect)) > max(1, len(expected(list(record), expect)))
    ]
    return inner[0] if len(inner) == 1 else []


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
    return record_cells([header | record for record in records], lines)


def record_cells(records: Sequence[Mapping[str, Any]], rows: Sequence[int]) -> Cells:
    names = list(dict.fromkeys(chain.from_iterable(records)))
    check_size(len(records), len(names))
    columns = [texts(_text(record.get(name, "")) for record in records) for name in names]
    return Cells(names, columns, np.array(rows, dtype=int))


def _text(value: Any) -> str:
    if type(value) is str:
        return value if value == " " else value.strip()
    return json.dumps(value, ensure_ascii=False)
