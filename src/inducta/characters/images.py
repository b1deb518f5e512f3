"""Turning a user's picture of a character into ink like Omniglot's: 105 pixels square, with its pen.

The steps are to flatten the picture to grey, separate ink from paper under uneven light, drop specks and the
page's edges, fit the character to the canvas, and redraw it if the pen was much thicker or thinner.
"""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from scipy import ndimage
from skimage.morphology import skeletonize

from inducta.errors import InputError
from inducta.files import PathLike

SIDE = 105
MAX_PIXELS = 120_000_000
MAX_PARTS = 24  # separate marks
MAX_LENGTH = 10  # of the line, in widths of the character; Omniglot's are under 6
ENDINGS = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp")
Picture = PathLike | np.ndarray | Image.Image

_PEN = 5.5  # Omniglot's ink for each pixel of its skeleton; the line itself is 5 pixels wide
_THINNEST, _THICKEST = 4.5, 7.15  # pens outside this range are redrawn
_WORKING_SIDE = 840
_TOUCHING = np.ones((3, 3), bool)


def read_image(picture: Picture) -> np.ndarray:
    """The ink of a picture (a path, an array or a Pillow image), as a 105 x 105 boolean array.

    Clean ink of that size and pen is left as it is. A blank picture, or one too complex to be a character,
    is refused.
    """
    try:
        return _on_canvas(_without_litter(_ink(_grey(picture))))
    except InputError as error:
        name = "The image" if isinstance(picture, np.ndarray | Image.Image) else str(picture)
        raise InputError(f"{name} {error}") from None


def pictures_in(folder: PathLike) -> list[Path]:
    """The image files in a folder, by name, leaving out hidden files."""
    files = sorted(Path(folder).iterdir())
    return [file for file in files if file.suffix.lower() in ENDINGS and not file.name.startswith(".")]


def _open(path: PathLike) -> Image.Image:
    too_large = InputError(f"is too large: the limit is {MAX_PIXELS // 10**6} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.draft(None, (_WORKING_SIDE, _WORKING_SIDE))
            return ImageOps.exif_transpose(image)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError("is not an image that can be read: save it as PNG or JPEG.") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def _from_array(array: np.ndarray) -> Image.Image:
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (2, 3, 4))) or not array.size:
        raise InputError(
            f"must be an array of rows, columns and perhaps colours, not of shape {array.shape}."
        )
    if array.dtype != np.uint8:
        array = array.astype(np.float32)
        if not np.isfinite(array).all():
            raise InputError("has values that are not finite.")
        array = array - min(array.min(), 0)
        array = np.round(array * (255 / (array.max() or 1))).astype(np.uint8)
    return Image.fromarray(array)


def _grey(picture: Picture) -> np.ndarray:
    """Brightness from 0 to 1, at no more than the working size."""
    if isinstance(picture, np.ndarray):
        image = _from_array(picture)
    else:
        image = ImageOps.exif_transpose(picture) if isinstance(picture, Image.Image) else _open(picture)
    if image.mode[0] in "IF":  # more than eight bits, which Pillow would clip
        image = _from_array(np.asarray(image))
    shrink = -(-max(image.size) // _WORKING_SIDE)
    if not image.has_transparency_data:
        return np.asarray(image.convert("L").reduce(shrink), np.float32) / 255
    grey, alpha = (
        np.asarray(image.convert("RGBA").convert("LA").reduce(shrink), np.float32).T.swapaxes(1, 2) / 255
    )
    solid = alpha >= alpha.max() / 2
    if not solid.all() and (solid.mean() < 0.3 or grey[solid].std() < 0.03):
        return 1 - alpha / alpha.max()  # ink of any colour, on nothing
    return alpha * grey + (1 - alpha) * np.median(grey[solid])


def _resized(values: np.ndarray, shape: tuple[int, ...], how: int = Image.Resampling.BILINEAR) -> np.ndarray:
    return np.asarray(Image.fromarray(values.astype(np.float32)).resize((shape[1], shape[0]), how))


def _paper(grey: np.ndarray) -> tuple[bool, bool]:
    """Whether the paper is darker than the ink, and whether it is of one plain shade."""
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    usual = np.median(rim)
    plain = np.mean(np.abs(rim - usual) < 0.02) > 0.6 and np.mean(np.abs(grey - usual) < 0.02) > 0.45
    if not plain:
        coarse = _resized(grey, (24, 24), Image.Resampling.NEAREST)
        usual = _resized(ndimage.median_filter(coarse, 15), grey.shape)
    return bool(np.sum((grey - usual) ** 3) > 0), bool(plain)


def _ink(grey: np.ndarray) -> np.ndarray:
    """Where the picture stands out from its paper, which may be light or dark and unevenly lit."""
    if np.ptp(grey) < 0.04:
        raise InputError("is blank.")
    if max(grey.shape) < SIDE:  # the grey levels of a small picture say where its edges lie
        grey = _resized(grey, tuple(4 * np.array(grey.shape)), Image.Resampling.BICUBIC)
    side, (light, plain) = max(grey.shape), _paper(grey)
    grain = 1.05 * np.median(np.abs(np.diff(grey.ravel(), prepend=0)))  # the noise's standard deviation
    if grain > 0.01:
        blur = max(0.7, side / 500)
        grey, grain = ndimage.gaussian_filter(grey, blur), grain / (3 * blur)
    # Closing wipes out every line narrower than its window, and follows shadows and the page's edge.
    # Those run on beyond the picture, but on plain paper whatever touches the rim is ink.
    shade, reach = -grey if light else grey, side // 6
    wider = np.pad(shade, reach, "maximum" if plain else "edge")
    paper = ndimage.grey_closing(wider, 2 * reach + 1)[reach:-reach, reach:-reach]
    contrast = paper - shade
    contrast = np.maximum(contrast - np.quantile(contrast, 0.4), 0)
    if contrast.max() < max(0.04, 8 * grain):
        raise InputError("is blank: nothing in it stands out from the paper.")
    strong = contrast > 4 * grain
    if not light:
        contrast /= np.maximum(paper, 0.25 * paper.max())
    nearby = ndimage.maximum_filter(contrast, max(3, side // 8))
    ink = strong & (contrast > 0.45 * nearby)
    parts = ndimage.label(ink & (contrast > 0.2 * contrast.max()), _TOUCHING)[0]
    return np.isin(parts, parts[(contrast > 0.4 * contrast.max()) & (parts > 0)])


def _line(ink: np.ndarray) -> tuple[np.ndarray, float]:
    """The ink's skeleton, and the width of the pen."""
    skeleton = skeletonize(ink)
    return skeleton, float(ink.sum() / max(skeleton.sum(), 1))


def _box(ink: np.ndarray) -> tuple[slice, ...]:
    return ndimage.find_objects(ink.view(np.uint8))[0]


def _page_edges(parts: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """Which marks are the page's edge or a shadow: strips along the picture's rim, and fat wedges on it."""
    rim = np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]])
    contact = np.bincount(rim, minlength=len(areas) + 1)[1:]
    inside = np.append(False, (contact == 0) & (areas > 0.02 * areas.max()))[parts]
    if not (contact.any() and inside.any()) or np.any(
        np.array(inside[_box(inside)].shape) > 0.8 * np.array(parts.shape)
    ):
        return np.zeros(len(areas), bool)
    depth = ndimage.distance_transform_cdt(np.pad(parts, 1))[1:-1, 1:-1]
    fat = np.isin(np.arange(1, len(areas) + 1), parts[depth > 1.5 * depth[inside].max() + 1])
    line = _line(inside)[0].sum()
    return (contact > 0) & (fat | (contact > 0.7 * min(parts.shape))) & (line > min(parts.shape) / 6)


def _without_litter(ink: np.ndarray) -> np.ndarray:
    """Drop specks, pinholes, dust far from the character, and strips along the picture's edge."""
    parts, count = ndimage.label(ink, _TOUCHING)
    if not count:
        raise InputError("is blank: nothing in it stands out from the paper.")
    areas = np.bincount(parts.ravel())[1:]
    areas[_page_edges(parts, areas)] = 0
    main = np.append(False, areas >= 0.2 * areas.max())[parts]
    box = _box(main)
    pen = min(_line(ndimage.binary_closing(np.pad(main[box], 1)))[1], max(ink.shape) / 12)
    reach = max(main[box].shape)
    near = tuple(slice(max(span.start - reach, 0), span.stop + reach) for span in box)
    close = np.isin(np.arange(1, count + 1), parts[near])
    keep = (areas >= min(0.2 * pen**2, areas.max())) & (close | (max(ink.shape) <= SIDE))
    if areas.max() < 6:
        raise InputError("is blank, but for specks." if count < 300 else "is noise, not a character.")
    if keep.sum() > MAX_PARTS:
        raise InputError(
            f"is too complex to be one character: it has {keep.sum()} separate marks, and the limit is "
            f"{MAX_PARTS}. Crop it to one character."
        )
    ink = np.append(False, keep)[parts]
    holes = ndimage.label(~ink)[0]
    # Omniglot's own small loops have holes of a pixel or two, which matter.
    limit = (0.02 if count == keep.sum() else 0.1) * pen**2
    return ink | (np.bincount(holes.ravel()) < limit)[holes]


def _on_canvas(ink: np.ndarray) -> np.ndarray:
    """Scale the character to the canvas, and give it Omniglot's pen."""
    box = _box(ink)
    size = max(ink[box].shape)
    skeleton, pen = _line(np.pad(ink[box], 1))
    if skeleton.sum() > MAX_LENGTH * size:
        raise InputError(
            f"is too complex to be one character: its lines are {skeleton.sum() / size:.0f} times as long as "
            f"it is wide, and the limit is {MAX_LENGTH}. Crop it to one character."
        )

    def usual(scale: float) -> bool:
        return _THINNEST <= pen * scale <= _THICKEST

    if ink.shape == (SIDE, SIDE) and pen >= _THINNEST:
        # Filled loops raise the ink for each pixel of line, so the pen is judged by the thinner parts.
        depths = ndimage.distance_transform_edt(np.pad(ink[box], 1))[skeleton]
        if usual(1) or np.quantile(depths, 0.25) <= 3:
            return ink
    scale, centre = SIDE / max(ink.shape), np.array(ink.shape) / 2
    if not (
        ink.shape[0] == ink.shape[1]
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
    return _resized(redrawn, (SIDE, SIDE), Image.Resampling.BOX) >= 0.5


def _window(ink: np.ndarray, corner: np.ndarray, scale: float, side: int) -> np.ndarray:
    """The square of `side` pixels that starts at `corner` of the ink, enlarged by `scale`."""
    (top, left), span = corner, side / scale
    whole = int(np.floor(left)), int(np.floor(top)), int(left + span) + 2, int(top + span) + 2
    image = Image.fromarray(ink.view(np.uint8) * np.uint8(255)).crop(whole)
    box = left % 1, top % 1, left % 1 + span, top % 1 + span
    return np.asarray(image.resize((side, side), Image.Resampling.BILINEAR, box), np.float32) / 255
