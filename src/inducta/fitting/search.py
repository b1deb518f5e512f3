"""Each person's best parameters: several starts, whole numbers, and what the data leave open."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from inducta.fitting.optimise import maximise, to_bounds
from inducta.fitting.problem import Problem, Result
from inducta.fitting.space import probit

# What is maximised: the likelihood, the posterior density of the parameters, or that of their probits.
Goal = Literal["likelihood", "posterior", "probit posterior"]

STARTS = 10
MAX_TURNS = 12  # of that many starts, where the likelihood is rugged
NEARLY = 3.0  # nats
UNMET = 0.015  # the chance of a new optimum that is worth another turn
SCREENED = 8  # random points tried for each start
FLAT = 1.92  # half the 95% point of chi-squared with one degree of freedom
PROMISING = 30.0  # a bound that costs fewer nats than this may hide a better optimum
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

    def random_starts(self, people: np.ndarray, starts: int, turn: int = 0) -> np.ndarray:
        """For each start, the best of a few draws: from the prior at first, and later crowding the bounds.

        Whole numbers are spread evenly over the starts.
        """
        space, draws = self.space, []
        for person in people:
            random = self.problem.generator(person, f"starts {turn}")
            draw = random.random((starts, SCREENED, space.size))
            for column in np.flatnonzero(space.integer):
                draw[..., column] = (random.permutation(starts)[:, None] + random.random()) / starts
            draws.append(draw)
        unit = np.array(draws)
        unit = np.where(space.integer, unit, to_bounds(unit)) if turn else self.problem.prior.quantile(unit)
        return self.screen(people, space.unit(space.values(unit)), 1)[:, :, 0]

    def screen(self, people: np.ndarray, unit: np.ndarray, keep: int) -> np.ndarray:
        """The best few of each set of candidates, given as (people, sets, candidates, free parameters)."""
        scores = self.objective(people, unit.reshape(len(people), -1, self.space.size))
        chosen = np.argsort(-scores.reshape(unit.shape[:-1]), axis=2, kind="stable")[..., :keep]
        return np.take_along_axis(unit, chosen[..., None], axis=2)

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
        best_first = np.lexsort((-heights, people))
        _, first_of_each = np.unique(people[best_first], return_index=True)
        top = best_first[first_of_each]
        top = top[heights[top] > self.height[people[top]]]
        winners = people[top]
        self.best[winners], self.height[winners] = ends[top], heights[top]
        self.converged[winners] = converged[top]

    def step_integers(self, people: np.ndarray) -> None:
        """Move each whole number by 1, 2, 4, ... and optimise the rest again, for as long as that helps."""
        space = self.space
        moves = [
            sign * 2**power * np.eye(space.size)[column] / space.width
            for column in np.flatnonzero(space.integer)
            for power in range(int(space.width[column] - 1).bit_length())
            for sign in (-1, 1)
        ]
        while moves and len(people):
            starts = self.best[people, None] + np.array(moves)
            inside = ((starts >= 0) & (starts <= 1)).all(axis=2)
            before = self.height.copy()
            self.climb(np.repeat(people, len(moves))[inside.ravel()], starts[inside])
            people = np.flatnonzero(self.height > before + TIED)

    def _at_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The best points with each parameter in turn at its lower and upper bound, and their scores."""
        size = self.space.size
        ends = np.repeat(self.best[:, None], 2 * size, axis=1)
        ends[:, np.arange(2 * size), np.arange(2 * size) // 2] = np.arange(2 * size) % 2
        return ends, self.objective(self.everyone, ends)

    def try_bounds(self, most: int) -> None:
        """Start again from the `most` promising bounds, where rival optima tend to lie."""
        ends, scores = self._at_bounds()
        moved = np.abs(ends - self.best[:, None])[..., ~self.space.integer].sum(axis=2) > 1e-3
        promising = moved & (scores > self.height[:, None] - PROMISING)
        best_first = np.argsort(np.where(promising, -scores, np.inf), axis=1)
        np.put_along_axis(promising, best_first[:, most:], False, axis=1)
        if promising.any():
            before = self.height.copy()
            self.climb(np.nonzero(promising)[0], ends[promising])
            self.step_integers(np.flatnonzero(self.height > before + TIED))

    def unidentified(self) -> np.ndarray:
        """Whether both ends of a parameter's range fit about as well, or tied optima disagree on it."""
        space = self.space
        ends, scores = self._at_bounds()
        probed = np.repeat(self.everyone, 2 * space.size), np.concatenate(ends), scores.ravel()
        people, points, heights = map(np.concatenate, zip(probed, *self.optima, strict=True))
        found = np.zeros(self.best.shape, dtype=bool)
        for within, apart in ((FLAT, 1 - APART - space.integer / space.width), (TIED, APART)):
            near = heights > self.height[people] - within
            low, high = self.best.copy(), self.best.copy()
            np.minimum.at(low, people[near], points[near])
            np.maximum.at(high, people[near], points[near])
            found |= high - low > apart
        return found

    def run(self, people: np.ndarray, starts: np.ndarray) -> None:
        """Search from starts of shape (people, k, free parameters)."""
        before = self.height.copy()
        self.climb(np.repeat(people, starts.shape[1]), np.concatenate(starts))
        self.step_integers(np.flatnonzero(self.height > before + TIED))

    def rugged(self, people: np.ndarray) -> np.ndarray:
        """Those who may well have a nearly best optimum that no search has met.

        The chance that the next search meets a new one is the share that met one just once (Good 1953).
        """
        owners, _, heights = map(np.concatenate, zip(*self.optima, strict=True))
        searches = np.bincount(owners)
        near = heights > self.height[owners] - NEARLY
        order = np.lexsort((heights[near], owners[near]))
        owners, heights = owners[near][order], heights[near][order]
        differs = (np.diff(owners) != 0) | (np.diff(heights) > 10 * TIED)  # from the next optimum
        alone = np.append(True, differs) & np.append(differs, True)
        once = np.bincount(owners, alone[: len(owners)], len(searches))
        return people[(once > UNMET * searches)[people]]

    def _best_at(self, limit: Mapping[str, float]) -> np.ndarray:
        """Each person's optimum in a nested model, from which this one can only do better."""
        model = self.problem.model
        nested = model.fix(**{name: value for name, value in limit.items() if name in self.space.names})
        search = _Search(replace(self.problem, model=replace(nested, limits={})), "likelihood")
        if search.space.size:
            search.explore(None, 1)
        return self.space.unit(search.space.values(search.best))[:, None]

    def explore(self, guesses: np.ndarray | None, starts: int | None) -> None:
        """Search from random starts, from guesses, from the model's limits and from the bounds."""
        space, people, model = self.space, self.everyone, self.problem.model
        count = STARTS if starts is None else starts
        points = [self.random_starts(people, count)] if count else []
        points += [self._best_at(limit) for limit in model.limits.values() if count]
        if (offered := self.problem.scorer.guesses()) is not None:
            points.append(self.screen(people, np.tile(space.unit(offered), (len(people), 1, 1, 1)), 2)[:, 0])
        if guesses is not None:
            points.append(guesses[:, None])
        self.run(people, np.concatenate(points, axis=1))
        if count > 1:
            self.try_bounds(count - 1)
        for turn in range(1, MAX_TURNS if starts is None else 1):
            if len(people := self.rugged(people)):
                self.run(people, self.random_starts(people, count, turn))


def estimate(problem: Problem, guesses: np.ndarray | None, *, goal: Goal, starts: int | None) -> list[Result]:
    """Each person's best point, its score and its flags. Without `starts`, hard cases get more of them."""
    space, search = problem.space, _Search(problem, goal)
    unidentified = np.zeros((len(problem), space.size), dtype=bool)
    if space.size:
        search.explore(guesses, starts)
        unidentified = search.unidentified()
    scores = search.height
    if goal != "likelihood" or not space.size:
        scores = problem.log_likelihood(search.everyone, search.best[:, None])[:, 0]
    found = {
        "unit": search.best,
        "log_likelihood": scores,
        "converged": search.converged,
        "unidentified": unidentified,
    }
    return [{name: column[person] for name, column in found.items()} for person in search.everyone]
