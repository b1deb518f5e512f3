"""People's times, as a response rule takes them; and the designs that it cannot take."""

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.definition import Definition
from inducta.learning.encoding import Encoded
from inducta.learning.layout import Layout, row_error
from inducta.learning.task import Task
from inducta.learning.trial import TIMES
from inducta.options import column_option

_OFTEN = 20  # A response that is given so often, and never with a time, is taken to be one of doing nothing.
_BIASED = "Doing nothing has no time, and to score only the other responses would bias the estimates."


def check_task(learner: Definition, task: Task) -> None:
    """Refuse a task in which the learner cannot be simulated with its rule."""
    if "nogo" in task.responses:
        raise InputError(f"{learner.name} cannot take a task with the response nogo. {_BIASED}")
    if objection := _objection(learner, task.environment.offers or len(task.responses)):
        raise InputError(f"In the task {task.name}, {objection}")


def with_times(
    learner: Definition, layout: Layout, data: Encoded, responses: np.ndarray, scored: np.ndarray
) -> tuple[Encoded, np.ndarray, list[str]]:
    """The trials with their times, those of the `scored` that have one, and notes on any that have none.

    `responses` says how many each person has.
    """
    times = {name: np.where(layout.answered, layout.numbers(name), np.nan) for name in TIMES}
    times["rt_2"][data.trials["state"] < 0] = np.nan
    first, second = (~np.isnan(times[name]) for name in TIMES)
    if not first.any():
        raise InputError(
            f"{learner.name} needs reaction times, and these trials have none. If a column holds them, name "
            f"it with {column_option('rt')}."
        )
    _refuse_withholding(learner, layout, first)
    offered = (data.options >= 0).sum(axis=1) if data.options.shape[1] else responses[data.person]
    for count in pd.unique(offered[layout.answered]):
        if objection := _objection(learner, count):
            raise row_error(layout.table, int((layout.answered & (offered == count)).argmax()), objection)

    untimed = (scored & ~first).sum() + (scored & (data.trials["state"] >= 0) & ~second).sum()
    notes = [f"Responses without a time ({untimed:,}) teach, but are not scored."] if untimed else []
    return data.with_fields(times), scored & (first | second), notes


def _objection(learner: Definition, offered: int) -> str:
    rule = learner.response_rule
    if not rule or rule.options in (0, offered):
        return ""
    return (
        f"{rule.name} needs {rule.options} options on offer, not {offered}. "
        f"{learner.name.rpartition('+')[0]}+race takes any number."
    )


def _refuse_withholding(learner: Definition, layout: Layout, timed: np.ndarray) -> None:
    codes, labels = layout.codes("response")
    for code, label in enumerate(labels):
        given = codes == code
        if label == "nogo" or (given.sum() >= _OFTEN and not timed[given].any()):
            raise InputError(f"{learner.name} cannot take trials with the response {label}. {_BIASED}")
