"""The posterior within a block: over each program in turn, and over all mappings by the permanent."""

import math
from typing import Any

import numpy as np

from inducta.learning.engine.compiler import not_inlined
from inducta.learning.engine.lanes import some
from inducta.learning.learners import forgetful
from inducta.learning.learners.belief import sum_over_mappings
from inducta.learning.learners.grammar.programs import Family
from inducta.learning.task import Task


def posterior_arrays(grammar: tuple[Family, ...], task: Task) -> dict[str, np.ndarray]:
    """The memory that `weigh` needs, besides the evidence."""
    squares, sizes = len(task.stimuli), [len(family.programs) for family in grammar]
    return {
        "mappings": np.array([float(math.factorial(squares) if task.one_to_one else squares**squares)]),
        "buttons": np.array([mapping for family in grammar for mapping in family.programs]),
        "family": np.repeat(np.arange(len(grammar)), sizes),  # of each program
        "prior": np.zeros(len(grammar)),  # of any one program of each family, in this block
        "support": np.zeros(len(grammar)),  # the summed likelihood of each family's programs
        "random_support": np.zeros(1),  # the mean likelihood of all mappings
        "certain": np.zeros(1, int),  # whether the evidence rules mappings out for good
        "live": np.zeros(sum(sizes), int),  # the programs that it has not ruled out
        "live_count": np.zeros(1, int),
    }


def rule_out(m: Any, stimulus: int, response: int, right: bool) -> None:
    """Take in feedback that is certain. The sums then skip all that it rules out, which is much faster."""
    for other in range(m.likelihood.shape[1]):
        if (other == response) != right:
            m.likelihood[stimulus, other] = 0.0
    kept = 0
    for place in range(m.live_count[0]):
        program = m.live[place]
        m.live[kept] = program
        kept += (m.buttons[program, stimulus] == response) == right
    m.live_count[0] = kept


@not_inlined
def soften(m: Any, block: Any) -> None:
    """Take the evidence from the fading memory, where it weighs against mappings but rules none out."""
    m.certain[0], m.live_count[0] = 0, len(m.live)
    for program in range(len(m.live)):
        m.live[program] = program
    forgetful.refresh(m, block)


def likelihood_of(likelihood: np.ndarray, buttons: np.ndarray, program: int | np.uint64) -> Any:
    product = 1.0
    for stimulus in range(buttons.shape[1]):
        product *= likelihood[stimulus, np.uint64(buttons[np.uint64(program), stimulus])]
    return product


@not_inlined
def weigh(m: Any, trust: Any, block: Any, stimulus: int, out: np.ndarray) -> Any:
    """Set `out` to the posterior weight of each response to `stimulus`, and return their sum.

    This also sets `m.support` and `m.random_support`, which do not depend on the stimulus.
    """
    while True:
        sum_over_mappings(m, m.likelihood, block.one_to_one, stimulus)
        m.random_support[0], each = 0.0, 1 / m.mappings[0]
        for response in range(block.responses):
            m.random_support[0] += each * m.row[response]
            out[response] = (1 - trust) * each * m.row[response]

        for family in range(len(m.support)):
            m.support[family] = 0.0
        for place in range(m.live_count[0]):
            program = np.uint64(m.live[place])
            likelihood, own = likelihood_of(m.likelihood, m.buttons, program), np.uint64(m.family[program])
            m.support[own] += likelihood
            out[np.uint64(m.buttons[program, stimulus])] += m.prior[own] * likelihood

        total = 0.0
        for response in range(block.responses):
            total += out[response]
        if m.certain[0] == 0 or some(total > 0):
            return total
        soften(m, block)  # The feedback has ruled out every mapping, so it was not certain after all.
