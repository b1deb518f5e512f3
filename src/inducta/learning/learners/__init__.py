"""The built-in learners, and finding a user's own."""

import runpy
from importlib import import_module
from pathlib import Path
from traceback import extract_tb

from inducta.errors import InputError, unknown
from inducta.files import PathLike
from inducta.learning.learner import Learner

LearnerLike = Learner | PathLike

_MODULES = {
    "network": "associative",
    "q-learning": "associative",
    "flat-bayes": "ideal",
    "hierarchical-bayes": "ideal",
    "forgetful-bayes": "forgetful",
    "rlwm": "working_memory",
    "wm-habit": "working_memory",
}
NAMES = tuple(_MODULES)


def get_learner(model: LearnerLike) -> Learner:
    """A learner by its name, or from a Python file: "mine.py", or "mine.py:name" if it defines several."""
    if isinstance(model, Learner):
        return model
    path, ending, wanted = str(model).rpartition(".py")
    if ending and wanted[:1] in ("", ":"):
        return _from_file(Path(path + ending), wanted[1:])
    name = str(model).lower().replace("_", "-")
    if name not in _MODULES:
        raise unknown("learner", model, NAMES)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name.upper().replace("-", "_"))


def _from_file(path: Path, wanted: str) -> Learner:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    try:
        scope = runpy.run_path(str(path), run_name="learner_file")
    except Exception as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(path)]
        raise InputError(
            f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}"
        ) from None
    found = {
        name: value for name, value in scope.items() if isinstance(value, Learner) and value.name not in NAMES
    }
    named = {learner.name: learner for learner in found.values()}
    if wanted:
        if wanted not in found | named:
            raise InputError(f"{path}: {unknown('learner', wanted, named)}")
        return (found | named)[wanted]
    if len(named) != 1:
        raise InputError(
            f"{path} must define one Learner with a name of its own, or be given as {path}:NAME; "
            f"it defines {', '.join(named) or 'none'}."
        )
    return next(iter(named.values()))
