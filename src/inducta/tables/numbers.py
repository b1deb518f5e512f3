"""Numbers as people write them."""

import math
import re
from collections.abc import Iterable

#: Cells that hold no value, in lower case.
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "<na>", "none", "null", "undefined", "-", "–", "—", "."})

_TYPOGRAPHY = str.maketrans(
    {"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": " ", "'": " "}
)
_STYLES = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}([ {other}]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?", re.ASCII
    )
    for mark, other in (".,", ",.")
}
#: A cell that is a thousand times larger if its mark parts thousands.
EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"


def parse(text: str, mark: str) -> float | None:
    """The finite number, percentage or fraction in a cell whose decimal mark is `mark`, if there is one."""
    text = text.translate(_TYPOGRAPHY).strip()
    top, slash, bottom = (text[:-1], "/", "100") if text.endswith("%") else text.partition("/")
    parts = [top.strip(), bottom.strip() if slash else "1"]
    if not all(_STYLES[mark].fullmatch(part) for part in parts):
        return None
    above, below = (float(re.sub(rf"[^-+\deE{mark}]", "", part).replace(",", ".")) for part in parts)
    return above / below if below and math.isfinite(above / below) else None


def marks_shown(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove to be in use."""
    readable = ({mark for mark in ".," if parse(cell, mark) is not None} for cell in cells)
    return {mark for marks in readable if len(marks) == 1 for mark in marks}
