"""Picture files and drawn shapes: who gets which, and what is kept."""

import hashlib
import random
import shutil
from itertools import islice

import pytest
from PIL import Image
from visits import play, study_of

from inducta import InputError, load_task
from inducta.experiment import export, shapes
from inducta.experiment.looks import deal
from inducta.experiment.pictures import find_pictures, read_copies
from inducta.experiment.store import reading, stored_pictures

BOARD = 'stimuli = ["a", "b"]\nresponses = ["f", "j"]\ntrials = 12\n'


@pytest.fixture
def task_of(tmp_path):
    (tmp_path / "my [pets]").mkdir()
    for shade, name in enumerate(("cat.png", "dog.JPG", "eel.gif", "fox.webp")):
        Image.new("RGB", (4, 4), (60 * shade, 0, 0)).save(tmp_path / "my [pets]" / name)
    (tmp_path / "my [pets]" / "Thumbs.db").write_text("not a picture")
    (tmp_path / "broken.png").write_bytes((tmp_path / "my [pets]" / "cat.png").read_bytes()[:45])
    (tmp_path / "page.svg").write_text("<html/>")
    shutil.copy(tmp_path / "my [pets]" / "cat.png", tmp_path / "twin.png")

    def make(text):
        (tmp_path / "task.toml").write_text(text)
        return load_task(tmp_path / "task.toml")

    return make


def test_files_are_copied_dealt_anew_and_named_in_the_export(tmp_path, task_of):
    task = task_of(BOARD + 'pictures = { stimuli = "my [pets]", options = "my [pets]" }')
    names = {hashlib.sha256(f.read_bytes()).hexdigest(): f.name for f in (tmp_path / "my [pets]").iterdir()}
    with study_of(tmp_path / "data", task):
        shutil.move(tmp_path / "my [pets]", tmp_path / "moved")
    with study_of(tmp_path / "data", None) as study:
        seen = [state for who in "pqrstu" for state in play(study, lambda s: s["options"][0], who)[:-1]]
    trials = export(tmp_path / "data")
    assert trials["stimulus_picture"].tolist() == [f"my [pets]/{names[s['stimulus'][:64]]}" for s in seen]
    assert trials["response_picture"].tolist() == [f"my [pets]/{names[s['options'][0][:64]]}" for s in seen]
    assert not any(state["stimulus"] in state["options"] for state in seen)
    assert trials.groupby(["participant", "stimulus"])["stimulus_picture"].nunique().eq(1).all()
    assert trials.groupby("stimulus")["stimulus_picture"].nunique().gt(1).all()

    shutil.move(tmp_path / "moved", tmp_path / "my [pets]")
    Image.new("RGB", (4, 4), "white").save(tmp_path / "my [pets]" / "cat.png")
    with pytest.raises(InputError, match="differs in: the picture files"), study_of(tmp_path / "data", task):
        pass
    next((tmp_path / "data" / "pictures").glob("*.gif")).write_text("changed")
    with (
        reading(tmp_path / "data") as store,
        pytest.raises(InputError, match=r"eel\.gif, is missing or changed"),
    ):
        read_copies(stored_pictures(store), tmp_path / "data")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('pictures.stimuli = "nowhere"', "No PNG"),
        ('pictures.stimuli = ["broken.png"]', "not a whole"),
        ('pictures.stimuli = "*.svg"', "not a whole"),
        ('pictures.stimuli = ["twin.png", "my [pets]"]', "the same picture"),
        ('pictures.stimuli = { a = "twin.png" }', "'b' is missing"),
        (
            'pictures.stimuli = "my [pets]"\nrecurring = false\nblocks = [{}, {}, {}]',
            "4 pictures are too few",
        ),
        ('features.shape = { a = "star", b = "blob" }', "'blob' cannot be drawn"),
        ('features.shape = { a = 1, b = 1 }\npictures.stimuli = "shapes"', "same features"),
        ("deadline = 1500", "in seconds"),
        ('deadline = "2 s"', "deadline must be a number"),
        ('[mappings]\napple = "j"', r"\[mappings.first\]"),
        ('[mappings.first]\na = "j"', "stimulus 'b' is missing"),
        ('[mappings]\nfirst = ["j"]', "one of the responses f, j"),
        ('[[questions]]\nask = "Why?"\nanswers = ["a", "b"]', "`right` is missing"),
        ("[environment]\nchances = [0.2, 0.8]", 'kind = "bandit"'),
        ("[environment]\ndeadline = 2", "goes above"),
        ("[bonus]\nper_point = 1\ndeadline = 2", "goes above"),
        ('based_on = "shifts"', "settles `responses`"),
    ],
)
def test_faults_in_a_task_file_are_put_plainly(tmp_path, task_of, text, cause):
    with pytest.raises(InputError, match=cause), study_of(tmp_path / "data", task_of(BOARD + text)):
        pass


def test_a_mapping_may_be_a_table_and_a_label_may_have_its_own_picture(task_of):
    task = task_of(
        BOARD + 'mappings.first = { b = "f", a = "j" }\n'
        'pictures.stimuli = { a = "twin.png", b = "my [pets]/eel.gif" }'
    )
    assert task.mappings == {"first": (1, 0)}
    for seed in range(4):
        files = deal(task, find_pictures(task)[0], "1", seed)["block 1"]["stimuli"]
        assert (files["a"][-4:], files["b"][-4:]) == (".png", ".gif")


def test_a_level_looks_the_same_in_both_roles_and_words_with_a_colour_stay_words(task_of):
    task = task_of(BOARD + "features.shape = { a = 1, b = 2, f = 2, j = 1 }")
    for seed in range(5):
        looks = deal(task, [], "1", seed)["block 1"]
        assert looks["options"] == {"f": looks["stimuli"]["b"], "j": looks["stimuli"]["a"]}
    assert deal(task_of(BOARD + 'features.colour = { a = "red", b = "green" }'), [], "1", 0) == {}


def test_shapes_follow_the_features_and_are_new_in_each_block():
    task, drawn = load_task("rules"), set()
    for seed in range(3):
        looks = deal(task, [], "1", seed)["block 1"]["stimuli"]
        for place, levels in enumerate(task.features.values()):
            pairs = {(levels[label], name.split("-")[place]) for label, name in looks.items()}
            assert len(pairs) == len(set(levels.values())) == len({look for _, look in pairs})
        drawn.add(tuple(looks.values()))
    assert len(drawn) == 3
    assert all(
        label == name for label, name in deal(load_task("shifts"), [], "1", 0)["block 1"]["options"].items()
    )

    blocks = [list(each["stimuli"].values()) for each in deal(load_task("set-sizes"), [], "1", 0).values()]
    assert len({name for block in blocks for name in block}) == sum(map(len, blocks)) == 40
    assert set(islice(shapes.distinct(random.Random(0)), 999)) == set(shapes.drawings())
