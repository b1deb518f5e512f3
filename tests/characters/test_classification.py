import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from scipy.spatial.distance import cdist
from scipy.special import expit
from scipy.stats import bernoulli

from inducta.characters import load_library, omniglot, render
from inducta.characters.classification import (
    Classifier,
    benchmark,
    classify,
    generative,
    hausdorff,
    maps,
    residuals,
)
from inducta.characters.classification.alignment import STILL, WIDTHS, align, displaced
from inducta.characters.classification.benchmarking import open_episodes
from inducta.characters.classification.matching import METHODS
from inducta.characters.classification.networks import Pass, initial
from inducta.characters.classification.outlines import MODES, outline_of, pliable
from inducta.characters.classification.training import learn_classifier
from inducta.errors import InputError

LETTERS = {
    "L": [[(0, 0), (0, 4), (3, 4)]],
    "T": [[(0, 0), (4, 0)], [(2, 0), (2, 4)]],
    "E": [[(3, 0), (0, 0), (0, 4), (3, 4)], [(0, 2), (2.5, 2)]],
    "F": [[(3, 0), (0, 0), (0, 4)], [(0, 2), (2.5, 2)]],
    "N": [[(0, 4), (0, 0), (3, 4), (3, 0)]],
    "Z": [[(0, 0), (3, 0), (0, 4), (3, 4)]],
    "A": [[(0, 4), (2, 0), (4, 4)], [(0.8, 2.5), (3.2, 2.5)]],
    "X": [[(0, 0), (3, 4)], [(3, 0), (0, 4)]],
    "P": [[(0, 4), (0, 0), (3, 0.3), (3, 1.8), (0, 2)]],
}


def written(letter, hand):
    """A letter in one of many hands, each with its own size, slant and wobble."""
    rng = np.random.default_rng([hand, ord(letter)])
    slant = 14 * np.eye(2) + rng.normal(0, 1.2, (2, 2))
    corners = [
        (np.array(stroke) - 2) @ slant + 52 + rng.normal(0, 1, (len(stroke), 2)) for stroke in LETTERS[letter]
    ]
    return render([np.linspace(line[:-1], line[1:], 80, axis=1).reshape(-1, 2) for line in corners])


EXAMPLES = {letter: written(letter, 0) for letter in LETTERS}
TESTS = [written(letter, 1) for letter in LETTERS]


@given(st.integers(0, 1000))
def test_alignment_undoes_most_of_a_known_displacement(seed):
    """Not all of it: the prior shrinks it, and a slide along a line leaves the ink as it was."""
    figure, before, after = pliable(outline_of(EXAMPLES["A"])), [], []
    for z in 0.5 * np.random.default_rng(seed).standard_normal((10, 2, MODES), "f4"):
        moved = displaced(figure, z)
        found = displaced(figure, align(figure, figure._replace(points=moved), STILL, WIDTHS))
        before.append(np.linalg.norm((figure.points - moved)[:2], axis=0))
        after.append(np.linalg.norm((found - moved)[:2], axis=0))
    assert np.mean(after) < 0.5 * np.mean(before)


@pytest.mark.parametrize("network", ["embedding", "overlay", "residuals"])
def test_gradients_match_finite_differences(network):
    rng = np.random.default_rng(0)
    figures = [pliable(outline_of(ink)) for ink in TESTS[:3]]
    drawn = [maps.draw(figure, STILL, maps.TURNS[0]) + rng.random((24, 24, 6), "f4") for figure in figures]
    shapes, run = {
        "embedding": (maps.EMBEDDING, lambda net: maps.embed(net, drawn)),
        "overlay": (maps.OVERLAY, lambda net: maps.judge_overlay(net, drawn, drawn[::-1])[:, None]),
        "residuals": (
            residuals.SHAPES,
            lambda net: residuals.judge(net, [residuals.refit(figures[0], each) for each in figures])[
                :, None
            ],
        ),
    }[network]
    net = Pass(weights := initial(shapes, rng))
    slope = rng.normal(size=run(net).shape)
    for name, gradient in net.backward(slope).items():
        step = 1e-3 * gradient / np.linalg.norm(gradient)
        up, down = (
            np.sum(slope * run(Pass(weights | {name: weights[name] + sign * step}))) for sign in (1, -1)
        )
        assert (up - down) / 2e-3 == pytest.approx(np.linalg.norm(gradient), rel=0.05)


def test_a_pass_is_freed_without_waiting_for_the_collector():
    net = Pass(initial(maps.EMBEDDING, np.random.default_rng(0)))
    maps.embed(net, np.ones((1, 24, 24, 6), "f4"))
    reference = weakref.ref(net)
    del net
    assert reference() is None


@pytest.mark.parametrize("method", METHODS)
def test_letters_are_recognised_in_another_hand(method):
    table = classify(TESTS, EXAMPLES, method=method)
    assert list(table["label"]) == list(LETTERS)
    assert table["probability"].min() > 0.5


@pytest.mark.parametrize("lesion", ["learning-to-learn", "compositionality"])
@pytest.mark.parametrize("method", ["programs", "generative"])
def test_a_lesion_changes_the_scores(lesion, method):
    whole, cut = (
        Classifier(EXAMPLES, method=method, lesion=each).probabilities(TESTS) for each in (None, lesion)
    )
    assert np.abs(np.log(whole / cut)).mean() > 0.5
    assert np.mean(cut.argmax(axis=1) == np.arange(len(TESTS))) > 0.5
    with pytest.raises(InputError, match="programs"):
        Classifier(EXAMPLES, lesion=lesion)


def test_each_image_is_classified_alone_whatever_the_order_of_examples():
    together = Classifier(EXAMPLES, jobs=2).probabilities(TESTS)
    alone = Classifier(dict(reversed(EXAMPLES.items())), jobs=1).probabilities(TESTS[3])
    assert alone[0, ::-1] == pytest.approx(together[3], abs=1e-5)
    assert together.sum(axis=1) == pytest.approx(1)


def test_one_class_is_certain_and_twins_share_the_belief():
    assert classify(TESTS[0], {"only": EXAMPLES["X"]}, unknown=0)["probability"].item() == pytest.approx(1)
    twins = Classifier({"a": EXAMPLES["L"], "b": EXAMPLES["L"], "c": EXAMPLES["X"]}).probabilities(TESTS[0])
    assert twins[0] == pytest.approx([0.5, 0.5, 0], abs=0.01)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("known", ["A", "LTAX"])
def test_a_character_that_has_no_example_is_none_of_them(method, known):
    table = classify(TESTS, {letter: EXAMPLES[letter] for letter in known}, method=method)
    assert list(table["none_probability"] < 0.5) == [letter in known for letter in LETTERS]


def test_the_prior_of_none_enters_by_bayes_rule():
    classifier, test = Classifier({letter: EXAMPLES[letter] for letter in "EP"}), written("F", 1)
    even, rare, never = (classifier.classify(test, unknown=each).iloc[0] for each in (0.5, 0.1, 0))
    none = even["none_probability"]
    assert even["probability"] + even["runner_up_probability"] + none == pytest.approx(1)
    assert rare["none_probability"] == pytest.approx(0.1 * none / (0.1 * none + 0.9 * (1 - none)))
    assert (never["none_probability"], never["probability"]) == (0, classifier.probabilities(test).max())
    with pytest.raises(InputError, match="unknown is a probability"):
        classifier.classify(test, unknown=1)


def test_doubt_does_not_depend_on_a_librarys_arbitrary_zero():
    shifted = {name: layer.astype("f4") for name, layer in load_library().classifier.items()}
    shifted["residuals4"][-1] += 3
    shifted["overlay5"][-1] -= 7
    ours, theirs = (
        classify(TESTS[3], {"E": EXAMPLES["E"]}, library=each)["none_probability"].item()
        for each in (None, replace(load_library(), classifier=shifted))
    )
    assert theirs == pytest.approx(ours, abs=1e-3)


def test_a_plain_seven_may_be_a_crossed_one_without_its_bar():
    seven, bar = np.array([(22, 24), (78, 22), (46, 86)]), np.array([(46, 55), (76, 54)])
    one = np.array([(36, 46), (64, 20), (57, 86)])
    row = classify(render([seven]), {"1": render([one]), "7": render([seven + 3, bar])}).iloc[0]
    assert row["label"] == "7" or row["probability"] < 0.9


def test_the_reported_seven_is_in_doubt(shared):
    cases = shared.parent / "cases" / "pictures"
    row = classify(cases / "plain-7.jpg", cases / "digits").iloc[0]
    assert {row["label"], row["runner_up"]} == {"1", "7"}
    assert row["probability"] < 0.9


def test_the_generative_method_uses_no_network():
    bare = replace(load_library(), classifier={})
    ours, theirs = (Classifier(EXAMPLES, method="generative", library=each) for each in (None, bare))
    assert np.array_equal(ours.probabilities(TESTS[:2]), theirs.probabilities(TESTS[:2]))


def test_the_image_model_is_a_product_of_bernoullis():
    """Turn each cell on alone: the odds give its chance, and the chances give any image's probability."""
    figure, ink = outline_of(EXAMPLES["A"]), generative.cells(outline_of(EXAMPLES["X"]))
    blank = generative.log_likelihood(figure, STILL, 0 * ink)
    singles = (np.eye(1, ink.size, i, np.uint8).reshape(ink.shape) for i in range(ink.size))
    chances = expit([generative.log_likelihood(figure, STILL, each) - blank for each in singles])
    expected = bernoulli.logpmf(ink.ravel(), chances).sum()
    assert generative.log_likelihood(figure, STILL, ink) == pytest.approx(expected, rel=1e-4)
    assert (
        chances[generative.cells(figure).ravel() == 1].min()
        > chances[generative.cells(figure).ravel() == 0].mean()
    )


def test_the_command_reads_folders_and_names_what_is_wrong(cli, tmp_path):
    (examples := tmp_path / "examples").mkdir()
    for name, letter in {"007.png": "L", "é.v2.PNG": "A", "x.jpg": "X"}.items():
        Image.fromarray(~EXAMPLES[letter]).convert("L").save(examples / name)
    (examples / "notes.txt").write_text("not an example")
    (examples / "._x.jpg").write_text("left by macOS")
    picture, out = tmp_path / "photo.jpg", tmp_path / "labels.csv"
    ImageOps.pad(Image.fromarray(written("A", 2)).convert("L"), (900, 600)).save(picture)
    command = "characters", "classify", picture, examples / "007.png", "--examples", examples, "--out", out
    assert cli(*command).status == 0
    table = pd.read_csv(out, dtype={"label": str})
    assert list(table["label"]) == ["é.v2", "007"]
    assert table["image"][0] == str(picture)

    Image.new("L", (60, 60), 255).save(picture)
    assert "photo.jpg is blank" in cli(*command).err
    Image.new("L", (60, 60), 255).save(examples / "x.png")
    assert "both examples of 'x'" in cli(*command).err


def test_a_classifier_is_learned_from_a_small_alphabet():
    names = [f"Latin/{letter}/{hand}" for letter in LETTERS for hand in range(2, 8)]
    ink = np.array([written(letter, hand) for letter in LETTERS for hand in range(2, 8)])
    images = omniglot.Images.named(ink, names)
    library = replace(load_library(), classifier=learn_classifier(images, load_library(), jobs=1))
    for method in ("default", "programs"):
        assert (
            np.mean(classify(TESTS, EXAMPLES, library=library, method=method)["label"] == list(LETTERS))
            > 0.75
        )
    with pytest.raises(InputError, match="too few characters"):
        Classifier(EXAMPLES, library=replace(library, classifier=learn_classifier(images[:12], library)))


def test_the_baseline_is_the_modified_hausdorff_distance():
    a, b = (points - points.mean(axis=0) for points in map(np.argwhere, TESTS[:2]))
    expected = max(cdist(a, b).min(axis=0).mean(), cdist(a, b).min(axis=1).mean())
    assert hausdorff.distances(TESTS[:1], TESTS[1:2]).item() == pytest.approx(expected, rel=1e-5)


def test_the_baseline_makes_the_published_errors(shared):
    result = benchmark("official", "hausdorff", jobs=1)
    errors = 5 * (~result.trials["correct"]).groupby(result.trials["episode"]).sum()
    assert list(errors) == [45, 35, 40, 25, 30, 15, 60, 35, 40, 55, 15, 70, 65, 35, 15, 25, 30, 40, 70, 30]
    assert result.table["low"].item() < result.table["error"].item() == 38.75 < result.table["high"].item()


@pytest.mark.parametrize(
    "options",
    [
        "parse t.png --jobs 2",
        "benchmark --test official --trials 40",
        "benchmark --test official --alphabet Bengali",
        "benchmark --method hausdorff --lesion compositionality",
    ],
)
def test_an_option_that_would_do_nothing_is_refused(cli, options):
    run = cli("characters", *options.split())
    assert run.status != 0
    assert options.split()[-2].strip("-") in run.err


def test_open_episodes_pair_two_drawers_within_an_alphabet():
    names = [
        f"{alphabet}/{character:02}/{drawer}"
        for alphabet in "ab"
        for character in range(23)
        for drawer in range(4)
    ]
    images = omniglot.Images.named(np.zeros((len(names), 1, 1), bool), names)
    episodes = open_episodes(images, 190, 0)
    assert len(episodes) == 10
    for episode in episodes:
        examples, tests = images[episode.examples], images[episode.tests]
        assert list(examples.character[episode.answers]) == list(tests.character)
        assert len(set(tests.character)) == 20
        assert len(set(tests.alphabet)) == len(set(tests.drawer)) == len(set(examples.drawer)) == 1
        assert tests.drawer[0] != examples.drawer[0]


def test_the_benchmark_command_writes_a_report(shared, cli, tmp_path):
    command = "characters", "benchmark", "--test", "open", "--trials", 60, "--jobs", 1, "--alphabet"
    assert cli(*command, "Tifinagh", "--out", tmp_path).status == 0
    errors = pd.read_csv(tmp_path / "one-shot-errors.csv").set_index("method")["error"]
    assert errors[list(METHODS)].max() <= 10 < errors["hausdorff"]
    assert (tmp_path / "report.html").exists()
    assert "was learned from Greek" in cli(*command, "Greek").err
