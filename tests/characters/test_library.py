"""The library's file, and learning one."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from inducta import InputError, characters
from inducta.characters import omniglot, pen
from inducta.characters.learning import primitives, variability
from inducta.characters.model import prior
from inducta.characters.model.library import SHIPPED, Library


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "small.npz"
    replace(Library.untaught(), alphabets=("Runes",), classifier={"w": np.arange(3.0)}).save(path)
    return path


def test_the_shipped_library_is_small_credited_and_never_saw_the_test_alphabets():
    library = characters.load_library()
    assert SHIPPED.stat().st_size < 5_000_000
    assert "Copyright (c) 2015 Brenden Lake" in library.notice
    assert not set(library.alphabets) & set(omniglot.TEST)
    # Lake et al. (2015) counted these from all 30 background alphabets.
    assert library.stroke_counts[:5] == pytest.approx([0.3032, 0.2996, 0.2130, 0.1058, 0.0431], abs=0.03)


def test_a_library_reads_back(small):
    library = characters.load_library(small)
    assert (library.alphabets, library.classifier["w"].tolist()) == (("Runes",), [0, 1, 2])
    assert library.covariances == pytest.approx(Library.untaught().covariances)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "has format 2"),
        ({"means": np.array([print], object)}, "allow_pickle"),
        ({"covariances": -np.eye(8, dtype="f4")[None]}, "'covariances' should be"),
        ({"relations": np.ones(4, "f4")}, "'relations' should be probabilities"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(small, tmp_path, change, message):
    np.savez(tmp_path / "wrong.npz", **dict(np.load(small)) | change)
    with pytest.raises(InputError, match=message):
        characters.load_library(tmp_path / "wrong.npz")


def refused_or_usable(path):
    try:
        library = characters.load_library(path)
    except InputError as error:
        assert path.name in str(error)
    else:
        assert np.isfinite(characters.score_program(characters.sample_program(library), library))
    path.unlink()


@settings(max_examples=80)
@given(st.data())
def test_damaged_bytes_give_a_library_or_a_message(small, data):
    content = bytearray(small.read_bytes())
    changes = st.dictionaries(st.integers(0, len(content) - 1), st.integers(0, 255), min_size=1, max_size=3)
    for at, byte in data.draw(changes).items():
        content[at] = byte
    small.with_name("damaged.npz").write_bytes(content[: data.draw(st.none() | st.integers(0, len(content)))])
    refused_or_usable(small.with_name("damaged.npz"))


@settings(max_examples=80)
@given(st.data())
def test_any_array_in_any_place_gives_a_library_or_a_message(small, data):
    content = dict(np.load(small))
    name = data.draw(st.sampled_from(sorted(content)))
    kinds = st.just(content[name].dtype) | arrays.scalar_dtypes() | arrays.unicode_string_dtypes()
    shapes = st.just(content[name].shape) | arrays.array_shapes(min_dims=0, min_side=0)
    content[name] = data.draw(arrays.arrays(kinds, shapes))
    np.savez(small.with_name("odd.npz"), **content)
    refused_or_usable(small.with_name("odd.npz"))


def test_clustering_finds_the_primitives_that_made_the_shapes():
    rng = np.random.default_rng(0)
    centres = np.array([np.full(8, -20.0), np.full(8, 20.0)])
    shapes = np.repeat(centres, [300, 700], axis=0) + rng.normal(0, 2, (1000, 8))
    means, _, frequencies = primitives.cluster(shapes, np.random.default_rng(1))
    assert np.abs(means) == pytest.approx(20, abs=2)
    assert frequencies[means[:, 0] < 0].sum() == pytest.approx(0.3, abs=0.01)


def test_learning_tells_people_who_resize_their_strokes_from_people_who_move_them():
    library, rng = characters.load_library(), np.random.default_rng(0)
    bars = np.array([np.linspace((25, y), (75, y + 5), 5) for y in (25, 50, 75)])

    def learned(vary):
        programs = [prior.explain(vary(), np.ones(3, int), library) for _ in range(12)]
        return variability.learn_variability([programs], library, rng)

    moved = learned(lambda: bars + rng.normal(0, 3, (3, 1, 2)))
    resized = learned(lambda: bars[:, :1] + (bars - bars[:, :1]) * rng.normal(1, 0.1, (3, 1, 1)))
    assert moved.drift_sd > 2 * resized.drift_sd
    assert resized.scale_sd > 2 * moved.scale_sd


def test_a_library_is_learned_from_a_users_own_pen_files(cli, tmp_path):
    rng = np.random.default_rng(0)
    letters = {"T": [[(20, 25), (80, 25)], [(50, 25), (50, 85)]], "L": [[(30, 20), (30, 80), (75, 80)]]}
    for name, strokes in letters.items():
        (tmp_path / "mine" / name).mkdir(parents=True)
        for drawer in range(12):
            drawn = [40 * (stroke + rng.normal(0, 0.7, np.shape(stroke))) for stroke in strokes]
            (tmp_path / "mine" / name / f"{drawer}.txt").write_text(pen.format_strokes(drawn))
    assert cli("characters", "learn", tmp_path / "mine", "--out", tmp_path / "mine.npz").status == 0
    library = characters.load_library(tmp_path / "mine.npz")
    assert (library.alphabets, library.notice) == (("mine",), "")
    assert library.stroke_counts[:2] == pytest.approx([0.45, 0.45], abs=0.05)
    assert library.relations.argmax() == 3
    image = characters.render(list(map(np.array, letters["T"])))
    assert characters.parse(image, library=library)[0].program.counts.tolist() == [1, 1]
    assert characters.generate(image, 3, library=library).images.any(axis=(1, 2)).all()
    few = cli("characters", "learn", tmp_path / "mine" / "T", "--out", tmp_path / "few.npz")
    assert few.status == 1 and "no pen files" in few.err
