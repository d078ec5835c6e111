"""What the user has saved for a report, and the way to change it without losing anything.

Every change is a list of moves. A new file comes from the folder `.removed` and an old one goes
there, so undoing is moving back, and no file is ever deleted or overwritten.
"""

import re
import shutil
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from helpers.project import settings
from helpers.project.errors import InputError
from helpers.project.files import portable, read_text, write_atomically
from helpers.project.folder import SETTINGS_FILE, root

REMOVED = ".removed"
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # not files, on Windows
Moves = list[tuple[Path, Path]]


class Item(NamedTuple):
    id: str
    name: str
    label: str | None


class Shelf(ABC):
    """Each action returns a sentence that says what it did, or raises an InputError."""

    keys: tuple[str, ...]  # its settings; the first names its place
    labels: tuple[str, ...]
    without: str  # what the report uses while the shelf is empty

    def __init__(self) -> None:
        self.history: list[tuple[str, Moves]] = []
        self.moves: Moves = []
        self.settings = settings.load()

    @property
    @abstractmethod
    def folder(self) -> Path:
        """Where new things go."""

    @abstractmethod
    def items(self) -> list[Item]:
        """What the report would read now."""

    @abstractmethod
    def describe(self, item: Item) -> dict[str, Any]:
        """Its `pictures`, any `fault`, and the `actions` that it allows."""

    @property
    def place(self) -> Path | None:
        return getattr(self.settings, self.keys[0])  # type: ignore[no-any-return]

    @property
    def own_folder(self) -> Path:
        return root() / settings.COLLECTED[self.keys[0]]

    def chosen(self, ids: list[str]) -> list[Item]:
        items = {item.id: item for item in self.items()}
        if not set(ids) <= set(items):
            raise InputError("That has changed in the meantime. Choose it again.")
        return [items[id] for id in ids]

    @contextmanager
    def change(self, step: str) -> Iterator[None]:
        """Makes all of its moves or none. Successive changes of one `step` are undone together."""
        self.settings, self.moves = settings.load(), []
        try:
            yield
        except BaseException:
            _move_back(self.moves)
            raise
        finally:
            self.settings = settings.load()
        if self.moves:
            same = self.history and self.history[-1][0] == step
            self.history.append((step, (self.history.pop()[1] if same else []) + self.moves))

    def undo(self) -> str:
        if not self.history:
            raise InputError("There is nothing to undo.")
        _move_back(self.history.pop()[1])
        return "Undone."

    def move(self, source: Path, target: Path) -> None:
        _move(source, target)
        self.moves.append((source, target))

    def set_aside(self, path: Path) -> None:
        self.move(path, free(self.folder / REMOVED / path.name))

    def put(self, path: Path, data: bytes) -> None:
        new = free(self.folder / REMOVED / path.name)
        write_atomically(new, data)
        if path.exists():
            self.set_aside(path)
        self.move(new, path)

    def unset(self) -> str:
        """Comment out its settings, so that the report reads the shelf's own folder."""
        path = root() / SETTINGS_FILE
        line = rf"(?im)^(?=[^\w#\n]*({'|'.join(self.keys)})\W*=)"
        if path.is_file():
            self.put(path, re.sub(line, "# ", read_text(path)).encode())
        self.settings = settings.load()
        return f"The report now reads {shown(self.own_folder)}, and {SETTINGS_FILE} says so. "


def _move(source: Path, target: Path) -> None:
    if target.exists():
        raise InputError(f"{shown(target)} is in the way, so {shown(source)} stays where it is.")
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


def _move_back(moves: Moves) -> None:
    for source, target in reversed(moves):
        _move(target, source)


def free(path: Path) -> Path:
    """The path, or else `name (2)`, `name (3)` and so on."""
    copies = (path.with_stem(f"{path.stem} ({n})") for n in count(2))
    return next(path for path in chain([path], copies) if not path.exists())


def file_name(name: str) -> str:
    """The last part of an uploaded file's name, as it can stand on any system."""
    name = portable(re.split(r"[/\\]", name)[-1]).strip(". ")
    return f"_{name}" if DEVICES.match(name) or not name else name


def shown(path: Path) -> str:
    """A path that gives no home folder away, since outputs are saved with the notebook."""
    return path.relative_to(root()).as_posix() if path.is_relative_to(root()) else path.name


def encoded(picture: Image.Image, form: str = "PNG") -> bytes:
    file = BytesIO()
    picture.save(file, form)
    return file.getvalue()


def address(picture: Image.Image, form: str = "PNG") -> str:
    """The picture as a page can show it."""
    return f"data:image/{form.lower()};base64,{b64encode(encoded(picture, form)).decode()}"
