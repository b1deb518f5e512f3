"""Writing a file, or a folder's worth, so that it appears whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from inducta.errors import InputError
from inducta.files.ownership import (
    Listed,
    checksum,
    command_name,
    list_of_many,
    list_of_one,
    lists_of_names,
    replaceable,
)
from inducta.files.paths import PathLike
from inducta.files.scratch import check_room, in_scratch, naming, scratch_in

EARLIER = "earlier-run"


@contextmanager
def replacing(path: PathLike, *, study: str = "") -> Iterator[Path]:
    """Yield a scratch path with the same ending; it takes the place of `path` if the block succeeds.

    `study` is as for `replacing_in`.
    """
    target = _regular(path)
    if target is None:
        with naming(path):
            yield Path(path)
    elif in_scratch(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        yield target
    else:
        with naming(path), scratch_in(target.parent) as scratch:
            yield scratch / Path(path).name
            (scratch / Path(path).name).rename(scratch / target.name)
            _deliver(scratch, list_of_one(target), Listed(command_name(), study))


@contextmanager
def replacing_in(folder: PathLike, kind: str = "", *, study: str = "") -> Iterator[Path]:
    """Yield a scratch folder; its files move into `folder` once the block has written them all.

    Files that the last result of this `kind` had, and this one has not, move to `earlier-run`, so that they
    are neither lost nor taken for new ones. `study` names data that grow, by a text that grows with them: the
    last result is replaced only if its `study` is the start of this one.
    """
    if in_scratch(Path(folder)):  # It is part of a larger result.
        Path(folder).mkdir(parents=True, exist_ok=True)
        yield Path(folder)
    else:
        with naming(folder), scratch_in(Path(folder)) as scratch:
            yield scratch
            _deliver(scratch, list_of_many(kind), Listed(kind, study))


def check_file(path: PathLike) -> None:
    """Raise now what `replacing` would raise after the work."""
    if target := _regular(path):
        check_room(target.parent)
        replaceable(target.parent, list_of_one(target), Listed(command_name()), [target.name])


def check_folder(folder: PathLike, kind: str, names: Iterable[str] = (), *, study: str = "") -> None:
    """Raise now what `replacing_in` would raise after the work, given some of the result's file names."""
    check_room(Path(folder))
    replaceable(Path(folder), list_of_many(kind), Listed(kind, study), names)


def _deliver(scratch: Path, list_name: str, new: Listed) -> None:
    """Move a finished result from its scratch folder into the folder around that."""
    folder = scratch.parent
    files = {
        file.relative_to(scratch).as_posix(): file for file in sorted(scratch.rglob("*")) if file.is_file()
    }
    after = {name: [checksum(file)] for name, file in files.items()}
    before = replaceable(folder, list_name, new, files)

    # A file that was listed with no checksum may have been edited, so it is set aside too.
    earlier = _free_name(folder / EARLIER)
    aside = [name for name, known in before.items() if name not in files or not known]
    for name in before.keys() - aside:
        shutil.copymode(folder / name, files[name])
    # Whenever the run is killed, the list in place knows every file that is there.
    meanwhile = {name: before.get(name, []) + checksums for name, checksums in after.items()}
    Listed(new.kind, new.study, meanwhile).save(scratch / ".meanwhile")
    Listed(new.kind, new.study, after).save(scratch / ".after")
    moves = [
        *((folder / name, earlier / name) for name in aside),
        (scratch / ".meanwhile", folder / list_name),
        *((file, folder / name) for name, file in files.items()),
        (scratch / ".after", folder / list_name),
    ]
    for parent in {destination.parent for _, destination in moves}:
        parent.mkdir(parents=True, exist_ok=True)
    moves.reverse()
    try:
        _move(moves)
    except KeyboardInterrupt:  # Stopping now would leave some of each run.
        _move(moves)
        raise
    for file in lists_of_names(folder, list_name):
        file.unlink()


def _move(moves: list[tuple[Path, Path]]) -> None:
    """Make the moves, from the last, and strike each off once it is made."""
    while moves:
        file, destination = moves[-1]
        if file.exists():
            file.replace(destination)
        moves.pop()


def _regular(path: PathLike) -> Path | None:
    """The file that a path names, through any link; None for a stream, such as /dev/stdout or a pipe."""
    given = Path(path)
    target = given.resolve() if given.is_symlink() else given
    if given.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file.")
    return None if given.exists() and not target.is_file() else target


def _free_name(path: Path) -> Path:
    """The first of `path`, `path`-2, `path`-3 and so on that nothing has."""
    names = (path.with_name(f"{path.name}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
