"""The generative model, against independent calculations."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, stats
from scipy.interpolate import BSpline
from scipy.spatial import KDTree

from inducta import characters
from inducta.characters import omniglot
from inducta.characters.model import hand, ink, layout, prior, splines, tokens
from inducta.characters.model.program import ALONG, INDEPENDENT, chain, shapes_of

seeds = st.integers(0, 10**6)


library = characters.load_library()


def curves(*corners):
    """A drawing's control points and counts, from each stroke's corners."""
    strokes = [splines.segment(splines.resample(np.array(each, float)))[0] for each in corners]
    return np.concatenate(strokes), np.array([len(stroke) for stroke in strokes])


def test_the_basis_is_scipys_clamped_b_spline():
    spots = np.linspace(0, 1, 41)
    expected = BSpline.design_matrix(spots, [0, 0, 0, 0, 0.5, 1, 1, 1, 1], 3).toarray()
    assert splines.basis(spots) == pytest.approx(expected)


def test_a_path_is_cut_at_its_corners_and_an_arc_is_not():
    controls, counts = curves([(20, 20), (80, 20), (20, 80), (80, 80)])
    assert counts.tolist() == [3]
    assert controls[1:, 0] == pytest.approx(np.array([[80, 20], [20, 80]]), abs=1)
    angles = np.linspace(0, np.pi, 50)
    assert curves(50 + 30 * np.c_[np.cos(angles), np.sin(angles)])[1].tolist() == [1]


@settings(max_examples=12)
@given(seeds, st.floats(0.5, 16), st.floats(1e-4, 0.5))
def test_the_image_model_matches_a_direct_calculation(seed, blur, noise):
    controls = characters.sample_program(library, seed).controls
    dense = np.concatenate([splines.resample(curve, 0.05) for curve in splines.CURVE @ controls])
    pixels = np.argwhere(np.ones((105, 105)))[:, ::-1]
    distance = KDTree(dense).query(pixels, distance_upper_bound=4)[0].reshape(105, 105)
    q = np.clip(3 - distance, 0, 1)
    for _ in range(2):
        q = ndimage.gaussian_filter(q, blur, mode="constant", radius=5)
    expected = (1 - noise) * q + noise * (1 - q)
    paths = list(splines.CURVE @ controls)
    assert ink.probabilities(paths, blur, noise) == pytest.approx(expected, abs=0.01)
    assert (ink.render(paths) == (distance < 2.5))[np.abs(distance - 2.5) > 0.05].all()
    image = characters.sample_image(paths, blur, noise, seed)
    score = stats.bernoulli.logpmf(image, expected).sum()
    assert characters.score_image(controls, image, blur, noise) == pytest.approx(score, rel=3e-3)


def test_a_programs_score_is_the_product_of_its_parts():
    program = prior.explain(*curves([(20, 30), (80, 30)], [(50, 31), (50, 80), (80, 80)]), library)
    assert program.relations.tolist() == [INDEPENDENT, ALONG]
    assert program.spots[1] == pytest.approx(0.5)
    a, b, c = program.primitives
    densities = [
        stats.multivariate_normal(library.means[z], library.covariances[z]).pdf(shape)
        for z, shape in zip(program.primitives, shapes_of(program.controls), strict=True)
    ]
    line = np.linspace((20, 30), (80, 30), 2000)
    factors = [
        library.stroke_counts[1],
        library.substroke_counts[1, 0] * library.substroke_counts[1, 1],
        library.first[a] * library.first[b] * library.transitions[b, c],
        *densities,
        library.positions[0].reshape(25, 25)[7, 4] / 4.2**2,
        library.relations[ALONG] * stats.norm.pdf((50, 31), line, library.gap_sd).prod(axis=1).mean(),
    ]
    assert characters.score_program(program, library) == pytest.approx(np.log(factors).sum(), abs=0.01)


def test_sampled_programs_follow_the_prior():
    rng = np.random.default_rng(0)
    programs = [characters.sample_program(library, rng) for _ in range(1500)]
    counts = np.bincount([len(program.counts) for program in programs])[1:5]
    assert counts / 1500 == pytest.approx(library.stroke_counts[:4], abs=0.04)
    relations = np.concatenate([program.relations[1:] for program in programs])
    assert np.bincount(relations) / len(relations) == pytest.approx(library.relations, abs=0.04)
    gaps = np.concatenate([program.gaps[program.parents >= 0] for program in programs])
    assert gaps.std() == pytest.approx(library.gap_sd, rel=0.08)


@given(seeds, st.sampled_from([None, *characters.LESIONS]))
def test_a_token_keeps_its_strokes_whole_and_has_a_gaussian_score(seed, lesion):
    library = characters.load_library(lesion=lesion)
    program = characters.sample_program(library, seed)
    token = characters.sample_token(program, library, seed)
    joined = np.diff(program.owners) == 0
    assert token[1:, 0][joined] == pytest.approx(token[:-1, 4][joined])
    variation, free = tokens.variation(program, library), tokens.distinct_points(program)
    loadings = variation.loadings[free].reshape(2 * free.sum(), -1)
    covariance = stats.Covariance.from_eigendecomposition(np.linalg.eigh(loadings @ loadings.T))
    expected = stats.multivariate_normal(variation.mean[free].ravel(), covariance).logpdf(token[free].ravel())
    assert characters.score_token(token, program, library) == pytest.approx(expected, abs=0.01)


def test_an_attached_stroke_follows_its_parent():
    program = prior.explain(*curves([(20, 30), (80, 30)], [(50, 30), (50, 80)]), library)

    def gap(program):
        drawn = tokens.variation(program, library).sample(300, np.random.default_rng(0))
        return np.abs(splines.CURVE @ drawn[:, 0] @ [1, 1j] - drawn[:, 1, :1] @ [1, 1j]).min(axis=1).mean()

    apart = replace(program, controls=program.controls + np.array([0, 12])[:, None, None] * [0, 1])
    free = prior.explain(apart.controls, apart.counts, library)
    assert free.relations[1] == INDEPENDENT
    assert gap(program) < 2.5 < 8 < gap(free)


@given(seeds)
def test_the_hand_stays_near_its_plan(seed):
    program = characters.sample_program(library, seed)
    rests = hand.run_ends(program.controls, program.counts)
    paths = hand.perform(program.controls, program.counts, rests, library, np.random.default_rng(seed))
    for path, plan in zip(paths, program.strokes(), strict=True):
        assert KDTree(plan).query(path)[0].max() < 6
        assert KDTree(path).query(plan)[0].mean() < 2


def test_a_frame_is_reached_unless_the_canvas_is_in_the_way():
    controls = chain(np.array([10.0, 10]), np.linspace((0, 0), (40, 20), 5)[1:].reshape(1, 8))
    own = layout.frame_of(controls)
    assert own == pytest.approx([30, 20, np.log(50), np.log(30)])
    assert layout.frame_of(layout.reframe(controls, np.r_[60, 70, own[2:]]))[:2] == pytest.approx([60, 70])
    squeezed = layout.reframe(controls, np.array([500, -9, 9, 9]))
    assert (squeezed.min(), squeezed.max()) == pytest.approx((5, 99))


def test_the_pen_matches_omniglots_images(shared):
    drawings = characters.read_drawings(shared / "omniglot" / "strokes_background_small1.zip", ["Greek"])
    real, drawn = (
        omniglot.background(["Greek"]).ink,
        np.array([characters.render(each.strokes) for each in drawings]),
    )
    assert np.median((real & drawn).sum(axis=(1, 2)) / (real | drawn).sum(axis=(1, 2))) > 0.85
