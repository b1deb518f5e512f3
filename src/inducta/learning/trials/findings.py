"""Collecting what is assumed and left out, and stopping where two readings remain."""

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.record import Finding


class Findings(list[Finding]):
    """What the steps of reading have found so far."""

    def assumed(self, topic: str, text: str, count: int | None = None) -> None:
        self.append(Finding("assumed", text, topic, _whole(count)))

    def left_out(self, topic: str, text: str, count: int | None = None) -> None:
        self.append(Finding("left out", text, topic, _whole(count)))

    def warning(self, topic: str, text: str, count: int | None = None) -> None:
        self.append(Finding("warning", text, topic, _whole(count)))


def _whole(count: int | None) -> int | None:
    return None if count is None else int(count)


def place(trials: pd.DataFrame, rows: np.ndarray | np.bool | np.integer | int) -> str:
    """The file and row of a trial, given by its position, or of the first that is flagged."""
    first = int(rows.argmax()) if isinstance(rows, np.ndarray) else int(rows)
    if not {"source_file", "source_row"} <= set(trials.columns):
        return f"Row {trials.index[first]}"
    return f"{trials['source_file'].iloc[first]}, row {trials['source_row'].iloc[first]}"


def question(where: str, text: str) -> InputError:
    """The refusal of input that has two readings. `text` names the cause and the options that settle it."""
    return InputError(f"{where}: {text}")
