"""Turning a user's picture of a character into ink like Omniglot's: 105 pixels square, with its pen."""

import numpy as np
from PIL import Image, ImageOps

from inducta.files import PathLike

SIDE = 105
Picture = PathLike | np.ndarray | Image.Image


def read_image(picture: Picture) -> np.ndarray:
    """The ink of a picture (a path, an array or a Pillow image), as a 105 x 105 boolean array."""
    if isinstance(picture, np.ndarray):
        picture = Image.fromarray(picture)
    image = picture if isinstance(picture, Image.Image) else ImageOps.exif_transpose(Image.open(picture))
    ink = np.asarray(image.convert("L").resize((SIDE, SIDE), Image.Resampling.BOX)) < 128
    return ink if ink.mean() < 0.5 else ~ink
