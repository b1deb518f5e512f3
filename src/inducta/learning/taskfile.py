"""Finding a task by its name or in its file."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.learning import environments
from inducta.learning.scripts import defined_in
from inducta.learning.task import Block, Task, braun2010

TaskLike = Task | PathLike


def _ready(name: str, environment: environments.Environment, trials: int) -> Task:
    return Task(name, groups={"1": [Block(trials=trials)]}, environment=environment)


#: The tasks that can be given by name.
READY: dict[str, Callable[[], Task]] = {
    "braun2010": braun2010,
    "bandit": lambda: _ready("bandit", environments.bandit([0.7, 0.3], shuffled=True), 100),
    "reversal": lambda: _ready("reversal", environments.bandit([0.8, 0.2], reverse_every=25), 200),
    "go-no-go": lambda: _ready("go-no-go", environments.go_no_go(each=3), 240),
    "two-step": lambda: _ready("two-step", environments.two_step(), 200),
}


def load_task(task: TaskLike = "braun2010") -> Task:
    """A task by its name, or from a TOML or Python file. A `Task` is returned as it is."""
    if isinstance(task, Task):
        return task
    if str(task).lower() in READY:
        return READY[str(task).lower()]()
    if not Path(task).is_file():
        raise InputError(f"The task {str(task)!r} is neither a file nor one of {', '.join(READY)}.")
    if Path(task).suffix == ".py":
        return defined_in(Path(task), Task)
    from inducta.learning.taskschema import parse_task

    try:
        return parse_task(Path(task))
    except InputError as error:
        raise InputError(f"{task}: {error}") from None
