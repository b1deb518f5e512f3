"""What a table's columns are to its design: the cues that people saw, and the conditions."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from inducta.fitting.averages import examples_of, renumbered
from inducta.learning.curves.rows import Rows, Series, lasts, runs
from inducta.learning.trials.roles import ROLES
from inducta.record import KEY_COLUMN

OPTIONS = "options"  # In place of a column's name: the set of options on offer.
MAX_CONDITIONS = 9
_MAX_FEATURE_LEVELS = 12
_MAX_FEATURES = 8
_FEW_STIMULI = 4
_CONDITION_NAMES = ("condition", "cond", "valence")
_NOT_OF_THE_DESIGN = {*ROLES, KEY_COLUMN, "source_file", "source_row", "block_label"}


def other_columns(rows: Rows, most_levels: int) -> list[str]:
    """The columns without a role that have a few values."""
    names = [name for name in rows.table if name not in _NOT_OF_THE_DESIGN and name not in rows.options]
    return [name for name in names if 1 < rows.table[name].nunique() <= most_levels]


def find_cues(rows: Rows, best: np.ndarray) -> tuple[str, ...]:
    """`stimulus`, and any other columns that it takes to tell which response is right."""
    stated = ("stimulus",) if "stimulus" in rows.table else ()
    known = best >= 0

    def unexplained(features: Sequence[str]) -> float:
        """How often the same cues call for another response than last time; NaN if they seldom return."""
        earlier, later = rows.series([*stated, *features]).pairs(known)
        return float((best[earlier] != best[later]).mean()) if 4 * len(later) > known.sum() else np.nan

    features = [name for name in other_columns(rows, _MAX_FEATURE_LEVELS) if _may_be_a_cue(rows, name)]
    features = sorted(features, key=lambda name: len(rows.labels(name)))[:_MAX_FEATURES]
    if not features:
        return stated
    without, with_all = unexplained([]), unexplained(features)
    if not (without > 0.2 and with_all < without / 4):
        return stated
    for name in reversed(features.copy()):
        others = [other for other in features if other != name]
        if unexplained(others) <= with_all + 0.01:
            features = others
    return (*stated, *(name for name in rows.table if name in features))


def _may_be_a_cue(rows: Rows, name: str) -> bool:
    """Whether a column changes from trial to trial, and is no echo of the response or its result."""
    codes = rows.codes(name)
    echoes = (_settles(rows.codes(role), codes) for role in ("response", "correct", "outcome"))
    return not lasts(np.bincount(runs(rows.block, codes))) and not any(echoes)


def _settles(label: np.ndarray, codes: np.ndarray) -> bool:
    """Whether rows with the same label always have the same code."""
    return len(pd.unique(label * (codes.max() + 2) + codes + 1)) == len(pd.unique(label))


def is_phase(rows: Rows, name: str) -> bool:
    """Whether a column holds one value for a stretch of trials at a time."""
    return name != OPTIONS and lasts(np.bincount(runs(rows.block, rows.codes(name))))


def find_conditions(
    rows: Rows, cues: Sequence[str], series: Series, excluded: Sequence[str]
) -> tuple[str, ...]:
    """The columns that divide the scored trials into a few conditions, the most telling first."""
    scored = ~np.isnan(rows.feedback) | ~np.isnan(rows.numbers("correct"))
    found: list[str] = []
    cells = np.zeros(scored.sum(), dtype=int)

    def add(name: str) -> None:
        """Take a column if it divides the conditions further, and into no more than a figure can show."""
        nonlocal cells
        if name in rows.table or (name == OPTIONS and rows.options):
            codes = condition_codes(rows, name)[scored] + 1
            finer = renumbered(cells * (codes.max(initial=0) + 1) + codes)
            if cells.max(initial=0) < finer.max(initial=0) < MAX_CONDITIONS:
                cells = finer
                found.append(name)

    others = [name for name in other_columns(rows, MAX_CONDITIONS) if name not in (*cues, *excluded)]
    named = [name for name in others if str(name).lower() in _CONDITION_NAMES]
    for name in ("set_size", "mapping", *named):
        add(name)
    for name in others:
        if _is_manipulated(rows, name, cues, series):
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


def _is_manipulated(rows: Rows, name: str, cues: Sequence[str], series: Series) -> bool:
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
    shown = rows.joint([*map(rows.codes, cues), rows.offer])
    sorts_stimuli = len(rows.labels(name)) <= shown.max() and 2 * (series.step > 1).sum() > len(rows)
    return sorts_stimuli and _settles(series.label, codes)


def _has_withholding(rows: Rows) -> bool:
    """Whether one of the responses is to do nothing: it is called so, or it alone never has a time."""
    timed = np.count_nonzero(np.bincount(rows.response[rows.answered & ~np.isnan(rows.numbers("rt"))]))
    return "nogo" in rows.keys or 0 < timed == len(rows.labels("response")) - 1


def condition_codes(rows: Rows, name: str) -> np.ndarray:
    return rows.offer if name == OPTIONS else rows.codes(name)


def describe(rows: Rows, names: Sequence[str], separator: str = ", ") -> pd.Categorical:
    """For each row, its values of some columns in words, such as "set size 3, reliable 1"."""
    joint = rows.joint(condition_codes(rows, name) for name in names)
    examples = examples_of(joint)
    texts = [separator.join(_words(rows, name, row) for name in names) or "all trials" for row in examples]
    codes, labels = pd.factorize(np.array(texts, dtype=object))
    return pd.Categorical.from_codes(codes[joint], labels.tolist())


def _words(rows: Rows, name: str, row: int) -> str:
    if name == OPTIONS:
        return " or ".join(rows.keys[key] for key in rows.offered[row] if key >= 0)
    title, code = str(name).replace("_", " "), rows.codes(name)[row]
    if code < 0:
        return f"no {title}"
    label = rows.labels(name)[code]
    speaks = (
        name not in ("block", "group", "session")
        and label not in ("True", "False")
        and re.search(r"[^\d.-]", label)
    )
    return label if speaks else f"{title} {label}"
