"""Who is who: no two people under one id, and no one person under two."""

import re
from collections.abc import Collection
from pathlib import PurePath
from unicodedata import normalize

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.trials.codes import changes, codes_of, different, joint, repeats, split
from inducta.learning.trials.files import NUMBERED
from inducta.learning.trials.findings import Findings, place, question
from inducta.learning.trials.labels import each
from inducta.learning.trials.positions import Positions
from inducta.learning.trials.roles import ROLES
from inducta.options import column_option, option
from inducta.tables import MISSING, fold
from inducta.tables.cells import plain

# Columns that describe a person, and so have one value for each.
_TRAITS = {"group", "age", "sex", "gender", "handedness", "cohort", "site", "lab", "study", "diagnosis"}
_TRAITS |= {fold(name) for name in ROLES["participant"]} - {"id", "jatosstudyresultid"}
# Columns that divide one person's trials.
_DESIGN = re.compile(
    r"phase|stage|part$|cond|type|task|practi[cs]e|train|test|block|run$|round|game"
    r"|list|loop|rep|level|feedback|reversal|prob|mean|best|context|display|procedure|sender"
    r"|this[A-Z]|^count_|^time_|^live_row|^unused_|^ ",
    re.IGNORECASE,
)
_PLACEHOLDERS = ("0", "99", "999", "test", "participant", "subject", "anonymous", "undefined", "null", "none")
_FEWEST = 5  # Trials that could be a person's.


def spell_ids(trials: pd.DataFrame, findings: Findings) -> pd.Series:
    """The ids. Spellings such as 1 and 1.0, or p1 and P1, are two people only where the trials show it."""
    ids = trials["participant"]
    names = ids.unique().tolist()
    _check_intact(trials, names)
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(normalize("NFKC", plain(name)).casefold(), []).append(name)
    spelled = {name: plain(name) for name in names}
    for group in (group for group in alike.values() if len(group) > 1):
        rows = trials[ids.isin(group)]
        numbers = [codes_of(rows, name) for name in ("session", "block", "trial")]
        if different(*numbers) == different(*numbers, codes_of(rows, "participant")):
            spelled |= dict.fromkeys(group, plain(group[0]))
            findings.assumed("people", f"The ids {group[0]!r} and {group[1]!r} were taken as one person's.")
        elif rows.groupby("source_file", observed=True)["participant"].nunique().max() > 1:
            spelled |= {name: name for name in group}
    return each(ids, spelled.__getitem__)


def _check_intact(trials: pd.DataFrame, names: list[str]) -> None:
    """Refuse ids that a spreadsheet has rounded, and marks for "missing" among numbers."""
    words = [name for name in names if not plain(name).isdecimal()]
    among_numbers = len(words) == 1 < len(names) and "block_status" not in trials
    for name in words:
        if re.fullmatch(r"\d[.,]\d{1,6}E\+\d\d", name):
            cause = (
                "has been rounded by a spreadsheet, so different people may share it. Use the original file"
            )
        elif among_numbers and (name.lower() in MISSING or name.startswith("#")):
            cause = (
                "says that it is missing. Fill it in, or leave such rows out with "
                f"{option('where', {'participant!': name})}"
            )
        else:
            continue
        where = place(trials, (trials["participant"] == name).to_numpy())
        raise InputError(f"{where}: The id {name!r} {cause}, or give {column_option('participant')}.")


def check_nameless(at: Positions, nameless: Collection[str]) -> None:
    """Where the file's name stands for the person, refuse a file that seems to hold several."""
    trials = at.trials
    rows = np.flatnonzero(trials["source_file"].isin(nameless))
    parts = split(rows, at.part)
    others = [name for name in trials.columns if name not in (*ROLES, "source_file", "source_row")]
    codes = {name: codes_of(trials, name) for name in others}
    # A column that has the same few values in every file holds no ids.
    codes = {
        name: code
        for name, code in codes.items()
        if len(parts) < 2 or 2 * different(code[rows]) > different(code[rows], at.part[rows])
    }
    for own in parts:
        for name, code in codes.items():
            if _divides(at, own, code[own], by_stretches=not _DESIGN.search(name)):
                raise question(
                    place(trials, own[(code[own] != code[own[0]]).argmax()]),
                    f"No column is known to name the participant, but {name!r} divides the trials. If it "
                    f"names people, give {column_option('participant', name)}; if blocks, "
                    f"{column_option('block', name)}; if the file is one person's, "
                    f"{column_option('participant', 'source_file')}.",
                )


def check_second_starts(at: Positions) -> None:
    """Refuse numbered blocks that begin a second time in one file and session. The trials are in order."""
    if "block" not in at.trials or not at.doubtful:
        return
    firsts = np.flatnonzero(changes(at.person, at.part, at.session, at.block))
    keys = [at.person, at.part, at.session, at.block, *([] if at.count is None else [at.count])]
    again = repeats(*(key[firsts] for key in keys)) & ~np.isnan(at.block_number[firsts])
    if again.any():
        row = firsts[again.argmax()]
        block, person = at.trials[["block", "participant"]].iloc[row]
        raise question(
            place(at.trials, row),
            f"Block {block} of participant {person} begins a second time. If another person begins here, "
            f"mend the ids or give {column_option('participant', 'restarts')}; if another session, "
            f"{column_option('session')}, or {column_option('session', 'restarts')}; if the numbers are "
            f"codes for conditions, {option('order', 'file')}.",
        )


def _divides(at: Positions, rows: np.ndarray, value: np.ndarray, by_stretches: bool = True) -> bool:
    """Whether these rows' values part them into series that could each be a whole person's."""
    values = different(value)
    if not 1 < values <= len(rows) / 2:
        return False
    block, count = joint(at.session[rows], at.block[rows]), at.counter(rows)
    in_one_piece = changes(value).sum() == values
    if count is None:
        long = np.median(np.bincount(joint(value))) >= _FEWEST
        share_blocks = different(block, value) >= 1.5 * different(block)
        return bool(by_stretches and in_one_piece and long and share_blocks)
    trial = joint(block, count)
    if values > 2 * np.bincount(trial).max():
        return False
    if not in_one_piece or repeats(trial, value).any():  # The counter may count each stimulus's showings.
        trial = joint(trial, at.stimulus[rows])
    return bool(repeats(trial).any() and not repeats(trial, value).any())


def check_namesakes(at: Positions, chosen: Collection[str], findings: Findings) -> None:
    """Refuse an id that seems to be two people's. `chosen` are the roles whose columns the user named."""
    for name in at.trials.columns:
        if fold(name) in _TRAITS and (name == "group" or "participant" not in chosen):
            _check_trait(at, name)
    if at.part.min() < at.part.max():
        _check_shared_ids(at, "participant" in chosen, findings)


def _check_shared_ids(at: Positions, vouched_for: bool, findings: Findings) -> None:
    """Refuse an id in several files of one session, where files often share ids by accident."""
    trials, firsts = at.trials, ~repeats(at.person, at.part)
    files_of, people_in = np.bincount(at.person[firsts]), np.bincount(at.part[firsts])
    if not (several := (files_of > 1).sum()):
        return
    for rows in split(np.flatnonzero(files_of[at.person] > 1), joint(at.person, at.session)):
        entries = rows[~repeats(at.part[rows])]
        names = trials["source_file"].iloc[entries].tolist()
        if len(names) == 1 or at.continues(rows) or any(map(NUMBERED.search, _differing(names))):
            continue
        person = str(trials["participant"].iloc[rows[0]])
        two_studies = (people_in[at.part[entries]] > 1).all()
        never_changed = person.lower() in _PLACEHOLDERS or (len(names) > 2 and (files_of > 0).sum() <= 2)
        two_folders = len({PurePath(name).parent for name in names}) > 1
        unusual = "block" in trials and 2 * several <= (files_of > 0).sum()
        if two_studies or ((never_changed or two_folders or unusual) and not vouched_for):
            raise question(
                place(trials, entries[1]),
                f"Participant {person} is also in {names[0]}, and nothing says that they are one person. If "
                f"they are two, give {column_option('participant', 'source_file+NAME')}, with the ids' "
                f"column as NAME; if they are one, {column_option('session', 'source_file')}, or add a "
                "column named session.",
            )
    text = (
        f"Participants with several files ({several:,}) had them joined, by name where no column states an "
        "order."
    )
    findings.assumed("people", text, several)


def _differing(names: list[str]) -> set[str]:
    """The folders and files that some of these paths have and others lack."""
    parts = [set(PurePath(name).parts) for name in names]
    return set.union(*parts) - set.intersection(*parts)


def _check_trait(at: Positions, name: str) -> None:
    """Refuse an id under which a column that describes people has two values, each with its own trials."""
    trials, value = at.trials, codes_of(at.trials, name)
    visit = joint(at.person, at.session)
    filled = np.flatnonzero(trials[name].notna())
    pairs = filled[~repeats(visit[filled], value[filled])]
    varies = np.bincount(visit[pairs], minlength=visit.max() + 1)[visit[filled]] > 1
    for rows in split(filled[varies], visit) if varies.any() else ():
        one_in_each_file = different(value[rows], at.part[rows]) == different(at.part[rows])
        if (one_in_each_file and not at.continues(rows)) or _divides(at, rows, value[rows]):
            other = int(rows[(value[rows] != value[rows[0]]).argmax()])
            raise question(
                place(trials, other),
                f"Participant {trials['participant'].iloc[other]} is also in {place(trials, int(rows[0]))}, "
                f"with another {name}. If they are two people, give "
                f"{column_option('participant', name + '+NAME')}, with the ids' column as NAME; if they are "
                f"one, {column_option('session', name)}.",
            )
