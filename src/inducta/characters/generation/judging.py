"""Scoring judges' answers to a visual Turing test."""

import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.report import intervals
from inducta.tables import Table, fold, read_table

Source: TypeAlias = PathLike | pd.DataFrame

_SIDES = {"a": "A", "left": "A", "l": "A", "b": "B", "right": "B", "r": "B"}
_SHEET = ("sheet", "trial")
_MACHINE = ("machine", "answer", "choice", "response")


@dataclass(frozen=True, eq=False, repr=False)
class Identification:
    """How well judges picked out the machine. 50% is ideal for the model, and 100% the worst.

    `judges` has each judge's `answers`, `correct`, `level` (per cent) and one-sided binomial `p`.
    `notes` say what of their files was left out.
    """

    judges: pd.DataFrame
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The identification level, which is the judges' mean, with its 95% interval.

        That is Student's interval over judges or, for one judge or judges who all tie, Clopper and Pearson's.
        """
        levels = self.judges["level"]
        if levels.nunique() > 1:
            low, high = np.clip(intervals.of_mean(levels), 0, 100)
        else:
            right, total = self.judges["correct"].sum(), self.judges["answers"].sum()
            low, high = 100 * np.array(intervals.of_share(right, total))
        return {
            "identification_level": float(levels.mean()),
            "low": float(low),
            "high": float(high),
            "judges": len(levels),
            "judges_above_chance": int((self.judges["p"] < 0.05).sum()),
        }

    def __repr__(self) -> str:
        return (
            "Identification level {identification_level:.1f}% (95% interval {low:.1f} to {high:.1f}); 50% is "
            "chance. Judges reliably above chance: {judges_above_chance} of {judges}."
        ).format(**self.to_dict())


def score_turing_test(
    answers: Source | Iterable[Source], key: Source, *, encoding: str | None = None
) -> Identification:
    """Score judges' answers against the key that `turing_test` wrote.

    Parameters
    ----------
    answers
        Files or frames with `sheet` and `machine` (A or B, or left or right), and perhaps `judge`.
        Without that, each file is one judge. A blank answer is left out.
    key
        The test's key.csv, or that table.
    encoding
        That of the answers' text, if it is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    Identification
        How often the judges picked out the machine, together and one by one.

    Examples
    --------
    >>> key = pd.DataFrame({"sheet": [1, 2, 3, 4], "machine": list("ABBA")})
    >>> score_turing_test(key.assign(machine="A"), key).to_dict()["identification_level"]
    50.0
    """
    truth = _read(key, "key", {}, None)[1].set_index("sheet")["machine"]
    parts = []
    notes: list[str] = []
    spellings: dict[str, str] = {}  # each judge's name, as it was first written
    sources = [answers] if isinstance(answers, str | os.PathLike | pd.DataFrame) else answers
    for number, source in enumerate(sources, 1):
        name = f"judge {number}" if isinstance(source, pd.DataFrame) else str(source)
        table, rows = _read(source, name, spellings, encoding)
        notes += table.notes
        for row, sheet in rows["sheet"][~rows["sheet"].isin(truth.index)].items():
            raise table.error(row, f"the key has no sheet {sheet}.")
        parts.append(rows.assign(correct=rows["machine"] == rows["sheet"].map(truth)))
    if not parts:
        raise InputError("There are no answers to score.")
    every = pd.concat(parts, ignore_index=True)
    for judge, sheet in every.loc[every.duplicated(["judge", "sheet"]), ["judge", "sheet"]].to_numpy():
        raise InputError(f"Judge {judge!r} answers sheet {sheet} in two of the files.")
    judges = every.groupby("judge", sort=False)["correct"].agg(answers="size", correct="sum").reset_index()
    right, total = judges["correct"], judges["answers"]
    judges = judges.assign(level=100 * right / total, p=special.bdtrc(right - 1, total, 0.5))
    return Identification(judges, tuple(notes))


def _judge(name: str, spellings: dict[str, str]) -> str:
    """The first spelling of a name: "Zoë" and "zoë." are one judge, however the accent is encoded."""
    plain = unicodedata.normalize("NFKD", name).casefold()
    letters = "".join(each for each in plain if unicodedata.category(each)[0] in "LMNS")
    return spellings.setdefault(letters, unicodedata.normalize("NFC", name))


def _read(
    source: Source, judge: str, spellings: dict[str, str], encoding: str | None
) -> tuple[Table, pd.DataFrame]:
    """The answered rows: `judge`, `sheet` as a number, and `machine` as A or B."""
    table = read_table(source, expect=("judge", *_SHEET, *_MACHINE), encoding=encoding)
    named = table.find("judge", "participant", "name")
    cells = pd.DataFrame({"sheet": table.text(*_SHEET), "machine": table.text(*_MACHINE)})
    cells["judge"] = table.frame[named].replace("", None).ffill().fillna("") if named else ""
    rows = {}
    for row, sheet, side, who in cells[cells["machine"] != ""].itertuples():
        if not (number := re.fullmatch(r"(?i)(?:sheet\W*)?(\d{1,9})(?:[.,]0*)?(?:e\+?0+|\.?png)?", sheet)):
            raise table.error(row, f"{sheet!r} is not a sheet's number.")
        if fold(side) not in _SIDES:
            raise table.error(row, f"the answer {side!r} is not A, B, left or right.")
        rows[row] = _judge(who, spellings) if who else judge, int(number[1]), _SIDES[fold(side)]
    if not rows:
        raise InputError(f"{table.name} has no answers: write A or B in its column 'machine'.")
    frame = pd.DataFrame(rows.values(), list(rows), ["judge", "sheet", "machine"])
    for row, sheet in frame["sheet"][frame.duplicated(["judge", "sheet"])].items():
        raise table.error(row, f"sheet {sheet} comes twice. For several judges, add a column 'judge'.")
    return table, frame
