"""Work in progress: scratch folders and checkpoints, and clearing what a killed run has left of them."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from inducta.errors import InputError
from inducta.files.ownership import LIST_OF_ONE
from inducta.files.paths import PathLike

_SCRATCH = re.compile(r"\.partial-[0-9a-f]{8}")
_CHECKPOINT = re.compile(r"(\.[0-9a-f]{8}\.)?[0-9a-f]{64}\.npz")


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A new hidden folder. Its lock tells other runs that it is in use, and ends when the process does."""
    check_room(folder)
    folder.mkdir(parents=True, exist_ok=True)
    _clear_leftovers(folder)
    with _holding(folder / f".partial-{secrets.token_hex(4)}") as scratch:
        scratch.mkdir()
        yield scratch


def in_scratch(path: Path) -> bool:
    return any(map(_SCRATCH.fullmatch, path.parts))


def check_room(folder: Path) -> None:
    existing = next(filter(Path.exists, (folder, *folder.parents)))
    if not existing.is_dir():
        raise InputError(f"{existing} is a file, so results cannot be put in it. Give the name of a folder.")
    if not os.access(existing, os.W_OK):
        raise InputError(f"You may not write in {existing}. Choose another place for the results.")


def save_checkpoint(path: Path, data: bytes) -> None:
    """Keep work in progress, whole or not at all. Its name, a SHA-256 sum and .npz, is all that marks it."""
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    with naming(path.parent), suppress(FileNotFoundError):  # Another run has just cleared the folder.
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.write_bytes(data)
        scratch.replace(path)


def clear_checkpoints(folder: Path) -> None:
    """Delete what `save_checkpoint` put in a folder, and the folder if it holds nothing else."""
    with suppress(OSError):
        for file in folder.iterdir():
            if _CHECKPOINT.fullmatch(file.name):
                file.unlink(missing_ok=True)
        folder.rmdir()


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Give an error of the system the name that the user knows, in place of a scratch file's or of none."""
    try:
        yield
    except OSError as error:
        if not error.errno:
            raise
        raise OSError(error.errno, os.strerror(error.errno), os.fspath(path)) from None


@contextmanager
def _holding(scratch: Path) -> Iterator[Path]:
    """Lock a scratch folder, or raise `TimeoutError` if it is in use; delete it afterwards."""
    from filelock import FileLock

    lock = FileLock(scratch.with_suffix(".lock"), blocking=False)
    lock.acquire()
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def _clear_leftovers(folder: Path) -> None:
    """Delete the scratch folders of killed runs, and the lists of single files that are gone."""
    names = {file.name for file in folder.iterdir()}
    scratches = list(filter(_SCRATCH.fullmatch, names))
    for name in scratches:
        with suppress(OSError), _holding(folder / name):
            pass
    if not scratches:  # Another run's list comes just before its file.
        for match in filter(None, map(LIST_OF_ONE.fullmatch, names)):
            if match[1] not in names and not (folder / match[1]).exists():
                with suppress(OSError):
                    (folder / match[0]).unlink()
