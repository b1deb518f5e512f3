"""`feature-discovery` learns which features matter, and under which others, while it learns the responses.

A *tree* splits all trials by one feature, may split each part by another, and so on. Its leaves are cells,
and it predicts with their values. Each cell has several *ways* to go on: to stop, or to split by a feature
that it leaves open. It trusts each way by how well that has lately predicted. A tree's probability is the
product of its cells' trust in the ways that it takes, so the mean prediction of all trees is a recursion:

    prediction(cell) = trust(stop) value(cell) + sum over open features of trust(split) prediction(part)

Only the cells in play on a trial change, so a trial's cost does not grow with the number of stimuli.
"""

import math
from typing import Any

import numpy as np

from inducta.fitting.description import Description
from inducta.fitting.parameters import Parameter
from inducta.learning.learner import Learner
from inducta.learning.learners.cells import CARRY, carry_values, cell_of, column_of, features_of
from inducta.learning.learners.tree_words import NO_RULE, STOP, snapshot_size, top_cells, weigh_rules
from inducta.learning.rules import Rules
from inducta.learning.task import Task

ROOT = 0  # the cell that fixes no feature, and the empty subset
LEANING_KEPT = 0.5  # the share of the leaning towards a key that outlasts a trial


def _memory(task: Task, blocks: int) -> dict[str, np.ndarray]:
    features = features_of(task)
    arrays, subsets = features.cell_arrays(), features.subsets
    cells, most_ways = len(arrays["values"]), 1 + len(features.names)
    # Way 0 stops. The next ones split by each open feature in turn, which leads to a larger subset.
    leads_to = np.zeros((len(subsets), most_ways), int)
    for subset, fixed in enumerate(subsets):
        larger = subset + 2 ** np.flatnonzero(fixed == 0)
        leads_to[subset, 1 : 1 + len(larger)] = larger
    open_in_cell = (np.indices(features.shape) == 0).sum(axis=0).ravel()
    evidence = np.zeros((cells, most_ways))
    evidence[ROOT, STOP] = -np.inf  # Every tree uses some feature.
    return arrays | {
        "evidence": evidence,
        "trust": np.zeros((cells, most_ways)),
        "ways": 1 + open_in_cell,
        "ln_splits": np.log(np.maximum(np.arange(most_ways + 1) - 1, 1)),  # by the number of ways
        "leads_to": leads_to,
        "predictions": np.zeros(len(subsets)),
        "own": np.zeros(len(subsets)),  # the chosen values, before they fade
        "in_play": np.zeros(cells, int),
        "in_play_count": np.zeros(1, int),
        "is_in_play": np.zeros(cells, int),
        "leaning": np.zeros(0 if features.in_options else len(task.responses)),
        "top_cells": top_cells(features),
    }


def start(m: Any, p: Any, block: Any) -> None:
    """The values start anew, but the evidence on which features matter stays."""
    carry_values(m, p, block)
    for key in range(len(m.leaning)):
        m.leaning[key] = 0.0


def _find_cells_in_play(m: Any, block: Any, stimulus: int) -> None:
    """List, once each, the cells that hold the stimulus with a response that is on offer."""
    count, keys = 0, len(m.leaning) > 0
    for response in range(1 if keys else block.responses):  # All keys lie in the same cells.
        if keys or block.offered[response]:
            for subset in range(len(m.predictions)):
                cell = cell_of(m, stimulus, response, subset)
                if not m.is_in_play[cell]:
                    m.is_in_play[cell], m.in_play[count] = 1, cell
                    count += 1
    for place in range(count):
        m.is_in_play[m.in_play[place]] = 0
    m.in_play_count[0] = count


def _weigh_ways(m: Any, p: Any, cell: int) -> None:
    """Trust is prior x exp(evidence). All the splits together have prior odds exp(split) against stopping."""
    ways = m.ways[cell]
    prior = p.split - m.ln_splits[ways]
    top = m.evidence[cell, STOP]
    for way in range(1, ways):
        top = max(top, m.evidence[cell, way] + prior)
    total = m.trust[cell, STOP] = math.exp(m.evidence[cell, STOP] - top)
    for way in range(1, ways):
        m.trust[cell, way] = math.exp(m.evidence[cell, way] + prior - top)
        total += m.trust[cell, way]
    share = 1 / total
    for way in range(ways):
        m.trust[cell, way] *= share


def _predict(m: Any, stimulus: int, response: int) -> float:
    """The response's value, averaged over all trees. Each of its cells' is left in `predictions`."""
    column = column_of(m, response)
    for subset in range(len(m.predictions) - 1, -1, -1):
        cell = cell_of(m, stimulus, response, subset)
        prediction = m.trust[cell, STOP] * m.values[cell, column]
        for way in range(1, m.ways[cell]):
            prediction += m.trust[cell, way] * m.predictions[m.leads_to[subset, way]]
        m.predictions[subset] = prediction
    return m.predictions[ROOT]


def choose(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray) -> None:
    _find_cells_in_play(m, block, stimulus)
    for place in range(m.in_play_count[0]):
        _weigh_ways(m, p, m.in_play[place])
    for response in range(block.responses):
        logits[response] = p.beta * _predict(m, stimulus, response) if block.offered[response] else 0.0
    for key in range(len(m.leaning)):
        logits[key] += m.leaning[key]


def _target(p: Any, outcome: float) -> float:
    """What a choice teaches: 1 after a reward, and `habit` after none."""
    return outcome + (1 - outcome) * p.habit


def _fade(m: Any, p: Any) -> None:
    """Evidence fades more slowly than values do."""
    values_kept, evidence_kept = 1 - p.decay, 1 / (1 + p.decay)
    for place in range(m.in_play_count[0]):
        cell = m.in_play[place]
        for column in range(m.values.shape[1]):
            m.values[cell, column] *= values_kept
        for way in range(m.ways[cell]):
            m.evidence[cell, way] *= evidence_kept
    for key in range(len(m.leaning)):
        m.leaning[key] *= LEANING_KEPT


def update(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    """Each way loses evidence by its own squared error, and all values move by the error of the whole."""
    target, column = _target(p, outcome), column_of(m, response)
    rate = outcome * p.alpha_1 + (1 - outcome) * p.alpha_0
    step = rate * (target - _predict(m, stimulus, response))
    for subset in range(len(m.predictions)):
        m.own[subset] = m.values[cell_of(m, stimulus, response, subset), column]
    if not incidental:
        _fade(m, p)
    for subset in range(len(m.predictions)):
        cell = cell_of(m, stimulus, response, subset)
        error = target - m.own[subset]
        m.evidence[cell, STOP] -= p.eta * error * error
        for way in range(1, m.ways[cell]):
            error = target - m.predictions[m.leads_to[subset, way]]
            m.evidence[cell, way] -= p.eta * error * error
        m.values[cell, column] += step
    if len(m.leaning) > 0 and not incidental:
        m.leaning[response] += outcome * p.stick_1 + (1 - outcome) * p.stick_0


def observe(
    m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int, response: int, outcome: float
) -> None:
    out[0] = _predict(m, stimulus, response) if response >= 0 else math.nan
    out[1] = _target(p, outcome) - out[0]
    for way in range(1, m.ways[ROOT]):
        out[1 + way] = m.trust[ROOT, way]


def snapshot(m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int) -> None:
    """For each of the `top_cells`: its trust in each way, its values and, if it is in play, the block."""
    _find_cells_in_play(m, block, stimulus)
    most_ways, columns = m.trust.shape[1], m.values.shape[1]
    for place in range(len(m.top_cells)):
        cell, first = m.top_cells[place], place * (most_ways + columns + 1)
        _weigh_ways(m, p, cell)
        for way in range(most_ways):
            out[first + way] = m.trust[cell, way]
        for column in range(columns):
            out[first + most_ways + column] = m.values[cell, column]
        in_play = False
        for other in range(m.in_play_count[0]):
            in_play |= m.in_play[other] == cell
        out[first + most_ways + columns] = block.number if in_play else math.nan


def _observed(task: Task) -> list[str]:
    return ["value", "prediction_error", *(f"attention_{name}" for name in features_of(task).names)]


def _unused(task: Task) -> list[str]:
    features = features_of(task)
    of_keys = ["stick_0", "stick_1"] if features.in_options else []
    return of_keys if len(features.names) > 1 else [*of_keys, "eta", "split"]


_DESCRIPTION = Description(
    "The learner averaged over all decision trees on the features. Each cell c, which fixed some features, "
    "held a value V for each response a, and evidence E for each way w to go on: to stop, or to split by one "
    "of its n open features. Q(c, w, a) was V(c, a) for stopping, and Q of the trial's part of c for a "
    "split; the root always split. The cells of the stimulus and of the options on offer faded on each "
    "trial, and those of the choice learned from its outcome r, by predictions made before the fading. L was "
    "a leaning towards each key, which options with features lacked.",
    (
        "trust(c, w) ∝ exp(E(c, w)) · (1 to stop, or exp(split) / n to split)",
        "Q(c, a) = Σ_w trust(c, w) · Q(c, w, a)",
        "P(a) ∝ exp(beta · Q(root, a) + L(a))",
        "t = r + (1 − r) · habit",
        "V(c, a) ← (1 − decay) · V(c, a) + [a chosen] · (r · alpha_1 + (1 − r) · alpha_0) · (t − Q(root, a))",
        "E(c, w) ← E(c, w) / (1 + decay) − eta · (t − Q(c, w, chosen))²",
        "L(a) ← L(a) / 2 + [a chosen] · (r · stick_1 + (1 − r) · stick_0)",
    ),
)

FEATURE_DISCOVERY = Learner(
    "feature-discovery",
    (
        Parameter("alpha_0", 0, 1, 0.1, prior=(1, 4)),
        Parameter("alpha_1", 0, 1, 0.2, prior=(1.2, 3)),
        Parameter("habit", -1, 1, 0.5, prior=(3, 1.5)),
        Parameter("beta", 0, 50, 8, prior=(1.5, 6)),
        Parameter("decay", 0, 1, 0.15, prior=(1, 3)),
        Parameter("eta", 0, 5, 1.5, prior=(1.2, 2)),
        Parameter("split", -6, 6, -1, prior=(1.2, 1.8)),
        Parameter("stick_0", -3, 3, 0, prior=(6, 6)),
        Parameter("stick_1", -3, 3, 0, prior=(6, 6)),
        CARRY,
    ),
    start,
    choose,
    update,
    extras=_memory,
    logits=True,
    observe=observe,
    observed=_observed,
    rules=Rules(weigh_rules, snapshot=snapshot, size=snapshot_size, vague=[NO_RULE]),
    inert=_unused,
    usual_task="rules",
    description=_DESCRIPTION,
)
