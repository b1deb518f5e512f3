"""A learner that comes to look for a trend in the payoffs of a row of options.

It explores as `kalman` does. Beside that it weighs whether the payoffs rise along the row, fall or have no
pattern, and is drawn to the end that would be best. Its trust in trends grows with each block that had one.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from inducta.errors import InputError, listing
from inducta.fitting.description import Description
from inducta.fitting.parameters import Parameter
from inducta.learning.learner import STICK, Learner
from inducta.learning.learners.causal import log_density, to_beliefs
from inducta.learning.learners.filters import KALMAN, choose_kalman, start_kalman, update_kalman
from inducta.learning.rules import Rules
from inducta.learning.task import Task
from inducta.options import option

_RISING, _FALLING, _NO_PATTERN = range(3)
_ANY_PAYOFF = 1 / 12  # the variance of a payoff that may lie anywhere from 0 to 1
_VAGUE = "no pattern"
_KALMAN = {parameter.name: parameter for parameter in KALMAN.parameters}


def _arrays(task: Task, blocks: int) -> dict[str, np.ndarray]:
    if len(task.situations) > 1 or not (task.outcomes and task.outcomes.graded):
        raise InputError("trend-bayes needs one row of options that pay points, with no stimuli or stages.")
    if task.inferred and not all(label.removeprefix("-").isdecimal() for label in task.responses):
        raise InputError(
            f"trend-bayes needs the order of the options {listing(task.responses, 10)} along the row. Number "
            f"them, or list them in that order in a task ({option('task')})."
        )
    return {
        "place": np.linspace(-0.5, 0.5, len(task.responses)),
        "tried": np.zeros(len(task.responses), np.int64),
        "evidence": np.zeros(3),
        "belief": np.zeros(3),
        "doubt": np.ones(1),  # the share of the first doubt of trends that is left
    }


def start(m: Any, p: Any, block: Any) -> None:
    m.doubt[0] *= 1 - p.rate * (m.belief[_RISING] + m.belief[_FALLING])
    start_kalman(m, p, block)
    for response in range(block.responses):
        m.tried[response] = 0
    for structure in range(len(m.evidence)):
        m.evidence[structure] = 0.0
    to_beliefs(m.evidence, m.belief)


def _trust(m: Any, p: Any) -> float:
    return 1 - (1 - p.trust) * m.doubt[0]


def choose(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray) -> None:
    choose_kalman(m, p, block, stimulus, logits)
    pull = p.pull * _trust(m, p)
    logits[0] += p.edge + pull * m.belief[_FALLING]
    logits[block.responses - 1] += p.edge + pull * m.belief[_RISING]


def update(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    update_kalman(m, p, block, stimulus, response, outcome, incidental)
    if not m.tried[response]:
        m.tried[response] = 1
        rise = p.slope * m.place[response]
        m.evidence[_RISING] += log_density(outcome - (0.5 + rise), p.scatter)
        m.evidence[_FALLING] += log_density(outcome - (0.5 - rise), p.scatter)
        m.evidence[_NO_PATTERN] += log_density(outcome - 0.5, _ANY_PAYOFF)
        to_beliefs(m.evidence, m.belief)


def observe(
    m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int, response: int, outcome: float
) -> None:
    out[0] = m.mean[stimulus, response]
    out[1], out[2] = outcome - out[0], _trust(m, p)
    out[3], out[4] = m.belief[_RISING], m.belief[_FALLING]


def _in_words(task: Task, numbers: np.ndarray) -> dict[str, np.ndarray]:
    """A trend counts only as far as the learner trusts trends."""
    _, _, trust, rising, falling = numbers.T
    along = f"from {task.responses[0]} to {task.responses[-1]}"
    return {
        f"payoffs rise {along}": trust * rising,
        f"payoffs fall {along}": trust * falling,
        _VAGUE: 1 - trust * (rising + falling),
    }


TREND_BAYES = Learner(
    "trend-bayes",
    (
        replace(_KALMAN["beta"], lower=0, default=30, prior=(1.5, 1.5)),
        replace(_KALMAN["directed"], default=30, prior=(2, 1)),
        replace(_KALMAN["noise"], default=0.2, prior=(1, 2)),
        Parameter("trust", 0, 1, 0, prior=(1, 4)),
        Parameter("rate", 0, 1, 0.05, prior=(1, 5)),
        Parameter("pull", 0, 20, 10, prior=(2, 2)),
        Parameter("edge", -5, 5, 0.3, prior=(4, 4)),
        replace(STICK, default=0.7, free=True),
        Parameter("slope", 0, 2, 0.8, free=False),
        Parameter("scatter", 0.0001, 1, 0.01, prior=(1, 9), free=False),
        replace(_KALMAN["variance"], default=_ANY_PAYOFF),
        replace(_KALMAN["random"], free=False),
        _KALMAN["drift"],
    ),
    start,
    choose,
    update,
    tables=KALMAN.tables,
    extras=_arrays,
    logits=True,
    observe=observe,
    observed=("value", "prediction_error", "trust", "p_rising", "p_falling"),
    rules=Rules(_in_words, vague=_VAGUE),
    idle=lambda fixed: ("trust", "rate", "slope", "scatter") if fixed.get("pull") == 0 else (),
    usual_task="arms",
    description=Description(
        "A Kalman filter tracked the mean m and variance w of each option's payoff r (Gershman, 2018). The "
        "learner also weighed whether payoffs rose along the row, fell or had no pattern, which began each "
        "block equally likely. Each option's first payoff counted as evidence, given its place x from −0.5 "
        "to 0.5. T, the trust in trends, began at trust and grew after each block.",
        [
            "z = beta · m + directed · √w + random · m / √(Σ w);   P(option) ∝ exp(z)",
            "z(last) += edge + pull · T · P(rising);   z(first) += edge + pull · T · P(falling)",
            "k = w / (w + noise);   m ← m + k · (r − m);   w ← (1 − k) · w + drift",
            "r ~ Normal(0.5 ± slope · x, scatter) under a trend, and otherwise Normal(0.5, 1/12)",
            "after a block: T ← T + rate · (P(rising) + P(falling)) · (1 − T)",
        ],
        ["Gershman, S. J. (2018). Deconstructing the human algorithms for exploration. Cognition."],
    ),
)
