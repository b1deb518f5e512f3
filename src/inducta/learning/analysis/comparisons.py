"""Comparing blocks: the paper's tables of tests, and its facilitation ratios."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from inducta.learning.analysis.blocks import by_set_size, measure_of
from inducta.learning.analysis.endings import CAPPED, COMPLETE
from inducta.learning.analysis.wilcoxon import rank_sum, signed_rank
from inducta.learning.structures import RANDOM
from inducta.strings import STRING

MAX_CROSSED = 12  # With more conditions or groups than this, only neighbours are compared.
TEST_COLUMNS = ["test", "group", "a", "b", "median_a", "median_b", "n", "statistic", "p", "exact"]
_LENGTHS = ("trials", "trials_without_forgetting")

#: What stands above and below the line of a ratio: both names, and both sets of blocks.
Contrast = tuple[tuple[str, str], np.ndarray, np.ndarray]


def ranked(blocks: pd.DataFrame, measure: str) -> pd.Series:
    """A measure as medians, ratios and tests take it.

    A capped block would have needed more trials than any finished one, so its length is infinite. Its errors
    count as they stand. A block that ended for another reason says nothing of either, and is NaN.
    """
    values, capped = blocks[measure].astype(float), blocks["status"] == CAPPED
    if measure in _LENGTHS:
        values = values.mask(capped, np.inf)
    return values.where(capped | (blocks["status"] == COMPLETE))


def quartiles(values: np.ndarray) -> np.ndarray:
    """The three quartiles, of which any that rests on an infinite value is infinite."""
    shares, finite = [0.25, 0.5, 0.75], np.isfinite(values)
    found = np.quantile(np.where(finite, values, values[finite].max(initial=0)), shares)
    return np.where(np.isinf(np.quantile(values, shares, method="higher")), np.inf, found)


def _means(values: np.ndarray, cell: np.ndarray, size: int) -> np.ndarray:
    """Each cell's mean, without NaNs. It is infinite if one of the values is."""
    known = ~np.isnan(values)
    count = np.bincount(cell[known], minlength=size)
    return np.bincount(cell[known], values[known], size) / np.where(count > 0, count, np.nan)


def conditions_of(blocks: pd.DataFrame) -> list[str]:
    """The conditions in the order in which people met them, or by set size."""
    if by_set_size(blocks):
        return sorted(blocks["condition"].unique(), key=lambda name: (len(name), name))
    place = blocks.groupby("participant", sort=False).cumcount()
    return place.groupby(blocks["condition"], sort=False).min().sort_values(kind="stable").index.tolist()


def by_person(blocks: pd.DataFrame, measure: str) -> dict[str, dict[str, np.ndarray]]:
    """For each group and condition, each person's measure: the mean of their blocks, or NaN without any."""
    names, values = conditions_of(blocks), ranked(blocks, measure).to_numpy()
    person, people = pd.factorize(blocks["participant"])
    cell = pd.Index(names).get_indexer(blocks["condition"]) * len(people) + person
    groups = {}
    for group, rows in blocks.groupby("group").indices.items():
        means = _means(values[rows], cell[rows], len(names) * len(people)).reshape(len(names), -1)
        own = means[:, np.unique(person[rows])]
        groups[str(group)] = {
            name: row for name, row in zip(names, own, strict=True) if not np.isnan(row).all()
        }
    return groups


def pairwise_tests(blocks: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Signed-rank tests between conditions within each group, and rank-sum tests between groups."""
    groups = by_person(blocks, measure)
    rows = []
    for group, people in groups.items():
        for a, b in pairs_of(list(people)):
            if test := paired_test(people[a], people[b]):
                rows.append(("signed-rank", group, a, b, *test))
    for one, other in pairs_of(list(groups)):
        for name in (name for name in groups[one] if name in groups[other]):
            test = unpaired_test(groups[one][name], groups[other][name])
            rows.append(("rank-sum", f"{one} vs {other}", name, name, *test))
    return pd.DataFrame(rows, columns=TEST_COLUMNS).assign(measure=measure)


def paired_test(first: np.ndarray, second: np.ndarray) -> tuple[float, ...]:
    """Both medians and the signed-rank test, of the people who have both values; empty if nobody has."""
    both = ~np.isnan(first + second)
    if not both.any():
        return ()
    differ = both & (first != second)  # Two capped blocks are tied.
    return np.median(first[both]), np.median(second[both]), *signed_rank(first[differ] - second[differ])


def unpaired_test(first: np.ndarray, second: np.ndarray) -> tuple[float, ...]:
    """Both medians and the rank-sum test."""
    return np.nanmedian(first), np.nanmedian(second), *rank_sum(first, second)


def pairs_of(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    return combinations(names, 2) if len(names) <= MAX_CROSSED else pairwise(names)


def facilitation_ratios(blocks: pd.DataFrame, measure: str | None = None) -> pd.DataFrame:
    """Each participant's facilitation ratios (Braun et al. 2010, Fig. 3). Below 1 is facilitation.

    For each structure but the identity these are "first shift / random" and "second shift / first shift".
    Where the design has no such pairs, each of a few numbered blocks is set against the one before it.
    A capped block is infinitely long, so its ratio is infinite or 0, and NaN against another capped block.
    Other unfinished blocks are left out.

    Parameters
    ----------
    blocks
        What `block_table` returns.
    measure
        The column to compare; by default the table's own measure of learning.

    Returns
    -------
    DataFrame
        `participant`, `group`, `comparison`, `numerator`, `denominator`, `ratio`.
    """
    contrasts = _contrasts(blocks)
    above, below = _sides(blocks, measure or measure_of(blocks), contrasts)
    contrast, whose = np.nonzero(~np.isnan(above + below))
    firsts = np.flatnonzero(~blocks["participant"].duplicated())
    ratios = blocks[["participant", "group"]].iloc[firsts[whose]].reset_index(drop=True)
    ratios["comparison"] = pd.array([" / ".join(names) for names, *_ in contrasts], dtype=STRING)[contrast]
    ratios["numerator"], ratios["denominator"] = above[contrast, whose], below[contrast, whose]
    return ratios.assign(ratio=ratios["numerator"] / ratios["denominator"])


def _sides(blocks: pd.DataFrame, measure: str, contrasts: list[Contrast]) -> np.ndarray:
    """People's means as [above or below the line, contrast, person]."""
    values = ranked(blocks, measure).to_numpy()
    person, people = pd.factorize(blocks["participant"])
    means = [_means(values[side], person[side], len(people)) for _, *sides in contrasts for side in sides]
    return np.reshape(means, (len(contrasts), 2, len(people))).swapaxes(0, 1)


def _contrasts(blocks: pd.DataFrame) -> list[Contrast]:
    instance = blocks["instance"].to_numpy(int, na_value=0)
    random = (blocks["structure"] == RANDOM).to_numpy()
    against_random, against_first = [], []
    for name in blocks["structure"].dropna().unique():
        if name not in (RANDOM, "identity"):
            own = (blocks["structure"] == name).to_numpy()
            first, second = (own & (instance == number) for number in (1, 2))
            against_random.append(((f"first {name}", RANDOM), first, random))
            against_first.append(((f"second {name}", f"first {name}"), second, first))
    found = [
        contrast for contrast in against_random + against_first if contrast[1].any() and contrast[2].any()
    ]
    if found or by_set_size(blocks) or len(names := conditions_of(blocks)) > 7:
        return found
    condition = blocks["condition"].to_numpy(object)
    return [((b, a), condition == b, condition == a) for a, b in pairwise(names)]


def facilitation_tests(ratios: pd.DataFrame) -> pd.DataFrame:
    """For each comparison, the ratios' quartiles and a two-sided signed-rank test against 1.

    The test ranks the logarithms, which are symmetric about 0 when the two blocks are alike.

    Returns
    -------
    DataFrame
        `comparison`, `participants`, `lower_quartile`, `median`, `upper_quartile`, `p`.
    """
    rows = []
    for comparison, people in ratios.groupby("comparison", sort=False):
        values = people["ratio"].fillna(1).to_numpy(float)  # Neither block had errors, or both were capped.
        with np.errstate(divide="ignore"):
            p = signed_rank(np.log(values)).p
        rows.append((comparison, len(values), *quartiles(values), p))
    names = ["comparison", "participants", "lower_quartile", "median", "upper_quartile", "p"]
    return pd.DataFrame(rows, columns=names)


def error_tests(blocks: pd.DataFrame) -> pd.DataFrame:
    """Signed-rank tests of each kind of forgetting error, for the comparisons of `facilitation_ratios`."""
    rows, contrasts = [], _contrasts(blocks)
    for kind in ("repeated_errors", "forgotten_responses"):
        for (names, *_), a, b in zip(contrasts, *_sides(blocks, kind, contrasts), strict=True):
            if (both := ~np.isnan(a + b)).any():
                rows.append((kind, *names, a[both].mean(), b[both].mean(), signed_rank(a - b).p))
    return pd.DataFrame(rows, columns=["error", "a", "b", "mean_a", "mean_b", "p"])
