"""The learner itself. Its evidence fades, and its responses are chosen, as in `forgetful-bayes`."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.fitting.description import Description
from inducta.fitting.parameters import Parameter
from inducta.learning.engine.lanes import known_to_equal
from inducta.learning.learner import Learner
from inducta.learning.learners import descriptions, forgetful
from inducta.learning.learners.belief import evidence_arrays
from inducta.learning.learners.grammar import discoveries
from inducta.learning.learners.grammar.moves import BUILT_IN, Move, column_for
from inducta.learning.learners.grammar.posterior import posterior_arrays, rule_out, soften, weigh
from inducta.learning.learners.grammar.programs import families, grid_of
from inducta.learning.learners.grammar.repertoires import (
    know_no_move,
    learn_from_block,
    repertoire_arrays,
    set_prior,
)
from inducta.learning.task import Task

MAX_OWN_MOVES = 5  # Each one doubles the number of repertoires.
_KNOWN = 1000.0  # nats of evidence for a pair that is beyond doubt
_OTHER_COLUMNS = ("identity", "random", "response", "correct", "others", "rule")  # of `predict`, after "p_"

#: The values at which nothing is forgotten, which are the defaults.
_IDEAL = {"gain": 1, "loss": 1, "decay": 0, "habit": 0, "carry": 0, "lapse": 0, "avoid": 0, "accumulate": 0}
_PARAMETERS = (
    Parameter("trust", 0, 1, 0.95),
    Parameter("caution", 0, 1, 0.58, prior=(1, 2)),
    *(replace(p, default=_IDEAL[p.name]) for p in forgetful.FORGETFUL_BAYES.parameters if p.name in _IDEAL),
)


def _arrays(moves: tuple[Move, ...], task: Task, blocks: int) -> dict[str, np.ndarray]:
    grid = grid_of(task)
    evidence = evidence_arrays(task) | forgetful.memory_arrays(task)  # This refuses too large a board.
    grammar = families(moves, grid)
    return evidence | posterior_arrays(grammar, task) | repertoire_arrays(grammar)


def start(m: Any, p: Any, block: Any) -> None:
    novelty = m.mappings[0] ** -p.caution
    primed = block.number == 0 and block.initial[0] >= 0
    if block.fresh:
        know_no_move(m)
    if primed:  # The task's initial mapping counts as a block that was learned in full.
        for stimulus in range(block.stimuli):
            m.fading[stimulus, block.initial[stimulus]] = _KNOWN
        soften(m, block)
    if primed or not block.fresh:
        weigh(m, p.trust, block, 0, m.spare)
        learn_from_block(m, p.trust, novelty)
    set_prior(m, p.trust, novelty)

    forgetful.carry_over(m, p, block)
    soften(m, block)
    believes_feedback = known_to_equal(p.gain, 1.0) and known_to_equal(p.loss, 1.0)
    m.certain[0] = believes_feedback and known_to_equal(p.decay, 0.0) and known_to_equal(p.carry, 0.0)


def choose(m: Any, p: Any, block: Any, stimulus: int, weights: np.ndarray) -> None:
    total = weigh(m, p.trust, block, stimulus, weights)
    forgetful.lapse_and_avoid(m, p, stimulus, weights, total)


def update(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    forgetful.remember(m, p, block, stimulus, response, outcome, incidental)
    right_or_wrong = outcome * (1 - outcome) == 0
    if m.certain[0] and right_or_wrong:
        rule_out(m, stimulus, response, outcome == 1)
    else:
        soften(m, block)


def grammar_bayes(*own: Move, name: str | None = None) -> Learner:
    """The learner `grammar-bayes`, with moves of your own beside the built-in ones.

    Parameters
    ----------
    *own
        Up to five moves.
    name
        The learner's name in tables and reports. By default the moves' names are added to "grammar-bayes".

    Returns
    -------
    Learner
        It can be given wherever the name of a model can.

    Examples
    --------
    >>> ring = inducta.Move("ring", {"the edge turns clockwise": [[2, 3, 6], [1, 5, 9], [4, 7, 8]]})
    >>> inducta.grammar_bayes(ring).name
    'grammar-bayes-ring'
    """
    _check(own)
    moves = (*BUILT_IN, *own)
    return Learner(
        name or "-".join(["grammar-bayes", *(move.name for move in own)]),
        _PARAMETERS,
        start,
        choose,
        update,
        extras=partial(_arrays, moves),
        with_outcomes=forgetful.FORGETFUL_BAYES.with_outcomes,
        observe=discoveries.observe,
        observed=partial(discoveries.observed, moves),
        rules=discoveries.rules_of(moves),
        idle=lambda fixed: ["caution"] if fixed.get("trust") == 0 else [],
        description=_description(moves),
    )


def _check(own: tuple[Move, ...]) -> None:
    if not all(isinstance(move, Move) for move in own):
        raise InputError("grammar_bayes takes moves one by one, each made as Move(name, ways).")
    if len(own) > MAX_OWN_MOVES:
        raise InputError(f"grammar-bayes takes at most {MAX_OWN_MOVES} moves of your own; got {len(own)}.")
    taken = {column_for(name) for name in (*_OTHER_COLUMNS, *(move.name for move in BUILT_IN))}
    for move in own:
        if column_for(move.name) in taken:
            raise InputError(f"The name {move.name!r} is taken. Give this move another.")
        taken.add(column_for(move.name))


def _description(moves: tuple[Move, ...]) -> Description:
    return Description(
        "This extended the hierarchical observer of Braun et al. (2010). Its prior over the N mappings "
        f"h came from programs of up to two moves on the board ({', '.join(move.name for move in moves)}). A "
        "program was drawn from the repertoire R of moves that earlier blocks had used or, with probability "
        "ν, from the whole grammar; the learner summed exactly over programs, mappings and repertoires. Each "
        "pair of stimulus s and response a had strong, fading evidence F and a lasting trace H. While a "
        "stimulus came again at once, a response that had failed k trials ago had its probability multiplied "
        "by (1 − avoid)^(2^(1 − k)).",
        [
            "P(h | R) = (1 − trust) / N + trust · ((1 − ν) · P(h | moves in R) + ν · P(h | all moves))",
            "P(h) = Σ P(R | earlier blocks) · P(h | R), summed over the repertoires; ν = N^(−caution)",
            *descriptions.FORGETFUL_BAYES.equations,
        ],
        descriptions.FORGETFUL_BAYES.references,
    )


GRAMMAR_BAYES = grammar_bayes()
