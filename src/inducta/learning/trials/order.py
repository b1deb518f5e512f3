"""The order of each person's trials: from the columns that state it, or else from the file."""

from functools import cached_property

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.trials.clocks import clocks, label_numbers
from inducta.learning.trials.codes import anywhere, changes, codes_of, different, joint, split
from inducta.learning.trials.findings import Findings, place, question

ORDERS = ("columns", "file")
_SHORTEST_STRETCH = 3  # Blocks that come back in shorter stretches than this are mixed up.
_SHORTEST_TRIAL = 0.2  # Seconds. Onsets that lie closer together are measured from each trial's start.
_KEEP = "if the rows are in the order in which the trials were run, give --order file"


class Keys:
    """All that a table says of where each trial belongs, as arrays.

    Attributes
    ----------
    person, session, block, part
        Codes. The mapping stands in for the block, and a part is a file, sheet or run.
    session_number, block_number
        The place in time that the label states, or NaN.
    count, date, elapsed
        The trial counter and the clocks, where there are any.
    """

    def __init__(self, trials: pd.DataFrame, timed: bool = False) -> None:
        self.trials = trials
        self.person, self.part = codes_of(trials, "participant"), codes_of(trials, "source_file")
        self.session, self.session_number = _labelled(trials, "session")
        self.block, self.block_number = _labelled(trials, "block" if "block" in trials else "mapping")
        self.count = _numbers(trials, "trial", "trial_index")
        self.row = _numbers(trials, "source_row")
        self.date, self.elapsed = clocks(trials, timed)

    @cached_property
    def stimulus(self) -> np.ndarray:
        return codes_of(self.trials, "stimulus")

    @cached_property
    def doubtful(self) -> list[np.ndarray]:
        """The rows, in the file's order, of each person who is not plainly in order already."""
        starts = changes(self.person)
        after = np.flatnonzero(changes(self.person, self.session, self.block) & ~starts)
        before = after - 1
        rises = np.ones(len(starts), bool)
        counter = self.count if self.count is not None else self.row
        if counter is not None:
            rises[1:] = counter[1:] > counter[:-1]
        if self.count is None:
            rises &= ~changes(self.part)
        rises[after] = (self.block_number[after] > self.block_number[before]) & (
            (self.session[after] == self.session[before])
            | (self.session_number[after] > self.session_number[before])
        )
        if self.count is not None:  # A block whose trials all have lower numbers than those of the one before
            begins = np.union1d(np.flatnonzero(starts), after)
            ends = np.append(begins[1:], len(starts)) - 1
            rises[begins[1:]] &= self.count[ends[1:]] >= self.count[begins[:-1]]
        for clock in (self.date, self.elapsed):
            if clock is not None:
                rises[1:] &= ~(clock[1:] < clock[:-1])
        flagged = ~(rises | starts)
        flagged[starts] = pd.Series(self.person[starts]).duplicated().to_numpy()
        if not flagged.any():
            return []
        rows = np.flatnonzero(anywhere(self.person, flagged))
        if self.row is not None:
            rows = rows[np.lexsort((self.row[rows], self.part[rows]))]
        return split(rows, self.person)

    def continues(self, rows: np.ndarray) -> bool:
        """Whether these rows' blocks and trials are numbered on from part to part, with no number twice."""
        session, block = self.session[rows], self.block[rows]
        if self.count is not None and not np.isnan(self.count[rows]).any():
            return different(session, block, self.count[rows]) == len(rows)
        return different(session, block) == different(session, block, self.part[rows])


def _labelled(trials: pd.DataFrame, name: str) -> tuple[np.ndarray, np.ndarray]:
    if name not in trials:
        return np.zeros(len(trials), np.int8), np.broadcast_to(np.nan, len(trials))
    column = trials[name]
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i" and name != "mapping":
        return column.to_numpy(), column.to_numpy()
    codes, labels = pd.factorize(column.array, use_na_sentinel=False)
    return codes, (label_numbers(labels.tolist()) if name != "mapping" else np.full(len(labels), np.nan))[
        codes
    ]


def _numbers(trials: pd.DataFrame, *names: str) -> np.ndarray | None:
    for name in names:
        if name in trials and pd.api.types.is_numeric_dtype(trials[name]):
            column = trials[name]
            return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()
    return None


def mixed_up(block: np.ndarray) -> bool:
    """Whether blocks take turns within a few trials."""
    starts = np.flatnonzero(changes(block))
    again = pd.Series(block[starts]).duplicated().to_numpy()
    return bool(again.sum() > 2 and np.median(np.diff(starts, append=len(block))[again]) < _SHORTEST_STRETCH)


def true_order(keys: Keys, order: str | None, findings: Findings) -> np.ndarray | None:
    """The positions of the rows, person by person and in order; or None if they are so already."""
    if not keys.doubtful:
        return None
    rank = np.arange(len(keys.person))
    moved = 0
    for rows in keys.doubtful:
        ordered = rows if order == "file" else _Sorter(keys, order == "columns").person(rows)
        rank[ordered] = np.sort(rows)
        moved += bool((np.diff(ordered) < 0).any())
    if moved:
        text = (
            f"The rows of {moved:,} participant{'s' * (moved > 1)} were put in the order that the columns "
            "state."
        )
        findings.assumed("order", text, moved)
    positions = np.lexsort((rank, _people_in_order(keys)))
    return positions if (np.diff(positions) < 0).any() else None


def _people_in_order(keys: Keys) -> np.ndarray:
    """A rank for each row's person: as they come, or if they are scattered, as they came in their files."""
    people = joint(keys.person)
    if not (np.diff(people) < 0).any():
        return people
    if keys.row is None:
        return keys.person
    positions = np.lexsort((keys.row, keys.part))
    people[positions] = joint(keys.person[positions])
    return people


class _Sorter:
    """Puts one person's rows in order. `trusting` says that numbered blocks were run in that order."""

    def __init__(self, keys: Keys, trusting: bool) -> None:
        self.keys, self.trusting = keys, trusting

    def person(self, rows: np.ndarray) -> np.ndarray:
        keys = self.keys
        rows = np.concatenate([self._forwards(part) for part in split(rows, keys.part)])
        if keys.date is not None and not np.isnan(keys.date[rows]).any():
            rows = rows[np.argsort(keys.date[rows], kind="stable")]
        sessions = split(rows, keys.session)
        if not np.isnan(keys.session_number[rows]).any():
            sessions.sort(key=lambda session: keys.session_number[session[0]])
        runs = []
        for session in sessions:
            parts = split(session, keys.part)
            runs += [session] if len(parts) == 1 or keys.continues(session) else parts
        return np.concatenate([self._run(run) for run in runs])

    def _forwards(self, rows: np.ndarray) -> np.ndarray:
        """The rows of a file, turned round if it has the newest first."""
        keys = self.keys
        for counter in (keys.count, keys.date, keys.elapsed):
            if counter is not None:
                steps = np.diff(counter[rows])[~changes(keys.session[rows], keys.block[rows])[1:]]
                falls, rises = (steps < 0).sum(), (steps > 0).sum()
                if falls > 3 * rises or (
                    counter is keys.count and falls and self._counts_stimuli(rows[::-1])
                ):
                    self.trusting = True
                    return rows[::-1]
                if rises:
                    break
        return rows

    def _run(self, rows: np.ndarray) -> np.ndarray:
        """The rows of one session, or of one of its files if each counts afresh."""
        keys = self.keys
        block, count = keys.block[rows], self._count(rows)
        if count is not None and different(count) == len(rows):
            ordered = rows[np.argsort(count)]
            if np.ptp(count) < 1.5 * len(rows) or not mixed_up(keys.block[ordered]):
                return ordered
        once = different(block) == changes(block).sum()
        numbered = count is not None and different(block, count) == len(rows)
        if once or numbered or (count is None and keys.elapsed is not None and mixed_up(block)):
            blocks = split(rows, keys.block)
            ordered_blocks = [self._block(each) for each in blocks]
            intact = once and all(map(np.array_equal, blocks, ordered_blocks))
            return np.concatenate(self._blocks(ordered_blocks, once, intact))
        starts = np.flatnonzero(changes(block))
        sorted_by_stimulus = different(keys.stimulus[rows]) == changes(keys.stimulus[rows]).sum() > 1
        if mixed_up(block) or (count is None and sorted_by_stimulus):
            raise self._unknown(
                rows[starts[pd.Series(block[starts]).duplicated().argmax()]], "blocks are mixed up"
            )
        return np.concatenate([self._block(stretch) for stretch in np.split(rows, starts[1:])])

    def _count(self, rows: np.ndarray) -> np.ndarray | None:
        count = self.keys.count
        return None if count is None or np.isnan(count[rows]).any() else count[rows]

    def _block(self, rows: np.ndarray) -> np.ndarray:
        keys, count = self.keys, self._count(rows)
        if count is not None and different(count) == len(rows):
            return rows[np.argsort(count)]
        if keys.elapsed is not None and (timed := self._by_onset(rows, keys.elapsed[rows])) is not None:
            return timed
        counted = rows[:0] if keys.count is None else rows[~np.isnan(keys.count[rows])]
        if keys.count is None or not (falls := np.diff(keys.count[counted]) < 0).any():
            return rows
        if self._counts_stimuli(counted):
            return rows
        if falls.mean() > 1 / _SHORTEST_STRETCH:
            raise self._unknown(counted[falls.argmax() + 1], "trial numbers repeat, and are out of order")
        raise self._restart(rows, counted[falls.argmax() + 1], "The trial number")

    def _by_onset(self, rows: np.ndarray, onset: np.ndarray) -> np.ndarray | None:
        """The rows by their times since some start, if these can be the times of successive trials."""
        falls = np.diff(onset) < 0
        if not falls.any() or different(onset) < len(rows) or not np.ptp(onset) > _SHORTEST_TRIAL * len(rows):
            return None
        sorted_by_stimulus = (
            different(np.append(0, falls.cumsum()), self.keys.stimulus[rows]) < 2 * falls.sum() + 2
        )
        if (
            self.trusting
            or falls.mean() > 1 / _SHORTEST_STRETCH
            or ("stimulus" in self.keys.trials and sorted_by_stimulus)
        ):
            return rows[np.argsort(onset)]
        raise self._restart(rows, rows[falls.argmax() + 1], "The time")

    def _counts_stimuli(self, rows: np.ndarray) -> bool:
        """Whether the counter counts the showings of each stimulus, and agrees with these rows' order."""
        keys = self.keys
        assert keys.count is not None
        cell = joint(changes(keys.session[rows], keys.block[rows]).cumsum(), keys.stimulus[rows])
        together = np.argsort(cell, kind="stable")
        steps = np.diff(keys.count[rows[together]])[~changes(cell[together])[1:]]
        return bool(len(steps) and (steps > 0).all() and (steps == 1).mean() >= 0.5)

    def _blocks(self, blocks: list[np.ndarray], once: bool, intact: bool) -> list[np.ndarray]:
        """The blocks in order. Each stood in one piece if `once`, and in order too if `intact`."""
        keys = self.keys
        for clock in (keys.date, keys.elapsed):
            if clock is not None and len(blocks) > 1:
                begins, ends = np.array([(clock[rows].min(), clock[rows].max()) for rows in blocks]).T
                places = np.argsort(begins)
                if (ends[places[:-1]] < begins[places[1:]]).all():
                    return [blocks[place] for place in places]
        firsts = np.array([rows[0] for rows in blocks])
        numbers = keys.block_number[firsts]
        if np.isnan(numbers).any():
            if not once and mixed_up(keys.block[np.sort(np.concatenate(blocks))]):
                raise self._unknown(firsts[1], "blocks are mixed up, and their labels are no numbers")
            return blocks
        early = (np.diff(numbers) < 0) & ~changes(keys.part[firsts])[1:]
        if early.any() and intact and not self.trusting:
            later, earlier = keys.trials["block"].iloc[firsts[early.argmax() :][:2]]
            raise question(
                place(keys.trials, firsts[early.argmax() + 1]),
                f"Block {earlier} comes after block {later}. If the blocks were run in the order of their "
                f"numbers, give --order columns; if the numbers are codes for conditions and {_KEEP[3:]}.",
            )
        return [blocks[place] for place in np.argsort(numbers, kind="stable")]

    def _unknown(self, row: int, cause: str) -> InputError:
        return question(
            place(self.keys.trials, row),
            f"This participant's {cause}, so the order of the trials is unknown. Name a column that states "
            f"it, with --column trial=NAME or --column time=NAME; or, {_KEEP}.",
        )

    def _restart(self, rows: np.ndarray, row: int, counter: str) -> InputError:
        trials = self.keys.trials
        before = rows[: int((rows == row).argmax())]
        steady = trials.iloc[before].nunique() == 1
        moved = trials.iloc[row].astype("str") != trials.iloc[before[0]].astype("str")
        marks = [name for name in trials.columns[steady & moved] if len(before) > 1 and name[0] != " "]
        name, where = (marks[0], f", where {marks[0]!r} changes") if marks else ("restarts", "")
        return question(
            place(trials, row),
            f"{counter} starts again{where}. If a new block begins there, "
            f"give --column block={name}; if another person, --column participant={name}; if learning just "
            "goes on, --order file. Use --where to leave out practice.",
        )
