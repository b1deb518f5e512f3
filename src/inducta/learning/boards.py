"""A task that is only a layout, typed on one line."""

import re

from inducta.errors import InputError
from inducta.learning.task import Task

_ARROW = "->"
_SIZE = re.compile(r"(\d{1,4})x(\d{1,4})")


def is_layout(text: str) -> bool:
    """Whether this is meant as a layout, and not as the name of a task or its file."""
    return bool(_SIZE.fullmatch(text)) or (_ARROW in text and not text.endswith((".toml", ".py")))


def layout_task(text: str) -> Task:
    """A one-to-one task on a board, which lists no structure.

    Parameters
    ----------
    text
        The stimuli, an arrow, and the responses. Spaces or commas part the labels, and slashes the rows.
        Or just a size, such as "4x4", if both are numbered from 1, row by row.

    Examples
    --------
    >>> task = layout_task("1 2 3 / 4 5 6 -> q w e / a s d")
    >>> task.grid, task.responses
    ((2, 3), ('q', 'w', 'e', 'a', 's', 'd'))
    """
    if size := _SIZE.fullmatch(text):
        return Task(text, grid=(int(size[1]), int(size[2])))
    left, _, right = text.partition(_ARROW)
    stimuli, responses = _rows(left), _rows(right)
    lengths = {len(row) for row in stimuli + responses}
    if len(stimuli) != len(responses) or len(lengths) > 1 or 0 in lengths:
        raise InputError(
            f"The layout {text!r} needs two boards of one shape, with rows of equal length, as in "
            f"'1 2 3 / 4 5 6 -> q w e / a s d'. Its stimuli have rows of {_lengths(stimuli)}, and its "
            f"responses of {_lengths(responses)}."
        )
    rows, columns = len(stimuli), len(stimuli[0])
    return Task(f"{rows}x{columns}", _in_order(stimuli), _in_order(responses), grid=(rows, columns))


def _rows(board: str) -> list[list[str]]:
    return [row.replace(",", " ").split() for row in board.split("/")]


def _in_order(rows: list[list[str]]) -> list[str]:
    return [label for row in rows for label in row]


def _lengths(rows: list[list[str]]) -> str:
    return ", ".join(str(len(row)) for row in rows)
