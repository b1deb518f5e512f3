"""The public verbs, for the models of every family, given by name. Each loads its module on first use."""

from inducta.lazy import exports

_HOMES = {
    "simulate": "playing",
    "predict": "playing",
    "fit": "analysis",
    "compare": "comparing",
    "recover": "planning",
    "power": "planning",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
