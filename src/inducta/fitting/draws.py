"""One model's posterior draws, in the groups and dimensions that ArviZ takes."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta import __version__
from inducta.fitting.estimates import Estimates
from inducta.fitting.population.moves import CHAINS
from inducta.fitting.population.posterior import Posterior
from inducta.fitting.population.quantities import Quantity
from inducta.fitting.population.results import STATISTICS

if TYPE_CHECKING:
    import xarray as xr

FORMAT = 1
SAMPLE = ("chain", "draw")


def dataset(parts: Sequence[Estimates], posteriors: Sequence[Posterior]) -> xr.Dataset:
    """People's and groups' draws. If the fit was by group or condition, that is a further dimension."""
    import xarray as xr

    quantities = [quantity for posterior in posteriors for quantity in posterior.quantities]
    sets = []
    for part in parts:
        values = part.space.natural(part.draws).T
        variables = {
            name: ((*SAMPLE, "participant"), draws.reshape(CHAINS, -1, draws.shape[1]))
            for name, draws in zip(part.space.names, values, strict=True)
        }
        own = [quantity for quantity in quantities if quantity.level == "".join(part.level.values())]
        sets.append(
            xr.Dataset(variables, {"participant": part.problem.scorer.participants}).merge(_of_group(own))
        )
    data = sets[0]
    for by in parts[0].level:
        levels = pd.Index([part.level[by] for part in parts], name=by, dtype=object)
        data = xr.concat(sets, levels, coords="minimal", compat="override", join="outer")
        data = data.transpose(*SAMPLE, ..., missing_dims="ignore")
    about = {"model": parts[0].model, "inducta_version": __version__, "format": FORMAT}
    return _counted(data).assign_attrs(about)


def log_likelihood(posteriors: Sequence[Posterior]) -> xr.Dataset:
    """The log probability of each person's `data`, given each draw of their group."""
    import xarray as xr

    people = [person for posterior in posteriors for person in posterior.participants]
    marginal = np.concatenate([posterior.marginal for posterior in posteriors], axis=2)
    data = xr.Dataset({"data": ((*SAMPLE, "participant"), marginal)}, {"participant": people})
    return _counted(data.sortby("participant"))


def netcdf(draws: xr.DataTree) -> bytes:
    """The content of a NetCDF file. It is made in memory, because HDF5 crashes on a full disk."""
    import h5netcdf
    from xarray.backends import H5NetCDFStore

    memory = io.BytesIO()
    with h5netcdf.File(memory, "w") as file:
        for name, group in draws.children.items():
            group.to_dataset().dump_to_store(H5NetCDFStore(file.create_group(name), mode="w"))
    return memory.getvalue()


def _of_group(quantities: Sequence[Quantity]) -> xr.Dataset:
    """One level's quantities. Those of a parameter that are of one kind share a variable."""
    import xarray as xr

    data = xr.Dataset()
    kinds: dict[tuple[str, str], dict[str, np.ndarray]] = {}
    for statistic, parameter, _, draws, other in quantities:
        if statistic in STATISTICS:
            data[f"{parameter}_group_{statistic}"] = SAMPLE, draws
        elif statistic != "contrast":
            kinds.setdefault((parameter, statistic), {})[other] = draws
    for (parameter, statistic), found in kinds.items():
        axis = f"{parameter}_{_AXES[statistic]}"
        stacked = np.stack(list(found.values()), axis=-1)
        data[f"{parameter}_{statistic}"] = xr.DataArray(stacked, {axis: list(found)}, (*SAMPLE, axis))
    return data


_AXES = {"effect": "term", "slope_sd": "slope", "reliability": "retest", "correlation": "partner"}


def _counted(data: xr.Dataset) -> xr.Dataset:
    return data.assign_coords({name: np.arange(data.sizes.get(name, 0)) for name in SAMPLE})
