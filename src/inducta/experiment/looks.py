"""Which picture stands for which label, dealt anew for each participant."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice

from inducta.errors import InputError
from inducta.experiment import shapes
from inducta.experiment.conventions import NOGO, grid_of, has_stimuli, withholds
from inducta.experiment.pictures import Picture
from inducta.learning.presentation import ROLES, SHAPES, TEXT
from inducta.learning.task import Block, Task

#: For "stimuli", "options" and each state's options: label -> picture. Options are in their order on screen.
Set = dict[str, dict[str, str]]
#: A participant's sets, by `set_name`.
Looks = dict[str, Set]


def set_name(task: Task, blocks: Sequence[Block], block: int, practising: bool) -> str:
    """The name of the pictures for a block, from 1. A test keeps those of the block before."""
    block = 1 if task.recurring else block
    while block > 1 and not blocks[block - 1].feedback:
        block -= 1
    return f"practice {block}" if practising else f"block {block}"


def options_in(state: str | None) -> str:
    return "options" if state is None else f"options in {state}"


def labels_in(task: Task, role: str) -> list[str]:
    """What is on screen in a role. Withholding has no button."""
    if role == "stimuli":
        return list(task.stimuli) if has_stimuli(task) else []
    return [label for label in task.responses if not (label == NOGO and withholds(task))]


def is_pictured(task: Task, role: str) -> bool:
    """Unless the task says, shapes stand for labels that describe them, or that an environment made up."""
    labels = labels_in(task, role)
    if role in task.pictures or grid_of(task) or len(labels) < 2:
        return bool(labels) and task.pictures.get(role, TEXT) != TEXT
    if shapes.describe_shapes(_features(task, labels), labels):
        return True
    environment = task.environment
    made_up = environment.stimuli if role == "stimuli" else environment.responses
    return environment.settings is not None and tuple(labels) == tuple(made_up)


def deal(task: Task, pictures: Sequence[Picture], group: str, seed: int) -> Looks:
    """A participant's pictures. The practice has its own, if there are enough."""
    roles = [role for role in ROLES if is_pictured(task, role)]
    if not roles:
        return {}
    dealer, looks = _Dealer(task, pictures, seed), Looks()
    for practising, blocks in ((False, task.groups[group]), (True, task.practice)):
        set_sizes: dict[str, int] = {}
        for number, block in enumerate(blocks, 1):
            name = set_name(task, blocks, number, practising)
            set_sizes[name] = max(set_sizes.get(name, 0), block.set_size or len(task.stimuli))
        looks |= {name: dealer.next_set(roles, size, practising) for name, size in set_sizes.items()}
    return looks


def all_pictures(looks: Looks) -> list[str]:
    """Sorted, so that their order says nothing of their roles."""
    return sorted({file for each in looks.values() for part in each.values() for file in part.values()})


def _features(task: Task, labels: Sequence[str]) -> shapes.Features:
    return {name: levels for name, levels in task.features.items() if all(each in levels for each in labels)}


class _Dealer:
    """Hands out pictures that have not been used. Roles that name the same files draw from one pile."""

    def __init__(self, task: Task, pictures: Sequence[Picture], seed: int) -> None:
        self._task, self._seed, self._rng = task, seed, random.Random(seed)
        self._pictures = {role: [each for each in pictures if each.role == role] for role in ROLES}
        self._used: set[str] = set()
        self._shapes = shapes.distinct(self._rng)
        self._kept: Set = {}

    def next_set(self, roles: Sequence[str], set_size: int, practising: bool) -> Set:
        task, dealt = self._task, Set()
        if "stimuli" in roles:
            counted = task.environment.settings is not None  # One's own may show any stimulus.
            dealt["stimuli"] = self._part(
                "stimuli", task.stimuli[: set_size if counted else None], practising
            )
        for part in map(options_in, (None, *task.states)) if "options" in roles else ():
            if part not in self._kept or not task.has_mappings:  # A mapping's buttons stay as they are.
                files = list(self._part("options", labels_in(task, "options"), practising).items())
                self._kept[part] = dict(self._rng.sample(files, len(files)))
            dealt[part] = self._kept[part]
        return dealt

    def _part(self, role: str, labels: Sequence[str], practising: bool) -> dict[str, str]:
        fixed = self._fixed(role)
        if fixed:
            return {label: fixed[label] for label in labels}
        files = [picture.file for picture in self._pictures[role]]
        drawn = list(islice(self._unused(files) if files else self._shapes, len(labels)))
        if len(drawn) < len(labels) <= len(files) and practising:
            drawn = self._rng.sample(files, len(labels))
        if len(drawn) < len(labels):
            have = f"{len(files)} pictures" if files else f"{shapes.COUNT} {SHAPES}"
            anew = "" if self._task.recurring else " Each block needs new ones, since recurring is false."
            raise InputError(f"The {have} are too few for the task's {role}.{anew}")
        self._used.update(drawn)
        return dict(zip(labels, drawn, strict=True))

    def _fixed(self, role: str) -> dict[str, str]:
        """Pictures that a label has in every block: its own file, or the shape of its features."""
        pictures, labels = self._pictures[role], labels_in(self._task, role)
        if pictures:
            return {picture.label: picture.file for picture in pictures if picture.label is not None}
        features = _features(self._task, labels)
        return shapes.from_features(features, labels, self._seed) if features else {}

    def _unused(self, files: Sequence[str]) -> Iterator[str]:
        return (file for file in self._rng.sample(files, len(files)) if file not in self._used)
