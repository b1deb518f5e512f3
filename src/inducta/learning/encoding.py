"""A trial table as the arrays that compiled learners read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing
from inducta.learning.layout import Layout, row_error
from inducta.learning.task import Task
from inducta.learning.trial import BLANK, NONE, blank_trials
from inducta.options import option

# Columns of `Encoded.blocks`: its rows, its set size, and whether its stimuli are new.
BEGIN, END, SIZE, NEW = range(4)


class Encoded(NamedTuple):
    """Trials in order, person by person. Stimuli and responses are indices into each person's own task's."""

    trials: np.ndarray  # with the fields of `trial.BLANK`, and the columns that a learner takes
    options: np.ndarray  # [trial, position]; it has no columns if every response is always on offer
    blocks: np.ndarray  # [block, column]
    people: np.ndarray  # person i has blocks people[i]:people[i + 1]

    @property
    def offsets(self) -> np.ndarray:
        """Person i has trials offsets[i]:offsets[i + 1]."""
        return np.append(self.blocks[:, BEGIN], len(self.trials))[self.people]

    @property
    def block(self) -> np.ndarray:
        """Each trial's block."""
        return np.repeat(np.arange(len(self.blocks)), self.blocks[:, END] - self.blocks[:, BEGIN])

    @property
    def person(self) -> np.ndarray:
        """Each trial's person."""
        return np.repeat(np.arange(len(self.people) - 1), np.diff(self.offsets))

    def with_fields(self, fields: Mapping[str, np.ndarray]) -> "Encoded":
        """A copy in which these fields of the trials are replaced or added."""
        columns = {name: self.trials[name] for name in self.trials.dtype.names or ()} | dict(fields)
        added = {name: column.dtype for name, column in columns.items() if name not in BLANK}
        trials = blank_trials(len(self.trials), added)
        for name, column in columns.items():
            trials[name] = column
        return self._replace(trials=trials)

    def first_trials(self, count: int) -> "Encoded":
        """The start of one person's trials."""
        blocks = self.blocks[self.blocks[:, BEGIN] < count]
        blocks[:, END] = np.minimum(blocks[:, END], count)
        return Encoded(self.trials[:count], self.options[:count], blocks, np.array([0, len(blocks)]))

    def select(self, people: np.ndarray) -> tuple["Encoded", np.ndarray]:
        """These people's part, and its rows."""
        rows, blocks = _runs(self.offsets, people), self.blocks[_runs(self.people, people)]
        lengths = blocks[:, END] - blocks[:, BEGIN]
        blocks[:, BEGIN], blocks[:, END] = lengths.cumsum() - lengths, lengths.cumsum()
        starts = np.append(0, np.diff(self.people)[people].cumsum())
        return Encoded(self.trials.take(rows), self.options[rows], blocks, starts), rows


def _runs(offsets: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """``offsets[i]:offsets[i + 1]`` for each chosen i, end to end."""
    lengths = np.diff(offsets)[chosen]
    return np.arange(lengths.sum()) + np.repeat(offsets[chosen] - (lengths.cumsum() - lengths), lengths)


def encode(layout: Layout, tasks: Sequence[Task], of_person: np.ndarray) -> Encoded:
    """The trials, with each person's labels replaced by their places in that person's task."""
    of_row, responses = of_person[layout.person], [task.responses for task in tasks]

    def as_responses(column: str, codes: np.ndarray | None = None) -> np.ndarray:
        codes = layout.key_codes(column) if codes is None else codes
        return _indices(layout, column, codes, layout.keys, responses, of_row)

    trials = blank_trials(len(of_row), {})
    trials["response"], trials["outcome"] = as_responses("response"), layout.feedback
    trials["correct"] = np.where(layout.answered, layout.numbers("correct"), np.nan)
    trials["correct_response"] = as_responses("correct_response", layout.answers)
    trials["stimulus"], sizes = _stimuli(layout, tasks, of_person)
    options = np.array([as_responses(column) for column in layout.option_columns], np.int64)
    options = options.reshape(-1, len(trials)).T.copy()
    _check_options(layout, trials["response"], options)
    if layout.has_outcomes or "forgone" in layout.table:
        other = _other_option(trials["response"], options, np.array(list(map(len, responses)))[of_row])
        _add_forgone(layout, trials, other)
        # A score beside an outcome says which of two options was right.
        implied = np.select(
            [trials["correct"] == 1, trials["correct"] == 0], [trials["response"], other], NONE
        )
        trials["correct_response"] = np.where(
            trials["correct_response"] < 0, implied, trials["correct_response"]
        )
    if tasks[0].states:
        _add_second_stage(layout, trials, tasks[0])

    new = np.array([not task.recurring for task in tasks])[of_row[layout.begin]]
    blocks = np.column_stack([layout.begin, layout.begin + layout.lengths, sizes, new])
    return Encoded(trials, options, blocks.astype(np.int64, order="C"), layout.people.astype(np.int64))


def _indices(
    layout: Layout,
    column: str,
    codes: np.ndarray,
    labels: Sequence[str],
    known: Sequence[Sequence[str]],
    of_row: np.ndarray,
) -> np.ndarray:
    """Codes of `labels` as indices into each row's `known` labels. Case counts only where those need it."""
    places = [
        {label.casefold(): i for i, label in enumerate(own)} | {label: i for i, label in enumerate(own)}
        for own in known
    ]
    pair, pairs = pd.factorize(of_row * (len(labels) + 1) + codes + 1)
    found = []
    for task, code in zip(*np.divmod(pairs, len(labels) + 1), strict=True):
        label = labels[code - 1] if code else ""
        found.append(places[task].get(label, places[task].get(label.casefold(), NONE)))
    indices = np.array(found)[pair]
    if (strange := (indices < 0) & (codes >= 0)).any():
        row = int(strange.argmax())
        advice = (
            f" If it marks a missed trial, give it with {option('missing')}." if column == "response" else ""
        )
        cause = (
            f"the {column} {labels[codes[row]]!r} is not one of the task's ({listing(known[of_row[row]])})."
        )
        raise row_error(layout.table, row, cause + advice)
    return indices


def _stimuli(layout: Layout, tasks: Sequence[Task], of_person: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's stimulus, and each block's set size.

    A task with no mapping, grid or feature need say nothing of particular stimuli. They are then numbered for
    each person, or for each block if they do not recur, so that people and blocks may have their own.
    """
    of_row, shown = of_person[layout.person], set(layout.stimuli)
    recurring, counts, mapped, labelled = np.array(
        [
            (
                task.recurring,
                len(task.stimuli),
                bool(task.mappings),
                bool(task.mappings or task.grid or task.levels_of(task.stimuli).size)
                or (task.recurring and not task.inferred and shown <= set(task.stimuli)),
            )
            for task in tasks
        ]
    ).T[:, of_row]
    scope = np.where(recurring, layout.people[layout.person], layout.block)
    stimulus, seen = layout.ranks(scope)
    if labelled.any():
        codes, known = np.where(labelled, layout.stimulus, NONE), [task.stimuli for task in tasks]
        stimulus = np.where(
            labelled, _indices(layout, "stimulus", codes, layout.stimuli, known, of_row), stimulus
        )
    if (extra := stimulus >= counts).any():
        row = int(extra.argmax())
        raise row_error(
            layout.table, row, f"{seen[scope[row]]} stimuli appear, but the task has {counts[row]}."
        )
    sizes = np.where(mapped, counts, seen[scope])[layout.begin]
    if "set_size" in layout.table:
        stated = pd.to_numeric(layout.table["set_size"].iloc[layout.begin], errors="coerce")
        stated = stated.to_numpy(dtype=float, na_value=np.nan)
        sizes = np.where(stated >= 1, stated, sizes)
    return stimulus, sizes


def _check_options(layout: Layout, response: np.ndarray, options: np.ndarray) -> None:
    if options.shape[1] and (absent := (response >= 0) & (options != response[:, None]).all(axis=1)).any():
        row = int(absent.argmax())
        offered = ", ".join(map(str, layout.table[layout.option_columns].iloc[row].dropna()))
        cause = f"the response {layout.table['response'].iloc[row]} is not among the options ({offered})."
        raise row_error(layout.table, row, f"{cause} It must name the option that was chosen, not its place.")


def _other_option(response: np.ndarray, options: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """Where just two were on offer, the one that was not chosen."""
    if options.shape[1]:
        offered, both = (options >= 0).sum(axis=1), np.maximum(options, 0).sum(axis=1)
        return np.where((offered == 2) & (response >= 0), both - response, NONE)
    return np.where((responses == 2) & (response >= 0), 1 - response, NONE)


def _add_forgone(layout: Layout, trials: np.ndarray, other: np.ndarray) -> None:
    trials["forgone"] = np.where(layout.answered, layout.numbers("forgone"), np.nan)
    shown = ~np.isnan(trials["forgone"])
    if (unclear := shown & (other == NONE)).any():
        cause = "there is a forgone outcome, but not just two options, so it is not known whose it is."
        raise row_error(layout.table, int(unclear.argmax()), cause)
    trials["unchosen"] = np.where(shown, other, NONE)


def _add_second_stage(layout: Layout, trials: np.ndarray, task: Task) -> None:
    """States and second responses. Each state has as many responses as the first stage."""
    if layout.option_columns or "forgone" in layout.table or not layout.has_stages:
        raise InputError(
            "Trials of two stages need `state` and `response_2`, and take no options or `forgone`."
        )
    state = _ranks_within(layout.person, *layout.codes("state"), task.states)
    scope = layout.person * len(task.states) + np.maximum(state, 0)
    second = _ranks_within(scope, *layout.codes("response_2"), task.responses)
    if (count := second.max() + 1) != len(task.responses) and max(count, len(task.responses)) > 2:
        raise InputError(f"A second stage must have as many responses as the first; it has {count}.")
    complete = layout.answered & (state >= 0) & (second >= 0)
    if (
        len(task.states) == len(task.responses) == 2
    ):  # State k is to be the one that response k mostly reaches.
        agreeing = np.where(complete, np.where(state == trials["response"], 1, -1), 0)
        crossed = np.bincount(layout.person, agreeing) < -np.sqrt(np.bincount(layout.person, complete))
        state = np.where(crossed[layout.person], 1 - state, state)
    trials["state"], trials["response_2"] = np.where(complete, state, NONE), np.where(complete, second, NONE)


def _ranks_within(
    scope: np.ndarray, codes: np.ndarray, labels: list[str], known: Sequence[str]
) -> np.ndarray:
    """Indices into the `known` labels if all are among them; otherwise, numbered within each scope."""
    if set(labels) <= set(known):
        return np.array([*map(list(known).index, labels), NONE])[codes]
    ranks = pd.Series(codes).where(codes >= 0).groupby(scope).rank(method="dense")
    return ranks.fillna(0).to_numpy(int) - 1
