"""A user's digits: read from a folder, a sheet or IDX files, and saved as IDX files."""

import os
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from helpers.data import mnist
from helpers.data.photos.contact import contact_sheet, marked_sheet
from helpers.data.photos.conversion import DETAIL, SIDE, converted
from helpers.data.photos.form import FRAME
from helpers.data.photos.labels import FORMS, labels_of, parse_rows
from helpers.data.photos.marks import Mark
from helpers.data.photos.sheets import SHEET_SIDE, Layout, lay_out, writing_on
from helpers.data.photos.upright import is_shifted, matches, needed_turn, turns, unlike_label
from helpers.data.pictures import flatten, open_picture
from helpers.project.errors import InputError
from helpers.project.files import replacing, write_atomically

IMAGES, LABELS, CONTACT = "images-idx3-ubyte", "labels-idx1-ubyte", "contact-sheet.png"
OUTPUTS = {IMAGES, LABELS, CONTACT, "found.png"}
SYSTEM_FILE = re.compile(
    r"\..*|__MACOSX|@eaDir|Thumbs\.db|desktop\.ini|Icon\r|.*\.(aae|xmp)|.*Zone\.Identifier", re.I
)
AS_IS = "as-is"  # in the name of a folder or sheet, this says that it is upright as described
WORKERS = min(4, os.cpu_count() or 1)  # each may hold a whole photo in memory


@dataclass(frozen=True, eq=False)
class Handwriting:
    images: np.ndarray  # (n, 28, 28) uint8, in MNIST's form
    labels: np.ndarray  # (n,)
    names: list[str]  # where each digit came from, with no absolute path
    pictures: list[Image.Image]  # RGB at the working size or less, with no metadata
    doubtful: list[str] = field(default_factory=list)  # the names of results to check by eye
    left_out: list[str] = field(default_factory=list)  # a sheet's other marks, and where they are

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def originals(self) -> list[np.ndarray]:
        """Each picture as a small RGB array."""
        return [np.asarray(flatten(picture, 128)) for picture in self.pictures]


def read(
    path: Path, rows: str | None = None, rotate: int = 0, found: Path | None = None
) -> Handwriting:
    """The digits in a folder of pictures, on one photo of a sheet, or in a folder from `save`.

    `rotate` turns every picture clockwise. If a sheet does not hold what `rows` describes, a
    picture of what it does hold is written to `found`.
    """
    if rotate % 90:
        raise InputError(f"rotate = {rotate}: pictures can be turned by 90, 180 or 270 degrees.")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")  # of sizes we refuse and tags we drop
        if not path.is_dir():
            return read_sheet(path, parse_rows(rows), rotate, found)
        if names := [file.relative_to(path) for file in files_in(path)]:
            return read_folder(path, names, rotate)
    if (path / IMAGES).is_file() and (path / LABELS).is_file():
        return read_saved(path)
    raise InputError(f"The folder {path.resolve().name} holds no pictures.")


def files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The user's own files at any depth, with 3_2 before 3_10."""
    above += (folder.resolve(),)
    for path in sorted(folder.iterdir(), key=lambda path: (natural(path.name), path.name)):
        if SYSTEM_FILE.fullmatch(path.name) or path.name in OUTPUTS:
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in above:  # a link may lead in a circle
            yield from files_in(path, above)


def natural(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name.lower())


def read_folder(folder: Path, names: list[Path], rotate: int) -> Handwriting:
    def attempt(name: Path) -> tuple[Image.Image, np.ndarray, bool] | str:
        try:
            return converted(open_picture(folder / name, DETAIL, rotate))
        except InputError as error:
            return str(error)

    with threadpool_limits(1), ThreadPoolExecutor(WORKERS) as pool:
        results = list(pool.map(attempt, names))
    labels = labels_of(names)
    faults = defaultdict(list)
    unclear = f"the label is unclear; accepted names are like {FORMS} (for a sheet, give its file)"
    for name, result, label in zip(names, results, labels, strict=True):
        if isinstance(result, str) or label is None:
            faults[result if isinstance(result, str) else unclear].append(name.as_posix())
    if faults:
        causes = "".join(f"\n- {', '.join(files)}: {cause}" for cause, files in faults.items())
        raise InputError(f"Mend or remove these files in {folder.resolve().name}:{causes}")
    pictures, forms, doubts = zip(*results, strict=True)
    images, digits = np.stack(forms), np.array(labels, np.int64)
    check_upright(folder, turns(images), digits, rotate)
    shown = [name.as_posix() for name in names]
    doubtful = list(compress(shown, doubts | unlike_label(images, digits)))
    return Handwriting(images, digits, shown, list(pictures), doubtful)


def check_upright(
    path: Path, turned: dict[int, np.ndarray], labels: np.ndarray, rotate: int
) -> None:
    name = path.resolve().name
    if AS_IS not in name.lower() and (turn := needed_turn(turned, labels)):
        needed = (rotate + turn) % 360
        raise InputError(
            f"The digits in {name} lie {'upside down' if turn == 180 else 'sideways'}. Give "
            f"--rotate {needed}, or rotate = {needed} in coursework.toml. "
            f"If they are right as they are, put {AS_IS} in that name."
        )


def forms_of(marks: list[Mark]) -> np.ndarray:
    return np.stack([mark.form for mark in marks])


def read_sheet(path: Path, rows: list[list[int]], rotate: int, found: Path | None) -> Handwriting:
    if path.name in OUTPUTS:
        raise InputError(f"{path.name} is the name of an output. Give its folder, or rename it.")
    try:
        photo = open_picture(path, SHEET_SIDE, rotate)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    labels, counts = np.concatenate(rows, dtype=np.int64), [len(row) for row in rows]
    page, writing = writing_on(np.asarray(photo), len(labels))
    layout = lay_out(page, writing, counts)
    if not layout:
        raise InputError(f"{path.name}: the picture is blank, or holds no row of digits")
    images, problems = forms_of(layout.marks), layout.differences()
    if problems or matches(images, labels).mean() < 0.6:
        others = {turn: lay_out(page, writing, counts, turn) for turn in (90, 180, 270)}
        turned = {
            turn: forms_of(other.marks)
            for turn, other in ({0: layout} | others).items()
            if other and not other.differences()
        }
        check_upright(path, turned, labels, rotate)
    if not problems and AS_IS not in path.name.lower():
        problems = mislabelled(layout, images, rows)
    if problems:
        advice = "Describe the rows as in --rows 12345/67890; turn a sideways photo with --rotate."
        if found and found.resolve() != path.resolve():
            boxes = [[mark.box for mark in row] for row in layout.rows]
            write_atomically(found, marked_sheet(page, boxes))
            advice += f" {found} shows what was found."
        listed = "".join(f"\n- {problem}" for problem in problems)
        raise InputError(f"{path.name} does not hold the digits described:{listed}\n{advice}")
    names = [
        f"{path.name}, row {number}, digit {place + 1}"
        for number, count in enumerate(counts, 1)
        for place in range(count)
    ]
    places = Counter(mark.place(page.shape) for mark in layout.left_out)
    doubts = np.concatenate([layout.doubts(row) for row in layout.rows])
    return Handwriting(
        images,
        labels,
        names,
        [flatten(Image.fromarray(mark.cut_from(page)), SIDE) for mark in layout.marks],
        list(compress(names, doubts | unlike_label(images, labels))),
        [f"{n} mark{'s' * (n > 1)} at the {place} of {path.name}" for place, n in places.items()],
    )


def mislabelled(layout: Layout, images: np.ndarray, rows: list[list[int]]) -> list[str]:
    """The signs that a sheet holds other digits than described, although its counts are right."""
    parts = np.split(images, np.cumsum(layout.counts)[:-1])
    signs = [
        f"row {number}: its digits seem one place off from {''.join(map(str, labels))}"
        for number, (row, part, labels) in enumerate(zip(layout.rows, parts, rows, strict=True), 1)
        if is_shifted(part, np.array(labels), run=2 if any(layout.doubts(row)) else 3)
    ]
    if not signs and matches(images, np.concatenate(rows)).sum() < 0.4 * len(images) - 1:
        signs = ["few of the marks look like their labels"]
    return signs and [*signs, f"if the rows are right, put {AS_IS} in the file's name"]


def read_saved(folder: Path) -> Handwriting:
    images, labels = mnist.read_idx(folder / IMAGES), mnist.read_idx(folder / LABELS)
    if images.shape != (*labels.shape[:1], FRAME, FRAME) or labels.ndim != 1 or not labels.size:
        raise InputError(f"{IMAGES} must hold one 28x28 image for each label in {LABELS}.")
    if labels.max() > 9:
        raise InputError(f"{LABELS} holds the label {labels.max()}, which is not a digit.")
    names = [f"{IMAGES}, digit {number}" for number in range(1, len(labels) + 1)]
    pictures = [Image.fromarray(~image).convert("RGB") for image in images]
    return Handwriting(images, labels.astype(np.int64), names, pictures)


def save(handwriting: Handwriting, out: Path) -> None:
    """Write the two IDX files and the contact sheet. None is replaced until all are written."""
    doubts = {i: name for i, name in enumerate(handwriting.names) if name in handwriting.doubtful}
    files = {
        IMAGES: mnist.to_idx(handwriting.images),
        LABELS: mnist.to_idx(handwriting.labels),
        CONTACT: contact_sheet(
            handwriting.originals, handwriting.images, handwriting.labels, doubts
        ),
    }
    if folders := [name for name in files if (out / name).is_dir()]:
        raise InputError(f"{out / folders[0]} is a folder. Move it, or save somewhere else.")
    with ExitStack() as written:
        for name, data in files.items():
            file = written.enter_context(replacing(out / name))
            file.write(data)
            file.flush()
