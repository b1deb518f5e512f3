"""The two ideal observers of Braun et al. (2010), with exact inference.

A right answer rules out every mapping without that pair, and a wrong one every mapping with it. The
response is that of a mapping drawn from the posterior, or with probability `lapse` any response.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.fitting.parameters import Parameter
from inducta.learning.learner import Learner
from inducta.learning.learners import descriptions
from inducta.learning.learners.belief import (
    belief_arrays,
    observe,
    observed,
    set_evidence,
    weigh,
    weigh_structures,
)
from inducta.learning.learners.hierarchy import TINY, hierarchy_arrays, next_block, without_chain
from inducta.learning.learners.listed import LISTED
from inducta.learning.task import FAVOURED, Task

STAY = Parameter("stay", 0, 1, 0.99)
LAPSE = Parameter("lapse", 0, 1, 0, prior=(1, 3))
# The odds of one listed mapping against all the unlisted together: the paper's 1000 to 9! - 5.
PAPER_NAMED = 1000 / 362_875


def _solved(task: Task) -> dict[str, np.ndarray]:
    if task.outcomes and task.outcomes.graded:
        raise InputError(
            "An ideal observer of mappings needs feedback that is right or wrong, and not graded."
        )
    return {"solved": np.full(len(task.stimuli), -1)}


def _forget_solved(m: Any) -> None:
    for stimulus in range(len(m.solved)):
        m.solved[stimulus] = -1


def choose(m: Any, p: Any, block: Any, stimulus: int, weights: np.ndarray) -> None:
    total = 1.0
    if m.solved[stimulus] < 0:
        total = weigh(m, block.one_to_one, stimulus, weights)
    else:
        for response in range(block.responses):
            weights[response] = 1.0 if response == m.solved[stimulus] else 0.0
    if p.lapse > 0:
        for response in range(block.responses):
            weights[response] = (1 - p.lapse) * weights[response] + p.lapse * total / block.responses


def update(m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float) -> None:
    if outcome == 0:
        m.likelihood[stimulus, response] = 0.0
    elif m.solved[stimulus] < 0:
        m.solved[stimulus] = response
        for other in range(block.responses):
            if other != response:
                m.likelihood[stimulus, other] = 0.0


def _start_hierarchical(m: Any, p: Any, block: Any) -> None:
    next_block(m, block, p.stay)
    _forget_solved(m)


def _flat_arrays(task: Task, blocks: int) -> dict[str, np.ndarray]:
    """Each block that ends in doubt leaves a part behind: the unlisted mappings that it still allowed."""
    arrays = belief_arrays(task, blocks + 2 if task.recurring else 2)
    return arrays | _solved(task) | {"unlisted": np.array([float(task.unlisted)])}


def _keep_part(m: Any, source: int, target: int, factor: float) -> None:
    """Write a part, with the block's evidence folded into it and its scale multiplied, to another place."""
    m.part_scale[target] = m.part_scale[source] * factor
    for index in range(len(m.listed)):
        m.part_overlap[target, index] = m.part_overlap[source, index] * m.listed_likelihood[index]
    for stimulus in range(m.likelihood.shape[0]):
        for response in range(m.likelihood.shape[1]):
            allowed = m.part_matrix[source, stimulus, response] * m.likelihood[stimulus, response]
            m.part_matrix[target, stimulus, response] = allowed


def _keep_parts(m: Any, factor: float) -> None:
    """Keep the parts that are still possible. Part 0 must stay all ones, so its copy goes after the rest."""
    parts, kept = m.parts[0], 1
    for place in range(1, parts + 1):
        source = place if place < parts else 0
        if m.part_mass[source] > 0:
            _keep_part(m, source, kept, factor)
            kept += 1
    m.parts[0] = kept


def _flat_weights(m: Any, p: Any) -> tuple[float, float, float]:
    """The weights of one listed mapping, of one unlisted mapping, and of all mappings together."""
    unlisted = 1 / m.unlisted[0] if m.unlisted[0] else 0.0
    listed = p.named
    if listed == PAPER_NAMED:  # It is raised in a small task, as in `Task.odds_of`.
        listed = max(listed, FAVOURED * unlisted)
    whole = 1.0 if m.unlisted[0] else 0.0
    for is_first in m.first:
        whole += listed * is_first
    return listed, unlisted, whole


def _move_flat(m: Any, p: Any, block: Any) -> None:
    """One step of the chain: the mapping stays, or gives way to the others in proportion to their weights."""
    listed, unlisted, whole = _flat_weights(m, p)
    total = weigh_structures(m, block)

    # The chance of moving from a mapping of each kind to another, for each unit of that other's weight.
    from_unlisted = (1 - p.stay) / (whole - unlisted)
    from_listed = (1 - p.stay) / max(whole - listed, TINY)
    from_any = from_unlisted * m.mass[-1] / total
    for structure in range(len(m.mass) - 1):
        from_any += from_listed * m.mass[structure] / total

    for index in range(len(m.listed)):
        posterior = m.listed_prior[index] * m.listed_likelihood[index] / total
        from_others = from_any - from_listed * posterior
        m.listed_prior[index] = p.stay * posterior + m.first[index] * listed * from_others
    _keep_parts(m, (p.stay - from_unlisted * unlisted) / total)
    m.part_scale[0] = unlisted * from_any


def _start_flat(m: Any, p: Any, block: Any) -> None:
    primed = block.number == 0 and block.initial[0] >= 0
    if block.fresh:
        listed, unlisted, whole = _flat_weights(m, p)
        m.parts[0], m.part_scale[0] = 1, unlisted / whole
        for index in range(len(m.listed)):
            m.listed_prior[index] = m.first[index] * listed / whole
        set_evidence(m, block.initial, primed)
    if primed or not block.fresh:
        _move_flat(m, p, block)
        set_evidence(m, block.initial, False)
    _forget_solved(m)


def _inert_in_flat(task: Task) -> list[str]:
    matters = {"named": bool(task.structures), "stay": task.recurring}
    return [name for name in matters if not matters[name]]


HIERARCHICAL_BAYES = Learner(
    "hierarchical-bayes",
    (replace(STAY, free=False), LAPSE),
    _start_hierarchical,
    choose,
    update,
    extras=lambda task, blocks: hierarchy_arrays(task) | _solved(task),
    observe=observe,
    observed=observed,
    rules=LISTED,
    inert=without_chain,
    exact=True,
    lanes=False,
    description=descriptions.HIERARCHICAL_BAYES,
)

FLAT_BAYES = replace(
    HIERARCHICAL_BAYES,
    name="flat-bayes",
    parameters=(STAY, LAPSE, Parameter("named", 1e-9, 10, PAPER_NAMED, prior=(1, 9), free=False)),
    start=_start_flat,
    extras=_flat_arrays,
    inert=_inert_in_flat,
    description=descriptions.FLAT_BAYES,
)
