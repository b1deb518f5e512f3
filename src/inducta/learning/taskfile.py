"""Finding a task by its name or in its file."""

from __future__ import annotations

from pathlib import Path

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.learning.boards import is_layout, layout_task
from inducta.learning.ready import READY
from inducta.learning.scripts import defined_in
from inducta.learning.task import Task

TaskLike = Task | PathLike


def load_task(task: TaskLike = "braun2010") -> Task:
    """A task by its name or its layout, or from a TOML or Python file. A `Task` is returned as it is.

    Parameters
    ----------
    task
        The name of a ready task, such as "reversal"; the path of a task file; the layout of two boards,
        such as "3x3" or "1 2 / 3 4 -> q w / a s"; or a `Task`.

    Returns
    -------
    Task

    Examples
    --------
    >>> load_task("set-sizes").responses
    ('j', 'k', 'l')
    >>> load_task("1 2 3 4 / a b c d -> a w e f / h u i l").grid
    (2, 4)
    """
    if isinstance(task, Task):
        return task
    if str(task).lower() in READY:
        return READY[str(task).lower()]()
    if isinstance(task, str) and is_layout(task):
        return layout_task(task)
    if not Path(task).is_file():
        raise InputError(
            f"The task {str(task)!r} is neither a file nor one of {', '.join(READY)}. "
            "A board is given as 3x3, or as '1 2 / 3 4 -> q w / a s'."
        )
    if Path(task).suffix == ".py":
        return defined_in(Path(task), Task)
    from inducta.learning.taskschema import parse_task

    try:
        return parse_task(Path(task))
    except InputError as error:
        raise InputError(f"{task}: {error}") from None
