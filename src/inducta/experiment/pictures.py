"""The task's picture files: finding and checking them, and their copies in the data folder."""

import glob
import hashlib
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from inducta.errors import InputError
from inducta.files import replacing
from inducta.learning.presentation import SHAPES, TEXT
from inducta.learning.task import Task

FOLDER = "pictures"
MAX_BYTES, MAX_TOTAL_BYTES = 5_000_000, 200_000_000
MEDIA_TYPES = {
    ".png": "image/png",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
_ENDINGS = {*MEDIA_TYPES, ".jpg"}


class Picture(NamedTuple):
    """A picture for the "stimuli" or the "options". Without a `label` it is dealt out."""

    role: str
    label: str | None
    name: str  # as the task has it
    file: str  # its SHA-256 and its true ending, by which the page and the data folder know it


def find_pictures(task: Task) -> tuple[list[Picture], dict[str, bytes]]:
    """The pictures that a task names, and the contents of each `file`."""
    pictures: list[Picture] = []
    contents: dict[str, bytes] = {}
    for role, given in task.pictures.items():
        if given in (SHAPES, TEXT):
            continue
        names: dict[str, str] = {}
        for label, name in _names(given, task.folder):
            content = _read(task.folder / name)
            file = hashlib.sha256(content).hexdigest() + _true_ending(content, name)
            if file in names:
                raise InputError(f"{names[file]} and {name} are the same picture.")
            names[file], contents[file] = name, content
            pictures.append(Picture(role, label, name, file))
            if sum(map(len, contents.values())) > MAX_TOTAL_BYTES:
                raise InputError(f"A task's pictures can have at most {MAX_TOTAL_BYTES:,} bytes in all.")
    return pictures, contents


def keep_copies(contents: Mapping[str, bytes], data: Path) -> None:
    for file, content in contents.items():
        path = data / FOLDER / file
        if not path.is_file() or path.read_bytes() != content:
            with replacing(path) as scratch:
                scratch.write_bytes(content)


def read_copies(pictures: Sequence[Picture], data: Path) -> dict[str, bytes]:
    """The data folder's copies, each checked against its hash."""
    contents = {}
    for picture in pictures:
        path = data / FOLDER / picture.file
        contents[picture.file] = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(contents[picture.file]).hexdigest() != path.stem:
            raise InputError(f"{path}, the copy of {picture.name}, is missing or changed. Restore it.")
    return contents


def _names(given: str | Sequence[str] | Mapping[str, str], folder: Path) -> list[tuple[str | None, str]]:
    """Each file's label, if it has one, and its name. Folders and patterns give their pictures by name."""
    if isinstance(given, Mapping):
        return list(given.items())
    names = []
    for entry in [given] if isinstance(given, str) else given:
        found = [entry] if (folder / entry).is_file() else _matching(entry, folder)
        if not found:
            raise InputError(f"No PNG, JPEG, GIF, WebP or SVG picture is at {folder / entry}.")
        names += found
    return [(None, name) for name in dict.fromkeys(names)]


def _matching(entry: str, folder: Path) -> list[str]:
    pattern = f"{glob.escape(entry)}/*" if (folder / entry).is_dir() else entry
    paths = map(Path, glob.glob(pattern, root_dir=folder))  # noqa: PTH207 (Path.glob takes no absolute pattern)
    return sorted(path.as_posix() for path in paths if path.suffix.lower() in _ENDINGS)


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"The picture {path} does not exist.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES:,} bytes for a picture.")
    return path.read_bytes()


def _true_ending(content: bytes, name: str) -> str:
    """The ending for what a file really is, if a browser can show it."""
    from PIL import Image

    try:
        if not name.lower().endswith(".svg"):
            with Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
                image.load()
                return f".{image.format}".lower().replace("mpo", "jpeg")  # as cameras write them
        if ElementTree.fromstring(content).tag == "{http://www.w3.org/2000/svg}svg":
            return ".svg"
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        pass
    raise InputError(f"{name} is not a whole PNG, JPEG, GIF, WebP or SVG picture.")
