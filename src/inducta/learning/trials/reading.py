"""From files or a frame to a trial table."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from inducta import progress
from inducta.errors import InputError, listing
from inducta.files import PathLike
from inducta.learning.task import Task
from inducta.learning.taskfile import TaskLike, load_task
from inducta.learning.trials import blocks, labels
from inducta.learning.trials.keeping import attach_record, attach_task, attached_task
from inducta.learning.trials.labels import each
from inducta.learning.trials.roles import ROLES, NoTrialsError, check_roles
from inducta.learning.trials.rows import trial_rows
from inducta.learning.trials.scoring import score
from inducta.learning.trials.sources import list_files
from inducta.record import KEY_COLUMN, Record
from inducta.tables import MISSING, EmptyTableError, read_table
from inducta.tables.cells import plain
from inducta.tables.conditions import Where, conditions, listed

TrialSource: TypeAlias = PathLike | Iterable[PathLike] | pd.DataFrame
_REQUIRED = ("participant", "block", "stimulus", "response", "correct")
_SOURCE = ["source_file", "source_row"]


def read_trials(
    source: TrialSource,
    *,
    columns: Mapping[str, str] | None = None,
    where: Where = None,
    missing: object = (),
    min_rt: float | None = None,
    task: TaskLike | None = None,
) -> pd.DataFrame:
    """Read trials as experiment programs and spreadsheets save them.

    Parameters
    ----------
    source
        A file, several, a folder, a frame, or "collins2012" for the data of Collins & Frank (2012).
    columns
        The file's name for each role, such as ``{"response": "key_resp.keys"}``.
    where
        Keep the rows that have this value, or one of these values, in each named column. A name that ends
        in "!" keeps the other rows.
    missing
        Further codes for "no response", in the response, score or time.
    min_rt
        Drop trials at or below this many seconds.
    task
        A task, whose spelling of stimuli, responses and mappings is then used.

    Returns
    -------
    DataFrame
        The trials in file order: `participant` (text), `block`, `stimulus` and `response` (integers if all
        are whole numbers, else text), `correct` (0 or 1), `rt` in seconds, the file's other columns,
        `source_file` and `source_row`. A miss has NA for `response` and `correct`. ``attrs["notes"]`` says
        what was assumed or left out.
    """
    design = load_task(task) if task else attached_task(source) if isinstance(source, pd.DataFrame) else None
    codes = [plain(text).lower() for text in listed(missing)]
    trials, notes = _gather(source, check_roles(columns or {}), conditions(where), codes)
    _tidy_labels(trials, design)
    blocks.check_participants(trials, notes)
    blocks.label_blocks(trials, notes)
    blocks.check_order(trials, notes)
    score(trials, codes, design.responses if design else (), notes)
    if min_rt is not None:
        trials = _slower_than(trials, min_rt, notes)
    missed = trials["correct"].isna()
    if missed.any():
        notes.append(f"{missed.sum():,} of {len(trials):,} trials were missed (no response).")
        if "rt" in trials:
            trials["rt"] = trials["rt"].mask(missed)
    trials = trials[[*(role for role in ROLES if role in trials), *_extras(trials), *_SOURCE]]
    trials.attrs = {}
    attach_record(trials, Record().assuming(*notes))
    return attach_task(trials, design) if design else trials


def as_trials(trials: TrialSource, task: TaskLike | None = None, **options: Any) -> pd.DataFrame:
    """A trial table: the frame itself if `read_trials` or `simulate` made it, or else `read_trials` of it."""
    if isinstance(trials, pd.DataFrame) and not options and _is_clean(trials):
        return trials
    table = read_trials(trials, task=task, **options)
    if not table["correct"].count():
        raise InputError(f"{table['source_file'][0]}: No trial has a response. Try --column response=NAME.")
    return table


def _is_clean(frame: pd.DataFrame) -> bool:
    if frame.empty or not frame.columns.is_unique or not set(_REQUIRED) <= set(frame.columns):
        return False
    person, correct = frame["participant"], frame["correct"]
    simulated = isinstance(person.dtype, pd.CategoricalDtype) and person.cat.categories.dtype == "str"
    return bool(
        ((simulated and "rt" not in frame) or (person.dtype == "str" and "source_row" in frame))
        and pd.api.types.is_integer_dtype(correct)
        and not any(frame[role].hasnans for role in ("participant", "block", "stimulus"))
        and (correct.isna().to_numpy() == frame["response"].isna().to_numpy()).all()
        and correct.count()
        and 0 <= correct.min() <= correct.max() <= 1
    )


def _gather(
    source: TrialSource,
    columns: Mapping[str, str],
    where: Mapping[str, Sequence[str]],
    missing: Sequence[str],
) -> tuple[pd.DataFrame, list[str]]:
    """The trial rows of every file, as one frame."""
    parts, skipped = [], []
    if isinstance(source, pd.DataFrame):
        table = read_table(source)
        name = table.name
        rows, notes = trial_rows(table, "1", columns, where, missing)
        parts.append(rows)
    else:
        sources = [source] if isinstance(source, str | os.PathLike) else list(source)
        files, notes = list_files(sources), []
        name = ", ".join(map(str, sources[:3]))
        expect = [*columns.values(), *where, *ROLES, *(other for names in ROLES.values() for other in names)]
        with progress.bar("Reading trials" if len(files) > 20 else "", len(files)) as advance:
            for file in files:
                advance(1)
                try:
                    rows, found = trial_rows(file.read(expect), file.participant, columns, where, missing)
                except (NoTrialsError, EmptyTableError) as error:
                    if not file.in_folder:
                        raise
                    skipped.append((file.path, error))
                    continue
                parts.append(rows)
                notes += found if len(rows) else [f"{file.path} has no trials that meet the conditions."]
    if not parts:
        raise skipped[-1][1]
    if skipped:
        names = listing([path.name for path, _ in skipped], 10)
        notes.append(f"Files that hold no trials were left out ({len(skipped):,}): {names}.")
    stated = " and ".join(f"{column}={','.join(values)}" for column, values in where.items())
    if where:
        notes.insert(0, f"Only rows with {stated} were kept.")
    if not any(map(len, parts)):
        raise InputError(f"{name}: No row is a trial{f' with {stated}' if where else ''}.")
    joined = pa.concat_tables(filter(len, parts), promote_options="permissive")
    return joined.combine_chunks().to_pandas() if len(parts) > 1 else joined.to_pandas(), notes


def _extras(trials: pd.DataFrame) -> list[str]:
    return [name for name in trials.columns if name not in (*ROLES, *_SOURCE, "timed_out", KEY_COLUMN)]


def _tidy_labels(trials: pd.DataFrame, task: Task | None) -> None:
    trials["participant"] = each(trials["participant"], plain)
    trials["stimulus"] = labels.stimuli(trials["stimulus"], task.stimuli if task else ())
    for role in {"group", "session", "mapping", "block_status"} & set(trials):
        trials[role] = each(
            trials[role], lambda text: None if text.lower() in MISSING - {"none"} else plain(text)
        )
    if "mapping" in trials:
        trials["mapping"] = labels.mappings(trials["mapping"], task)
    if "group" in trials:
        trials["group"] = labels.groups(trials["group"], list(task.groups) if task else ())
    for role in {"trial", "set_size"} & set(trials):
        trials[role] = labels.integers(each(trials[role], labels.count, "Int64"))
    for name in _extras(trials):
        trials[name] = _typed(trials[name])
    for name in set(trials) - {*_REQUIRED, *_SOURCE, "rt"}:
        if trials[name].isna().all():
            del trials[name]


def _typed(cells: pd.Series) -> pd.Series:
    """A column of no role: numbers if it plainly holds them, and otherwise text."""
    cells = cells.mask(cells.isin(["", "NA", "n/a"]))
    if not cells.str.match(r"[-+]?0[\dxX]|\d{16}").any():
        for kind in (pa.int64(), pa.float64()):
            with suppress(pa.ArrowInvalid):
                return pd.Series(pa.array(cells).cast(kind).to_numpy(zero_copy_only=False), cells.index)
    return cells


def _slower_than(trials: pd.DataFrame, min_rt: float, notes: list[str]) -> pd.DataFrame:
    name = trials["source_file"][0]
    if "rt" not in trials:
        raise InputError(f"{name}: --min-rt needs reaction times. Name their column with --column rt=NAME.")
    fast = trials["rt"] <= min_rt
    if not math.isfinite(min_rt) or (fast | trials["correct"].isna()).all():
        raise InputError(f"{name}: --min-rt {min_rt:g} leaves no trials. It is in seconds.")
    notes.append(f"{fast.sum():,} trials at or below {min_rt:g} s were dropped.")
    return trials[~fast].reset_index(drop=True)
