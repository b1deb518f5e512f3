"""Parameters for simulated people."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from inducta.errors import InputError
from inducta.fitting.model import Model
from inducta.fitting.space import Space, generator, probit, probit_moments

MAX_PARTICIPANTS = 10_000
SPREAD, MAX_SPREAD = 0.5, 3.0  # of the prior's standard deviation
INSIDE = 0.01  # the share of the prior between a bound and the people who are scattered round it


def check_count(count: int) -> None:
    if not 2 <= count <= MAX_PARTICIPANTS:
        raise InputError(f"Simulate from 2 to {MAX_PARTICIPANTS:,} participants; got {count}.")


def true_values(model: Model, count: int, seed: int, like: pd.DataFrame | None = None) -> np.ndarray:
    """A row for each person: from the prior, or the rows of `like` in turn, in random order."""
    check_count(count)
    space, random = Space(model), generator(seed, "truth", model.name)
    if like is None:
        return space.values(space.prior.quantile(random.random((count, space.size))))
    return like[model.names].to_numpy()[np.resize(random.permutation(len(like)), count)]


def own_values(model: Model, people: Sequence[str], like: pd.DataFrame) -> np.ndarray:
    """Each person's row of `like`; NaN for those who have none, or several."""
    if "participant" not in like:
        return np.full((len(people), len(model.names)), np.nan)
    single = like.drop_duplicates("participant", keep=False).set_index("participant")
    return single[model.names].reindex(people).to_numpy()


def spread_values(model: Model, count: int, seed: int, spread: float) -> np.ndarray:
    """A row for each person, scattered round the model's defaults.

    The scatter is normal on the probit scale, with `spread` times the prior's standard deviation there, so a
    default stays the median. A default on a bound is first moved just inside. The scatter reaches the
    parameters that are free, or were until `fix` gave them a value, unless that value is on a bound or
    defines a variant: those switch a part of the model off.
    """
    check_count(count)
    if not 0 <= spread <= MAX_SPREAD:
        raise InputError(f"spread must be from 0 to {MAX_SPREAD:g}; got {spread:g}.")
    given = {p.name for p in model.pinned if p.free and p.name not in model.shown}
    varied = [
        replace(p, free=bool(spread) and (p.free or (p.name in given and p.lower < p.default < p.upper)))
        for p in model.parameters
    ]
    space = Space(replace(model, parameters=tuple(varied)))
    centre = space.unit(model.defaults)
    just_inside = space.prior.quantile(np.clip(centre, INSIDE, 1 - INSIDE))
    centre = np.where((centre > 0) & (centre < 1), centre, just_inside)
    _, sd = probit_moments(space.prior, space.size)
    noise = generator(seed, "truth", model.name).standard_normal((count, space.size))
    return space.values(ndtr(probit(centre) + spread * sd * noise))


def describe_spread(model: Model, values: np.ndarray, spread: float) -> str:
    """How the people of `spread_values` differ, in words."""
    lows, highs = np.quantile(values, [0.05, 0.95], axis=0)
    ranges = [
        f"{name} from {low:.3g} to {high:.3g}"
        for name, low, high in zip(model.names, lows, highs, strict=True)
        if low < high
    ]
    if not ranges:
        return "All the simulated people have the same parameters. That overstates the power."
    return (
        f"People differ round the given values, with a spread of {spread:g} of the prior's standard "
        f"deviation. Nine in ten have {', '.join(ranges)}."
    )
