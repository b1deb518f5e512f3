"""One model's fit to one set of people. Each stage is computed when it is first asked for."""

from __future__ import annotations

from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.special import ndtr

from inducta.errors import InputError
from inducta.fitting.model import Model, Scorer
from inducta.fitting.problem import Problem
from inducta.fitting.runner import Outcome, Runner, gather, succeeded
from inducta.fitting.sampling import DRAWS, sample
from inducta.fitting.search import Goal, estimate
from inducta.fitting.validation import cross_validate

GOALS: dict[str, Goal] = {"ml": "likelihood", "map": "posterior", "hierarchical": "probit posterior"}
LEVEL = 0.95
AT_BOUND = 1e-6  # of a parameter's range


class Estimates:
    """What is known of each person's parameters under one model.

    Attributes
    ----------
    model
        The model's label.
    level
        The column and value of the group or condition, or nothing if the fit is to all the data.
    """

    def __init__(
        self,
        model: str,
        level: dict[str, str],
        problem: Problem,
        method: str,
        starts: int | None,
        runner: Runner,
    ) -> None:
        self.model, self.level, self.problem, self.runner = model, level, problem, runner
        self.space, self.label = problem.space, ", ".join([model, *level.values()])
        self.keys = {**level, "model": model}
        self._estimate = partial(estimate, goal=GOALS[method], starts=starts)

    @cached_property
    def optima(self) -> list[Outcome]:
        return self.runner.run(f"Fitting {self.label}", self._estimate, self.problem)

    @property
    def notes(self) -> list[str]:
        """What the scorer assumed, and which parameters were left alone."""
        inert = [p for p in self.problem.model.parameters if p.free and p.name not in self.space.names]
        where = ", ".join(f"{by} {level}" for by, level in self.level.items())
        unfitted = [
            f"{p.name} cannot matter in this design, so it was not fitted."
            if p.name in self.problem.scorer.inert
            else f"{p.name} cannot matter in {where}, so it was not fitted there."
            for p in inert
        ]
        return [*self.problem.scorer.notes, *unfitted]

    @property
    def unit(self) -> np.ndarray:
        return gather(self.optima, "unit", (self.space.size,))

    @property
    def log_likelihood(self) -> np.ndarray:
        return gather(self.optima, "log_likelihood")

    @cached_property
    def posteriors(self) -> list[Outcome]:
        possible = np.isfinite(self.log_likelihood)
        return self.runner.run(f"Sampling {self.label}", partial(sample), self.problem, self.unit, possible)

    @cached_property
    def held_out(self) -> np.ndarray:
        work, sampled = partial(cross_validate), succeeded(self.posteriors)
        found = self.runner.run(f"Cross-validating {self.label}", work, self.problem, self.probits, sampled)
        return np.where(self.log_likelihood == -np.inf, -np.inf, gather(found, "held_out"))

    @property
    def probits(self) -> np.ndarray:
        return gather(self.posteriors, "draws", (DRAWS, self.space.size))

    @property
    def draws(self) -> np.ndarray:
        """Posterior draws in the unit cube, of shape (people, draws, free parameters)."""
        return ndtr(self.probits)

    @property
    def log_evidence(self) -> np.ndarray:
        return np.where(self.log_likelihood == -np.inf, -np.inf, gather(self.posteriors, "log_evidence"))

    @property
    def effective(self) -> np.ndarray:
        return gather(self.posteriors, "effective")

    def twins(self, draws: np.ndarray) -> tuple[Scorer, np.ndarray] | None:
        """A scorer of those whose fits succeeded, if any did, and its values at these of their draws."""
        if not len(people := np.flatnonzero(succeeded(self.posteriors))):
            return None
        return self.problem.select(people).scorer, self.space.values(self.draws[people][:, draws])

    def outdo(self, other: Estimates) -> None:
        """If `other` is nested in this model and fits someone better, search again from its optimum."""
        model, smaller = self.problem.model, other.problem.model
        limit = _limit(model, smaller, set(self.space.names) > set(other.space.names))
        if limit is None or self.problem.scorer.participants != other.problem.scorer.participants:
            return
        behind = other.log_likelihood > self.log_likelihood
        theirs = {**dict(zip(smaller.names, other.space.values(other.unit).T, strict=True)), **limit}
        values = np.empty((len(behind), len(model.parameters)))
        for column, parameter in enumerate(model.parameters):
            values[:, column] = theirs.get(parameter.name, parameter.default)
        title = f"Fitting {self.label} from {other.label}"
        again = self.runner.run(title, self._estimate, self.problem, self.space.unit(values), behind)
        for person in np.flatnonzero(succeeded(again)):
            self.optima[person] = again[person]

    def _frame(self, columns: dict[str, object], each: int = 1) -> pd.DataFrame:
        people = np.repeat(self.problem.scorer.participants, each)
        return pd.DataFrame({"participant": people, **self.keys, **columns})

    def _criteria(self) -> dict[str, object]:
        trials, fit = self.problem.trials, self.log_likelihood
        return {
            "n_trials": trials,
            "n_parameters": self.space.size,
            "log_likelihood": fit,
            "aic": 2 * self.space.size - 2 * fit,
            "bic": self.space.size * np.log(np.maximum(trials, 1)) - 2 * fit,
        }

    def _flags(self) -> dict[str, np.ndarray]:
        values, margin = self.space.natural(self.unit), AT_BOUND * self.space.width
        return {
            "at_bound": (values <= self.space.lower + margin) | (values >= self.space.upper - margin),
            "unidentified": gather(self.optima, "unidentified", (self.space.size,)) == 1,
        }

    def table(self) -> pd.DataFrame:
        names = np.array(self.space.names, dtype=object)
        flags = {flag: [" ".join(names[row]) for row in marks] for flag, marks in self._flags().items()}
        values = dict(zip(self.problem.model.names, self.space.values(self.unit).T, strict=True))
        columns = {**self._criteria(), "status": [_status(outcome) for outcome in self.optima], **flags}
        if taken := set(values) & {"participant", "estimator", "fingerprint", *self.keys, *columns}:
            raise InputError(
                f"{self.label} cannot have a parameter named {taken.pop()!r}: a column has that name."
            )
        return self._frame({**columns, **values})

    def scores(self, validated: bool = True) -> pd.DataFrame:
        evidence, effective = self.log_evidence, np.minimum(self.effective, DRAWS).round()
        held_out = {"held_out": self.held_out} if validated else {}
        scores = {**self._criteria(), "log_evidence": evidence, **held_out, "effective_draws": effective}
        chance = self.problem.at_chance
        return self._frame(scores if chance is None else {**scores, "guessing": chance})

    def intervals(self) -> pd.DataFrame:
        """Credible intervals. They have equal tails, unless they must slide to take in the estimate."""
        unit, ordered = self.unit, np.sort(self.draws, axis=1)
        inside = round(LEVEL * DRAWS)
        below = (ordered < unit[:, None]).sum(axis=1, keepdims=True)  # the draws under the estimate
        central = (DRAWS - inside) // 2 - 1
        slid = np.clip(central, below - inside, below)
        first = np.clip(slid, 0, DRAWS - inside - 1)
        lower = np.minimum(np.take_along_axis(ordered, first, axis=1)[:, 0], unit)
        upper = np.maximum(np.take_along_axis(ordered, first + inside, axis=1)[:, 0], unit)
        a, b = self.space.prior.a, self.space.prior.b
        columns = {
            "estimate": self.space.natural(unit),
            "lower": self.space.natural(lower),
            "upper": self.space.natural(upper),
            "contraction": 1 - ordered.var(axis=1) * (a + b) ** 2 * (a + b + 1) / (a * b),
            **self._flags(),
        }
        names = np.tile(np.array(self.space.names, dtype=str), len(unit))
        flat = {name: column.ravel() for name, column in columns.items()}
        return self._frame({"parameter": names, **flat}, self.space.size)


def _limit(model: Model, smaller: Model, fewer_free: bool) -> dict[str, float] | None:
    """The values that turn `model` into `smaller`, besides those that carry over; None if there are none."""
    if smaller.name in model.limits:
        return dict(model.limits[smaller.name])
    return {} if fewer_free and model.names == smaller.names else None


def _status(outcome: Outcome) -> str:
    if isinstance(outcome, str):
        return f"failed: {outcome}"
    if outcome["log_likelihood"] == -np.inf:
        return "impossible"
    return "ok" if outcome["converged"] else "not converged"
