"""The further columns that a learner takes as arguments."""

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing
from inducta.learning.definition import Definition
from inducta.learning.engine.calls import columns_of, field_of
from inducta.record import KEY_COLUMN
from inducta.strings import STRING
from inducta.tables import fold

MAX_TEXT = 64  # characters


def column_values(learner: Definition, table: pd.DataFrame) -> dict[str, np.ndarray]:
    """The values of each column that the learner takes, by the field of a trial that is to hold them."""
    return {field_of(name): _values(table[column_for(learner, name, table)]) for name in columns_of(learner)}


def column_for(learner: Definition, argument: str, table: pd.DataFrame) -> str:
    """The column of this name, or else the only one with that name but for case and spacing."""
    alike = [argument] if argument in table else [name for name in table if fold(name) == fold(argument)]
    if len(alike) != 1:
        present = [str(name) for name in table if name not in ("source_file", "source_row", KEY_COLUMN)]
        raise InputError(
            f"{learner.name} needs a column {argument!r}, but the trials have only {listing(present)}."
        )
    return alike[0]


def _values(column: pd.Series) -> np.ndarray:
    """Whole numbers, or floats with NaN for a gap, or text."""
    if not pd.api.types.is_numeric_dtype(column):
        truth = column.astype(STRING).str.lower().map({"true": 1, "false": 0})
        if truth.count() < column.count():
            if column.astype(STRING).str.len().max() > MAX_TEXT:
                raise InputError(f"The column {column.name!r} has text of more than {MAX_TEXT} characters.")
            return column.astype(STRING).fillna("").to_numpy(f"U{MAX_TEXT}")
        column = truth
    if column.hasnans or pd.api.types.is_float_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    return column.to_numpy(np.int64)
