"""Which files to read, and whose they are."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from inducta import datasets
from inducta.errors import InputError
from inducta.files import PathLike
from inducta.tables import Table, read_table

_ENDINGS = re.compile(r"\.(csv|tsv|txt|xlsx|xls|ods|json|jsonl|ndjson)(\.gz)?$", re.IGNORECASE)
_BIDS = re.compile(r"(sub-[A-Za-z0-9]+)_(?:ses|task|run)-")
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
    "rt": 13,
}


@dataclass(frozen=True)
class File:
    """A file to read. `participant` stands in if it has no such column; `in_folder` if nobody named it."""

    path: Path
    participant: str
    in_folder: bool

    def read(self, expect: Iterable[str]) -> Table:
        if self.path.suffix.lower() == ".mat":
            return Table(read_table(_collins_matrix(self.path)).frame, str(self.path))
        return read_table(self.path, expect)


def list_files(sources: Sequence[PathLike]) -> list[File]:
    """Each file once: named ones in the order given, and those of a folder or a BIDS study by name."""
    found: dict[Path, tuple[Path, bool]] = {}
    for source in map(Path, sources):
        if str(source).lower() == "collins2012" and not source.is_file():
            source = datasets.fetch("Expe1.mat")
        for path in _inside(source) if source.is_dir() else [source]:
            found.setdefault(path.resolve(), (path, path != source))
    if not found:
        raise InputError("No trial files were given.")
    files = list(found.values())
    if all(_BIDS.match(path.name) for path, _ in files):
        files.sort(key=lambda file: _natural(file[0].name))
    names = _participants([path for path, _ in files])
    return [File(path, name, in_folder) for (path, in_folder), name in zip(files, names, strict=True)]


def _inside(folder: Path) -> list[Path]:
    paths = [
        path
        for path in folder.rglob("*")
        if _ENDINGS.search(path.name)
        and path.is_file()
        and not path.name.lower().startswith(("readme", "license", "licence"))
        and not any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
    ]
    if not paths:
        raise InputError(f"{folder}: The folder holds no CSV, TSV, text, spreadsheet or JSON files.")
    return sorted(paths, key=lambda path: _natural(str(path)))


def _natural(name: str) -> list[str | int]:
    """A sort key that puts run-2 before run-10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", name.lower()))]


def _participants(paths: Sequence[Path]) -> list[str]:
    """A BIDS subject, or else the file's name, with its folders if another folder has the same name."""
    stems = [_ENDINGS.sub("", path.name) for path in paths]
    folders = [path.absolute().parent for path in paths]
    homes = Counter(stem for stem, _ in set(zip(stems, folders, strict=True)))
    root = os.path.commonpath(folders) if max(homes.values()) > 1 else ""
    names = []
    for stem, folder in zip(stems, folders, strict=True):
        if subject := _BIDS.match(stem):
            names.append(subject[1])
        else:
            names.append((folder.relative_to(root) / stem).as_posix() if homes[stem] > 1 else stem)
    return names


def _collins_matrix(path: Path) -> pd.DataFrame:
    """The trials of Collins & Frank (2012), as the first author published them."""
    from scipy.io.matlab import MatReadError, loadmat

    try:
        with path.open("rb") as file:
            matrix = loadmat(file, variable_names=["expe_data"])["expe_data"]
        return pd.DataFrame({name: matrix[:, place] for name, place in _COLLINS_COLUMNS.items()})
    except (MatReadError, LookupError, NotImplementedError, TypeError, ValueError):
        raise InputError(
            f"{path}: The only MATLAB layout that can be read is that of Collins & Frank's Expe1.mat. "
            "Save other data as CSV, with writetable."
        ) from None
