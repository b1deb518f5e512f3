"""The magnet as a model to fit to identification and same/different responses."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.parameters import Parameter
from inducta.fitting.rowreading import read_rows
from inducta.fitting.rowwise import RowModel, RowScorer
from inducta.options import option
from inducta.perception.description import MAGNET, UNEQUAL
from inducta.perception.line import Line
from inducta.perception.responses import PAIR_RESPONSES, ROLES, name_responses, parse_responses
from inducta.strings import STRING
from inducta.tables import Table
from inducta.tables.roles import Columns, Source, Where

MAX_CATEGORIES = 8
CONTINUUM = np.arange(0.0, 361.0, 30.0)  # Iverson & Kuhl's (1995) 13 steps from /i/ to /e/, in mels

# For each kind of parameter: the power of the stimuli's range that is its unit; then, in that unit, its
# bounds and default; and its prior. Means count from evenly spaced places, and a boundary from the middle.
_KINDS = {
    "mean": (1, -1, 1, 0, (12, 12)),
    "boundary": (1, -1, 1, 0, (8, 8)),
    "slope": (-1, 0, 200, 10, (1.2, 10)),
    "category_variance": (2, 1e-5, 1, 0.045, (1.2, 15)),
    "total_variance": (2, 1e-5, 1, 0.05, (1.2, 15)),
    "noise_variance": (2, 1e-5, 0.5, 0.007, (1.2, 25)),
    "threshold": (1, 1e-3, 1, 0.2, (2, 6)),
    "lapse": (0, 1e-6, 0.5, 0.01, (1, 12)),
    "log_prior": (0, -7, 7, 0, (10, 10)),
}
_POSITIVE = ("category_variance", "noise_variance", "total_variance", "threshold")
_TRADED = ("mean", "category_variance", "noise_variance", "threshold")


@dataclass(frozen=True)
class MagnetModel(RowModel):
    """Listeners name a category with probability P(c | S), call a pair the same with P("same"), or lapse.

    The bounds and priors of the parameters scale with the range of the stimuli, so a fit does not depend on
    their units. `unequal` gives each category a variance of its own (Kronrod, Coppess & Feldman 2016).

    Two categories' means, their variances and the threshold can all change together and leave every
    probability as it was. While none of them is fixed the model is `anchored`: it holds mean_1 at the lowest
    stimulus.
    """

    unequal: bool = False
    anchored: bool = False
    rivals = ("response", "k", "proportion")
    roles: ClassVar = ROLES
    columns: ClassVar = ("stimulus", "second", "response")

    @property
    def categories(self) -> int:
        return int(self.parameters[-1].default)

    def fix(self, **values: float) -> Self:
        """As for any model, with values in any units. `categories` sets how many there are."""
        model = self
        if "categories" in values:
            count = replace(self.parameters[-1], default=values["categories"])
            model = replace(self, parameters=(*self.parameters[:-1], count))._built()
        if model.anchored and any(_kind(name) in _TRADED for name in values):
            model = replace(model.free("mean_1"), anchored=False)
        widened = []
        for parameter in model.parameters:
            value, kind = values.get(parameter.name, parameter.default), _kind(parameter.name)
            if kind in _POSITIVE and not value > 0:
                raise InputError(f"{parameter.name} must be above 0; got {value:g}.")
            if kind in _KINDS and (_KINDS[kind][0] or value == 0):
                parameter = replace(
                    parameter, lower=min(parameter.lower, value), upper=max(parameter.upper, value)
                )
            widened.append(parameter)
        return RowModel.fix(replace(model, parameters=tuple(widened)), **values)

    def for_data(self, table: pd.DataFrame) -> Self:
        """This model on the scale of these stimuli, with only the parameters that they can determine."""
        table = read_rows(self, table, check_people=False).dropna(subset="response")
        pairs, sounds = table["second"].notna(), table[["stimulus", "second"]].to_numpy()
        low, high = np.nanmin(sounds), np.nanmax(sounds)
        if low == high:
            raise InputError(f"Every stimulus is {low:g}; a fit needs a range of them.")
        return self._built(low, high, singles=not pairs.all(), pairs=pairs.any())

    def _built(
        self,
        low: float = CONTINUUM[0],
        high: float = CONTINUUM[-1],
        *,
        singles: bool = True,
        pairs: bool = True,
    ) -> Self:
        numbers = range(1, self.categories + 1)
        means, priors = [f"mean_{c}" for c in numbers], [f"log_prior_{c}" for c in numbers[1:]]
        ends = [f"_{c}" for c in numbers] if self.unequal else [""]
        spreads = [*(f"category_variance{end}" for end in ends), "noise_variance"]
        own = {parameter.name: parameter for parameter in self.parameters}
        freed = self.anchored and own.pop("mean_1").free
        held = {name for name, parameter in own.items() if not parameter.free}
        if not pairs and not held.intersection(spreads):
            spreads = [f"total_variance{end}" for end in ends]
        names = [*means, *spreads, *(["threshold"] if pairs else []), *priors]
        biased = any(own[name].free or own[name].default for name in priors if name in own)
        if len(names) == 4 and not biased and not held.intersection(names[:3]):
            names = ["boundary", "slope"]
        parameters = []
        for name in [*names, "lapse"]:
            parameter = _scaled(name, low, high, self.categories, ordered=not singles)
            if name in own:
                parameter = replace(parameter, free=True) if own[name].free else own[name]
            parameters.append(parameter)
        anchored = bool(pairs) and self.categories == 2 and not any(_kind(name) in _TRADED for name in held)
        if anchored:
            parameters[0] = replace(parameters[0], free=freed)
        return replace(self, parameters=(*parameters, self.parameters[-1]), anchored=anchored)

    def bind(self, table: pd.DataFrame, task: Any = None) -> RowScorer:
        scorer = super().bind(table, task)
        if np.isnan(scorer.rows[scorer.scored, 1]).all():
            scorer.inert = frozenset({"threshold"})
            scorer.notes = [*scorer.notes, self._caution()]
        elif self.anchored and not self.parameters[0].free:
            note = (
                f"mean_1 is held at the lowest stimulus, {self.parameters[0].default:g}, and the other "
                "estimates rest on that: the data cannot determine both means, the variances and the "
                "threshold at once. Fix one of them at a value that you know, as in "
                f"{option('fixed', {'mean_1': 45})}."
            )
            scorer.notes = [*scorer.notes, note]
        return scorer

    def _caution(self) -> str:
        start = (
            "With identification alone, the category variance and the noise variance cannot be told apart: "
            "only their sum matters, and splitting it takes same/different trials."
        )
        if "boundary" in self.names:
            return (
                f"{start} So {self.name} reports the boundary, (mean_1 + mean_2) / 2, and the slope, "
                "(mean_2 - mean_1) / total variance. Fix one mean to get the other and the total variance."
            )
        unknown = sum(p.free and _kind(p.name) not in ("lapse", "threshold") for p in self.parameters)
        each_boundary = 3 if self.unequal else 2  # the terms of a quadratic in the log odds, or of a line
        if unknown > (self.categories - 1) * each_boundary:
            return (
                f"{start} These trials cannot determine all of {self.name}'s parameters either: fix a mean."
            )
        return start

    def _probabilities(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Of shape (categories, rows). For a pair, the first two are those of "different" and "same"."""
        pairs = ~np.isnan(rows[:, 1])
        lapse = values[:, self.names.index("lapse")]
        found = (1 - lapse) * self._line(values).identify(rows[:, 0]) + lapse / self.categories
        if pairs.any():
            values, lapse = values[pairs], lapse[pairs]
            same = self._line(values).same(
                rows[pairs, 0], rows[pairs, 1], values[:, self.names.index("threshold")]
            )
            same = (1 - lapse) * same + lapse / 2
            found[:, pairs] = 0
            found[:2, pairs] = 1 - same, same
        return found

    def _line(self, values: np.ndarray) -> Line:
        def of(*kinds: str) -> np.ndarray:
            return values.T[[_kind(name) in kinds for name in self.names]]

        nothing = np.zeros((1, len(values)))
        if "boundary" in self.names:  # any means and variance with this boundary and slope will do
            slope = np.maximum(of("slope"), 1e-100)
            return Line(
                of("boundary") + [[0], [1]] / slope,
                np.tile(slope**-2, (2, 1)),
                nothing,
                np.array([[0], [0.5]]),
            )
        means = of("mean")
        variances = np.broadcast_to(of("category_variance", "total_variance"), means.shape)
        return Line(means, variances, of("noise_variance").sum(axis=0), np.vstack([nothing, of("log_prior")]))

    def log_probability(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        chosen = self._probabilities(rows, values)[rows[:, -1].astype(int), np.arange(len(rows))]
        return np.log(np.maximum(chosen, 1e-300))

    def draw(self, rows: np.ndarray, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        cut_points = self._probabilities(rows, values).cumsum(axis=0)[:-1]
        return (cut_points < random.random(len(rows))).sum(axis=0)

    def parse(self, table: Table, notes: list[str]) -> pd.DataFrame:
        return parse_responses(table, notes)

    def finish(self, table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
        return name_responses(table, self.categories, notes)

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        codes = {str(code + 1): code for code in range(self.categories)}
        codes |= {name: code for code, name in enumerate(PAIR_RESPONSES)}
        return super().encode(table.assign(response=table["response"].map(codes)))

    def decode(self, table: pd.DataFrame, responses: np.ndarray) -> pd.DataFrame:
        names = pd.array([*PAIR_RESPONSES, *map(str, range(1, self.categories + 1))], dtype=STRING)
        first_place = np.where(table["second"].isna(), len(PAIR_RESPONSES), 0)
        places = np.nan_to_num(first_place + responses, nan=-1).astype(int)
        return table.assign(response=names.take(places, allow_fill=True))

    def usual_rows(self) -> pd.DataFrame:
        """Each step of the continuum ten times alone, and four times paired with every step."""
        first, second = CONTINUUM[np.tile(np.triu_indices(len(CONTINUUM)), 4)]
        singles = pd.DataFrame({"stimulus": np.tile(CONTINUUM, 10), "second": np.nan})
        pairs = pd.DataFrame({"stimulus": first, "second": second})
        return pd.concat([singles, pairs], ignore_index=True).assign(response=np.nan)

    def curves(self, table: pd.DataFrame) -> pd.DataFrame:
        first, second, chosen = self.encode(table).T
        single = np.isnan(second)
        x = pd.Series(np.where(single, first, np.abs(first - second))).round(10)
        for part in (single, ~single):
            if x[part].nunique() > 30:
                x[part] = x[part].groupby(pd.qcut(x[part], 15, duplicates="drop")).transform("mean")
        counted = np.where(single, self.categories - 1, PAIR_RESPONSES.index("different"))
        columns = {
            "participant": table["participant"].to_numpy(),
            "panel": np.where(single, "Heard as the last category", "Heard as different"),
            "Stimulus, or distance within a pair": x,
            "Share of responses": np.where(np.isnan(chosen), np.nan, chosen == counted),
        }
        return pd.DataFrame(columns)


def _kind(name: str) -> str:
    return name.rstrip("0123456789").removesuffix("_")


def _scaled(name: str, low: float, high: float, categories: int, ordered: bool) -> Parameter:
    """A parameter for stimuli from `low` to `high`. `ordered` keeps each mean to its part of the range."""
    kind, origin = _kind(name), 0.0
    power, lower, upper, default, prior = _KINDS[kind]
    if kind == "boundary":
        origin = (low + high) / 2
    if kind == "mean":
        origin = low + (high - low) * (int(name.removeprefix("mean_")) - 1) / (categories - 1)
        if ordered:  # pairs alone do not say which category is which
            lower, upper, prior = -0.5 / (categories - 1), 0.5 / (categories - 1), (3, 3)
    lower, upper, default = (
        float(origin + value * (high - low) ** power) for value in (lower, upper, default)
    )
    return Parameter(name, lower, upper, default, prior, free=kind != "log_prior")


_CATEGORIES = Parameter("categories", 2, MAX_CATEGORIES, 2, integer=True, free=False)
MODELS: dict[str, MagnetModel] = {
    "magnet": MagnetModel("magnet", (_CATEGORIES,), description=MAGNET)._built(),
    "magnet-unequal": MagnetModel(
        "magnet-unequal", (_CATEGORIES,), unequal=True, description=UNEQUAL
    )._built(),
}


def read_responses(
    sources: Source | Iterable[Source],
    columns: Columns = None,
    where: Where = None,
    missing: Iterable[str] | None = None,
    *,
    categories: int = 2,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read listeners' identification and same/different responses, as `inducta.fit` takes them.

    Parameters
    ----------
    sources
        Files, folders or frames with `stimulus` and `response`, and perhaps `participant` and, for a pair of
        sounds, `second`.
    categories
        How many categories the listeners chose among.
    columns
        The table's own names for its columns, such as ``{"response": "rating"}``.
    where
        Keeps only the rows with these values, such as ``{"phase": "main"}``.
    missing
        Responses that mean "no response".
    encoding
        That of text files, if it is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    DataFrame
        A row for each trial, with the categories numbered from low stimuli to high. What was assumed is in
        ``attrs["notes"]``.

    Examples
    --------
    >>> heard = pd.DataFrame({"vot": [0, 20, 40, 60], "response": ["b", "b", "p", "p"]})
    >>> read_responses(heard)["response"].tolist()
    ['1', '1', '2', '2']
    """
    return MODELS["magnet"].fix(categories=categories).read(sources, columns, where, missing, encoding)
