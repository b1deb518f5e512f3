"""Trial tables, from the files that experiment programs write."""

from inducta.learning.trials.reading import TrialSource, as_trials, read_trials

__all__ = ["TrialSource", "as_trials", "read_trials"]
