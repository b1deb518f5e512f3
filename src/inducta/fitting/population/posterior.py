"""A hierarchical fit of one model to one population."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.population import evidence
from inducta.fitting.population.covariates import variables
from inducta.fitting.population.model import Population
from inducta.fitting.population.quantities import Quantity, derived, sampled
from inducta.fitting.population.question import Question
from inducta.fitting.population.regressions import regressions_of
from inducta.fitting.population.sampler import draw
from inducta.fitting.problem import Problem
from inducta.fitting.runner import Runner, gather
from inducta.fitting.search import estimate
from inducta.fitting.space import probit

STARTS = 2
FEW_VALUES = 6  # whole numbers, which may be codes


class Posterior:
    """The joint posterior of a group and its people.

    Parameters
    ----------
    levels
        The rows of each level. With several, the fit is paired; without `by`, the one level is called "".

    Attributes
    ----------
    searched
        By participant, the outcome of the search for a starting point.
    population
        The model of those for whom one was found.
    """

    def __init__(
        self,
        model: str,
        problem: Problem,
        levels: Mapping[str, np.ndarray],
        question: Question,
        starts: int | None,
        runner: Runner,
    ) -> None:
        self.model, self.problem, self.question, self.runner = model, problem, question, runner
        self.label = ", ".join(filter(None, [model, *levels])) if len(levels) == 1 else model
        self._levels = levels
        # A faulty formula is refused before the search, which takes time.
        self.population = self._population(np.flatnonzero(problem.trials))
        work = partial(estimate, goal="probit posterior", starts=starts or STARTS)
        outcomes = runner.run(f"Fitting {self.label}", work, problem)
        self.searched = dict(zip(problem.scorer.participants, outcomes, strict=True))
        fitted = np.flatnonzero(np.isfinite(gather(outcomes, "log_likelihood")))
        if len(fitted) < self.population.people:
            cause = next((f" ({outcome})" for outcome in outcomes if isinstance(outcome, str)), "")
            self.population = self._population(fitted, cause)
        first = gather([self.searched[person] for person in self.participants], "unit")
        self.draws = draw(self.population, probit(first), runner, self.label, question.sweeps)

    @property
    def participants(self) -> list[str]:
        return self.population.problem.scorer.participants

    @property
    def notes(self) -> list[str]:
        """Where a formula may not have been taken as it was meant."""
        regressions, fitted = self.population.regressions, self.problem.space.names
        terms = {term for span in regressions.spans for term in span.regression.terms}
        notes = [
            f"{name} is taken as an amount. If its {column.nunique()} values are categories, write C({name})."
            for name, column in regressions.cells.select_dtypes(int).items()
            if name in terms and 2 < column.nunique() <= FEW_VALUES
        ]
        named = dict.fromkeys(name for formula in self.question.formulas for name in formula.parameters)
        return notes + [
            f"{self.label} fits no {name}, so no formula applies to that."
            for name in named
            if name not in fitted
        ]

    def _population(self, people: np.ndarray, cause: str = "") -> Population:
        """The model of these people, in the order of their ids, so that the order in a file cannot matter."""
        if len(people) < 2:
            raise InputError(
                f"A hierarchical fit of {self.label} needs at least 2 people who can be fitted{cause}."
            )
        ids, offsets = pd.Index(self.problem.scorer.participants), self.problem.scorer.offsets
        scorer = self.problem.scorer.select(people[ids[people].argsort()])
        rows = np.concatenate([np.arange(*offsets[i : i + 2]) for i in ids.get_indexer(scorer.participants)])
        problem = replace(self.problem, scorer=scorer, counted=self.problem.used[rows])
        levels = {name: own[rows] for name, own in self._levels.items() if (own[rows] & problem.used).any()}
        formulas = [each for each in self.question.formulas if any(map(each.applies_to, problem.space.names))]
        names = sorted({name for formula in formulas for name in formula.variables})
        regressions = regressions_of(
            problem, variables(problem.scorer.table, names, problem.used), formulas, levels
        )
        return Population(problem, regressions, self.question.correlated)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return derived(self.population, self.draws.groups) + sampled(self.population, self.draws.groups)

    @cached_property
    def coefficients(self) -> np.ndarray:
        """Draws by (people, draws, coefficients), one chain after another."""
        return np.concatenate(self.draws.coefficients).swapaxes(0, 1)

    @cached_property
    def medians(self) -> np.ndarray:
        """Each person's median coefficients; or a draw, if the data are impossible at those."""
        medians = np.median(self.coefficients, axis=1, keepdims=True).astype(float)
        possible = np.isfinite(self.population.likelihood(medians))
        return np.where(possible[..., None], medians, self.coefficients[:, :1])

    @cached_property
    def marginal(self) -> np.ndarray:
        return evidence.marginal_likelihoods(self.population, self.draws, self.runner, self.label)

    @cached_property
    def held_out(self) -> np.ndarray:
        return evidence.held_out(self.population, self.draws, self.runner, self.label)

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """Each person's estimates in each of their conditions; empty unless a term varies within people."""
        population, regressions = self.population, self.population.regressions
        if not any(span.regression.varying for span in regressions.spans):
            return pd.DataFrame()
        names = population.problem.model.names
        person, condition, level = (regressions.cells.index.get_level_values(i) for i in range(3))
        values = population.likelihood.values(self.medians).reshape(population.people, -1, len(names))
        keys = {"participant": np.array(self.participants)[person]}
        keys |= {self.question.by: np.array(regressions.levels)[level]} if self.question.by else {}
        estimates = dict(zip(names, values[person, condition].T, strict=True))
        return pd.DataFrame(
            {**keys, **regressions.cells.reset_index(drop=True), "model": self.model, **estimates}
        )
