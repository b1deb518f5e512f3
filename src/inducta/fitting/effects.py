"""Power to find that a parameter depends on a group, a condition or a covariate.

A hierarchical fit of each of many thousand experiments would take days. So every simulated person is fitted
once, under the population's own distribution and blind to the term, and an experiment is a t test of those
posterior means. That is the score test of the same effect. In a small study it is less cautious than the
hierarchical interval, whose priors still count there.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr

from inducta.errors import InputError, unknown
from inducta.fitting.model import Model
from inducta.fitting.population.likelihood import Whitened
from inducta.fitting.power import Effect
from inducta.fitting.problem import Problem, Result
from inducta.fitting.runner import Runner, gather, succeeded
from inducta.fitting.sampling import sample
from inducta.fitting.setting import Setting, originals_of
from inducta.fitting.space import Space, generator, probit

TERMS = {
    "group": "between two groups that share the participants equally",
    "condition": "between two conditions, with the whole task done afresh in each",
    "covariate": "for each standard deviation of a normal covariate",
}
RELIABILITY = 0.7
LARGEST_EFFECT = 5.0
INSIDE = 0.002  # of its range, by which a value on a bound is moved, so that an effect can move it
NARROWEST = 0.25  # of a parameter's prior in the fits, on the probit scale


@dataclass(frozen=True)
class Plan:
    """The `effects` on the probit scale of a `term`, which is one of `TERMS`; see `inducta.power`."""

    effects: Mapping[str, float]
    term: str
    reliability: float
    alpha: float

    def __post_init__(self) -> None:
        if self.term not in TERMS:
            raise unknown("kind of term", self.term, TERMS)
        if not 0 <= self.reliability <= 1:
            raise InputError(f"reliability must be from 0 to 1; got {self.reliability:g}.")
        for name, size in self.effects.items():
            if not abs(size) <= LARGEST_EFFECT:
                raise InputError(
                    f"An effect is on the probit scale, and at most {LARGEST_EFFECT:g} either way; "
                    f"got {size:g} for {name}."
                )

    @property
    def success(self) -> str:
        return (
            f"An experiment succeeds if it finds the effect {TERMS[self.term]}, in the right direction, by a "
            f"two-sided test at {self.alpha:g}. An effect is a change in a parameter on the probit scale."
        )


def parameter_effects(
    model: Model, values: np.ndarray, setting: Setting, plan: Plan, seed: int, runner: Runner
) -> dict[str, Effect]:
    """What experiments may show, if people have these rows of `values` but for the plan's effects.

    Each person is simulated twice, with opposite values of the term. An experiment on groups or on a
    covariate uses one run of each person, and one on conditions uses both.
    """
    model = model.free(*plan.effects, *np.array(model.names)[np.ptp(values, axis=0) > 0].tolist())
    space = Space(model)
    terms, probits = _runs(space, values, plan, generator(seed, "effects"))
    real = setting.real_people(model)
    originals = originals_of(real, len(values), seed).repeat(2)
    people, data = setting.simulate(model, space.values(ndtr(probits)), seed, real, originals)
    problem = Problem(model, model.bind(data, setting.task), seed)
    for name in plan.effects.keys() - set(problem.space.names):
        raise InputError(f"{name} cannot matter in this design, so no effect on it can be found.")
    population = probits[:, [space.names.index(name) for name in problem.space.names]]
    means = _posterior_means(problem, population, runner).reindex(people)
    found = {}
    for name, size in plan.effects.items():
        pool = np.stack([terms, means[name].to_numpy()], axis=1).reshape(-1, 2, 2)
        shown = partial(_shown, plan.term == "condition", np.sign(size), plan.alpha)
        found[f"{name}: {size:+g} by {plan.term}"] = Effect(pool, shown)
    return found


def _runs(
    space: Space, values: np.ndarray, plan: Plan, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The term's value and the free parameters' probits in each run, a person's two together."""
    own = probit(np.clip(space.unit(values), INSIDE, 1 - INSIDE))
    probits = np.stack([own, own], axis=1)
    if plan.term == "condition":
        apart = own - own.mean(axis=0)
        others = np.stack([random.permutation(apart), random.permutation(apart)], axis=1)
        kept, changed = np.sqrt([plan.reliability, 1 - plan.reliability])
        probits = own.mean(axis=0) + kept * apart[:, None] + changed * others
    size = random.standard_normal(len(own)) if plan.term == "covariate" else np.full(len(own), 0.5)
    terms = np.outer(size, [-1, 1]).ravel()
    effects = [plan.effects.get(name, 0.0) for name in space.names]
    return terms, probits.reshape(len(terms), -1) + np.outer(terms, effects)


def _posterior_means(problem: Problem, population: np.ndarray, runner: Runner) -> pd.DataFrame:
    """Each person's, in standard deviations of the population."""
    people, size = population.shape
    slopes = np.diag(np.maximum(population.std(axis=0), NARROWEST))
    whitened = Whitened.of(
        problem, np.tile(population.mean(axis=0), (people, 1)), np.tile(slopes, (people, 1, 1))
    )
    problem.prepare()
    found = runner.run(
        f"Fitting {problem.model.name}", partial(_means), whitened, np.full((people, size), 0.5)
    )
    if not succeeded(found).all():
        raise InputError(f"A simulated person could not be fitted: {found[succeeded(found).argmin()]}.")
    return pd.DataFrame(gather(found, "mean"), problem.scorer.participants, problem.space.names)


def _means(problem: Problem, guesses: np.ndarray) -> list[Result]:
    return [{"mean": found["draws"].mean(axis=0)} for found in sample(problem, guesses)]


def _shown(paired: bool, direction: float, alpha: float, rows: np.ndarray) -> np.ndarray:
    """Which experiments show the effect, given (experiments, people, runs, the term and the estimate)."""
    people = rows.shape[1]
    with np.errstate(all="ignore"):  # A tiny experiment may draw one person again and again.
        if paired:
            change, freedom = rows[:, :, 1, 1] - rows[:, :, 0, 1], people - 1
            t = change.mean(axis=1) / change.std(axis=1, ddof=1) * np.sqrt(people)
        else:
            used, freedom = rows[:, np.arange(people), np.arange(people) % 2], people - 2
            standard = (used - used.mean(axis=1, keepdims=True)) / used.std(axis=1, keepdims=True)
            r = standard.prod(axis=2).mean(axis=1)
            t = r * np.sqrt(freedom / (1 - r**2))
        return (2 * stdtr(freedom, -np.abs(t)) < alpha) & (direction * t >= 0)
