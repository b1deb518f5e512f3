"""Finding the conditions of a design among a table's columns, and naming them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from inducta.fitting.averages import examples_of, renumbered
from inducta.learning.curves.rows import Rows, lasts, runs
from inducta.learning.trials.keeping import stored_record
from inducta.learning.trials.roles import ROLES
from inducta.record import KEY_COLUMN

OPTIONS = "options"  # In place of a column's name: the set of options on offer.
MAX_CONDITIONS = 9
_FEW_STIMULI = 4
_CONDITION_NAMES = ("condition", "cond", "valence")
_NOT_OF_THE_DESIGN = {*ROLES, KEY_COLUMN, "source_file", "source_row", "block_label"}


def other_columns(rows: Rows) -> list[str]:
    """The columns without a role that have a few values."""
    names = [name for name in rows.table if name not in _NOT_OF_THE_DESIGN and name not in rows.options]
    return [name for name in names if 1 < rows.table[name].nunique() <= MAX_CONDITIONS]


def is_phase(rows: Rows, name: str) -> bool:
    """Whether a column holds one value for a stretch of trials at a time."""
    return name != OPTIONS and lasts(np.bincount(runs(rows.block, rows.codes(name))))


def find_conditions(rows: Rows, excluded: Sequence[str]) -> tuple[str, ...]:
    """The columns that divide the trials with feedback into a few conditions, the most telling first."""
    taught = rows.telling
    found: list[str] = []
    cells = np.zeros(taught.sum(), dtype=int)

    def add(name: str) -> None:
        """Take a column if it divides the conditions further, and into no more than a figure can show."""
        nonlocal cells
        if name in rows.table or (name == OPTIONS and rows.options):
            codes = condition_codes(rows, name)[taught] + 1
            finer = renumbered(cells * (codes.max(initial=0) + 1) + codes)
            if cells.max(initial=0) < finer.max(initial=0) < MAX_CONDITIONS:
                cells = finer
                found.append(name)

    others = [name for name in other_columns(rows) if name not in excluded]
    named = [name for name in others if str(name).lower() in _CONDITION_NAMES]
    for name in ("set_size", "mapping", *named):
        add(name)
    features = stored_record(rows.table).features
    for name in others:
        if (features is None or name not in features) and _is_manipulated(rows, name):
            add(name)
    if _has_withholding(rows):
        add("correct_response")
    add(OPTIONS)
    if not found and "outcome" in rows.table and len(rows.labels("stimulus")) <= _FEW_STIMULI:
        add("stimulus")
    for name in ("block_label", "block"):
        if not found:
            add(name)
    if "mapping" not in found:  # Where it is, groups only counterbalance the mappings' order.
        add("group")
    return tuple(found)


def _is_manipulated(rows: Rows, name: str) -> bool:
    """Whether a column varies within most people, by phase or by stimulus, and is no mere counter."""
    codes = rows.codes(name)
    steps, whose = np.diff(codes), rows.person[1:]
    changes = (steps != 0) & (np.diff(rows.person) == 0)
    if 2 * len(np.unique(whose[changes])) <= len(rows.people):
        return False
    if pd.api.types.is_numeric_dtype(rows.table[name]) and (steps[changes] > 0).all():
        return False
    if is_phase(rows, name):
        return True
    earlier, later = rows.series.pairs(codes >= 0)
    sorts_stimuli = len(rows.labels(name)) <= rows.shown.max() and 2 * len(later) > len(rows)
    return sorts_stimuli and bool((codes[earlier] == codes[later]).all())


def _has_withholding(rows: Rows) -> bool:
    """Whether one of the responses is to do nothing: it is called so, or it alone never has a time."""
    timed = np.count_nonzero(np.bincount(rows.response[rows.answered & ~np.isnan(rows.numbers("rt"))]))
    return "nogo" in rows.keys or 0 < int(timed) == len(rows.labels("response")) - 1


def condition_codes(rows: Rows, name: str) -> np.ndarray:
    return rows.offer if name == OPTIONS else rows.codes(name)


def describe(rows: Rows, names: Sequence[str]) -> pd.Categorical:
    """For each row, its values of some columns in words, such as "set size 3, reliable 1"."""
    joint = rows.joint(condition_codes(rows, name) for name in names)
    examples = examples_of(joint)
    texts = [", ".join(_words(rows, name, row) for name in names) or "all trials" for row in examples]
    codes, labels = pd.factorize(np.array(texts, dtype=object))
    return pd.Categorical.from_codes(codes[joint], labels.tolist())


def _words(rows: Rows, name: str, row: int) -> str:
    if name == OPTIONS:
        return " or ".join(rows.keys[key] for key in rows.offered[row] if key >= 0)
    title, code = str(name).replace("_", " "), rows.codes(name)[row]
    if code < 0:
        return f"no {title}"
    label = rows.labels(name)[code]
    wordless = label in ("True", "False") or not re.search(r"[^\d.-]", label)
    return f"{title} {label}" if wordless or name in ("block", "group", "session") else label
