"""Power by simulation: experiments of each size are drawn, with replacement, from a pool of people."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.fitting.comparison import DECISIVE
from inducta.fitting.recovery import Recovery
from inducta.fitting.selection import select
from inducta.fitting.space import generator
from inducta.parallel import spread
from inducta.record import Record
from inducta.repeat import Command

if TYPE_CHECKING:
    from inducta.report import Report

SIZES = (4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 20, 25, 30, 35, 40, 50, 60, 80, 100)
MAX_SIZE = 2_000
EXPERIMENTS = 1_000  # of each size


@dataclass(frozen=True)
class Effect:
    """Something that an experiment may show.

    Attributes
    ----------
    pool
        What each simulated person contributes, along the first axis.
    shown
        Given such rows for many experiments, of shape (experiments, people, ...), which of them show it.
    """

    pool: np.ndarray
    shown: Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, repr=False)
class Power:
    """How often an experiment succeeds.

    Attributes
    ----------
    table
        For each `effect` and number of `participants`, the `power`, and one standard error of the simulation
        each way (`lower`, `upper`).
    success
        What counts as success, in words.
    people
        Where the simulated people's parameters come from, in words.
    design, cautions
        Which design was simulated, and what the plan takes on trust, in words.
    record, command
        How the data were read if the people are twins of real ones, and what repeats the analysis.
    """

    table: pd.DataFrame
    target: float
    success: str
    people: str
    settings: dict[str, Any]
    design: str = ""
    cautions: Sequence[str] = ()
    record: Record | None = None
    command: Command | None = None

    @property
    def needed(self) -> pd.DataFrame:
        """For each effect, the smallest size tried from which power stays at the target; NA if none."""
        rows = []
        for effect, table in self.table.groupby("effect", sort=False):
            enough = table[(table["power"] >= self.target)[::-1].cummin()[::-1]]
            size = enough["participants"].iloc[0] if len(enough) else None
            rows.append((effect, size, enough["power"].iloc[0] if len(enough) else table["power"].iloc[-1]))
        return pd.DataFrame(rows, columns=["effect", "participants", "power"]).astype(
            {"participants": "Int64"}
        )

    def report(self) -> Report:
        from inducta.fitting.reports.power import power_report

        return power_report(self)

    def write(self, folder: PathLike) -> Path:
        """Write the report with its tables and figure; return the page's path."""
        return self.report().write(folder)

    def __repr__(self) -> str:
        return repr(self.needed)

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def checked_sizes(sizes: int | Sequence[int] | None) -> list[int]:
    found = np.unique(SIZES if sizes is None else sizes).tolist()
    if not found or not 2 <= found[0] <= found[-1] <= MAX_SIZE:
        raise InputError(f"An experiment can have from 2 to {MAX_SIZE:,} participants.")
    return found


def power_table(
    effects: Mapping[str, Effect], sizes: Sequence[int], seed: int, jobs: int | None
) -> pd.DataFrame:
    items = [(name, size) for name in effects for size in sizes]
    rows = spread(partial(_power, effects, seed), items, jobs=jobs, label="Drawing experiments")
    return pd.DataFrame(rows, columns=["effect", "participants", "power", "lower", "upper"])


def _power(effects: Mapping[str, Effect], seed: int, item: tuple[str, int]) -> tuple[object, ...]:
    name, size = item
    pool, shown = effects[name].pool, effects[name].shown
    random = generator(seed, "power", name, size)
    drawn = random.integers(len(pool), size=(EXPERIMENTS, size))
    success = shown(pool[drawn]).astype(float)
    power = success.mean()
    # The infinitesimal jackknife (Efron 2014) gives the error that comes of the pool being finite.
    influence = np.bincount(drawn.ravel(), np.repeat(success - power, size), len(pool)) / EXPERIMENTS
    noise = power * (1 - power) / EXPERIMENTS
    error = np.sqrt(max((influence**2).sum() - size * noise, 0.0) + noise)
    return name, size, power, max(power - error, 0.0), min(power + error, 1.0)


def _selected(model: int, log_evidence: np.ndarray) -> np.ndarray:
    return select(log_evidence).protected_exceedance[:, model] >= DECISIVE


def selection_effects(recovery: Recovery) -> dict[str, Effect]:
    """For each model, that random-effects selection picks it decisively when everyone uses it."""
    return {
        f"{model} is selected": Effect(
            recovery.scores(model)["log_evidence"].to_numpy(), partial(_selected, column)
        )
        for column, model in enumerate(recovery.fits)
    }
