"""The two loops that drive a learner: scoring people's trials, and playing in an environment.

`machine.Machine` compiles each with the names in capitals bound to one learner's and one environment's own.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from inducta.learning.encoding import BEGIN, END, NEW, SIZE, Encoded
from inducta.learning.engine.lanes import same, select, some
from inducta.learning.procedure import CONTINUES, FRESH, Plan, round_of, settle
from inducta.learning.trial import NONE, UNANSWERED

# The learner's functions, each of which takes the trial as its last argument.
START: Any = None
CHOOSE: Any = None
UPDATE: Any = None
OBSERVE: Any = None
OBSERVE_AFTER: Any = None
MASTERED: Any = None
PARAMETERS: Any = None
COUNT = 0  # of its own parameters
CARRY = 0  # the place of `carry` among them
LOGITS = False
TAKES_FORGONE = False
TAKES_STATE = False
PLAYING = False

# The environment's.
BEGIN_BLOCK: Any = None
PRESENT: Any = None
ANSWER: Any = None

# What opens each bundle of arrays.
WORKSPACE: Any = None
MEMORY: Any = None
WORLD: Any = None
LOG: Any = None

# The shared parameters' places, after the learner's own.
STICK, LAPSE, INITIAL = range(3)

# Columns of a trace. The learner's own come after them: all before the feedback, and then all after it.
LOG_P_RESPONSE, LOG_P_SECOND, P_OTHERS, P_CORRECT, ENTROPY, OBSERVED = range(6)

# Why `play` stopped early.
NO_PROBABILITY, HALTED, STRANGE_TRIAL = -1, -2, -3


class BlockView(NamedTuple):
    """What a learner is told about the block that it is in."""

    number: int  # from 0
    stimuli: int  # rows of each table: the stimuli, and then the states of a second stage
    responses: int  # columns of each table
    states: int  # how many of the rows are states
    set_size: int  # how many stimuli this block shows
    one_to_one: bool
    fresh: bool  # whether its stimuli are new, as in the first block
    baseline: float  # the value of an option that has not been tried
    low: float  # the outcome that is scaled to 0
    high: float  # and to 1
    initial: np.ndarray  # the response to each stimulus before the first block, or -1
    answers: np.ndarray  # in `update`, the right response to the trial's stimulus, or -1 if unknown
    offered: np.ndarray  # whether each response is on offer now


class Facts(NamedTuple):
    """What holds on every trial."""

    states: int
    one_to_one: bool
    low: float
    high: float
    right_or_wrong: bool  # whether feedback is the score, so that a supervised learner may know the answers
    sticky: bool  # whether the shared `stick` is in use
    lapsing: bool  # and the shared `lapse`


class Workspace(NamedTuple):
    """One thread's arrays. The first six hold lanes if the learner is scored in lanes."""

    parameters: np.ndarray  # [parameter set, parameter]
    weights: np.ndarray  # [response]
    tables: np.ndarray  # the learner's tables, end to end
    last: np.ndarray  # the same, as the last block left them
    total: np.ndarray  # [1]
    exponentials: np.ndarray  # a logit and its exponential, for each stimulus and response
    parameter_floats: np.ndarray  # [parameter of any set, lane], the same memory as `parameters`
    total_floats: np.ndarray  # [lane]
    sources: np.ndarray  # for each of those parameters, its column of the values, or -1 if it has none
    cells: np.ndarray  # all of the learner's memory
    blank: np.ndarray  # and what it holds before the first block
    initial: np.ndarray
    answers: np.ndarray
    offered: np.ndarray


class Log(NamedTuple):
    """What `play` writes. An array that is not wanted has no columns."""

    trials: np.ndarray
    options: np.ndarray  # [trial, position]
    means: np.ndarray  # [trial, option]
    trace: np.ndarray  # [trial, column]
    lengths: np.ndarray  # [person, block]
    capped: np.ndarray  # [person, block]
    progress: np.ndarray  # [1]: a count of trials, which another thread may watch


def _wipe(cells: np.ndarray, blank: np.ndarray) -> None:
    for cell in range(len(cells)):
        cells[cell] = blank[cell]


def _load(floats: np.ndarray, sources: np.ndarray, values: np.ndarray, first: int, count: int) -> None:
    """Load `count` rows of `values` into the lanes."""
    for place in range(len(sources)):
        if sources[place] >= 0:
            for lane in range(floats.shape[1]):
                floats[place, lane] = values[first + min(lane, count - 1), sources[place]]


def _own(parameters: np.ndarray, trial: Any) -> Any:
    """The learner's `p` on this trial."""
    return PARAMETERS(*to_fixed_tuple(parameters[trial.parameter_set], COUNT))


def _view(arrays: Any, facts: Facts, baseline: float, number: int, set_size: int, new: bool) -> BlockView:
    initial, answers, offered = arrays
    return BlockView(
        number=number,
        stimuli=len(initial),
        responses=len(offered),
        states=facts.states,
        set_size=set_size,
        one_to_one=facts.one_to_one,
        fresh=new or number == 0,
        baseline=baseline,
        low=facts.low,
        high=facts.high,
        initial=initial,
        answers=answers,
        offered=offered,
    )


def _start_block(
    parameters: np.ndarray, tables: np.ndarray, last: np.ndarray, memory: Any, block: BlockView, trial: Any
) -> None:
    """Start a block; then each table moves back a share `carry` of the way to where the last one left it."""
    for cell in range(len(tables)):
        last[cell] = tables[cell]
        tables[cell] = 0.0
    START(memory, _own(parameters, trial), block, trial)
    if not block.fresh:
        carry = parameters[trial.parameter_set, CARRY]
        for cell in range(len(tables)):
            tables[cell] += carry * (last[cell] - tables[cell])


def _offer(offered: np.ndarray, options: np.ndarray) -> None:
    """Mark the responses on offer. Where no options are listed, all always are."""
    if len(options):
        for response in range(len(offered)):
            offered[response] = False
        for position in range(len(options)):
            if options[position] != NONE:
                offered[options[position]] = True


def _softmax(weights: np.ndarray, exponentials: np.ndarray, stimulus: int) -> Any:
    """Turn the logits into weights; give their sum, and what was taken from each logit.

    Most logits are as they were when the stimulus last came, so their exponentials are kept. For the same
    reason they are shifted only as far as overflow or underflow demands. Two logits need only one.
    """
    if len(weights) == 2:
        first, second = weights[0], weights[1]
        lesser, first_leads = math.exp(-abs(first - second)), first > second
        weights[0], weights[1] = select(first_leads, 1.0, lesser), select(first_leads, lesser, 1.0)
        return 1 + lesser, max(first, second)
    top, total = -math.inf, 0.0
    for response in range(len(weights)):
        top = max(top, weights[response])
    shift = top - min(max(top, -20.0), 300.0)
    for response in range(len(weights)):
        logit, place = weights[response] - shift, 2 * (stimulus * len(weights) + response)
        if not same(logit, exponentials[place]):
            exponentials[place], exponentials[place + 1] = logit, math.exp(logit)
        weights[response] = exponentials[place + 1]
        total += weights[response]
    return total, shift


def _choice(
    parameters: np.ndarray,
    weights: np.ndarray,
    exponentials: np.ndarray,
    facts: Facts,
    memory: Any,
    block: BlockView,
    trial: Any,
    second: bool,
    restricted: bool,
    previous: int,
) -> Any:
    """Fill `weights` for the first stage or the `second`, and give their sum.

    Also give the chance of the trial's response, if it has one; and a and b, where log(a) + b is the chance's
    logarithm even if the chance itself underflows.
    """
    stimulus: Any = np.int32(block.stimuli - block.states + trial.state) if second else trial.stimulus
    response = max(trial.response_2 if second else trial.response, 0)
    CHOOSE(memory, _own(parameters, trial), block, stimulus, weights, trial)
    if facts.sticky and previous >= 0 and not second:
        if LOGITS:
            weights[previous] += parameters[trial.parameter_set, COUNT + STICK]
        else:
            weights[previous] *= math.exp(parameters[trial.parameter_set, COUNT + STICK])
    if restricted:
        for other in range(len(weights)):
            if not block.offered[other]:
                weights[other] = -math.inf if LOGITS else 0.0

    chosen, total = weights[response], 0.0
    if LOGITS:
        total, shift = _softmax(weights, exponentials, stimulus)
        share, offset = 1.0 / total, chosen - shift
    else:
        for other in range(len(weights)):
            total += weights[other]
        share, offset = 1.0 / total, 0.0 * total
    chance = weights[response] * share
    if not facts.lapsing:
        return total, chance, share if LOGITS else chance, offset

    on_offer, lapse = len(weights), parameters[trial.parameter_set, COUNT + LAPSE]
    for other in range(len(weights) * restricted):
        on_offer -= not block.offered[other]
    by_lapse = lapse * (1 / on_offer)
    chance = (1 - lapse) * chance + by_lapse
    if PLAYING:  # Scoring needs only the one chance.
        for other in range(len(weights)):
            weights[other] = (1 - lapse) * weights[other] + by_lapse * total * block.offered[other]
    return total, chance, chance, 0.0 * total


def _teach(parameters: np.ndarray, facts: Facts, memory: Any, block: BlockView, trial: Any) -> None:
    """Give the learner the trial's feedback: first on a forgone option or a second stage, if need be."""
    if facts.right_or_wrong:
        block.answers[trial.stimulus] = trial.correct_response
    of_forgone = trial.unchosen >= 0 and not TAKES_FORGONE
    of_state = trial.state >= 0 and not TAKES_STATE
    for lesson in range(0 if of_forgone or of_state else 1, 2):
        stimulus, response, outcome = trial.stimulus, trial.response, trial.outcome
        if lesson == 0 and of_forgone:
            response, outcome = trial.unchosen, trial.forgone
        elif lesson == 0:
            stimulus, response = np.int32(block.stimuli - block.states + trial.state), trial.response_2
        if not math.isnan(outcome):
            scaled = (outcome - block.low) / (block.high - block.low)
            UPDATE(memory, _own(parameters, trial), block, stimulus, response, scaled, lesson == 0, trial)


def _multiplied(logs: float, product: float, chance: float, share: float, offset: float) -> Any:
    """The likelihood exp(logs) x product, times a `chance` whose logarithm is log(share) + offset.

    Logarithms are slow, so they are taken only when the product would underflow.
    """
    tiny = product * chance < 1e-280
    if some(tiny):
        logs = select(tiny, logs + math.log(product) + math.log(share) + offset, logs)
    return logs, select(tiny, 1.0, product * chance)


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
    parameters, weights, shown = work.parameters, work.weights, (work.initial, work.answers, work.offered)
    restricted, first = data.options.shape[1] > 0, 0
    while first < len(people):
        person, count = people[first], 1
        while (
            count < len(work.total_floats) and first + count < len(people) and people[first + count] == person
        ):
            count += 1
        _wipe(work.cells, work.blank)
        _load(work.parameter_floats, work.sources, values, first, count)
        logs, product = 0.0, 1.0
        for number in range(data.people[person + 1] - data.people[person]):
            extent, previous = data.blocks[data.people[person] + number], NONE
            opening = data.trials[extent[BEGIN]]
            baseline = parameters[opening.parameter_set, COUNT + INITIAL]
            block = _view(shown, facts, baseline, number, extent[SIZE], extent[NEW] != 0)
            _start_block(parameters, work.tables, work.last, memory, block, opening)
            for row in range(extent[BEGIN], extent[END]):
                trial = data.trials[row]
                if halt[0]:
                    return HALTED
                if trial.response == NONE:
                    continue
                _offer(work.offered, data.options[row])
                for stage in range(1 + (trial.state >= 0)):
                    _, chance, share, offset = _choice(
                        parameters,
                        weights,
                        work.exponentials,
                        facts,
                        memory,
                        block,
                        trial,
                        stage == 1,
                        restricted,
                        previous,
                    )
                    if counted[row]:
                        logs, product = _multiplied(logs, product, chance, share, offset)
                _teach(parameters, facts, memory, block, trial)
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
    work, memory = WORKSPACE(work_table), MEMORY(memory_table)
    world, log = WORLD(world_table), LOG(log_table)
    parameters, weights, shown = work.parameters, work.weights, (work.initial, work.answers, work.offered)
    restricted, tracing, row = log.options.shape[1] > 0, log.trace.shape[1] > 0, 0
    sizes = len(work.initial) - facts.states, len(weights), facts.states
    for person in range(len(groups)):
        if row + room > len(log.trials):
            return person
        _wipe(work.cells, work.blank)
        _load(work.parameter_floats, work.sources, values, person, 1)
        _wipe(world.cells_, world.blank_)
        first, number, previous = plan.groups[groups[person]], -1, NONE
        block = _view(shown, facts, 0.0, 0, 0, True)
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
                    baseline = parameters[trial.parameter_set, COUNT + INITIAL]
                    block = _view(
                        shown, facts, baseline, number, setting.set_size, plan.blocks[index, FRESH] != 0
                    )
                    _start_block(parameters, work.tables, work.last, memory, block, trial)
                    previous = NONE
                _offer(work.offered, setting.options)
                _wipe(log.options[row], setting.options)
                _wipe(log.means[row], setting.means)

                given = trial.response != UNANSWERED
                for stage in range(2):
                    total, _, share, offset = _choice(
                        parameters,
                        weights,
                        work.exponentials,
                        facts,
                        memory,
                        block,
                        trial,
                        stage == 1,
                        restricted,
                        previous,
                    )
                    if tracing and stage == 0:
                        _describe(weights, total, trial, trace)
                    if tracing and trial.response >= 0:
                        trace[LOG_P_RESPONSE + stage] = math.log(share) + offset
                    if not given:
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
                if not given:
                    settle(setting, trial)

                p, regressors = _own(parameters, trial), (len(trace) - OBSERVED) // 2
                if tracing:
                    OBSERVE(memory, p, block, trace[OBSERVED : OBSERVED + regressors], trial)
                if trial.response >= 0:
                    _teach(parameters, facts, memory, block, trial)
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
