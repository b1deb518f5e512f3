"""The people of a hierarchical fit, one level at a time, as the rest of a fit sees them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr

from inducta.fitting.estimates import Estimates
from inducta.fitting.levels import rows_of
from inducta.fitting.model import Scorer
from inducta.fitting.population import evidence
from inducta.fitting.population.posterior import Posterior
from inducta.fitting.population.question import Question
from inducta.fitting.problem import Problem
from inducta.fitting.runner import Outcome, Runner
from inducta.fitting.sampling import DRAWS

BATCH = 25  # draws


class Members(Estimates):
    """One level's people in a hierarchical fit. An estimate is a median, at the person's average terms."""

    def __init__(self, posterior: Posterior, level: dict[str, str], problem: Problem) -> None:
        super().__init__(posterior.model, level, problem, "hierarchical", None, posterior.runner)
        self.posterior, population = posterior, posterior.population
        name, people = "".join(level.values()), problem.scorer.participants
        self._place = pd.Index(posterior.participants).get_indexer(people)
        self._rows = np.zeros(len(population.regressions.condition), dtype=bool)
        self._to_probits = np.zeros((population.people, population.size, self.space.size))
        for regression, coefficients, _ in population.regressions.spans:
            if population.regressions.levels[regression.level] == name:
                column = self.space.names.index(population.space.names[regression.parameter])
                self._to_probits[:, coefficients, column] = np.einsum(
                    "nc,nck->nk", regression.shares, regression.within
                )
        if name in population.regressions.levels:
            self._rows = population.regressions.level == population.regressions.levels.index(name)

    @property
    def notes(self) -> list[str]:
        return [*super().notes, *self.posterior.notes]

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
        scores[np.isnan(scores)] = -np.inf  # of those for whom the search found nothing
        flags = {"converged": np.array(True), "unidentified": np.zeros(self.space.size, dtype=bool)}
        searches = [self.posterior.searched[person] for person in self.problem.scorer.participants]
        return [
            searched if isinstance(searched, str) else {"unit": unit, "log_likelihood": score, **flags}
            for searched, unit, score in zip(searches, units, scores, strict=True)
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


def pooled(
    label: str,
    problem: Problem,
    divided: Sequence[tuple[dict[str, str], Problem]],
    question: Question,
    starts: int | None,
    runner: Runner,
) -> list[Estimates]:
    """Each level's part of a hierarchical fit. Levels that share people are fitted together."""

    def posterior(whole: Problem, levels: Sequence[dict[str, str]]) -> Posterior:
        rows = {"".join(level.values()): rows_of(whole.scorer.table, level) for level in levels}
        return Posterior(label, whole, rows, question, starts, runner)

    someone_has_several = sum(len(part) for _, part in divided) > np.count_nonzero(problem.trials)
    if len(divided) > 1 and someone_has_several:
        joint = posterior(problem, [level for level, _ in divided])
        return [Members(joint, level, part) for level, part in divided]
    return [
        Members(posterior(part, [level]), level, part)
        if part.space.size
        else Estimates(label, level, part, "hierarchical", starts, runner)
        for level, part in divided
    ]
