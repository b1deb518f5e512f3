"""Who is who: no two people under one id, and nobody's trials twice."""

import re
from collections.abc import Collection
from pathlib import PurePath

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.trials.codes import anywhere, changes, codes_of, different, joint, split
from inducta.learning.trials.files import NUMBERED
from inducta.learning.trials.findings import Findings, place, question
from inducta.learning.trials.labels import each
from inducta.learning.trials.order import Keys
from inducta.learning.trials.roles import ROLES
from inducta.tables import fold
from inducta.tables.cells import plain

_TRAITS = {
    "group",
    "age",
    "sex",
    "gender",
    "handedness",
    "cohort",
    "site",
    "lab",
    "study",
    "sample",
    "diagnosis",
}
_TRAITS |= {fold(name) for name in ROLES["participant"]} - {"id", "jatosstudyresultid"}
# Columns that divide one person's trials.
_DESIGN = re.compile(
    r"phase|stage|part|cond|type|task|practi[cs]e|train|test|block|run$|round|game"
    r"|list|loop|rep|level|feedback|reversal|prob|mean|best|context|display|procedure|sender"
    r"|this[A-Z]|^count_|^time_|^live_row|^unused_|^ ",
    re.IGNORECASE,
)
_PLACEHOLDERS = ("0", "99", "999", "test", "participant", "subject", "anonymous", "undefined", "null", "none")
_FEWEST = 5  # Trials that could be a person's.
_LONG = 10  # So many trials do not repeat by chance.


def spell_ids(trials: pd.DataFrame, findings: Findings) -> pd.Series:
    """The ids. Spellings such as 1 and 1.0, or p1 and P1, are two people only where the trials show it."""
    ids = trials["participant"]
    names = ids.unique().tolist()
    for name in names:
        if re.fullmatch(r"\d[.,]\d{1,6}E\+\d\d", name):
            raise InputError(
                f"{place(trials, (ids == name).to_numpy())}: The id {name!r} has been rounded by a "
                "spreadsheet, so different people may share it. Use the original file, or --column "
                "participant=NAME."
            )
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(plain(name).casefold(), []).append(name)
    spelled = {name: plain(name) for name in names}
    for group in (group for group in alike.values() if len(group) > 1):
        rows = trials[ids.isin(group)]
        numbered = (
            rows.filter(["session", "block", "trial"])
            .assign(participant=rows["participant"])
            .drop_duplicates()
        )
        stated = numbered.drop(columns="participant")
        if len(stated.columns) and not stated.duplicated().any():
            spelled |= dict.fromkeys(group, plain(group[0]))
            findings.assumed("people", f"The ids {group[0]!r} and {group[1]!r} were taken as one person's.")
        elif rows.groupby("source_file", observed=True)["participant"].nunique().max() > 1:
            spelled |= {name: name for name in group}
    return each(ids, spelled.__getitem__)


def check_nameless(keys: Keys, nameless: Collection[str]) -> None:
    """Where the file's name stands for the person, refuse a file that seems to hold several, or is a copy."""
    trials = keys.trials
    rows = np.flatnonzero(trials["source_file"].isin(nameless))
    parts = split(rows, keys.part)
    others = [name for name in trials.columns if name not in (*ROLES, "source_file", "source_row")]
    codes = {name: codes_of(trials, name) for name in others}
    # A column that has the same few values in every file holds no ids.
    codes = {
        name: code
        for name, code in codes.items()
        if len(parts) < 2 or 2 * different(code[rows]) > different(code[rows], keys.part[rows])
    }
    for own in parts:
        for name, code in codes.items():
            if _divides(keys, own, code[own], by_stretches=not _DESIGN.search(name)):
                raise question(
                    place(trials, int(own[(code[own] != code[own[0]]).argmax()])),
                    f"No column is known to name the participant, but {name!r} divides the trials. If it "
                    f"names people, give --column participant={name}; if blocks, --column block={name}; if "
                    "the file is one person's, --column participant=source_file.",
                )
        if (again := _second_start(keys, own)) is not None:
            raise question(
                place(trials, again),
                "No column names the participant, and the blocks start again here. Give --column "
                "participant=NAME; or participant=restarts if another person begins here; or "
                "participant=source_file if the file is one person's.",
            )
    if len(parts) > 1 and "rt" in trials:
        _check_no_copied_file(trials, parts)


def _second_start(keys: Keys, rows: np.ndarray) -> int | None:
    """The row at which the first numbered block's first trial comes for the second time."""
    if "block" not in keys.trials or np.isnan(keys.block_number[rows]).any():
        return None
    firsts = rows[changes(keys.session[rows], keys.block[rows])]
    same = (keys.session[firsts] == keys.session[rows[0]]) & (keys.block[firsts] == keys.block[rows[0]])
    if keys.count is not None:
        same &= keys.count[firsts] == keys.count[rows[0]]
    return int(firsts[same][1]) if same.sum() > 1 and len(firsts) * 3 <= len(rows) else None


def _divides(keys: Keys, rows: np.ndarray, value: np.ndarray, by_stretches: bool = True) -> bool:
    """Whether these rows' values part them into series that could each be a whole person's."""
    values = different(value)
    if not 1 < values <= len(rows) / 2:
        return False
    where = [keys.session[rows], keys.block[rows]]
    if keys.count is not None and not np.isnan(keys.count[rows]).any():
        where.append(keys.count[rows])
        repeats = np.bincount(joint(*where)).max()
        apart = (
            different(*where, keys.stimulus[rows], value)
            == len(rows)
            > different(*where, keys.stimulus[rows])
        )
        in_one_piece = changes(value).sum() == values and different(*where, value) > different(*where)
        return values <= 2 * repeats and (apart or (in_one_piece and different(*where, value) == len(rows)))
    stretches = changes(value).sum() == values and np.median(np.bincount(joint(value))) >= _FEWEST
    overlapping = different(*where, value) >= 1.5 * different(*where)
    return bool(by_stretches and stretches and overlapping)


def check_namesakes(keys: Keys, chosen: Collection[str], findings: Findings) -> None:
    """Refuse an id that seems to be two people's. `chosen` are the roles whose columns the user named."""
    trials = keys.trials
    for name in trials.columns:
        if fold(name) in _TRAITS and (name == "group" or "participant" not in chosen):
            _check_trait(keys, name)
    if keys.part.min() == keys.part.max():
        return
    firsts = pd.Series(joint(keys.person, keys.part)).drop_duplicates().index.to_numpy()
    files = np.bincount(keys.person[firsts])
    crowded = np.bincount(keys.part[firsts]) > 1
    if not (files > 1).any():
        return
    for rows in split(np.flatnonzero(files[keys.person] > 1), joint(keys.person, keys.session)):
        entries = rows[changes(keys.part[rows])]
        names = trials["source_file"].iloc[entries].unique().tolist()
        if (
            len(names) == 1
            or keys.continues(rows)
            or any(NUMBERED.search(name) for name in _differing(names))
        ):
            continue
        person = str(trials["participant"].iloc[rows[0]])
        reused = person.lower() in _PLACEHOLDERS or (len(names) > 2 and (files > 0).sum() <= 2)
        folders = len({PurePath(name).parent for name in names}) > 1
        if crowded[keys.part[entries]].all() or ((reused or folders) and "participant" not in chosen):
            raise question(
                place(trials, int(entries[1])),
                f"Participant {person} is also in {names[0]}, and nothing says that they are one person. If "
                "they are two, give --column participant=source_file+NAME, with the ids' column as NAME; "
                "if they are one, --column session=source_file, or add a column named session.",
            )
    several = (files > 1).sum()
    findings.assumed("people", f"Participants with several files ({several:,}) had them joined.", several)


def _differing(names: list[str]) -> set[str]:
    """The folders and files that some of these paths have and others lack."""
    parts = [set(PurePath(name).parts) for name in names]
    return set.union(*parts) - set.intersection(*parts)


def _check_trait(keys: Keys, name: str) -> None:
    """Refuse an id under which a column that describes people has two values, each with its own trials."""
    trials, value = keys.trials, codes_of(keys.trials, name)
    visit = joint(keys.person, keys.session)
    filled = np.flatnonzero(trials[name].notna())
    pairs = filled[pd.Series(joint(visit[filled], value[filled])).drop_duplicates().index]
    varies = np.bincount(visit[pairs], minlength=visit.max() + 1)[visit[filled]] > 1
    for rows in split(filled[varies], visit) if varies.any() else ():
        by_file = different(value[rows], keys.part[rows]) == different(
            keys.part[rows]
        ) and not keys.continues(rows)
        if by_file or _divides(keys, rows, value[rows]):
            other = int(rows[(value[rows] != value[rows[0]]).argmax()])
            raise question(
                place(trials, other),
                f"Participant {trials['participant'].iloc[other]} is also in {place(trials, int(rows[0]))}, "
                f"with another {name}. If they are two people, give --column participant={name}+NAME, with "
                f"the ids' column as NAME; if they are one, --column session={name}.",
            )


def _fingerprints(trials: pd.DataFrame) -> np.ndarray:
    content = ["session", "block", "trial", "stimulus", "response", "outcome", "rt"]
    return joint(*(codes_of(trials, name) for name in content if name in trials))


def _check_no_copied_file(trials: pd.DataFrame, parts: list[np.ndarray]) -> None:
    prints, times = _fingerprints(trials), codes_of(trials, "rt")
    seen: dict[bytes, int] = {}
    for rows in parts:
        first = seen.setdefault(prints[rows].tobytes(), rows[0])
        if first != rows[0] and different(times[rows]) >= _LONG:
            raise question(
                place(trials, int(rows[0])),
                f"This file and {trials['source_file'].iloc[first]} hold the same trials, times and all. "
                "Give only one; or, if they really are two people's, --column participant=source_file.",
            )


def check_copies(keys: Keys) -> None:
    """Refuse a person's trials that are there twice, in one file or in several."""
    suspects = keys.doubtful if keys.count is not None else split(np.arange(len(keys.person)), keys.person)
    if not suspects:
        return
    trials = keys.trials
    prints, times = _fingerprints(trials), codes_of(trials, "rt")
    repeated = pd.Series(joint(keys.person, prints)).duplicated().to_numpy()
    enough = anywhere(keys.person, repeated)
    for rows in suspects:
        if (
            enough[rows[0]]
            and (row := _first_copy(keys, rows, prints[rows], times[rows], repeated[rows])) is not None
        ):
            original = rows[(prints[rows] == prints[row]).argmax()]
            raise InputError(
                f"{place(trials, int(original))} and {place(trials, row)} hold the same trials of "
                f"participant {trials['participant'].iloc[row]}, from there on. Keep one copy, so that they "
                "count once."
            )


def _first_copy(
    keys: Keys, rows: np.ndarray, prints: np.ndarray, times: np.ndarray, again: np.ndarray
) -> int | None:
    """The first row of a repeat that chance does not explain."""
    half = len(rows) // 2
    counted, timed = keys.count is not None, different(times) >= min(half, _LONG) > 1
    # The very same row of a file, as when a frame is joined to itself
    if (
        keys.row is not None
        and (same := pd.Series(joint(keys.part[rows], keys.row[rows])).duplicated()).any()
    ):
        return int(rows[same.argmax()])
    # One file's rows in another, or everything twice
    files = split(np.arange(len(rows)), keys.part[rows])
    for first, second in ((a, b) for at, b in enumerate(files) for a in files[:at] if len(b) >= _LONG):
        if np.array_equal(prints[first], prints[second]):
            return int(rows[second[0]])
    if counted and (timed or half >= _LONG) and (np.bincount(joint(prints)) % 2 == 0).all():
        return int(rows[again.argmax()])
    if not timed:
        return None
    # A numbered trial twice in a row, or a stretch whose times all repeat
    if counted and (twice := ~changes(prints)).any():
        return int(rows[twice.argmax()])
    length = _FEWEST if counted else min(max(half, _LONG), 3 * _LONG)
    if again.sum() >= length:
        windows = np.lib.stride_tricks.sliding_window_view(prints, length)
        for start in np.flatnonzero(pd.DataFrame(windows).duplicated()):
            if different(times[start : start + length]) >= 0.8 * length:
                return int(rows[start])
    return None
