"""Text from files, and writing results so that an interruption never leaves half of one."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from inducta.errors import InputError

PathLike = str | os.PathLike[str]
EARLIER = "earlier-run"
_RECORD_FORMAT = b"Files written by Inducta, format 1"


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
    except OSError as error:
        raise _naming(error, path) from None
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def replacing_in(folder: PathLike, kind: str = "") -> Iterator[Path]:
    """Yield a scratch folder; its files move into `folder` once the block has written them all.

    If the results have a `kind`, the folder remembers their names. Files that the last results of that kind
    had, and these have not, move to `earlier-run`, so that they are neither lost nor taken for new ones.
    """
    target = Path(folder)
    scratch = target / f".partial-{secrets.token_hex(4)}"
    try:
        scratch.mkdir(parents=True)
        yield scratch
        stale = _record_names(scratch, target, kind) if kind else []
        moves = [(target / name, target / EARLIER / name) for name in stale]
        moves += [(file, target / file.relative_to(scratch)) for file in scratch.rglob("*") if file.is_file()]
        for _, destination in moves:
            if destination.is_dir():
                raise InputError(f"{destination} is a folder, so a result cannot be written there.")
        for parent in {destination.parent for _, destination in moves}:
            parent.mkdir(parents=True, exist_ok=True)
        try:
            _move(moves)
        except KeyboardInterrupt:  # Stopping now would leave some of each run.
            _move(moves)
            raise
    except OSError as error:
        raise _naming(error, folder) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _record_names(scratch: Path, target: Path, kind: str) -> list[str]:
    """List the new files, and give the names of the stale ones."""
    record = f".inducta-{re.sub('[^a-z0-9]+', '-', kind.lower()).strip('-')}"
    names = {file.name for file in scratch.iterdir() if not file.name.startswith(".")}
    (scratch / record).write_bytes(b"\n".join([_RECORD_FORMAT, *map(os.fsencode, sorted(names))]))
    lines = (target / record).read_bytes().splitlines() if (target / record).is_file() else []
    stale = set(map(os.fsdecode, lines[1:])) - names if lines[:1] == [_RECORD_FORMAT] else set()
    return [file.name for file in target.iterdir() if file.name in stale]


def _move(moves: Iterable[tuple[Path, Path]]) -> None:
    for file, destination in moves:
        if file.exists():
            file.replace(destination)


def _naming(error: OSError, path: PathLike) -> OSError:
    """The error, with the name that the user gave in place of a scratch file's, or of none."""
    return OSError(error.errno, os.strerror(error.errno), os.fspath(path)) if error.errno else error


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
