"""Text from files, and writing results so that an interruption never leaves half of one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inducta.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same ending; it takes the place of `path` if the block succeeds."""
    target = Path(path)
    if target.exists() and not target.is_file() and not target.is_dir():  # /dev/stdout, a pipe
        yield target
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def replacing_in(folder: PathLike) -> Iterator[Path]:
    """Yield a scratch folder; its files move into `folder` once the block has written them all."""
    target = Path(folder)
    scratch = target / f".partial-{secrets.token_hex(4)}"
    scratch.mkdir(parents=True)
    try:
        yield scratch
        for file in [file for file in scratch.rglob("*") if file.is_file()]:
            destination = target / file.relative_to(scratch)
            destination.parent.mkdir(parents=True, exist_ok=True)
            file.replace(destination)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def decode(data: bytes) -> str:
    """The text in a file's bytes."""
    from charset_normalizer import from_bytes

    # Tables are too unlike prose for the library's scores, so the first encoding that fits is taken.
    encodings = ["utf_16", "utf_8", "cp1252", "cp932"]
    matches = from_bytes(data, cp_isolation=encodings, threshold=99, preemptive_behaviour=False)
    match = min(matches, key=lambda match: encodings.index(match.encoding), default=None)
    if match is None:
        raise InputError("This is not a text file.")
    return str(match)
