"""Each person's best parameters: several starts, whole numbers, flags, and cross-validation."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np

from inducta.fitting.optimise import maximise
from inducta.fitting.problem import Problem, Result
from inducta.fitting.space import probit

# What is maximised: the likelihood, the posterior density of the parameters, or that of their probits.
Goal = Literal["likelihood", "posterior", "probit posterior"]

SCREENED = 8  # random points tried for each start
FLAT = 1.92  # half the 95% point of chi-squared with one degree of freedom
TIED = 1e-3  # optima this close in nats are equally good
APART = 0.1  # values this share of a parameter's range apart are different answers


class _Search:
    """The best point so far for each person, and every optimum met on the way."""

    def __init__(self, problem: Problem, goal: Goal) -> None:
        self.problem, self.goal, self.space = problem, goal, problem.space
        self.everyone = np.arange(len(problem))
        self.best = np.tile(self.space.unit(self.space.defaults), (len(problem), 1))
        self.height = np.full(len(problem), -np.inf)
        self.converged = np.ones(len(problem), dtype=bool)
        self.optima: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def objective(self, people: np.ndarray, unit: np.ndarray) -> np.ndarray:
        scores = self.problem.log_likelihood(people, unit)
        if self.goal == "posterior":
            return scores + self.space.prior.log_density(unit)
        if self.goal == "probit posterior":
            return scores + self.problem.prior.log_probit_density(probit(unit))
        return scores

    def random_starts(self, starts: int) -> np.ndarray:
        """For each start, the best of a few draws from the prior. Whole numbers take turns."""
        space, draws = self.space, []
        for person in self.everyone:
            random = self.problem.generator(person, "starts")
            draw = random.random((starts, SCREENED, space.size))
            for column in np.flatnonzero(space.integer):
                draw[..., column] = (random.permutation(starts)[:, None] + random.random()) / starts
            draws.append(draw)
        unit = self.problem.prior.quantile(np.array(draws))
        unit = space.unit(space.values(unit))
        scores = self.objective(self.everyone, unit.reshape(len(draws), starts * SCREENED, space.size))
        chosen = scores.reshape(-1, starts, SCREENED).argmax(axis=2)
        return np.take_along_axis(unit, chosen[..., None, None], axis=2)[:, :, 0]

    def climb(self, people: np.ndarray, starts: np.ndarray) -> None:
        """Optimise the continuous parameters from one start for each entry of `people`."""
        smooth = ~self.space.integer

        def objective(problems: np.ndarray, points: np.ndarray) -> np.ndarray:
            if smooth.all():
                return self.objective(people[problems], points)
            unit = np.repeat(starts[problems, None], points.shape[1], axis=1)
            unit[..., smooth] = points
            return self.objective(people[problems], unit)

        ends = starts.copy()
        ends[:, smooth], heights, converged = maximise(objective, starts[:, smooth])
        self.optima.append((people, ends, heights))
        order = np.lexsort((-heights, people))
        top = order[np.unique(people[order], return_index=True)[1]]
        top = top[heights[top] > self.height[people[top]]]
        winners = people[top]
        self.best[winners], self.height[winners] = ends[top], heights[top]
        self.converged[winners] = converged[top]

    def step_integers(self) -> None:
        """Move each whole number by 1, 2, 4, ... and optimise the rest again, for as long as that helps."""
        space = self.space
        moves = [
            sign * 2**power * np.eye(space.size)[column] / space.width
            for column in np.flatnonzero(space.integer)
            for power in range(int(space.width[column] - 1).bit_length())
            for sign in (-1, 1)
        ]
        people = self.everyone
        while moves and len(people):
            starts = self.best[people, None] + np.array(moves)
            inside = ((starts >= 0) & (starts <= 1)).all(axis=2)
            before = self.height.copy()
            self.climb(np.repeat(people, len(moves))[inside.ravel()], starts[inside])
            people = np.flatnonzero(self.height > before + TIED)

    def unidentified(self, log_likelihood: np.ndarray) -> np.ndarray:
        """Whether a parameter's whole range fits about as well, or equally good optima disagree on it."""
        space = self.space
        ends = np.repeat(self.best[:, None], 2 * space.size, axis=1)
        for column in range(space.size):
            ends[:, 2 * column : 2 * column + 2, column] = 0.0, 1.0
        scores = self.problem.log_likelihood(self.everyone, ends).reshape(len(ends), space.size, 2)
        flat = scores.min(axis=2) > log_likelihood[:, None] - FLAT
        for people, optima, heights in self.optima:
            tied = heights > self.height[people] - TIED
            np.logical_or.at(flat, people[tied], np.abs(optima - self.best[people])[tied] > APART)
        return flat

    def run(self, starts: np.ndarray) -> np.ndarray:
        """Search from starts of shape (people, k, free parameters); return the best points."""
        self.climb(np.repeat(self.everyone, starts.shape[1]), np.concatenate(starts))
        self.step_integers()
        return self.best


def estimate(problem: Problem, guesses: np.ndarray | None, *, goal: Goal, starts: int) -> list[Result]:
    """Fit each person from random starts, from the model's limits, and from their row of `guesses`."""
    space, search = problem.space, _Search(problem, goal)
    unidentified = np.zeros((len(problem), space.size), dtype=bool)
    if space.size:
        points = [search.random_starts(starts)] if starts else []
        for limit in problem.model.limits.values():
            values = np.array([limit.get(p.name, p.default) for p in problem.model.parameters])
            points.append(np.tile(space.unit(values), (len(problem), 1, 1)))
        if guesses is not None:
            points.append(guesses[:, None])
        search.run(np.concatenate(points, axis=1))
    scores = problem.log_likelihood(search.everyone, search.best[:, None])[:, 0]
    if space.size:
        unidentified = search.unidentified(scores)
    found = {
        "unit": search.best,
        "log_likelihood": scores,
        "height": search.height,
        "converged": search.converged,
        "unidentified": unidentified,
    }
    return [{name: column[person] for name, column in found.items()} for person in search.everyone]


def cross_validate(problem: Problem, guesses: np.ndarray, *, folds: int) -> list[Result]:
    """Each person's log-likelihood of trials held out of the fit, summed over random folds.

    The fit to the other trials is the posterior mode on the probit scale. It never lies on a bound, where
    one held-out lapse could cost a maximum-likelihood fit everything.
    """
    fold = np.full(len(problem.used), -1)
    for person, trials in enumerate(problem.trials):
        rows = problem.rows(person)
        fold[rows][problem.used[rows]] = problem.generator(person, "folds").permutation(trials) % folds
    total = np.zeros(len(problem))
    for held in range(folds):
        search = _Search(replace(problem, counted=problem.used & (fold != held)), "probit posterior")
        if problem.space.size:
            inside = np.clip(guesses, 1e-3, 1 - 1e-3)[:, None]
            search.run(np.concatenate([inside, search.random_starts(1)], axis=1))
        testing = replace(problem, counted=fold == held)
        total += testing.log_likelihood(search.everyone, search.best[:, None])[:, 0]
    return [{"held_out": score} for score in total]
