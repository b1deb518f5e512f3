"""One spelling and type for each label."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from inducta.learning.task import Task, braun2010
from inducta.strings import STRING
from inducta.tables import MISSING
from inducta.tables.cells import plain

_ABBREVIATIONS = {
    "id": "identity",
    "rs": "right-shift",
    "ls": "left-shift",
    "hm": "horizontal-mirror",
    "vm": "vertical-mirror",
    "rnd": "random",
}


def each(cells: pd.Series, change: Callable[[str], object], dtype: str = STRING) -> pd.Series:
    """Apply a function once to each different cell."""
    codes, different = cells.array.factorize()
    texts = different.tolist()
    results = list(map(change, texts))
    if dtype == cells.dtype and results == texts:
        return cells
    changed = pd.Series(results, dtype=dtype).array
    return pd.Series(changed.take(codes, allow_fill=bool((codes < 0).any())), cells.index, name=cells.name)


def first_item(text: str) -> str:
    """The first key or time of a list such as ``['e', 'space']``; any other text as it is."""
    listed = re.fullmatch(r"""\[\s*(?:u?'([^']*)'|"([^"]*)"|([-+.\de]*))\s*(?:,.*)?\]""", text)
    return "".join(listed.groups("")) if listed else text


def key_of_code(text: str) -> str:
    """The letter or digit that a browser's key code stands for."""
    code = int(text) if re.fullmatch(r"\d{2,3}", text) else 0
    if 96 <= code <= 105:
        return str(code - 96)
    return chr(code).lower() if 48 <= code <= 57 or 65 <= code <= 90 else text


def unpadded(text: str) -> str:
    return re.sub(r"^0+(?=\d+$)", "", text)


class Speller:
    """Gives a known spelling, or else the first spelling that it met with the same key."""

    def __init__(self, known: Iterable[str], key: Callable[[str], str]) -> None:
        self.known, self._key = dict.fromkeys(known), key
        self._spellings = {key(label): label for label in reversed(self.known)}

    def __call__(self, text: str) -> str:
        return text if text in self.known else self._spellings.setdefault(self._key(text), text)


def stimuli(cells: pd.Series, known: Sequence[str]) -> pd.Series:
    """Stimuli as the task spells them. Without a task, case tells two apart, as do 01 and 001."""
    codes, different = cells.array.factorize(use_na_sentinel=False)
    return pd.Series(_stimuli(pd.Series(different), known).array.take(codes), cells.index)


def _stimuli(cells: pd.Series, known: Sequence[str]) -> pd.Series:
    cells = each(cells, plain)
    if known:
        return as_numbers(each(cells, Speller(known, lambda text: unpadded(plain(text)).casefold())))
    labels = cells.unique().tolist()
    padded = [unpadded(label) for label in labels if label != unpadded(label)]
    numbers = all(map(str.isdecimal, labels)) and len(set(padded)) == len(padded)
    return as_numbers(each(cells, unpadded) if numbers else cells)


def mappings(cells: pd.Series, task: Task | None) -> pd.Series:
    """Mappings as the task, or else the paper, spells them."""
    task = task or braun2010()
    names = [*task.mappings, *task.structure_names]

    def key(text: str) -> str:
        joined = re.sub(r"[\s_]|[-–.](?=[^\W\d])", "", text.casefold())
        return key(_ABBREVIATIONS[joined]) if _ABBREVIATIONS.get(joined) in names else joined

    return each(cells, Speller(names, key))


def groups(cells: pd.Series, known: Sequence[str]) -> pd.Series:
    """Groups in one letter case each."""
    return each(cells, Speller(known, str.casefold))


def sessions(cells: pd.Series) -> pd.Series:
    """Sessions in one spelling each: 001 and 1 are the same, as are Pre and pre."""
    return each(cells, Speller((), lambda text: unpadded(text).casefold()))


def counts(cells: pd.Series) -> pd.Series:
    """The whole number in each of a counter's cells that has one, as 1,200 and "trial 3" have."""

    def count(text: str) -> int | None:
        digits = re.sub(r"[ ,.'\xa0\u202f](?=\d{3}\b)", "", plain(text))
        number = re.fullmatch(r"(?:(?:trial|t)[-_ ]?)?([0-9]{1,18})", digits, re.IGNORECASE)
        return int(number[1]) if number else None

    return integers(
        each(cells, lambda text: int(text) if text.isdecimal() and len(text) < 19 else count(text), "Int64")
    )


def as_numbers(cells: pd.Series) -> pd.Series:
    """Integers if every label is one, and otherwise the text."""
    codes, different = cells.array.factorize()
    if not all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) for text in different.tolist()):
        return cells
    numbers = pd.array(list(map(int, different.tolist())), dtype="Int64")
    return integers(pd.Series(numbers.take(codes, allow_fill=True), cells.index))


def integers(values: pd.Series) -> pd.Series:
    """NumPy's integers, or pandas' if some are missing."""
    return values.astype("Int64" if values.hasnans else np.int64)


def optional(cells: pd.Series, literal: Collection[str]) -> pd.Series:
    """Labels that a row may lack, with NA where it does. The `literal` words are always labels."""
    absent = MISSING - {"none"}
    return each(
        cells, lambda text: None if text.strip().lower() in absent and text not in literal else plain(text)
    )


def typed(cells: pd.Series) -> pd.Series:
    """A column of no role: numbers if it plainly holds them, and otherwise text."""
    codes, texts = cells.array.factorize()
    values = pd.Series(texts)
    blank = values.isin(["", " ", "NA", "n/a"])
    values = values.mask(blank)
    if not values.str.match(r"([-+]?0[\dxX]|\d{16})").any():
        if values.str.fullmatch(r"-?(0,\d+|\d+,(\d\d?|\d{4,}))").any():
            values = values.str.replace(",", ".")
        for kind in (pa.int64(), pa.float64()):
            with suppress(pa.ArrowInvalid):
                numbers = pa.array(values).cast(kind).to_numpy(zero_copy_only=False)
                return pd.Series(pd.api.extensions.take(numbers, codes, allow_fill=True), cells.index)
    return cells.mask(blank.to_numpy()[codes]) if blank.any() else cells
