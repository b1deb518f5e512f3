"""The moves of a board, from which `grammar-bayes` builds its programs.

A board holds the numbers from 1, row by row. A move rearranges them, so that each square then holds the
number of its right button.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, pairwise, permutations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inducta.errors import InputError

Ways = Mapping[str, ArrayLike]

#: Up to this many rows or columns, a move may take any of them in any order; beyond, one or two neighbours.
_FEW_LINES = 4
_NUMBERS = ("none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


@dataclass(frozen=True, eq=False)
class Move:
    """A kind of move, such as a shift, and the ways of making it, such as to the left or to the right.

    Parameters
    ----------
    name
        A word or two. `predict` gives the chance that a block's mapping uses the move as ``p_NAME``.
    ways
        For each way, in words, the right button for each square. Buttons are counted from 1, row by row,
        and may be given as a list or as rows. To suit boards of any size, give a function that takes the
        numbered board, as an array, and returns these.
    combines
        Whether it can be one of the two moves of a longer program.

    Examples
    --------
    >>> corners = Move("corners", {"the top corners change places": [[3, 2, 1], [4, 5, 6]]})
    >>> corners.on((2, 3))
    {(2, 1, 0, 3, 4, 5): 'the top corners change places'}
    """

    name: str
    ways: Ways | Callable[[np.ndarray], Ways]
    combines: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip() or not self.ways:
            raise InputError("A move needs a name, and at least one way: Move(name, {words: buttons}).")

    def on(self, grid: tuple[int, int]) -> dict[tuple[int, ...], str]:
        """The words for each different mapping that it makes on this grid, with buttons counted from 0."""
        squares = list(range(1, grid[0] * grid[1] + 1))
        ways = self.ways(np.reshape(squares, grid)) if callable(self.ways) else self.ways
        if not isinstance(ways, Mapping):
            raise InputError(f"The move {self.name!r} needs a dictionary of its ways: {{words: buttons}}.")
        found: dict[tuple[int, ...], str] = {}
        for words, given in ways.items():
            buttons = np.array(given, object)
            if buttons.shape not in (grid, (len(squares),)) or set(buttons.flat) != set(squares):
                raise InputError(
                    f"In the move {self.name!r}, {words!r} must give the {grid[0]}x{grid[1]} squares the "
                    f"buttons 1 to {len(squares)}, each once."
                )
            if list(buttons.flat) != squares:
                found.setdefault(tuple(int(button) - 1 for button in buttons.flat), str(words))
        return found


def column_for(name: str) -> str:
    """The column of `predict` for the move of this name."""
    return "p_" + re.sub(r"[- ]", "_", name)


class _Lines(NamedTuple):
    """The rows or the columns of a board, and the words for them."""

    name: str
    across: str  # what they cross
    forward: str  # along one of them
    backward: str
    transposed: bool

    def view(self, board: np.ndarray) -> np.ndarray:
        """The board with these lines as its rows. The view of that view is the board again."""
        return board.T if self.transposed else board

    def step(self, steps: int, length: int) -> str:
        """So many steps along a line that wraps round, said the shorter way."""
        if steps == 0:
            return "nowhere"
        if 2 * steps <= length:
            return f"{_NUMBERS[steps]} {self.forward}"
        return f"{_NUMBERS[length - steps]} {self.backward}"

    def named(self, chosen: list[int]) -> str:
        """As in "row 2" or "rows 1 and 3"."""
        *others, last = (str(line + 1) for line in chosen)
        return f"{self.name}s {', '.join(others)} and {last}" if others else f"{self.name} {last}"


_ROWS = _Lines("row", "column", "to the right", "to the left", transposed=False)
_COLUMNS = _Lines("column", "row", "down", "up", transposed=True)

_Made = Iterator[tuple[str, np.ndarray]]


def _both_axes(along: Callable[[np.ndarray, _Lines], _Made]) -> Callable[[np.ndarray], Ways]:
    """Make a move that is written for rows apply to columns as well."""

    def ways(board: np.ndarray) -> Ways:
        return {
            words: lines.view(moved)
            for lines in (_ROWS, _COLUMNS)
            for words, moved in along(lines.view(board), lines)
        }

    return ways


def _some_but_not_all(count: int) -> list[list[int]]:
    sizes = range(1, count if count <= _FEW_LINES else 2)
    return [list(chosen) for size in sizes for chosen in combinations(range(count), size)]


def _shifts(board: np.ndarray, lines: _Lines) -> _Made:
    length = board.shape[1]
    for steps in range(1, length):
        words = f"every square moves {lines.step(steps, length)}"
        yield f"the two {lines.across}s change places" if length == 2 else words, np.roll(board, -steps, 1)


def _mirrors(board: np.ndarray) -> Ways:
    return {"left and right are mirrored": board[:, ::-1], "top and bottom are mirrored": board[::-1]}


def _reorderings(board: np.ndarray, lines: _Lines) -> _Made:
    """The orders of the lines that are neither a shift nor a mirror."""
    usual = tuple(range(len(board)))
    taken = {usual[::-1], *(usual[steps:] + usual[:steps] for steps in usual)}
    few, orders = len(board) <= _FEW_LINES, {}
    for first, second in combinations(usual, 2) if few else pairwise(usual):
        order = list(usual)
        order[first], order[second] = second, first
        orders[tuple(order)] = f"{lines.named([first, second])} change places"
    for other in permutations(usual) if few else ():
        places = ", ".join(str(line + 1) for line in other)
        orders.setdefault(other, f"the {lines.name}s go to places {places}")
    for other, words in orders.items():
        if other not in taken:
            yield words, board[list(other)]


def _turns(board: np.ndarray) -> Ways:
    turned = {
        "the board turns a quarter clockwise": np.rot90(board),
        "the board turns half way round": np.rot90(board, 2),
        "the board turns a quarter anticlockwise": np.rot90(board, 3),
    }
    return {words: moved for words, moved in turned.items() if moved.shape == board.shape}


def _diagonals(board: np.ndarray) -> Ways:
    if board.shape[0] != board.shape[1]:
        return {}
    return {
        "the board is mirrored in the diagonal from the top left": board.T,
        "the board is mirrored in the diagonal from the top right": board[::-1, ::-1].T,
    }


def _shears(board: np.ndarray, lines: _Lines) -> _Made:
    count, length = board.shape
    for first, further in product(range(length), range(1, length)):
        moving = sum((first + further * line) % length > 0 for line in range(count))
        if moving < 2 or length == 2:
            continue  # It is a slide.
        words = (
            f"{lines.name} 1 moves {lines.step(first, length)}, "
            f"and each {lines.name} a further {lines.step(further, length)}"
        )
        yield words, np.array([np.roll(board[line], -first - further * line) for line in range(count)])


def _slides(board: np.ndarray, lines: _Lines) -> _Made:
    count, length = board.shape
    for chosen, steps in product(_some_but_not_all(count), range(1, length)):
        moved = board.copy()
        moved[chosen] = np.roll(board[chosen], -steps, 1)
        yield f"the squares of {lines.named(chosen)} move {lines.step(steps, length)}", moved


def _flips(board: np.ndarray, lines: _Lines) -> _Made:
    count, length = board.shape
    for chosen in _some_but_not_all(count) if length > 2 else ():  # To flip two squares is to slide them.
        moved = board.copy()
        moved[chosen] = board[chosen, ::-1]
        yield f"the squares of {lines.named(chosen)} are reversed", moved


def _cycles(board: np.ndarray) -> Ways:
    """Steps in reading order, in which the end of a row leads to the start of the next."""
    order = _ROWS._replace(forward="on", backward="back")
    return {
        f"every square moves {order.step(steps, board.size)} in reading order": np.roll(board, -steps)
        for steps in range(1, board.size)
        if steps % board.shape[1] and len(board) > 1  # The others are shifts.
    }


BUILT_IN = (
    Move("shift", _both_axes(_shifts)),
    Move("mirror", _mirrors),
    Move("reorder", _both_axes(_reorderings)),
    Move("turn", _turns),
    Move("diagonal", _diagonals),
    Move("shear", _both_axes(_shears), combines=False),
    Move("slide", _both_axes(_slides), combines=False),
    Move("flip", _both_axes(_flips), combines=False),
    Move("cycle", _cycles, combines=False),
)
