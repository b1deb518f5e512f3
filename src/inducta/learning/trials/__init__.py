"""Trial tables, from the files that experiment programs write."""

from inducta.learning.trials.gathering import TrialSource
from inducta.learning.trials.keeping import attach_record, attach_task, attached_task, record_of
from inducta.learning.trials.reading import as_trials, read_trials

__all__ = [
    "TrialSource",
    "as_trials",
    "attach_record",
    "attach_task",
    "attached_task",
    "read_trials",
    "record_of",
]
