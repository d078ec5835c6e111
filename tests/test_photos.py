"""The conversion of one picture, on sample digits written onto generated paper."""

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage.morphology import skeletonize

from helpers.data import mnist, photos
from helpers.data.photos.conversion import converted
from helpers.data.photos.form import PEN, looks_written, mnist_form, redrawn
from helpers.project.errors import InputError
from helpers.project.folder import data_path


def pen_stroke(digit, width=7, style=1):
    """A built-in sample digit, written again with a pen of this width in 256 pixels."""
    scan = ~np.asarray(Image.open(data_path(f"handwriting/sample/{digit}_{style}.png")))
    middle = skeletonize(
        np.pad(ndimage.gaussian_filter(ndimage.zoom(scan, 7, order=1), 5), 16) > 127
    )
    return np.uint8(255) * (ndimage.distance_transform_edt(~middle) <= width / 2)


def likeness(a, b):
    """The correlation of two digits, forgiving a shift of one pixel."""
    a, b = (ndimage.gaussian_filter(image.astype(np.float32), 0.7) for image in (a, b))
    return cv2.matchTemplate(np.pad(a, 1), b, cv2.TM_CCOEFF_NORMED).max()


def as_mnist(digit):
    """What the conversion should give, made without it."""
    return mnist_form(pen_stroke(digit, width=28))


FAULTS = {
    "ruled": {},
    "squared": {"ruling": "squared", "spacing": 0.07},
    "slanted lines": {"tilt": 6, "spacing": 0.12},
    "deep shadow": {"shadow": 0.7},
    "vignette": {"vignette": 0.8},
    "pencil": {"pen": (150, 150, 150)},
    "faint and noisy": {"pen": (205, 205, 205), "noise": 8, "ruling": "plain"},
    "cyan": {"pen": (110, 215, 235)},
    "yellow": {"pen": (250, 235, 110), "ruling": "plain"},
    "hairline": {"width": 2},
    "marker": {"width": 30},
    "desk and binding": {"desk": True},
    "small and off centre": {"fill": 0.2, "offset": (0.25, -0.25), "width": 12},
    "far away": {"fill": 0.06, "size": (750, 1000), "width": 14, "spacing": 0.05},
    "large on a dark grid": {"fill": 0.97, "ruling": "squared", "pen": (130, 130, 130)},
    "low resolution": {"size": (120, 130)},
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_digit_survives(fault):
    options = FAULTS[fault].copy()
    width, rng = options.pop("width", 7), np.random.default_rng(0)
    for digit in (2, 4, 8):
        picture = photos.photograph(pen_stroke(digit, width), rng, **options)
        assert likeness(photos.convert(picture), as_mnist(digit)) > 0.85, digit


def bowed_page(digit):
    """A large, thin digit among lines as dark as itself, which fan out towards the spine."""
    page = np.full((400, 400), 230, np.uint8)
    x = np.arange(50, 400)
    for y in range(20, 400, 38):
        curve = np.c_[x, y + (y - 100) / 12 * np.exp((50 - x) / 90)].round().astype(np.int32)
        cv2.polylines(page, [curve], False, 110, 2)
    page[70:326, 70:326][pen_stroke(digit, 3) > 0] = 110
    return Image.fromarray(page)


@pytest.mark.parametrize("digit", [6, 9])
def test_lines_that_bow_are_ruling(digit):
    _, image, doubtful = converted(bowed_page(digit))
    assert likeness(image, as_mnist(digit)) > 0.85 and not doubtful


def test_colour_tells_the_pen_from_a_thick_margin_that_touches_it():
    page = np.full((256, 256, 3), 220, np.uint8)
    page[20::70] = page[21::70] = page[:, 118:140] = 90
    page[pen_stroke(3, 9) > 0] = (50, 40, 170)
    assert likeness(photos.convert(Image.fromarray(page)), as_mnist(3)) > 0.85


@pytest.mark.parametrize("digit", [0, 6, 8])
def test_the_loop_of_a_bold_digit_is_no_page_on_a_desk(digit):
    ink = Image.fromarray(pen_stroke(digit, 30))
    ink = np.pad(np.asarray(ink.crop(ink.getbbox())), 15) > 0
    rng = np.random.default_rng(0)
    paper = (185, 185, 95) + rng.normal(0, 6, (*ink.shape, 1))
    paper[ndimage.binary_fill_holes(ink)] += 10
    picture = np.where(ink[..., None], (45, 80, 60), paper).astype(np.uint8)
    assert likeness(photos.convert(Image.fromarray(picture)), as_mnist(digit)) > 0.85


def test_stripes_and_blots_do_not_look_written():
    stripes, blot = np.zeros((2, 256, 256), np.uint8)
    stripes[20:240:25, 40:200] = 1
    assert all(looks_written(pen_stroke(d, width)) for d in range(10) for width in (3, 28))
    assert not looks_written(stripes) and not looks_written(stripes | pen_stroke(1))
    assert not looks_written(cv2.circle(blot, (128, 128), 90, 1, -1))


def test_likeness_tells_digits_apart():
    assert max(likeness(as_mnist(a), as_mnist(b)) for a, b in [(2, 4), (2, 8), (4, 8)]) < 0.75


@pytest.mark.parametrize("digit", [0, 2, 4, 7])
def test_a_tight_crop_keeps_the_strokes_on_its_border(digit):
    ink = Image.fromarray(pen_stroke(digit))
    tight = Image.fromarray(~np.asarray(ink.crop(ink.getbbox())))
    assert likeness(photos.convert(tight), as_mnist(digit)) > 0.85


def test_a_straight_one_in_a_tight_crop_is_no_ruled_line():
    picture = Image.new("L", (30, 200), 255)
    picture.paste(0, (13, 0, 17, 200))
    assert photos.convert(picture).any(axis=1).sum() == 20


@pytest.mark.parametrize("width", [8, 12, 16])
def test_a_very_bold_one_from_edge_to_edge_is_not_blank(width):
    one = np.zeros((32, 32), np.uint8)
    one[:, 16 - width // 2 : 16 + width // 2] = 255
    for picture in one, ~one:
        assert photos.convert(Image.fromarray(picture)).any(axis=1).sum() == 20


def keeps_its_shape(page, ink):
    """Whether the page converts as its digit would alone, given as a mask."""
    return likeness(photos.convert(Image.fromarray(page)), mnist_form(redrawn(ink))) > 0.95


def test_the_long_stem_of_a_large_digit_is_no_ruled_line():
    one = np.full((300, 400), 255, np.uint8)
    cv2.polylines(one, [np.array([(130, 120), (200, 10), (200, 290)])], False, 0, 3)
    assert keeps_its_shape(one, one == 0)


def test_a_small_page_on_a_dark_desk_is_not_white_ink():
    rng = np.random.default_rng(0)
    desk = Image.fromarray(rng.integers(30, 70, (900, 900, 3), np.uint8))
    desk.paste(photos.photograph(pen_stroke(3), rng, size=(400, 500), shadow=0.2), (200, 150))
    assert likeness(photos.convert(desk), as_mnist(3)) > 0.85


def test_a_detached_bar_is_kept_and_a_speck_and_a_neighbour_are_not():
    five = np.full((400, 400), 255, np.uint8)
    cv2.polylines(
        five, [np.array([(160, 120), (155, 190), (230, 210), (220, 270), (150, 280)])], False, 0, 5
    )
    cv2.line(five, (180, 118), (250, 112), 0, 5)
    cluttered = cv2.ellipse(
        cv2.circle(five.copy(), (80, 330), 4, 0, -1), (390, 200), (50, 80), 0, 0, 360, 0, 5
    )
    assert keeps_its_shape(five, five == 0) and keeps_its_shape(cluttered, five == 0)


@pytest.mark.parametrize("ruling", ["plain", "ruled", "squared"])
def test_empty_paper_is_blank(ruling):
    rng = np.random.default_rng(0)
    for desk in (False, True):
        paper = photos.photograph(np.zeros((28, 28), np.uint8), rng, ruling=ruling, desk=desk)
        with pytest.raises(InputError, match="blank"):
            photos.convert(paper)


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (900, 1), (64, 64)])
@pytest.mark.parametrize("colour", [(0, 0, 0, 0), (0, 0, 0, 255), (255, 255, 255, 255)])
def test_one_flat_colour_is_blank(size, colour):
    with pytest.raises(InputError, match="blank"):
        photos.convert(Image.new("RGBA", size, colour))


def test_the_result_follows_mnists_recipe():
    images = photos.read(data_path("handwriting/sample")).images
    assert images.shape == (50, 28, 28) and images.dtype == np.uint8
    for image in images:
        assert max(cv2.boundingRect(image)[2:]) == 20
        assert np.abs(np.array(ndimage.center_of_mass(image)) - 14).max() < 1
        assert image.max() == 255 and len(np.unique(image)) > 10


def test_mnist_form_leaves_mnist_where_it_is():
    images = mnist.load(quick=True)[0].images[:200]
    unmoved = [np.abs(mnist_form(image) - image.astype(int)).max() <= 3 for image in images]
    assert np.mean(unmoved) > 0.9


def test_stroke_width_of_known_bars_and_of_mnist():
    bars = np.zeros((4, 28, 28), np.uint8)
    for bar, width in zip(bars, (0, 2, 3, 5), strict=True):
        bar[4:24, 12 : 12 + width] = 255
    assert photos.stroke_width(bars) == pytest.approx([0, 2, 3, 5], abs=0.2)
    widths = photos.stroke_width(mnist.load(quick=True)[0].images[:300])
    assert np.median(widths) == pytest.approx(PEN, abs=0.25)


def test_the_ladder_climbs_to_the_full_conversion():
    picture = photos.photograph(pen_stroke(2, 3), np.random.default_rng(0), desk=True)
    images = [recipe(picture) for recipe in photos.recipes.values()]
    assert all(image.shape == (28, 28) and image.dtype == np.uint8 for image in images)
    assert (images[-1] == photos.convert(picture)).all()
    scores = [likeness(image, as_mnist(2)) for image in images]
    assert max(scores[:2]) < 0.75 and scores[-1] > max(0.85, *scores[:-1])


def test_a_thick_stroke_along_the_border_of_a_tight_crop_is_ink():
    for path in sorted(data_path("handwriting/sample").glob("5_*.png")):
        steps = photos.stages(Image.open(path))
        written = np.asarray(Image.open(path).convert("L")) < 128
        assert steps["digit"].mean() == pytest.approx(written.mean(), rel=0.1), path.name


@pytest.mark.parametrize("digit", [2, 5])
def test_a_bold_white_digit_in_a_tight_crop_is_not_the_paper(digit):
    ink = Image.fromarray(pen_stroke(digit, 40))
    tight = ink.crop(ink.getbbox())
    assert likeness(photos.convert(tight), mnist_form(np.asarray(tight))) > 0.85


@pytest.mark.parametrize("digit", [0, 7, 9])
def test_a_white_digit_on_black_is_no_page_on_a_desk(digit):
    ink = Image.fromarray(pen_stroke(digit, 30))
    tight = cv2.GaussianBlur(np.asarray(ink.crop(ink.getbbox())), (0, 0), 1.5)
    assert keeps_its_shape(tight, tight > 127)


def squared_cell():
    """One cell of an exercise book: light lines that stop short of the heavy ones around them."""
    page = np.full((400, 400, 3), 210, np.uint8)
    for place in (100, 200, 300):
        page[place : place + 8] = page[:, place : place + 8] = 140
    page[:30] = page[368:] = 210
    page[8:18] = page[380:390] = 50
    return page


def test_lines_that_cross_heavier_ones_are_ruling():
    with pytest.raises(InputError, match="blank"):
        photos.convert(Image.fromarray(squared_cell()))


def test_colour_keeps_a_stroke_that_runs_along_a_line():
    two = np.array([(130, 150), (170, 120), (250, 130), (260, 190), (140, 382), (280, 382)])
    page = cv2.polylines(squared_cell(), [two], False, (170, 40, 40), 9)
    assert keeps_its_shape(page, page[..., 0] == 170)


def test_a_stroke_that_fades_on_clean_paper_is_kept():
    five = np.full((400, 400), 255, np.uint8)
    five[114:122, 160:270] = np.interp(np.arange(110), (0, 30, 80, 110), (60, 218, 218, 60))
    body = np.array([(160, 120), (155, 190), (230, 210), (220, 270), (150, 280)])
    cv2.polylines(five, [body], False, 60, 5)
    assert keeps_its_shape(five, five < 255)


def test_a_two_with_a_long_tail_looks_written():
    two = np.array([(20, 40), (60, 20), (90, 50), (30, 120), (210, 115)])
    assert looks_written(cv2.polylines(np.zeros((140, 230), np.uint8), [two], False, 1, 5))
