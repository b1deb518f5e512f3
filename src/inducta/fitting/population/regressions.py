"""From people's conditions and covariates to the numbers that the hierarchical model has for each person.

A person has *coefficients*: for each parameter an intercept, and a slope for each term that varies within
people. The group has *weights*, one for the intercept and for each term, which give the coefficients that are
expected of each person. In a paired fit every level has coefficients and weights of its own.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.population.formula import Formula, columns
from inducta.fitting.problem import Problem

MAX_CONDITIONS = 100  # for one person
TERM_SD = 0.5  # of every term, once scaled: that of a 0/1 term with half of each (Gelman 2008)
NOTHING = 1e-7  # the share of a term that rounding error can leave unexplained


@dataclass(frozen=True)
class Regression:
    """How one parameter, at one level, depends on the terms. Each is centred and scaled.

    Attributes
    ----------
    terms
        The effects' names.
    varying
        The names of those that have a slope for each person.
    within
        What each coefficient is multiplied by in each condition: (people, conditions, coefficients).
    between
        What each weight adds to each expected coefficient: (people, coefficients, weights).
    to_effects, to_slopes
        Take the weights, and the coefficients, that follow the intercept to effects for each unit of the
        terms as they were given.
    shares
        How much of each person's part in this level each of their conditions is: (people, conditions).
    """

    parameter: int
    level: int
    terms: list[str]
    varying: list[str]
    within: np.ndarray
    between: np.ndarray
    to_effects: np.ndarray
    to_slopes: np.ndarray
    shares: np.ndarray

    @property
    def members(self) -> np.ndarray:
        """Which people have this level."""
        return self.shares.sum(axis=1) > 0


class Span(NamedTuple):
    """Where a regression's numbers stand among all of them."""

    regression: Regression
    coefficients: slice
    weights: slice


@dataclass(frozen=True)
class Regressions:
    """The regressions of one model, and the conditions that they speak of.

    Attributes
    ----------
    condition, level
        Each row's. Conditions are counted within each person.
    cells
        The formulas' variables in each condition, indexed by `person`, `condition` and `level`.
    levels
        The levels' names.
    """

    condition: np.ndarray
    level: np.ndarray
    cells: pd.DataFrame
    levels: Sequence[str]
    spans: Sequence[Span]


def regressions_of(
    problem: Problem, table: pd.DataFrame, formulas: list[Formula], levels: Mapping[str, np.ndarray]
) -> Regressions:
    """A problem's regressions, given the formulas' variables for each row, and the rows of each level."""
    person = np.repeat(np.arange(len(problem)), np.diff(problem.scorer.offsets))
    level = np.select(list(levels.values()), range(len(levels)), -1)
    condition, examples = _conditions(person, table.assign(_level=level), problem.used)
    if condition.max() >= MAX_CONDITIONS:
        raise InputError(
            f"The terms take {condition.max() + 1:,} different values within one person, and a fit takes "
            f"{MAX_CONDITIONS}. Put the values into bins."
        )
    place = person[examples], condition[examples]
    index = pd.MultiIndex.from_arrays([*place, level[examples]], names=["person", "condition", "level"])
    cells = table.iloc[examples].set_axis(index)
    spans, coefficient, weight = [], 0, 0
    for number, rows in enumerate(levels.values()):
        own = level[examples] == number
        shares = np.zeros((len(problem), condition.max() + 1))
        shares[place] = own
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
        inert = problem.scorer.inert_in(rows) if len(levels) > 1 else frozenset()
        for parameter, name in enumerate(problem.space.names):
            if name in inert:
                continue
            terms = columns([formula for formula in formulas if formula.applies_to(name)], cells[own])
            values = np.zeros((*shares.shape, terms.shape[1]))
            values[place[0][own], place[1][own]] = terms.to_numpy()
            regression = _regression(parameter, number, list(terms.columns), values, shares)
            _, coefficients, weights = regression.between.shape
            ends = coefficient + coefficients, weight + weights
            spans.append(Span(regression, slice(coefficient, ends[0]), slice(weight, ends[1])))
            coefficient, weight = ends
    return Regressions(condition, level, cells, list(levels), spans)


def _conditions(person: np.ndarray, table: pd.DataFrame, scored: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's condition, and a row of each person's every condition.

    A missed trial whose values no scored trial has takes the condition of its neighbours.
    """
    rows = table.assign(_person=person).reset_index(drop=True)
    cell = rows.groupby(list(rows.columns), observed=True).ngroup()
    cell = cell.where(cell.isin(cell[scored]))
    number = cell.groupby(person).rank(method="dense") - 1
    condition = number.groupby(person).ffill().groupby(person).bfill().to_numpy(dtype=int)
    return condition, cell[scored].drop_duplicates().index.to_numpy()


def _regression(
    parameter: int, level: int, terms: list[str], values: np.ndarray, shares: np.ndarray
) -> Regression:
    """`values` holds the terms by (people, conditions, terms)."""
    share = shares / shares.sum()
    scaled, to_effects = _standardised(terms, values, share)
    present = (share > 0)[..., None].astype(float)
    within, varying, to_slopes = present, [], np.empty((0, 0))
    for number in range(len(terms)):
        # A term needs a slope unless, for each person, it is a multiple of those that have one: so `drug`
        # gets a slope, and `group:drug` becomes a difference between the groups' slopes.
        term = values[..., [number]]
        left = term - within @ np.linalg.pinv(within, rcond=NOTHING) @ term
        if np.abs(left).max() > NOTHING * np.ptp(term[share > 0]):
            varying.append(number)
            slopes, to_slopes = _standardised([terms[i] for i in varying], values[..., varying], share)
            within = np.concatenate([present, slopes], axis=2)
    between = np.linalg.pinv(within, rcond=NOTHING) @ np.concatenate([present, scaled], axis=2)
    between[np.abs(between) < NOTHING] = 0
    sloped = [terms[i] for i in varying]
    return Regression(
        parameter,
        level,
        terms,
        varying=sloped,
        within=within,
        between=between,
        to_effects=to_effects,
        to_slopes=to_slopes,
        shares=shares,
    )


def _standardised(terms: list[str], values: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms made uncorrelated, with mean 0 and SD `TERM_SD`; and the matrix that scaled them."""
    centred = (values - np.tensordot(share, values, 2)) * (share > 0)[..., None]
    flat = (centred * np.sqrt(share)[..., None]).reshape(share.size, len(terms))
    triangle = np.linalg.qr(np.vstack([flat, np.zeros((len(terms), len(terms)))])).R
    for number, term in enumerate(terms):
        spread = np.linalg.norm(flat[:, number])
        if not np.ptp(values[share > 0, number]):
            raise InputError(
                f"The term {term} is the same for all who are fitted together, so it has no effect."
            )
        if abs(triangle[number, number]) < NOTHING * spread:
            raise InputError(
                f"The term {term} follows from {', '.join(terms[:number])}: leave one of them out."
            )
    matrix = TERM_SD * np.linalg.inv(triangle * np.sign(triangle.diagonal())[:, None])
    return centred @ matrix, matrix
