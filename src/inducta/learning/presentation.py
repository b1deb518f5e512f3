"""The parts of a task that only people meet: pictures, questions on the instructions, and a bonus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import floor, inf
from typing import Any

from inducta.errors import InputError, unknown

ROLES = ("stimuli", "options")
SHAPES, TEXT = "shapes", "text"

#: "shapes" or "text"; a folder, pattern or list of files to deal out; or each label's own file.
Pictures = str | Sequence[str] | Mapping[str, str]


@dataclass(frozen=True)
class Question:
    """A question on the instructions, with the `answers` to choose from and the one that is `right`."""

    ask: str
    answers: Sequence[str]
    right: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "answers", tuple(self.answers))
        if not self.ask.strip() or not 2 <= len(set(self.answers)) == len(self.answers):
            raise InputError(f"The question {self.ask!r} needs words, and two or more different answers.")
        if self.right not in self.answers:
            raise InputError(f"In the question {self.ask!r}: {unknown('answer', self.right, self.answers)}")


@dataclass(frozen=True)
class Bonus:
    """Money for points: `base` plus `per_point` for each, but not below 0 or above `maximum`."""

    per_point: float
    base: float = 0.0
    maximum: float | None = None

    def __post_init__(self) -> None:
        if not (
            0 < self.per_point < inf and abs(self.base) < inf and (self.maximum is None or self.maximum > 0)
        ):
            raise InputError("A bonus needs a per_point above 0, and its maximum must be above 0 too.")

    def for_points(self, points: float) -> float:
        """The amount, with half a cent rounded up."""
        amount = min(max(self.base + self.per_point * points, 0), self.maximum or inf)
        return floor(round(100 * amount, 6) + 0.5) / 100


def tidy_pictures(pictures: Mapping[str, Any], labels: Mapping[str, Sequence[str]]) -> dict[str, Pictures]:
    """What is shown in each role, as plain values. A table must have a file for each of the role's labels."""
    tidy: dict[str, Pictures] = {}
    for role, given in pictures.items():
        if role not in ROLES:
            raise InputError(f"In pictures: {unknown('key', role, ROLES)}")
        if isinstance(given, Mapping):
            tidy[role] = files = {str(label): str(file) for label, file in given.items()}
            check_covers(f"pictures.{role}", files, labels[role], "label")
        else:
            tidy[role] = list(map(str, given)) if isinstance(given, list | tuple) else str(given)
    return tidy


def check_covers(name: str, table: Mapping[str, Any], labels: Sequence[str], kind: str) -> None:
    """Refuse a table whose keys are not just these labels."""
    for label in table:
        if label not in labels:
            raise InputError(f"In {name}: {unknown(kind, label, labels)}")
    for label in labels:
        if label not in table:
            raise InputError(f"In {name}, the {kind} {label!r} is missing.")
