"""A hierarchical fit of one model to one population, and each of its levels' people."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.special import ndtr

from inducta.errors import InputError
from inducta.fitting.estimates import Estimates
from inducta.fitting.model import Scorer
from inducta.fitting.population import evidence
from inducta.fitting.population.covariates import variables
from inducta.fitting.population.layout import lay_out
from inducta.fitting.population.model import Population
from inducta.fitting.population.quantities import Quantity, derived, sampled
from inducta.fitting.population.question import Question
from inducta.fitting.population.sampler import draw
from inducta.fitting.problem import Problem
from inducta.fitting.runner import Outcome, Runner, gather
from inducta.fitting.sampling import DRAWS
from inducta.fitting.search import estimate
from inducta.fitting.space import probit

STARTS = 2
BATCH = 25  # draws


class Posterior:
    """The joint posterior of a group and its people.

    Parameters
    ----------
    levels
        The rows of each level. With several, the fit is paired; without `by`, the one level is called "".

    Attributes
    ----------
    searched
        For each of the problem's people, the outcome of the search for a starting point.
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
        self.searched = runner.run(f"Fitting {self.label}", work, problem)
        fitted = np.flatnonzero(np.isfinite(gather(self.searched, "log_likelihood")))
        if len(fitted) < self.population.people:
            cause = next((f" ({outcome})" for outcome in self.searched if isinstance(outcome, str)), "")
            self.population = self._population(fitted, cause)
        first = probit(gather(self.searched, "unit", (problem.space.size,))[fitted])
        self.draws = draw(self.population, first, runner, self.label, question.sweeps)

    def _population(self, people: np.ndarray, cause: str = "") -> Population:
        if len(people) < 2:
            raise InputError(
                f"A hierarchical fit of {self.label} needs at least 2 people who can be fitted{cause}."
            )
        problem = self.problem.select(people)
        rows = np.repeat(np.isin(np.arange(len(self.problem)), people), np.diff(self.problem.scorer.offsets))
        levels = {name: own[rows] for name, own in self._levels.items() if (own[rows] & problem.used).any()}
        formulas = [each for each in self.question.formulas if any(map(each.applies_to, problem.space.names))]
        names = sorted({name for formula in formulas for name in formula.variables})
        layout = lay_out(problem, variables(problem.scorer.table, names, problem.used), formulas, levels)
        return Population(problem, layout, self.question.correlated)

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
        population, layout = self.population, self.population.layout
        if not any(span.regression.varying for span in layout.spans):
            return pd.DataFrame()
        names = population.problem.model.names
        person, condition, level = (layout.cells.index.get_level_values(i) for i in range(3))
        values = population.likelihood.values(self.medians).reshape(population.people, -1, len(names))
        keys = {"participant": np.array(population.problem.scorer.participants)[person]}
        keys |= {self.question.by: np.array(layout.levels)[level]} if self.question.by else {}
        estimates = dict(zip(names, values[person, condition].T, strict=True))
        return pd.DataFrame({**keys, **layout.cells.reset_index(drop=True), "model": self.model, **estimates})


class Members(Estimates):
    """One level's people in a hierarchical fit. An estimate is a median, at the person's average terms."""

    def __init__(self, posterior: Posterior, level: dict[str, str], problem: Problem) -> None:
        super().__init__(posterior.model, level, problem, "hierarchical", None, posterior.runner)
        self.posterior, population = posterior, posterior.population
        name, people = "".join(level.values()), problem.scorer.participants
        self._place = pd.Index(population.problem.scorer.participants).get_indexer(people)
        self._searched = [
            posterior.searched[i] for i in pd.Index(posterior.problem.scorer.participants).get_indexer(people)
        ]
        self._rows = np.zeros(len(population.layout.condition), dtype=bool)
        self._to_probits = np.zeros((population.people, population.size, self.space.size))
        for regression, coefficients, _ in population.layout.spans:
            if population.layout.levels[regression.level] == name:
                column = self.space.names.index(population.space.names[regression.parameter])
                self._to_probits[:, coefficients, column] = np.einsum(
                    "nc,nck->nk", regression.shares, regression.within
                )
        if name in population.layout.levels:
            self._rows = population.layout.level == population.layout.levels.index(name)

    def _own(self, everyones: np.ndarray) -> np.ndarray:
        """An array over the population as one over this level's people, with NaN for those not fitted."""
        own = everyones[self._place].astype(float)
        own[self._place < 0] = np.nan
        return own

    def _share(self, totals: np.ndarray) -> np.ndarray:
        """This level's part of each person's score: its own fit, and its trials' share of the rest."""
        population = self.posterior.population
        rest = totals - population.likelihood(self.posterior.medians)[:, 0]
        share = self.log_likelihood + self._own(rest / population.problem.trials) * self.problem.trials
        return np.where(self.log_likelihood == -np.inf, -np.inf, share)

    @cached_property
    def optima(self) -> list[Outcome]:
        likelihood, medians = self.posterior.population.likelihood, self.posterior.medians
        here = replace(likelihood, problem=replace(likelihood.problem, counted=self._rows))
        units, scores = self._own(ndtr(medians @ self._to_probits)[:, 0]), self._own(here(medians)[:, 0])
        flags = {"converged": np.array(True), "unidentified": np.zeros(self.space.size, dtype=bool)}
        return [
            searched
            if isinstance(searched, str)
            else {"unit": unit, "log_likelihood": np.nan_to_num(score, nan=-np.inf), **flags}
            for searched, unit, score in zip(self._searched, units, scores, strict=True)
        ]

    @cached_property
    def probits(self) -> np.ndarray:
        return self._own(self.posterior.coefficients @ self._to_probits)

    @property
    def log_evidence(self) -> np.ndarray:
        return self._share(evidence.given_the_others(self.posterior.marginal))

    @cached_property
    def held_out(self) -> np.ndarray:
        return self._share(self.posterior.held_out)

    @cached_property
    def effective(self) -> np.ndarray:
        """The fewest effective draws of any of a person's parameters, by the means of batches."""
        batches = self.probits.reshape(len(self.problem), -1, BATCH, self.space.size).mean(axis=2)
        with np.errstate(invalid="ignore"):
            return (DRAWS / BATCH * self.probits.var(axis=1) / batches.var(axis=1)).min(axis=1, initial=DRAWS)

    def twins(self, draws: np.ndarray) -> tuple[Scorer, np.ndarray] | None:
        people = np.sort(self._place[self._place >= 0])
        if not len(people):
            return None
        likelihood = self.posterior.population.likelihood
        values = likelihood.values(self.posterior.coefficients[:, draws])
        return likelihood.problem.select(people).scorer, values[people]
