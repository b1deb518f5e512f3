"""Bayesian models of human learning. Each name loads its module on first use."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "InputError": "errors",
    "Parameter": "fitting.parameters",
    "Block": "learning.task",
    "Task": "learning.task",
    "Structure": "learning.structures",
    "Learner": "learning.learner",
    "load_task": "learning.taskfile",
    "read_trials": "learning.trials",
    "simulate": "learning.simulation",
    "predict": "learning.prediction",
    "analyze": "learning.analysis",
    "fit": "workflow",
    "compare": "workflow",
    "recover": "workflow",
    "power": "workflow",
    "replicate": "studies",
}
_PACKAGES = ("beliefs", "characters", "coincidences", "datasets", "experiment", "learning", "perception")

__all__ = [*_HOMES, *_PACKAGES]


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"inducta.{name}")
    if name in _HOMES:
        return getattr(import_module(f"inducta.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'inducta' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
