"""The three loops that drive a learner: scoring, following and simulating.

`machine.Machine` compiles each with the names in capitals bound to one learner's own.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from inducta.learning.encoding import BEGIN, END, NEW, SIZE, Encoded
from inducta.learning.engine.lanes import borrowed, same
from inducta.learning.procedure import (
    LENGTH,
    SET_SIZE,
    TO_CRITERION,
    Plan,
    draw_mapping,
    meets_criterion,
    pick,
)

START: Any = None
CHOOSE: Any = None
UPDATE: Any = None
OBSERVE: Any = None
MASTERED: Any = None
MEMORY: Any = None
PARAMETERS: Any = None
COUNT = 0  # of parameters
CARRY = 0  # the place of `carry` among them
LOGITS = False
OWN_CRITERION = False

# Columns of the trace that `follow` writes; the learner's own quantities come after them.
LOG_P_RESPONSE, P_OTHERS, P_CORRECT, ENTROPY, OBSERVED = range(5)


class BlockView(NamedTuple):
    """What a learner is told about the block that it is in."""

    number: int  # from 0
    stimuli: int  # rows of each table
    responses: int  # columns of each table
    set_size: int  # how many stimuli this block shows
    one_to_one: bool
    fresh: bool  # whether its stimuli are new, as in the first block
    initial: np.ndarray  # the response to each stimulus before the first block, or -1
    answers: np.ndarray  # in `update`, the right response to the trial's stimulus, or -1 if unknown


class Workspace(NamedTuple):
    """One thread's arrays. The first six hold lanes if the learner is scored in lanes."""

    parameters: np.ndarray
    weights: np.ndarray  # [response]
    tables: np.ndarray  # the learner's tables, end to end
    last: np.ndarray  # the same, as the last block left them
    total: np.ndarray  # [1]
    exponentials: np.ndarray  # a logit and its exponential, for each stimulus and response
    parameter_floats: np.ndarray  # [parameter, lane], the same memory as `parameters`
    total_floats: np.ndarray  # [lane]
    cells: np.ndarray  # all of the learner's memory
    blank: np.ndarray  # and what it holds before the first block
    initial: np.ndarray
    answers: np.ndarray


def _new_person(work: Workspace, values: np.ndarray, first: int, count: int) -> Any:
    """Wipe the memory, and load `count` rows of `values` into the lanes."""
    for cell in range(len(work.cells)):
        work.cells[cell] = work.blank[cell]
    for parameter in range(COUNT):
        for lane in range(len(work.total_floats)):
            work.parameter_floats[parameter, lane] = values[first + min(lane, count - 1), parameter]
    return PARAMETERS(*to_fixed_tuple(work.parameters, COUNT))


def _new_block(
    work: Workspace, memory: Any, p: Any, number: int, size: int, one_to_one: bool, new: bool
) -> BlockView:
    """Start a block; then each table moves back a share `carry` of the way to where the last one left it."""
    fresh = new or number == 0
    block = BlockView(
        number, len(work.initial), len(work.weights), size, one_to_one, fresh, work.initial, work.answers
    )
    for cell in range(len(work.tables)):
        work.last[cell] = work.tables[cell]
        work.tables[cell] = 0.0
    START(memory, p, block)
    if not fresh:
        for cell in range(len(work.tables)):
            work.tables[cell] += work.parameters[CARRY] * (work.last[cell] - work.tables[cell])
    return block


def _choice(work: Workspace, memory: Any, p: Any, block: BlockView, stimulus: int, response: int) -> Any:
    """Fill `work.weights`; give their sum, and the log of `response`'s probability as log(a) + b.

    Most logits are as they were when the stimulus last came, so their exponentials are kept. For the same
    reason they are shifted only as far as overflow or underflow demands.
    """
    weights = work.weights
    if CHOOSE(memory, p, block, stimulus, weights) is not None:
        raise TypeError("choose must write into its last argument, and return nothing")
    top, total, chosen = weights[0], 0.0, weights[response]
    if LOGITS:
        for other in range(1, len(weights)):
            top = max(top, weights[other])
        shift = top - min(max(top, -20.0), 300.0)
        for other in range(len(weights)):
            logit, place = weights[other] - shift, 2 * (stimulus * len(weights) + other)
            if not same(logit, work.exponentials[place]):
                work.exponentials[place], work.exponentials[place + 1] = logit, math.exp(logit)
            weights[other] = work.exponentials[place + 1]
            total += weights[other]
        return total, 1.0 / total, chosen - shift
    for other in range(len(weights)):
        total += weights[other]
    return total, chosen / total, 0.0 * total


def _drawn(rng: np.random.Generator, weights: np.ndarray, total: float) -> int:
    """A response drawn in proportion to its weight, or -1 if the weights are not a distribution."""
    left, response = rng.random() * total, -1
    for other in range(len(weights)):
        if weights[other] > 0 and left >= 0:
            response = other
        left -= weights[other]
    return response if 0 < total < math.inf else -1


def score(
    arrays: tuple[Any, ...],
    held: tuple[Any, ...],
    data: Encoded,
    counted: np.ndarray,
    people: np.ndarray,
    values: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the log-likelihood of `people[i]` under `values[i]` to `out[i]`."""
    work, memory = Workspace(*borrowed(arrays)), MEMORY(*borrowed(held))
    first = 0
    while first < len(people):
        person, count = people[first], 1
        while (
            count < len(work.total_floats) and first + count < len(people) and people[first + count] == person
        ):
            count += 1
        p = _new_person(work, values, first, count)
        total = 0.0
        for number in range(data.people[person + 1] - data.people[person]):
            row = data.blocks[data.people[person] + number]
            block = _new_block(work, memory, p, number, row[SIZE], data.one_to_one, row[NEW] != 0)
            for trial in range(row[BEGIN], row[END]):
                stimulus, response = data.stimulus[trial], data.response[trial]
                if response < 0:
                    continue
                _, share, offset = _choice(work, memory, p, block, stimulus, response)
                if counted[trial]:
                    total += math.log(share) + offset
                work.answers[stimulus] = data.answer[trial]
                UPDATE(memory, p, block, stimulus, response, data.correct[trial])
        work.total[0] = total
        for lane in range(count):
            out[first + lane] = work.total_floats[lane]
        first += count


def follow(
    arrays: tuple[Any, ...],
    held: tuple[Any, ...],
    data: Encoded,
    values: np.ndarray,
    rng: np.random.Generator,
    redraw: bool,
    out: np.ndarray,
) -> None:
    """Write each trial's trace, before its feedback. With `redraw` the learner gives the responses."""
    work, memory = Workspace(*borrowed(arrays)), MEMORY(*borrowed(held))
    weights = work.weights
    for person in range(len(values)):
        p = _new_person(work, values, person, 1)
        for number in range(data.people[person + 1] - data.people[person]):
            row = data.blocks[data.people[person] + number]
            block = _new_block(work, memory, p, number, row[SIZE], data.one_to_one, row[NEW] != 0)
            for trial in range(row[BEGIN], row[END]):
                stimulus, response, answer = data.stimulus[trial], data.response[trial], data.answer[trial]
                total, share, offset = _choice(work, memory, p, block, stimulus, max(response, 0))
                others, entropy = 0.0, 0.0
                for other in range(len(weights)):
                    chance = weights[other] / total
                    others += chance if other != response else 0.0
                    entropy -= chance * math.log(chance) if 0 < chance < 1 else 0.0
                out[trial, LOG_P_RESPONSE] = math.log(share) + offset if response >= 0 else math.nan
                out[trial, P_OTHERS] = others
                out[trial, P_CORRECT] = weights[answer] / total if answer >= 0 else math.nan
                out[trial, ENTROPY] = entropy
                OBSERVE(memory, p, block, out[trial, OBSERVED:])
                if response < 0:
                    continue
                if redraw:
                    response = max(_drawn(rng, weights, total), 0)
                    data.response[trial], data.correct[trial] = response, response == answer
                work.answers[stimulus] = answer
                UPDATE(memory, p, block, stimulus, response, data.correct[trial])


def simulate(
    arrays: tuple[Any, ...],
    held: tuple[Any, ...],
    plan: Plan,
    recurring: bool,
    groups: np.ndarray,
    values: np.ndarray,
    rng: np.random.Generator,
    streak: np.ndarray,
    room: int,
    trials: np.ndarray,
    lengths: np.ndarray,
    capped: np.ndarray,
) -> int:
    """Simulate people while `room` rows of `trials` are left; return how many, or -1 if the learner fails.

    Each row of `trials` gets a stimulus, the response and the right response, and `lengths` and `capped`
    an entry for each person and block.
    """
    work, memory = Workspace(*borrowed(arrays)), MEMORY(*borrowed(held))
    mapping, row = work.answers, 0
    for person in range(len(groups)):
        if row + room > len(trials):
            return person
        p = _new_person(work, values, person, 1)
        for stimulus in range(len(mapping)):
            mapping[stimulus] = plan.initial[stimulus]
        first = plan.groups[groups[person]]
        for number in range(plan.groups[groups[person] + 1] - first):
            design = plan.blocks[first + number]
            size = design[SET_SIZE]
            draw_mapping(rng, plan, first + number, mapping)
            block = _new_block(work, memory, p, number, size, plan.one_to_one, not recurring)
            for mark in range(len(streak)):
                streak[mark] = 0
            capped[person, number] = design[TO_CRITERION]
            for _ in range(design[LENGTH]):
                stimulus = pick(rng, size)
                total, _share, _offset = _choice(work, memory, p, block, stimulus, 0)
                response = _drawn(rng, work.weights, total)
                if response < 0:
                    return -1
                correct = response == mapping[stimulus]
                UPDATE(memory, p, block, stimulus, response, correct)
                trials[row, 0], trials[row, 1], trials[row, 2] = stimulus, response, mapping[stimulus]
                row += 1
                lengths[person, number] += 1
                # A learner with a criterion of its own need only have seen every stimulus.
                met = meets_criterion(streak, size, stimulus, correct or OWN_CRITERION)
                if met and design[TO_CRITERION] and MASTERED(memory, p, block):
                    capped[person, number] = False
                    break
    return len(groups)
