"""A trial table's people, blocks and labels, as arrays."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.trials.keeping import stored_record
from inducta.learning.trials.roles import options_in


class Layout:
    """A trial table with each person's rows brought together, in their own order.

    A block is a run of rows with the same `block`. One that gives no feedback at all is a test of what the
    block before it taught, and so counts as part of that one.

    Attributes
    ----------
    person, block
        Each row's, counted over everyone from 0.
    begin, people
        Each block's first row; person i has the blocks ``people[i]:people[i + 1]``.
    feedback
        What each row's response was told, or NaN.
    """

    def __init__(self, trials: pd.DataFrame) -> None:
        person, names = pd.factorize(trials["participant"])
        self.order = np.argsort(person, kind="stable")
        self.table = trials if (np.diff(person) >= 0).all() else trials.iloc[self.order]
        self.participants, self.person = [str(name) for name in names], person[self.order]
        self._codes: dict[str, tuple[np.ndarray, list[str]]] = {}
        self.answered = self.codes("response")[0] >= 0
        self.has_outcomes, self.has_stages = has_outcomes(trials), {"state", "response_2"} <= set(trials)
        told = self.numbers("outcome" if "outcome" in trials else "correct")
        self.feedback = np.where(self.answered, told, np.nan)

        new_person = np.diff(self.person, prepend=-1) != 0
        begin = np.flatnonzero(new_person | (np.diff(pd.factorize(self.table["block"])[0], prepend=-1) != 0))
        silent = ~np.logical_or.reduceat(~np.isnan(self.feedback), begin)
        tests = silent & np.logical_or.reduceat(self.answered, begin) & ~new_person[begin]
        self.begin, self.tests = begin[~tests], int(tests.sum())
        self.lengths = np.diff(self.begin, append=len(person))
        self.block = np.repeat(np.arange(len(self.begin)), self.lengths)
        self.people = np.searchsorted(self.person[self.begin], np.arange(len(names) + 1))

        self.option_columns = options_in(trials.columns)
        self.stimulus, self.stimuli = np.zeros(len(person), int), ["1"]
        if "stimulus" in trials:
            self.stimulus, self.stimuli = self.codes("stimulus")

    def numbers(self, column: str) -> np.ndarray:
        """A column as floats, with NaN where it is empty or absent."""
        if column not in self.table:
            return np.full(len(self.table), np.nan)
        return self.table[column].to_numpy(dtype=float, na_value=np.nan)

    def codes(self, column: str) -> tuple[np.ndarray, list[str]]:
        """A column as indices (-1 where it is empty or absent) into its sorted labels."""
        if column not in self.table:
            return np.full(len(self.table), -1), []
        if column not in self._codes:
            codes, labels = pd.factorize(self.table[column].values, sort=True)
            self._codes[column] = codes, [str(label) for label in labels.tolist()]
        return self._codes[column]

    @cached_property
    def keys(self) -> list[str]:
        """Everyone's responses, right responses and options, sorted."""
        columns = ("response", "correct_response", *self.option_columns)
        return in_order({label for column in columns for label in self.codes(column)[1]})

    def key_codes(self, column: str) -> np.ndarray:
        """A column as indices into `keys`, or -1."""
        codes, labels = self.codes(column)
        places = {key: place for place, key in enumerate(self.keys)}
        return np.array([*map(places.__getitem__, labels), -1])[codes]

    def sets(self, codes: Sequence[np.ndarray], labels: Sequence[str]) -> list[tuple[str, ...]]:
        """For each person, the labels that occur in any of these columns of codes."""
        width = len(labels) + 1
        pairs = np.unique(np.concatenate([pd.unique(self.person * width + column + 1) for column in codes]))
        found: list[list[str]] = [[] for _ in self.participants]
        for person, code in zip(*(part.tolist() for part in np.divmod(pairs, width)), strict=True):
            if code:
                found[person].append(labels[code - 1])
        return list(map(tuple, found))

    def ranks(self, scope: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's stimulus numbered within its `scope` (person or block), and each scope's count."""
        place, pairs = pd.factorize(scope * len(self.stimuli) + self.stimulus, sort=True)
        counts = np.bincount(pairs // len(self.stimuli))
        return place - (counts.cumsum() - counts)[scope], counts

    @cached_property
    def cell(self) -> np.ndarray:
        """A number from 0 for each stimulus of each block."""
        return pd.factorize(self.block * len(self.stimuli) + self.stimulus)[0]

    @cached_property
    def score(self) -> np.ndarray:
        """1 for a right answer, 0 for a wrong one, or NaN. Outcomes of 0 and 1 stand in for a score."""
        if "correct" in self.table or not np.isin(self.feedback[~np.isnan(self.feedback)], (0, 1)).all():
            return np.where(self.answered, self.numbers("correct"), np.nan)
        return self.feedback

    @cached_property
    def answers(self) -> np.ndarray:
        """Each row's right response, in `keys`: as given, or else the only one that is right in its block."""
        given = self.key_codes("correct_response")
        if (given >= 0).all():
            return given
        response, right, cell = self.key_codes("response"), self.score == 1, self.cell
        lowest, highest = np.full(cell.max() + 1, len(self.keys)), np.full(cell.max() + 1, -1)
        np.minimum.at(lowest, cell[right], response[right])
        np.maximum.at(highest, cell[right], response[right])
        settled = ~self.contradicted
        if "correct" not in self.table:  # Outcomes are scores only for someone to whom they never lied.
            settled &= (np.bincount(self.person, self.contradicted) == 0)[self.person] & (
                len(self.stimuli) > 1
            )
        return np.where((given < 0) & settled, np.where(lowest == highest, highest, -1)[cell], given)

    @cached_property
    def contradicted(self) -> np.ndarray:
        """For each row, whether its stimulus's scores in the block fit no single right response."""
        pair, pairs = pd.factorize(self.cell * (len(self.keys) + 1) + self.key_codes("response") + 1)
        right, wrong = (np.bincount(pair, self.score == score) > 0 for score in (1, 0))
        cells = pairs // (len(self.keys) + 1)
        return ((np.bincount(cells, right) > 1) | (np.bincount(cells, right & wrong) > 0))[self.cell]


def has_outcomes(trials: pd.DataFrame) -> bool:
    """Whether the feedback is an outcome of its own. A score with gaps is read into that column too."""
    if "outcome" not in trials:
        return False
    roles = stored_record(trials).roles
    return not roles or "outcome" in roles or not trials["outcome"].dropna().isin((0, 1)).all()


def in_order(labels: set[str]) -> list[str]:
    """Labels sorted as numbers if all are whole numbers, and otherwise as text."""
    return sorted(labels, key=int if all(label.removeprefix("-").isdecimal() for label in labels) else str)


def row_error(table: pd.DataFrame, position: int, cause: str) -> InputError:
    row = table.iloc[position]
    place = (
        f"{row['source_file']}, row {row['source_row']}"
        if "source_row" in row
        else f"Row {table.index[position]}"
    )
    return InputError(f"{place} (participant {row['participant']}, block {row['block']}): {cause}")
