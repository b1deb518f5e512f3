"""Learning whether a cue, its context or the pair causes an event (Tomov, Dorfman & Gershman 2018).

People predict whether the event will happen, and the task's first response says that it will. Each structure
has a Kalman filter, with a weight for each level of one feature or, in the last, for each whole stimulus.
"""

import math
from typing import Any

import numpy as np

from inducta.errors import InputError, listing
from inducta.fitting.description import Description
from inducta.fitting.parameters import Parameter
from inducta.learning.learner import Learner
from inducta.learning.learners.cells import features_of
from inducta.learning.rules import Rules
from inducta.learning.task import Task
from inducta.options import column_option

_EVENT = 0  # the response that predicts the event
_FIRST_BELIEF = 3  # among the columns that `observe` writes


def _causes(task: Task) -> tuple[tuple[str, ...], np.ndarray]:
    """The features' names, and their levels as [stimulus, feature], if the task suits this learner."""
    if len(task.responses) != 2 or (task.outcomes and task.outcomes.graded):
        raise InputError(
            "causal-structures needs two responses, and feedback that says whether the response was right. "
            f"Here the responses are {listing(task.responses, 8)}. Try feature-discovery."
        )
    features = features_of(task)
    if features.in_options or len(features.names) < 2:
        raise InputError(
            "causal-structures needs stimuli with two or more features that vary, such as a cue and a "
            f"context. Name their columns with {column_option('stimulus', 'cue+context')}."
        )
    return features.names, features.of_stimulus


def _arrays(task: Task, blocks: int) -> dict[str, np.ndarray]:
    """`cell[stimulus, structure]` is the place of the weight that the structure gives the stimulus."""
    _, levels = _causes(task)
    _, whole = np.unique(levels, axis=0, return_inverse=True)
    own_cell = np.column_stack([levels, whole])
    sizes = own_cell.max(axis=0) + 1
    first_cell = sizes.cumsum() - sizes
    return {
        "cell": first_cell + own_cell,
        "mean": np.zeros(sizes.sum()),
        "variance": np.zeros(sizes.sum()),
        "evidence": np.zeros(len(sizes)),
        "belief": np.zeros(len(sizes)),
    }


def to_beliefs(evidence: np.ndarray, belief: np.ndarray) -> None:
    """Turn each structure's log evidence into beliefs that add up to 1."""
    best, total = -math.inf, 0.0
    for structure in range(len(evidence)):
        best = max(best, evidence[structure])
    for structure in range(len(evidence)):
        belief[structure] = math.exp(evidence[structure] - best)
        total += belief[structure]
    for structure in range(len(evidence)):
        belief[structure] /= total


def log_density(error: float, variance: float) -> float:
    """Of a normal distribution, but for a constant."""
    return -(error * error / variance + math.log(variance)) / 2


def start(m: Any, p: Any, block: Any) -> None:
    for cell in range(len(m.mean)):
        m.mean[cell], m.variance[cell] = p.initial, p.variance
    for structure in range(len(m.evidence)):
        m.evidence[structure] = 0.0
    to_beliefs(m.evidence, m.belief)


def _expected(m: Any, stimulus: int) -> float:
    expected = 0.0
    for structure in range(len(m.belief)):
        expected += m.belief[structure] * m.mean[m.cell[stimulus, structure]]
    return expected


def choose(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray) -> None:
    expected = _expected(m, stimulus)
    logits[_EVENT], logits[1 - _EVENT] = p.beta * expected, p.beta * (1 - expected)


def update(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    if incidental:  # The other response's outcome tells of the same event.
        return
    happened = outcome if response == _EVENT else 1 - outcome
    for cell in range(len(m.variance)):
        m.variance[cell] += p.diffusion
    for structure in range(len(m.belief)):
        own = m.cell[stimulus, structure]
        error, spread = happened - m.mean[own], m.variance[own] + p.noise
        m.evidence[structure] += log_density(error, spread)
        gain = m.variance[own] / spread
        m.mean[own] += gain * error
        m.variance[own] *= 1 - gain
    to_beliefs(m.evidence, m.belief)


def observe(
    m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int, response: int, outcome: float
) -> None:
    expected = _expected(m, stimulus)
    out[0] = expected if response == _EVENT else 1 - expected
    out[1], out[2] = outcome - out[0], expected
    for structure in range(len(m.belief)):
        out[_FIRST_BELIEF + structure] = m.belief[structure]


def _observed(task: Task) -> list[str]:
    names, _ = _causes(task)
    return ["value", "prediction_error", "expected", *(f"p_{name}_alone" for name in names), "p_together"]


def _in_words(task: Task, numbers: np.ndarray) -> dict[str, np.ndarray]:
    names, _ = _causes(task)
    together = f"{', '.join(names[:-1])} and {names[-1]} decide together"
    words = [*(f"{name} alone decides" for name in names), together]
    return dict(zip(words, numbers[:, _FIRST_BELIEF:].T, strict=True))


CAUSAL_STRUCTURES = Learner(
    "causal-structures",
    (  # The defaults are the authors' fit to their pilot study.
        Parameter("initial", 0, 1, 0.2382),
        Parameter("variance", 0.0001, 1, 0.0157, prior=(1, 9), allowed=(1e-12, 1e12)),
        Parameter("diffusion", 0, 1, 0.0001, prior=(1, 20), allowed=(0, 1e12)),
        Parameter("beta", 0, 30, 2.6849, prior=(1.5, 8), allowed=(0, 1e9)),
        Parameter("noise", 0.0001, 1, 0.01, prior=(1, 9), free=False, allowed=(1e-12, 1e12)),
    ),
    start,
    choose,
    update,
    extras=_arrays,
    logits=True,
    observe=observe,
    observed=_observed,
    rules=Rules(_in_words),
    usual_task="contexts",
    description=Description(
        "The learner weighed causal structures, in which one feature of the stimulus alone, or all together, "
        "caused the event that the first response predicts (Tomov, Dorfman & Gershman, 2018). Each structure "
        "s had a Kalman filter, whose weight for the stimulus had mean m(s) and variance w(s). These began "
        "each block at initial and variance, with all structures equally likely. y is 1 if the event "
        "happened, and otherwise 0.",
        [
            "V = Σ P(s) · m(s);   P(first response) = 1 / (1 + exp(−beta · (2V − 1)))",
            "every w ← w + diffusion;   P(s) ∝ P(s) · Normal(y; m(s), w(s) + noise)",
            "k = w(s) / (w(s) + noise);   m(s) ← m(s) + k · (y − m(s));   w(s) ← (1 − k) · w(s)",
        ],
        [
            "Tomov, M. S., Dorfman, H. M., & Gershman, S. J. (2018). Neural computations underlying causal "
            "structure learning. Journal of Neuroscience."
        ],
    ),
)
