"""From files or a frame to a trial table, step by step."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from inducta.errors import InputError, unknown
from inducta.files import PathLike
from inducta.learning.task import Task
from inducta.learning.taskfile import TaskLike, load_task
from inducta.learning.trials import copies, feedback, labels, people, stimuli
from inducta.learning.trials.blocks import check_not_trials, label_blocks
from inducta.learning.trials.frames import arranged, is_trial_table
from inducta.learning.trials.gathering import TrialSource, gather, report_roles
from inducta.learning.trials.keeping import (
    DEFINITION,
    attach_record,
    attach_task,
    attached_task,
    stored_record,
)
from inducta.learning.trials.order import ORDERS, true_order
from inducta.learning.trials.positions import Positions
from inducta.learning.trials.roles import ROLES, check_roles, is_option, options_in
from inducta.learning.trials.rows import POSITION, Request
from inducta.learning.trials.settling import settle
from inducta.learning.trials.summary import summarise
from inducta.options import column_option, option
from inducta.record import Record
from inducta.tables.cells import plain
from inducta.tables.selecting import Where, conditions, listed

_SOURCE = ["source_file", "source_row"]


def read_trials(
    source: TrialSource,
    *,
    columns: Mapping[str, str | None] | None = None,
    where: Where = None,
    missing: object = (),
    min_rt: float | None = None,
    order: str | None = None,
    encoding: str | None = None,
    features: PathLike | pd.DataFrame | None = None,
    outcome_range: Sequence[float] | None = None,
    task: TaskLike | None = None,
) -> pd.DataFrame:
    """Read trials as experiment programs and spreadsheets save them.

    Parameters
    ----------
    source
        A file, several, a folder, a frame, or "collins2012" for the data of Collins & Frank (2012).
    columns
        The file's name for each role, such as ``{"response": "key_resp.at"}``. "A+B" joins columns, and
        "none" says that no column plays the role.
    where
        Keep the rows that have this value, or one of these values, in each named column. A name that ends
        in "!" keeps the other rows.
    missing
        Further codes for "no response", in the response, score or time.
    min_rt
        Drop trials at or below this many seconds.
    order
        "file" or "columns": which to believe, where the rows and the blocks' numbers give different orders.
    encoding
        The encoding of text files, such as "windows-1250".
    features
        A table with a `label` for each stimulus or option, and a column for each feature.
    outcome_range
        The lowest and highest outcome that the task can give. By default, those in the data.
    task
        A task, whose spelling of stimuli, responses and mappings is then used.

    Returns
    -------
    DataFrame
        Each person's trials together and in order: `participant` (text), `block`, `response`, `outcome` or
        `correct` or both, the other roles that the file has, its other columns, `source_file`, `source_row`
        and `inducta_key`. Labels are integers if all are whole numbers, else text. Times are in seconds.
        A miss has NA for `response`. A frame keeps its index. `record_of` says what was assumed or left
        out, and so does ``attrs["notes"]``.

    Raises
    ------
    InputError
        If the trials can be read in two ways. The message names the option that settles it.

    Examples
    --------
    >>> table = pd.DataFrame({"subjID": 7, "trial": [2, 1], "choice": ["f", "j"], "reward": [10, -5]})
    >>> read_trials(table)[["participant", "response", "outcome"]].to_numpy().tolist()
    [['7', 'j', -5.0], ['7', 'f', 10.0]]
    """
    frame = source if isinstance(source, pd.DataFrame) else None
    earlier = Record() if frame is None else stored_record(frame)
    known_task = load_task(task) if task else None
    if known_task is None and frame is not None:
        known_task = attached_task(frame)
    if order not in (None, *ORDERS):
        raise unknown("order", order, ORDERS)
    codes = [plain(text).lower() for text in listed(missing)]
    request = Request(check_roles(columns or {}), conditions(where), codes, _labels_of(known_task))
    again = frame is not None and not request.columns and is_trial_table(frame)
    if frame is not None and again:  # Who, order and blocks are known; only the cells are read again.
        source = frame = arranged(frame)
        request.columns = {"outcome": "outcome" if "outcome" in frame else "none"}

    trials = gather(source, request, encoding)
    known_task = known_task or _stated_task(request)
    _tidy_labels(trials, known_task, request)
    if not again:
        trials = _arrange(trials, order or earlier.options.get("order"), request)
    trials, strays = settle(trials, known_task.responses if known_task else (), request, min_rt)
    report_roles(request)

    record = _record(trials, request, earlier, strays, min_rt=min_rt, order=order, encoding=encoding)
    if again:
        record = replace(
            record,
            roles=earlier.roles,
            options={**record.options, "columns": earlier.options.get("columns", {})},
        )
    record = _described(record, trials, features, outcome_range, encoding)
    index = pd.RangeIndex(len(trials)) if frame is None else frame.index[trials[POSITION]]
    trials = trials[[*_roles_in(trials.columns), *_extras(trials), *_SOURCE]].set_axis(index)
    attach_record(trials, record)
    return attach_task(trials, known_task) if known_task else trials


def as_trials(trials: TrialSource, task: TaskLike | None = None, **options: Any) -> pd.DataFrame:
    """A trial table, from one that may have been shuffled or joined, or from whatever `read_trials` takes.

    A table that is in order already is returned as it is. `options` are those of `read_trials`.
    """
    features, outcome_range = options.pop("features", None), options.pop("outcome_range", None)
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(trials, pd.DataFrame) and not options and is_trial_table(trials):
        table = arranged(trials)
        if features is None and outcome_range is None:
            return table
        record = _described(stored_record(table), table, features, outcome_range)
        return attach_record(table.copy(deep=False), record)
    table = read_trials(trials, task=task, features=features, outcome_range=outcome_range, **options)
    if not table["response"].count():
        name = table["source_file"].iloc[0]
        raise InputError(f"{name}: No trial has a response. Try {column_option('response')}.")
    return table


def _stated_task(request: Request) -> Task | None:
    """The task that every table says it is of, as the experiment's exports do."""
    if not any(request.definitions):
        return None
    if len(request.definitions) > 1:
        request.findings.assumed(
            "task", "The files do not all state the same task, so none was taken from them."
        )
        return None
    try:
        task = Task.from_dict(json.loads(*request.definitions))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"The column {DEFINITION} does not hold a task as it was exported. Export the trials again, or "
            f"give the task with {option('task')}."
        ) from None
    request.labels |= _labels_of(task)
    return task


def _labels_of(task: Task | None) -> set[str]:
    return {*task.stimuli, *task.responses, *task.groups, *task.mappings} if task else set()


def _roles_in(names: Collection[str]) -> list[str]:
    """The roles among these names, in the order of the trial table."""
    roles = [role for role in ROLES if not is_option(role)]
    place = roles.index("response")
    return [role for role in (*roles[:place], *options_in(names), *roles[place:]) if role in names]


def _extras(trials: pd.DataFrame) -> list[str]:
    known = {*ROLES, *_SOURCE, *options_in(trials.columns)}
    return [name for name in trials.columns if name not in known and not name.startswith(" ")]


def _tidy_labels(trials: pd.DataFrame, task: Task | None, request: Request) -> None:
    for name in [*_extras(trials), *({"state", "response_2", "rt_2"} & set(trials) - set(request.roles))]:
        trials[name] = labels.typed(trials[name])
    if "stimulus" in trials:
        trials["stimulus"] = labels.stimuli(trials["stimulus"], task.stimuli if task else ())
        stimuli.warn_of_case(trials["stimulus"], request.findings)
    if "block" in trials:
        trials["block"] = labels.stimuli(trials["block"].fillna("1"), ())
    for role in {"group", "session", "mapping", "block_status"} & set(trials):
        trials[role] = labels.optional(trials[role], request.labels)
    if "session" in trials:
        trials["session"] = labels.sessions(trials["session"])
    if "mapping" in trials:
        trials["mapping"] = labels.mappings(trials["mapping"], task)
    if "group" in trials:
        trials["group"] = labels.groups(trials["group"], list(task.groups) if task else ())
    for role in {"trial", "set_size"} & set(trials):
        trials[role] = labels.counts(trials[role])
    for name in set(trials) - {"response", "outcome", "rt"}:
        if trials[name].isna().all():
            del trials[name]
    trials["participant"] = people.spell_ids(trials, request.findings)


def _arrange(trials: pd.DataFrame, order: str | None, request: Request) -> pd.DataFrame:
    """The steps who, order and blocks. A stimulus that no role names is looked for before and after them."""
    findings, timed = request.findings, "time" in request.roles
    _find_stimulus(trials, stimuli.counted_by, request)
    at = Positions(trials, timed)
    copies.check_people(at)
    if request.nameless:
        people.check_nameless(at, request.nameless)
    people.check_namesakes(at, request.columns, findings)
    if (positions := true_order(at, order, findings)) is not None:
        at = Positions(trials.iloc[positions].reset_index(drop=True), timed)
    copies.check_stretches(at.trials, request.nameless, request.columns)
    if order != "file":
        people.check_second_starts(at)
    if "block" in trials and "block" not in request.columns:
        check_not_trials(at, next(iter(request.roles.get("block", ["block"]))))
    trials = label_blocks(at, at.part, findings)
    _find_stimulus(trials, stimuli.unnamed_stimulus, request)
    return trials


def _find_stimulus(trials: pd.DataFrame, find: Callable[[pd.DataFrame], list[str]], request: Request) -> None:
    settled = "stimulus" in trials or "stimulus" in request.columns or "run_status" in trials
    if not settled and (names := find(trials)):
        stimuli.take_as_stimulus(trials, names)
        request.roles["stimulus"] = {"+".join(names): None}


def _record(
    trials: pd.DataFrame, request: Request, earlier: Record, strays: pd.DataFrame, **options: Any
) -> Record:
    """The record of this reading, added to that of an earlier one if a frame was read again."""
    options = {"columns": request.columns, "where": request.where, "missing": request.missing, **options}
    joined = stimuli.joined_features(trials)
    return replace(
        earlier,
        files=tuple(map(str, trials["source_file"].unique())),
        roles={role: tuple(request.roles[role]) for role in _roles_in(request.roles)},
        people=summarise(trials, pd.concat([earlier.people, strays])),
        options={**earlier.options, **{name: value for name, value in options.items() if value}},
        features=earlier.features if joined is None else joined,
    ).finding(request.findings)


def _described(
    record: Record,
    trials: pd.DataFrame,
    features: PathLike | pd.DataFrame | None,
    outcome_range: Sequence[float] | None,
    encoding: str | None = None,
) -> Record:
    """The record with what the user says of features and outcomes, once it is seen to suit the trials."""
    if features is not None:
        record = replace(record, features=stimuli.read_features(features, trials, encoding))
    limits = record.outcome_range if outcome_range is None else outcome_range
    if limits is not None or "outcome" in trials:
        record = replace(record, outcome_range=feedback.check_range(trials, limits))
    return record
