"""`fit`, `compare`, `recover` and `power`, for the models of every family, given by name."""

from inducta.workflow.analysis import fit
from inducta.workflow.comparing import compare
from inducta.workflow.planning import power, recover

__all__ = ["compare", "fit", "power", "recover"]
