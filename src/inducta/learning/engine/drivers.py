"""The two loops that drive a learner: scoring people's trials, and playing in an environment.

`machine.Machine` compiles each with the names in capitals bound to one learner's and one environment's own.
"""

import math
from typing import Any

import numpy as np

from inducta.learning.encoding import BEGIN, END, NEW, SIZE, Encoded
from inducta.learning.engine.compiler import keep_small
from inducta.learning.engine.lanes import select, some
from inducta.learning.engine.steps import choice, offer, own_values, start_block, teach, view_of
from inducta.learning.engine.views import ENTROPY, LOG_P_RESPONSE, OBSERVED, P_CORRECT, P_OTHERS, Facts
from inducta.learning.procedure import CONTINUES, FRESH, Plan, round_of, settle
from inducta.learning.trial import NONE, UNANSWERED

# The learner's functions, besides those of `steps`.
OBSERVE: Any = None
OBSERVE_AFTER: Any = None
MASTERED: Any = None

# Those of `timing`, if it has a response rule.
TIMED = False
PREPARE_RULE: Any = None
TIMED_CHANCES: Any = None
TIMED_DRAW: Any = None

# The environment's.
BEGIN_BLOCK: Any = None
PRESENT: Any = None
ANSWER: Any = None

# What opens each bundle of arrays.
WORKSPACE: Any = None
MEMORY: Any = None
WORLD: Any = None
LOG: Any = None

# Why `play` stopped early.
NO_PROBABILITY, HALTED, STRANGE_TRIAL = -1, -2, -3


def _copy(target: np.ndarray, source: np.ndarray) -> None:
    for cell in range(len(target)):
        target[cell] = source[cell]


def _load(floats: np.ndarray, sources: np.ndarray, values: np.ndarray, first: int, count: int) -> None:
    """Load `count` rows of `values` into the lanes."""
    for place in range(len(sources)):
        if sources[place] >= 0:
            for lane in range(floats.shape[1]):
                floats[place, lane] = values[first + min(lane, count - 1), sources[place]]


def _multiplied(logs: float, product: float, chance: float, share: float, offset: float) -> Any:
    """The likelihood exp(logs) x product, times a `chance` whose logarithm is log(share) + offset.

    Logarithms are slow, so they are taken only when the product would underflow. A product of densities
    may overflow too.
    """
    extreme = product * chance < 1e-280
    if TIMED:
        extreme = select(product > 1e280, True, extreme)
    if some(extreme):
        logs = select(extreme, logs + math.log(product) + math.log(share) + offset, logs)
    return logs, select(extreme, 1.0, product * chance)


def score(
    work_table: np.ndarray,
    memory_table: np.ndarray,
    facts: Facts,
    halt: np.ndarray,
    data: Encoded,
    counted: np.ndarray,
    people: np.ndarray,
    values: np.ndarray,
    out: np.ndarray,
) -> int:
    """Write the log-likelihood of `people[i]` under `values[i]` to `out[i]`."""
    work, memory = WORKSPACE(work_table), MEMORY(memory_table)
    parameters, weights = work.parameters, work.weights
    shown, scratch = (parameters, work.initial, work.answers, work.offered), (weights, work.exponentials)
    first = 0
    while first < len(people):
        person, count = people[first], 1
        while (
            count < len(work.total_floats) and first + count < len(people) and people[first + count] == person
        ):
            count += 1
        _copy(work.cells, work.blank)
        _load(work.parameter_floats, work.sources, values, first, count)
        if TIMED:
            PREPARE_RULE(parameters)
        logs, product = 0.0, 1.0
        for number in range(data.people[person + 1] - data.people[person]):
            extent, previous = data.blocks[data.people[person] + number], NONE
            opening = data.trials[extent[BEGIN]]
            block = view_of(shown, facts, opening, number, extent[SIZE], extent[NEW] != 0)
            start_block(parameters, work.tables, work.last, memory, block, opening)
            for row in range(extent[BEGIN], extent[END]):
                trial, options = data.trials[row], data.options[row]
                if halt[0]:
                    return HALTED
                if trial.response == NONE:
                    continue
                offer(work.offered, options)
                for stage in range(1 + (trial.state >= 0)):
                    _, chance, share, offset = choice(
                        parameters, scratch, facts, memory, block, trial, stage == 1, options, previous
                    )
                    if counted[row]:
                        logs, product = _multiplied(logs, product, chance, share, offset)
                teach(parameters, facts, memory, block, trial)
                previous = trial.response
        work.total[0] = logs + math.log(product)
        for lane in range(count):
            out[first + lane] = work.total_floats[lane]
        first += count
    return 0


def _drawn(rng: np.random.Generator, weights: np.ndarray, total: float) -> int:
    """A response drawn in proportion to its weight, or NONE if the weights are not a distribution."""
    left, response = rng.random() * total, NONE
    for other in range(len(weights)):
        if weights[other] > 0 and left >= 0:
            response = other
        left -= weights[other]
    return response if 0 < total < math.inf else NONE


def _describe(weights: np.ndarray, total: float, trial: Any, trace: np.ndarray) -> None:
    """Write the trace's columns on the first stage's probabilities."""
    others, entropy = 0.0, 0.0
    for response in range(len(weights)):
        chance = weights[response] / total
        others += chance if response != trial.response else 0.0
        entropy -= chance * math.log(chance) if 0 < chance < 1 else 0.0
    trace[P_OTHERS], trace[ENTROPY] = others, entropy
    if trial.correct_response >= 0:
        trace[P_CORRECT] = weights[trial.correct_response] / total


def _is_strange(stimuli: int, responses: int, states: int, trial: Any, options: np.ndarray) -> bool:
    """Whether an environment has written an index that does not exist."""
    strange = not 0 <= trial.stimulus < stimuli or trial.state >= states
    for position in range(len(options)):
        strange = strange or options[position] >= responses
    return strange or trial.correct_response >= responses


def play(
    work_table: np.ndarray,
    memory_table: np.ndarray,
    facts: Facts,
    halt: np.ndarray,
    world_table: np.ndarray,
    log_table: np.ndarray,
    blank_trial: np.ndarray,
    plan: Plan,
    groups: np.ndarray,
    values: np.ndarray,
    rng: np.random.Generator,
    room: int,
) -> int:
    """Let people play while `room` rows of the log are left; return how many did, or why they could not.

    A trial that is presented with its response is followed and not answered, which is how a trace is made.
    """
    keep_small()  # Unrolling its many short loops would add half to the time of compiling, for little speed.
    work, memory = WORKSPACE(work_table), MEMORY(memory_table)
    world, log = WORLD(world_table), LOG(log_table)
    parameters, weights = work.parameters, work.weights
    shown, scratch = (parameters, work.initial, work.answers, work.offered), (weights, work.exponentials)
    tracing, row = log.trace.shape[1] > 0, 0
    sizes = len(work.initial) - facts.states, len(weights), facts.states
    for person in range(len(groups)):
        if row + room > len(log.trials):
            return person
        _copy(work.cells, work.blank)
        _load(work.parameter_floats, work.sources, values, person, 1)
        if TIMED:
            PREPARE_RULE(parameters)
        _copy(world.cells_, world.blank_)
        first, number, previous = plan.groups[groups[person]], -1, NONE
        block = view_of(shown, facts, blank_trial[0], 0, 0, True)
        for index in range(first, plan.groups[groups[person] + 1]):
            continues = plan.blocks[index, CONTINUES] != 0
            number += not continues
            setting = round_of(plan, index, number)
            if not continues:
                BEGIN_BLOCK(world, setting, rng)
            log.capped[person, index - first] = setting.to_criterion
            for place in range(setting.trials):
                if halt[0]:
                    return HALTED
                log.trials[row] = blank_trial[0]
                trial, trace = log.trials[row], log.trace[row]
                trial.place = place
                PRESENT(world, setting, trial, rng)
                if _is_strange(*sizes, trial, setting.options):
                    return STRANGE_TRIAL
                if place == 0 and not continues:
                    block = view_of(
                        shown, facts, trial, number, setting.set_size, plan.blocks[index, FRESH] != 0
                    )
                    start_block(parameters, work.tables, work.last, memory, block, trial)
                    previous = NONE
                offer(work.offered, setting.options)
                _copy(log.options[row], setting.options)
                _copy(log.means[row], setting.means)

                given, late, options = trial.response != UNANSWERED, False, setting.options
                for stage in range(2):
                    total, _, share, offset = choice(
                        parameters, scratch, facts, memory, block, trial, stage == 1, options, previous
                    )
                    if tracing and stage == 0:
                        if TIMED:
                            TIMED_CHANCES(parameters, scratch, facts, block, trial, options)
                        _describe(weights, total, trial, trace)
                    if tracing and trial.response >= 0:
                        trace[LOG_P_RESPONSE + stage] = math.log(share) + offset
                    if not given:
                        if TIMED:
                            response, late = TIMED_DRAW(
                                parameters, weights, facts, block, trial, stage == 1, options, rng
                            )
                            if late:  # As with a person's miss, the environment is not told.
                                break
                        else:
                            response = _drawn(rng, weights, total)
                        if response == NONE:
                            return NO_PROBABILITY
                        if stage == 0:
                            trial.response = response
                        else:
                            trial.response_2 = response
                        ANSWER(world, setting, trial, rng)
                        if _is_strange(*sizes, trial, setting.options):
                            return STRANGE_TRIAL
                    if trial.state < 0:
                        break
                if not given and not late:
                    settle(setting, trial)

                p, regressors = own_values(parameters, trial), (len(trace) - OBSERVED) // 2
                if tracing:
                    OBSERVE(memory, p, block, trace[OBSERVED : OBSERVED + regressors], trial)
                if trial.response >= 0 and not late:
                    teach(parameters, facts, memory, block, trial)
                    previous = trial.response
                if tracing and not math.isnan(trial.outcome):
                    OBSERVE_AFTER(memory, p, block, trace[OBSERVED + regressors :], trial)
                row += 1
                log.progress[0] += 1
                log.lengths[person, index - first] += 1
                if trial.ends_block and MASTERED(memory, p, block):
                    log.capped[person, index - first] = False
                    break
    return len(groups)
