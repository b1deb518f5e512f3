"""Finding a user's learner, environment or task in their Python file."""

import runpy
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import invalidate_caches
from pathlib import Path
from traceback import extract_tb
from typing import Any

from inducta.errors import InputError, unknown


def defined_in(path: Path, kind: type, wanted: str = "", ignored: Collection[str] = ()) -> Any:
    """The one value of this `kind` that a file defines, or the `wanted` one. Each has a `name`."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    try:
        with _importing_beside(path):
            scope = runpy.run_path(str(path), run_name="user_file")
    except Exception as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(path)]
        raise InputError(
            f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}"
        ) from None
    values: dict[str, Any] = {name: value for name, value in scope.items() if isinstance(value, kind)}
    found = {name: value for name, value in values.items() if value.name not in ignored}
    named = {value.name: value for value in found.values()}
    if wanted:
        if wanted not in found | named:
            raise InputError(f"{path}: {unknown(kind.__name__.lower(), wanted, named)}")
        return (found | named)[wanted]
    if len(named) != 1:
        choice = f", or be given as {path}:NAME" if ignored else ""
        raise InputError(
            f"{path} must define one {kind.__name__} with a name of its own{choice}; "
            f"it defines {', '.join(named) or 'none'}."
        )
    return next(iter(named.values()))


@contextmanager
def _importing_beside(path: Path) -> Iterator[None]:
    """Let a file import its neighbours. They are forgotten afterwards, so that an edit to one is seen."""
    folder, before, wrote_bytecode = path.resolve().parent, set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = wrote_bytecode
        for name in set(sys.modules) - before:
            top = folder / name.partition(".")[0]
            if top.name != "inducta" and (top.is_dir() or top.with_suffix(".py").is_file()):
                del sys.modules[name]
