"""People's likelihoods as functions of their coefficients."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from inducta.fitting.parameters import Parameter
from inducta.fitting.population.regressions import Regressions
from inducta.fitting.problem import Problem
from inducta.fitting.space import Space, probit


def values_of(space: Space, probits: np.ndarray) -> np.ndarray:
    """What a scorer takes, given the free parameters' probits, condition after condition."""
    leading = probits.shape[:-1]
    return space.values(ndtr(probits).reshape(*leading, -1, space.size)).reshape(*leading, -1)


@dataclass(frozen=True)
class Likelihood:
    """Scores coefficients.

    Attributes
    ----------
    problem
        Its scorer takes parameters for each condition.
    to_probits
        Takes coefficients to the probits of those parameters: (people, coefficients, conditions x
        parameters).
    """

    problem: Problem
    to_probits: np.ndarray

    @classmethod
    def of(cls, problem: Problem, regressions: Regressions) -> Likelihood:
        conditions, size = regressions.condition.max() + 1, regressions.spans[-1].coefficients.stop
        to_probits = np.zeros((len(problem), size, conditions, problem.space.size))
        for regression, coefficients, _ in regressions.spans:
            to_probits[:, coefficients, :, regression.parameter] = regression.within.mT
        if conditions > 1:
            problem = replace(problem, scorer=problem.scorer.by_condition(regressions.condition))
        return cls(problem, to_probits.reshape(len(problem), size, -1))

    def values(self, coefficients: np.ndarray, some: slice = slice(None)) -> np.ndarray:
        """What the scorer takes, given (people, points, coefficients) for everyone or for `some`."""
        return values_of(self.problem.space, coefficients @ self.to_probits[some])

    def __call__(self, coefficients: np.ndarray, some: slice = slice(None)) -> np.ndarray:
        """Scores of shape (people, points); never NaN."""
        return self.problem.scores(np.arange(len(self.problem))[some], self.values(coefficients, some))


@dataclass(frozen=True, kw_only=True)
class Whitened(Problem):
    """A problem under a normal prior of each person's own, which any stage of a fit can work on.

    Its parameters are uniform, so their probits z are standard normal. Those of the model's own parameters,
    in each condition, are ``centres + z @ slopes``.
    """

    centres: np.ndarray  # (people, conditions x parameters)
    slopes: np.ndarray  # (people, coefficients, conditions x parameters)

    @classmethod
    def of(cls, problem: Problem, centres: np.ndarray, slopes: np.ndarray) -> Whitened:
        return cls(
            problem.model,
            problem.scorer,
            problem.seed,
            counted=problem.counted,
            inert=problem.inert,
            centres=centres,
            slopes=slopes,
        )

    @cached_property
    def space(self) -> Space:
        return Space([Parameter(f"z{number}", 0, 1, 0.5) for number in range(self.slopes.shape[1])])

    @cached_property
    def _own_space(self) -> Space:
        return Problem(self.model, self.scorer, self.seed, inert=self.inert).space

    def log_likelihood(self, people: np.ndarray, unit: np.ndarray) -> np.ndarray:
        probits = self.centres[people, None] + probit(unit) @ self.slopes[people]
        return self.scores(people, values_of(self._own_space, probits))

    def select(self, people: np.ndarray) -> Whitened:
        return replace(super().select(people), centres=self.centres[people], slopes=self.slopes[people])
