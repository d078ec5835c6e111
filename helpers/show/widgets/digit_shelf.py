"""The user's digits: a folder of pictures, each labelled by its name."""

from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from filecmp import cmp
from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps

from helpers.data import photos
from helpers.data.photos.conversion import DETAIL, SIDE
from helpers.data.photos.form import resized
from helpers.data.photos.handwriting import IMAGES, OUTPUTS, files_in
from helpers.data.photos.labels import DEFAULT_ROWS, labels_of
from helpers.data.photos.marks import find_marks
from helpers.data.photos.network import find_ink
from helpers.data.photos.sheets import GLANCE
from helpers.data.photos.strokes import TRUSTED
from helpers.data.pictures import flatten, open_picture
from helpers.project.errors import InputError
from helpers.show.widgets.shelf import REMOVED, Item, Shelf, address, encoded, free, shown

SHEET = "sheet"  # how the name begins of a photo that waits to be cut up
TURNED_SIDE = 2000  # enough for a sheet


class DigitShelf(Shelf):
    keys = ("photos", "rotate")
    labels = tuple("0123456789")
    without = "other people's digits"

    def __init__(self) -> None:
        super().__init__()
        self.seen: dict[object, Any] = {}  # conversions, which are too slow to repeat

    @property
    def is_loose(self) -> bool:
        """Whether `photos` is separate pictures: not a sheet, IDX files or a wrong path."""
        try:
            place = self.place
        except InputError:
            return False
        if not place or not place.is_dir():
            return not place
        return any(files_in(place)) or not (place / IMAGES).exists()

    @property
    def folder(self) -> Path:
        return self.place if self.is_loose and self.place else self.own_folder

    def items(self) -> list[Item]:
        if self.is_loose:
            return self.files()
        whole = self.whole()
        return [Item(str(i), whole.names[i], str(label)) for i, label in enumerate(whole.labels)]

    def files(self) -> list[Item]:
        folder = self.folder
        names = [file.relative_to(folder) for file in files_in(folder)] if folder.is_dir() else []
        return [
            Item(name.as_posix(), name.as_posix(), None if label is None else str(label))
            for name, label in zip(names, labels_of(names), strict=True)
        ]

    def whole(self) -> photos.Handwriting:
        """The digits of the sheet or the IDX files that `photos` names."""
        assert self.place
        key = self.settings.state("photos"), self.settings.rows, self.settings.rotate
        if key not in self.seen:
            self.seen[key] = photos.read(self.place, *key[1:])
        return self.seen[key]  # type: ignore[no-any-return]

    def describe(self, item: Item) -> dict[str, Any]:
        if not self.is_loose:
            whole, i = self.whole(), int(item.id)
            pictures = [_small(whole.pictures[i]), address(Image.fromarray(whole.images[i]))]
            return {"pictures": pictures, "actions": ["relabel", "replace", "turn", "remove"]}
        look = self.look(self.folder / item.id)
        actions = ["relabel", "replace", "turn", "remove"] if look["pictures"] else ["remove"]
        if item.label is None and look["pictures"]:
            rows = self.settings.rows or DEFAULT_ROWS
            look = look | {"rows": rows, "sheet": item.name.startswith(SHEET)}
            actions.append("cut")
        return look | {"actions": actions}

    def look(self, path: Path) -> dict[str, Any]:
        """The picture beside its 28x28 form, as far as they can be had."""
        look: dict[str, Any] = {"pictures": []}
        try:
            state = path.stat()
            key = state.st_ino, state.st_size, state.st_mtime_ns, self.settings.rotate
            if key in self.seen and state.st_ino:
                return self.seen[key]  # type: ignore[no-any-return]
            self.seen[key] = look
            picture = open_picture(path, DETAIL, self.settings.rotate)
            look["pictures"].append(_small(picture))
            look["pictures"].append(address(Image.fromarray(photos.convert(picture))))
        except (InputError, FileNotFoundError) as error:
            look["fault"] = getattr(error, "strerror", str(error))
        return look

    def save(self, png: str, label: str, replaces: str | None = None) -> str:
        drawing = Image.open(BytesIO(b64decode(png))).convert("RGB")
        photos.convert(drawing)  # which refuses a blank one
        with self.correcting([replaces] if replaces else []) as (news, old):
            for path in old:
                self.set_aside(path)
            (path,) = self.add([drawing], [label])
        return f"{news}Saved {shown(path)}."

    def upload(self, name: str, data: bytes, replaces: str | None = None) -> str:
        """Keep a photo under its own name, which may give its label."""
        with TemporaryDirectory() as scratch:
            (Path(scratch) / name).write_bytes(data)
            picture = open_picture(Path(scratch) / name, DETAIL, self.settings.rotate)
            if not (sheet := is_sheet(picture)):
                photos.convert(picture)
            for item in self.files():
                if cmp(self.folder / item.id, Path(scratch) / name, shallow=False):
                    raise InputError(f"it is already saved, as {item.name}")
        labels = [item.label for item in self.chosen([replaces])] if replaces else [None]
        with self.correcting([replaces] if replaces else []) as (news, old):
            for path in old:
                self.set_aside(path)
        path = self.folder / (f"_{name}" if name in OUTPUTS else name)  # or it would be skipped
        if sheet or labels[0]:
            path = path.with_stem(SHEET if sheet else next(self.stems(labels[0])))
        self.put(free(path), data)
        return news

    def relabel(self, ids: list[str], label: str) -> str:
        with self.correcting(ids) as (news, paths):
            for path, stem in zip(paths, self.stems(label), strict=False):
                self.move(path, self.folder / f"{stem}{path.suffix}")
        return f"{news}Labelled {label}."

    def remove(self, ids: list[str]) -> str:
        with self.correcting(ids) as (news, paths):
            for path in paths:
                self.set_aside(path)
        return f"{news}Moved to {shown(self.folder / REMOVED)}."

    def turn(self, ids: list[str]) -> str:
        with self.correcting(ids) as (news, paths):
            for path in paths:
                turned = open_picture(path, TURNED_SIDE, 90)
                self.set_aside(path)
                self.put(free(path.with_suffix(".png")), encoded(turned))
        return f"{news}Turned clockwise."

    def cut(self, ids: list[str], rows: str) -> str:
        """Put each digit of a sheet in the sheet's place."""
        with self.correcting(ids[:1]) as (news, (path,)):
            try:
                sheet = photos.read(path, rows, self.settings.rotate)
            except InputError as error:
                found = [line[2:] for line in str(error).splitlines() if line.startswith("- ")]
                cause = "; ".join(found) or str(error).split(". ")[0]  # less the advice on flags
                raise InputError(f"{cause}. Check the rows, or turn the photo upright.") from None
            self.set_aside(path)
            self.add(_single(sheet), sheet.labels)
        return f"{news}Cut the sheet into {len(sheet)} digits. Check each against its label."

    def add(self, pictures: list[Image.Image], labels: Any) -> list[Path]:
        """Save upright pictures so that they are upright again after `rotate`."""
        folder, stems = self.folder, {label: self.stems(label) for label in set(labels)}
        paths = [folder / f"{next(stems[label])}.png" for label in labels]
        for path, picture in zip(paths, pictures, strict=True):
            self.put(path, encoded(picture.rotate(self.settings.rotate, expand=True)))
        return paths

    def stems(self, label: object) -> Iterator[str]:
        """Free names that give this label, whatever else the folder holds."""
        taken = {path.stem.lower() for path in self.folder.glob("*")}
        return (stem for n in count(1) if (stem := f"digit{label}_{n}") not in taken)

    @contextmanager
    def correcting(self, ids: list[str]) -> Iterator[tuple[str, list[Path]]]:
        """Gives any news, and the files with these ids. The other files keep their labels."""
        if ids:
            self.chosen(ids)
        news, paths = "", [self.folder / id for id in ids]
        if not self.is_loose:
            news, digits = self.loosen()
            paths = [digits[int(id)] for id in ids]
        before = {item.id: item.label for item in self.files() if item.id not in ids}
        yield news, paths
        # A name such as 1_7 is read in the light of the others, so it may now read differently.
        while slipped := [i for i in self.files() if before.get(i.id, i.label) != i.label]:
            for item in slipped:
                label, path = before.pop(item.id), self.folder / item.id
                stem = "unlabelled" if label is None else next(self.stems(label))
                self.move(path, free(self.folder / f"{stem}{path.suffix}"))

    def loosen(self) -> tuple[str, list[Path]]:
        """Copy what `photos` names to the shelf's own folder, where each digit can be changed."""
        try:
            whole = self.whole()
        except InputError:
            with suppress(InputError):  # a sheet that is not as described waits for its rows
                assert self.place
                sheet = open_picture(self.place, TURNED_SIDE, self.settings.rotate)
                self.put(free(self.own_folder / f"{SHEET}.png"), encoded(sheet))
            return self.unset(), []
        return self.unset(), self.add(_single(whole), whole.labels)

    def adopt(self) -> str:
        with self.correcting([]) as (news, _):
            return news


def is_sheet(picture: Image.Image) -> bool:
    """Whether the picture has many marks of one height, and none that holds much of its ink."""
    writing = find_ink(resized(np.asarray(picture), GLANCE))[0]
    marks = [mark for mark in find_marks(writing) if mark.pixels(writing).mean() > TRUSTED]
    heights = sorted((mark.height for mark in marks), reverse=True)
    many = len(heights) >= 5 and heights[4] > max(8, 0.6 * heights[2])
    return many and len(marks[0].points) < 0.3 * sum(len(mark.points) for mark in marks)


def _single(digits: photos.Handwriting) -> list[Image.Image]:
    """A picture of each digit that reads alone as it did among the others."""
    pictures = []
    for picture, image in zip(digits.pictures, digits.images, strict=True):
        with suppress(InputError):
            alone = np.pad(photos.convert(picture), 1)  # its centring may differ by a pixel
            if cv2.matchTemplate(alone, image, cv2.TM_CCOEFF_NORMED).max() > 0.85:
                pictures.append(picture)
                continue
        ink = Image.fromarray(image).resize((SIDE // 2, SIDE // 2), Image.Resampling.BICUBIC)
        pictures.append(ImageOps.invert(ink))
    return pictures


def _small(picture: Image.Image) -> str:
    return address(flatten(picture, 160), "JPEG")
