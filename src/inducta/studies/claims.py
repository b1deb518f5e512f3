"""The kinds of claim that studies judge. Each gives a `Verdict` that shows its uncertainty and threshold."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from inducta.report import Section, intervals
from inducta.report.verdicts import Verdict, verdict_table, within


def exact(claim: str, found: str, threshold: str, holds: object, uncertainty: str = "exact") -> Verdict:
    """A claim about numbers that have no sampling error, which therefore holds or fails."""
    return Verdict(claim, f"{found} ({uncertainty})", threshold, bool(holds))


def estimated(
    claim: str,
    found: str,
    interval: intervals.Interval,
    over: str,
    *,
    above: float = -np.inf,
    below: float = np.inf,
    style: str = ".2f",
) -> Verdict:
    """A claim that a quantity lies `above` one value, `below` another, or both.

    It holds if the whole 95% `interval` does so, and fails if none of it does. `over` says where the
    interval comes from, as in "over 14 stimuli", and `style` is the format of its ends.
    """
    low, high = interval
    limits = {"above": above, "below": below}
    threshold = " and ".join(f"{side} {at:{style}}" for side, at in limits.items() if np.isfinite(at))
    uncertainty = f"95% interval {low:{style}} to {high:{style}}, {over}"
    if np.isnan(interval).any():
        uncertainty = "too few runs for an interval"
    holds = within(low, high, above, below)
    return Verdict(claim, f"{found} ({uncertainty})", f"the whole interval {threshold}", holds)


def correlated(claim: str, x: ArrayLike, y: ArrayLike, units: str, *, above: float) -> Verdict:
    """A claim that the correlation between `x` and `y`, over some `units`, is `above` a value."""
    found, over = f"r = {np.corrcoef(np.array([x, y]))[0, 1]:.3f}", f"over {np.size(x)} {units}"
    return estimated(claim, found, intervals.of_correlation(x, y), over, above=above, style=".3f")


def tested(
    claim: str, found: str, p: float, test: str, *, as_claimed: object, level: float = 0.05
) -> Verdict:
    """A claim that two things differ, given the two-sided `p` of a named `test`.

    A difference that does not reach the `level` leaves the claim undecided. One that does decides it, by
    whether it runs `as_claimed`.
    """
    uncertainty = f"p < 0.0001, {test}" if p < 1e-4 else f"p = {p:.2g}, {test}"
    holds = bool(as_claimed) if p < level else None
    return Verdict(claim, f"{found} ({uncertainty})", f"p < {level:g}, in the direction claimed", holds)


def add_claims(section: Section, name: str, claims: Iterable[Verdict]) -> None:
    """Show claims, and write them as `name`-claims.csv."""
    section.verdicts(f"{name}-claims", claims, "These claims as a table:")


def claims_in(sections: Iterable[Section]) -> pd.DataFrame:
    """Every verdict in these sections."""
    tables = [part.content for section in sections for part in section.parts if part.kind == "verdicts"]
    return pd.concat([verdict_table([]), *tables], ignore_index=True)
