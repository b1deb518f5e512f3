"""Bayes' rule, and people's conservatism in following it."""

from inducta.lazy import exports

_HOMES = {
    "bayes": "hypotheses",
    "Beliefs": "rule",
    "MODELS": "models",
    "predict": "conservatism",
    "read_judgements": "conservatism",
    "fitted_curves": "conservatism",
    "FittedCurves": "conservatism",
    "plot_observers": "plots",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
