"""The tables of a hierarchical fit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from inducta.errors import listing
from inducta.fitting.estimates import LEVEL
from inducta.fitting.population.posterior import Posterior
from inducta.fitting.population.quantities import ENOUGH, R_HAT, Quantity, contrasts, diagnose

STATISTICS = ("mean", "median", "sd", "probit_mean", "probit_sd")
INTERVAL = ["estimate", "lower", "upper"]


def quantities_of(posteriors: Sequence[Posterior]) -> list[Quantity]:
    """Those of one model, with the contrasts between its levels however these were fitted."""
    own = [each for posterior in posteriors for each in posterior.quantities if each.statistic != "contrast"]
    return own + contrasts(own)


def summary(posteriors: Sequence[Posterior]) -> pd.DataFrame:
    """A row for every quantity: what it is, its median and interval, and how well it was sampled."""
    tables = []
    for model in dict.fromkeys(posterior.model for posterior in posteriors):
        found = quantities_of([posterior for posterior in posteriors if posterior.model == model])
        draws = np.array([quantity.draws.ravel() for quantity in found])
        ends = np.quantile(draws, [0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=1)
        effective, r_hat = diagnose(found)
        table = (
            pd.DataFrame(found)
            .drop(columns="draws")
            .assign(model=model, **dict(zip(INTERVAL, ends, strict=True)))
        )
        tables.append(
            table.assign(
                p_positive=(draws > 0).mean(axis=1), effective_draws=np.floor(effective), r_hat=r_hat
            )
        )
    return pd.concat(tables, ignore_index=True)


class Tables:
    """Views of a `summary`. A level's column is named after `by`, and left out if there is none."""

    def __init__(self, posteriors: Sequence[Posterior]) -> None:
        self._posteriors, self._summary, self._by = posteriors, summary(posteriors), posteriors[0].question.by

    def _view(
        self, statistics: Sequence[str], columns: Sequence[str], names: Mapping[str, str] = {}
    ) -> pd.DataFrame:
        rows = self._summary[self._summary["statistic"].isin(statistics)]
        shown = [column for column in columns if column != "level" or self._by or "level" in names]
        return rows[shown].rename(columns={"level": self._by, **names}).reset_index(drop=True)

    @property
    def groups(self) -> pd.DataFrame:
        table = self._view(STATISTICS, ["level", "model", "statistic", "parameter", *INTERVAL])
        part = table.groupby([*filter(None, [self._by]), "model"], sort=False).ngroup()
        return table.iloc[np.lexsort((table["statistic"].map(STATISTICS.index), part))].reset_index(drop=True)

    @property
    def contrasts(self) -> pd.DataFrame:
        columns = ["model", "level", "other", "parameter", *INTERVAL, "p_positive"]
        return self._view(["contrast"], columns, {"level": "a", "other": "b", "p_positive": "p_a_greater"})

    @property
    def effects(self) -> pd.DataFrame:
        keys = ["level", "model", "parameter", "other"]
        effects = self._view(["effect"], [*keys, *INTERVAL, "p_positive"], {"other": "term"})
        slopes = self._view(["slope_sd"], [*keys, "estimate"], {"other": "term", "estimate": "slope_sd"})
        return effects.merge(slopes, how="left")

    @property
    def reliability(self) -> pd.DataFrame:
        columns = ["model", "parameter", *INTERVAL, "level", "other"]
        return self._view(["reliability"], columns, {"level": "a", "other": "b"})

    @property
    def correlations(self) -> pd.DataFrame:
        columns = ["level", "model", "parameter", "other", *INTERVAL]
        return self._view(["correlation"], columns, {"parameter": "a", "other": "b"})

    @property
    def diagnostics(self) -> pd.DataFrame:
        columns = ["level", "model", "statistic", "parameter", "other", "effective_draws", "r_hat"]
        return self._view(self._summary["statistic"].unique().tolist(), columns)

    @property
    def unconverged(self) -> list[str]:
        """A sentence for each run of the sampler that did not converge."""
        sentences = []
        for posterior in self._posteriors:
            levels = posterior.population.regressions.levels
            own = self._summary[
                (self._summary["model"] == posterior.model) & self._summary["level"].isin(levels)
            ]
            own = own[(own["statistic"] != "contrast") | own["other"].isin(levels)]
            poor = own[(own["effective_draws"] < ENOUGH) | (own["r_hat"] >= R_HAT)]
            if len(poor):
                sentences.append(
                    f"{posterior.label}: the sampler did not converge in {posterior.draws.sweeps:,} sweeps, "
                    f"so do not rely on the results for {listing(poor['parameter'].unique().tolist())}. "
                    f"R-hat is up to {own['r_hat'].max():.3f} (under {R_HAT} is needed), with as few as "
                    f"{own['effective_draws'].min():.0f} effective draws ({ENOUGH} are needed). Allow more "
                    "sweeps, or fix parameters that these data say little about."
                )
        return sentences
