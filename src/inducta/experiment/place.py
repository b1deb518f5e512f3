"""One participant's way through the practice and then the task, in a form that can be stored."""

import json

from inducta.experiment.conventions import points_of
from inducta.learning.procedure import Outcome, Run
from inducta.learning.task import Task

PRACTICE = "practice"


class Place:
    """Where a participant is.

    Attributes
    ----------
    run, practising
        The run that awaits a response, and whether it is that of the practice.
    number
        The trial that awaits one, counted from 1 across the practice and all blocks.
    total
        The points so far. Those of the practice are dropped when it ends.
    """

    def __init__(self, task: Task, group: str, seed: int, saved: str | None = None) -> None:
        self._task, self._group, self._seed = task, group, seed
        values = json.loads(saved) if saved else {}
        self.number: int = values.get("number", 1)
        self.total: float = values.get("total", 0.0)
        self.practising: bool = values.get("practising", bool(task.practice))
        if self.practising:
            self.run = Run(task.rehearsal, PRACTICE, seed + 1, values.get("run"))
        else:
            self.run = Run(task, group, seed, values.get("run"))

    @property
    def stage(self) -> int:
        return 1 if self.run.state is None else 2

    def take(self, response: str | None) -> tuple[Outcome, float | None]:
        """Answer, or with None miss. Give the trial as it then stands, and the points that it was worth."""
        outcome = self.run.miss() if response is None else self.run.answer(response)
        if outcome is None:
            return self.run.first_stage(), None
        points = points_of(self._task, outcome)
        self.number, self.total = self.number + 1, self.total + (points or 0)
        if self.practising and self.run.finished:
            self.run, self.practising, self.total = Run(self._task, self._group, self._seed), False, 0.0
        return outcome, points

    def save(self) -> str:
        own = {"number": self.number, "total": self.total, "practising": self.practising}
        return json.dumps(own | {"run": self.run.save()}, separators=(",", ":"))
