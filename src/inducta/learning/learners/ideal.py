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
            weights[response] = response == m.solved[stimulus]
    if p.lapse > 0:
        for response in range(block.responses):
            weights[response] = (1 - p.lapse) * weights[response] + p.lapse * total / block.responses


def update(m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float) -> None:
    if outcome == 0:
        m.likelihood[stimulus, response] = 0.0
    elif m.solved[stimulus] < 0:
        m.solved[stimulus] = response
        for other in range(block.responses):
            m.likelihood[stimulus, other] *= other == response


def _start_hierarchical(m: Any, p: Any, block: Any) -> None:
    next_block(m, block, p.stay)
    _forget_solved(m)


def _flat_arrays(task: Task, blocks: int) -> dict[str, np.ndarray]:
    """Each block that ends in doubt leaves a part behind: the unlisted mappings that it still allowed."""
    arrays = belief_arrays(task, blocks + 2 if task.recurring else 2)
    return arrays | _solved(task) | {"unlisted": np.array([float(task.unlisted)])}


def _keep_parts(m: Any, factor: float) -> None:
    """Fold the evidence into each part that is still possible, and scale it; part 0 becomes a copy."""
    kept = 1
    for part in range(1, m.parts[0] + 1):
        source = part % m.parts[0]
        if m.part_mass[source] > 0:
            m.part_scale[kept] = m.part_scale[source] * factor
            for index in range(len(m.listed)):
                m.part_overlap[kept, index] = m.part_overlap[source, index] * m.listed_likelihood[index]
            for stimulus in range(m.likelihood.shape[0]):
                for response in range(m.likelihood.shape[1]):
                    allowed = m.part_matrix[source, stimulus, response] * m.likelihood[stimulus, response]
                    m.part_matrix[kept, stimulus, response] = allowed
            kept += 1
    m.parts[0] = kept


def _start_flat(m: Any, p: Any, block: Any) -> None:
    """The mapping stays, or gives way to the others in proportion to their weights."""
    other = 1 / m.unlisted[0] if m.unlisted[0] else 0.0
    named = max(p.named, FAVOURED * other) if p.named == PAPER_NAMED else p.named  # See `Task.odds_of`.
    whole = 1.0 if m.unlisted[0] else 0.0
    for first in m.first:
        whole += named * first
    primed = block.number == 0 and block.initial[0] >= 0
    if block.fresh:
        m.parts[0], m.part_scale[0] = 1, other / whole
        for index in range(len(m.listed)):
            m.listed_prior[index] = m.first[index] * named / whole
        set_evidence(m, block.initial, primed)
    if primed or not block.fresh:
        total = weigh_structures(m, block)
        from_other, from_listed = (1 - p.stay) / (whole - other), (1 - p.stay) / max(whole - named, TINY)
        leaving = from_other * m.mass[-1] / total
        for structure in range(len(m.mass) - 1):
            leaving += from_listed * m.mass[structure] / total
        for index in range(len(m.listed)):
            posterior = m.listed_prior[index] * m.listed_likelihood[index] / total
            m.listed_prior[index] = p.stay * posterior + m.first[index] * named * (
                leaving - from_listed * posterior
            )
        _keep_parts(m, (p.stay - from_other * other) / total)
        m.part_scale[0] = other * leaving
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
