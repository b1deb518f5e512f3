"""A short name for each person's data, by which fits of different data are told apart."""

import re
from collections.abc import Sequence
from hashlib import sha256
from itertools import pairwise

import numpy as np
import pandas as pd

from inducta.record import KEY_COLUMN

#: The recipe's version begins each fingerprint, which also keeps a spreadsheet from taking it for a number.
VERSION = "v1"
_TRIAL_FACTS = r"stimulus|option_\d+|response|state|response_2|forgone"
_NO_DATA = ["participant", "source_file", "source_row", KEY_COLUMN]


def usual_facts(table: pd.DataFrame) -> pd.DataFrame:
    """Of trials, where blocks begin and what was shown, chosen and fed back; of another table, all of it."""
    feedback = "outcome" if "outcome" in table else "correct"
    if not {"block", "response", feedback} <= set(table.columns):
        return table.drop(columns=_NO_DATA, errors="ignore")
    facts = {name: table[name].array for name in table if re.fullmatch(_TRIAL_FACTS, str(name))}
    person, block = (np.diff(pd.factorize(table[name])[0], prepend=-1) for name in ("participant", "block"))
    told = np.where(table["response"].notna(), table[feedback].to_numpy(float, na_value=np.nan), np.nan)
    return pd.DataFrame(facts | {"new_block": (person != 0) | (block != 0), "outcome": told}, table.index)


def fingerprints(facts: pd.DataFrame, offsets: Sequence[int] | np.ndarray) -> list[str]:
    """A digest of each person's rows.

    It depends neither on other people's rows, nor on the columns' order, nor on whether a number is held as
    text. A column that is empty for a person is as good as absent.
    """
    columns = {str(name): _hashed(column) for name, column in facts.items()}
    found = []
    for begin, end in pairwise(offsets):
        digest = sha256()
        for name in sorted(columns):
            if (cells := columns[name][begin:end]).any():
                digest.update(name.encode() + cells.tobytes())
        found.append(f"{VERSION}-{digest.hexdigest()[:16]}")
    return found


def _hashed(column: pd.Series) -> np.ndarray:
    """Eight bytes for each cell, which are zeros for a missing value."""
    codes, distinct = pd.factorize(column)
    hashes = b"".join(sha256(_spelling(value).encode()).digest()[:8] for value in distinct)
    return np.frombuffer(hashes + bytes(8), np.uint64)[codes]


def _spelling(value: str | float) -> str:
    """One spelling for each number, to the digits that every file format keeps."""
    try:
        return f"{float(value) + 0.0:.6g}" if float(value) % 1 else str(int(float(value)))
    except (TypeError, ValueError):
        return str(value)
