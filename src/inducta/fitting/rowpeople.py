"""Who is who, in tables whose rows are independent responses."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing
from inducta.options import column_option
from inducta.strings import STRING
from inducta.tables import Table, fold
from inducta.tables.roles import refuse, require, respelled

_PERSON = ("participant", "subject", "subj", "sub", "person", "listener", "respondent", "worker", "ppt", "vp")
_ENDINGS = ("", "_id", "_private_id", "_idx", "_number", "_num", "_no", "_code", "_name")
#: The usual names of the column of participants. OSWeb's `subject_nr` may be shared, so it comes last.
PARTICIPANT = (
    *map("".join, product(_PERSON, _ENDINGS)),
    *("pid", "sid", "prolific_pid", "prolific_id", "jatosStudyResultId"),
    *(f"{name}_nr" for name in _PERSON),
)
_WITHIN_A_PERSON = re.compile(
    r"block|cond|sess|run|round|rep|phase|trial|task|story|treat|type|word|item|stim|talker|speaker|contin"
    r"|correct|urn|day|list|order|context|noise|part$"
)
_COUNTER_OR_CLOCK = re.compile(r"trial(n[a-z]*|index|id)?|round|rt(ms|s)?|.*time(stamp)?|latency")
_FEWEST_TELLING = 5  # So many different judgements do not all come again by chance.


def participants(table: Table, stand_in: str, asked: Sequence[str], notes: list[str]) -> pd.Series:
    """Each row's person. Where no column names them, the table is `stand_in`'s, unless it shows several."""
    if "participant" in table.frame:
        refuse(table, table.frame["participant"].str.strip() == "", "participant", "has no value.")
        return respelled(table.frame["participant"], notes)
    if table.find("id"):
        if table.find("session"):
            choices = (
                f"{column_option('participant', 'id')}, or {column_option('participant', 'session+id')} if "
                "each session has other people"
            )
            raise table.error(None, f"An id may or may not be one person across sessions. Use {choices}.")
        if table.text("id").is_unique:  # it numbers the rows
            require(table, "participant")
        notes.append("The column 'id' was taken as participant.")
        refuse(table, table.text("id") == "", "id", "has no value.")
        return table.text("id")
    if repeats := [item.row for item in table.left_out if item.kind == "header"]:
        raise table.error(
            repeats[0],
            "The header comes again, as in joined files, and no column is 'participant'. Give the files "
            f"one by one, or use {column_option('participant', 'file')} if they are one person's.",
        )
    for name in table.frame.columns.difference([*asked, "response"], sort=False):
        if not _WITHIN_A_PERSON.search(fold(name)) and _divides(table.frame, name, asked):
            raise table.error(
                None,
                f"No column is 'participant', but {name!r} divides the rows as people would. Use "
                f"{column_option('participant', name)}, or {column_option('participant', 'file')} if the "
                "table is one person's.",
            )
    notes.append("No column names the participant, so each table is taken to be one person's.")
    return pd.Series(stand_in, table.frame.index, dtype=STRING)


def _divides(frame: pd.DataFrame, name: str, asked: Sequence[str]) -> bool:
    """Whether a column's values each have a run of rows, or each go with nearly all the questions."""
    codes, values = pd.factorize(frame[name])
    if not 1 < len(values) <= len(frame) / 2 or "" in values:
        return False
    questions = frame.groupby(list(asked)).ngroup().to_numpy() if asked else np.zeros(len(frame), int)
    different = questions.max() + 1
    pairs = len(np.unique(codes * different + questions))
    in_runs = np.count_nonzero(np.diff(codes)) + 1 == len(values)
    crossed = pairs > 0.9 * different * len(values)
    return pairs > len(values) and (in_runs or crossed)  # Otherwise it only names the question.


def check_ids(frames: Sequence[pd.DataFrame], labels: Sequence[str]) -> None:
    """Refuse an id that may stand for two people: in two groups, or in tables of mostly other people."""
    groups = [
        frame[["participant", name]].set_axis(["participant", "group"], axis=1).drop_duplicates()
        for frame in frames
        for name in frame.columns
        if fold(name) == "group"
    ]
    if groups:
        members = pd.concat(groups).query("group != ''").drop_duplicates()
        if len(twice := members["participant"][members["participant"].duplicated()]):
            raise InputError(
                f"{listing(labels, 3)}: Participant {twice.iloc[0]} is in two groups. Use "
                f"{column_option('participant', 'group+NAME')} if these are two people, or "
                f"{column_option('participant')} if they are one."
            )
    people = [set(frame["participant"].unique()) for frame in frames] if len(frames) > 1 else []
    homes: dict[str, int] = {}
    for place, own in enumerate(people):
        for other in {homes.setdefault(name, place) for name in own} - {place}:
            shared = own & people[other]
            if 2 * len(shared) < min(len(own), len(people[other])):
                raise InputError(
                    f"{labels[other]} and {labels[place]} hold mostly different people, but both have "
                    f"{min(shared)}. Use {column_option('participant', 'file+NAME')} if these are two "
                    f"people, or {column_option('participant')} if they are one."
                )


def check_pasted(table: Table) -> None:
    """Refuse a table in which a person's rows all stand twice, where chance cannot be the cause."""
    frame = table.frame
    people = pd.factorize(frame["participant"])[0]
    unrepeated = np.bincount(people, ~frame.duplicated(keep=False))
    if unrepeated.all():
        return
    half = len(frame) // 2
    copied = frame[unrepeated[people] == 0].groupby("participant", sort=False)
    telling = [name for name in frame if name == "response" or _COUNTER_OR_CLOCK.fullmatch(fold(name))]
    least = [_FEWEST_TELLING if name == "response" else 3 for name in telling]
    certain = (copied[telling].nunique() >= least).any(axis=1)
    if len(certain) > 1 and np.array_equal(frame.iloc[:half], frame.iloc[half:]):
        certain[:] = True
    if certain.any():
        raise table.error(
            frame.index[frame.duplicated() & (frame["participant"] == certain.idxmax())][0],
            f"Every row of participant {certain.idxmax()} stands more than once. Delete the copies, or add a "
            "column that numbers the trials if they are real.",
        )


def check_copies(frames: Sequence[pd.DataFrame], labels: Sequence[str], by_id: bool) -> None:
    """Refuse two tables with the same rows: those of one id, or else all of them."""
    seen: dict[tuple[object, bytes], int] = {}
    for place, frame in enumerate(frames):
        rows = frame.drop(columns="participant")
        hashes = pd.util.hash_pandas_object(rows[sorted(rows.columns)], index=False).to_numpy()
        owners = frame.groupby("participant").indices if by_id else {"": np.arange(len(frame))}
        for name, own in owners.items():
            other = seen.setdefault((name, np.sort(hashes[own]).tobytes()), place)
            if other != place and len(own) > 2:
                whose = f" of participant {name}" if by_id else ""
                raise InputError(
                    f"{labels[other]} and {labels[place]} hold the same rows{whose}. Give only one of them, "
                    f"or use {column_option('participant', 'file')} if they are two people's."
                )
