"""The hierarchical Bayesian learner, with a memory that fades.

Each pair of stimulus and response has log-evidence F + H. F is strong and fades; H is a weak trace of right
answers that lasts. A mapping's likelihood is exp of the sum over its pairs, and inference over mappings and
structures is exact.

- A right answer adds `gain` to its entry of F, whose row first keeps only the share `accumulate`: none, if
  feedback is to be trusted. H there grows by `habit`.
- A wrong answer takes `loss` from its entry of F. A graded outcome counts as partly right and partly wrong.
- Before each trial's feedback F shrinks by the share `decay`; at a new block F and H keep the share `carry`.
- The response is drawn from the posterior, or with probability `lapse` at random. While a stimulus comes
  again at once, a press that failed k trials ago has its probability multiplied by (1 - avoid)^(2^(1 - k)).

`gain` and `loss` lie in [0, 1]: x stands for 5x / (1 - x) nats. With both at 1, and `decay`, `habit`, `carry`
and `avoid` at 0, this is `hierarchical-bayes`.
"""

import math
from typing import Any

import numpy as np

from inducta.fitting.parameters import Parameter
from inducta.learning.learner import Learner
from inducta.learning.learners import descriptions
from inducta.learning.learners.belief import observe, observed, weigh
from inducta.learning.learners.hierarchy import hierarchy_arrays, next_block, without_chain
from inducta.learning.learners.listed import LISTED
from inducta.learning.task import Task

# Contradictory evidence could make a permanent underflow; no one-to-one mapping falls further than this.
_LOWEST_LOG_LIKELIHOOD = -600.0


def memory_arrays(task: Task) -> dict[str, np.ndarray]:
    """F, H, and the presses that have just failed."""
    shape = len(task.stimuli), len(task.responses)
    return {
        "fading": np.zeros(shape),
        "lasting": np.zeros(shape),
        "avoided": np.ones(shape[1]),
        "failed": np.full(1, -1),  # the stimulus of the last trial, if it was answered wrongly
    }


def _arrays(task: Task, blocks: int) -> dict[str, np.ndarray]:
    return hierarchy_arrays(task) | memory_arrays(task)


def _nats(strength: Any) -> Any:
    return 5 * strength / (1.0001 - strength)


def refresh(m: Any, block: Any) -> None:
    """Turn the log-evidence into the likelihood, with 1 as each row's largest entry."""
    floor = _LOWEST_LOG_LIKELIHOOD / (block.stimuli if block.one_to_one else 1)
    for stimulus in range(block.stimuli):
        top = -math.inf
        for response in range(block.responses):
            m.row[response] = m.fading[stimulus, response] + m.lasting[stimulus, response]
            top = max(top, m.row[response])
        for response in range(block.responses):
            m.likelihood[stimulus, response] = math.exp(max(m.row[response] - top, floor))


def carry_over(m: Any, p: Any, block: Any) -> None:
    """Let F and H keep their share at a new block."""
    kept = 0.0 if block.fresh else p.carry
    for stimulus in range(block.stimuli):
        for response in range(block.responses):
            m.fading[stimulus, response] *= kept
            m.lasting[stimulus, response] *= kept
    m.failed[0] = -1


def lapse_and_avoid(m: Any, p: Any, stimulus: int, weights: np.ndarray, total: Any) -> None:
    """Turn the posterior's `weights`, which sum to `total`, into those of the choice."""
    share = (1 - p.lapse) / total
    for response in range(len(weights)):
        weights[response] = share * weights[response] + p.lapse * (1 / len(weights))
        if stimulus == m.failed[0]:
            weights[response] *= m.avoided[response]


def remember(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    """Fade F, and add one outcome to F and H. An `incidental` one, of a forgone option, takes no time."""
    if not incidental:
        for row in range(block.stimuli):
            for column in range(block.responses):
                m.fading[row, column] *= 1 - p.decay
        if outcome < 0.5:
            for other in range(block.responses):
                m.avoided[other] = math.sqrt(m.avoided[other]) if stimulus == m.failed[0] else 1.0
            m.avoided[response] = 1 - p.avoid
        m.failed[0] = stimulus if outcome < 0.5 else -1
    if outcome > 0:
        for other in range(block.responses):
            m.fading[stimulus, other] *= 1 - outcome * (1 - p.accumulate)
        m.fading[stimulus, response] += outcome * _nats(p.gain)
        m.lasting[stimulus, response] += outcome * p.habit
    if outcome < 1:
        m.fading[stimulus, response] -= (1 - outcome) * _nats(p.loss)


def start(m: Any, p: Any, block: Any) -> None:
    next_block(m, block, p.stay)
    carry_over(m, p, block)
    refresh(m, block)


def choose(m: Any, p: Any, block: Any, stimulus: int, weights: np.ndarray) -> None:
    total = weigh(m, block.one_to_one, stimulus, weights)
    lapse_and_avoid(m, p, stimulus, weights, total)


def update(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    remember(m, p, block, stimulus, response, outcome, incidental)
    refresh(m, block)


FORGETFUL_BAYES = Learner(
    "forgetful-bayes",
    (
        Parameter("gain", 0, 1, 0.55, prior=(5, 4)),
        Parameter("loss", 0, 1, 0.5, prior=(3, 3)),
        Parameter("decay", 0, 1, 0.12, prior=(1.2, 7)),
        Parameter("habit", 0, 3, 0.3, prior=(1.5, 10)),
        Parameter("carry", 0, 1, 0.15, prior=(1, 3)),
        Parameter("lapse", 0, 1, 0.02, prior=(1, 24)),
        Parameter("avoid", 0, 0.999, 0.75, prior=(2, 1)),
        Parameter("stay", 0, 1, 0.99, free=False),
        Parameter("accumulate", 0, 1, 0, free=False),
    ),
    start,
    choose,
    update,
    extras=_arrays,
    with_outcomes={"carry": 0, "accumulate": None},
    observe=observe,
    observed=observed,
    rules=LISTED,
    inert=without_chain,
    limits={"hierarchical-bayes": {"gain": 1, "loss": 1, "decay": 0, "habit": 0, "carry": 0, "avoid": 0}},
    description=descriptions.FORGETFUL_BAYES,
)
