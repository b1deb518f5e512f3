"""From images to programs."""

import json
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from scipy import ndimage

from inducta import InputError, characters
from inducta.characters import omniglot
from inducta.characters.model import prior
from inducta.characters.parsing.agreement import agreement, random_strokes
from inducta.characters.parsing.ordering import arrange
from inducta.characters.parsing.search import parse_ink
from inducta.characters.parsing.skeleton import skeleton_of
from inducta.characters.parsing.walks import random_walks

T = [np.array([(20.0, 25), (85, 25)]), np.array([(52.0, 25), (52, 85)])]
RING = [52 + 25 * np.c_[np.cos(np.linspace(0, 2 * np.pi, 60)), np.sin(np.linspace(0, 2 * np.pi, 60))]]
DOTTED = [np.array([(50.0, 45), (50, 85)]), np.array([(50.0, 25)])]
CROSS = [np.array([(25.0, 25), (80, 80)]), np.array([(80.0, 25), (25, 80)])]


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize("strokes", [T, RING, DOTTED, CROSS])
def test_plain_figures_get_their_strokes_and_their_ink_back(strokes):
    ink = characters.render(strokes)
    best = characters.parse(ink)[0].program
    assert len(best.counts) == len(strokes)
    assert overlap(characters.render(best.strokes()), ink) > 0.85


def test_a_t_is_a_bar_from_the_left_and_then_a_stem_down_from_it():
    parses = characters.parse(characters.render(T))
    assert agreement(parses[0].program.strokes(), T) == pytest.approx(
        {"stroke_count": 1, "direction": 1, "order": 1}, abs=0.05
    )
    relation = parses.to_dict()["parses"][0]["strokes"][1]["relation"]
    assert relation == {"kind": "along", "stroke": 0, "substroke": 0, "spot": pytest.approx(0.5, abs=0.05)}
    assert parses.table["score"].is_monotonic_decreasing


def test_agreement_is_nil_for_a_drawing_made_backwards():
    backwards = [stroke[::-1] for stroke in DOTTED[:1]]
    assert agreement(backwards, DOTTED[:1]) == {"stroke_count": 1, "direction": 0, "order": 0}


def test_without_compositionality_a_character_is_one_stroke_over_all_the_ink():
    ink = characters.render(CROSS)
    (only,) = characters.parse(ink, lesion="compositionality")
    assert len(only.program.counts) == 1
    assert overlap(characters.render(only.program.strokes()), ink) > 0.8


def test_the_search_over_orders_nearly_always_finds_the_best_of_all():
    library, found = characters.load_library(), []
    programs = [characters.sample_program(library, seed) for seed in range(90)]
    for program in [each for each in programs if len(each.counts) == 3]:

        def score(strokes):
            counts = np.array([len(stroke) for stroke in strokes])
            return prior.score_program(prior.explain(np.concatenate(strokes), counts, library), library)

        strokes = np.split(program.controls, program.firsts[1:])
        ways = [(stroke, stroke[::-1, ::-1]) for stroke in strokes]
        own = [
            [prior.score_strokes(way, np.array([len(way)]), library)[0][0] for way in both] for both in ways
        ]
        best = max(score(choice) for order in permutations(ways) for choice in product(*order))
        found.append(score(arrange(strokes, np.array(own), library)[0]) > best - 0.01)
    assert len(found) > 10 and np.mean(found) > 0.8


@settings(max_examples=60)
@given(arrays(bool, (9, 9)), st.integers(1, 11), st.sampled_from([None, *characters.LESIONS]))
def test_any_ink_is_walked_all_over_and_parsed(cells, scale, lesion):
    cells[4, 4] = True
    ink = np.zeros((105, 105), bool)
    ink[: 9 * scale, : 9 * scale] = np.kron(cells, np.ones((scale, scale), bool))
    skeleton = skeleton_of(ink)
    for walk in random_walks(skeleton, 8, np.random.default_rng(0)):
        assert {move // 2 for stroke in walk for move in stroke} == set(range(len(skeleton.paths) // 2))
    parses = parse_ink(ink, characters.load_library(lesion=lesion), keep=2)
    assert parses and np.isfinite([each.score for each in parses]).all()


def test_blank_ink_and_a_maze_are_refused():
    with pytest.raises(InputError, match="blank"):
        parse_ink(np.zeros((105, 105), bool), characters.load_library())
    with pytest.raises(InputError, match="too many"):
        parse_ink((np.indices((105, 105)) % 8 == 0).any(axis=0), characters.load_library())


def test_parses_of_real_drawings_cover_the_ink_and_follow_people_better_than_random_walks(shared):
    library, rng = characters.load_library(), np.random.default_rng(0)
    people = characters.read_drawings(shared / "omniglot" / "strokes_background.zip", ["Bengali"])[::17]
    ours, walks, missed = [], [], []
    for ink, person in zip(omniglot.background(["Bengali"]).ink[::17], people, strict=True):
        strokes = parse_ink(ink, library)[0].program.strokes()
        missed.append((ink & ~ndimage.binary_dilation(characters.render(strokes))).sum() / ink.sum())
        ours.append(agreement(strokes, person.strokes)["direction"])
        walks.append(agreement(random_strokes(ink, rng), person.strokes)["direction"])
    assert np.mean(missed) < 0.02
    assert np.mean(ours) > np.mean(walks) + 0.1


def test_the_command_prints_json_and_writes_a_picture(cli, tmp_path):
    Image.fromarray(~characters.render(T)).save(tmp_path / "t.png")
    run = cli("characters", "parse", tmp_path / "t.png", "--json", "--keep", 2, "--out", tmp_path / "out")
    printed = json.loads(run.out)
    assert printed == json.loads((tmp_path / "out" / "parses.json").read_text())
    assert [each["rank"] for each in printed["parses"]] == [1, 2]
    assert Image.open(tmp_path / "out" / "parses.png").width > 400
    wrong = cli("characters", "parse", tmp_path / "t.png", "--lesion", "learning")
    assert wrong.status == 1 and "learning-to-learn" in wrong.err
