"""Opening a picture of any kind as levels of grey."""

import warnings

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from inducta.errors import InputError
from inducta.files import PathLike

MAX_PIXELS = 120_000_000
Picture = PathLike | np.ndarray | Image.Image


def _open(path: PathLike, side: int) -> Image.Image:
    too_large = InputError(f"is too large: the limit is {MAX_PIXELS // 10**6} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.draft(None, (side, side))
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


def grey_of(picture: Picture, side: int) -> np.ndarray:
    """Brightness from 0 to 1, with at most `side` pixels each way."""
    if isinstance(picture, np.ndarray):
        image = _from_array(picture)
    else:
        image = ImageOps.exif_transpose(picture) if isinstance(picture, Image.Image) else _open(picture, side)
    if image.mode[0] in "IF":  # more than eight bits, which Pillow would clip
        image = _from_array(np.asarray(image))
    shrink = -(-max(image.size) // side)
    if not image.has_transparency_data:
        return np.asarray(image.convert("L").reduce(shrink), np.float32) / 255
    grey, alpha = (
        np.asarray(image.convert("RGBA").convert("LA").reduce(shrink), np.float32).T.swapaxes(1, 2) / 255
    )
    solid = alpha >= alpha.max() / 2
    if not solid.all() and (solid.mean() < 0.3 or grey[solid].std() < 0.03):
        return 1 - alpha / alpha.max()  # ink of any colour, on nothing
    return alpha * grey + (1 - alpha) * np.median(grey[solid])


def resized(values: np.ndarray, shape: tuple[int, ...], how: int = Image.Resampling.BILINEAR) -> np.ndarray:
    return np.asarray(Image.fromarray(values.astype(np.float32)).resize((shape[1], shape[0]), how))
