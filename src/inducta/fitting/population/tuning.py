"""What a stretch of warm-up teaches about the proposals for the next."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.linalg import eigh
from scipy.special import ndtri

from inducta.fitting.mixtures import Mixtures
from inducta.fitting.population import moves
from inducta.fitting.population.model import Group, Population
from inducta.fitting.population.moves import CHAINS, State
from inducta.fitting.population.scaling import Scaling, fit_scaling
from inducta.fitting.population.survey import Survey
from inducta.fitting.population.sweeps import Tuning
from inducta.fitting.problem import Result
from inducta.fitting.runner import Runner
from inducta.parallel import spread

ACCEPTANCE = 0.35  # sought for the nearby offers
VISITED = 200  # draws that the proposals are fitted to
PEOPLE_AT_ONCE = 16  # in a survey
STRIDE = 2.0  # in standard deviations of the group, given the standard coefficients
MOST_DIRECTIONS = 40
WIDEST_SWING = 0.92
SELDOM = 6  # sweeps between moves that, after a survey, only have to free the odd chain that is stuck
GOOD_FRESH = 0.25  # the share of fresh offers taken, above which they do more than nearby ones
LEAST_RATE, MOST_RATE = 0.02, 3.0  # of moving together, in a sweep


def first_tuning(population: Population, state: State) -> Tuning:
    """Round proposals at the starting points, as if the data told three times as much as the group."""
    people, size = population.people, population.size
    precision = state.group.spread.precision.mean(axis=0)
    expected = population.expected(state.group.weights.mean(axis=0))
    scaling = Scaling(3 * precision, (4 * state.coefficients.mean(axis=0) - expected) @ precision)
    mixtures = Mixtures.single(np.zeros((people, size)), population.identity)
    steps = np.full(people, 0.7 / np.sqrt(size))
    return Tuning(scaling, mixtures, steps, strides=np.empty(0), rates=np.empty(0))


def retune(
    population: Population,
    state: State,
    old: Tuning,
    stretch: Result,
    sweeps: int,
    runner: Runner | None,
    random: np.random.Generator,
) -> Tuning:
    """Proposals that suit a stretch, which took `sweeps` and ended in `state`.

    With a `runner` to work on, each person's posterior is also surveyed.
    """
    flat = np.concatenate(stretch["groups"])
    picked = random.permutation(len(flat))[:VISITED]
    draw, chain = np.divmod(picked, CHAINS)
    groups, coefficients = population.unflatten(flat[picked]), stretch["coefficients"][draw, chain]
    scaling = fit_scaling(population, groups, coefficients)
    visited = scaling.frame(population, groups).standard(coefficients).swapaxes(0, 1)

    near, fresh = stretch["taken"]
    # How much a sweep forgets of a person's point: all of it by a fresh offer, and a part by a nearby one.
    renewed = np.minimum(fresh + near * (1 - np.sqrt(1 - old.steps**2)), 1)
    effective = np.minimum(1 + CHAINS * sweeps * renewed / 4, len(picked))
    worth = np.repeat(effective[:, None] / len(picked), len(picked), axis=1)
    typical = population.unflatten(flat.mean(axis=0))
    surveys = list(_surveys(population, scaling, typical, visited, worth, random))
    if runner:
        found = list(spread(Survey.run, surveys, jobs=runner.jobs, cluster=runner.cluster))
    else:
        found = [survey.glance() for survey in surveys]
    mixtures = Mixtures.joined(found, axis=0)

    # A step of size h is accepted with probability 2Φ(-ch), for some c (Roberts, Gelman & Gilks 1997).
    steps = np.minimum(old.steps * ndtri(ACCEPTANCE / 2) / ndtri(np.clip(near, 0.001, 0.8) / 2), 1)

    strides, slowness = _slow_directions(flat, stretch["jumps"])
    rooms = np.array([_room(population, state, scaling, stride) for stride in strides])
    speeds = np.median(renewed) / (2 * slowness)
    # A wide swing hastens slow directions, but keeps the quick ones at one distance from their mean.
    swing = float(np.clip(1 - speeds.min() / 2, 0, WIDEST_SWING))
    strides = STRIDE * np.sqrt(rooms)[:, None] * strides
    tuning = Tuning(scaling, mixtures, steps, strides=strides, rates=_rates(speeds, rooms), swing=swing)
    if not runner:
        return tuning
    nearby_every = SELDOM if np.median(fresh) > GOOD_FRESH else 1
    return replace(tuning, nearby_every=nearby_every, redraw_every=2 * SELDOM)


def _surveys(
    population: Population,
    scaling: Scaling,
    group: Group,
    visited: np.ndarray,
    worth: np.ndarray,
    random: np.random.Generator,
) -> Iterator[Survey]:
    frame = scaling.frame(population, group)
    expected = frame.standard(population.expected(group.weights))
    factor = np.linalg.solve(frame.factor, group.spread.factor)
    for first in range(0, population.people, PEOPLE_AT_ONCE):
        some = slice(first, first + PEOPLE_AT_ONCE)
        yield Survey(
            population.likelihood,
            some,
            centres=frame.centres[some],
            factor=frame.factor,
            expected=expected[some],
            spread=factor,
            visited=visited[some].astype(np.float32),
            worth=worth[some],
            random=random.spawn(1)[0],
        )


def _slow_directions(flat: np.ndarray, jumps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the group's variance most exceeds that of its jumps: strides of one SD, and those ratios."""
    jumps = jumps + 1e-3 * np.diag(jumps.diagonal() + 1e-9)
    slowness, axes = eigh(np.cov(flat.T), jumps)
    slowness, axes = np.maximum(slowness[-MOST_DIRECTIONS:], 1e-6), axes[:, -MOST_DIRECTIONS:]
    return (jumps @ axes * np.sqrt(slowness)).T, slowness


def _room(population: Population, state: State, scaling: Scaling, stride: np.ndarray) -> float:
    """The share of the group's variance along a stride that is left when it carries the people."""
    with np.errstate(invalid="ignore"):
        _, heights = moves.carried(
            population, population.likelihood, state, scaling, np.array([[-stride], [stride]])
        )
    curvature = -np.median(heights.sum(axis=0))
    return float(1 / np.clip(curvature, 1, 1e3))


def _rates(speeds: np.ndarray, rooms: np.ndarray) -> np.ndarray:
    """How often to move together in each direction, so that the slowest is as fast as can be for the work.

    A direction's speed is the share of its variance that a sweep renews. Moving together adds about its room,
    and costs about as much as the rest of a sweep.
    """
    aims = speeds.min() * np.geomspace(1, 1000, 100)[:, None]
    rates = np.clip((aims - speeds) / rooms, 0, 1)
    gains = (speeds + rates * rooms).min(axis=1) / (1 + rates.sum(axis=1))
    affordable = rates.sum(axis=1) <= MOST_RATE
    best = rates[np.where(affordable, gains, 0).argmax()]
    least = LEAST_RATE * speeds**-2 / (speeds**-2).sum()  # shared out, mostly to the slowest
    return np.maximum(best, least)
