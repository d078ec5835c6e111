"""Folders, names, file formats and sheets, as people really bring them."""

import struct
import zlib
from itertools import product
from pathlib import PurePath

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy import ndimage
from sklearn.svm import SVC
from test_photos import as_mnist, likeness, pen_stroke

from helpers.cli import main
from helpers.data import mnist, photos
from helpers.data.photos.form import mnist_form
from helpers.data.photos.labels import labels_of, parse_rows
from helpers.data.photos.marks import Mark
from helpers.data.photos.upright import matches, needed_turn, turns, unlike_label
from helpers.models import features
from helpers.project.errors import InputError
from helpers.project.folder import data_path

GREY = Image.fromarray(~pen_stroke(2))
INK = Image.fromarray(pen_stroke(2))
UNCLEAR = None


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112], tags[0x010F] = orientation, "SecretCamera"
    tags[0x8825] = {1: "N", 2: (48.0, 51.0, 24.0)}  # GPS
    return tags.tobytes()


def in_alpha(colour):
    return Image.merge("LA", (Image.new("L", INK.size, colour), INK)).convert("RGBA")


FILES = {
    "white on black.png": lambda path: INK.save(path),
    "black in alpha.png": lambda path: in_alpha(0).save(path),
    "white in alpha.png": lambda path: in_alpha(255).save(path),
    "palette.png": lambda path: in_alpha(0).quantize(4).save(path),
    "bilevel.bmp": lambda path: GREY.convert("1").save(path),
    "deep.png": lambda path: Image.fromarray(np.asarray(GREY) * np.uint16(200) + 9000).save(path),
    "cmyk.jpg": lambda path: GREY.convert("CMYK").save(path),
    "turned.jpg": lambda path: GREY.rotate(90).save(path, exif=exif(6)),
    "turned.HEIC": lambda path: GREY.convert("RGB").rotate(90).save(path, exif=exif(6)),
    "stereo.jpg": lambda path: GREY.save(
        path, "MPO", save_all=True, append_images=[INK.rotate(90)]
    ),
    "really png.jpg": lambda path: GREY.save(path, "PNG"),
    "no extension": lambda path: GREY.save(path, "WEBP"),
    "fifty megapixels.jpg": lambda path: GREY.resize((8200, 6150), Image.Resampling.NEAREST).save(
        path
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_gives_the_same_digit(tmp_path, name):
    (tmp_path / "2").mkdir()
    FILES[name](tmp_path / "2" / name)
    digits = photos.read(tmp_path)
    assert list(digits.labels) == [2] and digits.names == [f"2/{name}"]
    assert likeness(digits.images[0], as_mnist(2)) > 0.85


def test_rotate_is_clockwise(tmp_path):
    GREY.rotate(90).save(tmp_path / "2.png")
    assert likeness(photos.read(tmp_path, rotate=90).images[0], as_mnist(2)) > 0.85
    with pytest.raises(InputError, match="rotate = 45"):
        photos.read(tmp_path, rotate=45)


@pytest.mark.parametrize(
    ("name", "label"),
    {
        "3.jpg": 3,
        "3_1.jpg": 3,
        "03-12.jpg": 3,
        "3 (2).jpg": 3,
        "3b.png": 3,
        "digit3-style2.PNG": 3,
        "style2_digit3.png": 3,
        "Style 2 - 3.png": 3,
        "sample_3_1.png": 3,
        "Three_1.jpg": 3,
        "3/IMG_0412.HEIC": 3,
        "3/1.jpg": 3,
        "digit_3/IMG_5.jpg": 3,
        "threes/a.jpg": 3,
        "style1/3.jpg": 3,
        "alice2/3_1.jpg": 3,
        "IMG_0412.jpg": UNCLEAR,
        "IMG_3.jpg": UNCLEAR,
        "10_1.jpg": UNCLEAR,
        "3/digit5.jpg": UNCLEAR,
        "Screenshot 2026-01-05 at 3.04.05.png": UNCLEAR,
        "Photo on 1-2-27 at 3.04 PM.jpg": UNCLEAR,
        "Photo on 1-2-27 at 3.04 PM #2.jpg": UNCLEAR,
        "Photo on 02-01-2027 at 15.04.jpg": UNCLEAR,
        "Scan 2 Jan 2027.jpg": UNCLEAR,
        "Scan Jan 2, 2027 at 9.15.jpg": UNCLEAR,
        "2 January 2027.jpg": UNCLEAR,
        "1.2.2027.jpg": UNCLEAR,
        "Foto 2.1.27, 15 04 33.jpg": UNCLEAR,
        "FullSizeRender 2.jpg": UNCLEAR,
        "Unbenannt-2.png": UNCLEAR,
        "digits 0-9.jpg": UNCLEAR,
        "digits_0_9.jpg": UNCLEAR,
        "sheet 1 to 9.jpg": UNCLEAR,
        "0_9.jpg": 0,
        "3_2027-01-02.jpg": 3,
        "3 Photo on 1-2-27 at 4.04 PM.jpg": 3,
        "3/Scan 2 Jan 2027.jpg": 3,
        "3_mark.jpg": 3,
        "3_may.jpg": 3,
        "3-01-02.jpg": 3,
        "number 3.jpg": 3,
        "my three.jpg": 3,
    }.items(),
)
def test_labels_as_people_write_them(name, label):
    assert labels_of([PurePath(name)]) == [label]


def test_the_whole_folder_decides_which_number_is_the_label():
    def labels(pattern, styles=range(1, 6)):
        pairs = [(style, digit) for style in styles for digit in range(10)]
        names = [pattern.format(s=s, d=d, n=n) for n, (s, d) in enumerate(pairs, 1)]
        return labels_of([PurePath(name) for name in names])

    assert labels("{d}_{s}.jpg") == labels("{n:02}_{d}.jpg") == [*range(10)] * 5
    assert labels("{d}_{s}.jpg", range(10)) == [*range(10)] * 10
    assert UNCLEAR in labels("{s}_{d}.jpg") and UNCLEAR in labels("{s}/{d}.jpg")
    assert UNCLEAR in labels("{n}.jpg")


def test_the_whole_folder_tells_a_counter_from_a_digit():
    def labels(pattern, numbers):
        return labels_of([PurePath(pattern.format(n)) for n in numbers])

    for pattern in ("image{}.png", "alice_{}.jpg", "{}-9.jpg", "{}-10-25.jpg", "{}_Jan.jpg"):
        assert labels(pattern, range(10)) == [*range(10)], pattern
    assert labels("IMG_041{0}_{0}.jpg", range(10)) == [*range(10)]
    for numbers in (range(5), range(1, 10), range(50)):
        assert set(labels("image{}.png", numbers)) == {UNCLEAR}
    assert set(labels("Scan 2 Jan 2027 ({}).jpg", range(10))) == {UNCLEAR}
    assert set(labels("New Doc 2_{}.jpg", range(1, 8))) == {UNCLEAR}
    assert set(labels("{}.jpg", range(1, 51))) == {UNCLEAR}


def write_digits(folder, turn=0, digits=range(10)):
    folder.mkdir(exist_ok=True)
    for digit in digits:
        Image.fromarray(~pen_stroke(digit)).rotate(turn).save(folder / f"{digit}.png")
    return folder


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_turned_pictures_stop_with_the_rotate_that_they_need(tmp_path, turn):
    folder = write_digits(tmp_path / "digits", turn)
    for given in (0, (turn + 180) % 360):
        with pytest.raises(InputError, match=f"--rotate {turn},"):
            photos.read(folder, rotate=given)
    assert photos.read(folder, rotate=turn).doubtful == []
    assert len(photos.read(folder.rename(tmp_path / "digits as-is"))) == 10


def test_a_few_turned_or_wrecked_pictures_are_named_as_doubtful(tmp_path):
    folder = write_digits(write_digits(tmp_path / "digits"), 90, [3])
    scribbled = ~(pen_stroke(2) | pen_stroke(4) | pen_stroke(8))
    Image.fromarray(scribbled).save(folder / "2.png")
    result = CliRunner().invoke(main, ["digits", str(folder), "--out", str(tmp_path / "out")])
    assert result.output.startswith("Doubtful: 2.png\nDoubtful: 3.png\n10 digits")
    sheet = np.asarray(Image.open(tmp_path / "out/contact-sheet.png"))
    assert ndimage.label((sheet == (255, 176, 0)).all(axis=2)[8:9])[1] == 2


def test_a_clean_stroke_that_is_not_its_digit_is_doubtful(tmp_path):
    folder = write_digits(tmp_path / "digits")
    Image.fromarray(~pen_stroke(2)[:190]).save(folder / "2.png")  # it has lost its foot
    assert photos.read(folder).doubtful == ["2.png"]
    Image.fromarray(plain_sheet(["234567", "603895"])).save(tmp_path / "sheet.png")
    assert photos.read(tmp_path / "sheet.png", "234567/603825").doubtful == [
        "sheet.png, row 2, digit 5"
    ]


def test_a_shape_like_no_digit_is_doubtful_under_every_label():
    shadow = np.ones((100, 120), np.uint8)
    shadow[25:, 30:85] = 0
    assert unlike_label(np.stack([mnist_form(shadow)] * 10), np.arange(10)).all()


def test_a_one_with_a_flag_is_not_doubtful(tmp_path):
    one = np.array([(40, 130), (150, 40), (150, 220)])
    page = cv2.polylines(np.full((256, 256), 255, np.uint8), [one], False, 0, 7)
    Image.fromarray(page).save(tmp_path / "1.png")
    assert photos.read(tmp_path).doubtful == []
    assert photos.read(data_path("handwriting/sample")).doubtful == []


def test_upright_digits_are_never_stopped_however_few():
    test, rng = mnist.load(quick=True)[1], np.random.default_rng(0)
    unusual = test[~matches(test.images, test.labels)]
    for digits, size in product((test, unusual), (1, 3, 5, 10, 20)):
        for _ in range(10):
            few = digits[rng.choice(len(digits), size, replace=False)]
            assert needed_turn(turns(few.images), few.labels) == 0


def test_rows_as_people_type_them():
    assert parse_rows("1 2,3 / 40/") == parse_rows("123\r\n40\r\n") == [[1, 2, 3], [4, 0]]
    assert parse_rows(None) == [[*range(10)]] * 5
    with pytest.raises(InputError, match="12345/67890"):
        parse_rows("0-9")


def claim_size(path, side):
    """Write a small PNG whose header claims to be side x side pixels."""
    GREY.save(path)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def test_all_bad_files_are_named_at_once(tmp_path):
    for name in ("2_1.png", "IMG_0412.png", "4_1.jpg", "4_2.png", "4_3.heic"):
        GREY.save(tmp_path / name)
    for cut in tmp_path.glob("4_*"):
        cut.write_bytes(cut.read_bytes()[:-500])
    Image.new("L", (99, 99), 240).save(tmp_path / "3_1.png")
    (tmp_path / "5_1.jpg").write_text("not a picture")
    (tmp_path / "6_1.jpg").touch()
    claim_size(tmp_path / "7_1.png", 10_000)
    claim_size(tmp_path / "7_2.png", 60_000)
    with pytest.raises(InputError) as error:
        photos.read(tmp_path)
    for expected in (
        "3_1.png: the picture is blank",
        "4_1.jpg, 4_2.png, 4_3.heic: the picture is truncated",
        "5_1.jpg: not a readable picture",
        "6_1.jpg: the file is empty",
        "7_1.png, 7_2.png: larger than 80 megapixels",
        "IMG_0412.png: the label is unclear; accepted names are like 3.jpg",
    ):
        assert expected in str(error.value)
    assert "2_1.png" not in str(error.value)


def test_system_files_are_passed_over(tmp_path):
    (tmp_path / "__MACOSX").mkdir()
    for name in (".DS_Store", "._2_2.png", "Thumbs.db", "IMG_1.AAE", "__MACOSX/2_2.png"):
        (tmp_path / name).write_text("junk")
    with pytest.raises(InputError, match="holds no pictures"):
        photos.read(tmp_path)
    for name in ("2_10.png", "2_2.png"):
        GREY.save(tmp_path / name)
    assert photos.read(tmp_path).names == ["2_2.png", "2_10.png"]


@pytest.mark.parametrize("out", [".", "out"])
def test_saving_among_the_photos_changes_nothing_and_leaks_nothing(tmp_path, out):
    GREY.save(tmp_path / "2.jpg", exif=exif(1))
    original = (tmp_path / "2.jpg").read_bytes()
    digits = photos.read(tmp_path)
    photos.save(digits, tmp_path / out)
    assert photos.read(tmp_path).names == ["2.jpg"]
    assert (tmp_path / "2.jpg").read_bytes() == original and b"SecretCamera" in original
    assert not digits.pictures[0].info and not digits.pictures[0].getexif()
    assert not Image.open(tmp_path / out / "contact-sheet.png").info
    header = struct.pack(">4I", 2051, 1, 28, 28)
    assert (tmp_path / out / "images-idx3-ubyte").read_bytes() == header + digits.images.tobytes()
    assert (tmp_path / out / "labels-idx1-ubyte").read_bytes() == struct.pack(">2IB", 2049, 1, 2)


def test_saved_digits_read_back_and_a_failed_save_keeps_them(tmp_path):
    images = np.stack([as_mnist(2), as_mnist(4)])
    photos.save(photos.Handwriting(images, np.array([2, 4]), ["a", "b"], [GREY] * 2), tmp_path)
    (tmp_path / "contact-sheet.png").unlink()
    (tmp_path / "contact-sheet.png").mkdir()
    with pytest.raises(InputError, match="is a folder"):
        photos.save(photos.Handwriting(images[:1], np.array([2]), ["a"], [GREY]), tmp_path)
    again = photos.read(tmp_path)
    assert (again.images == images).all() and list(again.labels) == [2, 4]
    (tmp_path / "labels-idx1-ubyte").write_bytes(struct.pack(">2IB", 2049, 1, 2))
    with pytest.raises(InputError, match="one 28x28 image for each label"):
        photos.read(tmp_path)


def write_sheet(path, rows, **faults):
    """Rows that climb to the right. A space leaves a gap, and each 7 is written in two strokes."""
    glyphs = {str(d): pen_stroke(d, 12) for d in range(10)} | {" ": np.zeros((256, 256), np.uint8)}
    glyphs["7"][75:95] = 0
    ink = np.zeros((130 * len(rows) + 100, 90 * max(map(len, rows))), np.uint8)
    for r, row in enumerate(rows):
        for c, digit in enumerate(row):
            top = 100 + 130 * r - 9 * c
            ink[top : top + 90, 90 * c : 90 * c + 90] = cv2.resize(glyphs[digit], (90, 90))
    rng = np.random.default_rng(0)
    photos.photograph(ink, rng, size=(1200, 900), fill=0.7, spacing=0.06, **faults).save(path)
    return path


@pytest.mark.parametrize("faults", [{"ruling": "squared"}, {"desk": True}])
def test_a_sheet_comes_out_in_order(tmp_path, faults):
    digits = photos.read(write_sheet(tmp_path / "sheet.jpg", ["0123456789"] * 5, **faults))
    assert list(digits.labels) == [*range(10)] * 5
    assert digits.names[12] == "sheet.jpg, row 2, digit 3"
    models = [as_mnist(digit) for digit in range(10)]
    nearest = [np.argmax([likeness(image, model) for model in models]) for image in digits.images]
    assert nearest == list(digits.labels)


def test_a_miscount_names_the_row_and_shows_what_was_found(tmp_path):
    sheet, found = write_sheet(tmp_path / "sheet.jpg", ["123456", "78 90"]), tmp_path / "found.png"
    with pytest.raises(InputError) as error:  # the total is right, but not the rows
        photos.read(sheet, "12345/67890", found=found)
    assert "row 1: found 6 digits, expected 5" in str(error.value)
    assert "row 2: found 4 digits, expected 5" in str(error.value)
    assert str(found) in str(error.value) and Image.open(found).width > 1000
    with pytest.raises(InputError, match=r"found 2 \(digits in each: 6, 4\), expected 5"):
        photos.read(sheet)


def plain_sheet(rows, moved=None):
    """A page of blue digits 130 pixels apart; `moved` shifts some by (right, down)."""
    page = np.full((900, 1200, 3), 235, np.uint8)
    for r, row in enumerate(rows):
        for c, digit in enumerate(row):
            right, down = (moved or {}).get((r, c), (0, 0))
            top, left = 200 + 130 * r + down, 150 + 130 * c + right
            ink = cv2.resize(pen_stroke(int(digit), 14), (100, 100)) > 127
            page[top : top + 100, left : left + 100][ink] = (40, 55, 150)
    return page


def read_page(folder, page, rows, name="sheet.png"):
    Image.fromarray(page).save(folder / name)
    digits = photos.read(folder / name, rows)
    assert all(
        likeness(image, as_mnist(label)) > 0.75
        for image, label in zip(digits.images, digits.labels, strict=True)
    )
    return digits


@pytest.mark.parametrize(
    ("shift", "other"), [((-84, 0), "row 2, digit 2"), ((0, -55), "row 1, digit 3")]
)
def test_touching_digits_are_parted_and_named(tmp_path, shift, other):
    page = plain_sheet(["234567", "603895"], {(1, 2): shift})
    assert ndimage.label(page[..., 0] < 100)[1] == 11
    digits = read_page(tmp_path, page, "234567/603895")
    assert digits.doubtful == [f"sheet.png, {other}", "sheet.png, row 2, digit 3"]


@pytest.mark.parametrize(("first", "second"), [(5, 6), (6, 7), (9, 2)])
def test_a_pair_is_not_cut_at_a_corner(first, second):
    ink = np.pad(pen_stroke(first, 14), ((0, 0), (0, 84)))
    ink[:, 84:] |= pen_stroke(second, 14)
    pair = Mark(cv2.findNonZero(ink).reshape(-1, 2))
    halves = pair.halves(axis=0, least=0.55 * pair.height)
    assert all(len(half.points) > 0.25 * len(pair.points) for half in halves)


def test_a_table_drawn_by_hand_is_left_out(tmp_path):
    page = plain_sheet(["234567", "603895", "234567"])
    pressure = 135 + 60 * np.sin(np.arange(1200) / 35)[:, None]
    for left in range(135, 920, 130):
        page[185:575, left : left + 3] = pressure[left // 2 : left // 2 + 390, None]
    for top in range(185, 580, 130):
        page[top : top + 3, 135:915] = pressure[135:915]
    assert read_page(tmp_path, page, "234567/603895/234567").doubtful == []


def test_a_stamp_a_magnet_and_a_dent_are_left_out_and_a_broken_stroke_is_not(tmp_path):
    page = plain_sheet(["234567", "603895"])
    page[372:388, 670:770] = 235
    cv2.putText(page, "2027-1-2", (850, 870), 0, 1.5, (240, 130, 20), 3)
    cv2.circle(page, (600, 80), 35, (10, 10, 10), -1)
    cv2.ellipse(page, (1020, 380), (10, 22), 0, 90, 270, (160, 160, 160), 4)
    left_out = " ".join(read_page(tmp_path, page, "234567/603895").left_out)
    assert all(f"at the {place}" in left_out for place in ("bottom right", "middle right"))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("234567", "rows: found 2"),
        ("2345678/603895", "row 1: found 6 digits"),
        ("123456/603895", "row 1: its digits seem one place off"),
        ("777111/222444", "few of the marks look like their labels"),
    ],
)
def test_a_wrong_description_is_not_made_to_fit(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_page(tmp_path, plain_sheet(["234567", "603895"]), rows)


@pytest.mark.parametrize("turn", [90, 180])
def test_a_turned_sheet_stops_with_the_rotate_that_it_needs(tmp_path, turn):
    with pytest.raises(InputError, match=f"--rotate {turn},"):
        read_page(
            tmp_path, np.rot90(plain_sheet(["234567", "603895"]), turn // 90), "234567/603895"
        )


def test_a_blank_sheet_is_called_blank(tmp_path):
    with pytest.raises(InputError, match="sheet.jpg: the picture is blank"):
        photos.read(write_sheet(tmp_path / "sheet.jpg", ["     "] * 2))


@pytest.fixture(scope="module")
def recognise():
    """A quick classifier, good enough to tell a wrecked digit or a shifted label."""
    train = mnist.load(quick=True)[0]
    model = SVC(C=10).fit(features.gradient_features(train.images), train.labels)
    return lambda images: model.predict(features.gradient_features(images))


@pytest.mark.parametrize(
    "name",
    [
        "four-rows-small",
        "fours-vignette",
        "red-marker-twelve-rows",
        "red-pen-date-stamp",
        "rows-shadow",
        "scan-blue-close-rows",
        "scan-ten-by-ten",
        "squared-blue-ink",
        "two-rows-phone",
    ],
)
def test_real_sheets(samples, recognise, name):
    [path] = samples.glob(f"sheets/{name}.??g")
    digits = photos.read(path, path.with_suffix(".txt").read_text())
    assert np.mean(recognise(digits.images) == digits.labels) >= 0.75


@pytest.mark.parametrize(
    "name",
    [
        "dotted-lines-margin",
        "green-on-yellow",
        "lined-large-thin",
        "mixed-hard-phone",
        "squared-pencil-exif",
        "tight-crop-blue",
    ],
)
def test_the_hardest_real_photos(samples, recognise, name):
    digits = photos.read(samples / "photos" / name)
    assert np.mean(recognise(digits.images) == digits.labels) >= 0.7
