"""A verdict: a claim, what was found with its uncertainty, the threshold, and yes, no or undecided."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

YES, NO, UNDECIDED = "yes", "no", "undecided"


@dataclass(frozen=True)
class Verdict:
    """Whether a claim holds.

    Attributes
    ----------
    claim
        A sentence.
    found
        The result, with its uncertainty.
    threshold
        What it takes for the claim to hold.
    holds
        True, False, or None if the result does not decide it.
    """

    claim: str
    found: str
    threshold: str
    holds: bool | None

    @property
    def word(self) -> str:
        return word_for(self.holds)


def word_for(holds: bool | None) -> str:
    if holds is None:
        return UNDECIDED
    return YES if holds else NO


def within(lower: float, upper: float, above: float = -math.inf, below: float = math.inf) -> bool | None:
    """True if an interval lies wholly between two limits, False if wholly outside them, and else None.

    Examples
    --------
    >>> within(0.85, 0.95, above=0.8), within(0.6, 0.95, above=0.8), within(0.2, 0.7, above=0.8)
    (True, None, False)
    """
    if above <= lower and upper <= below:
        return True
    return False if upper < above or lower > below else None


def all_hold(parts: Iterable[bool | None]) -> bool | None:
    """False if any part fails, None if any other is undecided, and else True."""
    words = {word_for(part) for part in parts}
    if NO in words:
        return False
    return None if UNDECIDED in words else True


def judge(
    claim: str,
    estimate: float,
    interval: tuple[float, float] | None = None,
    *,
    above: float = -math.inf,
    below: float = math.inf,
    what: str = "",
    style: str = ".3g",
) -> Verdict:
    """The verdict on a claim that a quantity lies above one limit, below another, or between both.

    Parameters
    ----------
    interval
        The estimate's 95% interval. The claim is undecided if a limit lies inside it. Leave it out only for
        a quantity that is computed exactly.
    what
        The quantity's name.
    style
        How its numbers are written, as in ".0%".

    Examples
    --------
    >>> verdict = judge("People learn.", 0.62, (0.48, 0.76), above=0.5, what="accuracy", style=".0%")
    >>> print(verdict.found, verdict.threshold, verdict.word, sep="; ")
    accuracy 62% (95% interval 48% to 76%); at least 50%; undecided
    """
    lower, upper = interval or (estimate, estimate)
    uncertainty = f"95% interval {lower:{style}} to {upper:{style}}" if interval else "exact"
    limits = {"at least": above, "at most": below}
    threshold = " and ".join(
        f"{side} {limit:{style}}" for side, limit in limits.items() if math.isfinite(limit)
    )
    found = f"{what} {estimate:{style}} ({uncertainty})".strip()
    return Verdict(claim, found, threshold, within(lower, upper, above, below))


def verdict_table(verdicts: Iterable[Verdict]) -> pd.DataFrame:
    rows = [(each.claim, each.found, each.threshold, each.word) for each in verdicts]
    return pd.DataFrame(rows, columns=["claim", "found", "threshold", "verdict"])
