"""Refusing trials that are there twice."""

from collections.abc import Collection
from itertools import combinations

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.trials.codes import changes, codes_of, different, joint, numbers_of, repeats, split
from inducta.learning.trials.findings import place, question
from inducta.learning.trials.labels import unpadded
from inducta.learning.trials.positions import Positions
from inducta.options import column_option

_STRETCH = 11
_FEWEST = 10  # Fewer trials than this may repeat by chance, unless they have both numbers and times.


def _contents(trials: pd.DataFrame) -> np.ndarray:
    """A number that two rows share if they say the same."""
    roles = ("session", "block", "trial", "stimulus", "response", "outcome", "rt")
    return joint(*(codes_of(trials, role) for role in roles))


def check_stretches(trials: pd.DataFrame, nameless: Collection[str], chosen: Collection[str]) -> None:
    """Refuse a stretch of trials that comes again, times and all, under another id or session.

    The trials are in order. Ids in a column are believed where most people repeat others, as they do in
    made-up data, and where the user has named the column (`chosen`).
    """
    if "rt" not in trials or len(trials) <= _STRETCH:
        return
    person = codes_of(trials, "participant")
    sitting = changes(person, codes_of(trials, "session")).cumsum()
    starts, prints = _stretches(trials, sitting)
    number = joint(prints)
    originals = starts[~repeats(number)][number]
    elsewhere = sitting[starts] != sitting[originals]
    starts, originals = starts[elsewhere], originals[elsewhere]
    once = ~repeats(sitting[starts])
    unusual = 2 * different(person[starts]) < different(person)
    ids, files = trials["participant"].array, trials["source_file"].array
    for copy, original in zip(starts[once], originals[once], strict=True):
        role = "session" if person[copy] == person[original] else "participant"
        by_name = role == "participant" and (files[copy] in nameless or files[original] in nameless)
        alike = role == "participant" and unpadded(ids[copy]).casefold() == unpadded(ids[original]).casefold()
        if role not in chosen and (unusual or by_name or alike):
            raise question(
                f"{place(trials, original)} and {place(trials, copy)}",
                f"These hold the same trials from there on, times and all, under another {role}. Keep one "
                "copy; or, if both are real, say so with "
                f"{column_option(role, 'source_file' if by_name else 'NAME')}.",
            )


def _stretches(trials: pd.DataFrame, sitting: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row and a fingerprint of stretches whose times vary. A copy may be rounded."""
    time = np.nan_to_num(numbers_of(trials, "rt"))
    hundredths = np.rint(np.where(time > 30, time / 10, time * 100)).clip(-1, 1e6).astype(np.int64)
    row = hundredths * 1_000_003 + codes_of(trials, "response")
    step = pd.util.hash_array(row[:-1] * 2_000_000_011 + row[1:])

    def window(values: np.ndarray) -> np.ndarray:
        sums = np.cumsum(values, dtype=np.uint64)
        return sums[_STRETCH - 1 :] - np.append(np.uint64(0), sums[:-_STRETCH])

    prints = window(step)
    usable = (sitting[_STRETCH:] == sitting[:-_STRETCH]) & (window(np.diff(hundredths) != 0) >= _STRETCH - 2)
    usable &= prints % np.uint64(1 + len(trials) // 200_000) == 0  # Of a large table, a sample will do.
    return np.flatnonzero(usable), prints[usable]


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
    if timed and half >= _FEWEST and changes(content).sum() <= half:
        return ~changes(content)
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
