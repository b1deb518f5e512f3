import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.integrate import quad
from scipy.special import betaln, comb, logsumexp, multigammaln, ndtr

from inducta import InputError
from inducta.coincidences import space
from inducta.coincidences.cluster import mass_within

WINDOW = (-5, 5, -5, 5)
SIX = [(3, 3), (3.5, 2.5), (2.5, 3.2), (3.1, 3.8), (-4, 1), (0, -3)]


def exact(points):
    """The untruncated log Bayes factor, as a sum over the subsets of points that are in the cluster."""
    n = len(points)
    nodes, weights = np.polynomial.legendre.leggauss(100)
    grid = 5 * np.stack(np.meshgrid(nodes, nodes), axis=-1)
    terms = [-np.log(n + 1)]
    for m in range(1, n + 1):
        for subset in map(np.array, combinations(points, m)):
            centred = subset - subset.mean(axis=0)
            scatter = np.eye(2) + centred.T @ centred
            centre = stats.multivariate_t(subset.mean(axis=0), scatter / (m * (m + 2)), df=m + 2)
            terms.append(
                betaln(m + 1, n - m + 1)
                + (m - 1) * np.log(100 / np.pi)
                + multigammaln((m + 3) / 2, 2)
                - multigammaln(2, 2)
                - (m + 3) / 2 * np.linalg.slogdet(scatter)[1]
                + np.log(25 * weights @ centre.pdf(grid) @ weights / m)
            )
    return logsumexp(terms)


def pattern(background, *clusters, seed=0):
    rng = np.random.default_rng(seed)
    parts = [rng.uniform(-5, 5, (background, 2))]
    for n, centre, sd in clusters:
        drawn = rng.normal(centre, sd, (10 * n, 2))
        parts.append(drawn[(np.abs(drawn) < 5).all(axis=1)][:n])
    return np.vstack(parts)


@pytest.mark.parametrize(
    ("points", "reference"),
    [
        ([(0, 0)], -0.002857),
        ([(0, 0), (0.5, 0)], 1.885693),
        (SIX, 3.096442),
        ([(4, 4), (4, -4), (-4, 4), (-4, -4), (0, 0)], -1.162552),
    ],
)
def test_reference_values(points, reference):
    assert exact(points) == pytest.approx(reference, abs=1e-3)
    assert space(points, WINDOW, truncated=False).log_bayes_factor == pytest.approx(reference, abs=0.03)


@given(st.lists(st.tuples(*[st.sampled_from([-5, 0, 5]) | st.floats(-5, 5)] * 2), min_size=1, max_size=5))
def test_small_patterns_against_the_subset_sum(points):
    result = space(points, WINDOW, truncated=False)
    assert result.log_bayes_factor == pytest.approx(exact(points), abs=4 * result.monte_carlo_error)


@given(
    st.floats(-4.999, 4.999),
    st.floats(-4.999, 4.999),
    st.floats(0.05, 5),
    st.floats(-3, 3),
    st.floats(0.05, 5),
)
def test_mass_within_the_window_against_quadrature(x, y, p, q, r):
    def slice_at(v):
        middle = x - q / p * (v - y)
        return r * np.exp(-((r * (v - y)) ** 2) / 2) * (ndtr(p * (5 - middle)) - ndtr(p * (-5 - middle)))

    expected = quad(slice_at, -5, 5, points=[y])[0] / np.sqrt(2 * np.pi)
    assert mass_within(np.array([[x], [y]]), *np.array([[p], [q], [r]]))[0] == pytest.approx(
        expected, abs=1e-7
    )


def test_truncated_form_against_sampling_the_prior():
    points, draws = np.array([(4.8, 4.6), (4.1, 4.9), (4.5, 3.9), (-2, 1)]), 300_000
    rng = np.random.default_rng(0)
    share, centre = rng.random(draws), rng.uniform(-5, 5, (2, draws))
    p, q, r = np.sqrt(rng.chisquare(4, draws)), rng.normal(size=draws), np.sqrt(rng.chisquare(3, draws))
    dx, dy = (points[:, :, None] - centre).transpose(1, 0, 2)
    density = p * r / (2 * np.pi) * np.exp(-((p * dx + q * dy) ** 2 + (r * dy) ** 2) / 2)
    ratios = (1 - share + share * 100 * density / mass_within(centre, p, q, r)).prod(axis=0)
    error = np.hypot(stats.sem(ratios) / ratios.mean(), 0.009)
    assert space(points, WINDOW).log_bayes_factor == pytest.approx(np.log(ratios.mean()), abs=3 * error)


def test_only_the_truncated_bayes_factor_averages_one_under_chance():
    nodes, weights = np.polynomial.legendre.leggauss(5)
    quarter = [(x, y) for x in 2.5 * (nodes + 1) for y in 2.5 * (nodes + 1)]

    def average(truncated):
        results = [
            space([point], WINDOW, truncated=truncated, seed=seed) for seed, point in enumerate(quarter)
        ]
        return (
            np.outer(weights, weights).ravel() @ np.exp([result.log_bayes_factor for result in results]) / 4
        )

    assert average(True) == pytest.approx(1, abs=0.008)
    assert average(False) < 0.96


HARD = {
    "uniform": pattern(50),
    "two clusters": pattern(20, (15, (3, 3), 0.5), (15, (-3, -2), 0.5)),
    "tiny and tight": pattern(80, (7, (1, 2), 0.01)),
    "corner": pattern(30, (30, (5, 5), 1)),
    "duplicates": np.ones((40, 2)),
}


@pytest.mark.parametrize("name", HARD)
def test_seeds_agree_and_the_error_is_honest(name):
    results = [space(HARD[name], WINDOW, seed=seed) for seed in range(10)]
    wobble = np.std([result.log_bayes_factor for result in results], ddof=1)
    assert wobble <= 0.02
    assert 0.4 < wobble / np.mean([result.monte_carlo_error for result in results]) < 1.8


def test_every_one_of_several_equal_clusters_counts():
    # The subset sum, over subsets of one pile; those that span two piles add under a millionth.
    n, m = 120, np.arange(1, 31)
    piles = np.repeat([(3, 3), (3, -3), (-3, 3), (-3, -3)], 30, axis=0)
    terms = betaln(m + 1, n - m + 1) + (m - 1) * np.log(100 / np.pi) + multigammaln((m + 3) / 2, 2)
    expected = logsumexp(terms - multigammaln(2, 2), b=4 * comb(30, m) / m)
    assert space(piles, WINDOW, truncated=False).log_bayes_factor == pytest.approx(expected, abs=0.03)


def test_a_thin_line_through_distant_clumps_is_found():
    clumps = np.random.default_rng(32).uniform(-5, 5, (12, 2))
    membership = space(np.repeat(clumps, 20, axis=0), WINDOW).points["p_cluster"][::20]
    assert np.flatnonzero(membership > 0.5).tolist() == [0, 2, 6, 10, 11]


def test_units_row_order_and_workers_change_nothing():
    points = pattern(300, (40, (1, -2), 0.4))
    plain = space(points, WINDOW, jobs=1)
    moved = space(points[::-1] * [1000, 1e-3] + [5e6, 0], (5e6 - 5000, 5e6 + 5000, -5e-3, 5e-3), jobs=2)
    assert moved.log_bayes_factor == plain.log_bayes_factor
    assert moved.centre == pytest.approx(plain.centre * [1000, 1e-3] + [5e6, 0])
    assert moved.points["p_cluster"].to_numpy()[::-1] == pytest.approx(plain.points["p_cluster"])
    assert plain.points["p_cluster"][300:].mean() > 0.7 > 0.1 > plain.points["p_cluster"][:300].mean()


def test_a_needle_among_ten_thousand_points():
    result = space(pattern(9930, (70, (1, -3), 0.01)), WINDOW)
    assert result.log_bayes_factor > 10
    assert result.monte_carlo_error <= 0.009
    assert result.centre == pytest.approx([1, -3], abs=0.05)


@pytest.mark.parametrize(
    ("name", "window", "reference"),
    [
        ("cells", (0, 1, 0, 1), -2.758),
        ("japanesepines", (0, 1, 0, 1), -2.725),
        ("redwood", (0, 1, -1, 0), 1.72),
    ],
)
def test_real_patterns(cli, shared, name, window, reference):
    ran = cli(
        "coincidence",
        "space",
        shared / "patterns" / f"{name}.csv",
        "--window",
        *window,
        "--untruncated",
        "--json",
    )
    assert json.loads(ran.out)["log_bayes_factor"] == pytest.approx(reference, abs=0.04)


def test_synthetic_stimuli(shared):
    stimuli = pd.read_csv(shared / "patterns" / "synthetic_stimuli.csv").groupby("stimulus")
    found = {name: space(rows, WINDOW, truncated=False).log_bayes_factor for name, rows in stimuli}
    assert found == pytest.approx(
        {"base50": 16.754, "n200": 52.517, "n200_70": 237.43, "unif50": -2.467}, abs=0.03
    )


@pytest.mark.parametrize("window", [(3, 20, 3, 20), (8, 18, 6, 17)])
def test_it_finds_the_broad_street_pump(shared, window):
    centre = space(shared / "patterns" / "snow_deaths.csv", window).centre
    pumps = pd.read_csv(shared / "patterns" / "snow_pumps.csv", index_col="label")
    assert ((pumps[["x", "y"]] - centre) ** 2).sum(axis=1).idxmin() == "Broad St"


def test_command_with_negative_bounds(cli, tmp_path):
    file = tmp_path / "points.csv"
    file.write_text("X;Y\n" + "".join(f"{x};{y}\n".replace(".", ",") for x, y in SIX))
    ran = cli(
        "coincidence",
        "space",
        file,
        "--window",
        *WINDOW,
        "--untruncated",
        "--json",
        "--plot",
        tmp_path / "a.svg",
    )
    assert json.loads(ran.out)["log_bayes_factor"] == pytest.approx(3.096442, abs=0.03)
    assert "in the cluster" in (tmp_path / "a.svg").read_text()
    assert (
        "points.csv, row 6: The point (-4, 1) is outside"
        in cli("coincidence", "space", file, "--window", -3, 5, -5, 5).err
    )


@pytest.mark.parametrize(
    ("points", "window", "cause"),
    [
        ([], WINDOW, "0 points"),
        ([(1, 2, 3)], WINDOW, "two columns"),
        ([(1, np.nan)], WINDOW, "y has no value"),
        (SIX, (5, -5, -5, 5), "X0 < X1"),
        (SIX, (-5, 5, -5, np.inf), "finite"),
        (np.zeros((50_001, 2)), WINDOW, "1 to 50,000"),
    ],
)
def test_impossible_input_is_named(points, window, cause):
    with pytest.raises(InputError, match=cause):
        space(points, window)
