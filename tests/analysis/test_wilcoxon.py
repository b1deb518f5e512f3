from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from inducta.learning.analysis import found_negative, rank_sum, signed_rank

SMALL = st.integers(-3, 3)


def two_sided(sums, observed):
    return min(1, 2 * np.mean(np.array(sums) <= observed), 2 * np.mean(np.array(sums) >= observed))


@given(st.lists(SMALL, max_size=10))
def test_signed_rank_equals_enumeration_with_ties_and_zeros(differences):
    values = np.array([value for value in differences if value])
    ranks = stats.rankdata(np.abs(values))
    sums = [ranks @ signs for signs in product((0, 1), repeat=len(ranks))]
    assert signed_rank(differences).p == pytest.approx(two_sided(sums, ranks[values > 0].sum()), abs=1e-12)


@given(st.lists(SMALL, min_size=1, max_size=6), st.lists(SMALL, min_size=1, max_size=6))
def test_rank_sum_equals_enumeration_with_ties(first, second):
    ranks = stats.rankdata(first + second)
    sums = list(map(sum, combinations(ranks, len(first))))
    assert rank_sum(first, second).p == pytest.approx(two_sided(sums, ranks[: len(first)].sum()), abs=1e-12)


def test_the_paper_s_smallest_p():
    assert signed_rank(range(1, 11)).p == 2 / 1024


@pytest.mark.parametrize(("size", "method"), [(40, "exact"), (400, "asymptotic")])
def test_larger_samples_agree_with_scipy(size, method):
    a, b = np.random.default_rng(0).normal([[0.1], [0]], size=(2, size)).round(9 if method == "exact" else 0)
    assert signed_rank(a).p == pytest.approx(stats.wilcoxon(a, method=method).pvalue)
    assert rank_sum(a, b).p == pytest.approx(stats.mannwhitneyu(a, b, False, method=method).pvalue)
    assert signed_rank(a).exact == rank_sum(a, b).exact == (method == "exact")


@pytest.mark.parametrize(("size", "digits"), [(1, 1), (6, 0), (12, 1), (40, 1), (40, 5), (230, 1)])
def test_many_rows_are_judged_as_each_would_be(size, digits):
    rows = np.random.default_rng(size).normal(-2 / size**0.5, 1, (150, size)).round(digits)
    outcomes = list(map(signed_rank, rows))
    for alpha in (0.01, 0.05, 0.6):
        expected = [each.p < alpha and each.statistic < each.n * (each.n + 1) / 4 for each in outcomes]
        assert found_negative(rows, alpha).tolist() == expected
