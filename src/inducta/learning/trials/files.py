"""Which tables to read, and what their names say of them."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from inducta import datasets, progress
from inducta.errors import InputError, listing
from inducta.files import EARLIER, PathLike
from inducta.learning.trials.findings import Findings
from inducta.tables import EmptyTableError, Table, fold, is_table, read_table, read_tables
from inducta.tables.reading import alike

_ENDINGS = re.compile(
    r"\.(csv|tsv|txt|dat|iqdat|xls[xmb]?|ods|json|jsonl|ndjson|parquet|feather|mat)(\.gz)?$", re.IGNORECASE
)
_SURELY_TABLES = re.compile(
    r"\.(csv|tsv|iqdat|xlsx?|ods|jsonl?|ndjson|parquet|feather)(\.gz)?$", re.IGNORECASE
)
_NO_DATA = re.compile(
    r"(readme|licen[sc]e|changes$|dataset_description|.*_(events|beh)\.json$)", re.IGNORECASE
)
_BIDS = re.compile(r"(sub-[A-Za-z0-9]+)_(?:ses|task|run)-")
#: A part of a name, such as "_day2", "_post" or "run-01", that says which of a person's files this is.
NUMBERED = re.compile(
    r"(?:^|[\W_]|(?<=\d))(?:(?P<session>ses|sess|session|day|visit)|(?P<block>block)|run|part)"
    r"[-_ ]?(?P<number>\d+)"
    r"|(?:^|[\W_]|(?<=\d))(?P<word>(?:pre|post)(?:test)?|baseline|follow-?up)(?![a-z])",
    re.IGNORECASE,
)
_COLLINS_COLUMNS = {
    "participant": 0,
    "block": 1,
    "set_size": 2,
    "trial": 3,
    "stimulus": 4,
    "iteration": 7,
    "correct_response": 8,
    "response": 9,
    "correct": 11,
    "outcome": 12,
    "rt": 13,
}


@dataclass(frozen=True)
class Origin:
    """Where a table came from.

    Attributes
    ----------
    person
        Whose it is if no column says; empty if its name does not say either.
    facts
        What its name says, by which `columns` and `where` may go as if by columns.
    optional
        Whether it may turn out to hold no trials: it was found in a folder, or among other sheets.
    """

    person: str
    facts: Mapping[str, str]
    optional: bool = False


def tables_in(
    sources: Sequence[PathLike], expect: Sequence[str], encoding: str | None, findings: Findings
) -> Iterator[tuple[Table, Origin]]:
    """Every table of every file: named files in the order given, and those of a folder by name."""
    files, others = _list_files(sources)
    names, results = {path.name for path in files}, []
    with progress.bar("Reading trials" if len(files) > 20 else "", len(files)) as advance:
        for (path, in_folder), origin in zip(files.items(), _origins(list(files)), strict=True):
            advance(1)
            try:
                tables = _collins_matrix(path) or read_tables(path, expect, encoding=encoding)
            except InputError as error:
                broken = _SURELY_TABLES.search(path.name) and not isinstance(error, EmptyTableError)
                if broken or not in_folder:
                    raise
                others.append(path)
                continue
            if tables[0].part_kind in ("sheet", "variable"):
                tables = alike(tables, set(map(fold, expect)))
            if in_folder and _made_from(tables[0], names - {path.name}):
                results.append(path.name)
                continue
            yield from _parts(tables, replace(origin, optional=in_folder or len(tables) > 1))
    if others:
        listed = listing([path.name for path in others], 10)
        findings.left_out(
            "files", f"Files that hold no table were left out ({len(others):,}): {listed}.", len(others)
        )
    if results:
        text = f"Results made from the other files were left out: {listing(results, 10)}."
        findings.left_out("files", text, len(results))


def _list_files(sources: Sequence[PathLike]) -> tuple[dict[Path, bool], list[Path]]:
    """Each file to read, once, with whether it was found in a folder; and the folders' other files."""
    found: dict[Path, tuple[Path, bool]] = {}
    others = []
    for source in map(Path, sources):
        if str(source).lower() == "collins2012" and not source.is_file():
            source = datasets.fetch("Expe1.mat")
        if not source.is_dir():
            found[source.resolve()] = source, False
            continue
        inside = {path: _may_hold_trials(path, source) for path in _inside(source)}
        if not any(inside.values()):
            raise InputError(f"{source}: The folder holds no tables.")
        others += [path for path, wanted in inside.items() if not wanted]
        for path in filter(inside.get, inside):
            found.setdefault(path.resolve(), (path, True))
    if not found:
        raise InputError("No trial files were given.")
    files = list(found.values())
    if all(_BIDS.match(path.name) for path, _ in files):
        files.sort(key=lambda file: _natural(file[0].name))
    return dict(files), others


def _inside(folder: Path) -> list[Path]:
    depth = len(folder.parts)
    paths = [
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts[depth:])
    ]
    return sorted(paths, key=lambda path: _natural(str(path)))


def _may_hold_trials(path: Path, folder: Path) -> bool:
    top = path.parts[len(folder.parts)]
    beside_bids = (
        top in ("derivatives", "sourcedata", "code") and (folder / "dataset_description.json").exists()
    )
    earlier = any(part.startswith(EARLIER) for part in path.parts[len(folder.parts) : -1])
    return not (beside_bids or earlier or _NO_DATA.match(path.name)) and bool(
        _ENDINGS.search(path.name) or is_table(path)
    )


def _natural(name: str) -> list[str | int]:
    """A sort key that puts run-2 before run-10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", name.lower()))]


def _made_from(table: Table, names: set[str]) -> bool:
    """Whether this is a table, such as `predict` writes, whose rows all came from files of these names."""
    if not {"source_file", "source_row"} <= table.columns.keys():
        return False
    sources = table.frame["source_file"].unique()
    return all(any(name in source for name in names) for source in sources)


def _origins(paths: Sequence[Path]) -> list[Origin]:
    """Read names such as sub-01_ses-2_task-a_events.tsv, p1_day2.csv and p1/data.csv."""
    stems = [_ENDINGS.sub("", path.name) for path in paths]
    folders = [path.absolute().parent for path in paths]
    homes = Counter(stem for stem, _ in set(zip(stems, folders, strict=True)))
    root = os.path.commonpath(folders) if max(homes.values()) > 1 else ""
    names = [
        (folder.relative_to(root) / stem).as_posix() if homes[stem] > 1 else stem
        for stem, folder in zip(stems, folders, strict=True)
    ]
    origins = []
    for stem, folder, (person, facts) in zip(stems, folders, _read_names(names), strict=True):
        if subject := _BIDS.match(stem):
            entities = dict(re.findall(r"_(ses|task|run)-([A-Za-z0-9]+)", stem))
            facts = {"source_file": stem} | {
                "session" if key == "ses" else key: entities[key] for key in entities
            }
            person = subject[1]
        origins.append(Origin(person, facts | {"source_folder": folder.name}))
    return origins


def _read_names(names: Sequence[str], fact: str = "source_file") -> list[tuple[str, dict[str, str]]]:
    """The person in each name of a file or sheet, and its session or block if the names differ in these."""
    found = [list(NUMBERED.finditer(name)) for name in names]
    if len({tuple(part[0] for part in parts) for parts in found}) == 1:
        return [(name, {fact: name}) for name in names]
    people = [NUMBERED.sub("", name).strip("/_- ") for name in names]
    named = len(set(people)) > 1 or re.search(r"\d", people[0])
    read = []
    for name, person, parts in zip(names, people, found, strict=True):
        facts = {role: part["number"] for part in parts for role in ("session", "block") if part[role]}
        for part in parts:
            facts |= {"session": part["word"]} if part["word"] else {}
        read.append((person if named else "", facts | {fact: name}))
    return read


def _parts(tables: Sequence[Table], origin: Origin) -> Iterator[tuple[Table, Origin]]:
    """A file's tables. Without ids, a sheet or a run is a person, and a stretch under a new header is not."""
    if len(tables) == 1 or tables[0].part_kind == "stretch":
        yield from ((table, origin) for table in tables)
    elif tables[0].part_kind == "run":
        screens = [
            pd.to_numeric(table.frame.get("trial_index", [np.nan]), errors="coerce") for table in tables
        ]
        # jsPsych may send one run in several pieces.
        people = np.cumsum([True, *(not later.min() > earlier.max() for earlier, later in pairwise(screens))])
        for table, person in zip(tables, people, strict=True):
            name = f"{origin.person}-{person}" if people[-1] > 1 else origin.person
            yield table, replace(origin, person=name, facts={**origin.facts, "source_file": name})
    else:
        sheets = _read_names([table.part for table in tables], "source_sheet")
        for table, (person, facts) in zip(tables, sheets, strict=True):
            name = f"{origin.person}/{person}" if person and origin.person else origin.person
            yield table, replace(origin, person=name, facts={**origin.facts, **facts})


def _collins_matrix(path: Path) -> list[Table]:
    """The trials of a MATLAB file in the layout in which Anne Collins publishes them, if it is one."""
    if path.suffix.lower() != ".mat":
        return []
    from scipy.io.matlab import MatReadError, loadmat

    try:
        with path.open("rb") as file:
            matrix = loadmat(file, variable_names=["expe_data"])["expe_data"]
        frame = pd.DataFrame({name: matrix[:, place] for name, place in _COLLINS_COLUMNS.items()})
    except (MatReadError, LookupError, NotImplementedError, OSError, TypeError, ValueError):
        return []
    if frame["outcome"].equals(frame["correct"]):
        del frame["outcome"]
    return [replace(read_table(frame), name=str(path))]
