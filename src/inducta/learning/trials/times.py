"""Reaction times: their unit and their codes for "none", settled for each person."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from inducta.errors import InputError, counted
from inducta.learning.trials.codes import codes_of, joint, numbers_of
from inducta.learning.trials.findings import Findings
from inducta.options import column_option, option

_SLOWEST_MEDIAN = 30  # Seconds. Times whose median is larger are in milliseconds.
_CODES = (-1, -9, -99, -999, -9999, 9999, 99999)
_CODES_IN_SECONDS = (99, 999)


def to_seconds(
    trials: pd.DataFrame, role: str, stated: Mapping[tuple[str, str], int], findings: Findings
) -> np.ndarray:
    """Put a column of times into seconds, and give the rows whose time is a code for no response.

    `stated` has the units that columns' names give. Otherwise each person's session or file is judged alone.
    """
    if role not in trials:
        return np.zeros(len(trials), bool)
    times = numbers_of(trials, role)
    coded = np.isin(times, _CODES)
    sitting = joint(*(codes_of(trials, name) for name in ("participant", "session", "source_file")))
    usual = (times > 0) & ~coded & ~np.isin(times, _CODES_IN_SECONDS)
    slow = np.bincount(sitting, usual & (times > _SLOWEST_MEDIAN)) > np.bincount(sitting, usual) / 2
    in_milliseconds = slow[sitting]
    if stated:
        files = trials["source_file"].cat
        units = np.array([stated.get((name, role), 0) for name in files.categories])[files.codes]
        in_milliseconds = np.where(units > 0, units == 1000, in_milliseconds)
    if in_milliseconds.any():
        trials[role] = np.where(in_milliseconds, times / 1000, times)
        people = trials["participant"][in_milliseconds].nunique()
        whose = "" if in_milliseconds[usual].all() else f" of {counted(people, 'participant')}"
        findings.assumed("units", f"Reaction times{whose} were taken to be in milliseconds.", people)
    return coded | (~in_milliseconds & np.isin(times, _CODES_IN_SECONDS))


def too_fast(trials: pd.DataFrame, min_rt: float, untimed: np.ndarray, findings: Findings) -> np.ndarray:
    """The trials at or below a time in seconds. Responses that are `untimed` stay."""
    name = trials["source_file"].iloc[0]
    if "rt" not in trials:
        raise InputError(
            f"{name}: {option('min_rt')} needs reaction times. Name their column with {column_option('rt')}."
        )
    fast = (numbers_of(trials, "rt") <= min_rt) & ~untimed
    if not math.isfinite(min_rt) or (fast | trials["response"].isna()).all():
        raise InputError(f"{name}: {option('min_rt', min_rt)} leaves no trials. It is in seconds.")
    findings.left_out("fast", f"{fast.sum():,} trials at or below {min_rt:g} s were dropped.", fast.sum())
    if gone := sorted(set(trials["participant"].unique()) - set(trials["participant"][~fast].unique())):
        findings.warning("fast", f"That left no trials of participant {', '.join(gone)}.", len(gone))
    return fast
