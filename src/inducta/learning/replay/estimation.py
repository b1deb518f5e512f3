"""Estimating what options paid over time, from the outcomes of the ones that were chosen.

The payoffs may be steady, may drift, or may reverse. Each account is judged by how well it predicts every
outcome from all the others.
"""

from typing import Literal, NamedTuple

import numpy as np

_FADINGS = (0.985, 0.96, 0.92, 0.85, 0.75)  # the weight of an outcome, for each trial that it is away
_PRIOR_WEIGHTS = (0.05, 0.3, 2.0)  # of the mean of all outcomes
_CLEARLY = 2  # standard errors
_ROUNDS = 12  # of expectation and maximisation


class Estimate(NamedTuple):
    course: Literal["steady", "drifting", "reversing"]
    means: np.ndarray  # [row, option]
    errors: np.ndarray  # squared, in predicting each outcome from the others


def clearly_better(errors: np.ndarray, others: np.ndarray) -> bool:
    lead = others - errors
    return bool(lead.mean() > _CLEARLY * lead.std() / np.sqrt(len(lead)))


def estimate(series: np.ndarray, option: np.ndarray, outcome: np.ndarray, options: int) -> Estimate:
    """Each option's mean outcome on each row, from the rows of its `series`. Rows without one have NaN."""
    order = np.argsort(series, kind="stable")
    trials = _Series(series[order], option[order], outcome[order], options)
    steady = _smoothed(trials, (1.0,))
    changing = min(_smoothed(trials, _FADINGS), _reversing(trials), key=lambda each: each.errors.sum())
    best = changing if clearly_better(changing.errors, steady.errors) else steady
    return best._replace(
        means=best.means[np.argsort(order)], errors=best.errors[np.argsort(order[trials.told])]
    )


class _Series:
    """Rows that lie together by series. All series are walked together, a row at a time."""

    def __init__(self, series: np.ndarray, option: np.ndarray, outcome: np.ndarray, options: int) -> None:
        self.shape, self.told = (len(series), options), np.flatnonzero(~np.isnan(outcome))
        self.taken, self.outcome = option[self.told], outcome[self.told]
        goes_on = np.append(series[1:] == series[:-1], False)
        self.firsts = np.flatnonzero(np.append(True, ~goes_on[:-1]))
        #: For each step, the rows that have a next one.
        self.steps, rows = [], self.firsts
        while len(rows := rows[goes_on[rows]]):
            self.steps.append(rows)
            rows = rows + 1


def _smoothed(trials: _Series, fadings: tuple[float, ...]) -> Estimate:
    """Averages in which nearer outcomes count for more, by the best of these `fadings`."""
    usual, at = trials.outcome.mean(), (trials.told, trials.taken)
    seen = np.zeros((*trials.shape, 2))  # a count, and a sum
    seen[at] = np.column_stack([np.ones(len(trials.told)), trials.outcome - usual])
    best = None
    for fading in fadings:
        earlier, later = np.zeros_like(seen), np.zeros_like(seen)
        for rows, back in zip(trials.steps, reversed(trials.steps), strict=True):
            earlier[rows + 1] = fading * (earlier[rows] + seen[rows])
            later[back] = fading * (later[back + 1] + seen[back + 1])
        count, total = (earlier + later)[at].T
        errors, weight = min(
            (((trials.outcome - usual - total / (count + weight)) ** 2, weight) for weight in _PRIOR_WEIGHTS),
            key=lambda tried: tried[0].sum(),
        )
        if best is None or errors.sum() < best.errors.sum():
            every = earlier + seen + later
            means = usual + every[..., 1] / (every[..., 0] + weight)
            best = Estimate("steady" if fading == 1 else "drifting", means, errors)
    assert best is not None
    return best


def _reversing(trials: _Series) -> Estimate:
    """A hidden Markov model: one option pays `high` and the others `low`, and the good one sometimes moves.

    The means are those of one course of the good option, drawn from its posterior.
    """
    outcome, at, options = trials.outcome, (trials.told, trials.taken), trials.shape[1]
    spread, binary = max(outcome.std(), 1e-6), np.isin(outcome, (0, 1)).all()
    low, high, hazard = outcome.mean() - 0.7 * spread, outcome.mean() + 0.3 * spread, 0.04
    rows = np.concatenate([np.empty(0, int), *trials.steps])
    for _ in range(_ROUNDS):
        if binary:
            low, high = np.clip([low, high], 0.01, 0.99)
            ratio = np.where(outcome == 1, high / low, (1 - high) / (1 - low))
        else:
            ratio = np.exp(np.clip((high - low) * (outcome - (high + low) / 2) / spread**2, -30, 30))
        evidence = np.ones(trials.shape)
        evidence[at] = ratio
        moves = np.where(np.eye(options), 1 - hazard, hazard / (options - 1))
        earlier, later = _beliefs(trials, evidence, moves)

        good = _normalised(earlier * evidence * later)[at]
        high, low = (np.average(outcome, weights=weights + 1e-9) for weights in (good, 1 - good))
        spread = max(np.sqrt(np.mean(good * (outcome - high) ** 2 + (1 - good) * (outcome - low) ** 2)), 1e-6)
        before, after = (earlier * evidence)[rows], (evidence * later)[rows + 1]
        stays = (1 - hazard) * (before * after).sum(axis=1) / (before @ moves * after).sum(axis=1)
        hazard = float(np.clip(1 - stays.mean() if len(rows) else 0, 1e-4, 0.3))

    errors = (outcome - low - (high - low) * _normalised(earlier * later)[at]) ** 2
    good_option = _course(trials, evidence * later, moves)
    return Estimate("reversing", np.where(np.eye(options, dtype=bool)[good_option], high, low), errors)


def _beliefs(trials: _Series, evidence: np.ndarray, moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, what the earlier outcomes say of which option is good, and what the later ones say."""
    earlier, later = np.ones(trials.shape), np.ones(trials.shape)
    for rows, back in zip(trials.steps, reversed(trials.steps), strict=True):
        earlier[rows + 1] = _normalised(earlier[rows] * evidence[rows]) @ moves
        later[back] = _normalised(later[back + 1] * evidence[back + 1]) @ moves
    return earlier, later


def _course(trials: _Series, from_here_on: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """One draw of the good option on each row."""
    chances = np.random.default_rng(0).random(trials.shape[0])
    good = np.zeros(trials.shape[0], int)

    def draw(rows: np.ndarray, prior: np.ndarray | float) -> None:
        bounds = _normalised(prior * from_here_on[rows]).cumsum(axis=1)[:, :-1]
        good[rows] = (bounds < chances[rows, None]).sum(axis=1)

    draw(trials.firsts, 1.0)
    for rows in trials.steps:
        draw(rows + 1, moves[good[rows]])
    return good


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True)
