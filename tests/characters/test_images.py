import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage
from scipy.spatial import cKDTree

from inducta.characters import omniglot
from inducta.characters.images import read_image
from inducta.characters.pictures import opening
from inducta.errors import InputError


def letter(pen=20):
    """A P with a dot beside it, black on white, at four times Omniglot's size."""
    image = Image.new("L", (420, 420), 255)
    draw = ImageDraw.Draw(image)
    draw.line([(130, 350), (120, 80), (260, 90), (280, 160), (230, 220), (125, 215)], 0, pen, "curve")
    for end in (130, 350), (125, 215):
        draw.circle(end, pen / 2, 0)
    draw.circle((290, 320), 0.6 * pen, 0)
    return image


CLEAN = np.asarray(letter().reduce(4)) < 128


def photograph(light_ink=False, desk=False, shadow=False):
    paper = np.pad(
        np.asarray(letter().filter(ImageFilter.GaussianBlur(2))) / 255, ((40, 140), (250, 90)), "edge"
    )
    grey = 0.9 - 0.7 * paper if light_ink else 0.2 + 0.7 * paper
    grey = np.pad(grey, 60 * desk, constant_values=0.2)
    y, x = np.indices(grey.shape) / 800
    grey *= (1 - 0.5 * x - 0.1 * y) * (
        1 - 0.45 * shadow * ndimage.gaussian_filter(1.0 * (x + y / 2 > 0.75), 4)
    )
    grey += np.random.default_rng(0).normal(0, 0.03, grey.shape)
    return Image.fromarray((255 * grey.clip(0, 1)[..., None] * [1, 0.95, 0.8]).astype("u1"))


def transparent(colour):
    image = Image.new("RGBA", (420, 420), colour)
    image.putalpha(letter().point(lambda value: 255 - value))
    return image


def speckled():
    return Image.fromarray(
        (np.asarray(letter()) > 128) ^ (np.random.default_rng(0).random((420, 420)) < 0.01)
    )


def scanned():
    return Image.fromarray(np.pad(np.pad(np.asarray(letter()), 100, "edge"), ((9, 0), (14, 0))))


def gap(ink):
    """The furthest that any ink lies from the clean letter's, or the reverse, as a share of its size."""
    ours, theirs = (
        (points - points.min(0)) / np.ptp(points, 0).max() for points in map(np.argwhere, (ink, CLEAN))
    )
    return max(cKDTree(ours).query(theirs)[0].max(), cKDTree(theirs).query(ours)[0].max())


PICTURES = {
    "large.png": lambda: letter().resize((2500, 2500)),
    "small.png": lambda: letter().reduce(12),
    "cropped.png": lambda: letter().crop((110, 70, 303, 361)),
    "inverted.jpg": lambda: letter().point(lambda value: 255 - value),
    "faint.png": lambda: letter().point(lambda value: 200 + value // 8),
    "thin.png": lambda: letter(3),
    "thick.png": lambda: letter(44),
    "sixteen-bit.png": lambda: Image.fromarray(np.asarray(letter()).astype("u2") * 200 + 5000),
    "palette.png": lambda: transparent("blue").quantize(),
    "cmyk.jpg": lambda: letter().convert("CMYK"),
    "black-on-nothing.png": lambda: transparent("black"),
    "white-on-nothing.png": lambda: transparent("white"),
    "speckled.png": speckled,
    "scanned.png": scanned,
    "photograph.jpg": photograph,
    "chalk.jpg": lambda: photograph(light_ink=True),
    "desk.jpg": lambda: photograph(desk=True),
    "shadow.jpg": lambda: photograph(shadow=True),
}


@pytest.mark.parametrize("name", PICTURES)
def test_a_picture_gives_the_clean_ink(name, tmp_path):
    PICTURES[name]().save(tmp_path / name)
    ink = read_image(tmp_path / name)
    assert gap(ink) < 0.06
    assert ndimage.label(ink, np.ones((3, 3)))[1] == 2
    assert 2 <= ndimage.distance_transform_edt(ink).max() <= 5.5


def test_a_phones_rotation_is_undone(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    letter().rotate(90).save(tmp_path / "phone.jpg", exif=exif)
    assert gap(read_image(tmp_path / "phone.jpg")) < 0.03


@pytest.mark.parametrize("array", [CLEAN, ~CLEAN, CLEAN * 1.0, CLEAN * 255, np.dstack(3 * [~CLEAN * 0.9])])
def test_ink_on_the_canvas_is_left_as_it_is(array):
    assert np.array_equal(read_image(array), CLEAN)


def test_omniglot_is_left_as_it_is(shared):
    for ink in omniglot.background(["Tagalog"]).ink[::7]:
        assert np.array_equal(read_image(ink), ink)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.ones((50, 80)), "blank"),
        (np.zeros((50, 80, 4), "u1"), "blank"),
        (np.linspace(0.4, 0.9, 300) + np.random.default_rng(0).normal(0, 0.02, (200, 300)), "blank"),
        (np.tile(CLEAN, (6, 6)), "several characters"),
        (np.any(np.indices((400, 400)) % 20 < 2, axis=0), "too complex"),
        (np.random.default_rng(0).random((105, 105)) < 0.3, "too complex|noise"),
        (np.full((9, 9), np.nan), "not finite"),
        (np.ones(9), "shape"),
    ],
)
def test_what_is_no_character_is_refused(array, cause):
    with pytest.raises(InputError, match=cause):
        read_image(array)


def test_bad_files_are_named(tmp_path, monkeypatch):
    letter().save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:300])
    (tmp_path / "text.png").write_text("no picture")
    for name, cause in {
        "cut": "cannot be read",
        "text": "is not an image",
        "absent": "cannot be read",
    }.items():
        with pytest.raises(InputError, match=f"{name}.png {cause}"):
            read_image(tmp_path / f"{name}.png")
    monkeypatch.setattr(opening, "MAX_PIXELS", 1000)
    with pytest.raises(InputError, match="too large"):
        read_image(tmp_path / "whole.png")


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=130)))
def test_any_array_gives_ink_or_a_refusal(array):
    try:
        ink = read_image(array)
    except InputError:
        return
    assert ink.shape == (105, 105)
    assert 0 < ink.mean() < 0.7


@given(st.integers(0, 300), st.integers(0, 300))
def test_the_place_on_the_page_does_not_matter(top, left):
    page = np.pad(CLEAN, ((top, 300 - top), (left, 320 - left)))
    assert np.array_equal(read_image(page), read_image(np.pad(CLEAN, ((0, 300), (0, 320)))))
