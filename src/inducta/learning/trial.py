"""One trial, as environments fill it in and as learners are told of it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

NONE = -1  # no such stimulus or response; as the `response`, a miss
UNANSWERED = -2  # the `response` of a trial that awaits one

#: The fields of a trial, with their values when it begins. Stimuli, responses and states are indices from 0.
BLANK: dict[str, Any] = {
    "outcome": np.float64(np.nan),  # what was shown, or NaN for no feedback
    "forgone": np.float64(np.nan),  # what the other option paid, if that was shown
    "correct": np.float32(np.nan),
    "stimulus": np.int32(0),
    "response": np.int32(UNANSWERED),
    "correct_response": np.int32(NONE),
    "state": np.int32(NONE),  # where the response led, if there is a second stage
    "response_2": np.int32(NONE),
    "unchosen": np.int32(NONE),  # the option that `forgone` is of
    "place": np.int32(0),  # in its block, from 0
    "origin": np.int32(NONE),  # the row of a person's table that it replays
    "parameter_set": np.int16(0),  # where conditions have parameters of their own
    "ends_block": np.False_,
}
#: The further fields, in seconds, of the trials of a learner with a response rule.
TIMES = ("rt", "rt_2")
#: What a learner cannot know when it chooses.
ANSWERS = ("response", "outcome", "forgone", "correct", "correct_response", "state", "response_2")


def blank_trials(count: int, columns: Mapping[str, Any]) -> np.ndarray:
    """An array of trials that have not begun, with further `columns` of these types."""
    # The columns come first, or Numba would take these trials for a subtype of plain ones.
    fields = dict(columns) | {name: value.dtype for name, value in BLANK.items()}
    blank = np.zeros(1, np.dtype(list(fields.items()), align=True))
    for name, value in BLANK.items():
        blank[name] = value
    return np.tile(blank.view(np.uint8), count).view(blank.dtype)
