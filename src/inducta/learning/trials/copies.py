"""Refusing trials that are there twice."""

from collections.abc import Collection
from itertools import combinations

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.trials.codes import changes, codes_of, different, joint, repeats, split
from inducta.learning.trials.findings import place, question
from inducta.learning.trials.positions import Positions

_FEWEST = 10  # Fewer trials than this may repeat by chance, unless they have both numbers and times.


def _contents(trials: pd.DataFrame) -> np.ndarray:
    """A number that two rows share if they say the same."""
    roles = ("session", "block", "trial", "stimulus", "response", "outcome", "rt")
    return joint(*(codes_of(trials, role) for role in roles))


def check_files(at: Positions, nameless: Collection[str]) -> None:
    """Refuse a copy of a file whose name alone would make it another person's."""
    trials = at.trials
    content, time = _contents(trials), codes_of(trials, "rt")
    seen: dict[bytes, int] = {}
    for rows in split(np.arange(len(trials)), joint(at.person, at.part)):
        first = seen.setdefault(content[rows].tobytes(), rows[0])
        if first == rows[0] or different(time[rows]) < _FEWEST:
            continue
        if trials["source_file"].iloc[[first, rows[0]]].isin(nameless).any():
            raise question(
                place(trials, rows[0]),
                f"This file and {trials['source_file'].iloc[first]} hold the same trials, times and all. "
                "Give only one; or, if they really are two people's, --column participant=source_file.",
            )


def check_people(at: Positions) -> None:
    """Refuse a person's trials that are there twice, in one file or in several."""
    suspects = at.doubtful if at.count is not None else split(np.arange(len(at.person)), at.person)
    if not suspects:
        return
    trials = at.trials
    content, time = _contents(trials), codes_of(trials, "rt")
    feedback = codes_of(trials, "outcome" if "outcome" in trials else "correct")
    for rows in suspects:
        copies = _copied_rows(at, rows, content[rows], time[rows], feedback[rows])
        if copies.any():
            copy = rows[copies.argmax()]
            original = rows[(content[rows] == content[copy]).argmax()]
            raise InputError(
                f"{place(trials, original)} and {place(trials, copy)} hold the same trials of participant "
                f"{trials['participant'].iloc[copy]}, from there on. Keep one copy, so that they count once."
            )


def _copied_rows(
    at: Positions, rows: np.ndarray, content: np.ndarray, time: np.ndarray, feedback: np.ndarray
) -> np.ndarray:
    """Which of a person's rows repeat earlier ones in a way that chance does not explain."""
    again = repeats(content)
    if not again.any():
        return again
    if at.row is not None and (same_row := repeats(at.part[rows], at.row[rows])).any():
        return same_row
    for first, second in combinations(split(np.arange(len(rows)), at.part[rows]), 2):
        shared = min(len(first), len(second))
        if shared >= _FEWEST and np.array_equal(content[first[:shared]], content[second[:shared]]):
            return at.part[rows] == at.part[rows[second[0]]]

    half = len(rows) // 2
    counted, timed = at.count is not None, different(time) >= min(half, _FEWEST) > 1
    all_twice = (np.bincount(joint(content)) % 2 == 0).all()
    if counted and all_twice and (timed or half >= _FEWEST):
        return again
    if counted and timed:
        return ~changes(content) | _repeated_stretches(content, time, length=5, kinds=4)
    length = int(np.clip(half, _FEWEST, 20 if counted or timed else 50))
    if timed:
        return _repeated_stretches(content, time, length, kinds=int(0.8 * length))
    return _repeated_stretches(content, feedback, length, kinds=2)


def _repeated_stretches(content: np.ndarray, chancy: np.ndarray, length: int, kinds: int) -> np.ndarray:
    """The first start of a stretch that repeats an earlier one, and has so many `kinds` of a chancy value."""
    found = np.zeros(len(content), bool)
    seen: dict[bytes, int] = {}
    for start in range(len(content) - length + 1):
        stretch = slice(start, start + length)
        lag = start - seen.setdefault(content[stretch].tobytes(), start)
        if lag and different(chancy[stretch]) >= kinds:
            found[start] = lag >= length  # Otherwise the rows go round in a short cycle.
            break
    return found
