"""Which files a result may replace: those that a hidden list shows to be of its kind, and unchanged."""

import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field
from pathlib import Path

from inducta.errors import InputError
from inducta.files.paths import PathLike

LIST_OF_ONE = re.compile(r"\.inducta-(.+)\.list")
_NAMES_ONLY = b"Files written by Inducta, format 1"  # heads the lists of release 0.1, which have no checksums


@dataclass(frozen=True)
class Listed:
    """What a hidden list says. A file has two checksums while it is being replaced, and none if unknown."""

    kind: str
    study: str = ""
    checksums: dict[str, list[str]] = field(default_factory=dict)

    def save(self, file: Path) -> None:
        file.write_text(json.dumps({"format": 2, **asdict(self)}), "utf-8")


@dataclass(frozen=True)
class _Command:
    """What is running, and the files, by `_identity`, that it reads and that it is known to replace."""

    name: str = "Python"
    inputs: set[tuple[int, int]] = field(default_factory=set)
    outputs: set[tuple[int, int]] = field(default_factory=set)
    checksums: dict[tuple[int, ...], str] = field(default_factory=dict)


_running: ContextVar[_Command] = ContextVar("command")


@contextmanager
def command(name: str, inputs: Iterable[PathLike] = ()) -> Iterator[None]:
    """Within this block no input is replaced, and a single file that is written is of the kind `name`."""
    token = _running.set(_Command(name))
    try:
        protect(inputs)
        yield
    finally:
        _running.reset(token)


def protect(inputs: Iterable[PathLike]) -> None:
    """Declare files that the running command reads, such as those that a reader has found in a folder."""
    running = _running.get(_Command())
    for file in filter(Path.is_file, map(Path, inputs)):
        running.inputs.add(_identity(file))
        if _identity(file) in running.outputs:
            raise _is_input(file)


def command_name() -> str:
    return _running.get(_Command()).name


def replaceable(folder: Path, list_name: str, new: Listed, names: Iterable[str]) -> dict[str, list[str]]:
    """The last result's files that are still there, with their checksums. Raises if any file must stay."""
    running = _running.get(_Command())
    last = _last_result(folder, list_name, new.kind)
    found = {}
    for name in dict.fromkeys([*names, *last.checksums]):
        file = folder / name
        if file.is_dir():
            raise InputError(f"{file} is a folder, so a result cannot be written there.")
        if not os.path.lexists(file):
            continue
        if file.exists() and _identity(file) in running.inputs:
            raise _is_input(file)
        known = last.checksums.get(name)
        if file.is_symlink() or not file.is_file():
            raise _must_stay(file, listed=False)
        if not file.stat().st_size:  # as `mktemp` or the shell's > leaves it, for others to fill
            continue
        if known is None or (known and _checksum_once(file) not in known):
            raise _must_stay(file, listed=known is not None)
        if new.study and not new.study.startswith(last.study):
            raise InputError(
                f"{file} holds another study, more of this one, or other names for its participants. "
                "Choose another place for this export."
            )
        running.outputs.add(_identity(file))
        found[name] = known
    return found


def list_of_one(file: Path) -> str:
    return f".inducta-{file.name}.list"


def list_of_many(kind: str) -> str:
    return ".inducta-" + (re.sub(r"[\W_]+", "-", kind.lower()).strip("-") or "results")


def lists_of_names(folder: Path, list_name: str) -> list[Path]:
    """A kind's lists from release 0.1. They are named by a report's title, which starts with its kind."""
    if LIST_OF_ONE.fullmatch(list_name):
        return []
    return [file for file in folder.glob(f"{list_name}*") if file.read_bytes().startswith(_NAMES_ONLY)]


def checksum(file: Path) -> str:
    """The size and CRC-32, which is enough to notice an edit and costs far less than writing the file."""
    crc = 0
    with file.open("rb") as stream:
        while piece := stream.read(1 << 18):
            crc = zlib.crc32(piece, crc)
        return f"{stream.tell()}:{crc:08x}"


def _checksum_once(file: Path) -> str:
    """A command checks a file before its work and after, and reads it again only if it has been touched."""
    status, known = file.stat(), _running.get(_Command()).checksums
    state = *_identity(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns
    if state not in known:
        known[state] = checksum(file)
    return known[state]


def _identity(file: Path) -> tuple[int, int]:
    """The same for every name of a file, links included."""
    status = file.stat()
    return status.st_dev, status.st_ino


def _last_result(folder: Path, list_name: str, kind: str) -> Listed:
    """What the folder's lists say of the last result of a kind."""
    listed = _read_list(folder / list_name)
    if listed.kind == kind and listed.checksums:
        return listed
    lists = map(_read_list, lists_of_names(folder, list_name))
    return Listed(kind, checksums={name: [] for each in lists for name in each.checksums})


def _read_list(file: Path) -> Listed:
    """A list that is missing or damaged vouches for nothing, and none vouches outside its folder."""
    try:
        data = file.read_bytes()
        if data.startswith(_NAMES_ONLY):
            kind = file.name.removeprefix(".inducta-").replace("-", " ")
            return _inside(Listed(kind, checksums={os.fsdecode(name): [] for name in data.splitlines()[1:]}))
        stored = json.loads(data)
        return _inside(Listed(stored["kind"], stored["study"], dict(stored["checksums"])))
    except (OSError, ValueError, KeyError, TypeError):
        return Listed("")


def _inside(listed: Listed) -> Listed:
    if any(Path(name).anchor or ".." in Path(name).parts for name in listed.checksums):
        raise ValueError
    return listed


def _is_input(file: Path) -> InputError:
    return InputError(
        f"{file} is an input of this command, and the results would replace it. "
        "Choose another place for them."
    )


def _must_stay(file: Path, listed: bool) -> InputError:
    """The refusal to replace a file, with whose it is."""
    cause = "has been changed since Inducta wrote it" if listed else "is not listed as a result of Inducta's"
    found = checksum(file) if file.is_file() and not file.is_symlink() else None
    for other in map(_read_list, file.parent.glob(".inducta-*")):
        known = other.checksums.get(file.name)
        if found and known is not None and (not known or found in known):
            cause = f"belongs to another kind of result ({other.kind})"
    return InputError(
        f"{file} {cause}, so it is not replaced. Choose another place for the results, or move the file away."
    )
