"""Structures: families of mappings that a learner can come to expect (Braun et al. 2010).

Each function makes a `Structure`. It takes the `grid`, as (rows, columns), and the structure's prior `odds`
against a random mapping. Squares and buttons are numbered row by row, from 1.

Examples
--------
>>> shift((2, 3)).mappings
{'right-shift': (2, 3, 1, 5, 6, 4), 'left-shift': (3, 1, 2, 6, 4, 5)}
>>> list(rotation((3, 3)).mappings)
['rotate-90', 'rotate-180', 'rotate-270']
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations, product
from math import factorial, inf

import numpy as np

from inducta.errors import InputError

RANDOM = "random"
MAX_MAPPINGS = 20_000

# The paper weighs each named structure 2000, against 9! - 5 for the random one.
PAPER_ODDS = 2000 / (factorial(9) - 5)

Grid = tuple[int, int]


@dataclass(frozen=True)
class Structure:
    """A named set of mappings, all equally likely within it.

    Every task also has the structure "random", which holds each mapping that no other lists.

    Attributes
    ----------
    mappings
        For each mapping's name, the right response to each stimulus in turn. Responses are counted from 1.
    odds
        Prior odds of this structure against the random one. The default is the paper's, or more in a task
        so small that its mappings would not be ten times as likely as unlisted ones.
    changes
        In place of `mappings`: the structure is the last block's mapping with about this many changes.

    Examples
    --------
    >>> swaps = Structure("swaps", {"first-two": [2, 1, 3], "last-two": [1, 3, 2]})
    >>> inducta.Task(stimuli="abc", responses="jkl", structures=[swaps]).unlisted
    4
    """

    name: str
    mappings: Mapping[str, Sequence[int]] = field(default_factory=dict, hash=False)
    odds: float = PAPER_ODDS
    changes: int = 0

    def __post_init__(self) -> None:
        if bool(self.mappings) == bool(self.changes) or self.changes < 0:
            raise InputError(f"The structure {self.name!r} needs either mappings or a number of changes.")
        if not 0 < self.odds < inf:
            raise InputError(f"The odds of the structure {self.name!r} must be above 0; got {self.odds}.")
        listed = {name: tuple(int(r) for r in responses) for name, responses in self.mappings.items()}
        if len(set(listed.values())) < len(listed):
            raise InputError(f"The structure {self.name!r} lists the same mapping twice.")
        object.__setattr__(self, "mappings", listed)


def _board(grid: Grid) -> np.ndarray:
    return np.arange(1, grid[0] * grid[1] + 1).reshape(grid)


def _moves(name: str, grid: Grid, boards: Mapping[str, np.ndarray], odds: float) -> Structure:
    """The structure of these rearranged boards, less repeats and those that move nothing."""
    names: dict[tuple[int, ...], str] = {}
    for label, board in boards.items():
        if board.shape == tuple(grid) and (board != _board(grid)).any():
            names.setdefault(tuple(board.flat), label)
    if not names:
        raise InputError(f"The structure {name!r} moves nothing on a {grid[0]}x{grid[1]} grid.")
    return Structure(name, {label: responses for responses, label in names.items()}, odds)


def identity(grid: Grid, odds: float = PAPER_ODDS) -> Structure:
    """Each square goes to the button in its own place."""
    return Structure("identity", {"identity": tuple(_board(grid).flat)}, odds)


def shift(grid: Grid, odds: float = PAPER_ODDS) -> Structure:
    """One step right or left, wrapping round within the row."""
    board = _board(grid)
    return _moves(
        "shift", grid, {"right-shift": np.roll(board, -1, 1), "left-shift": np.roll(board, 1, 1)}, odds
    )


def mirror(grid: Grid, odds: float = PAPER_ODDS) -> Structure:
    """Top and bottom swapped (horizontal-mirror), or left and right (vertical-mirror)."""
    board = _board(grid)
    return _moves("mirror", grid, {"horizontal-mirror": board[::-1], "vertical-mirror": board[:, ::-1]}, odds)


def translation(grid: Grid, odds: float = PAPER_ODDS) -> Structure:
    """Any number of steps down and right, wrapping round: "down-1-right-2" and so on."""
    boards = {
        f"down-{down}-right-{right}": np.roll(_board(grid), (-down, -right), (0, 1))
        for down, right in product(range(grid[0]), range(grid[1]))
    }
    return _moves("translation", grid, boards, odds)


def rotation(grid: Grid, odds: float = PAPER_ODDS) -> Structure:
    """Clockwise turns: "rotate-90", "rotate-180", "rotate-270". Quarter turns need a square grid."""
    return _moves("rotation", grid, {f"rotate-{90 * k}": np.rot90(_board(grid), k) for k in (1, 2, 3)}, odds)


def reflection(grid: Grid, odds: float = PAPER_ODDS) -> Structure:
    """The two mirrors and, on a square grid, "diagonal-mirror" and "antidiagonal-mirror"."""
    board = _board(grid)
    boards = {
        "horizontal-mirror": board[::-1],
        "vertical-mirror": board[:, ::-1],
        "diagonal-mirror": board.T,
        "antidiagonal-mirror": board[::-1, ::-1].T,
    }
    return _moves("reflection", grid, boards, odds)


def _reordered(name: str, grid: Grid, rows: bool, columns: bool, odds: float) -> Structure:
    if factorial(grid[0]) ** rows * factorial(grid[1]) ** columns > MAX_MAPPINGS:
        raise InputError(f"The structure {name!r} has over {MAX_MAPPINGS:,} mappings on this grid.")
    orders = [
        list(permutations(range(size))) if free else [tuple(range(size))]
        for size, free in zip(grid, (rows, columns), strict=True)
    ]
    boards = {}
    for down, across in product(*orders):
        label = f"rows-{''.join(str(i + 1) for i in down)}-columns-{''.join(str(i + 1) for i in across)}"
        boards[label] = _board(grid)[np.ix_(down, across)]
    return _moves(name, grid, boards, odds)


def row_permutation(grid: Grid, odds: float = PAPER_ODDS) -> Structure:
    """The rows in another order: "rows-213-columns-123" and so on."""
    return _reordered("row-permutation", grid, True, False, odds)


def column_permutation(grid: Grid, odds: float = PAPER_ODDS) -> Structure:
    """The columns in another order."""
    return _reordered("column-permutation", grid, False, True, odds)


def row_column_permutation(grid: Grid, odds: float = PAPER_ODDS) -> Structure:
    """The rows, the columns or both in another order."""
    return _reordered("row-column-permutation", grid, True, True, odds)


def few_changes(changes: int = 2, odds: float = PAPER_ODDS) -> Structure:
    """The last block's mapping with a few changes.

    A block of this structure changes exactly `changes` pairs. A learner expects that many on average: a
    mapping's prior falls by a constant factor for each pair that differs.
    """
    return Structure("few-changes", odds=odds, changes=changes)


ON_GRID = {
    build.__name__.replace("_", "-"): build
    for build in (
        identity,
        shift,
        mirror,
        translation,
        rotation,
        reflection,
        row_permutation,
        column_permutation,
        row_column_permutation,
    )
}
