"""The columns that a formula or `by` names: from a table of people, and as numbers or words."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing, plural, unknown
from inducta.files import PathLike
from inducta.fitting.rowpeople import PARTICIPANT
from inducta.record import KEY_COLUMN, Finding
from inducta.strings import STRING
from inducta.tables import Table, read_table
from inducta.tables.roles import labels, refuse, respelled

TOPIC = "covariates"
BLANK = ("", "na", "n/a", "#n/a", "nan", "<na>", "null", "-", ".")  # but not "none", which may be a drug
MOST_NUMBERS = 4  # among a column's words, before these are taken for slips


def with_covariates(
    trials: pd.DataFrame, people: PathLike | pd.DataFrame | None, names: Sequence[str]
) -> tuple[pd.DataFrame, list[Finding]]:
    """The trials with these columns, without the people who lack a value; and findings that name those."""
    findings: list[Finding] = []
    choices = list(trials.columns.drop(KEY_COLUMN, errors="ignore"))
    if people is not None:
        table = read_table(people, ["participant", *PARTICIPANT, *names])
        trials, choices = _joined(trials, table, names, findings), [*choices, *table.frame.columns]
    for name in names:
        if name not in trials:
            raise unknown("column", name, choices)
        known = (~_blank(trials[name])).groupby(trials["participant"], observed=True).transform("any")
        if not known.any():
            raise InputError(f"No one has a value of {name}.")
        findings += _naming(trials["participant"][~known], f"Left out, for lack of a value of {name}")
        trials = trials[known]
    return trials, findings


def variables(trials: pd.DataFrame, names: Sequence[str], scored: np.ndarray) -> pd.DataFrame:
    """These columns as numbers where they are, and otherwise as words. Each scored row must have them."""
    found = pd.DataFrame(
        {name: _typed(trials[name].reset_index(drop=True)) for name in names}, range(len(trials))
    )
    for name in names:
        if (blank := scored & found[name].isna().to_numpy()).any():
            raise InputError(
                f"The column {name!r} is blank in some rows of participant "
                f"{trials['participant'].iloc[blank.argmax()]}. Fill them in, or leave them out."
            )
    return found


def _blank(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.isna()
    return column.astype(STRING).fillna("").str.strip().str.lower().isin(BLANK)


def _typed(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    if not pd.api.types.is_numeric_dtype(column):
        column = column.astype(STRING).mask(_blank(column))
        words = column.dropna().drop_duplicates()
        try:
            numbers = read_table(words.to_frame("value")).numbers("value", allow_missing=True)
        except InputError:
            numeric = np.isfinite(pd.to_numeric(words.str.replace(",", "."), errors="coerce").astype(float))
            if numeric.sum() > MOST_NUMBERS and not numeric.all():
                slips = listing([repr(word) for word in words[~numeric]], 5)
                raise InputError(
                    f"The column {column.name!r} holds numbers, and also {slips}. Leave a cell blank if its "
                    "value is unknown."
                ) from None
            return column.astype(object)
        if np.isnan(numbers).any() and len(words) <= MOST_NUMBERS:
            return column.astype(object)
        column = column.map(dict(zip(words, numbers, strict=True)))
    numbers = column.astype(float)
    return numbers.astype(int) if (numbers % 1 == 0).all() else numbers


def _joined(
    trials: pd.DataFrame, table: Table, names: Sequence[str], findings: list[Finding]
) -> pd.DataFrame:
    """The trials with those of the columns that the table has, and without the people whom it lacks."""
    wanted = {name: column for name in names if name != "participant" and (column := table.find(name))}
    if not wanted:
        return trials
    ids = table.frame[table.find("participant", *PARTICIPANT, "id") or str(table.text("participant").name)]
    refuse(table, ids == "", str(ids.name), "has no value.")
    theirs, ours = _comparable(ids, trials["participant"].astype(STRING))
    if not (listed := ours.isin(theirs)).any():
        raise table.error(
            None,
            f"None of its participants ({listing(ids.unique().tolist(), 3)}) is among those of the data "
            f"({listing(trials['participant'].astype(STRING).unique().tolist(), 3)}).",
        )
    findings += _naming(ids[~theirs.isin(ours)], f"In {table.name} but not in the data")
    if wanted.keys() - set(trials.columns):
        findings += _naming(trials["participant"][~listed], f"Left out, for not being in {table.name}")
        trials, ours = trials[listed], ours[listed]
    rows = _matching_rows(trials, ours, table, theirs, [name for name in wanted if name not in trials])
    for name, column in wanted.items():
        cells = _cells(table, column).reindex(rows).set_axis(trials.index)
        if name in trials:
            _check_agreement(trials, name, cells, table)
        else:
            trials = trials.assign(**{name: cells})
    return trials


def _cells(table: Table, column: str) -> pd.Series:
    """A column as text, in which numbers have points and no thousands marks, however the file wrote them."""
    cells = table.frame[column].mask(_blank(table.frame[column]), "")
    try:
        numbers = pd.Series(table.numbers(column, allow_missing=True), cells.index)
    except InputError:
        return respelled(cells.str.normalize("NFKC"), [])
    return numbers.map("{:.15g}".format).where(numbers.notna(), cells)


def _comparable(theirs: pd.Series, ours: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Both tables' labels, with sub-01, 01 and 1 made one, unless that would merge any within a table."""

    def loose(cells: pd.Series) -> pd.Series:
        distinct = cells.drop_duplicates()
        plain = labels(distinct).str.replace(r"^(?:sub-|ses-)?0*(.)", r"\1", regex=True)
        return cells.map(dict(zip(distinct, plain, strict=True)))

    loose_theirs, loose_ours = loose(theirs), loose(ours)
    if loose_theirs.nunique() == theirs.nunique() and loose_ours.nunique() == ours.nunique():
        return loose_theirs, loose_ours
    return theirs, ours


def _matching_rows(
    trials: pd.DataFrame, ours: pd.Series, table: Table, theirs: pd.Series, new: Sequence[str]
) -> np.ndarray:
    """Each trial's row of the table, or -1. A person's several rows are told apart by shared columns."""
    facts = {f"={name}": table.text(name) for name in new}
    keys, trial_keys = pd.DataFrame({"participant": theirs, **facts}).drop_duplicates(), {"participant": ours}
    if keys["participant"].duplicated().any():
        for name in trials.columns.drop("participant"):
            if column := table.find(str(name)):
                keys[name], trial_keys[name] = _comparable(
                    table.frame[column], trials[name].astype(STRING).fillna("")
                )
        keys = keys.drop_duplicates()
    if (twice := keys.duplicated(list(trial_keys))).any():
        raise table.error(
            twice.idxmax(),
            "This participant has an earlier row with other values. Give each person one row, or add a "
            "column of the data, such as session, that says which trials a row is for.",
        )
    found = pd.MultiIndex.from_frame(keys[list(trial_keys)]).get_indexer(
        pd.MultiIndex.from_frame(pd.DataFrame(trial_keys))
    )
    return np.where(found < 0, -1, keys.index[found])


def _check_agreement(trials: pd.DataFrame, name: str, cells: pd.Series, table: Table) -> None:
    both = ~(_blank(trials[name]) | _blank(cells))
    ours, theirs = labels(trials[name].astype(STRING).str.normalize("NFKC")[both]), labels(cells[both])
    if (ours != theirs).any():
        person = trials["participant"][both][ours != theirs].iloc[0]
        raise table.error(
            None,
            f"The data have a column {name!r} too, which differs for participant {person}. Rename one.",
        )


def _naming(people: pd.Series, what: str) -> list[Finding]:
    names = people.astype(STRING).unique().tolist()
    text = f"{what}: {plural(len(names), 'participant')} {', '.join(names)}."
    return [Finding("warning", text, TOPIC, len(names))] if names else []
