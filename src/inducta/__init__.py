"""Bayesian models of human learning. Each name loads its module on first use."""

from importlib import import_module
from typing import Any

from inducta.lazy import exports

__version__ = "0.1.0"

_HOMES = {
    "InputError": "errors",
    "Parameter": "fitting.parameters",
    "Block": "learning.task",
    "Task": "learning.task",
    "Structure": "learning.structures",
    "Learner": "learning.learner",
    "Rules": "learning.rules",
    "Environment": "learning.environments",
    "load_task": "learning.taskfile",
    "read_trials": "learning.trials",
    "check": "learning.checking",
    "Record": "record",
    "simulate": "workflow",
    "predict": "workflow",
    "analyze": "learning.analysis",
    "fit": "workflow",
    "compare": "workflow",
    "recover": "workflow",
    "power": "workflow",
    "replicate": "studies",
    "bayes": "beliefs",
}
_PACKAGES = ("beliefs", "characters", "coincidences", "datasets", "experiment", "learning", "perception")

__all__ = [*_HOMES, *_PACKAGES]
_find, _ = exports(__name__, _HOMES)


def __getattr__(name: str) -> Any:
    return import_module(f"inducta.{name}") if name in _PACKAGES else _find(name)


def __dir__() -> list[str]:
    return sorted(__all__)
