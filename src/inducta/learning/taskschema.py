"""The TOML form of a task."""

import re
import tomllib
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator, validate_call

from inducta.errors import InputError, listing, unknown
from inducta.learning.environments import KINDS, Environment
from inducta.learning.presentation import Bonus, Question, check_covers
from inducta.learning.ready import READY
from inducta.learning.scripts import defined_in
from inducta.learning.structures import ON_GRID, PAPER_ODDS, RANDOM, Structure, few_changes
from inducta.learning.task import Block, Task
from inducta.learning.taskchecks import MAX_STIMULI, squares_of
from inducta.learning.taskerrors import in_plain_words
from inducta.tables.text import decode

MAX_BYTES = 5_000_000


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        """Keys may be in any case and use hyphens; a bare string stands for the entry's first key."""
        if isinstance(given, str):
            return {next(iter(cls.model_fields)): given}
        if isinstance(given, dict):
            given = {key.lower().replace("-", "_"): value for key, value in given.items()}
            for key in given.keys() - cls.model_fields.keys():
                if key in _Task.model_fields and cls is not _Block:
                    raise InputError(f"`{key}` is a key of the task, so it goes above every line in [ ].")
                raise unknown("key", key, cls.model_fields)
        return given


def _flat(given: Any) -> Any:
    """A mapping may be typed as the rows of its board."""
    rows = isinstance(given, list) and all(isinstance(row, list) for row in given)
    return [label for row in given for label in row] if rows else given


_Mappings = dict[str, Annotated[list[str] | dict[str, str], BeforeValidator(_flat)]]


class _Structure(_Entry):
    name: str
    mappings: _Mappings = {}
    odds: float = PAPER_ODDS
    changes: int = 0


class _Block(_Entry):
    mapping: str = "random"
    trials: int | None = None
    set_size: int | None = None
    feedback: bool = True


class _Question(_Entry):
    ask: str
    answers: list[str]
    right: str


class _Bonus(_Entry):
    per_point: float
    base: float = 0.0
    maximum: float | None = None


class _Additions(_Entry):
    """The keys that may also be added to a ready task."""

    name: str | None = None
    format: Literal[1] = 1
    based_on: str | None = None
    trials: int | None = None
    pictures: dict[str, str | list[str] | dict[str, str]] = {}
    deadline: float | None = None
    practice: int | list[_Block] = []
    questions: list[_Question] = []
    bonus: _Bonus | None = None


class _Task(_Additions):
    grid: tuple[int, int] | None = None
    stimuli: int | list[str] = []
    responses: int | list[str] = []
    one_to_one: bool | None = None
    structures: list[_Structure] = []
    mappings: _Mappings = {}
    blocks: list[_Block] = []
    groups: dict[str, list[_Block]] = {}
    initial: str | None = None
    recurring: bool = True
    max_trials: int = Task.max_trials
    environment: str | dict[str, Any] = "mappings"
    features: dict[str, dict[str, int | float | str]] = {}


def parse_task(path: Path) -> Task:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"A task file can have at most {MAX_BYTES:,} bytes.")
    text = "\n".join(decode(path.read_bytes()).replace("\xa0", " ").splitlines())
    try:
        typed = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"This is not valid TOML: {error}") from None
    try:
        given = _Task.model_validate(typed)
    except ValidationError as error:
        raise InputError(in_plain_words(error, typed)) from None
    return _with_additions(_ready(given) if given.based_on else _task(given, path), given, path)


def _ready(given: _Task) -> Task:
    """A ready task, with the file's number of trials in each block."""
    if (name := _spelt(str(given.based_on), list(READY))) not in READY:
        raise unknown("ready task", name, READY)
    if others := sorted(given.model_fields_set - _Additions.model_fields.keys()):
        raise InputError(f"With `based_on`, the ready task settles `{others[0]}`. Leave one of the two out.")
    task = READY[name]()
    groups = {
        group: [block if given.trials is None else replace(block, trials=given.trials) for block in blocks]
        for group, blocks in task.groups.items()
    }
    return replace(task, name=given.name or task.name, groups=groups)


def _with_additions(task: Task, given: _Task, path: Path) -> Task:
    """The task, with what only people meet. A deadline of 0 is none."""
    if isinstance(given.practice, int):
        first = next(iter(task.groups.values()))[0]
        mapping = RANDOM if task.unlisted else first.mapping
        practice = [Block(mapping, given.practice, first.set_size)] if given.practice else []
    else:
        practice = _blocks(given.practice, given.trials, [*task.structure_names, *task.mappings])
    return replace(
        task,
        pictures={**task.pictures, **given.pictures},
        folder=path.absolute().parent,
        deadline=task.deadline if given.deadline is None else given.deadline or None,
        practice=practice,
        questions=[Question(**question.model_dump()) for question in given.questions],
        bonus=Bonus(**given.bonus.model_dump()) if given.bonus else None,
    )


def _blocks(entries: list[_Block], trials: int | None, names: list[str]) -> list[Block]:
    return [
        Block(
            mapping=_spelt(entry.mapping, names),
            trials=trials if entry.trials is None else entry.trials,
            set_size=entry.set_size,
            feedback=entry.feedback,
        )
        for entry in entries
    ]


def _task(given: _Task, path: Path) -> Task:
    environment = _environment(given.environment, path.parent)
    if given.blocks and given.groups:
        raise InputError("Give either `blocks` or `groups`, not both.")
    squares = squares_of(given.grid) if given.grid else 0
    stimuli, responses = _labels(given.stimuli or squares), _labels(given.responses or squares)
    tables = [mapping for mapping in given.mappings.values() if isinstance(mapping, dict)]
    stimuli = stimuli or [*environment.stimuli] or list(tables[0] if tables else ())
    responses = (
        responses or [*environment.responses] or sorted({r for table in tables for r in table.values()})
    )
    groups = given.groups or {"1": given.blocks or [_Block()]}
    structures = [_structure(entry, given.grid, stimuli, responses) for entry in given.structures]
    names = [RANDOM, *given.mappings, *(name for s in structures for name in (s.name, *s.mappings))]
    return Task(
        given.name or path.stem,
        stimuli,
        responses,
        given.grid,
        groups={name: _blocks(entries, given.trials, names) for name, entries in groups.items()},
        structures=structures,
        other_mappings=_numbered(given.mappings, stimuli, responses),
        one_to_one=len(stimuli) <= len(responses) if given.one_to_one is None else given.one_to_one,
        initial=given.initial and _spelt(given.initial, names),
        recurring=given.recurring,
        max_trials=given.max_trials,
        environment=environment,
        features=given.features,
    )


def _environment(given: str | dict[str, Any], folder: Path) -> Environment:
    """A built-in environment with its settings, or the one that a Python file beside the task's defines."""
    typed = {"kind": given} if isinstance(given, str) else given
    settings = {key.lower().replace("-", "_"): value for key, value in typed.items()}
    kind = str(settings.pop("kind", "mappings"))
    if kind.endswith(".py") and not settings:
        return defined_in(folder / kind, Environment)
    if (kind := _spelt(kind, list(KINDS))) not in KINDS:
        raise unknown("kind of environment", kind, KINDS)
    for key in settings.keys() - (known := signature(KINDS[kind]).parameters).keys():
        if key in _Task.model_fields:
            raise InputError(f"`{key}` is a key of the task, so it goes above the line [environment].")
        if kinds := [name for name, make in KINDS.items() if key in signature(make).parameters]:
            raise InputError(f'The environment {kind!r} has no `{key}`. Did you mean kind = "{kinds[0]}"?')
        raise unknown(f"{kind} setting", key, known)
    try:
        return validate_call(KINDS[kind])(**settings)
    except ValidationError as error:
        raise InputError(f"In the environment: {in_plain_words(error, settings)}") from None


def _labels(given: int | list[str]) -> list[str]:
    if isinstance(given, list):
        return given
    if given > MAX_STIMULI:
        raise InputError(f"{given:,} labels are too many: a task has at most {MAX_STIMULI:,} stimuli.")
    return [str(number) for number in range(1, given + 1)]


def _numbered(mappings: _Mappings, stimuli: list[str], responses: list[str]) -> dict[str, list[int]]:
    """Each mapping's responses as numbers. It was typed as a list, or as a table of stimulus = response."""
    numbers, numbered = {label: number for number, label in enumerate(responses, 1)}, {}
    for name, typed in mappings.items():
        if isinstance(typed, dict):
            check_covers(f"the mapping {name!r}", typed, stimuli, "stimulus")
        labels = [typed[stimulus] for stimulus in stimuli] if isinstance(typed, dict) else typed
        if len(labels) != len(stimuli):
            raise InputError(
                f"The mapping {name!r} must give each of the {len(stimuli)} stimuli one of the responses "
                f"{listing(responses)}; it lists {len(labels)}."
            )
        for label in labels:
            if label not in numbers:
                raise InputError(f"In the mapping {name!r}: {unknown('response', label, responses)}")
        numbered[name] = [numbers[label] for label in labels]
    return numbered


def _structure(
    entry: _Structure, grid: tuple[int, int] | None, stimuli: list[str], responses: list[str]
) -> Structure:
    if entry.mappings or entry.changes:
        return Structure(entry.name, _numbered(entry.mappings, stimuli, responses), entry.odds, entry.changes)
    built_in = [*ON_GRID, "few-changes"]
    if (name := _spelt(entry.name, built_in)) not in built_in:
        raise unknown("built-in structure", name, built_in)
    if name == "few-changes":
        return few_changes(odds=entry.odds)
    return ON_GRID[name](grid or (1, len(responses)), entry.odds)


def _spelt(typed: str, names: list[str]) -> str:
    """The name that was meant, whatever its case and spacing."""
    plain = {re.sub(r"[ _]", "-", name.casefold()): name for name in names}
    return typed if typed in names else plain.get(re.sub(r"[ _]", "-", typed.casefold()), typed)
