"""`fit`, `compare`, `recover` and `power`, for the models of every family, given by name."""

from inducta.workflow.analysis import compare, fit
from inducta.workflow.planning import power, recover

__all__ = ["compare", "fit", "power", "recover"]
