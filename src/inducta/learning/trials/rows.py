"""The trials of one table, under their roles' names and still mostly as text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from inducta.errors import InputError
from inducta.learning.trials import software
from inducta.learning.trials.files import Origin
from inducta.learning.trials.findings import Findings, question
from inducta.learning.trials.keeping import DEFINITION
from inducta.learning.trials.labels import first_item
from inducta.learning.trials.roles import (
    ROLES,
    SECOND_STAGE,
    assign,
    is_option,
    outcome_word,
    without_currency,
)
from inducta.options import column_option, option
from inducta.record import KEY_COLUMN
from inducta.tables import MISSING, Table
from inducta.tables.cells import (
    TEXT,
    Column,
    among,
    any_contains,
    any_filled,
    changed,
    distinct,
    emptied,
    passing,
    plain,
    repeated,
    texts,
)
from inducta.tables.selecting import meeting

_BLANK = frozenset(("", " ", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "undefined"))
_UNIT = re.compile(r"(?:^|[\W_])(?:(ms|msecs?|milliseconds)|s|secs?|seconds)\W*$", re.IGNORECASE)
#: In place of a column's name: a number that goes up wherever the trial counter starts again.
RESTARTS = "restarts"
#: The start of the names of columns that only the later steps see. No file's names start with a space.
FEATURE = " feature "
POSITION = " position"
#: What stands for one of the user's codes for a miss among times.
CODED_TIME = -999.0


@dataclass
class Request:
    """What the user asked for, and what the tables have shown so far.

    Attributes
    ----------
    labels
        Words that are labels although they often mean "missing": a task's, and those in Inducta's own files.
    roles
        The columns that have played each role.
    nameless
        The tables in which no column names the participant.
    definitions
        What the experiment's exports say of their tasks; the empty text for a table that says nothing.
    rewarded, tasks
        The tables that have outcomes, and the BIDS tasks that gave trials.
    seen, unwanted, screens
        The values that `where` has met, and the counts of rows that it dropped and that were no trials.
    units
        For a table and a role, how many of the units that its column's name states make a second.
    """

    columns: Mapping[str, str]
    where: Mapping[str, Sequence[str]]
    missing: Sequence[str]
    labels: set[str]
    findings: Findings = field(default_factory=Findings)
    roles: dict[str, dict[str, None]] = field(default_factory=dict)
    nameless: set[str] = field(default_factory=set)
    units: dict[tuple[str, str], int] = field(default_factory=dict)
    rewarded: set[str] = field(default_factory=set)
    tasks: set[str] = field(default_factory=set)
    definitions: set[str] = field(default_factory=set)
    seen: dict = field(default_factory=dict)
    unwanted: int = 0
    screens: int = 0


def trial_rows(table: Table, origin: Origin, request: Request) -> pa.Table:
    """The rows that are trials. Times and outcomes are numbers, and all else is text."""
    table = software.from_hbayesdm(table, request.columns, request.findings)
    roles = assign(table, request.columns, {*origin.facts, RESTARTS})
    cells = _cells(table, origin, roles, request)
    if software.is_own_export(table):
        for role in cells.keys() & {"group", "mapping", "stimulus", "response", "correct_response"}:
            request.labels |= set(distinct(cells[role])) - {"", "n/a"}

    facts = {name: repeated(value, len(table.frame)) for name, value in origin.facts.items() if request.where}
    wanted = meeting(table, request.where, facts | cells, request.seen)
    screens = wanted & _not_trials(table, cells, roles["response"][0], wanted, request)
    request.unwanted += int((~wanted).sum())
    request.screens += int(screens.sum())
    wanted &= ~screens
    software.tidy_keys(table, cells, roles["response"][0], request.findings)

    others = _other_columns(table, roles)
    rows = table.frame.index.to_numpy()[wanted]
    if not wanted.all():
        mask = pa.array(wanted)
        cells, others = ({name: part[name].filter(mask) for name in part} for part in (cells, others))
    if len(rows):
        for role, names in roles.items():
            request.roles.setdefault(role, {})["+".join(names)] = None
        stated = set(distinct(table.columns[DEFINITION])) - {"", "n/a"} if DEFINITION in table.columns else ()
        request.definitions |= stated or {""}
        request.rewarded |= {table.label} if "outcome" in roles else set()
        request.tasks |= {origin.facts["task"]} if "task" in origin.facts else set()
    _check_filled(table, cells, rows, request)
    for role in [
        role for role, names in roles.items() if RESTARTS in names and RESTARTS not in table.columns
    ]:
        cells[role] = _restarts(table, role, cells, others, rows)
    for role in cells.keys() & {"rt", "rt_2"}:
        cells[role] = _times(table, cells, role, rows, roles[role][0], request)
    for role in cells.keys() & {"outcome", "forgone"}:
        cells[role] = _outcomes(table, cells[role], rows, roles[role][0], request.missing)
    others = {name: column for name, column in others.items() if any_filled(column)}
    files = pa.DictionaryArray.from_arrays(np.zeros(len(rows), np.int32), repeated(table.label, 1))
    return pa.table(cells | others | {"source_file": files, "source_row": pa.array(rows)})


def _cells(
    table: Table, origin: Origin, roles: Mapping[str, Sequence[str]], request: Request
) -> dict[str, Column]:
    """The cells of each role, from the table's columns or from its name."""
    count = len(table.frame)

    def column(name: str) -> Column:
        return (
            table.columns[name]
            if name in table.columns
            else repeated(origin.facts.get(name, origin.person), count)
        )

    cells = {}
    for role, names in roles.items():
        cells[role] = column(names[0])
        if len(names) > 1:
            parts = [changed(column(name), plain) for name in names]
            joined = pc.binary_join_element_wise(*parts, pa.scalar("/", TEXT))
            cells[role] = emptied(joined, np.all([among(part, *_BLANK) for part in parts], axis=0))
            if role == "stimulus":
                cells |= {FEATURE + name: part for name, part in zip(names, parts, strict=True)}
    for role in origin.facts.keys() & {"session", "block"} - roles.keys() - request.columns.keys():
        cells[role] = column(role)
        request.findings.assumed("roles", f"The {role} was taken from the names of files or sheets.")

    ids = set(distinct(cells["participant"])) - {"", " "} if "participant" in cells else set()
    if len(ids) == 1:  # Some programs write it on one row only.
        cells["participant"] = repeated(ids.pop(), count)
    elif not ids and (joins := _joins(table)):
        raise question(
            f"{table.name}, row {joins[0]}",
            "A header comes again, as where files were joined, and no column names the participant. If "
            f"another person begins there, give {column_option('participant', RESTARTS)}; if not, "
            f"{column_option('participant', 'source_file')}.",
        )
    elif not ids and origin.person:
        cells["participant"] = repeated(origin.person, count)
        request.nameless.add(table.label)
    elif not ids:
        raise question(
            table.label,
            "No column names the participant, and the files' names only number them. If each is another "
            f"person, give {column_option('participant', 'source_file')}; if they are one person's, "
            f"{column_option('participant', 'source_folder')}.",
        )
    return cells


def _joins(table: Table) -> list[int]:
    """The rows at which one file seems to have been put after another. lab.js repeats its header anyway."""
    joins = [each.row for each in table.left_out if each.kind == "header" and each.row is not None]
    if table.part_kind == "stretch" and table.part != "1":
        joins.insert(0, table.frame.index[0] - 1)
    return [] if "ended_on" in table.columns else joins


def _not_trials(
    table: Table, cells: Mapping[str, Column], keys: str, wanted: np.ndarray, request: Request
) -> np.ndarray:
    unseen = np.zeros(len(wanted), bool)
    if "stimulus" in cells:
        unseen = among(cells["stimulus"], *sorted(_BLANK - request.labels))
    if software.logs_screens(table.columns):
        selected = [table.find(name.removesuffix("!").strip()) or "" for name in request.where]
        return unseen | software.other_screens(table, cells, keys, wanted, selected)
    return (
        unseen & passing(cells["response"], lambda text: text.strip().lower() in MISSING)
        if unseen.any()
        else unseen
    )


def _other_columns(table: Table, roles: Mapping[str, Sequence[str]]) -> dict[str, Column]:
    """The columns of no role. One that has a role's name without playing it is renamed."""
    used = {names[0] for role, names in roles.items() if len(names) == 1 and role != "time"}
    reserved = {*ROLES.keys() - set(SECOND_STAGE), *roles}
    return {
        f"unused_{name}" if name in reserved or is_option(name) else name: column
        for name, column in table.columns.items()
        if name not in used
        and name not in ("source_file", "source_row", DEFINITION)
        and not name.startswith(KEY_COLUMN)
    }


def _check_filled(table: Table, cells: Mapping[str, Column], rows: np.ndarray, request: Request) -> None:
    for role in ("participant", "block", "stimulus"):
        blank = {"", " "} if role == "participant" else _BLANK - request.labels
        if role in cells and (absent := among(cells[role], *sorted(blank))).any():
            advice = (
                f"If the word there is a label, give a task ({option('task')}) that lists it"
                if role == "stimulus"
                else "It must stand on every row"
            )
            raise table.error(
                rows[absent][0],
                f"The {role} is missing. {advice}; or use {option('where')} to keep only the trials.",
            )


def _restarts(
    table: Table, role: str, cells: Mapping[str, Column], others: Mapping[str, Column], rows: np.ndarray
) -> Column:
    """Number each person's stretches. One begins at a header, or at a block and trial that have been seen."""
    people = cells["participant"].to_pylist()
    counter = cells.get("trial", others.get("trial_index"))
    if counter is None and "block" in cells:  # Count within each stretch of a block.
        block = cells["block"].to_pandas()
        counter = pa.array(block.groupby((block != block.shift()).cumsum()).cumcount())
    if _joins(table) or table.part_kind == "stretch":
        numbers = [f"{table.part}.{n}".lstrip(".") for n in np.searchsorted(_joins(table), rows) + 1]
    elif counter is None:
        raise InputError(
            f"{table.label}: {column_option(role, RESTARTS)} needs a trial counter: {column_option('trial')}."
        )
    else:
        blocks = cells["block"].to_pylist() if "block" in cells else people
        stretches: dict[str, list[set[tuple[str, str]]]] = {}
        numbers = []
        for person, block, trial in zip(people, blocks, counter.to_pylist(), strict=True):
            own = stretches.setdefault(person, [set()])
            if (block, trial) in own[-1]:
                own.append(set())
            own[-1].add((block, trial))
            numbers.append(str(len(own)))
    return texts(map("{}-{}".format, people, numbers) if role == "participant" else numbers)


def _times(
    table: Table, cells: Mapping[str, Column], role: str, rows: np.ndarray, name: str, request: Request
) -> Column:
    written = changed(cells[role], first_item) if any_contains(cells[role], "[") else cells[role]
    if unit := _UNIT.search(name):
        request.units[table.label, role] = 1000 if unit[1] else 1
    # The user's code for a miss is looked for among the times only if no response has it.
    codes = set(request.missing) - set(map(str.lower, distinct(cells["response"]))) if request.missing else ()
    coded = (
        passing(written, lambda text: plain(text).lower() in codes) if codes else np.zeros(len(rows), bool)
    )
    return pa.array(np.where(coded, CODED_TIME, table.numbers_in(emptied(written, coded), rows, name)))


def _outcomes(table: Table, cells: Column, rows: np.ndarray, name: str, missing: Sequence[str]) -> Column:
    """Outcomes as numbers. A small number is an outcome even where it is the user's code for a miss."""
    codes = {code for code in missing if not re.fullmatch(r"-?\d", code)} | {
        "timeout",
        "miss",
        "missed",
        "too slow",
    }

    def number(text: str) -> str:
        if plain(text).lower() in codes or text.isspace():
            return ""
        text = without_currency(text)
        word = outcome_word(text) if text[:1].isalpha() else None
        return text if word is None else str(word)

    return pa.array(table.numbers_in(changed(cells, number), rows, name))
