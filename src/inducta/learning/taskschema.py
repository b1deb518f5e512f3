"""The TOML form of a task."""

import re
import tomllib
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator, validate_call

from inducta.errors import InputError, unknown
from inducta.learning.environments import KINDS, Environment
from inducta.learning.scripts import defined_in
from inducta.learning.structures import ON_GRID, PAPER_ODDS, RANDOM, Structure, few_changes
from inducta.learning.task import MAX_STIMULI, Block, Task, squares_of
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
                raise unknown("key", key, cls.model_fields)
        return given


def _flat(given: Any) -> Any:
    """A mapping may be typed as the rows of its board."""
    rows = isinstance(given, list) and all(isinstance(row, list) for row in given)
    return [label for row in given for label in row] if rows else given


_Mappings = dict[str, Annotated[list[str], BeforeValidator(_flat)]]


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


class _Task(_Entry):
    name: str | None = None
    format: Literal[1] = 1
    grid: tuple[int, int] | None = None
    stimuli: int | list[str] = []
    responses: int | list[str] = []
    one_to_one: bool | None = None
    structures: list[_Structure] = []
    mappings: _Mappings = {}
    blocks: list[_Block] = []
    groups: dict[str, list[_Block]] = {}
    trials: int | None = None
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
        given = _Task.model_validate(tomllib.loads(text))
        environment = _environment(given.environment, path.parent)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"This is not valid TOML: {error}") from None
    except ValidationError as error:
        faults = [
            (".".join(map(str, f["loc"])), f["msg"].removeprefix("Value error, ")) for f in error.errors()
        ]
        raise InputError("; ".join(": ".join(filter(None, fault)) for fault in faults[:5])) from None
    if given.blocks and given.groups:
        raise InputError("Give either `blocks` or `groups`, not both.")
    squares = squares_of(given.grid) if given.grid else 0
    stimuli, responses = _labels(given.stimuli or squares), _labels(given.responses or squares)
    stimuli, responses = stimuli or [*environment.stimuli], responses or [*environment.responses]
    groups = given.groups or {"1": given.blocks or [_Block()]}
    structures = [_structure(entry, given.grid, responses) for entry in given.structures]
    names = [RANDOM, *given.mappings, *(name for s in structures for name in (s.name, *s.mappings))]
    return Task(
        given.name or path.stem,
        stimuli,
        responses,
        given.grid,
        groups={
            name: [
                Block(
                    mapping=_spelt(b.mapping, names),
                    trials=given.trials if b.trials is None else b.trials,
                    set_size=b.set_size,
                    feedback=b.feedback,
                )
                for b in blocks
            ]
            for name, blocks in groups.items()
        },
        structures=structures,
        other_mappings=_numbered(given.mappings, responses),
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
        raise unknown(f"{kind} setting", key, known)
    return validate_call(KINDS[kind])(**settings)


def _labels(given: int | list[str]) -> list[str]:
    if isinstance(given, list):
        return given
    if given > MAX_STIMULI:
        raise InputError(f"{given:,} labels are too many: a task has at most {MAX_STIMULI:,} stimuli.")
    return [str(number) for number in range(1, given + 1)]


def _numbered(mappings: dict[str, list[str]], responses: list[str]) -> dict[str, list[int]]:
    numbers = {label: number for number, label in enumerate(responses, 1)}
    for name, labels in mappings.items():
        for label in labels:
            if label not in numbers:
                raise InputError(f"In the mapping {name!r}: {unknown('response', label, responses)}")
    return {name: [numbers[label] for label in labels] for name, labels in mappings.items()}


def _structure(entry: _Structure, grid: tuple[int, int] | None, responses: list[str]) -> Structure:
    if entry.mappings or entry.changes:
        return Structure(entry.name, _numbered(entry.mappings, responses), entry.odds, entry.changes)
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
