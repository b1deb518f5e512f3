"""Go/no-go learning with a Pavlovian bias: model 7 of Zorowitz et al. (nivlab/RobotFactory).

`win` is 1 where the stimulus is one to win, and 0 where it is one to avoid losing. Each has its own learning
rate, inverse temperature and bias towards pressing. With `shared` at 1, only the bias differs.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from inducta.errors import InputError, listing
from inducta.fitting.parameters import Parameter
from inducta.learning.learner import LAPSE, Learner
from inducta.learning.learners import descriptions
from inducta.learning.learners.associative import observe_value
from inducta.learning.learners.delta_rules import BETA, start
from inducta.learning.task import Task
from inducta.tables import fold

_WITHHOLDING = ("nogo", "none", "withhold", "noresponse", "false", "0")


def choose(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray, win: int) -> None:
    beta = p.beta_win if win > 0 or p.shared else p.beta_lose
    for response in range(2):
        logits[response] = beta * m.values[stimulus, response]
    logits[m.go[0]] += p.go_win if win > 0 else p.go_lose


def update(m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, win: int) -> None:
    alpha = p.alpha_win if win > 0 or p.shared else p.alpha_lose
    m.values[stimulus, response] += alpha * (outcome - m.values[stimulus, response])


def _which_is_go(task: Task, blocks: int) -> dict[str, np.ndarray]:
    labels = [label if label == "-1" else fold(label) for label in task.responses]
    withholds = [label in (*_WITHHOLDING, "-1") for label in labels]
    presses = [label == "go" for label in labels] if "go" in labels else [not each for each in withholds]
    if len(labels) != 2 or sum(presses) != 1:
        raise InputError(
            f"go-no-go needs two responses, one of them nogo (or 0), but these are {listing(task.responses)}."
        )
    return {"go": np.array([presses.index(True)])}


def _idle(fixed: Mapping[str, float]) -> tuple[str, ...]:
    return ("beta_lose", "alpha_lose") if fixed.get("shared") else ()


GO_NO_GO = Learner(
    "go-no-go",
    (
        replace(BETA, name="beta_win"),
        replace(BETA, name="beta_lose"),
        Parameter("go_win", -10, 10, 1, prior=(6, 6)),
        Parameter("go_lose", -10, 10, 0, prior=(6, 6)),
        Parameter("alpha_win", 0, 1, 0.3),
        Parameter("alpha_lose", 0, 1, 0.3),
        replace(LAPSE, free=True, prior=(1, 9)),
        Parameter("shared", 0, 1, 0, integer=True, free=False),
    ),
    start,
    choose,
    update,
    tables=("values",),
    extras=_which_is_go,
    logits=True,
    observe=observe_value,
    observed=("value", "prediction_error"),
    idle=_idle,
    usual_task="go-no-go",
    withholds=True,
    description=descriptions.GO_NO_GO,
)
