"""The order of each person's trials: from the columns that state it, or else from the file."""

import numpy as np

from inducta.errors import InputError, counted
from inducta.learning.trials.codes import changes, different, joint, repeats, split
from inducta.learning.trials.findings import Findings, place, question
from inducta.learning.trials.positions import Positions
from inducta.options import column_option, option
from inducta.strings import STRING

ORDERS = ("columns", "file")
_SHORTEST_STRETCH = 3  # Blocks that come back in shorter stretches than this are mixed up.
_SHORTEST_TRIAL = 0.2  # Seconds. Onsets that lie closer together are measured from each trial's start.


def _keep() -> str:
    return f"the rows are in the order in which the trials were run, give {option('order', 'file')}"


def mixed_up(block: np.ndarray) -> bool:
    """Whether blocks take turns within a few trials."""
    starts = np.flatnonzero(changes(block))
    again = repeats(block[starts])
    return bool(again.sum() > 2 and np.median(np.diff(starts, append=len(block))[again]) < _SHORTEST_STRETCH)


def _sorted_by(value: np.ndarray) -> bool:
    """Whether there are several values, and the rows of each stand together."""
    return bool(different(value) == changes(value).sum() > 1)


def _steps_within(group: np.ndarray, count: np.ndarray) -> np.ndarray:
    """How much a counter goes up from each row to the next of the same group."""
    together = np.argsort(group, kind="stable")
    return np.diff(count[together])[~changes(group[together])[1:]]


def true_order(at: Positions, order: str | None, findings: Findings) -> np.ndarray | None:
    """The positions of the rows, person by person and in order; or None if they are so already."""
    if not at.doubtful:
        return None
    rank = np.arange(len(at.person))
    moved = 0
    for rows in at.doubtful:
        ordered = rows if order == "file" else _one_order(at, rows, order == "columns")
        rank[ordered] = np.sort(rows)
        moved += bool((np.diff(ordered) < 0).any())
    if moved:
        text = f"The rows of {counted(moved, 'participant')} were put in the order that the columns state."
        findings.assumed("order", text, moved)
    positions = np.lexsort((rank, _people_in_order(at)))
    return positions if (np.diff(positions) < 0).any() else None


def _one_order(at: Positions, rows: np.ndarray, trusting: bool) -> np.ndarray:
    """A person's rows in order, which must be the same however the dates are read."""
    dates: list[np.ndarray | None] = [*at.dates] or [None]
    first, *others = (_Sorter(at, date, trusting).person(rows) for date in dates)
    if not all(np.array_equal(first, other) for other in others):
        raise question(
            place(at.trials, rows[0]),
            "This participant's dates give one order if the day comes first, and another if the month "
            f"does. Write them as 2024-03-11, or number the sessions; or, if {_keep()}.",
        )
    return first


def _people_in_order(at: Positions) -> np.ndarray:
    """A rank for each row's person: as they come, or if they are scattered, as they came in their files."""
    people = joint(at.person)
    if not (np.diff(people) < 0).any():
        return people
    if at.row is None:
        return at.person
    positions = np.lexsort((at.row, at.part))
    people[positions] = joint(at.person[positions])
    return people


class _Sorter:
    """Puts one person's rows in order. `trusting` says that numbered blocks were run in that order."""

    def __init__(self, at: Positions, date: np.ndarray | None, trusting: bool) -> None:
        self.at, self.date, self.trusting = at, date, trusting

    def person(self, rows: np.ndarray) -> np.ndarray:
        at = self.at
        rows = np.concatenate([self._forwards(part) for part in split(rows, at.part)])
        if self.date is not None and not np.isnan(self.date[rows]).any():
            rows = rows[np.argsort(self.date[rows], kind="stable")]
        sessions = split(rows, at.session)
        if not np.isnan(at.session_number[rows]).any():
            sessions.sort(key=lambda session: at.session_number[session[0]])
        elif mixed_up(at.session[rows]):
            raise self._unknown(sessions[1][0], "sessions are mixed up, and their labels are no numbers")
        runs = []
        for session in sessions:
            parts = split(session, at.part)
            runs += [session] if len(parts) == 1 or at.continues(session) else parts
        return np.concatenate([self._run(run) for run in runs])

    def _forwards(self, rows: np.ndarray) -> np.ndarray:
        """The rows of a file, turned round if it has the newest first."""
        at = self.at
        for counter in (at.count, self.date, at.elapsed):
            if counter is not None:
                steps = np.diff(counter[rows])[~changes(at.session[rows], at.block[rows])[1:]]
                falls, rises = (steps < 0).sum(), (steps > 0).sum()
                if falls > 3 * rises or (counter is at.count and falls and self._counts_stimuli(rows[::-1])):
                    self.trusting = True
                    return rows[::-1]
                if rises:
                    break
        return rows

    def _run(self, rows: np.ndarray) -> np.ndarray:
        """The rows of one session, or of one of its files if each counts afresh."""
        at = self.at
        block, count = at.block[rows], at.counter(rows)
        if count is not None and different(count) == len(rows):
            ordered = rows[np.argsort(count)]
            if np.ptp(count) < 1.5 * len(rows) or not mixed_up(at.block[ordered]):
                return ordered
        blocks, starts = split(rows, at.block), np.flatnonzero(changes(block))
        once, mixed = len(blocks) == len(starts), mixed_up(block)
        if count is None:
            scattered = at.elapsed is not None and (mixed or _sorted_by(at.stimulus[rows]))
        else:  # Each block has each number once, yet its rows are in pieces, and not just taking turns.
            counts_on = (_steps_within(block, count) > 0).all()
            scattered = not repeats(block, count).any() and (mixed or not counts_on)
        if once or scattered:
            ordered_blocks = [self._block(each) for each in blocks]
            intact = once and all(map(np.array_equal, blocks, ordered_blocks))
            return np.concatenate(self._blocks(ordered_blocks, once, intact))
        if mixed or (count is None and _sorted_by(at.stimulus[rows])):
            raise self._unknown(rows[starts[repeats(block[starts]).argmax()]], "blocks are mixed up")
        return np.concatenate([self._block(stretch) for stretch in np.split(rows, starts[1:])])

    def _block(self, rows: np.ndarray) -> np.ndarray:
        at = self.at
        count = at.counter(rows)
        if count is not None and different(count) == len(rows):
            return rows[np.argsort(count)]
        if at.elapsed is not None and (timed := self._by_onset(rows, at.elapsed[rows])) is not None:
            return timed
        if at.count is None or self._counts_stimuli(counted := rows[~np.isnan(at.count[rows])]):
            return rows
        if not (falls := np.diff(at.count[counted]) < 0).any():
            self._check_ties(counted, repeats(at.count[counted]))
            return rows
        if falls.mean() > 1 / _SHORTEST_STRETCH:
            raise self._unknown(counted[falls.argmax() + 1], "trial numbers repeat, and are out of order")
        raise self._restart(rows, counted[falls.argmax() + 1], "The trial number")

    def _check_ties(self, rows: np.ndarray, again: np.ndarray) -> None:
        """Rows may share a trial number if they are few, or are further attempts at the same stimulus."""
        at = self.at
        attempts = "stimulus" in at.trials and not (again & changes(at.stimulus[rows])).any()
        some_single = (~again & ~np.roll(again, -1)).any()
        if again.sum() > max(0.1 * len(rows), 1) and not (attempts and some_single):
            raise question(
                place(at.trials, rows[again.argmax()]),
                "Different trials of this participant have the same number. If two people share the id, "
                "mend it; if the column counts something else, name the right ones with "
                f"{column_option('trial')} and {column_option('block')}; or, if {_keep()}.",
            )

    def _by_onset(self, rows: np.ndarray, onset: np.ndarray) -> np.ndarray | None:
        """The rows by their times since some start, if these can be the times of successive trials."""
        falls = np.diff(onset) < 0
        if not falls.any() or different(onset) < len(rows) or not np.ptp(onset) > _SHORTEST_TRIAL * len(rows):
            return None
        shuffled = falls.mean() > 1 / _SHORTEST_STRETCH
        if self.trusting or shuffled or _sorted_by(self.at.stimulus[rows]):
            return rows[np.argsort(onset)]
        raise self._restart(rows, rows[falls.argmax() + 1], "The time")

    def _counts_stimuli(self, rows: np.ndarray) -> bool:
        """Whether the counter counts the showings of each stimulus, and agrees with these rows' order."""
        at = self.at
        assert at.count is not None
        cell = joint(changes(at.session[rows], at.block[rows]).cumsum(), at.stimulus[rows])
        steps = _steps_within(cell, at.count[rows])
        return bool(len(steps) and (steps > 0).all() and (steps == 1).mean() >= 0.5)

    def _blocks(self, blocks: list[np.ndarray], once: bool, intact: bool) -> list[np.ndarray]:
        """The blocks in order. Each stood in one piece if `once`, and in order too if `intact`."""
        at = self.at
        for clock in (self.date, at.elapsed):
            if clock is not None and len(blocks) > 1:
                begins, ends = np.array([(clock[rows].min(), clock[rows].max()) for rows in blocks]).T
                places = np.argsort(begins)
                if (ends[places[:-1]] < begins[places[1:]]).all():
                    return [blocks[place] for place in places]
        firsts = np.array([rows[0] for rows in blocks])
        numbers = at.block_number[firsts]
        if np.isnan(numbers).any():
            if not once:
                raise self._unknown(firsts[1], "blocks are mixed up, and their labels are no numbers")
            return blocks
        early = (np.diff(numbers) < 0) & ~changes(at.part[firsts])[1:]
        if early.any() and intact and not self.trusting:
            later, earlier = at.trials["block"].iloc[firsts[early.argmax() :][:2]]
            raise question(
                place(at.trials, firsts[early.argmax() + 1]),
                f"Block {earlier} comes after block {later}. If the blocks were run in the order of their "
                f"numbers, give {option('order', 'columns')}; if the numbers are codes for conditions and "
                f"{_keep()}.",
            )
        return [blocks[place] for place in np.argsort(numbers, kind="stable")]

    def _unknown(self, row: int, cause: str) -> InputError:
        return question(
            place(self.at.trials, row),
            f"This participant's {cause}, so the order of the trials is unknown. Name a column that states "
            f"it, with {column_option('trial')} or {column_option('time')}; or, if {_keep()}.",
        )

    def _restart(self, rows: np.ndarray, row: int, counter: str) -> InputError:
        trials = self.at.trials
        before = rows[: int((rows == row).argmax())]
        steady = trials.iloc[before].nunique() == 1
        moved = trials.iloc[row].astype(STRING) != trials.iloc[before[0]].astype(STRING)
        marks = [name for name in trials.columns[steady & moved] if len(before) > 1 and name[0] != " "]
        name, where = (marks[0], f", where {marks[0]!r} changes") if marks else ("restarts", "")
        return question(
            place(trials, row),
            f"{counter} starts again{where}. If a new block begins there, give "
            f"{column_option('block', name)}; if another person, {column_option('participant', name)}; if "
            f"learning just goes on, {option('order', 'file')}. Use {option('where')} to leave out practice.",
        )
