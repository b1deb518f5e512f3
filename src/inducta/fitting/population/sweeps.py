"""A stretch of sweeps with fixed proposals: the piece of work that is saved, or sent to a cluster."""

from __future__ import annotations

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from inducta.fitting.mixtures import Mixtures
from inducta.fitting.population import moves
from inducta.fitting.population.model import Population, Score
from inducta.fitting.population.moves import State
from inducta.fitting.population.scaling import Scaling
from inducta.fitting.problem import Result
from inducta.parallel import workers

WORTH_A_THREAD = 5e-4  # seconds of scoring


@dataclass(frozen=True)
class Tuning:
    """All that the warm-up adapts.

    Attributes
    ----------
    steps
        The size of each person's nearby step, up to 1.
    strides, rates
        Directions in which the flattened group carries the people, and how often each is taken in a sweep.
    swing
        How far to the other side of its mean, given the people, the group is drawn: from 0 to 1.
    nearby_every, redraw_every
        The sweeps from one nearby offer to the next, and from one redrawn coefficient to the next.
    """

    scaling: Scaling
    mixtures: Mixtures
    steps: np.ndarray
    strides: np.ndarray
    rates: np.ndarray
    swing: float = 0.8
    nearby_every: int = 1
    redraw_every: int = 1


@dataclass(frozen=True)
class Stretch:
    """`count` draws from `state` on, which are `spacing` sweeps apart."""

    population: Population
    state: State
    tuning: Tuning
    count: int
    spacing: int
    random: np.random.Generator
    jobs: int | None

    def run(self) -> Result:
        """The draws, and what the warm-up learns from.

        Returns
        -------
        dict
            The flattened `groups` and the `coefficients`, by draw and chain. The `last` coefficients in full
            precision, and their `scores`. The share of nearby and of fresh offers that each person has
            `taken`. The covariance of the group's `jumps` when it carries no one.
        """
        population, state = self.population, self.state
        groups, coefficients, jumps, taken = [], [], [], []
        with _on_cores(population, state, self.jobs) as score, np.errstate(invalid="ignore"):
            for number in range(self.count * self.spacing):
                moved, took = self._move_people(score, state, number)
                state = self._move_group(moved)
                if took is not None:
                    taken.append(took)
                if (number + 1) % self.spacing == 0:
                    groups.append(population.flatten(state.group))
                    coefficients.append(state.coefficients.astype(np.float32))
                    jumps.append(groups[-1] - population.flatten(moved.group))
        jumped = np.concatenate(jumps)
        return {
            "groups": np.array(groups),
            "coefficients": np.array(coefficients),
            "last": state.coefficients,
            "scores": state.scores,
            "taken": np.mean(taken, axis=(0, 2)),
            "jumps": jumped.T @ jumped / len(jumped),
        }

    def _move_people(self, score: Score, state: State, sweep: int) -> tuple[State, np.ndarray | None]:
        """The first half of a sweep; and who took each offer, if there was a nearby one."""
        population, tuning, random = self.population, self.tuning, self.random
        due = random.random(len(tuning.rates)) < tuning.rates
        for stride in tuning.strides[due]:
            state = moves.move_together(population, score, state, tuning.scaling, stride, random)
        if sweep % tuning.redraw_every == 0:
            state = moves.redraw_one_coefficient(population, score, state, random)
        steps = tuning.steps if sweep % tuning.nearby_every == 0 else None
        state, took = moves.move_people(
            population, score, state, tuning.scaling, tuning.mixtures, steps, random
        )
        return state, None if steps is None else took

    def _move_group(self, state: State) -> State:
        """The second half of a sweep: the group given the people."""
        state = moves.move_weights(self.population, state, self.tuning.swing, self.random)
        return moves.move_spread(self.population, state, self.tuning.swing, self.random)


@contextmanager
def _on_cores(population: Population, state: State, jobs: int | None) -> Iterator[Score]:
    """The likelihood, with the people shared among as many threads as it can keep busy."""
    likelihood, start = population.likelihood, time.perf_counter()
    moves.scored(likelihood, state.coefficients)
    count = min(workers(jobs), population.people, int((time.perf_counter() - start) / WORTH_A_THREAD))
    if count < 2:
        yield likelihood
        return
    shares = [slice(*ends) for ends in pairwise(np.linspace(0, population.people, count + 1, dtype=int))]
    with ThreadPoolExecutor(count) as pool:

        def score(points: np.ndarray) -> np.ndarray:
            parts = pool.map(lambda some: likelihood(points[some], some), shares)
            return np.concatenate(list(parts))

        yield score
