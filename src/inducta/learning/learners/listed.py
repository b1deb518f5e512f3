"""The structures that a task lists, as the rules of the Bayesian learners of mappings."""

import numpy as np

from inducta.learning.rules import Rules
from inducta.learning.structures import Structure
from inducta.learning.task import Task

_UNLISTED = "any other mapping"


def _words(structure: Structure) -> str:
    if structure.changes:
        return f"{structure.name}: the last mapping, with about {structure.changes} changes"
    if len(structure.mappings) == 1:
        return f"the {structure.name} mapping"
    return f"one of the {structure.name} mappings"


def _in_words(task: Task, posterior: np.ndarray) -> dict[str, np.ndarray]:
    words = [*map(_words, task.structures), _UNLISTED]
    return dict(zip(words, posterior.T, strict=True)) if task.structures else {}


#: For a learner whose `observe` writes the posterior over `Task.structure_names`.
LISTED = Rules(_in_words, vague=_UNLISTED)
