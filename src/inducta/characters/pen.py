"""Pen data in Omniglot's text format.

A file has a ``START`` line, then an ``x,y,t`` line for each point, with ``BREAK`` after each stroke. x runs
right and y up, so the canvas has y from 0 down to -105. Inside Inducta a point is (column, row) = (x, -y).
"""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from inducta import datasets, progress
from inducta.characters.model.ink import SIZE
from inducta.errors import InputError, unknown
from inducta.files import PathLike
from inducta.tables.text import decode

MOST_BYTES = 1_000_000  # in one drawing; Omniglot's largest has 80,000
MOST_DRAWINGS = 200_000
_FARTHEST = 1e6
_MILLISECONDS_A_POINT = 15  # Omniglot's median


@dataclass(frozen=True, eq=False)
class Drawing:
    """One person's drawing of a character. `name` is ``alphabet/character/file``."""

    name: str
    strokes: list[np.ndarray]

    @property
    def alphabet(self) -> str:
        return self.name.split("/")[0]

    @property
    def character(self) -> str:
        """``alphabet/character``, which all drawings of the character share."""
        return self.name.rpartition("/")[0]


def parse_strokes(text: str, name: str = "the pen data") -> list[np.ndarray]:
    """The strokes in one file's text, each an (n, 2) array of (column, row). Times are not used."""
    strokes: list[list[tuple[float, float]]] = [[]]
    for number, line in enumerate(text.splitlines(), 1):
        cells = line.split(",")
        try:
            x, y, _ = map(float, cells)
        except ValueError:
            word = line.strip(" \t,;\"'").upper()
            if word in ("START", "BREAK"):
                strokes.append([])
            if word in ("START", "BREAK", ""):
                continue
            x, y = _point(line, f"{name}, line {number}")
        if not (abs(x) < _FARTHEST and abs(y) < _FARTHEST):
            raise InputError(f"{name}, line {number}: {line.strip()[:60]!r} is not a point on any canvas.")
        strokes[-1].append((x, -y))
    if not any(strokes):
        raise InputError(f"{name} has no pen points. It should hold START, lines of x,y,t and BREAK.")
    return [np.array(stroke) for stroke in strokes if stroke]


def _point(line: str, where: str) -> tuple[float, float]:
    """A point without a time, or with another separator, beside which a comma is a decimal mark."""
    bare = line.replace('"', "").strip(" \t,;")
    cells = re.split(r"\s*[;\t]\s*" if re.search(r"[;\t]", bare) else r"\s*,\s+|\s+,?\s*", bare)
    try:
        numbers = [float(cell.replace(",", ".")) for cell in (cells if cells[1:] else bare.split(","))]
    except ValueError:
        numbers = []
    if len(numbers) not in (2, 3):
        raise InputError(f"{where}: expected START, BREAK or x,y,t, but found {line.strip()[:60]!r}.")
    return numbers[0], numbers[1]


def format_strokes(strokes: Sequence[np.ndarray]) -> str:
    """Strokes as a pen file. The times are nominal: a steady rate, and a pause between strokes."""
    lines, time = ["START"], 0
    for stroke in strokes:
        lines += [
            f"{x:.3f},{-y:.3f},{time + i * _MILLISECONDS_A_POINT}" for i, (x, y) in enumerate(stroke.tolist())
        ]
        lines.append("BREAK")
        time += (len(stroke) + 20) * _MILLISECONDS_A_POINT
    return "\n".join(lines) + "\n"


def read_drawings(source: PathLike, alphabets: Iterable[str] | None = None) -> list[Drawing]:
    """The drawings in a folder or zip file laid out as ``alphabet/character/drawing.txt``, sorted by name.

    Without the first level, all the characters belong to one alphabet that is named after `source`.

    Parameters
    ----------
    source
        The folder or zip file.
    alphabets
        The names of those to read; all by default.

    Returns
    -------
    list of Drawing
        Each with its `name` and pen `strokes`.

    Examples
    --------
    >>> Path("pen/dash").mkdir(parents=True)
    >>> _ = Path("pen/dash/ann.txt").write_text("START\\n20,-50\\n80,-50\\nBREAK\\n")
    >>> len(read_drawings("pen")[0].strokes)
    1
    """
    source = Path(source)
    try:
        with progress.bar("Reading pen data"):
            return list(_drawings(source, alphabets))
    except (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise InputError(f"{source} cannot be read as a folder or a zip file: {error}") from None


def pen_data(source: PathLike | None, alphabets: Iterable[str] | None) -> list[Drawing]:
    """The drawings in `source`, or else Omniglot's. A set made on another canvas is scaled to this one."""
    drawings = read_drawings(
        datasets.fetch("strokes_background.zip") if source is None else source, alphabets
    )
    points = [np.concatenate(drawing.strokes) for drawing in drawings]
    low = np.quantile([each.min(axis=0) for each in points], 0.05, axis=0)
    high = np.quantile([each.max(axis=0) for each in points], 0.95, axis=0)
    if low.min() >= 0 and high.max() <= SIZE and (high - low).max() > SIZE / 3:
        return drawings
    scale = 0.85 * SIZE / max((high - low).max(), 1e-9)
    return [
        Drawing(drawing.name, [(stroke - (low + high) / 2) * scale + SIZE / 2 for stroke in drawing.strokes])
        for drawing in drawings
    ]


def _drawings(source: Path, alphabets: Iterable[str] | None) -> Iterator[Drawing]:
    if source.is_dir():
        paths = [path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()]
        for name, path in _chosen(paths, source, alphabets):
            with (source / path).open("rb") as file:
                yield _drawing(name, file.read(MOST_BYTES + 1), str(source / path))
    else:
        with zipfile.ZipFile(source) as archive:
            for name, path in _chosen(archive.namelist(), source, alphabets):
                with archive.open(path) as member:
                    yield _drawing(name, member.read(MOST_BYTES + 1), f"{source}: {path}")


def _chosen(paths: list[str], source: Path, alphabets: Iterable[str] | None) -> list[tuple[str, str]]:
    """Each wanted drawing's name and path. A file outside any character's folder is not a drawing."""
    found = []
    for path in paths:
        parts = PurePosixPath(path.replace("\\", "/")).parts
        hidden = any(part.startswith((".", "__MACOSX")) for part in parts)
        if len(parts) > 1 and path.lower().endswith(".txt") and not hidden:
            found.append(((source.resolve().stem, *parts), path))
    depth = int(np.median([len(parts) for parts, _ in found] or [0]))
    named = sorted(("/".join(parts[-3:])[:-4], path) for parts, path in found if len(parts) >= depth)
    if not named:
        raise InputError(f"{source} has no pen files laid out as alphabet/character/drawing.txt.")
    if alphabets is not None:
        present, wanted = {name.split("/")[0] for name, _ in named}, set(alphabets)
        if missing := wanted - present:
            raise unknown("alphabet", min(missing), sorted(present))
        named = [(name, path) for name, path in named if name.split("/")[0] in wanted]
    if len(named) > MOST_DRAWINGS:
        raise InputError(f"{source} has {len(named):,} drawings, and the limit is {MOST_DRAWINGS:,}.")
    return named


def _drawing(name: str, content: bytes, where: str) -> Drawing:
    if len(content) > MOST_BYTES:
        raise InputError(f"{where} is over {MOST_BYTES:,} bytes, far more than one drawing needs.")
    try:
        text = decode(content)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    return Drawing(name, parse_strokes(text, where))
