"""Turning a user's picture of a character into ink like Omniglot's: 105 pixels square, with its pen."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from inducta.characters.pictures.canvas import on_canvas
from inducta.characters.pictures.marks import one_character
from inducta.characters.pictures.opening import Picture, grey_of
from inducta.characters.pictures.paper import ink_of
from inducta.errors import InputError
from inducta.files import PathLike, protect

ENDINGS = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp")
_WORKING_SIDE = 840


def read_image(picture: Picture) -> np.ndarray:
    """Turn a picture of one character into ink like Omniglot's, which is what the model sees.

    Clean ink of that size and pen is left as it is. A blank picture is refused, and so is one of several
    characters, which `split` can cut up.

    Parameters
    ----------
    picture
        A file, an array or a Pillow image.

    Returns
    -------
    ndarray
        Of 105 × 105 booleans, true where there is ink.

    Examples
    --------
    >>> from PIL import ImageDraw
    >>> page = Image.new("L", (400, 300), "white")
    >>> ImageDraw.Draw(page).line([(100, 50), (100, 250), (250, 250)], "black", width=12)
    >>> read_image(page).shape
    (105, 105)
    """
    with naming(picture):
        return on_canvas(one_character(ink_of(grey_of(picture, _WORKING_SIDE))))


@contextmanager
def naming(picture: Picture) -> Iterator[None]:
    """Begin each refusal, such as "is blank", with the picture's name."""
    try:
        yield
    except InputError as error:
        name = "The image" if isinstance(picture, np.ndarray | Image.Image) else str(picture)
        raise InputError(f"{name} {error}") from None


def pictures_in(folder: PathLike) -> list[Path]:
    """The image files in a folder, by name, leaving out hidden files."""
    files = sorted(Path(folder).iterdir())
    found = [file for file in files if file.suffix.lower() in ENDINGS and not file.name.startswith(".")]
    protect(found)
    return found
