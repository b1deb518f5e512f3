"""What the drivers work with: the arrays of a learner at work, and what it is told."""

from typing import NamedTuple

import numpy as np

# The shared parameters' places, after the learner's own. A response rule's begin at RULE.
STICK, LAPSE, INITIAL, RULE = range(4)

# Columns of a trace. The learner's own come after them: all before the feedback, and then all after it.
LOG_P_RESPONSE, LOG_P_SECOND, P_OTHERS, P_CORRECT, ENTROPY, OBSERVED = range(6)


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
    first: int  # the first response in sorted order
    deadline: float  # seconds


class Workspace(NamedTuple):
    """One thread's arrays. The first six hold lanes if the learner is scored in lanes."""

    parameters: np.ndarray  # [parameter set, parameter]
    weights: np.ndarray  # [response]
    tables: np.ndarray  # the learner's tables, end to end
    last: np.ndarray  # the same, as the last block left them
    total: np.ndarray  # [1]
    exponentials: (
        np.ndarray
    )  # a logit and its exponential, for each stimulus and response; or a rule's scratch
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
