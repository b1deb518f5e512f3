"""The trial rows of all files, as one frame."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from inducta.errors import InputError, listing
from inducta.files import PathLike, protect
from inducta.learning.trials.files import Origin, tables_in
from inducta.learning.trials.findings import question
from inducta.learning.trials.roles import NONE, ROLES, NoTrialsError
from inducta.learning.trials.rows import POSITION, Request, trial_rows
from inducta.options import column_option, option
from inducta.strings import STRING
from inducta.tables import Table, fold, read_table
from inducta.tables.cells import TEXT
from inducta.tables.omissions import sentences
from inducta.tables.selecting import check_occurred

TrialSource: TypeAlias = PathLike | Iterable[PathLike] | pd.DataFrame


def gather(source: TrialSource, request: Request, encoding: str | None) -> pd.DataFrame:
    """Read every table, and say in the request's findings what was left out."""
    parts, used, skipped, emptied = [], [], [], []
    notes: dict[tuple[bool, str], list[str]] = {}
    for table, origin in _tables(source, request, encoding):
        try:
            rows = trial_rows(table, origin, request)
        except NoTrialsError as error:
            if not origin.optional:
                raise
            skipped.append((table.label, error))
            continue
        for note in sentences(table.left_out):
            notes.setdefault((True, note), []).append(table.label)
        for note in table.assumptions:
            notes.setdefault((False, note), []).append(table.label)
        if len(rows):
            parts.append(rows)
            used.append(table.name)
        else:
            emptied.append(table.label)

    if not parts and not emptied:
        raise skipped[-1][1] if skipped else InputError(f"{source}: No file holds a table of trials.")
    try:
        check_occurred(request.where, request.seen)
    except InputError as error:
        raise InputError(f"{listing(emptied or [parts[0]['source_file'][0].as_py()], 3)}: {error}") from None
    stated = " and ".join(f"{column}={','.join(values)}" for column, values in request.where.items())
    if not parts:
        raise InputError(f"{listing(emptied, 3)}: No row is a trial{f' with {stated}' if stated else ''}.")
    _report(request, stated, [name for name, _ in skipped] + emptied, notes)
    protect([] if isinstance(source, pd.DataFrame) else used)
    joined = pa.concat_tables(parts, promote_options="permissive")
    joined = joined.combine_chunks() if len(parts) > 1 else joined
    trials = joined.to_pandas(types_mapper={TEXT: STRING}.get)
    _check_alike(trials, request)
    if isinstance(source, pd.DataFrame):
        _restore_origins(trials, source)
        request.rewarded = names = set(trials["source_file"].cat.categories)
        request.nameless = names if request.nameless else set()
    return trials


def _tables(source: TrialSource, request: Request, encoding: str | None) -> Iterator[tuple[Table, Origin]]:
    if isinstance(source, pd.DataFrame):
        named = [name for name in source.index.names if name is not None and name not in source.columns]
        frame = source.reset_index(named) if named else source
        if source.index.nlevels > 1 and source.index.names[0] is None:  # The keys of a concat
            frame = frame.assign(outer_index=source.index.get_level_values(0))
        yield read_table(frame), Origin("1", {"source_file": "1"})
        return
    sources = [source] if isinstance(source, str | os.PathLike) else list(source)
    chosen = [part for name in request.columns.values() if name != NONE for part in name.split("+")]
    by_position = "response" in request.columns and all(map(str.isdecimal, chosen))
    known = [*ROLES, *(name for names in ROLES.values() for name in names)]
    expect = [*request.columns.values(), *chosen, *request.where, *known]
    for table, origin in tables_in(sources, [] if by_position else expect, encoding, request.findings):
        if by_position and not all(map(table.find, chosen)):
            positions = [str(place + 1) for place in range(table.frame.shape[1])]
            if not table.find(*known):  # What was taken for a header is the first trial.
                table = read_table(table.name, encoding=encoding, header=False)
            table = replace(table, frame=table.frame.set_axis(positions, axis=1))
        yield table, origin


def _report(
    request: Request, stated: str, skipped: list[str], notes: dict[tuple[bool, str], list[str]]
) -> None:
    findings = request.findings
    if stated:
        text = f"Only rows with {stated} were kept, which left out {request.unwanted:,}."
        findings.left_out("where", text, request.unwanted)
    if request.screens:
        text = f"Rows without a stimulus or a score ({request.screens:,}) are not trials and were left out."
        findings.left_out("screens", text, request.screens)
    if skipped:
        listed = listing([PurePath(name).name for name in skipped], 10)
        text = f"Files that hold no trials were left out ({len(skipped):,}): {listed}."
        findings.left_out("files", text, len(skipped))
    for (omitted, note), names in notes.items():
        (findings.left_out if omitted else findings.assumed)(
            "format", f"{listing(names, 3)}: {note}", len(names)
        )
    if request.nameless:
        findings.assumed(
            "people", "No column names the participant, so the file's name does.", len(request.nameless)
        )


def report_roles(request: Request) -> None:
    """Say which columns were taken for roles of other names."""
    for role, names in request.roles.items():
        for name in names:
            if role not in request.columns and fold(name) != fold(role):
                request.findings.assumed("roles", f"The column {name!r} was taken as {role}.")


def _check_alike(trials: pd.DataFrame, request: Request) -> None:
    """Refuse files that are of different experiments."""
    if "stimulus" in trials and trials["stimulus"].hasnans:
        raise question(
            str(trials["source_file"][trials["stimulus"].isna()].iloc[0]),
            "This file has no column of stimuli, and others have. Read them apart, or give the columns one "
            "name.",
        )
    if len(request.tasks) > 1 and not any("task" in name.split("+") for name in request.columns.values()):
        tasks = sorted(request.tasks)
        raise question(
            str(trials["source_file"].iloc[0]),
            f"The files are of several tasks: {listing(tasks)}. Choose one, as with "
            f"{option('where', {'task': tasks[0]})}; or, if they are parts of one experiment, give "
            f"{column_option('block', 'task')} or {column_option('session', 'task')}.",
        )


def _restore_origins(trials: pd.DataFrame, frame: pd.DataFrame) -> None:
    """Note each row's position in the frame, and the file and row that it first came from, if it knows."""
    trials[POSITION] = positions = trials["source_row"].to_numpy() - 1
    origins = frame.filter(["source_file", "source_row"]).iloc[positions]
    if (
        origins.shape[1] == 2
        and origins.notna().all(axis=None)
        and pd.api.types.is_numeric_dtype(origins["source_row"])
    ):
        files = origins["source_file"]
        known = files.cat.categories if isinstance(files.dtype, pd.CategoricalDtype) else files.unique()
        trials["source_file"] = pd.Categorical(files.array, known)
        trials["source_row"] = origins["source_row"].to_numpy(int)
