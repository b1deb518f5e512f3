"""The hierarchical prior: a Markov chain over structures, and a mapping drawn afresh within one."""

from math import comb, perm
from typing import Any

import numpy as np

from inducta.learning.learners.belief import belief_arrays, set_evidence, weigh, weigh_structures
from inducta.learning.task import Task

TINY = 1e-300


def change_weight(task: Task, changes: int) -> float:
    """The factor on each changed pair at which `changes` pairs change on average."""
    n, responses = len(task.stimuli), len(task.responses)

    def ways(k: int) -> int:
        """Of giving k chosen stimuli another response each; by inclusion and exclusion if one-to-one."""
        if not task.one_to_one:
            return (responses - 1) ** k
        return sum((-1) ** j * comb(k, j) * perm(responses - n + k - j, k - j) for j in range(k + 1))

    counts, sizes = np.array([float(comb(n, k) * ways(k)) for k in range(n + 1)]), np.arange(n + 1)
    low, high = 0.0, 1.0  # The average grows with the factor, which bisection therefore finds.
    for _ in range(60):
        middle = (low + high) / 2
        if np.average(sizes, weights=counts * middle**sizes) < changes:
            low = middle
        else:
            high = middle
    return high


def hierarchy_arrays(task: Task) -> dict[str, np.ndarray]:
    changing = [index for index, structure in enumerate(task.structures) if structure.changes]
    arrays = belief_arrays(task, 1 + len(changing))
    arrays["parts"][0] = 1 + len(changing)
    arrays["part_structure"][1:] = changing
    arrays["part_overlap"][1:] = 0
    random_odds = 1.0 if task.unlisted else 0.0
    odds = np.array([*map(task.odds_of, task.structures), random_odds])
    change_weights = [change_weight(task, task.structures[index].changes) for index in changing]
    return arrays | {
        "odds": odds / odds.sum(),
        "size": np.array([len(structure.mappings) for structure in task.structures], np.int64),
        "change_weight": np.array([1.0, *change_weights]),  # for each part
        "expected": np.zeros(len(odds)),  # the block's prior over structures
        "marginal": np.ones(arrays["likelihood"].shape),  # the last block's posterior for each stimulus
    }


def _move(m: Any, total: Any, stay: Any) -> None:
    """One step of the chain: a structure stays, or gives way to the others in proportion to their odds."""
    for target in range(len(m.odds)):
        m.expected[target] = stay * m.mass[target] / total
    for source in range(len(m.odds)):
        others = TINY
        for target in range(len(m.odds)):
            if target != source:
                others += m.odds[target]
        for target in range(len(m.odds)):
            share = (m.odds[target] if target != source else TINY) / others
            m.expected[target] += (1 - stay) * share * m.mass[source] / total


def _set_prior(m: Any, block: Any) -> None:
    """Spread each structure's expected mass over its mappings, and clear the evidence."""
    set_evidence(m, block.initial, False)
    for index in range(len(m.listed)):
        structure = m.listed_structure[index]
        m.listed_prior[index] = m.expected[structure] / m.size[structure]
    for part in range(1, m.parts[0]):
        for stimulus in range(block.stimuli):
            for response in range(block.responses):
                kept = m.marginal[stimulus, response]
                m.part_matrix[part, stimulus, response] = kept + m.change_weight[part] * (1 - kept)
    weigh_structures(m, block)
    for part in range(m.parts[0]):
        m.part_scale[part] = m.expected[m.part_structure[part]] / (m.part_mass[part] + TINY)


def _begin(m: Any, block: Any) -> None:
    """Expect the structures at their odds, with no last block for a mapping to be like."""
    for structure in range(len(m.odds)):
        m.expected[structure] = m.odds[structure]
    for stimulus in range(block.stimuli):
        for response in range(block.responses):
            m.marginal[stimulus, response] = 1.0


def _follow(m: Any, block: Any, stay: Any) -> None:
    """Expect what follows the block that has ended. Only "few-changes" needs every stimulus's posterior."""
    total = 1.0
    for stimulus in range(block.stimuli if m.parts[0] > 1 else 1):
        total = weigh(m, block.one_to_one, stimulus, m.spare)
        for response in range(block.responses):
            m.marginal[stimulus, response] = m.spare[response] / total
    _move(m, total, stay)


def next_block(m: Any, block: Any, stay: Any) -> None:
    """Turn the belief at the end of one block into the prior of the next.

    Fresh stimuli start from the odds. A task's initial mapping then counts as a block learned in full.
    """
    primed = block.number == 0 and block.initial[0] >= 0
    for step in range(2 if primed else 1):  # A loop, so that each call is compiled only once.
        if block.fresh and step == 0:
            _begin(m, block)
        else:
            if primed:
                set_evidence(m, block.initial, True)
            _follow(m, block, stay)
        _set_prior(m, block)


def without_chain(task: Task) -> tuple[str, ...]:
    """The parameters that cannot matter unless there are structures to carry from block to block."""
    return () if task.structures and task.recurring else ("stay",)
