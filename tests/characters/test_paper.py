from itertools import product

import numpy as np
import pandas as pd
import photographs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage
from scipy.spatial import KDTree

from inducta.characters import classify, read_image, render, split
from inducta.characters.pictures import windows
from inducta.characters.pictures.ruling import without_ruling
from inducta.errors import InputError

CORNERS = {
    "E": [[(3, 0), (0, 0), (0, 4), (3, 4)], [(0, 2), (2.5, 2)]],
    "H": [[(0, 0), (0, 4)], [(3, 0), (3, 4)], [(0, 2), (3, 2)]],
    "L": [[(0, 0), (0, 4), (3, 4)]],
    "A": [[(0, 4), (2, 0), (4, 4)], [(0.8, 2.5), (3.2, 2.5)]],
    "+": [[(0, 2), (4, 2)], [(2, 0), (2, 4)]],
    "#": [[(0, 1.3), (4, 1.3)], [(0, 2.7), (4, 2.7)], [(1.3, 0), (1.3, 4)], [(2.7, 0), (2.7, 4)]],
    "i": [[(2, 1.5), (2, 4)], [(2, 0.3), (2.1, 0.4)]],
    "=": [[(0, 1.2), (4, 1.2)], [(0, 2.8), (4, 2.8)]],
    "ы": [[(0, 0), (0, 4), (2, 4), (2, 2), (0, 2)], [(3, 0), (3, 4)]],
}
STROKES = {name: [20 + 16.0 * np.array(each) for each in strokes] for name, strokes in CORNERS.items()}


def gap(ink, name):
    """The furthest that any ink lies from the clean character's, or the reverse, as a share of its size."""
    clouds = map(np.argwhere, (ink, render(STROKES[name])))
    ours, theirs = ((points - points.min(0)) / np.ptp(points, 0).max() for points in clouds)
    return max(KDTree(ours).query(theirs)[0].max(), KDTree(theirs).query(ours)[0].max())


def typed(rows, pitch=(110, 130), margin=20):
    """Rows of characters, 64 pixels high, black on white."""
    page = Image.new("L", (pitch[0] * max(map(len, rows)), pitch[1] * (len(rows) - 1) + 64 + 2 * margin), 255)
    for row, names in enumerate(rows):
        for column, name in enumerate(names):
            for stroke in STROKES[name]:
                moved = stroke + np.multiply(pitch, (column, row)) + (0, margin - 20)
                ImageDraw.Draw(page).line(moved.ravel().tolist(), 0, 4)
    return page


@pytest.mark.parametrize("paper", photographs.PAPERS)
def test_ruling_is_not_ink_and_a_pale_stroke_is(paper):
    """The letters are those whose strokes run along the ruling."""
    names = "EHLA+EHLA+"
    inks = [read_image(photographs.one_character(STROKES[name], paper, i)) for i, name in enumerate(names)]
    assert sum(gap(ink, name) < 0.12 for ink, name in zip(inks, names, strict=True)) >= 8


@pytest.mark.parametrize(("name", "margin"), [*product("EHA+#", [40]), *product("A+#", [0])])
def test_strokes_from_rim_to_rim_are_not_ruling(name, margin):
    ink = np.kron(render(STROKES[name]), np.ones((2, 2), bool))
    cropped = ink[ndimage.find_objects(ink.astype(int))[0]]
    assert gap(read_image(np.pad(cropped, ((0, 0), (margin, margin)))), name) < 0.06


@given(st.integers(1, 20), st.integers(0, 100))
def test_closing_is_scipys(reach, seed):
    values = np.random.default_rng(seed).random((17, 30))
    assert np.array_equal(
        windows.closed(values, reach), ndimage.grey_closing(values, 2 * reach + 1, mode="nearest")
    )


def test_an_empty_ruled_page_is_blank():
    for read in read_image, split:
        with pytest.raises(InputError, match="blank"):
            read(photographs.photograph([], (300, 400), 60, "squared", 1))


@pytest.mark.parametrize(("picture", "label"), [("ruled-L.jpg", "L"), ("faint-stroke-E.jpg", "E")])
def test_the_reported_pictures(shared, picture, label):
    cases = shared.parent / "cases" / "pictures"
    assert classify(cases / picture, cases / "letters")["label"].item() == label


@pytest.mark.parametrize(("paper", "desk"), [("plain", True), ("ruled", False), ("squared", True)])
def test_a_photographed_sheet_is_cut_in_reading_order(paper, desk):
    names = "Ei=HыA+L#Ai"
    picture, middles = photographs.sheet([STROKES[name] for name in names], 4, paper, 3, desk=desk)
    sheet = split(picture)
    boxes = sheet.table[["left", "top", "right", "bottom"]].to_numpy().reshape(-1, 2, 2) * picture.size
    assert boxes.mean(axis=1) == pytest.approx(middles, abs=8)
    assert list(sheet.table["row"]) == [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3]


@settings(max_examples=12)
@given(st.lists(st.text("EHLA#ы", min_size=2, max_size=6), min_size=1, max_size=3), st.integers(-6, 6))
def test_any_rows_come_back_as_they_were_written(rows, slant):
    sheet = split(typed(rows).rotate(slant, Image.Resampling.BILINEAR, expand=True, fillcolor=255))
    assert list(sheet.table.groupby("row").size()) == list(map(len, rows))
    assert max(map(gap, sheet.images, "".join(rows))) < 0.15


@pytest.mark.parametrize(("desk", "chalk"), [(40, False), (120, False), (None, True)])
def test_a_small_page_on_a_desk_and_a_blackboard(desk, chalk):
    page = typed(["EHL", "A#L"]).point(lambda value: 255 - value if chalk else value)
    scene = ImageOps.expand(page, 0 if chalk else 200, desk).rotate(3, fillcolor=desk)
    assert max(gap(*pair) for pair in zip(split(scene).images, "EHLA#L", strict=True)) < 0.1


def test_a_line_that_fades_out_beyond_the_page_or_under_a_thick_pen_is_subtracted():
    contrast = np.zeros((200, 600))
    contrast[20::40, :400] = 0.2
    written = np.zeros(contrast.shape, bool)
    for left in range(30, 380, 50):
        written[93:108, left : left + 25] = True
    page = np.broadcast_to(np.arange(600) < 400, contrast.shape)
    rest, darkness = without_ruling(np.where(written, 0.9, contrast), page, 0.03, sheet=True)
    assert darkness == pytest.approx(0.2)
    assert np.array_equal(rest > 0.1, written)


def test_printed_dots_as_dark_as_the_pen_are_dropped_and_written_ones_kept():
    page = typed(["EiL", "AHi"])
    for x, y in product(range(8, page.width, 22), range(5, page.height, 22)):
        ImageDraw.Draw(page).circle((x, y), 2, 0)
    assert max(gap(*pair) for pair in zip(split(page).images, "EiLAHi", strict=True)) < 0.12


def test_the_stems_of_a_closely_cropped_row_are_not_ruling():
    assert max(map(gap, split(typed(["HEHLHEHL"], margin=6)).images, "HEHLHEHL")) < 0.08


@pytest.mark.parametrize("rows", [["EL"], ["HAL"], ["EL", "HA"], ["E", "L", "A"]])
def test_several_characters_are_refused(rows):
    with pytest.raises(InputError, match=r"several characters.*characters split"):
        read_image(typed(rows))


@pytest.mark.parametrize("name", "i=ы")
def test_a_characters_own_marks_are_not_several(name):
    assert gap(read_image(typed([name])), name) < 0.08


def test_a_row_of_examples_and_a_row_of_tests(cli, tmp_path):
    for name, row in {"examples": "EHLA", "tests": "ALE"}.items():
        typed([row]).save(tmp_path / f"{name}.png")
        assert cli("characters", "split", tmp_path / f"{name}.png", "--out", tmp_path / name).status == 0
    assert Image.open(tmp_path / "tests" / "found" / "sheet.jpg").size == typed(["ALE"]).size
    options = "--examples", tmp_path / "examples", "--out", tmp_path / "labels.csv"
    assert cli("characters", "classify", tmp_path / "tests", *options).status == 0
    assert list(pd.read_csv(tmp_path / "labels.csv")["label"]) == [f"character-00{i}" for i in (4, 3, 1)]
    assert "characters split" in cli("characters", "classify", tmp_path / "tests.png", *options).err
    assert "characters split" in cli("characters", "parse", tmp_path / "tests.png").err
