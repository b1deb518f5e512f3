"""Pen files, as Omniglot and as other people write them."""

import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inducta import InputError
from inducta.characters import pen

CLEAN = "START\n10.5,-20,0\n11,-22.25,15\nBREAK\n40,-50,300\nBREAK\n"
STROKES = [[[10.5, 20], [11, 22.25]], [[40, 50]]]


def listed(strokes):
    return [stroke.tolist() for stroke in strokes]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").lower().encode(),
        CLEAN.replace(",", "\t").encode(),
        CLEAN.replace(",", " ").encode(),
        CLEAN.replace(",", ", ").encode(),
        CLEAN.replace(",", ";").replace(".", ",").replace("BREAK", "BREAK;;").encode(),
        b"10.5,-20\n11,-22.25\nBREAK\n40,-50",
    ],
)
def test_every_spelling_gives_the_same_strokes(tmp_path, content):
    (tmp_path / "runes" / "a").mkdir(parents=True)
    (tmp_path / "runes" / "a" / "1.TXT").write_bytes(content)
    (drawing,) = pen.read_drawings(tmp_path)
    assert (drawing.name, listed(drawing.strokes)) == ("runes/a/1", STROKES)


@pytest.mark.parametrize("line", ["1,2,3,4,5", "nan,1,0", "1e300,0,0", "one,two,3", "7"])
def test_a_bad_line_is_named(line):
    with pytest.raises(InputError, match=r"a\.txt, line 3"):
        pen.parse_strokes(f"START\n1,-1,0\n{line}\n", "a.txt")


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(["START", "BREAK", "\n", "\n", ",", ";", "1", "-2.5", "inf"]) | st.text(max_size=3)
    )
)
def test_any_text_gives_strokes_or_a_message(pieces):
    try:
        strokes = pen.parse_strokes("".join(pieces))
    except InputError:
        return
    assert all(len(stroke) and stroke.shape[1] == 2 and np.isfinite(stroke).all() for stroke in strokes)


points = st.tuples(*2 * [st.integers(-999, 999).map(lambda eighths: eighths / 8)]).map(list)


@given(st.lists(st.lists(points, min_size=1), min_size=1))
def test_written_strokes_read_back(strokes):
    assert listed(pen.parse_strokes(pen.format_strokes(list(map(np.array, strokes))))) == strokes


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("pen") / "set.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name in ("set/B/c1/1.txt", "set/A/c1/1.txt", "set/A/c2/1.txt"):
            file.writestr(name, CLEAN)
        for name in ("set/README.txt", "__MACOSX/set/A/c1/._1.txt", "set/A/.DS_Store"):
            file.writestr(name, "not pen data")
    return path


def test_a_zip_is_read_in_order_without_its_litter(archive):
    assert [each.name for each in pen.read_drawings(archive)] == ["A/c1/1", "A/c2/1", "B/c1/1"]
    assert [each.alphabet for each in pen.read_drawings(archive, ["B"])] == ["B"]
    with pytest.raises(InputError, match="no alphabet 'C'"):
        pen.read_drawings(archive, ["C"])


@settings(max_examples=200)
@given(st.data())
def test_a_damaged_zip_gives_drawings_or_a_message(archive, data):
    content = bytearray(archive.read_bytes())
    for at, byte in data.draw(st.dictionaries(st.integers(0, len(content) - 1), st.integers(0, 255))).items():
        content[at] = byte
    archive.with_name("damaged.zip").write_bytes(content)
    try:
        drawings = pen.read_drawings(archive.with_name("damaged.zip"))
    except InputError:
        return
    assert all(listed(each.strokes) == STROKES for each in drawings)


def test_a_huge_member_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("A/c/1.txt", "1,1,1\n" * 1_000_000)
    with pytest.raises(InputError, match="over 1,000,000 bytes"):
        pen.read_drawings(tmp_path / "big.zip")


def test_a_tablets_coordinates_are_scaled_to_the_canvas(tmp_path):
    (tmp_path / "c").mkdir()
    (tmp_path / "c" / "1.txt").write_text("START\n1000,9000,0\n3000,5000,9\nBREAK\n")
    ((first, last),) = pen.pen_data(tmp_path, None)[0].strokes
    assert (first + last) / 2 == pytest.approx([52.5, 52.5])
    assert last - first == pytest.approx(np.array([0.5, 1]) * 0.85 * 105)
