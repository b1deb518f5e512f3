"""Every program that a grammar of moves can write for one board."""

from functools import lru_cache
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from inducta.errors import InputError
from inducta.learning.learners.grammar.moves import Move
from inducta.learning.structures import MAX_MAPPINGS, Grid
from inducta.learning.task import Task
from inducta.options import option

#: The words for each mapping, whose buttons are counted from 0.
Programs = dict[tuple[int, ...], str]


class Family(NamedTuple):
    """The programs that are made of the same kinds of move: none, one or two."""

    moves: tuple[Move, ...]
    programs: Programs

    @property
    def name(self) -> str:
        return " and ".join(move.name for move in self.moves) or "identity"


def grid_of(task: Task) -> Grid:
    """The task's board. A task that was given without one is a single row."""
    if task.grid:
        return task.grid
    if task.inferred or not task.has_mappings or len(task.stimuli) != len(task.responses):
        layout = option("task", "1 2 3 / 4 5 6 -> q w e / a s d")
        raise InputError(
            "grammar-bayes needs to know where the stimuli and the responses lie, on two boards of the same "
            f"shape. Give both row by row, as in {layout}."
        )
    return 1, len(task.stimuli)


@lru_cache(16)
def families(moves: tuple[Move, ...], grid: Grid) -> tuple[Family, ...]:
    """The identity, each move alone, and each pair of moves, less the families that are empty on this grid.

    Two moves count as a program only if no single move does the same.

    Examples
    --------
    >>> from inducta.learning.learners.grammar.moves import BUILT_IN
    >>> {family.name: len(family.programs) for family in families(BUILT_IN[:2], (3, 3))}
    {'identity': 1, 'shift': 4, 'mirror': 2, 'shift and shift': 4, 'shift and mirror': 8,
     'mirror and mirror': 1}
    """
    ways = {move: move.on(grid) for move in moves}
    combining = [move for move in moves if move.combines]
    _check_size(sum(map(len, ways.values())), sum(len(ways[move]) for move in combining))

    found = [Family((), {tuple(range(grid[0] * grid[1])): "every square stays in its place"})]
    found += [Family((move,), programs) for move, programs in ways.items()]
    shorter = {mapping for family in found for mapping in family.programs}
    for one, other in combinations_with_replacement(combining, 2):
        either_order = _in_turn(ways[other], ways[one]) | _in_turn(ways[one], ways[other])
        new = {mapping: words for mapping, words in either_order.items() if mapping not in shorter}
        found.append(Family((one, other), new))
    return tuple(family for family in found if family.programs)


def moves_of(grammar: tuple[Family, ...]) -> list[Move]:
    """The moves that can be made on the board."""
    return [family.moves[0] for family in grammar if len(family.moves) == 1]


def _in_turn(first: Programs, second: Programs) -> Programs:
    programs: Programs = {}
    for one, other in product(first, second):
        programs.setdefault(tuple(other[square] for square in one), f"{first[one]}, and then {second[other]}")
    return programs


def _check_size(alone: int, combining: int) -> None:
    if (count := alone + combining**2) > MAX_MAPPINGS:
        raise InputError(
            f"The moves make up to {count:,} programs on this board, and the limit is {MAX_MAPPINGS:,}. "
            "If a move of your own has many ways, give it combines=False."
        )
