"""A task: stimuli, responses, an environment, the structures among mappings, and each group's blocks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from math import comb, perm
from pathlib import Path
from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.learning import environments
from inducta.learning.environments import Environment, Outcomes
from inducta.learning.presentation import Bonus, Pictures, Question, tidy_pictures
from inducta.learning.structures import (
    PAPER_ODDS,
    RANDOM,
    Grid,
    Structure,
    identity,
    mirror,
    shift,
)
from inducta.learning.taskchecks import check_task, squares_of

FAVOURED = 10  # By default a listed mapping is at least this many times as likely as an unlisted one.


@dataclass(frozen=True)
class Block:
    """One mapping, or one set of payoffs, to be learned.

    Attributes
    ----------
    mapping
        The name of a mapping, or of a structure (such as "random") to draw one from for each participant.
    trials
        A fixed length. Without it the block ends once every stimulus has been answered rightly with no
        error in between.
    set_size
        Show only the first so many stimuli.
    feedback
        If false the block is a test: it goes on from the one before, with its mapping, and shows no outcomes.

    Examples
    --------
    >>> training, test = Block(trials=40), Block(trials=8, feedback=False)
    >>> task = Task(stimuli=["cat", "dog"], responses=["f", "j"], groups={"1": [training, test]})
    >>> [block.trials for block in task.groups["1"]]
    [40, 8]
    """

    mapping: str = RANDOM
    trials: int | None = None
    set_size: int | None = None
    feedback: bool = True


def _as_blocks(blocks: Sequence[Block | str]) -> tuple[Block, ...]:
    """A block may be given as its mapping's name."""
    return tuple(block if isinstance(block, Block) else Block(block) for block in blocks)


@dataclass(frozen=True)
class Task:
    """An experiment in which people learn from feedback which response to give.

    Attributes
    ----------
    stimuli, responses
        Labels. They default to the environment's or, on a `grid` of (rows, columns), to 1, 2, ... row by row.
    groups
        Each group's blocks, as `Block` values or mappings' names. Participants join the groups in turn.
    structures
        What a learner might expect, besides "random".
    other_mappings
        Named mappings that belong to no structure but "random", written as in a `Structure`.
    one_to_one
        Whether no two stimuli share a response.
    initial
        The mapping that a learner takes to have held before the first block.
    recurring
        Whether the stimuli are the same things in every block. If not, nothing carries over.
    max_trials
        Where a block stops if the criterion is not met.
    environment
        What presents the trials and answers the responses; by default the task's mappings.
    features
        For each feature, its level in each stimulus or option: ``{"colour": {"apple": "red", ...}}``.
    pictures, folder
        What people see as "stimuli" and as "options", and the folder in which its files are.
    deadline
        The seconds that people, and learners with a response rule, have for each response.
    practice, questions, bonus
        Blocks that people do first, questions that they must pass, and what they are paid for points.
        Learners meet none of these.
    inferred, notes
        Whether the task was worked out from data, and what was then assumed.

    Examples
    --------
    A board of four squares, with a shift to learn and then a random mapping:

    >>> task = Task(grid=(2, 2), structures=[shift((2, 2))], groups={"1": ["right-shift", "random"]})
    >>> task.stimuli
    ('1', '2', '3', '4')
    >>> task.structure_names
    ['shift', 'random']
    """

    name: str = "task"
    stimuli: Sequence[str] = ()
    responses: Sequence[str] = ()
    grid: Grid | None = None
    groups: Mapping[str, Sequence[Block]] = field(default_factory=lambda: {"1": (Block(),)}, hash=False)
    structures: Sequence[Structure] = ()
    other_mappings: Mapping[str, Sequence[int]] = field(default_factory=dict, hash=False)
    one_to_one: bool = True
    initial: str | None = None
    recurring: bool = True
    max_trials: int = 2_000
    notes: Sequence[str] = field(default=(), compare=False)
    environment: Environment = field(default_factory=environments.mappings)
    features: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, hash=False)
    inferred: bool = field(default=False, compare=False)
    pictures: Mapping[str, Pictures] = field(default_factory=dict, hash=False)
    folder: Path = field(default=Path(), compare=False)
    deadline: float | None = None
    practice: Sequence[Block] = ()
    questions: Sequence[Question] = ()
    bonus: Bonus | None = None

    def __post_init__(self) -> None:
        squares = range(1, squares_of(self.grid) + 1) if self.grid else ()
        tidy = {
            "grid": tuple(self.grid) if self.grid else None,
            "stimuli": tuple(map(str, self.stimuli or squares or self.environment.stimuli or ["1"])),
            "one_to_one": self.one_to_one and self.has_mappings,
            "features": {
                str(name): {str(label): level for label, level in levels.items()}
                for name, levels in (self.features or self.environment.features).items()
            },
            "responses": tuple(map(str, self.responses or squares or self.environment.responses)),
            "structures": tuple(self.structures),
            "practice": _as_blocks(self.practice),
            "questions": tuple(self.questions),
            "other_mappings": {name: tuple(map(int, m)) for name, m in self.other_mappings.items()},
            "groups": {str(name): _as_blocks(blocks) for name, blocks in self.groups.items()},
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        if not self.outcomes and not all(block.feedback for group in self.groups.values() for block in group):
            # The score is then no longer the feedback, so the trials need an outcome.
            object.__setattr__(self, "environment", replace(self.environment, outcome_range=(0, 1)))
        check_task(self)
        labels = {"stimuli": self.stimuli, "options": self.responses}
        object.__setattr__(self, "pictures", tidy_pictures(self.pictures, labels))

    @property
    def has_mappings(self) -> bool:
        """Whether the environment is that of mappings."""
        return self.environment.start is _MAPPINGS.start

    @property
    def outcomes(self) -> Outcomes | None:
        """The range of the outcomes, or None if the feedback is just right or wrong."""
        return self.environment.outcomes

    @property
    def states(self) -> Sequence[str]:
        return self.environment.states

    @property
    def situations(self) -> Sequence[str]:
        """Where a choice is made, and so the rows of a learner's tables: the stimuli, and then the states."""
        return (*self.stimuli, *self.states)

    @property
    def mean_columns(self) -> list[str]:
        """The columns of a trial table that can hold each option's expected outcome."""
        prefixes = [f"mean_{state}" for state in self.states] or ["mean"]
        return [f"{prefix}_{response}" for prefix in prefixes for response in self.responses]

    @cached_property
    def rehearsal(self) -> Task:
        """The practice blocks as a task, with the one group "practice"."""
        return replace(self, groups={"practice": self.practice}, practice=())

    def levels_of(self, labels: Sequence[str]) -> np.ndarray:
        """[label, feature]: the level, from 0 in sorted order, of each feature that all these have."""
        columns = []
        for levels in self.features.values():
            if all(label in levels for label in labels):
                columns.append(np.unique([levels[label] for label in labels], return_inverse=True)[1])
        return np.array(columns, np.int64).reshape(-1, len(labels)).T.copy()

    def as_array(self, names: Sequence[str]) -> np.ndarray:
        """Named mappings as [mapping, stimulus] -> response."""
        return np.array([self.mappings[name] for name in names], np.int64).reshape(-1, len(self.stimuli))

    @staticmethod
    def mapping_names(blocks: Sequence[Block]) -> list[str]:
        """Each block's mapping. One without feedback has that of the block before."""
        names: list[str] = []
        for block in blocks:
            names.append(block.mapping if block.feedback or not names else names[-1])
        return names

    def odds_of(self, structure: Structure) -> float:
        """A structure's prior odds against "random". The paper's are raised where mappings are few."""
        if structure.odds != PAPER_ODDS or not self.unlisted:
            return structure.odds
        members = len(structure.mappings) or comb(len(self.stimuli), structure.changes)
        return max(PAPER_ODDS, FAVOURED * members / self.unlisted)

    @cached_property
    def mappings(self) -> dict[str, tuple[int, ...]]:
        """Every named mapping: for each stimulus, the index in `responses` of the right one."""
        found: dict[str, tuple[int, ...]] = {}
        for listed in [*(structure.mappings for structure in self.structures), self.other_mappings]:
            for name, responses in listed.items():
                indices = tuple(response - 1 for response in responses)
                if found.setdefault(name, indices) != indices:
                    raise InputError(f"Two different mappings are both named {name!r}.")
        return found

    @property
    def initial_responses(self) -> np.ndarray:
        """The `initial` mapping as response indices, or -1 throughout."""
        return np.array(
            self.mappings[self.initial] if self.initial else [-1] * len(self.situations), np.int64
        )

    @property
    def structure_names(self) -> list[str]:
        return [*(structure.name for structure in self.structures), RANDOM]

    @cached_property
    def unlisted(self) -> int:
        """How many mappings the random structure holds."""
        stimuli, responses = len(self.stimuli), len(self.responses)
        listed = {tuple(m) for structure in self.structures for m in structure.mappings.values()}
        return (perm(responses, stimuli) if self.one_to_one else responses**stimuli) - len(listed)

    def structure_of(self, mapping: str) -> str:
        """The first structure that has this name or lists a mapping of this name; otherwise "random"."""
        return next((s.name for s in self.structures if mapping == s.name or mapping in s.mappings), RANDOM)

    def _repr_html_(self) -> str:
        """The groups' blocks, and the first named mappings laid out as the board is."""
        import pandas as pd

        orders = {
            f"group {name}": [block.mapping for block in blocks] for name, blocks in self.groups.items()
        }
        blocks = pd.DataFrame.from_dict(orders, orient="index").rename(columns=lambda i: f"block {i + 1}")
        width = self.grid[1] if self.grid else len(self.stimuli)
        rows = []
        for name, mapping in self.mappings.items():
            lines = np.array(self.responses)[list(mapping)].reshape(-1, width)
            rows.append((name, self.structure_of(name), " / ".join(" ".join(line) for line in lines)))
        mappings = pd.DataFrame(rows, columns=["mapping", "structure", "responses, row by row"])
        return blocks.fillna("").to_html() + (mappings.to_html(index=False, max_rows=30) if rows else "")

    def to_dict(self, whole: bool = True) -> dict[str, Any]:
        """The task as plain values, fit for JSON. Unless `whole`, one's own environment is only named."""
        environment = self.environment
        if whole and environment.settings is None:
            raise InputError(
                f"A task cannot be stored with {environment.name!r}, an environment of your own."
            )
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        return values | {
            "structures": [asdict(structure) for structure in self.structures],
            "groups": {name: list(map(asdict, blocks)) for name, blocks in self.groups.items()},
            "environment": {"kind": environment.name, **(environment.settings or {})},
            "practice": list(map(asdict, self.practice)),
            "questions": list(map(asdict, self.questions)),
            "bonus": self.bonus and asdict(self.bonus),
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any], environment: Environment | None = None) -> Task:
        """The task of `to_dict`, with its `environment` if that was only named."""
        settings = dict(values.get("environment", {"kind": "mappings"}))
        rebuilt = {
            "structures": [Structure(**structure) for structure in values["structures"]],
            "groups": {name: [Block(**b) for b in blocks] for name, blocks in values["groups"].items()},
            "environment": environment or environments.KINDS[settings.pop("kind")](**settings),
            "practice": [Block(**block) for block in values.get("practice", ())],
            "questions": [Question(**question) for question in values.get("questions", ())],
            "bonus": values.get("bonus") and Bonus(**values["bonus"]),
        }
        return cls(**{**values, **rebuilt})


_MAPPINGS = environments.mappings()


def braun2010() -> Task:
    """The experiment of Braun et al. (2010): a 3x3 board, six mappings, two orders."""
    grid = (3, 3)
    orders = {
        "1": ("right-shift", "left-shift", "horizontal-mirror", "vertical-mirror"),
        "2": ("left-shift", "right-shift", "vertical-mirror", "horizontal-mirror"),
    }
    return Task(
        "braun2010",
        grid=grid,
        structures=(identity(grid), shift(grid), mirror(grid)),
        groups={
            group: [Block(name) for name in ("identity", *order, RANDOM)] for group, order in orders.items()
        },
        initial="identity",
    )
