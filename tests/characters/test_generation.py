"""New examples and new characters."""

from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from inducta import characters
from inducta.characters import omniglot, pen
from inducta.characters.classification.hausdorff import distances
from inducta.studies import lake2015


def drawn(*strokes):
    return characters.render([np.array(stroke, float) for stroke in strokes])


def ring(x, y, radius, turns=1.0):
    angles = np.linspace(0, 2 * np.pi * turns, 50)
    return np.c_[x + radius * np.cos(angles), y + radius * np.sin(angles)]


STRAIGHT = [
    drawn([(20, 25), (85, 25)], [(52, 25), (52, 85)]),
    drawn([(30, 20), (30, 85)], [(30, 50), (75, 50)], [(75, 20), (75, 85)]),
    drawn([(30, 20), (30, 85), (80, 85)]),
    drawn([(50, 20), (50, 85)], [(20, 45), (80, 45)], [(30, 70), (70, 70)]),
]
ROUND = [
    drawn(ring(50, 50, 25)),
    drawn(ring(50, 33, 15), ring(50, 66, 18)),
    drawn(ring(50, 50, 28, 0.7), ring(50, 50, 11)),
    drawn(ring(35, 50, 17, 0.6), ring(70, 50, 17)),
]


def test_new_examples_differ_from_each_other_and_stay_nearest_to_their_source():
    sources = np.array(STRAIGHT + ROUND[:2])
    made = np.concatenate([characters.generate(ink, 10).images for ink in sources])
    assert len({image.tobytes() for image in made}) == 60
    assert np.mean(distances(made, sources).argmin(axis=1) == np.repeat(range(6), 10)) > 0.8


def test_examples_depend_only_on_the_seed():
    parses = characters.parse(STRAIGHT[0], seed=1)
    first, again, other = (characters.generate(parses, seed=seed).images for seed in (1, 1, 2))
    assert (first == again).all() and (first == characters.generate(STRAIGHT[0], seed=1).images).all()
    assert (first != other).any()


def test_a_dot_stays_a_dot_and_apart():
    for image in characters.generate(drawn([(50, 45), (50, 85)], [(50, 25)]), 20).images:
        marks, count = ndimage.label(image)
        assert count == 2 and np.bincount(marks.ravel()).min() < 30


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from([None, *characters.LESIONS]), st.integers(0, 2))
def test_no_invention_leaves_the_canvas_or_is_a_blot(seed, lesion, examples):
    for image in characters.invent(ROUND[:examples], 2, lesion=lesion, seed=seed).images:
        assert image[1:-1, 1:-1].sum() == image.sum() > 80
        assert ndimage.distance_transform_edt(image).max() < 8


def test_inventions_take_their_alphabets_style_without_copying():
    def upright(images):
        """The share of ink in long horizontal or vertical runs."""
        runs = [ndimage.binary_opening(images, np.ones(shape)) for shape in ((1, 1, 25), (1, 25, 1))]
        return (runs[0] | runs[1]).sum() / images.sum()

    straight, round_ = (characters.invent(examples, 12).images for examples in (STRAIGHT, ROUND))
    assert upright(straight) > upright(round_) + 0.3
    assert distances(straight, np.array(STRAIGHT)).min() > 1.5
    assert distances(round_, np.array(ROUND)).min() > 1.5


def test_examples_vary_about_as_much_as_peoples(shared):
    images = omniglot.background(["Grantha"]).ink.reshape(-1, 20, 105, 105)[:20]
    ours = [distances(characters.generate(each[0], 5).images, each[:1]).mean() for each in images]
    theirs = [distances(each[1:6], each[:1]).mean() for each in images]
    assert 0.6 < np.mean(ours) / np.mean(theirs) < 1.3  # the benchmark's range, widened for so small a sample


def test_generate_writes_each_drawing_in_every_form(cli, tmp_path):
    Image.fromarray(~STRAIGHT[0]).save(tmp_path / "t.png")
    out = tmp_path / "out"
    out.mkdir()
    (out / "sample-012.txt").write_text("my notes")
    for count in (5, 3):
        assert cli("characters", "generate", tmp_path / "t.png", "--count", count, "--out", out).status == 0
    assert sorted(file.name for file in out.glob("sample-*.png")) == [f"sample-00{i}.png" for i in (1, 2, 3)]
    assert (out / "sample-012.txt").read_text() == "my notes"
    strokes = pen.parse_strokes((out / "sample-002.txt").read_text())
    assert (characters.render(strokes) != ~np.asarray(Image.open(out / "sample-002.png"))).sum() < 5
    assert len(ElementTree.parse(out / "sample-002.svg").getroot()) == len(strokes)
    assert Image.open(out / "drawing.gif").n_frames > 10
    assert Image.open(out / "sheet.png").height > 300
    none = cli("characters", "generate", tmp_path / "t.png", "--count", 0, "--out", out)
    assert none.status == 1 and "count must be" in none.err


@pytest.mark.parametrize("shown", [0, 2])
def test_invent_takes_a_folder_of_examples_or_none(cli, tmp_path, shown):
    for i, ink in enumerate(ROUND[:shown]):
        Image.fromarray(~ink).save(tmp_path / f"{i}.png")
    run = cli("characters", "invent", *[tmp_path][:shown], "--count", 2, "--out", tmp_path / "out")
    assert run.status == 0
    written = [~np.asarray(Image.open(file)) for file in sorted((tmp_path / "out").glob("sample-*.png"))]
    assert (written == characters.invent(ROUND[:shown], 2).images).all()


def test_the_study_needs_no_data(monkeypatch, tmp_path):
    monkeypatch.setenv("INDUCTA_DATA", str(tmp_path))
    monkeypatch.setenv("INDUCTA_CACHE", str(tmp_path))
    sections = lake2015.sections(runs=1, seed=0, jobs=1)
    tables = {part.name: part.content for each in sections for part in each.parts}
    assert len(sections) == 4
    assert [tables[f"bpl-{name}-claims"]["verdict"].item() for name in ("parses", "invented")] == ["yes"] * 2
    assert tables["bpl-errors"].set_index("classifier")["error"]["whole model"] < 20
