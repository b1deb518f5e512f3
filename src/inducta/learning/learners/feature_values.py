"""Two learners that use features, but look for no structure among them.

`feature-rl` adds up a weight for each feature (Niv et al. 2015). `experts` mixes, in fixed proportions, a
table of values for each subset of the features (after Frank & Badre 2012).
"""

import math
from typing import Any

import numpy as np

from inducta.fitting.description import Description
from inducta.fitting.parameters import Parameter
from inducta.learning.engine.lanes import same
from inducta.learning.learner import Learner, Shared
from inducta.learning.learners.cells import (
    CARRY,
    MOST_FEATURES,
    carry_values,
    cell_of,
    column_of,
    features_of,
    scale,
)
from inducta.learning.task import Task


def _weights(task: Task, blocks: int) -> dict[str, np.ndarray]:
    """The only cells are those that fix a single feature: one for each level of each."""
    features = features_of(task)
    first_level = np.cumsum([0, *features.sizes[:-1]])
    return {
        "values": np.zeros((sum(features.sizes), features.columns)),
        "by_stimulus": features.of_stimulus + first_level,
        "by_response": features.of_response,
        "chosen": np.zeros(len(features.names)),
    }


def _summed(m: Any, stimulus: int, response: int) -> float:
    value = 0.0
    for feature in range(len(m.chosen)):
        value += m.values[cell_of(m, stimulus, response, feature), column_of(m, response)]
    return value


def choose_by_sum(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray) -> None:
    for response in range(block.responses):
        logits[response] = p.beta * _summed(m, stimulus, response) if block.offered[response] else 0.0


def update_weights(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    step, column = p.eta * (outcome - _summed(m, stimulus, response)), column_of(m, response)
    for feature in range(len(m.chosen)):
        m.chosen[feature] = m.values[cell_of(m, stimulus, response, feature), column]
    if not incidental:
        scale(m.values, 1 - p.decay)
    for feature in range(len(m.chosen)):
        m.values[cell_of(m, stimulus, response, feature), column] = m.chosen[feature] + step


def observe_sum(
    m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int, response: int, outcome: float
) -> None:
    out[0] = _summed(m, stimulus, response) if response >= 0 else math.nan
    out[1] = outcome - out[0]


FEATURE_RL = Learner(
    "feature-rl",
    (
        Parameter("eta", 0, 1, 0.15, prior=(1, 3)),
        Parameter("decay", 0, 1, 0.45),
        Parameter("beta", 0, 50, 8, prior=(1.2, 4)),
        CARRY,
    ),
    carry_values,
    choose_by_sum,
    update_weights,
    extras=_weights,
    logits=True,
    observe=observe_sum,
    observed=("value", "prediction_error"),
    usual_task="shifts",
    description=Description(
        "The value V of a response a was the sum of a weight W for each of its features, or of the "
        "stimulus's (Niv et al., 2015). Weights started at 0. Those of the choice learned from its outcome "
        "r, and the others faded.",
        (
            "P(a) ∝ exp(beta · V(a))",
            "W ← W + eta · (r − V(chosen)), for the features of the choice",
            "W ← (1 − decay) · W, for the others",
        ),
        (
            "Niv, Y., Daniel, R., Geana, A., Gershman, S. J., Leong, Y. C., Radulescu, A., & Wilson, R. C. "
            "(2015). Reinforcement learning in multidimensional environments relies on attention mechanisms. "
            "Journal of Neuroscience.",
        ),
    ),
)

# How much the first features count, beside the last.
_SALIENCES = tuple(f"ln_u{number}" for number in range(1, MOST_FEATURES))


def _tables(task: Task, blocks: int) -> dict[str, np.ndarray]:
    features = features_of(task)
    return features.cell_arrays() | {
        "subsets": features.subsets,
        "shares": np.zeros(len(features.subsets)),
        "shared_under": np.full(MOST_FEATURES, np.nan),
    }


def _share_out(m: Any, p: Any) -> None:
    """Give each expert its share, unless the parameters are as before. The empty subset has no expert."""
    settings, unchanged = (p.ln_c, p.ln_u1, p.ln_u2, p.ln_u3, p.ln_u4), 0
    for place in range(len(settings)):
        unchanged += same(settings[place], m.shared_under[place])
        m.shared_under[place] = settings[place]
    if unchanged == len(settings):
        return
    ln_u, last, total = settings[1:], m.subsets.shape[1] - 1, 0.0
    for subset in range(1, len(m.shares)):
        size, salience = 0, 0.0
        for feature in range(last + 1):
            if m.subsets[subset, feature]:
                size += 1
                salience += math.exp(ln_u[feature]) if feature < last else 1.0
        m.shares[subset] = math.exp(p.ln_c * (size - 1)) * salience / size
        total += m.shares[subset]
    for subset in range(1, len(m.shares)):
        m.shares[subset] /= total


def _mixed(m: Any, stimulus: int, response: int) -> float:
    value = 0.0
    for subset in range(1, len(m.shares)):
        value += m.shares[subset] * m.values[cell_of(m, stimulus, response, subset), column_of(m, response)]
    return value


def choose_by_mixture(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray) -> None:
    _share_out(m, p)
    for response in range(block.responses):
        logits[response] = p.beta * _mixed(m, stimulus, response) if block.offered[response] else 0.0


def _chance(block: Any) -> float:
    offered = 0
    for response in range(block.responses):
        offered += block.offered[response]
    return 1 / offered


def update_experts(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    if not incidental:
        scale(m.values, 1 - p.decay)
    rate = outcome * p.alpha_1 + (1 - outcome) * p.alpha_0
    target, column = outcome - _chance(block), column_of(m, response)
    for subset in range(1, len(m.shares)):
        cell = cell_of(m, stimulus, response, subset)
        m.values[cell, column] += rate * (target - m.values[cell, column])


def observe_mixture(
    m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int, response: int, outcome: float
) -> None:
    out[0] = _chance(block) + _mixed(m, stimulus, response) if response >= 0 else math.nan
    out[1] = outcome - out[0]


def _unused(task: Task) -> tuple[str, ...]:
    count = len(features_of(task).names)
    return _SALIENCES[count - 1 :] if count > 1 else ("ln_c", *_SALIENCES)


EXPERTS = Learner(
    "experts",
    (
        Parameter("alpha_0", 0, 1, 0.1, prior=(1, 2)),
        Parameter("alpha_1", 0, 1, 0.3, prior=(1, 2)),
        Parameter("beta", 0, 20, 7),
        Parameter("decay", 0, 0.6, 0.02, prior=(1, 5)),
        Shared("stick", -2, 2, 0, prior=(3, 3)),
        Parameter("ln_c", -4, 4, 0, prior=(2, 2)),
        *(Parameter(name, -4, 4, 0, prior=(2, 2)) for name in _SALIENCES),
        CARRY,
    ),
    carry_values,
    choose_by_mixture,
    update_experts,
    extras=_tables,
    logits=True,
    observe=observe_mixture,
    observed=("value", "prediction_error"),
    inert=_unused,
    usual_task="rules",
    description=Description(
        "Each subset m of the features had a table of values V, with a row s for each combination of their "
        "levels, and a fixed share g (after Frank & Badre, 2012). The salience u of the last feature was 1. "
        "Values started at 0, and learned from the outcome r of a choice among n responses.",
        (
            "g(m) ∝ exp(ln_c · (size of m − 1)) · mean of u over m, where u(d) = exp(ln_ud)",
            "P(a) ∝ exp(beta · Σ_m g(m) · V_m(s, a))",
            "V ← (1 − decay) · V, for all values",
            "V ← V + (r · alpha_1 + (1 − r) · alpha_0) · (r − 1/n − V), for V = V_m(s, chosen) of each m",
        ),
        (
            "Frank, M. J., & Badre, D. (2012). Mechanisms of hierarchical reinforcement learning in "
            "corticostriatal circuits 1: Computational analysis. Cerebral Cortex.",
        ),
    ),
)
