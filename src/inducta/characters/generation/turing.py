"""A visual Turing test (Lake et al. 2015): can judges tell the model's drawings from people's?"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from inducta.characters import omniglot
from inducta.characters.generation.drawings import grid, stacked
from inducta.characters.generation.examples import generate
from inducta.characters.generation.inventing import invent
from inducta.characters.model.ink import render
from inducta.characters.model.library import Library, load_library
from inducta.characters.pen import pen_data
from inducta.errors import InputError, unknown
from inducta.files import PathLike, replacing_in
from inducta.parallel import spread
from inducta.tables import write_table

TASKS = ("examples", "alphabet", "free")
MOST_SHEETS = 500
_SHOWN = {"examples": 1, "alphabet": 10, "free": 0}  # people's drawings above the two grids


@dataclass(frozen=True, eq=False)
class TuringTest:
    """The `sheets` that judges see, and the `key`, which says whether grid A or B is the machine's."""

    sheets: list[Image.Image]
    key: pd.DataFrame

    def write(self, folder: PathLike) -> None:
        """Write key.csv, and beside it a folder `judges` with the sheets and a blank answers.csv."""
        check_no_test(folder)
        with replacing_in(folder, "turing test") as scratch:
            write_table(self.key, scratch / "key.csv")
            write_table(self.key[["sheet"]].assign(machine=""), scratch / "judges" / "answers.csv")
            for number, sheet in zip(self.key["sheet"], self.sheets, strict=True):
                sheet.save(scratch / "judges" / f"sheet-{number:03}.png")


def check_no_test(folder: PathLike) -> None:
    """Refuse a folder that holds a test, whose judges may be at work."""
    if (Path(folder) / "key.csv").exists():
        raise InputError(f"{folder} already holds a test, whose key would be lost. Choose another folder.")


def turing_test(
    sheets: int = 20,
    *,
    task: str = "examples",
    source: PathLike | None = None,
    alphabets: Iterable[str] | None = None,
    library: PathLike | Library | None = None,
    lesion: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> TuringTest:
    """Make sheets of nine drawings by people beside nine by the model, all inked by the same pen.

    Parameters
    ----------
    sheets
        How many to make.
    task
        ``"examples"``: more drawings of one character. ``"alphabet"``: more characters of an alphabet, of
        which ten are shown. ``"free"``: any characters. In the last two, people's are real, not invented.
    source, alphabets
        People's pen data. By default, the Omniglot alphabets that the shipped library never saw.
    library, lesion
        A library or its file, if not the one shipped, and one of `LESIONS` to take from it.
    seed, jobs
        The seed, and how many cores to use.

    Returns
    -------
    TuringTest
        Whose `write` saves the sheets for the judges, and the key.

    Examples
    --------
    The model's own drawings stand in for people's here.

    >>> from inducta.characters import generate, invent
    >>> for name, ink in zip("ab", invent(count=2).images):
    ...     generate(ink, 10).write(f"pen/{name}")
    >>> turing_test(2, source="pen", jobs=1).key["sheet"].tolist()
    [1, 2]
    """
    if task not in TASKS:
        raise unknown("task", task, TASKS)
    if not 1 <= sheets <= MOST_SHEETS:
        raise InputError(f"sheets must be from 1 to {MOST_SHEETS}; got {sheets}.")
    loaded, rng = load_library(library, lesion), np.random.default_rng(seed)
    groups: dict[str, dict[str, list[list[np.ndarray]]]] = defaultdict(lambda: defaultdict(list))
    for drawing in pen_data(source, alphabets or (None if source else omniglot.TEST)):
        group = {"examples": drawing.character, "alphabet": drawing.alphabet, "free": "any"}[task]
        groups[group][drawing.name if task == "examples" else drawing.character].append(drawing.strokes)
    needed = _SHOWN[task] + 9
    if not (names := [name for name, members in groups.items() if len(members) >= needed]):
        what = "drawings of one character" if task == "examples" else "characters"
        raise InputError(f"A sheet needs {needed} {what}, and {source or 'Omniglot'} has too few.")

    def make(item: tuple[str, str, np.random.Generator]) -> Image.Image:
        name, machine, rng = item
        members = list(groups[name].values())
        chosen = [members[i] for i in rng.permutation(len(members))[:needed]]
        inks = [render(drawings[rng.integers(len(drawings))]) for drawings in chosen]
        human, shown, own_seed = inks[:9], inks[9:], int(rng.integers(2**31))
        if task == "examples":
            made = generate(shown[0], library=loaded, seed=own_seed)
        else:
            made = invent(shown, library=loaded, seed=own_seed, jobs=1)
        return _sheet(shown, *((made.images, human) if machine == "A" else (human, made.images)))

    key = pd.DataFrame(
        {
            "sheet": np.arange(1, sheets + 1),
            "machine": rng.permutation(np.resize(rng.permutation(["A", "B"]), sheets)),
            "source": np.resize(rng.permutation(names), sheets),
        }
    )
    items = list(zip(key["source"], key["machine"], rng.spawn(sheets), strict=True))
    pictures = list(spread(make, items, jobs=jobs, label="Drawing sheets"))
    return TuringTest(pictures, key.assign(task=task, lesion=loaded.lesion or "none"))


def _sheet(shown: list[np.ndarray], *sides: np.ndarray | list[np.ndarray]) -> Image.Image:
    grids = [grid(side) for side in sides]
    side = grids[0].width
    sheet = Image.new("L", (2 * side + 80, side + 80), 255)
    pen = ImageDraw.Draw(sheet)
    for left, name, drawings in zip((20, side + 60), "AB", grids, strict=True):
        sheet.paste(drawings, (left, 32))
        pen.text((left + side / 2, 16), name, fill=0, anchor="mm", font_size=22)
    pen.text((side + 40, side + 56), "Which grid did a machine draw?", fill=0, anchor="mm", font_size=18)
    return stacked(grid(shown, min(len(shown), 5), 232), sheet) if shown else sheet
