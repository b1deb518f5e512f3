"""A stretch of sweeps with fixed proposals: the piece of work that is saved, or sent to a cluster."""

from __future__ import annotations

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from inducta.fitting.population import moves
from inducta.fitting.population.mixtures import Mixtures
from inducta.fitting.population.model import Population, Score
from inducta.fitting.population.moves import CHAINS, State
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
    redraws
        How often one coefficient is redrawn in a sweep.
    """

    scaling: Scaling
    mixtures: Mixtures
    steps: np.ndarray
    strides: np.ndarray
    rates: np.ndarray
    redraws: float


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
        population, state, tuning, random = self.population, self.state, self.tuning, self.random
        groups, coefficients, jumps = [], [], []
        taken = np.zeros((2, CHAINS, population.people))
        with _on_cores(population, state, self.jobs) as score, np.errstate(invalid="ignore"):
            for number in range(1, self.count * self.spacing + 1):
                for stride in tuning.strides[random.random(len(tuning.rates)) < tuning.rates]:
                    state = moves.move_together(population, score, state, tuning.scaling, stride, random)
                if random.random() < tuning.redraws:
                    state = moves.redraw_one_coefficient(population, score, state, random)
                moved, took = moves.move_people(
                    population, score, state, tuning.scaling, tuning.mixtures, tuning.steps, random
                )
                state = moves.move_spread(population, moves.move_weights(population, moved, random), random)
                taken += took
                if number % self.spacing == 0:
                    groups.append(population.flatten(state.group))
                    coefficients.append(state.coefficients.astype(np.float32))
                    jumps.append(groups[-1] - population.flatten(moved.group))
        jumped = np.concatenate(jumps)
        return {
            "groups": np.array(groups),
            "coefficients": np.array(coefficients),
            "last": state.coefficients,
            "scores": state.scores,
            "taken": taken.mean(axis=1) / (self.count * self.spacing),
            "jumps": jumped.T @ jumped / len(jumped),
        }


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
        yield lambda points: np.concatenate(
            list(pool.map(lambda some: likelihood(points[some], some), shares))
        )
