"""What generation gives back, and the files that it becomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from inducta.characters.model.ink import RADIUS, SIZE, render
from inducta.characters.model.splines import lengths, resample
from inducta.characters.pen import format_strokes
from inducta.errors import InputError
from inducta.files import PathLike, replacing_in
from inducta.parallel import spread

MOST_DRAWINGS = 20_000
_ON_SHEET = 100
_ANIMATED = 9
_FRAMES = 30


def check_count(count: int) -> None:
    if not 1 <= count <= MOST_DRAWINGS:
        raise InputError(f"count must be from 1 to {MOST_DRAWINGS:,}; got {count:,}.")


def grid(
    images: Sequence[np.ndarray] | np.ndarray, columns: int | None = None, paper: int = 255
) -> Image.Image:
    """Ink images in ruled boxes, row by row; by default in a square."""
    columns = columns or int(np.ceil(np.sqrt(len(images))))
    pitch = SIZE + 1
    sheet = np.full((-(-len(images) // columns) * pitch + 1, columns * pitch + 1), 255, np.uint8)
    for i, ink in enumerate(images):
        top, left = i // columns * pitch, i % columns * pitch
        sheet[top : top + pitch + 1, left : left + pitch + 1] = np.pad(paper * ~ink, 1, constant_values=190)
    return Image.fromarray(sheet)


def stacked(above: Image.Image, below: Image.Image) -> Image.Image:
    """One picture centred over another."""
    width = max(above.width, below.width)
    sheet = Image.new("L", (width, above.height + 16 + below.height), 255)
    sheet.paste(above, ((width - above.width) // 2, 0))
    sheet.paste(below, ((width - below.width) // 2, above.height + 16))
    return sheet


def to_svg(strokes: Sequence[np.ndarray]) -> str:
    """A drawing as SVG: one path for each stroke, in the order and direction of the pen."""
    paths = ["L".join(f"{x:.2f} {y:.2f}" for x, y in [stroke[0], *stroke.tolist()]) for stroke in strokes]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-0.5 -0.5 {SIZE} {SIZE}" width="{SIZE}" '
        f'height="{SIZE}" fill="none" stroke="black" stroke-width="{2 * RADIUS:g}" stroke-linecap="round" '
        'stroke-linejoin="round">\n' + "".join(f'<path d="M{path}"/>\n' for path in paths) + "</svg>\n"
    )


@dataclass(frozen=True, eq=False, repr=False)
class Drawings:
    """Characters that the model drew.

    Attributes
    ----------
    strokes : list of list of ndarray
        For each drawing, its pen paths of (column, row) points.
    images : ndarray, (drawings, 105, 105)
        True where there is ink.
    given : list of ndarray
        The images that the model was shown, if any.
    """

    strokes: list[list[np.ndarray]]
    images: np.ndarray
    given: list[np.ndarray]

    def __len__(self) -> int:
        return len(self.strokes)

    def __repr__(self) -> str:
        return f"<{len(self)} drawings>"

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.sheet().save(picture, "png")
        return picture.getvalue()

    def sheet(self) -> Image.Image:
        """The first hundred drawings, under what the model was shown, on grey."""
        drawn = grid(self.images[:_ON_SHEET])
        return stacked(grid(self.given[:20], min(len(self.given), 5), 232), drawn) if self.given else drawn

    def frames(self) -> list[Image.Image]:
        """An animation of the pen making the first nine drawings."""
        drawings = [[resample(stroke) for stroke in strokes] for strokes in self.strokes[:_ANIMATED]]
        longest = max(sum(lengths(stroke) + 12 for stroke in strokes) for strokes in drawings)
        return [
            grid([render(_begun(strokes, distance)) for strokes in drawings])
            for distance in np.linspace(0, longest, _FRAMES)
        ]

    def write(self, folder: PathLike, *, jobs: int | None = None) -> None:
        """Write each drawing as sample-N.png, .svg and .txt (pen data), with sheet.png and drawing.gif.

        Samples that are left over from an earlier run are set aside, so that the folder never mixes two.
        """
        names = [f"sample-{i:0{max(3, len(str(len(self))))}}" for i in range(1, len(self) + 1)]
        with replacing_in(folder, "drawings") as scratch:
            samples = list(zip([scratch / name for name in names], self.strokes, self.images, strict=True))
            many = len(self) > 5000  # enough to pay for starting processes
            list(spread(_write_sample, samples, jobs=jobs if many else 1, processes=True, label="Writing"))
            self.sheet().save(scratch / "sheet.png")
            first, *rest = self.frames()
            pauses = [70] * len(rest) + [1500]
            first.save(scratch / "drawing.gif", save_all=True, append_images=rest, duration=pauses, loop=0)


def _write_sample(sample: tuple[Path, list[np.ndarray], np.ndarray]) -> None:
    path, strokes, ink = sample
    Image.fromarray(~ink).save(path.with_suffix(".png"))
    path.with_suffix(".svg").write_text(to_svg(strokes), "utf-8")
    path.with_suffix(".txt").write_text(format_strokes(strokes), "utf-8")


def _begun(strokes: list[np.ndarray], distance: float) -> list[np.ndarray]:
    """What is drawn once the pen has gone so far, with a pause between strokes. Points are a pixel apart."""
    starts = np.cumsum([0] + [len(stroke) + 10 for stroke in strokes[:-1]])
    return [
        stroke[: int(distance - start) + 1]
        for stroke, start in zip(strokes, starts, strict=True)
        if start <= distance
    ]
