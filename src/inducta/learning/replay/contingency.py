"""Telling from people's trials whether what they were shown depended on how they answered."""

import numpy as np
import pandas as pd

from inducta.learning.encoding import BEGIN, END, Encoded
from inducta.learning.environments.stimulus_response import meets_criterion
from inducta.learning.replay.environment import Script
from inducta.strings import STRING

_MOST = 0.8  # The share of blocks that shows a rule of the design.
_BLOCKS_TRIED = 40
_ERRORS_NEEDED = 10


def as_shown(data: Encoded) -> Script:
    """The script that presents each person's rows in turn."""
    person = np.repeat(np.arange(len(data.people) - 1), np.diff(data.people))
    blocks = np.column_stack([data.blocks[:, [BEGIN, END]], person, 0 * person, 0 * person])
    return Script(data.trials, data.options, np.arange(len(data.trials)), blocks)


def script_for(data: Encoded, table: pd.DataFrame) -> tuple[Script, list[str]]:
    """The script by which twins go through the people's procedure, and sentences on that."""
    trials, block = data.trials, data.block
    cell = block * (trials["stimulus"].max() + 1) + trials["stimulus"]
    if (trials["correct_response"] < 0).any() or not trials["stimulus"].any():
        return as_shown(data), []
    answered, right = trials["response"] >= 0, trials["response"] == trials["correct_response"]
    again = np.append(False, cell[1:] == cell[:-1])
    after_error = np.append(False, (answered & ~right)[:-1] & (block[1:] == block[:-1]))
    repeats = (
        after_error.sum() >= _ERRORS_NEEDED
        and again[after_error].mean() > 0.95 > _MOST > again[~after_error].mean()
    )

    status = np.full(len(data.blocks), "complete")
    if "block_status" in table:
        status = table["block_status"].astype(STRING).fillna("complete").to_numpy()[data.blocks[:, END] - 1]
    first_answer = np.zeros(len(trials), bool)
    first_answer[answered] = ~pd.Index(cell[answered]).duplicated()
    shown = np.bincount(block, first_answer).astype(int)
    ended = np.isin(status, ("complete", "capped")) & (shown > 1)
    to_criterion = ended & _end_at_criterion(data, right, shown, np.flatnonzero(status == "complete"))

    kept = np.where(to_criterion[block], first_answer, ~(repeats & again & after_error))
    stops = np.bincount(block, kept).astype(int).cumsum()
    person = as_shown(data).blocks[:, 2]
    blocks = np.column_stack(
        [np.append(0, stops[:-1]), stops, person, to_criterion, np.full(len(stops), repeats)]
    )
    sentences = []
    if to_criterion.any():
        sentences.append(
            "Like people's, a twin's block runs until every stimulus has been answered rightly with no error "
            "in between."
        )
    if repeats:
        sentences.append("Like people, a twin is shown a stimulus again after an error.")
    return Script(trials, data.options, np.flatnonzero(kept), blocks), sentences


def _end_at_criterion(data: Encoded, right: np.ndarray, shown: np.ndarray, complete: np.ndarray) -> bool:
    """Whether most of a sample of the complete blocks end just as they first meet Braun's criterion."""
    tried, agreeing = complete[:: max(len(complete) // _BLOCKS_TRIED, 1)], 0
    for block in tried:
        begin, end = data.blocks[block, [BEGIN, END]]
        streak = np.zeros(data.trials["stimulus"][begin:end].max() + 2, int)
        for row in range(begin, end):
            trial = data.trials[row]
            if trial["response"] >= 0 and meets_criterion(
                streak, shown[block], trial["stimulus"], right[row]
            ):
                agreeing += row == end - 1
                break
    return agreeing >= _MOST * len(tried) > 0
