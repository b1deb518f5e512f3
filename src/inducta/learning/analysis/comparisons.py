"""Comparing blocks: the paper's tables of tests, and its facilitation ratios."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from inducta.learning.analysis.blocks import COMPLETE, by_set_size
from inducta.learning.analysis.wilcoxon import rank_sum, signed_rank
from inducta.learning.structures import RANDOM

MAX_CROSSED = 12  # With more conditions or groups than this, only neighbours are compared.
_RATIO_COLUMNS = ["participant", "group", "comparison", "numerator", "denominator"]


def finished(blocks: pd.DataFrame, measure: str) -> pd.Series:
    """A measure, with NaN for unfinished blocks: their count is only a lower bound."""
    return blocks[measure].astype(float).where(blocks["status"] == COMPLETE)


def conditions_of(blocks: pd.DataFrame) -> list[str]:
    """The conditions in the order in which people met them, or by set size."""
    if by_set_size(blocks):
        return sorted(blocks["condition"].unique(), key=lambda name: (len(name), name))
    place = blocks.groupby("participant", sort=False).cumcount()
    return place.groupby(blocks["condition"], sort=False).min().sort_values(kind="stable").index.tolist()


def by_person(blocks: pd.DataFrame, measure: str) -> dict[str, pd.DataFrame]:
    """For each group, a measure as [participant, condition]; the mean where a person has several blocks."""
    means = (
        finished(blocks, measure).groupby([blocks[n] for n in ("group", "participant", "condition")]).mean()
    )
    wide = means.unstack("condition")[conditions_of(blocks)]
    return {str(group): people.droplevel("group") for group, people in wide.groupby("group")}


def pairwise_tests(blocks: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Signed-rank tests between conditions within each group, and rank-sum tests between groups."""
    groups = by_person(blocks, measure)
    rows = []
    for group, people in groups.items():
        for a, b in _pairs(people.columns[people.notna().any()].tolist()):
            differences = (people[a] - people[b]).dropna()
            if len(differences):
                medians = people[a][differences.index].median(), people[b][differences.index].median()
                rows.append(("signed-rank", group, a, b, *medians, *signed_rank(differences)))
    for one, other in _pairs(list(groups)):
        for name in groups[one]:
            first, second = groups[one][name].dropna(), groups[other][name].dropna()
            if len(first) and len(second):
                medians = first.median(), second.median()
                rows.append(("rank-sum", f"{one} vs {other}", name, name, *medians, *rank_sum(first, second)))
    names = ["test", "group", "a", "b", "median_a", "median_b", "n", "statistic", "p", "exact"]
    return pd.DataFrame(rows, columns=names).assign(measure=measure)


def _pairs(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    return combinations(names, 2) if len(names) <= MAX_CROSSED else pairwise(names)


def facilitation_ratios(blocks: pd.DataFrame, measure: str | None = None) -> pd.DataFrame:
    """Each participant's facilitation ratios (Braun et al. 2010, Fig. 3). Below 1 is facilitation.

    For each structure but the identity these are "first shift / random" and "second shift / first shift".
    Where the design has no such pairs, each of a few numbered blocks is set against the one before it.
    Unfinished blocks are left out.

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
    values = finished(blocks, measure or blocks.attrs.get("measure", "trials"))
    person = pd.factorize(blocks["participant"])[0]
    people = blocks.drop_duplicates("participant")[["participant", "group"]].reset_index(drop=True)
    parts = [
        people.assign(
            comparison=comparison,
            numerator=values.where(above).groupby(person).mean(),
            denominator=values.where(below).groupby(person).mean(),
        ).dropna()
        for comparison, above, below in _contrasts(blocks)
    ]
    ratios = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_RATIO_COLUMNS)
    return ratios[_RATIO_COLUMNS].assign(ratio=ratios["numerator"] / ratios["denominator"])


def _contrasts(blocks: pd.DataFrame) -> list[tuple[str, pd.Series, pd.Series]]:
    """Each comparison's name, and the blocks above and below its line."""
    structure, instance = blocks["structure"], blocks["instance"].fillna(0).to_numpy(int)
    random = structure == RANDOM
    against_random, against_first = [], []
    for name in structure.dropna().unique():
        if name not in (RANDOM, "identity"):
            first, second = ((structure == name) & (instance == number) for number in (1, 2))
            against_random.append((f"first {name} / random", first, random))
            against_first.append((f"second {name} / first {name}", second, first))
    found = [
        contrast for contrast in against_random + against_first if contrast[1].any() and contrast[2].any()
    ]
    names = conditions_of(blocks)
    if found or len(names) > 7 or by_set_size(blocks):
        return found
    condition = blocks["condition"]
    return [(f"{b} / {a}", condition == b, condition == a) for a, b in pairwise(names)]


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
        values = people["ratio"].fillna(1).to_numpy(float)  # No errors in either block.
        with np.errstate(divide="ignore"):
            p = signed_rank(np.log(values)).p
        quartiles = np.quantile(
            values, [0.25, 0.5, 0.75], method="linear" if values.max() < np.inf else "nearest"
        )
        rows.append((comparison, len(values), *quartiles, p))
    names = ["comparison", "participants", "lower_quartile", "median", "upper_quartile", "p"]
    return pd.DataFrame(rows, columns=names)


def error_tests(blocks: pd.DataFrame) -> pd.DataFrame:
    """Signed-rank tests of each kind of forgetting error, for the comparisons of `facilitation_ratios`."""
    rows = []
    for kind in ("repeated_errors", "forgotten_responses"):
        for comparison, people in facilitation_ratios(blocks, kind).groupby("comparison", sort=False):
            a, b = people["numerator"], people["denominator"]
            rows.append((kind, *str(comparison).split(" / ", 1), a.mean(), b.mean(), signed_rank(a - b).p))
    return pd.DataFrame(rows, columns=["error", "a", "b", "mean_a", "mean_b", "p"])
