"""An exact belief over every mapping, shared by the Bayesian learners.

The prior is a sum of two kinds of term. Each mapping that a structure lists has a weight of its own. Each
*part* gives a mapping a scale times the product of its entries in the part's matrix; part 0 is the random
structure, whose matrix is all ones. The block's evidence is one more such matrix, `likelihood`.
"""

from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.learning.learners.permanent import independent_sums, one_to_one_sums
from inducta.learning.task import Task

MAX_ONE_TO_ONE = 20
MAX_DIGITS = 280


def evidence_arrays(task: Task) -> dict[str, np.ndarray]:
    """The block's evidence, and the scratch space of `sum_over_mappings`."""
    stimuli, responses = len(task.stimuli), len(task.responses)
    if task.one_to_one and responses > MAX_ONE_TO_ONE:
        raise InputError(
            f"Exact inference in a one-to-one task is limited to {MAX_ONE_TO_ONE} stimuli and responses; "
            f"this task has {stimuli} stimuli and {responses} responses."
        )
    if task.unlisted > 10**MAX_DIGITS:
        raise InputError(
            f"Exact inference is limited to 10^{MAX_DIGITS} mappings; this task has {responses}^{stimuli}."
        )
    if task.states:
        raise InputError("The Bayesian learners of mappings take trials of one stage.")
    return {
        "likelihood": np.ones((stimuli, responses)),
        "row": np.zeros(responses),
        "spare": np.zeros(responses),
        "rows": np.zeros((stimuli, responses)),
        "free": np.zeros(responses + 1, np.int64),
        "sums": np.zeros(2**responses if task.one_to_one else 0),
    }


def belief_arrays(task: Task, parts: int) -> dict[str, np.ndarray]:
    """The memory that `weigh` needs, with room for so many parts."""
    evidence, shape = evidence_arrays(task), (len(task.stimuli), len(task.responses))
    listed = task.as_array([name for structure in task.structures for name in structure.mappings])
    first = np.zeros(len(listed), np.int64)
    first[np.unique(listed, axis=0, return_index=True)[1]] = 1
    sizes = np.array([len(structure.mappings) for structure in task.structures], np.int64)
    return evidence | {
        "listed": listed,
        "first": first,  # whether no earlier structure lists the same mapping
        "listed_structure": np.repeat(np.arange(len(sizes)), sizes),
        "listed_prior": np.zeros(len(listed)),
        "listed_likelihood": np.zeros(len(listed)),
        "parts": np.ones(1, np.int64),  # how many are in use
        "part_matrix": np.ones((parts, *shape)),
        "part_scale": np.zeros(parts),
        "part_structure": np.full(parts, len(sizes)),
        "part_overlap": np.tile(first.astype(float), (parts, 1)),  # its weight on mappings it must not hold
        "part_mass": np.zeros(parts),
        "mass": np.zeros(len(sizes) + 1),  # for each structure
        "product": np.zeros(shape),
    }


def sum_over_mappings(m: Any, matrix: np.ndarray, one_to_one: bool, stimulus: int) -> None:
    """Set `m.row[r]` to the summed weight, under `matrix`, of the mappings that take `stimulus` to r."""
    if one_to_one:
        one_to_one_sums(matrix, stimulus, m.row, m.rows, m.free, m.sums)
    else:
        independent_sums(matrix, stimulus, m.row)


def weigh(m: Any, one_to_one: bool, stimulus: int, out: np.ndarray) -> Any:
    """Set `out` to the posterior weight of each response to `stimulus`, and return their sum.

    The same weight is split by structure in `m.mass`, and before scaling by part in `m.part_mass`.
    """
    stimuli, responses = m.likelihood.shape
    for response in range(responses):
        out[response] = 0.0
    for structure in range(len(m.mass)):
        m.mass[structure] = 0.0
    for index in range(len(m.listed)):
        likelihood = 1.0
        for other in range(stimuli):
            likelihood *= m.likelihood[other, np.uint64(m.listed[index, other])]
        m.listed_likelihood[index] = likelihood
        out[m.listed[index, stimulus]] += m.listed_prior[index] * likelihood
        m.mass[m.listed_structure[index]] += m.listed_prior[index] * likelihood
    for part in range(m.parts[0]):
        matrix = m.likelihood
        if part:
            matrix = m.product
            for other in range(stimuli):
                for response in range(responses):
                    matrix[other, response] = (
                        m.likelihood[other, response] * m.part_matrix[part, other, response]
                    )
        sum_over_mappings(m, matrix, one_to_one, stimulus)
        for index in range(len(m.listed)):
            m.row[m.listed[index, stimulus]] -= m.part_overlap[part, index] * m.listed_likelihood[index]
        mass = 0.0
        for response in range(responses):
            mass += max(m.row[response], 0.0)
            out[response] += m.part_scale[part] * max(m.row[response], 0.0)
        m.part_mass[part] = mass
        m.mass[m.part_structure[part]] += m.part_scale[part] * mass
    total = 0.0
    for structure in range(len(m.mass)):
        total += m.mass[structure]
    return total


def weigh_structures(m: Any, block: Any) -> Any:
    """As `weigh`, for when only the masses matter: any stimulus gives the same."""
    return weigh(m, block.one_to_one, block.stimuli - 1, m.spare)


def set_evidence(m: Any, mapping: np.ndarray, known: bool) -> None:
    """Make the evidence allow `mapping` alone if it is `known`, and otherwise everything."""
    for stimulus in range(m.likelihood.shape[0]):
        for response in range(m.likelihood.shape[1]):
            m.likelihood[stimulus, response] = 1.0 if not known or response == mapping[stimulus] else 0.0


def observe(m: Any, p: Any, block: Any, out: np.ndarray) -> None:
    """The posterior over structures."""
    total = weigh_structures(m, block)
    for structure in range(len(m.mass)):
        out[structure] = m.mass[structure] / total


def observed(task: Task) -> list[str]:
    return [f"p_{name.replace('-', '_').replace(' ', '_')}" for name in task.structure_names]
