"""The marks in a picture of one character: dropping litter, and refusing a picture of several."""

import numpy as np
from scipy import ndimage

from inducta.characters.pictures.canvas import ADVICE, SIDE, box_of, line_of
from inducta.characters.pictures.grouping import Group, characters_of, marks_of
from inducta.characters.pictures.lines import pen_width
from inducta.characters.pictures.paper import BLANK, TOUCHING
from inducta.errors import InputError

MAX_PARTS = 24  # separate marks in one character
_MOST_GROUPED = 300  # marks; more are not worth sorting into characters


def one_character(ink: np.ndarray) -> np.ndarray:
    """The ink without litter, or the edges of neighbours that a crop has cut through."""
    ink, count = _without_litter(ink)
    # Omniglot's canvas holds one character, however far apart its marks are.
    if 1 < count <= _MOST_GROUPED and not (ink.shape == (SIDE, SIDE) and pen_width(ink) >= 5):
        groups = characters_of(marks_of(ink))
        largest = max(groups, key=lambda group: group.size)
        for group in [each for each in groups if each.touches_rim(ink.shape)]:
            if not largest.touches_rim(ink.shape) and len(group.pixels) < 0.5 * len(largest.pixels):
                ink[*group.pixels.T] = False
                groups.remove(group)
        if _are_several(groups, pen_width(ink)):
            raise InputError(f"shows several characters. {ADVICE}")
    if count > MAX_PARTS:
        raise InputError(
            f"is too complex to be one character: it has {count} separate marks, and the limit is "
            f"{MAX_PARTS}. {ADVICE}"
        )
    return ink


def _are_several(groups: list[Group], pen: float) -> bool:
    """Whether groups of a like size are spread further than the parts of one character are."""
    size = max(group.size for group in groups)
    boxes = np.array([group.box for group in groups if group.size > max(0.4 * size, 3.5 * pen)])
    if len(boxes) < 2:
        return False
    height, width = np.ptp(boxes.reshape(-1, 2), axis=0)
    in_a_row = width > max(1.8 * size, 1.6 * height) if len(boxes) == 2 else width > 1.4 * max(size, height)
    return bool(in_a_row or max(height, width) > 2.4 * size)


def _page_edges(parts: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """Which marks are the page's edge or a shadow: strips along the picture's rim, and fat wedges on it."""
    rim = np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]])
    contact = np.bincount(rim, minlength=len(areas) + 1)[1:]
    inside = np.append(False, (contact == 0) & (areas > 0.02 * areas.max()))[parts]
    if not (contact.any() and inside.any()) or np.any(
        np.array(inside[box_of(inside)].shape) > 0.8 * np.array(parts.shape)
    ):
        return np.zeros(len(areas), bool)
    depth = ndimage.distance_transform_cdt(np.pad(parts, 1))[1:-1, 1:-1]
    fat = np.isin(np.arange(1, len(areas) + 1), parts[depth > 1.5 * depth[inside].max() + 1])
    line = line_of(inside)[0].sum()
    return (contact > 0) & (fat | (contact > 0.7 * min(parts.shape))) & (line > min(parts.shape) / 6)


def _without_litter(ink: np.ndarray) -> tuple[np.ndarray, int]:
    """Drop specks, pinholes, dust far from the character, and strips along the rim. Count the marks left."""
    parts, count = ndimage.label(ink, TOUCHING)
    if not count:
        raise InputError(BLANK)
    areas = np.bincount(parts.ravel())[1:]
    areas[_page_edges(parts, areas)] = 0
    main = np.append(False, areas >= 0.2 * areas.max())[parts]
    box = box_of(main)
    pen = min(line_of(ndimage.binary_closing(np.pad(main[box], 1)))[1], max(ink.shape) / 12)
    reach = max(main[box].shape)
    near = tuple(slice(max(span.start - reach, 0), span.stop + reach) for span in box)
    close = np.isin(np.arange(1, count + 1), parts[near])
    keep = (areas >= min(0.2 * pen**2, areas.max())) & (close | (max(ink.shape) <= SIDE))
    if areas.max() < 6:
        raise InputError("is blank, but for specks." if count < 300 else "is noise, not a character.")
    ink = np.append(False, keep)[parts]
    holes = ndimage.label(~ink)[0]
    # Omniglot's own small loops have holes of a pixel or two, which matter.
    limit = (0.02 if count == keep.sum() else 0.1) * pen**2
    return ink | (np.bincount(holes.ravel()) < limit)[holes], int(keep.sum())
