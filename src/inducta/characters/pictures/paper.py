"""Telling ink from paper, which may be light or dark, ruled, and unevenly lit."""

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.measure import regionprops

from inducta.characters.pictures.canvas import SIDE, box_of
from inducta.characters.pictures.lines import pen_width
from inducta.characters.pictures.opening import resized
from inducta.characters.pictures.ruling import without_ruling
from inducta.characters.pictures.windows import closed, greatest, least
from inducta.errors import InputError

TOUCHING = np.ones((3, 3), bool)
BLANK = "is blank: nothing in it stands out from the paper."

# Shares of the darkest ink's contrast.
_DARK = 0.4  # is ink wherever it lies
_PALE_MARK = 0.25  # is ink if it is as long as a stroke
_PALE = 0.14  # is ink if it continues a stroke


def ink_of(grey: np.ndarray, *, sheet: bool = False) -> np.ndarray:
    """Where the pen went. A `sheet` has many characters, each small beside the picture."""
    if np.ptp(grey) < 0.04:
        raise InputError("is blank.")
    if grey.shape == (SIDE, SIDE) and np.isin(grey, (grey.min(), grey.max())).all():  # ink already
        return (grey > grey.min()) == _shade(grey)[0]
    marked, floor, page = _contrast(grey, sheet)
    contrast, ruling = without_ruling(marked, page, max(floor, 0.05 * marked.max()), sheet=sheet)
    middle = ~_rim(page, min(page.shape) // 10) if ruling else page
    if contrast[middle].max(initial=0) < max(2 * floor, 0.2 * marked.max(), 0.45 * ruling):
        raise InputError(BLANK)
    floor = max(floor, _PALE * contrast.max())
    ink, box = np.zeros(contrast.shape, bool), box_of(contrast > floor)
    ink[box] = _strokes(contrast[box], floor, ruling)
    return _without_stubs(ink, contrast, page, ruled=ruling > 0 or not page.all())


def _shade(grey: np.ndarray) -> tuple[bool, bool]:
    """Whether the paper is darker than the ink, and whether it is of one plain shade."""
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    usual = np.median(rim)
    plain = np.mean(np.abs(rim - usual) < 0.02) > 0.6 and np.mean(np.abs(grey - usual) < 0.02) > 0.45
    if not plain:
        coarse = resized(grey, (24, 24), Image.Resampling.NEAREST)
        usual = resized(ndimage.median_filter(coarse, 15), grey.shape)
    away = grey - usual
    return bool(np.sum(away * away * away) > 0), bool(plain)


def _has_light_lines(grey: np.ndarray) -> bool:
    """Whether what is thin is light. On a sheet that is the writing, however much of the picture is desk."""
    reach = max(max(grey.shape) // 100, 8)
    lighter, darker = grey + closed(-grey, reach), closed(grey, reach) - grey
    return bool(np.vdot(lighter, lighter) > np.vdot(darker, darker))


def _contrast(grey: np.ndarray, sheet: bool) -> tuple[np.ndarray, float, np.ndarray]:
    """How far each pixel stands out from the paper, how far its grain does, and where the page is."""
    if max(grey.shape) < SIDE:  # the grey levels of a small picture say where its edges lie
        grey = resized(grey, tuple(4 * np.array(grey.shape)), Image.Resampling.BICUBIC)
    side, (light, plain) = max(grey.shape), _shade(grey)
    if sheet and light and not _has_light_lines(grey):  # a small page on a dark desk
        light = plain = False
    grain = 1.05 * np.median(np.abs(np.diff(grey[::3].ravel(), prepend=0)))  # its standard deviation
    if grain > 0.01:
        blur = 0.7 if sheet else max(0.7, side / 500)
        grey, grain = ndimage.gaussian_filter(grey, blur), grain / (3 * blur)
    shade = -grey if light else grey

    def against_paper(reach: int) -> tuple[np.ndarray, float, np.ndarray]:
        # Closing wipes out every line narrower than its window, and follows shadows and the page's edge.
        # Those run on beyond the picture, but on plain paper whatever touches the rim is ink.
        wider = np.pad(shade, reach, "maximum" if plain else "edge")
        paper = closed(wider, reach)[reach:-reach, reach:-reach]
        page = np.ones(paper.shape, bool) if plain or light else ~_desk(paper)
        contrast = paper - shade
        contrast = page * np.maximum(contrast - np.quantile(contrast[::3, ::3][page[::3, ::3]], 0.4), 0)
        if contrast.max() < max(0.04, 8 * grain):
            raise InputError(BLANK)
        lit = np.ones_like(paper) if light else np.maximum(paper, 0.25 * paper.max())
        return contrast / lit, 4 * grain / float(np.median(lit[::3, ::3][page[::3, ::3]])), page

    widest = max(side // 30, 20) if sheet else max(side // 6, 1)
    rough = np.median(shade[::3, ::3]) - shade if plain else against_paper(widest)[0]
    # A shadow may be as narrow as a finger, but is still wider than the thickest ink.
    core = rough >= 0.7 * rough.max()
    depth = int(ndimage.distance_transform_cdt(np.pad(core[box_of(core)], 1)).max())
    return against_paper(min(2 * depth + 2, widest))


def _desk(paper: np.ndarray) -> np.ndarray:
    """What lies around the page: dark, beyond a sharp edge, and shaped like a frame or a strip along the rim.

    A shadow with a sharp edge is not so shaped, and may have writing in it.
    """
    step = 1 + max(paper.shape) // 300
    shade = paper[::step, ::step]
    regions, count = ndimage.label(least(shade, 1) > 0.88 * greatest(shade, 1))
    if count < 2:
        return np.zeros(paper.shape, bool)
    large = [region for region in regionprops(regions, shade) if region.area > 0.002 * shade.size]
    brightest = max((each.intensity_mean for each in large if each.area > 0.05 * shade.size), default=0)
    desk = np.zeros(shade.shape, bool)
    for region in (each for each in large if each.intensity_mean < 0.8 * brightest):
        from_rim = np.minimum(region.coords, np.array(shade.shape) - 1 - region.coords) / shade.shape
        strip, dark = from_rim.min(axis=1).max() < 0.12, region.intensity_mean < 0.3 * brightest
        if from_rim.min() == 0 and (
            strip or dark or region.area < 0.9 * region.area_filled or region.solidity < 0.6
        ):
            desk |= regions == region.label
    # Things on the desk go with it.
    pieces = ndimage.label(~greatest(desk, 3))[0]
    if not (desk.any() and pieces.any()):
        return np.zeros(paper.shape, bool)
    areas = np.bincount(pieces[pieces > 0])
    return resized((areas < 0.3 * areas.max())[pieces], paper.shape, Image.Resampling.NEAREST) > 0


def _strokes(contrast: np.ndarray, floor: float, ruling: float) -> np.ndarray:
    """Each stroke out to half of its own darkness, so that a pale one is as wide as a dark one."""
    darkest = float(contrast.max())
    pen = pen_width(contrast > 0.5 * darkest)
    nearby = greatest(contrast, int(pen) + 1)
    ink = (contrast > floor) & (contrast > 0.45 * nearby)
    if (pale := ink & (nearby < 0.6 * darkest)).any():
        # Close to a dark stroke a pale one was outshone. Carry it on until they meet.
        beside = greatest(contrast * pale, int(pen) + 2)
        ink |= (beside > 0) & (contrast > np.maximum(0.6 * beside, floor))
    parts, count = ndimage.label(ink, TOUCHING)
    peaks = np.zeros(count + 1, contrast.dtype)
    np.maximum.at(peaks, parts[ink], contrast[ink] / darkest)
    boxes = np.array([[(span.start, span.stop) for span in box] for box in ndimage.find_objects(parts)])
    lengths, places = np.r_[0, np.ptp(boxes, axis=2).max(axis=1)], np.r_[[(0, 0)], boxes.mean(axis=2)]
    keep = peaks > np.where(lengths > 4 * pen, _PALE_MARK, _DARK)
    if ruling < 0.6 * darkest:  # a mark no darker than pale ruling is a piece of it
        means = np.bincount(parts[ink], contrast[ink]) / np.maximum(np.bincount(parts[ink]), 1)
        keep &= (means > 1.1 * ruling) | (peaks > 0.7)
    solid = np.bincount(parts[ink]) > 0.5 * lengths**2
    dots = (lengths < np.where(solid, 5, 2.5) * pen) & (peaks > _PALE_MARK)
    if dots.sum() > 3 * np.sum(keep & ~dots) > 0:
        keep[dots] &= ~_are_printed(places[dots], peaks[dots])
    return keep[parts]


def _are_printed(places: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Which of many dots are those of dotted paper: in a lattice or, if too few to show one, all pale."""
    usual, tree = np.median(peaks), KDTree(places)
    distances, neighbours = tree.query(places, [2, 3, 4])
    spacing = np.median(distances[:, 0])
    beyond = tree.query(2 * places[neighbours] - places[:, None])[0]  # a third dot, as far again
    in_lattice = np.any((beyond < 0.12 * spacing) & (distances > 0.7 * spacing), axis=1)
    if len(places) > 10 and in_lattice.mean() > 0.6:
        return in_lattice & (peaks < 1.5 * usual) | (np.abs(peaks - usual) < 0.15 * usual) & (usual < 0.6)
    return (peaks < 1.5 * usual) & (usual < 0.75)


def _rim(page: np.ndarray, depth: int) -> np.ndarray:
    return ~least(np.pad(page, 1), depth)[1:-1, 1:-1]


def _without_stubs(ink: np.ndarray, contrast: np.ndarray, page: np.ndarray, *, ruled: bool) -> np.ndarray:
    """Drop what comes in over the rim and is not the character: pale lines, and on ruled paper any mark."""
    rim = _rim(page, 3)
    if not ink[rim].any():
        return ink
    dark = greatest(contrast > 0.6 * contrast.max(), 1)
    if not (ink & dark)[rim].any() or ruled:
        pale = ndimage.label(ink & ~dark, TOUCHING)[0]
        ink = ink & ~np.isin(pale, pale[rim & (pale > 0)])
    if ruled and ink.any():
        parts = ndimage.label(ink, TOUCHING)[0]
        largest = np.bincount(parts[ink], contrast[ink] ** 2).argmax()
        ink = ink & ~np.isin(parts, parts[rim & (parts != largest)])
    return ink
