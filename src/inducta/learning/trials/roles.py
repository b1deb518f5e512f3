"""Which column of a file plays which role in a trial table."""

import re
from collections.abc import Mapping

from inducta.errors import InputError, unknown
from inducta.tables import MISSING, Table, fold
from inducta.tables.cells import distinct, plain

#: Each role, in the order of the trial table, and the other names that its column is known by.
ROLES = {
    "participant": (
        "participant_id",
        "Participant Private ID",
        "subject",
        "subject_id",
        "subject_nr",
        "subj",
        "subj_id",
    ),
    "group": (),
    "session": (),
    "block": ("block_number", "block_nr", "block_no"),
    "mapping": (),
    "set_size": (),
    "trial": ("trial_number", "trial_num", "trial_nr"),
    "stimulus": ("stim",),
    "response": ("key_press", "resp", "choice"),
    "correct_response": ("correct_key", "corr_ans", "correct_answer"),
    "correct": ("accuracy", "is_correct", "corr", "acc"),
    "rt": ("response_time", "reaction_time", "rt_ms", "rt_s", "response_time_ms", "reaction_time_ms"),
    "block_status": (),
}
SCORES = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "correct", "right", "wahr", "vrai", "verdadero"), 1),
    **dict.fromkeys(
        ("0", "false", "f", "no", "n", "incorrect", "wrong", "error", "falsch", "faux", "falso"), 0
    ),
    "-1": -1,
}
# PsychoPy and E-Prime name these after the component that took the response.
_COMPANIONS = {
    ".keys": {"correct": ".corr", "rt": ".rt"},
    ".RESP": {"correct": ".ACC", "rt": ".RT", "correct_response": ".CRESP"},
}
_LOG_COLUMN = re.compile(
    r"trial_index|time_elapsed|trial_type|sender|(Zone|Response) Type|.*\.(keys|RESP|thisN)"
)


class NoTrialsError(InputError):
    """A file holds some other kind of table."""


def check_roles(columns: Mapping[str, str]) -> dict[str, str]:
    """The user's choice of columns, keyed by the roles' own spellings."""
    roles = {fold(role): role for role in ROLES}
    for role in columns:
        if fold(role) not in roles:
            raise InputError(f"--column takes ROLE=NAME. {unknown('role', role, ROLES)}")
    return {roles[fold(role)]: name for role, name in columns.items()}


def logs_screens(table: Table) -> bool:
    """Whether a program wrote this file with rows for other screens among the trials."""
    return any(_LOG_COLUMN.fullmatch(name) for name in table.columns)


def assign(table: Table, chosen: Mapping[str, str]) -> dict[str, str]:
    """The column of each role that the file has: the user's choice, or else one with a usual name."""
    found = {role: column for role, name in chosen.items() if (column := table.find(name))}
    keys = found.get("response") or (None if table.find("response") else _only_component(table))
    usual = {role: [role, *others] for role, others in ROLES.items()}
    if keys:
        usual["response"].insert(0, keys)
        stem, dot, ending = keys.rpartition(".")
        for role, companion in _COMPANIONS.get(dot + ending, {}).items():
            usual[role].insert(0, stem + companion)
    if table.find("ended_on"):
        usual["rt"].append("duration")  # lab.js

    for role, names in usual.items():
        if role not in chosen:
            free = [c for name in names if (c := table.find(name)) and c not in found.values()]
            if role == "correct":
                free.sort(key=lambda column: not _holds_scores(table, column))
            if free:
                found[role] = free[0]

    lacking = {role: name for role, name in chosen.items() if role not in found}
    lacking |= {role: role for role in ("stimulus", "response") if role not in {*found, *chosen}}
    if not {"correct", "correct_response"} & {*found, *chosen}:
        lacking["correct"] = "correct"
    for role, name in lacking.items():
        kind = NoTrialsError if len({"stimulus", "response", "correct"} & set(found)) < 2 else InputError
        raise kind(
            f"{table.name}: {unknown('column', name, table.columns)} "
            f"Name the right one with --column {role}=NAME."
        )
    return found


def _only_component(table: Table) -> str | None:
    """The keys of the one component that is scored. PsychoPy repeats them as <loop>.<component>.keys."""
    columns = set(table.columns)
    scored = [
        name
        for name in columns
        for ending, companions in _COMPANIONS.items()
        if name.endswith(ending) and name.removesuffix(ending) + companions["correct"] in columns
    ]
    own = [name for name in scored if name.partition(".")[2] not in scored]
    return own[0] if len(own) == 1 else None


def _holds_scores(table: Table, column: str) -> bool:
    values = {plain(text).lower() for text in distinct(table.columns[column])} - MISSING
    return bool(values) and values <= SCORES.keys()
