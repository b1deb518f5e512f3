"""Fitting one character's ink to Omniglot's canvas, and to its pen."""

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.morphology import skeletonize

from inducta.characters.pictures.opening import resized
from inducta.errors import InputError

SIDE = 105
MAX_LENGTH = 10  # of the line, in widths of the character; Omniglot's are under 6
ADVICE = "Crop it to one, or cut it up with `inducta characters split` (in Python, `characters.split`)."

_PEN = 5.5  # Omniglot's ink for each pixel of its skeleton; the line itself is 5 pixels wide
_THINNEST, _THICKEST = 4.5, 7.15  # pens outside this range are redrawn


def line_of(ink: np.ndarray) -> tuple[np.ndarray, float]:
    """The ink's skeleton, and the width of the pen."""
    skeleton = skeletonize(ink)
    return skeleton, float(ink.sum() / max(skeleton.sum(), 1))


def box_of(ink: np.ndarray) -> tuple[slice, ...]:
    return ndimage.find_objects(ink.view(np.uint8))[0]


def on_canvas(ink: np.ndarray, *, framed: bool = True) -> np.ndarray:
    """Scale the character to the canvas, and give it Omniglot's pen.

    If the array is the character's own frame, and like Omniglot's, the character keeps its place in it.
    """
    box = box_of(ink)
    size = max(ink[box].shape)
    skeleton, pen = line_of(np.pad(ink[box], 1))
    if skeleton.sum() > MAX_LENGTH * size:
        raise InputError(
            f"is too complex to be one character: its lines are {skeleton.sum() / size:.0f} times as long as "
            f"it is wide, and the limit is {MAX_LENGTH}. {ADVICE}"
        )

    def usual(scale: float) -> bool:
        return _THINNEST <= pen * scale <= _THICKEST

    if framed and ink.shape == (SIDE, SIDE) and pen >= _THINNEST:
        # Filled loops raise the ink for each pixel of line, so the pen is judged by the thinner parts.
        depths = ndimage.distance_transform_edt(np.pad(ink[box], 1))[skeleton]
        if usual(1) or np.quantile(depths, 0.25) <= 3:
            return ink
    scale, centre = SIDE / max(ink.shape), np.array(ink.shape) / 2
    if not (
        framed
        and ink.shape[0] == ink.shape[1]
        and 35 <= size * scale <= 96
        and (usual(scale) or ink.shape[0] % SIDE == 0)
    ):
        scale = _PEN / pen if 35 <= size * _PEN / pen <= 96 else np.clip(_PEN / pen, 60 / size, 80 / size)
        centre = np.array([(span.start + span.stop) / 2 for span in box])
    corner = centre - SIDE / 2 / scale
    if usual(scale):
        return _window(ink, corner, scale, SIDE) >= 0.5
    fine = 3  # thin on a finer grid than the canvas, so that the new line is smooth
    large, width = _window(ink, corner, scale * fine, SIDE * fine), pen * scale * fine
    # Rounding a thick line's corners keeps spurs off its skeleton; widening a hairline keeps it whole.
    solid = (
        ndimage.gaussian_filter(large, width / 8) > 0.45
        if width > 8
        else ndimage.binary_dilation(large > 0.1)
    )
    from_line = ndimage.distance_transform_edt(~skeletonize(solid)) / fine
    redrawn = from_line <= 2.3
    if _PEN < pen * scale < 2 * _PEN:  # paring the line down keeps more of its shape than redrawing does
        pared = ndimage.distance_transform_edt(large > 0.5) / fine > (pen * scale - _PEN) / 2
        redrawn = pared | (from_line <= 1)
    return resized(redrawn, (SIDE, SIDE), Image.Resampling.BOX) >= 0.5


def _window(ink: np.ndarray, corner: np.ndarray, scale: float, side: int) -> np.ndarray:
    """The square of `side` pixels that starts at `corner` of the ink, enlarged by `scale`."""
    (top, left), span = corner, side / scale
    whole = int(np.floor(left)), int(np.floor(top)), int(left + span) + 2, int(top + span) + 2
    image = Image.fromarray(ink.view(np.uint8) * np.uint8(255)).crop(whole)
    box = left % 1, top % 1, left % 1 + span, top % 1 + span
    return np.asarray(image.resize((side, side), Image.Resampling.BILINEAR, box), np.float32) / 255
