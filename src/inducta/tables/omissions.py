"""What a file holds besides its rows of data."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from inducta.errors import listing

Kind = Literal["title", "header", "footer", "cut-off", "sheet", "run", "variable"]


@dataclass(frozen=True)
class LeftOut:
    """Something in a file that is not in its table.

    Attributes
    ----------
    kind
        A `title` row, a repeated `header`, a `footer` row, the `cut-off` end of a list of records; or a
        `sheet`, JSON `run` or MATLAB `variable` that holds no such table.
    text
        How the row or record starts, or the part's name. It is empty if a list breaks off between records.
    row
        The row's number, if it has one.
    """

    kind: Kind
    text: str
    row: int | None = None

    def __str__(self) -> str:
        if self.kind == "cut-off":
            lost = f"The unfinished record {self.text!r} was left out" if self.text else "No row was left out"
            return f"The records break off before row {self.row}. {lost}."
        if self.row is None:
            return f"The {self.kind} {self.text!r} is no part of the table and was left out."
        what = "repeats the header" if self.kind == "header" else f"is a {self.kind}"
        return f"Row {self.row} ({self.text!r}) {what} and was left out."


def sentences(left_out: Iterable[LeftOut]) -> list[str]:
    """A sentence for each thing left out, or for each kind of which there are many."""
    kinds: dict[str, list[LeftOut]] = {}
    for item in left_out:
        kinds.setdefault(item.kind, []).append(item)
    told: list[str] = []
    for kind, items in kinds.items():
        places = [f"row {item.row}" if item.row else item.text for item in items]
        summary = f"{len(items):,} {kind}s were left out: {listing(places, 10)}."
        told += [summary] if len(items) > 3 else map(str, items)
    return told
