"""What happens over the course of a block: learning curves, and errors."""

import numpy as np
import pandas as pd

from inducta.learning.analysis.blocks import by_set_size
from inducta.learning.analysis.comparisons import conditions_of
from inducta.learning.analysis.endings import COMPLETE, ends_at_criterion
from inducta.learning.analysis.marks import Marks
from inducta.learning.task import Task
from inducta.strings import STRING

KINDS = ("errors", "repeated_errors", "forgotten_responses")


def learning_curves(marks: Marks, blocks: pd.DataFrame, ideal: np.ndarray) -> pd.DataFrame:
    """The share of right answers at each step of a block, beside the ideal observer's (the paper's Fig. 6).

    A step is a `trial`, or, where the conditions are set sizes, a stimulus's `presentation`. If blocks end at
    the criterion, one that has ended counts as right from then on, for people and observer alike: otherwise
    the curves would sink as the quick learners leave. `n` counts the real trials, and `ended` those blocks.

    Parameters
    ----------
    ideal
        The observer's probability of the right response on each of `marks`' trials, NaN where unknown.
    """
    names = conditions_of(blocks)
    by_size = by_set_size(blocks)
    step = marks.rows.series.step if by_size else marks.place
    carried = (blocks["status"] == COMPLETE).to_numpy() & (ends_at_criterion(blocks) and not by_size)
    labels = _curve_labels(blocks, names)
    code, curves = pd.factorize(labels["curve"])
    answered = np.flatnonzero(marks.rows.answered)
    parts = []
    curve = code[marks.block[answered]]
    for index in np.flatnonzero(np.bincount(curve)):
        rows = answered[curve == index]
        steps, size = step[rows], step[rows].max() + 1
        ended = np.bincount(marks.lengths[carried & (code == index)] + 1, minlength=size)[:size].cumsum()
        part = {"n": np.bincount(steps), "ended": ended}
        for name, values in (("people", marks.right[rows].astype(float)), ("ideal", ideal[rows])):
            known = ~np.isnan(values)
            right = np.bincount(steps[known], values[known], size) + ended
            count = np.bincount(steps[known], minlength=size) + ended
            part[name] = right / np.where(known.any() & (count > 0), count, np.nan)
        panel = labels["panel"][np.argmax(code == index)]
        key = {
            "panel": panel,
            "curve": curves[index],
            "presentation" if by_size else "trial": np.arange(size),
        }
        parts.append(pd.DataFrame(key | part)[part["n"] > 0])
    if by_size:
        parts.sort(key=lambda part: names.index(part["curve"].iloc[0]))
    return pd.concat(parts, ignore_index=True)


def _curve_labels(blocks: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Each block's curve, and the panel that it is drawn in. Groups are pooled by a structure's instance."""
    structure = blocks["structure"]
    if structure.nunique() > 1:
        several = blocks.groupby("structure")["instance"].transform("max").fillna(0) > 1
        ordinal = blocks["instance"].map({1: "first ", 2: "second "}).fillna("later ").astype(STRING)
        curve = structure.mask(several, ordinal + structure)
        return pd.DataFrame({"panel": structure.fillna("other"), "curve": curve.fillna("other")})
    curve = blocks["condition"] if len(names) <= 8 else pd.Series("all blocks", blocks.index)
    return pd.DataFrame({"panel": curve, "curve": curve})


def error_course(marks: Marks, blocks: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Counts of errors at each trial of a block, over all participants and blocks (the paper's Fig. 7).

    `n` counts the responses. For each kind of error, ``<kind>_after`` counts those that follow an earlier
    block with the same stimuli, and ``<kind>_fitting`` those among them that fit that block's structure.
    """
    after, fitting = _fit_previous(marks, blocks, task)
    counted = {"n": marks.response >= 0}
    for kind, chosen in zip(KINDS, (marks.wrong, marks.repeated, marks.forgotten), strict=True):
        counted |= {kind: chosen, f"{kind}_after": chosen & after, f"{kind}_fitting": chosen & fitting}
    size = marks.lengths.max() + 1
    counts = {name: np.bincount(marks.place[chosen], minlength=size) for name, chosen in counted.items()}
    return pd.DataFrame({"trial": np.arange(size), **counts})[1:].reset_index(drop=True)


def _fit_previous(marks: Marks, blocks: pd.DataFrame, task: Task) -> tuple[np.ndarray, np.ndarray]:
    """Which trials have a previous block to go by, and on which the response fits it.

    A response fits if a mapping of that block's structure has it. If the structure lists no mappings, it
    must be that block's own right answer.
    """
    follows = blocks["participant"].duplicated().to_numpy() & task.recurring
    answers, width = marks.answers, len(marks.stimuli)
    cells = pd.Index(answers["block"] * width + answers["stimulus"])
    earlier = np.append(answers["response"], -1)[cells.get_indexer(cells - width)][marks.cell]
    after = follows[marks.block] & (earlier >= 0)
    fitting = earlier == marks.response
    for structure in task.structures:
        preceded = follows & (blocks["structure"].shift() == structure.name).to_numpy()
        if structure.mappings and preceded.any():
            allowed = np.zeros((width, len(marks.responses) + 1), dtype=bool)
            allowed[np.arange(width), marks.pairs_of(task, list(structure.mappings))] = True
            rows = preceded[marks.block]
            after[rows], fitting[rows] = True, allowed[marks.stimulus[rows], marks.response[rows]]
    return after, after & fitting


def smoothed(values: np.ndarray, window: int = 11) -> np.ndarray:
    """The Savitzky-Golay filter of order 1: a moving average, with a fitted line at either end.

    It equals SciPy's, which takes longer to import than the whole analysis takes to run.
    """
    if len(values) < window or np.isnan(values).any():
        return values
    half, places = window // 2, np.arange(window)
    first, last = (
        np.polyval(np.polyfit(places, end, 1), places) for end in (values[:window], values[-window:])
    )
    return np.concatenate(
        [first[:half], np.convolve(values, np.full(window, 1 / window), "valid"), last[-half:]]
    )
