"""Taking the printed lines of ruled and squared paper away from under the ink.

A line is ruling if it runs on past the writing, as no stroke does. Its own darkness is then subtracted, so
that a stroke which crosses it or runs along it remains.
"""

import numpy as np
from scipy import ndimage
from skimage.segmentation import clear_border

from inducta.characters.pictures.lines import MANY, Line, all_along, band_of, pen_width, trace
from inducta.characters.pictures.windows import closed, greatest


def without_ruling(
    contrast: np.ndarray, page: np.ndarray, floor: float, *, sheet: bool = False
) -> tuple[np.ndarray, float]:
    """The contrast with the paper's lines taken away, and their darkness, which is 0 if there are none.

    `page` is False on the desk around it, and `floor` is the least contrast that stands out from the grain.
    """
    darkest = contrast.max()
    # Among only a few marks, a stroke may be as long as a printed line.
    crowded = sheet and ndimage.label(contrast > 0.5 * darkest)[1] > 6
    lines = [line for steep in (False, True) for line in trace(contrast, page, steep, floor, crowded)]
    ruling = [line for line in lines if _runs_on(line, lines, contrast.shape, darkest, crowded)]
    if not ruling:
        return contrast, 0
    rest = _erased(contrast, ruling)
    printed = [line for line in ruling if crowded or _is_printed(line, ruling, rest)]
    if not printed:
        return contrast, 0
    if len(printed) < len(ruling):
        rest = _erased(contrast, printed)
    # A line as dark as the pen takes a piece out of each stroke that crosses it.
    mended = closed(rest, int(np.median([line.width for line in printed])) + 2)
    return np.minimum(contrast, mended), float(np.median([line.darkness for line in printed]))


def _runs_on(line: Line, lines: list[Line], shape: tuple[int, ...], darkest: float, crowded: bool) -> bool:
    """Whether a line runs from rim to rim or, if it fades or the page ends first, is like others that do."""
    if line.rims == 2 or (crowded and len(line.rows) > 0.6 * max(shape)):
        return True
    alike = [other for other in lines if line.parallel(other) and 0.5 < line.darkness / other.darkness < 1.5]
    if line.rims and any(other.rims == 2 for other in alike):
        return True
    # The stems of a row of letters are parallel too, and may be half as high as its picture.
    across = shape[not line.steep] if line.darkness < 0.5 * darkest else max(shape)
    long = [other for other in alike if len(other.rows) > 0.5 * across]
    return line in long and len(long) >= MANY


def _is_printed(line: Line, lines: list[Line], rest: np.ndarray) -> bool:
    """Whether a line is the paper's, and not the stroke of a character that was cropped to its ink."""
    fellows = sum(map(line.parallel, lines))
    if fellows >= MANY or line.darkness < 0.75 * rest.max():
        return True
    # It is as dark as the pen, so something else must be written, clear of the rim.
    writing = clear_border(greatest(rest > 0.4 * line.darkness, 1)) & (rest > 0.4 * line.darkness)
    spans = writing.any(axis=0).mean(), writing.any(axis=1).mean()
    thinner = max(spans) > 0.2 and line.width < 0.8 * pen_width(writing)
    return bool(thinner or (fellows > 1 and min(spans) > 0.15))


def _erased(contrast: np.ndarray, lines: list[Line]) -> np.ndarray:
    """Subtract from along each line the most that it shows where nothing is written on it."""
    rest = contrast.copy()
    for line in lines:
        picture = rest.T if line.steep else rest
        place = band_of(line.rows, int(line.width) + 2, len(picture)), line.columns
        band = picture[place]
        shadow = band.min(axis=0)
        amounts = (band - shadow).sum(axis=0)
        bare = amounts <= 1.3 * all_along(amounts)
        own = np.quantile((band - shadow)[:, bare], 0.97, axis=1)[:, None]
        own = np.minimum(own, 1.6 * line.darkness)
        picture[place] = np.maximum(band - own, 0) / np.maximum(1 - own, 0.5)
    return rest
