import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

from inducta.fitting.optimise import maximise


@given(st.integers(1, 6), st.integers(0, 2**32 - 1))
def test_bounded_least_squares_matches_scipy(size, seed):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(size + 3, size)) * random.uniform(1, 30, size)
    target = matrix @ random.uniform(-0.3, 1.3, size)
    expected = lsq_linear(matrix, target, (0, 1), method="bvls")
    points, heights, converged = maximise(
        lambda _, x: -0.5 * ((x @ matrix.T - target) ** 2).sum(axis=-1), random.random((3, size))
    )
    assert converged.all()
    assert heights == pytest.approx(-expected.cost, abs=1e-3)
    assert (points[:, expected.active_mask == -1] < 1e-4).all()


def valley(_, x):
    a, b = 4 * x[..., 0] - 2, 4 * x[..., 1] - 2
    return -100 * (b - a**2) ** 2 - (1 - a) ** 2


def test_each_problem_climbs_rosenbrocks_valley_as_it_would_alone():
    starts = np.random.default_rng(0).random((6, 2))
    together = maximise(valley, starts)[0]
    assert together == pytest.approx(0.75, abs=5e-3)
    assert (together == np.concatenate([maximise(valley, start[None])[0] for start in starts])).all()


def test_an_optimum_beside_a_bound_where_the_value_is_minus_infinity():
    def rare(_, x):
        with np.errstate(divide="ignore"):
            return np.log(x[..., 0]) + 99_999 * np.log1p(-x[..., 0])

    points, heights, _ = maximise(rare, np.array([[0.9], [0.01], [0.0]]))
    assert points[:2, 0] == pytest.approx(1e-5, rel=0.02)
    assert heights[2] == -np.inf
