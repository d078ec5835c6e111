"""The widgets' Python side. test_browser.py drives them in JupyterLab."""

from base64 import b64encode
from itertools import count

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from test_photos import likeness

from helpers.data import mnist, photos
from helpers.data.grid_folder import student_work
from helpers.data.grids import Grids
from helpers.models.scores import Technique
from helpers.project.cells import load_algorithms
from helpers.project.settings import Settings, load
from helpers.show.widgets.grid import collect_grids, grid
from helpers.show.widgets.pad import collect_digits, pad
from helpers.show.widgets.shelf import encoded, file_name
from helpers.show.widgets.sliders import explore

NUMBERS = count()
TWO = [int(bit) for bit in "0111000010011100100001110"]
FIVE = [int(bit) for bit in "0111001000011100001001110"]


@pytest.fixture(autouse=True)
def outside_a_build(folder, monkeypatch):
    monkeypatch.delenv("COURSEWORK_BUILD", raising=False)


def seven(foot=120):
    picture = Image.new("RGB", (280, 280), "white")
    ImageDraw.Draw(picture).line([(80, 60), (200, 60), (foot, 230)], "black", 16)
    return picture


def sheet():
    """Two rows of five of MNIST's digits, and what the rows say."""
    digits, page = mnist.load(quick=True)[0][:10], Image.new("L", (900, 500), "white")
    for i, image in enumerate(digits.images):
        digit = ImageOps.invert(Image.fromarray(image).resize((112, 112)))
        page.paste(digit, (70 + i % 5 * 160, 90 + i // 5 * 190))
    return page, "/".join("".join(map(str, row)) for row in digits.labels.reshape(2, 5))


def ask(desk, action, **details):
    return desk.receive({"number": next(NUMBERS), "action": action, **details})


def do(desk, action, **details):
    reply = ask(desk, action, **details)
    assert "error" not in reply
    return reply


def draw(desk, label, picture=None, **more):
    return do(desk, "save", png=b64encode(encoded(picture or seven())), label=label, **more)


def upload(desk, name, data, **more):
    return ask(desk, "upload", name=name, size=len(data), start=0, data=b64encode(data), **more)


def ids(desk):
    return [item["id"] for item in desk.contents["items"]]


def labels(desk):
    return [item["label"] for item in desk.contents["items"]]


def reported():
    settings = load()
    return photos.read(settings.photos, settings.rows, settings.rotate)


def files(folder, pattern="[!.]*"):
    return {p: p.read_bytes() for p in folder.glob(pattern) if p.is_file()}


def test_a_build_makes_no_widgets(monkeypatch):
    monkeypatch.setenv("COURSEWORK_BUILD", "1")
    made = [explore(print, n=(1, 2)), grid(None, None, Settings()), pad([], Settings())]
    assert [*made, collect_digits(Settings()), collect_grids(Settings())] == [None] * 5


def test_controls_redraw_the_figure():
    calls = []

    def draw(**values):
        calls.append(values)
        return plt.figure(figsize=(1, 1))

    open_before = plt.get_fignums()
    row, picture, _ = explore(draw, n=(1, 9), x=(0.0, 2.0, 0.5), pair=["a", "b"]).children
    row.children[0].value, row.children[2].value = 9, "b"
    assert [tuple(call.values()) for call in calls] == [(5, 1, "a"), (9, 1, "a"), (9, 1, "b")]
    assert bytes(picture.value).startswith(b"\x89PNG")
    assert plt.get_fignums() == open_before


def test_what_is_saved_is_what_the_report_uses(folder):
    settings = load()
    desk, empty = collect_digits(settings), settings.state("photos")
    draw(desk, "7")
    assert settings.photos == folder / "my-digits" and settings.state("photos") != empty
    assert vars(load())["photos"] == settings.photos  # so a build does not ask for digits
    assert reported().labels.tolist() == [7] and desk.contents["counts"] == [0] * 7 + [1, 0, 0]
    do(desk, "remove", ids=ids(desk))
    assert settings.photos is None and settings.state("photos") == empty


def test_the_pad_groups_answers_and_shares_its_shelf():
    answers = {"A": 1, "B": 7, "C": 7}
    techniques = [Technique(n, "pixels", lambda _, a=a: [a], 1, 1) for n, a in answers.items()]
    first, second = collect_digits(load()), pad(techniques, load())
    assert do(second, "answer", drawing=b64encode(encoded(seven())))["votes"] == [
        [7, "2 of 3 models: B (pixels); C (pixels)"],
        [1, "1 of 3 models: A (pixels)"],
    ]
    draw(second, "7")
    assert labels(first) == ["7"]


def test_a_repeated_request_changes_nothing():
    desk = collect_digits(load())
    request = {"number": "x", "action": "save", "png": b64encode(encoded(seven())), "label": "7"}
    assert desk.receive(request) == desk.receive(request) and labels(desk) == ["7"]


def test_corrections_destroy_nothing_and_can_all_be_undone(folder):
    (own := folder / "own").mkdir()
    (folder / "coursework.toml").write_text('photos = "own"')
    for name, foot in {"1_1.jpg": 100, "IMG_0412.jpg": 140, "7_1.jpg": 180}.items():
        seven(foot).save(own / name)
    (own / "3_1.jpg").write_text("damaged")
    before, desk = files(own), collect_digits(load())
    assert labels(desk) == [None, "1", "3", "7"]
    assert "not a readable" in desk.contents["items"][2]["fault"]
    do(desk, "relabel", ids=["IMG_0412.jpg"], label="2")
    do(desk, "remove", ids=["3_1.jpg"])
    draw(desk, "4", replaces="1_1.jpg")
    do(desk, "turn", ids=["7_1.jpg"])
    assert "changed in the meantime" in ask(desk, "remove", ids=["3_1.jpg"])["error"]
    assert sorted(reported().labels) == [2, 4, 7]
    assert set(before.values()) <= set(files(own, "**/*").values())
    for _ in range(4):
        do(desk, "undo")
    assert files(own) == before and not desk.contents["can_undo"]


def test_a_correction_leaves_the_other_labels_alone(folder):
    (folder / "my-digits").mkdir()
    for n in range(30):  # the first number only counts the files, as long as all digits follow it
        (folder / "my-digits" / f"{n + 1}_{(n + 5) % 10}.png").touch()
    desk = collect_digits(load())
    do(desk, "remove", ids=ids(desk)[:3])
    assert desk.contents["counts"] == [0] + [3] * 9


def test_uploads_are_checked_as_they_arrive(folder):
    desk, good = collect_digits(load()), encoded(seven(), "JPEG")
    bad = {"blank": encoded(Image.new("L", (99, 99), 255)), "damaged": good[:900], "empty": b""}
    for cause, data in (bad | {"not a readable picture": b"notes"}).items():
        assert cause in upload(desk, "3.jpg", data)["error"]
    too_large = ask(desk, "upload", name="3.jpg", size=10**9, start=0, data="AAAA")
    assert "larger than 50 MB" in too_large["error"] and not (folder / "my-digits").exists()

    upload(desk, "7.jpg", good, step="batch")
    upload(desk, "7.jpg", encoded(seven(90)), step="batch")
    upload(desk, "IMG_0412.jpg", encoded(seven(150)), step="batch")
    assert "already saved, as 7.jpg" in upload(desk, "again.jpg", good, step="batch")["error"]
    assert dict(zip(ids(desk), labels(desk), strict=True)) == {
        "IMG_0412.jpg": None,
        "7.jpg": "7",
        "7 (2).jpg": "7",
    }
    do(desk, "undo")
    assert ids(desk) == []


def test_an_upload_can_replace_a_digit_and_takes_its_label():
    desk = collect_digits(load())
    draw(desk, "4")
    upload(desk, "IMG_1.jpg", encoded(seven(), "JPEG"), replaces=ids(desk)[0])
    assert ids(desk) == ["digit4_1.jpg"]


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("../../3.png", "3.png"),
        ("C:\\photos\\3.png", "3.png"),
        ("/3 é.HEIC", "3 é.HEIC"),
        ("..3:*.jpg", "3__.jpg"),
        ("nul.png", "_nul.png"),
        ("..", "_"),
    ],
)
def test_an_uploaded_name_stays_in_the_folder(name, saved):
    assert file_name(name) == saved


def test_an_uploaded_sheet_waits_for_its_rows():
    desk, (page, rows) = collect_digits(load()), sheet()
    upload(desk, "1.png", encoded(page))
    assert labels(desk) == [None] and desk.contents["items"][0]["sheet"]
    error = ask(desk, "cut", ids=ids(desk), rows=f"{rows}/{rows}")["error"]
    assert "found 2" in error and "--" not in error
    do(desk, "cut", ids=ids(desk), rows=rows)
    assert labels(desk) == sorted(rows.replace("/", "")) == [*map(str, reported().labels)]


def test_adding_to_a_sideways_sheet_keeps_its_digits_and_needs_no_editing(folder):
    page, rows = sheet()
    page.rotate(90, expand=True).save(folder / "page.png")
    written = f'# mine\nauthor = "Zoë"\n Photos = "page.png"\nrows = "{rows}"\nrotate = 90\n'
    (folder / "coursework.toml").write_text(written, encoding="utf-8")
    settings, before = load(), reported()
    desk = collect_digits(settings)
    assert labels(desk) == sorted(rows.replace("/", ""))
    draw(desk, "7")
    assert settings == load() == Settings(author="Zoë", rows=rows, photos=folder / "my-digits")
    after = reported()
    assert sorted(after.labels) == sorted([*before.labels, 7])
    assert all(max(likeness(old, new) for new in after.images) > 0.9 for old in before.images)
    do(desk, "undo")
    assert (folder / "coursework.toml").read_text(encoding="utf-8") == written


def test_a_drawing_is_upright_among_sideways_photos(folder):
    (folder / "coursework.toml").write_text("rotate = 90")
    draw(collect_digits(load()), "7")
    assert (reported().images[0] == photos.convert(seven())).all()


def test_a_wrong_path_hides_no_widget(folder):
    (folder / "coursework.toml").write_text('photos = "gone"\ngrids = "lost"')
    digits, grids = collect_digits(load()), collect_grids(load())
    assert "no 'gone'" in digits.contents["problem"] and "no 'lost'" in grids.contents["problem"]
    draw(digits, "7")
    do(grids, "save", bits=TWO, label="two")
    assert (load().photos, load().grids) == (folder / "my-digits", folder / "my-grids")


def test_the_grid_answers_step_by_step(folder):
    (folder / "notebooks").rmdir()  # so that it is given the shipped ones
    nb = load_algorithms("08_hopfield_vs_mlp")
    network = nb.HopfieldNetwork(seed=0).fit(nb.PERFECT.bits)
    desk = grid(network, nb.train_mlp(nb.PERFECT, 0), load(), nb.FIVE)
    reply = do(desk, "answer", drawing=[1, *TWO[1:]])
    assert reply["path"] == [[1, *TWO[1:]], TWO] and reply["energies"] == ["-56", "-74"]
    assert reply["hopfield"] == "two" and reply["mlp"].startswith("two")


def test_a_corrected_grid_takes_the_place_of_the_wrong_one(folder):
    (folder / "coursework.toml").write_text('student_id = "../me"')
    do(collect_grids(load()), "save", bits=TWO, label="two")
    desk = collect_grids(load())  # one two and no five
    do(desk, "save", bits=[1] * 25, label="five")
    do(desk, "save", bits=TWO, label="five")
    do(desk, "save", bits=FIVE, label="five", replaces=ids(desk)[1])
    do(desk, "relabel", ids=ids(desk)[2:], label="two")
    assert "empty" in ask(desk, "save", bits=[0] * 25, label="two")["error"]
    upload(desk, "IMG_0412.jpg", encoded(seven(), "JPEG"))
    work = student_work(load().grids, "../me")
    assert work.grids.bits.tolist() == [TWO, FIVE, TWO] and len(work.pictures) == 1
    assert work.grids.labels.tolist() == ["two", "five", "two"]
    assert (folder / "my-grids" / "_me-TrainingData.csv").is_file()
    do(desk, "remove", ids=ids(desk))
    assert load().grids is None


@pytest.mark.parametrize("tail", ["", "0,1,1,0\n"], ids=["sound", "faulty"])
def test_the_users_own_file_of_grids_comes_back_whole(folder, tail):
    text = "My grids\n" + Grids(np.array([TWO, FIVE]), np.array(["two", "five"])).to_csv() + tail
    (folder / "mine.csv").write_text(text)
    (folder / "coursework.toml").write_text('grids = "mine.csv"')
    desk = collect_grids(load())
    assert ("line 5" in desk.contents["items"][0].get("fault", "")) == bool(tail)
    do(desk, "remove", ids=ids(desk)[:1])
    assert labels(desk) == ([] if tail else ["five"])
    do(desk, "undo")
    assert (folder / "mine.csv").read_text() == text
