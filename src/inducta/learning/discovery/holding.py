"""The likeliest rule on each trial, and the runs of trials in which one holds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from inducta.learning.discovery import LASTING, LEVEL
from inducta.learning.discovery.courses import Course
from inducta.strings import STRING

_TIE = 1e-9  # A rule that has just half of the probability does not pass a half by a rounding error.


def rule_columns(
    courses: Iterable[Course],
    blocks: np.ndarray,
    vague: Sequence[str],
    level: float = LEVEL,
    lasting: int = LASTING,
) -> pd.DataFrame:
    """`rule`, `p_rule`, `rule_held` and `rule_onset`, for everyone's trials end to end.

    A rule holds in a run of at least `lasting` trials of one block on which its probability is above `level`.
    """
    rule, probability = _likeliest(courses)
    is_sure = (probability > level + _TIE) & ~rule.isin(vague)
    sure_rule = np.where(is_sure, rule.codes, -1)
    starts_run = (np.diff(sure_rule, prepend=-2) != 0) | (np.diff(blocks, prepend=-1) != 0)
    run = starts_run.cumsum()
    held = is_sure & (np.bincount(run)[run] >= lasting)
    return pd.DataFrame(
        {
            "rule": rule,
            "p_rule": probability,
            "rule_held": held.astype(int),
            "rule_onset": (held & starts_run).astype(int),
        }
    )


def _likeliest(courses: Iterable[Course]) -> tuple[pd.Categorical, np.ndarray]:
    """Each trial's likeliest rule, if it has one, and that rule's probability."""
    code_of: dict[str, int] = {}
    codes, chances = [], []
    for words, probabilities in courses:
        if words:
            own_codes = np.array([code_of.setdefault(each, len(code_of)) for each in words])
            codes.append(own_codes[probabilities.argmax(axis=1)])
            chances.append(probabilities.max(axis=1))
        else:
            codes.append(np.full(len(probabilities), -1))
            chances.append(np.full(len(probabilities), np.nan))
    probability = np.concatenate(chances)
    known = np.where(np.isnan(probability), -1, np.concatenate(codes))
    return pd.Categorical.from_codes(known, pd.Index(list(code_of))).remove_unused_categories(), probability


def held_rules(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each run in which a rule held, from trials that have the `rule_columns`."""
    held = trials[trials["rule_held"] == 1]
    runs = held.groupby(held["rule_onset"].cumsum().to_numpy()).agg(
        participant=("participant", "first"),
        block=("block", "first"),
        rule=("rule", "first"),
        took_hold=("trial", "first"),
        trials=("trial", "size"),
        **{name: (name, "mean") for name in ("p_rule", "correct") if name in held},
    )
    return runs.astype({"participant": STRING, "rule": STRING}).reset_index(drop=True)
