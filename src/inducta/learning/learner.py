"""A learner, written once: start of block, choice, update. All else is derived from those three."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inducta.learning.definition import Definition
from inducta.learning.responses.joining import with_rule
from inducta.learning.shared import LAPSE, SKIP, STICK, Shared

if TYPE_CHECKING:
    from inducta.learning.scoring import TrialScorer
    from inducta.learning.taskfile import TaskLike

__all__ = ["LAPSE", "SKIP", "STICK", "Learner", "Shared"]


@dataclass(frozen=True)
class Learner(Definition):
    """A model that learns from feedback.

    Its functions are plain Python, in the subset that Numba compiles. Each gets the learner's `memory`
    (arrays by name), its parameters `p` (by name) and the `block` (a `views.BlockView`). Stimuli and
    responses are indices from 0. A further argument gets the trial's value in the column of that name.

    Attributes
    ----------
    name, parameters
        What fits and reports call it, and a `Parameter` for each field of `p`.
    start
        ``start(memory, p, block)`` sets the memory up for a block; the tables are zero when it is called.
    choose
        ``choose(memory, p, block, stimulus, weights)`` writes a weight for every response, in proportion to
        its probability or, with `logits`, the logarithm of one.
    logits
        Whether `choose` writes logarithms, to which a softmax is applied.
    update
        ``update(memory, p, block, stimulus, response, outcome)`` learns from one trial. The outcome is
        scaled to lie from 0 to 1. Just before, it is called for a forgone outcome or a second stage too,
        unless it takes `forgone` or `state` and so deals with that itself.
    tables
        Names of stimulus-by-response arrays in the memory. A learner with tables gets the parameter
        `carry`: the share of the way back to its last state that each table moves after `start`.
    extras
        ``extras(task, blocks)`` gives further arrays by name, as they are before a person's first block. It
        may refuse a task with `InputError`.
    lanes
        Whether to score eight parameter sets at once, if the functions allow it.
    mastered
        ``mastered(memory, p, block)`` replaces the task's criterion in a simulation of mappings.
    observe, observed
        ``observe(memory, p, block, out)`` writes further columns of `predict`, before the feedback.
        `observed` is their names, or a function of the task that gives them.
    after_feedback
        Those of the columns that are taken after the trial's update. By default they are the ones named
        as prediction errors, unless `observe` takes the `outcome` and can work them out beforehand.
    rules
        Its hypotheses in words, for `discover`, `predict` and the report of a fit.
    inert, idle
        ``inert(task)`` names the parameters that cannot matter in that task, and ``idle(values)`` those
        that cannot matter given the values of the fixed ones.
    with_outcomes
        The parameters that are fixed at a value, or freed by None, for trials that have an `outcome`.
    usual_task
        The task that it is simulated in if none is given.
    exact
        Whether it is an ideal observer, which cannot go on after feedback that no mapping could produce.
        Such data are refused. It has the parameters `stay` and `lapse`.
    withholds
        Whether one of its responses is to do nothing, so that it can take no response rule.
    response_rule
        What `with_rule` has put in place of the softmax.
    asked
        The parameters that have been fixed or freed, which `with_outcomes` leaves alone.

    Examples
    --------
    Q-learning. Give it to `inducta.fit`, `simulate` or `predict` in place of a model's name.

    >>> def start(memory, p, block):
    ...     memory.values[:] = block.baseline
    >>> def choose(memory, p, block, stimulus, logits):
    ...     for response in range(block.responses):
    ...         logits[response] = p.beta * memory.values[stimulus, response]
    >>> def update(memory, p, block, stimulus, response, outcome):
    ...     memory.values[stimulus, response] += p.alpha * (outcome - memory.values[stimulus, response])
    >>> parameters = [inducta.Parameter("alpha", 0, 1, 0.5), inducta.Parameter("beta", 0, 50, 8)]
    >>> mine = inducta.Learner("mine", parameters, start, choose, update, tables=["values"], logits=True)
    >>> mine.names
    ['alpha', 'beta', 'carry']
    """

    def with_rule(self, name: str) -> Learner:
        """This learner as a model of choices and their times.

        Parameters
        ----------
        name
            "diffusion", for two options, or "race", for any number.

        Returns
        -------
        Learner
            It learns as before, and has the rule's parameters too. If one of those has the name of one of
            the learner's own, the rule's name goes before it, as in `diffusion_bias`.

        Examples
        --------
        >>> from inducta.learning.learners import get_learner
        >>> timed = get_learner("q-learning").with_rule("race")
        >>> timed.name, [p.name for p in timed.parameters if p.free]
        ('q-learning+race', ['alpha', 'beta', 'carry', 'threshold', 'ndt', 'urgency'])
        """
        return with_rule(self, name)

    def bind(self, table: pd.DataFrame, task: TaskLike | None = None) -> TrialScorer:
        from inducta.learning.responses.times import refuse_unfittable
        from inducta.learning.scoring import scorer_for

        scorer = scorer_for(self, table, task)
        scorer.check()
        if self.response_rule and not scorer.lacks_times:
            refuse_unfittable(self, scorer.data)
        return scorer

    def simulate(self, values: np.ndarray, task: Any = None, seed: int = 0) -> pd.DataFrame:
        from inducta.learning.simulation import simulate_each

        return simulate_each(self, values, task or self.usual_task, seed, jobs=1)
