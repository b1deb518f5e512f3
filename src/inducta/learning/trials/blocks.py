"""Giving each participant's blocks labels of their own, across files and sessions."""

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.trials import labels
from inducta.learning.trials.scoring import place

_SHORTEST_STRETCH = 3  # Blocks that come back in shorter stretches than this have been shuffled.


def check_participants(trials: pd.DataFrame, notes: list[str]) -> None:
    """Refuse ids rounded by a spreadsheet, a person's trials given twice, and two people with one id."""
    ids = trials["participant"]
    rounded = ids.isin([name for name in ids.unique() if labels.is_rounded(name)])
    if rounded.any():
        raise InputError(
            f"{place(trials, rounded)}: The id {ids[rounded.idxmax()]!r} has been rounded by a spreadsheet, "
            "so different people may share it. Use the original file, or --column participant=NAME."
        )
    if trials["source_file"].nunique() == 1:
        return
    seen: dict[tuple[str, bytes], str] = {}
    content = [role for role in ("block", "trial", "stimulus", "response", "rt") if role in trials]
    hashes = pd.util.hash_pandas_object(trials[content], index=False).to_numpy()
    for (person, file), rows in trials.groupby(["participant", "source_file"], sort=False).indices.items():
        first = seen.setdefault((person, hashes[rows].tobytes()), file)
        if first != file and len(rows) >= 10:
            raise InputError(
                f"{first} and {file} hold the same trials of participant {person}. Give only one."
            )
    entries = trials.drop_duplicates(["participant", "source_file"])
    if (again := entries["participant"].duplicated()).any():
        _check_namesakes(entries, again)
        people = entries["participant"][again].nunique()
        notes.append(f"Participants with several files ({people:,}) had them joined in order.")


def _check_namesakes(entries: pd.DataFrame, again: pd.Series) -> None:
    """Refuse an id whose files put it in different groups, or among mostly different people."""
    by_person = entries.groupby("participant")
    doubtful = pd.Series(False, entries.index)
    if "group" in entries:
        doubtful |= by_person["group"].transform("nunique") > 1
    shared = (by_person["source_file"].transform("size") > 1).groupby(entries["source_file"])
    strangers = (shared.transform("mean") < 0.5).groupby(entries["participant"]).transform("any")
    crowds = (shared.transform("size") > 1).groupby(entries["participant"]).transform("all")
    doubtful = again & (doubtful | (strangers & crowds))
    if doubtful.any() and "session" not in entries:
        person = entries["participant"][doubtful.idxmax()]
        first = entries["source_file"][entries["participant"] == person].iloc[0]
        raise InputError(
            f"{place(entries, doubtful)}: Participant {person} is also in {first}, which looks like another "
            "study or group. If they are two people, give them different ids or read the files apart; if "
            "they are one, add a column named session."
        )


def label_blocks(trials: pd.DataFrame, notes: list[str]) -> None:
    """Set `block`. A label that comes back starts a new block, unless the trial counter carries on."""
    if "block" not in trials and "mapping" not in trials:
        trials["block"] = 1
        notes.append("No column names the block, so each participant has one.")
        return
    numbered = "block" in trials
    if not numbered:
        notes.append("No column names the block, so each change of mapping starts one.")
    label = trials["block"].fillna("1") if numbered else trials["mapping"].fillna("")
    label = labels.stimuli(label, ())
    person = pd.factorize(trials["participant"])[0]
    order = np.argsort(person, kind="stable")
    parts = [trials[name] for name in ("source_file", "session") if name in trials and numbered]
    codes = np.column_stack([person, *(pd.factorize(column)[0] for column in (label, *parts))])[order]
    starts = np.flatnonzero(np.r_[True, (codes[1:] != codes[:-1]).any(axis=1)])
    lengths = np.diff(starts, append=len(order))
    counter = trials["trial"].to_numpy(float, na_value=np.nan)[order] if "trial" in trials else order * np.nan

    stretches = pd.DataFrame(codes[starts, :2], columns=["person", "label"])
    again = stretches.duplicated()
    carries_on = (stretches == stretches.shift()).all(axis=1) & (counter[starts] > counter[starts - 1])
    new = again & ~carries_on
    if new.sum() > 2 and np.median(lengths[new]) < _SHORTEST_STRETCH:
        flagged = pd.Series(trials.index == order[starts[new.idxmax()]])
        raise InputError(
            f"{place(trials, flagged)}: This participant's blocks are mixed up with one another. "
            "Put the rows in the order in which the trials were run."
        )
    if numbered and not new.any():
        trials["block"] = label
        return
    if numbered:
        notes.append("Some participants' block labels start again, so blocks were numbered in order.")
    number = (~carries_on).groupby(stretches["person"]).cumsum().to_numpy()
    trials["block"] = np.repeat(number, lengths)[np.argsort(order)]


def check_order(trials: pd.DataFrame, notes: list[str]) -> None:
    if "trial" in trials:
        back = (
            trials.groupby(["participant", "block", "source_file"], sort=False)["trial"].diff().fillna(0) < 0
        )
        if back.any():
            notes.append(
                f"Warning: the trial number goes back at {place(trials, back)}. The rows' order was taken as "
                "the order of the trials; if a new block starts there, give --column block=NAME."
            )
