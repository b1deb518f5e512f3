"""How a task is put to people: what counts as a response, and what they are told of it."""

from inducta.learning.procedure import Outcome
from inducta.learning.task import Task

NOGO = "nogo"
WINDOW = 1.5  # seconds to press in, where withholding is a response and the task gives no deadline
TONE_PAUSE, POINTS_PAUSE = 0.3, 1.0


def deadline_of(task: Task) -> float | None:
    return task.deadline or (WINDOW if NOGO in task.responses and not task.has_mappings else None)


def withholds(task: Task) -> bool:
    """Whether letting the deadline pass is the response `nogo`, and not a miss."""
    return NOGO in task.responses and deadline_of(task) is not None


def shows_points(task: Task) -> bool:
    """Whether the feedback is a number. Otherwise it is a tone for right or wrong."""
    if task.has_mappings:
        return bool((task.environment.settings or {}).get("outcomes"))
    return task.outcomes is not None


def points_of(task: Task, outcome: Outcome) -> float | None:
    """What a trial's feedback was worth: its `points`, its outcome, or 1 for right. None if it had none."""
    if task.outcomes is None:
        return None if outcome.correct is None else float(outcome.correct)
    return None if outcome.outcome is None else outcome.columns.get("points", outcome.outcome)


def grid_of(task: Task) -> tuple[int, int] | None:
    """The board whose squares are both the stimuli and the buttons, if there is one."""
    return task.grid if task.has_mappings else None


def has_stimuli(task: Task) -> bool:
    return len(task.stimuli) > 1 or task.has_mappings


def pause_of(task: Task) -> float:
    return POINTS_PAUSE if shows_points(task) else TONE_PAUSE
