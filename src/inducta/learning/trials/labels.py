"""One spelling for each stimulus, key and mapping."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from inducta.learning.task import Task, braun2010
from inducta.tables.cells import plain

_KEYPAD = ("insert", "end", "down", "pagedown", "left", "clear", "right", "home", "up", "pageup")
_ABBREVIATIONS = {
    "id": "identity",
    "rs": "right-shift",
    "ls": "left-shift",
    "hm": "horizontal-mirror",
    "vm": "vertical-mirror",
    "rnd": "random",
}


def each(cells: pd.Series, change: Callable[[str], object], dtype: str = "str") -> pd.Series:
    """Apply a function once to each different cell."""
    codes, different = pd.factorize(cells.array)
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


def _unpadded(text: str) -> str:
    return re.sub(r"^0+(?=\d+$)", "", text)


def _speller(known: Iterable[str], key: Callable[[str], str]) -> Callable[[str], str]:
    """A function that gives a known spelling, or else the first spelling that it met with the same key."""
    exact = dict.fromkeys(known)
    spellings = {key(label): label for label in reversed(exact)}
    return lambda text: text if text in exact else spellings.setdefault(key(text), text)


def stimuli(cells: pd.Series, known: Sequence[str]) -> pd.Series:
    """Stimuli as the task spells them. Without a task, case tells two apart, as do 01 and 001."""
    codes, different = pd.factorize(cells.array, use_na_sentinel=False)
    return pd.Series(_stimuli(pd.Series(different), known).array.take(codes), cells.index)


def _stimuli(cells: pd.Series, known: Sequence[str]) -> pd.Series:
    cells = each(cells, plain)
    if known:
        return as_numbers(each(cells, _speller(known, lambda text: _unpadded(plain(text)).casefold())))
    labels = cells.unique().tolist()
    padded = [_unpadded(label) for label in labels if label != _unpadded(label)]
    numbers = all(map(str.isdecimal, labels)) and len(set(padded)) == len(padded)
    return as_numbers(each(cells, _unpadded) if numbers else cells)


def keys(cells: pd.Series, known: Sequence[str]) -> pd.Series:
    """Keys as the task spells them, whatever the state of Caps Lock and Num Lock."""
    common = cells.value_counts().index.tolist()
    keypad = any(re.fullmatch(r"num_\d", text) for text in common)

    def key(text: str) -> str:
        text = re.sub(r"^(num_|numpad|digit)(?=\d$)", "", _unpadded(plain(text)).casefold())
        return str(_KEYPAD.index(text)) if keypad and text in _KEYPAD else text

    spell = _speller(known, key)
    spelled = {text: spell(key(text) if key(text).isdecimal() and not known else text) for text in common}
    return each(cells, spelled.__getitem__)


def mappings(cells: pd.Series, task: Task | None) -> pd.Series:
    """Mappings as the task, or else the paper, spells them."""
    task = task or braun2010()
    names = [*task.mappings, *task.structure_names]

    def key(text: str) -> str:
        joined = re.sub(r"[\s_]|[-–.](?=[^\W\d])", "", text.casefold())
        return key(_ABBREVIATIONS[joined]) if _ABBREVIATIONS.get(joined) in names else joined

    return each(cells, _speller(names, key))


def groups(cells: pd.Series, known: Sequence[str]) -> pd.Series:
    """Groups in one letter case each."""
    return each(cells, _speller(known, str.casefold))


def count(text: str) -> int | None:
    """The whole number in a counter's cell, if it has one."""
    digits = re.sub(r"[ ,.'\xa0\u202f](?=\d{3}\b)", "", plain(text))
    return int(digits) if re.fullmatch(r"[0-9]{1,18}", digits) else None


def as_numbers(cells: pd.Series) -> pd.Series:
    """Integers if every label is one, and otherwise the text."""
    codes, different = pd.factorize(cells.array)
    if not all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) for text in different.tolist()):
        return cells
    numbers = pd.array(list(map(int, different.tolist())), dtype="Int64")
    return integers(pd.Series(numbers.take(codes, allow_fill=True), cells.index))


def integers(values: pd.Series) -> pd.Series:
    """NumPy's integers, or pandas' if some are missing."""
    return values.astype("Int64" if values.hasnans else np.int64)


def is_rounded(text: str) -> bool:
    """Whether this is a long number as a spreadsheet shortens it: 1.54385E+12."""
    return bool(re.fullmatch(r"\d[.,]\d{1,6}E\+\d\d", text))
