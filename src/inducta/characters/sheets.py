"""`split`: a photographed page of separate characters, cut into single ones."""

from __future__ import annotations

from dataclasses import dataclass
from io import BytesIO

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from inducta.characters.images import naming
from inducta.characters.pictures.canvas import on_canvas
from inducta.characters.pictures.grouping import Group, characters_of, in_rows, marks_of, usual_size
from inducta.characters.pictures.lines import pen_width
from inducta.characters.pictures.opening import Picture, grey_of
from inducta.characters.pictures.paper import BLANK, ink_of
from inducta.errors import InputError
from inducta.files import PathLike, replacing_in

MOST_MARKS = 3000
_WORKING_SIDE = 2100
_INK, _LEFT_OUT, _BOX = (0, 114, 178), (204, 60, 140), (213, 94, 0)


@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    """The characters of a page, in reading order.

    Attributes
    ----------
    images : ndarray, (characters, 105, 105)
        Each one's ink, as `read_image` would give it.
    table : DataFrame
        Each one's `character` (its number, from 1), its `row`, and its box: `left`, `top`, `right` and
        `bottom`, as shares of the picture's width and height.
    picture : Image
        The page, with each character in blue in a numbered box, and marks that were left out in pink.
    """

    images: np.ndarray
    table: pd.DataFrame
    picture: Image.Image

    def __len__(self) -> int:
        return len(self.images)

    def __repr__(self) -> str:
        rows = " + ".join(map(str, self.table.groupby("row").size()))
        return f"<Sheet of {len(self)} characters, by row: {rows}>"

    def _repr_png_(self) -> bytes:
        file = BytesIO()
        self.picture.save(file, "png")
        return file.getvalue()

    def write(self, folder: PathLike) -> None:
        """Write character-001.png and so on, and found/sheet.jpg, which shows where each was.

        That has a folder of its own, so that `folder` can be given to `classify` as it is.
        """
        with replacing_in(folder, "sheet") as scratch:
            for number, ink in enumerate(self.images, 1):
                Image.fromarray(~ink).save(scratch / f"character-{number:0{max(3, len(str(len(self))))}}.png")
            (scratch / "found").mkdir()
            self.picture.save(scratch / "found" / "sheet.jpg", quality=90)


def split(sheet: Picture) -> Sheet:
    """Cut a picture of separate characters into single ones, row by row and from left to right.

    Parameters
    ----------
    sheet
        A file, an array or a Pillow image. The paper may be ruled or squared. The gaps between characters
        should be at least twice those within one.

    Returns
    -------
    Sheet
        Its `images` can be given to `classify`, and it shows as a picture in a notebook.

    Examples
    --------
    >>> from PIL import Image, ImageDraw
    >>> page = Image.new("L", (600, 300), "white")
    >>> ImageDraw.Draw(page).line([(70, 60), (70, 240), (200, 240)], "black", width=12)
    >>> ImageDraw.Draw(page).line([(380, 60), (450, 240), (520, 60)], "black", width=12)
    >>> len(split(page).images)
    2
    """
    with naming(sheet):
        grey = grey_of(sheet, _WORKING_SIDE)
        ink = ink_of(grey, sheet=True)
        rows = in_rows(_characters(ink))
        found = [character for row in rows for character in row]
        images = np.array([on_canvas(_cut_out(character), framed=False) for character in found])
    boxes = np.array([(character.box / grey.shape)[:, ::-1].ravel() for character in found])
    table = pd.DataFrame(boxes.round(4), columns=["left", "top", "right", "bottom"])
    table.insert(0, "character", np.arange(1, len(found) + 1))
    table.insert(1, "row", [number for number, row in enumerate(rows, 1) for _ in row])
    return Sheet(images, table, _drawn(grey, ink, found))


def _characters(ink: np.ndarray) -> list[Group]:
    """The characters in a page's ink, without specks and without the edges of the page."""
    pen = pen_width(ink)
    marks = [mark for mark in marks_of(ink) if len(mark.pixels) >= max(0.3 * pen**2, 3)]
    if len(marks) > MOST_MARKS:
        raise InputError(f"has {len(marks):,} separate marks, and the limit for a sheet is {MOST_MARKS:,}.")
    if not marks:
        raise InputError(BLANK)
    inside = [mark for mark in marks if not mark.touches_rim(ink.shape)]
    size = usual_size(inside or marks)
    if size < 3 * pen and len(marks) > 100:
        raise InputError(
            "shows mostly dots or specks, which cannot be told from the writing. Try a darker pen."
        )
    groups = characters_of([mark for mark in marks if not _is_line(mark, size, pen)])
    return [group for group in groups if group.size > 0.25 * size]


def _is_line(mark: Group, size: float, pen: float) -> bool:
    """Whether a mark is a frame or an underlining: far too long for a character, or long and straight."""
    straight = np.linalg.eigvalsh(np.cov(mark.pixels.T))[0] < pen**2 / 4
    return mark.size > (1.6 if straight else 4) * size


def _cut_out(character: Group) -> np.ndarray:
    ink = np.zeros(character.box[1] - character.box[0], bool)
    ink[*(character.pixels - character.box[0]).T] = True
    return ink


def _drawn(grey: np.ndarray, ink: np.ndarray, characters: list[Group]) -> Image.Image:
    page = np.repeat((255 * (0.3 + 0.7 * grey)).astype(np.uint8)[..., None], 3, axis=2)
    page[ink] = _LEFT_OUT
    for character in characters:
        page[*character.pixels.T] = _INK
    picture, size = Image.fromarray(page), usual_size(characters)
    draw, margin = ImageDraw.Draw(picture), 2 + size / 20
    for number, character in enumerate(characters, 1):
        (top, left), (bottom, right) = character.box + np.c_[[-margin, margin]]
        draw.rectangle((left, top, right, bottom), outline=_BOX, width=1 + int(size / 60))
        height = max(11, size / 4)
        corner = max(left, 0), max(top - height - 2, 0)
        draw.text(corner, str(number), _BOX, font_size=height, stroke_width=2, stroke_fill="white")
    return picture
