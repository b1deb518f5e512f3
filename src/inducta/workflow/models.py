"""From the names of models, and of files, to the models and the tables that they take."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any, TypeAlias

import pandas as pd

from inducta.errors import InputError, unknown
from inducta.files import PathLike
from inducta.fitting.model import Model
from inducta.fitting.rowwise import RowModel
from inducta.learning.learner import Learner
from inducta.learning.learners import NAMES, get_learner, split_rule
from inducta.learning.taskfile import load_task
from inducta.tables import read_table

ModelLike = Model | PathLike
Models = ModelLike | Sequence[ModelLike]
Data: TypeAlias = pd.DataFrame | PathLike | Sequence[PathLike]

_FAMILIES = ("inducta.beliefs", "inducta.perception")
_VARIANT = re.compile(r"(.+?)\s*\(([^()]*=[^()]*)\)")


def get_models(
    models: Models, fixed: Mapping[str, float] | None = None, free: Iterable[str] = ()
) -> list[Model]:
    """The models, with parameters fixed and freed. A parameter is NAME in every model, or MODEL.NAME."""
    if isinstance(models, pd.DataFrame):
        raise InputError('Name the model first and the data second, as in fit("q-learning", trials).')
    listed = [models] if isinstance(models, Model | str | os.PathLike) else models
    found = [_get_model(model) for model in listed]
    if not found:
        raise InputError("Name at least one model.")
    if len({isinstance(model, Learner) for model in found}) > 1:
        raise InputError("Learners cannot be fitted beside other models, which take another kind of table.")
    refuse_mixed({model.name: isinstance(model, Learner) and bool(model.response_rule) for model in found})
    changes: list[tuple[str, float | None]] = [
        (key, None) for key in ([free] if isinstance(free, str) else free)
    ]
    for key, value in sorted([*changes, *(fixed or {}).items()], key=lambda change: "." in change[0]):
        owner, _, name = key.rpartition(".")
        named = [model for model in found if owner in ("", model.name)]
        if not named:
            raise unknown("model", owner, [model.name for model in found])
        if not any(name in _possible(model) for model in named):
            raise unknown("parameter", name, (n for model in named for n in _possible(model)))
        for place, model in enumerate(found):
            if owner in ("", model.name) and name in _possible(model) and name not in model.shown:
                found[place] = model.free(name) if value is None else model.fix(**{name: value})
    return found


def refuse_mixed(timed: Mapping[str, bool]) -> None:
    """Refuse to set models of choices and times beside models of choices alone."""
    one_of = {has_times: name for name, has_times in timed.items()}
    if len(one_of) > 1:
        raise InputError(
            f"{one_of[True]} gives a density of choices and times, and {one_of[False]} a probability of "
            "choices alone, so they cannot be compared. Give every model a response rule, or none."
        )


def _possible(model: Model) -> list[str]:
    return [parameter.name for parameter in (*model.parameters, *model.optional)]


def _get_model(model: ModelLike) -> Model:
    if isinstance(model, Model):
        return model
    if variant := _VARIANT.fullmatch(str(model)):
        try:
            pairs = (setting.split("=") for setting in variant[2].split(","))
            values = {name.strip(): float(value) for name, value in pairs}
        except ValueError:
            raise InputError(f"{model}: write a variant as MODEL(NAME=NUMBER, NAME=NUMBER).") from None
        return replace(_get_model(variant[1]).fix(**values), shown=tuple(values))
    plain, rule = split_rule(str(model))
    if rule:
        if not isinstance(learner := _get_model(plain), Learner):
            raise InputError(f"{learner.name} is not a learner, and takes no response rule.")
        return learner.with_rule(rule)
    name = str(model).lower().replace("_", "-")
    if name in NAMES or ".py" in name:
        return get_learner(model)
    others = {name: model for family in _FAMILIES for name, model in import_module(family).MODELS.items()}
    if name not in others:
        raise unknown("model", model, [*NAMES, *others])
    return others[name]


def get_task(models: Sequence[Model], task: Any, outcome_range: tuple[float, float] | None = None) -> Any:
    """For learners, the task to simulate; another family's task passes through."""
    if isinstance(models[0], Learner):
        from inducta.learning.simulation import with_outcome_range

        usual = [model.usual_task for model in models if isinstance(model, Learner)]
        special = next((each for each in usual if each not in ("braun2010", "reversal")), None)
        shared = "reversal" if "reversal" in usual else "braun2010"
        return with_outcome_range(load_task(task or special or shared), outcome_range)
    if isinstance(task, str | os.PathLike):
        raise InputError(f"{models[0].name} is not a learner, and takes no task.")
    return task


def get_data(models: Sequence[Model], data: Data, task: Any, **reading: Any) -> tuple[pd.DataFrame, Any]:
    """The table that these models take, and their task."""
    if isinstance(models[0], Learner):
        from inducta.learning.trials import as_trials

        loaded = load_task(task) if task else None
        return as_trials(data, loaded, **reading), loaded
    if isinstance(models[0], RowModel):
        data = models[0].read(data, **reading)
    table = data if isinstance(data, pd.DataFrame) else read_table(data, **reading).frame
    return table, get_task(models, task)
