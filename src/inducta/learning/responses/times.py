"""People's times, as a response rule takes them; and the designs that it cannot take."""

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.parameters import Parameter
from inducta.learning.definition import Definition
from inducta.learning.encoding import Encoded
from inducta.learning.layout import Layout, row_error
from inducta.learning.response_rule import CONTAMINANT, MAX_RT, NDT, PARAMETERS
from inducta.learning.task import Task
from inducta.learning.trial import TIMES
from inducta.options import column_option
from inducta.record import Finding

_OFTEN = 20  # A response that is given so often, and never with a time, is taken to be one of doing nothing.
_MOST_BEYOND = 0.05  # The share of times that may exceed `max_rt` without remark.
_PAUSE = 10  # A `max_rt` of so many times `usual_longest` comes from a pause, or is in milliseconds.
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

    `responses` says how many each person has. Trials without any times will still do as a design for twins.
    """
    offered = (data.options >= 0).sum(axis=1) if data.options.shape[1] else responses[data.person]
    times = {name: np.where(layout.answered, layout.numbers(name), np.nan) for name in TIMES}
    times["rt_2"][data.trials["state"] < 0] = np.nan
    first, second = (~np.isnan(times[name]) for name in TIMES)
    _refuse_withholding(learner, layout, first)
    for count in pd.unique(offered[layout.answered]):
        if objection := _objection(learner, count):
            raise row_error(layout.table, int((layout.answered & (offered == count)).argmax()), objection)

    notes = []
    untimed = (scored & ~first).sum() + (scored & (data.trials["state"] >= 0) & ~second).sum()
    if untimed and first.any():
        notes.append(f"Responses without a time ({untimed:,}) teach, but are not scored.")
    return data.with_fields(times), scored & (first | second), notes


def no_times(learner: Definition) -> InputError:
    return InputError(
        f"{learner.name} needs reaction times, and these trials have none. If a column holds them, name it "
        f"with {column_option('rt')}."
    )


def refuse_unfittable(learner: Definition, data: Encoded) -> None:
    """Refuse given values with which a fit could say nothing of the decisions."""
    times = _all_times(data)
    ndt, contaminant, max_rt = (_parameter(learner, place) for place in (NDT, CONTAMINANT, MAX_RT))
    if not ndt.free and ndt.default > max(PARAMETERS[NDT].upper, times.max()):
        raise InputError(
            f"{ndt.name} is in seconds, and {ndt.default:g} is longer than any of these reaction times."
        )
    if contaminant.free and (too_short := _too_short(max_rt, times)):
        raise InputError(f"{too_short} A fitted {contaminant.name} would then take decisions for guesses.")


def doubts(learner: Definition, data: Encoded) -> list[Finding]:
    """Warnings about times that the rule takes, but perhaps not as the user means them."""
    times, max_rt, found = _all_times(data), _parameter(learner, MAX_RT), []
    if not len(times):
        return []
    if too_short := _too_short(max_rt, times):
        found.append(f"{too_short} That inflates the likelihood of {learner.name}.")
    usual = usual_longest(data)
    if max_rt.default > _PAUSE * usual:
        found.append(
            f"Guesses are taken to last up to {max_rt.default:g} s, though 99% of the times are within "
            f"{usual:.3g} s. Twins will pause for as long. Fix {max_rt.name} at the most seconds that a "
            "trial should take."
        )
    if (data.trials["state"] >= 0).any() and np.isnan(data.trials["rt_2"]).all():
        found.append(
            "The second stage has no times, so none of its choices is scored. If a column holds them, name "
            f"it with {column_option('rt_2')}."
        )
    return [Finding("warning", text, "times") for text in found]


def usual_longest(data: Encoded) -> float:
    """The time within which 99% of responses come."""
    return float(pd.Series(_all_times(data)).quantile(0.99))


def _too_short(max_rt: Parameter, times: np.ndarray) -> str:
    """Every time gets the guesses' density, which adds up to more than it should if many exceed `max_rt`."""
    beyond = np.mean(times > max_rt.default)
    if beyond <= _MOST_BEYOND:
        return ""
    return (
        f"{max_rt.name} should span the reaction times, but {beyond:.0%} of them are longer than "
        f"{max_rt.default:g} s, and still get the density of a guess."
    )


def _all_times(data: Encoded) -> np.ndarray:
    times = np.concatenate([data.trials[name] for name in TIMES])
    return times[~np.isnan(times)]


def _parameter(learner: Definition, place: int) -> Parameter:
    """One of the rule's parameters, as it has been fixed or freed."""
    assert learner.response_rule
    return learner.parameters[learner.names.index(learner.response_rule.parameters[place].name)]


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
        if label == "nogo" or (given.sum() >= _OFTEN and timed.any() and not timed[given].any()):
            raise InputError(f"{learner.name} cannot take trials with the response {label}. {_BIASED}")
