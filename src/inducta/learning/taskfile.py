"""Finding a task by its name or file."""

from pathlib import Path

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.learning.task import Task, braun2010

TaskLike = Task | PathLike


def load_task(task: TaskLike = "braun2010") -> Task:
    """The task in a TOML file, or the paper's for the name "braun2010". A `Task` is returned as it is."""
    if isinstance(task, Task):
        return task
    if str(task).lower() == "braun2010":
        return braun2010()
    if not Path(task).is_file():
        raise InputError(f"The task {str(task)!r} is neither 'braun2010' nor a file.")
    from inducta.learning.taskschema import parse_task

    try:
        return parse_task(Path(task))
    except InputError as error:
        raise InputError(f"{task}: {error}") from None
