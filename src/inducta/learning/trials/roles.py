"""Which column of a table plays which role."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

import pandas as pd

from inducta.errors import InputError, unknown
from inducta.learning.trials.codes import changes, codes_of, different
from inducta.learning.trials.findings import question
from inducta.options import column_option, option
from inducta.tables import MISSING, Table, fold
from inducta.tables.cells import distinct, plain
from inducta.tables.header import bare
from inducta.tables.numbers import parse

#: Each role, in the order of the trial table, and the other names that its column is known by, best first.
_NAMES = {
    "participant": """participant_id Participant_Private_ID subject subject_id subj_id subj subj_idx
        subject_number subject_no subject_num subj_num subj_nr participant_number participant_nr
        participant_no participant_code subject_code sub_id PROLIFIC_PID prolific_id worker_id
        jatosStudyResultId subject_nr ppt pid sub id""",
    "group": "",
    "session": "session_number session_nr session_no session_num sess ses visit day wave timepoint",
    "block": "block_number block_nr block_no block_num block_idx block_index blk game episode",
    "mapping": "",
    "set_size": "",
    "trial": "trial_number trial_num trial_nr trial_no trial_idx trial_n",
    "stimulus": "split_by stim stimulus_id stim_id",
    "option_1": "option_left",
    "option_2": "option_right",
    "response": "key_press resp choice key_pressed",
    "state": "",
    "response_2": "choice_2",
    "outcome": "reward rew feedback",
    "forgone": "foregone forgone_outcome foregone_outcome",
    "correct_response": "correct_key corr_ans correct_answer",
    "correct": "accuracy is_correct corr acc",
    "rt": "response_time reaction_time rt_ms rt_s response_time_ms reaction_time_ms latency",
    "rt_2": "rt_2_ms",
    "block_status": "",
}
ROLES = {role: tuple(names.split()) for role, names in _NAMES.items()}
SECOND_STAGE = ("state", "response_2", "rt_2")
#: What stands in place of a column's name to say that no column plays a role.
NONE = "none"
SCORES = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "correct", "right", "wahr", "vrai", "verdadero"), 1),
    **dict.fromkeys(
        ("0", "false", "f", "no", "n", "incorrect", "wrong", "error", "falsch", "faux", "falso"), 0
    ),
    "-1": -1,
}
_OUTCOME_WORDS = {
    **{word: score for word, score in SCORES.items() if len(word) > 1 and word not in ("right", "-1")},
    **dict.fromkeys(("win", "won", "reward", "rewarded"), 1),
    **dict.fromkeys(("loss", "lose", "lost", "noreward", "unrewarded", "nowin"), 0),
}
_CURRENCY = str.maketrans("", "", "€$£¥")
# PsychoPy and E-Prime name these after the component that took the response.
_COMPANIONS = {
    ".keys": {"correct": ".corr", "rt": ".rt"},
    ".RESP": {"correct": ".ACC", "rt": ".RT", "correct_response": ".CRESP"},
}


class NoTrialsError(InputError):
    """A file holds some other kind of table."""


def is_option(name: object) -> bool:
    return bool(re.fullmatch(r"option_[1-9]\d*", str(name)))


def options_in(names: Collection[str]) -> list[str]:
    """The names option_1, option_2, ... among these, in order."""
    return sorted(filter(is_option, names), key=lambda name: int(name.removeprefix("option_")))


def outcome_word(text: str) -> int | None:
    """1 or 0 for feedback in words, such as "Correct!" or "no reward"."""
    return _OUTCOME_WORDS.get(fold(text))


def without_currency(text: str) -> str:
    return text.translate(_CURRENCY).strip()


def check_roles(columns: Mapping[str, object]) -> dict[str, str]:
    """The user's choice of columns, keyed by the roles' own spellings."""
    checked = {}
    for given, name in columns.items():
        role = _role_named(given) or ("time" if fold(given) == "time" else None)
        if role is None:
            raise InputError(
                f"{option('columns')} takes a role and a column's name. "
                f"{unknown('role', given, [*ROLES, 'time'])}"
            )
        checked[role] = NONE if name is None or name == "" else str(name)
    return checked


def _role_named(name: str) -> str | None:
    if number := re.fullmatch(r"option([1-9]\d*)", fold(name)):
        return f"option_{number[1]}"
    return next((role for role in ROLES if fold(role) == fold(name)), None)


def assign(table: Table, chosen: Mapping[str, str], facts: Collection[str]) -> dict[str, tuple[str, ...]]:
    """The columns of each role: the user's choice, or else one with a usual name.

    The user may join several with "+", and may name `facts` as well as columns.
    """
    found, lacking = {}, {}
    for role, name in chosen.items():
        parts = [name] if table.find(name) else [part.strip() for part in name.split("+")]
        columns = tuple(table.find(part) or (part if part in facts else "") for part in parts)
        if all(columns):
            found[role] = columns
        elif name.lower() != NONE:
            lacking[role] = parts[columns.index("")]

    taken = {columns[0] for columns in found.values() if len(columns) == 1}
    for role, names in _usual_names(table, found).items():
        if names and role not in chosen and (column := _best(table, role, names, taken)):
            found[role] = (column,)
            taken.add(column)
    if not {"state", "response_2"} <= found.keys():
        if chosen.keys() & found.keys() & set(SECOND_STAGE):
            lacking |= {role: role for role in ("state", "response_2") if role not in found}
        found = {role: columns for role, columns in found.items() if role not in SECOND_STAGE}
    _require(table, found, lacking)
    return found


def _require(table: Table, found: Collection[str], lacking: dict[str, str]) -> None:
    if "response" not in found:
        lacking.setdefault("response", "response")
    if not {"correct", "correct_response", "outcome"} & {*found, *lacking}:
        lacking["correct"] = "correct"
    for role, name in lacking.items():
        signs = ("stimulus" in found) + ("response" in found) + ("correct" in found or "outcome" in found)
        advice = f"Name the right one with {column_option(role)}"
        advice += f", or that of the rewards with {column_option('outcome')}." if role == "correct" else "."
        cause = f"{unknown('column', name, table.columns)} {advice}"
        if not table.has_header:
            cause = (
                f"{table.positions()} Use {column_option(role, 'NUMBER')}, and likewise for the other roles."
            )
        raise (NoTrialsError if signs < 2 else InputError)(f"{table.label}: {cause}")


def _usual_names(table: Table, found: Mapping[str, tuple[str, ...]]) -> dict[str, list[str]]:
    usual = {role: list(names) for role, names in _names_among(tuple(table.columns)).items()}
    keys: str | None = None
    if "response" in found:
        keys = found["response"][0]
    elif not table.find("response"):
        keys = _component(table)
    if keys:
        usual["response"].insert(0, keys)
        stem, dot, ending = keys.rpartition(".")
        for role, companion in _COMPANIONS.get(dot + ending, {}).items():
            usual[role].insert(0, stem + companion)
    usual["rt"].append("choice.RT")
    if "ended_on" in table.columns:  # lab.js
        usual["rt"].append("duration")
    if table.encoding and not table.separator:  # In OSWeb's JSON this only counterbalances.
        usual["participant"] = [name for name in usual["participant"] if name != "subject_nr"]
    return usual


@lru_cache(16)
def _names_among(columns: tuple[str, ...]) -> dict[str, list[str]]:
    """The names of each role that these columns may go by. A study's files mostly have the same columns."""
    present = {*map(fold, columns), *map(bare, columns)}
    names = {
        role: [name for name in (role, *others) if fold(name) in present] for role, others in ROLES.items()
    }
    return names | {role: [name] for name in columns if is_option(role := _role_named(name) or "")}


def _component(table: Table) -> str | None:
    """The keys of the one component that is scored, or else of the only one that is used more than twice.

    PsychoPy repeats them as <loop>.<component>.keys.
    """
    keys = [name for name in table.columns if name.endswith(tuple(_COMPANIONS))]
    keys = [name for name in keys if name.partition(".")[2] not in keys]
    scored = [name for name in keys if {name[:-5] + ".corr", name[:-5] + ".ACC"} & table.columns.keys()]
    if not scored and not table.find(*ROLES["response"]):
        scored = [name for name in keys if (table.frame[name] != "").sum() > 2]
    return scored[0] if len(scored) == 1 else None


def _best(table: Table, role: str, names: list[str], taken: Collection[str]) -> str | None:
    """The first free column of one of these names whose cells suit the role."""
    free = list(
        dict.fromkeys(column for name in names if (column := table.find(name)) and column not in taken)
    )
    if role == "participant":
        return next((column for column in free if _holds_people(table, column)), None)
    if role == "session":  # In some tasks a trial is called a day.
        free = [name for name in free if fold(name).startswith("ses") or _in_long_stretches(table, name)]
    if role == "correct" and len(free) > 1:
        free.sort(key=lambda column: not _holds_scores(table, column))
    if role == "outcome":
        free = [column for column in free if _holds_outcomes(table, column)]
        if len(free) > 1 and fold(free[0]) != "outcome" and not _say_the_same(table, free[0], free[1]):
            raise question(
                table.label,
                f"Either {free[0]!r} or {free[1]!r} could be what people were shown. Say which with "
                f"{column_option('outcome')}.",
            )
    return free[0] if free else None


def _values(table: Table, column: str) -> set[str]:
    return {plain(text).strip().lower() for text in distinct(table.columns[column])} - MISSING


def _holds_people(table: Table, column: str) -> bool:
    """Whether a column is filled in; and, if it is just called "id", is not a row's or an item's."""
    if fold(column) != "id":
        return any(text.strip() for text in distinct(table.columns[column]))
    ids = codes_of(table.frame, column)
    if not _values(table, column) or different(ids) > max(len(ids) / 3, 1):
        return False
    block, trial = (
        codes_of(table.frame, table.find(role, *ROLES[role]) or "") for role in ("block", "trial")
    )
    return changes(ids).sum() == different(ids) or different(block, trial) < different(
        block, trial, ids
    ) == len(ids)


def _in_long_stretches(table: Table, column: str) -> bool:
    return bool(changes(codes_of(table.frame, column)).mean() <= 1 / 20)


def _holds_scores(table: Table, column: str) -> bool:
    values = _values(table, column)
    return bool(values) and values <= SCORES.keys()


def _holds_outcomes(table: Table, column: str) -> bool:
    """Whether most of a column's first few values are numbers, or feedback in words."""
    texts = [
        text
        for text in table.columns[column].unique()[:20].to_pylist()
        if text.strip().lower() not in MISSING
    ]
    usable = [
        outcome_word(text) is not None or parse(text, ".") is not None or parse(text, ",") is not None
        for text in map(without_currency, texts)
    ]
    return 2 * sum(usable) >= len(usable) > 0


def _say_the_same(table: Table, first: str, second: str) -> bool:
    """Whether the second column adds nothing to the first: it is constant, or a recoding of it."""
    both = pd.DataFrame({"first": table.frame[first], "second": table.frame[second]}).drop_duplicates()
    return both["first"].is_unique
