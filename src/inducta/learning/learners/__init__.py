"""The built-in learners, and finding a user's own."""

import re
from importlib import import_module
from pathlib import Path

from inducta.errors import unknown
from inducta.files import PathLike
from inducta.learning.learner import Learner
from inducta.learning.scripts import defined_in

LearnerLike = Learner | PathLike

_MODULES = {
    "network": "associative",
    "q-learning": "associative",
    "flat-bayes": "ideal",
    "hierarchical-bayes": "ideal",
    "forgetful-bayes": "forgetful",
    "grammar-bayes": "grammar",
    "rlwm": "working_memory",
    "wm-habit": "working_memory",
    "dual-rate": "delta_rules",
    "pearce-hall": "delta_rules",
    "kalman": "filters",
    "volatile-kalman": "filters",
    "hgf": "filters",
    "hidden-state": "latent",
    "go-no-go": "pavlovian",
    "two-step": "model_based",
    "feature-discovery": "trees",
    "feature-rl": "feature_values",
    "experts": "feature_values",
    "causal-structures": "causal",
    "trend-bayes": "trends",
}
NAMES = tuple(_MODULES)


def split_rule(name: str) -> tuple[str, str]:
    """What comes before a name's last "+", and the word after it; or else the name and ""."""
    joined = re.fullmatch(r"(.+?)\s*\+\s*([\w-]+)", name)
    return (joined[1], joined[2].lower()) if joined else (name, "")


def get_learner(model: LearnerLike) -> Learner:
    """A learner by its name, or from a Python file: "mine.py", or "mine.py:name" if it defines several.

    A response rule may follow either, as in "dual-rate+diffusion".
    """
    if isinstance(model, Learner):
        return model
    plain, rule = split_rule(str(model))
    if rule:
        return get_learner(plain).with_rule(rule)
    path, ending, wanted = str(model).rpartition(".py")
    if ending and wanted[:1] in ("", ":"):
        return defined_in(Path(path + ending), Learner, wanted[1:], ignored=NAMES)
    name = str(model).lower().replace("_", "-")
    if name not in _MODULES:
        raise unknown("learner", model, NAMES)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name.upper().replace("-", "_"))
