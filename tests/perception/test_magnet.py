import json

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats

from inducta import InputError
from inducta.perception import Magnet

VOWELS = Magnet([45, 352], 5873, 4443)
STOPS = Magnet([-0.3, 60], [14, 253.9], 82.3)
PLANE = Magnet(
    [[0, 0], [3, 1]], [[[1, 0.5], [0.5, 2]], [[2, -0.4], [-0.4, 0.5]]], [[0.6, 0.2], [0.2, 0.9]], [1, 2]
)


@pytest.mark.parametrize(
    ("magnet", "stimulus", "expected"),
    [
        (VOWELS, 0, (0.997288, 19.7397, 0.579953)),
        (VOWELS, 45, (0.989729, 46.3581, 0.609310)),
        (VOWELS, 120, (0.911825, 99.3569, 0.885673)),
        (VOWELS, 198.5, (0.5, 198.5, 1.553027)),
        (VOWELS, 240, (0.225303, 258.4473, 1.256109)),
        (VOWELS, 360, (0.008113, 355.4818, 0.600973)),
        (STOPS, 0, (0.997474, -0.2186, 0.1538)),
        (STOPS, 20, (0.703712, 10.6926, 2.1922)),
        (STOPS, 30, (0.057151, 35.4442, 1.4437)),
    ],
)
def test_reference_values(magnet, stimulus, expected):
    found = magnet.identify(stimulus)[0], magnet.percept(stimulus), magnet.warping(stimulus)
    assert found == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("noise", "threshold", "expected"),
    [
        (878, 76, [0.948133, 0.727536, 0.516352, 0.894405]),
        (2129, 111, [0.952672, 0.879371, 0.627059, 0.841027]),
    ],
)
def test_reference_values_of_same(noise, threshold, expected):
    found = Magnet([45, 352], 5873, noise).same([0, 0, 150, 180], [0, 60, 210, 180], threshold)
    assert found == pytest.approx(expected, abs=1e-6)


def test_boundaries():
    assert STOPS.boundaries() == pytest.approx([-71.560974, 22.550052])
    assert Magnet([0, 10, 4], 1, 1).boundaries() == pytest.approx([2, 7])
    assert not len(Magnet(3, 1, 1).boundaries())


@given(
    st.lists(st.tuples(st.floats(-5, 5), st.floats(0.1, 4), st.floats(0.1, 9)), min_size=1, max_size=4),
    st.floats(0.1, 4),
    st.floats(-8, 8),
)
def test_the_formulas_agree_with_integrating_over_targets(categories, noise, stimulus):
    means, variances, priors = np.array(categories).T
    targets = np.linspace(-30, 30, 3001)[:, None]
    joint = (
        priors
        * stats.norm.pdf(targets, means, variances**0.5)
        * stats.norm.pdf(stimulus, targets, noise**0.5)
    )
    joint /= joint.sum()
    mean = (joint * targets).sum()
    magnet = Magnet(means, variances, noise, priors)
    assert magnet.identify(stimulus) == pytest.approx(joint.sum(axis=0), abs=1e-9)
    assert magnet.displacement(stimulus) == pytest.approx(mean - stimulus, abs=1e-9)
    assert magnet.warping(stimulus) == pytest.approx((joint * (targets - mean) ** 2).sum() / noise)


def posterior_on_a_grid(stimulus):
    axis = np.linspace(-7, 9, 321)
    targets = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    parts = zip(PLANE.priors, PLANE.means, PLANE.variances, strict=True)
    joint = np.array(
        [prior * stats.multivariate_normal.pdf(targets, mean, cov) for prior, mean, cov in parts]
    )
    joint *= stats.multivariate_normal.pdf(targets, stimulus, PLANE.noise)
    return targets, joint / joint.sum()


def test_two_dimensions_agree_with_integration_and_differences():
    stimulus, steps = np.array([1.2, 0.7]), 1e-5 * np.eye(2)
    targets, joint = posterior_on_a_grid(stimulus)
    assert PLANE.identify(stimulus) == pytest.approx(joint.sum(axis=1))
    assert PLANE.percept(stimulus) == pytest.approx(joint.sum(axis=0) @ targets)
    differences = (PLANE.percept(stimulus + steps) - PLANE.percept(stimulus - steps)).T / 2e-5
    assert PLANE.jacobian(stimulus) == pytest.approx(differences)
    assert PLANE.warping(stimulus) == pytest.approx(np.linalg.det(differences))


def test_same_in_two_dimensions_agrees_with_drawing_targets():
    pair, random = ([1.2, 0.7], [2.0, -0.5]), np.random.default_rng(0)
    first, second = (random.choice(t, 400_000, p=j.sum(axis=0)) for t, j in map(posterior_on_a_grid, pair))
    assert PLANE.same(*pair, 1.51) == pytest.approx((np.hypot(*(first - second).T) <= 1.51).mean(), abs=0.003)


@given(st.integers(2, 6), st.floats(0, 6), st.floats(0.1, 5))
@example(4, 0.0, 3.0)
@example(6, 0.0, 3.5)
def test_same_in_a_round_category_is_a_noncentral_chi_square(size, apart, threshold):
    step = np.full(size, apart / size**0.5)
    found = Magnet([np.zeros(size)], 1, 1).same(np.zeros(size), step, threshold)
    assert found == pytest.approx(stats.ncx2.cdf(threshold**2, size, apart**2 / 4), abs=0.001)


def test_extremes():
    kept = 5873 / 10316
    assert VOWELS.warping([-1e30, 1e30]) == pytest.approx([kept, kept])
    assert VOWELS.identify([-1e30, 1e30]).tolist() == [[1, 0], [0, 1]]
    assert Magnet([1e9 + 45, 1e9 + 352], 5873, 4443).displacement(1e9) == pytest.approx(19.7397, abs=1e-4)
    clear = Magnet([0, 3], 1, 0)
    assert (clear.percept(1.0), clear.warping(1.0), *clear.same(1, [1.4, 1.6], 0.5)) == pytest.approx(
        (1, 1, 1, 0)
    )
    assert Magnet([0, 100], 0, 1).percept(3) == pytest.approx(0)


def test_results_take_the_shape_of_the_stimuli():
    stimuli = np.linspace(0, 360, 60_000).reshape(3, -1)
    assert VOWELS.identify(stimuli).shape == (3, 20_000, 2)
    assert VOWELS.percept(stimuli)[:, -1].tolist() == [VOWELS.percept(s) for s in stimuli[:, -1]]
    assert VOWELS.percept([]).shape == (0,)
    assert PLANE.table([[0, 0], [1, 1]])["percept_x2"][1] == pytest.approx(PLANE.percept([1, 1])[1])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Magnet([0, 1], [1, -2], 1), "variance of category 2 is negative"),
        (lambda: Magnet([0, 1], [1, 2, 3], 1), "one variance and one prior"),
        (lambda: Magnet([0, 1], 0, 0), "cannot both be 0"),
        (lambda: Magnet([], 1, 1), "at least one category"),
        (lambda: Magnet([[0, 0]], [[[1, 2], [2, 1]]], 1), "not a covariance matrix"),
        (lambda: VOWELS.percept([1, np.nan]), "stimuli must be finite"),
        (lambda: VOWELS.same(0, 1, -1), "threshold must be above 0"),
        (lambda: PLANE.percept([1, 2, 3]), "needs 2 coordinates"),
    ],
)
def test_impossible_input_is_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_the_command_takes_negative_means_and_stimuli(cli):
    stops = "magnet", "--category", "-0.3,14", "--category", "60,253.9", "--noise", 82.3
    result = json.loads(cli(*stops, "--at", 20, "--json").out)
    assert (result["percept"], result["warping"]) == pytest.approx((10.6926, 2.1922), abs=1e-4)
    several = json.loads(cli(*stops, "--at", -20, "--at", 0, "--versus", 5, "--threshold", 9, "--json").out)
    assert several["p_same"] == pytest.approx(STOPS.same([-20, 0], 5, 9))


def test_one_option_takes_several_values(cli):
    listed = cli("magnet", "--category", "60,253.9", "-0.3,14", "--noise", 82.3, "--at", 20, -20, 0, "--json")
    assert json.loads(listed.out)["percept"] == pytest.approx(STOPS.percept([20, -20, 0]))


@pytest.mark.parametrize("stimuli", [("--at", "2:1"), ("--at", 2, "--versus", "2:1", "--threshold", 1)])
def test_a_stimulus_has_the_categories_dimensions(cli, stimuli):
    result = cli("magnet", "--category", "0,1", "--noise", 1, *stimuli)
    assert result.status == 1 and "2:1: a stimulus needs as many coordinates" in result.err


def test_the_command_takes_names_priors_and_several_dimensions(cli, tmp_path):
    categories = "--category", "i=0:0,1:2,1", "--category", "e=3:1,2,3"
    result = cli(
        "magnet", *categories, "--noise", 0.5, "--at", "1:-1", "--json", "--plot", tmp_path / "m.svg"
    )
    expected = Magnet([[0, 0], [3, 1]], [[1, 2], 2], 0.5, [1, 3])
    assert json.loads(result.out)["percept"] == pytest.approx(expected.percept([1, -1]))
    assert json.loads(result.out)["identification"]["e"] == pytest.approx(expected.identify([1, -1])[1])
    assert "as perceived" in (tmp_path / "m.svg").read_text()


@pytest.mark.parametrize(
    ("category", "noise", "cause"),
    [
        ("0,-1", 1, "variance of category 1 is negative"),
        ("0,1", -1, "noise variance is negative"),
        ("0", 1, "MEAN,VARIANCE"),
        ("a,1", 1, "'a' is not a number"),
    ],
)
def test_the_command_refuses_impossible_input(cli, category, noise, cause):
    result = cli("magnet", "--category", category, "--noise", noise, "--at", 0)
    assert result.status == 1 and cause in result.err
