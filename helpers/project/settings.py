"""What is the user's own: `coursework.toml`, with a build's flags laid over it."""

import json
import os
import re
import tomllib
import unicodedata
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from helpers.project.errors import InputError, suggestion
from helpers.project.files import digest, digest_path, portable, read_text
from helpers.project.folder import SETTINGS_FILE, root

FLAGS = "COURSEWORK_FLAGS"  # carries a build's flags, as JSON, to the notebooks that it runs
PICTURES = (".jpg", ".jpeg", ".png", ".heic", ".heif", ".webp", ".tif", ".tiff", ".bmp", ".gif")
PATHS = ("photos", "grids", "kaggle", "leaderboard")
COLLECTED = {"photos": "my-digits", "grids": "my-grids"}  # where the widgets save


@dataclass(frozen=True)
class Settings:
    author: str = ""
    affiliation: str = ""
    student_id: str = ""
    paper: str = "letter"
    seed: int = 0
    photos: Path | None = None
    rows: str | None = None
    rotate: int = 0
    kaggle: Path | None = None
    leaderboard: Path | None = None
    grids: Path | None = None
    table: str | Path = "heart-cleveland"
    label: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    quick: bool = False

    def __getattribute__(self, key: str) -> Any:
        """A wrong path stops only the reports that read it. An unset one is what is saved now."""
        if isinstance(value := super().__getattribute__(key), InputError):
            raise value
        return _collected(root()).get(key) if value is None and key in COLLECTED else value

    @property
    def file_id(self) -> str:
        """The student id, as it can stand in a file name on any system."""
        return portable(self.student_id).strip(". ") or "student"

    def state(self, key: str) -> str:
        """Changes when a setting does, or the files that it names. Gives no path away."""
        value = getattr(self, key)
        if not isinstance(value, Path):
            return digest(repr(value))
        # Of a folder, which may be the working folder itself, only the kinds of file that count.
        files = sorted(value.iterdir()) if value.is_dir() else [value]
        if key in ("grids", "kaggle"):
            files += [] if value.is_dir() else sorted(value.parent.glob("[Nn][Ee][Ww]*"))
            files = [f for f in files if f == value or f.suffix.lower() in (".csv", *PICTURES)]
        found = [(path.name, digest_path(path)) for path in files if path.name[0] != "."]
        return digest(repr(found))


KEYS = [field.name for field in fields(Settings) if field.name != "quick"]


def load(folder: Path | None = None) -> Settings:
    """The settings of a working folder, checked."""
    folder = folder or root()
    flags = json.loads(os.environ.get(FLAGS, "{}"))
    quick = flags.pop("quick", False)
    written = {key: value for key, value in read(folder).items() if key != "reports"}
    # What describes one table or one set of photos does not carry over to another.
    for key, details in {"table": ("label", "drop", "keep"), "photos": ("rows", "rotate")}.items():
        if key in flags and key in written and _differ(flags[key], written[key], folder):
            written = {k: value for k, value in written.items() if k not in details}
    given = {key: value for key, value in (written | flags).items() if value != ""}
    checked = {key: _checked(key, value, folder) for key, value in given.items()}
    return Settings(quick=quick, **_collected(folder) | checked)


def read(folder: Path) -> dict[str, Any]:
    """What the settings file says, with its keys checked but not its values."""
    path = folder / SETTINGS_FILE
    lines = read_text(path).splitlines() if path.is_file() else []
    try:  # text pasted from a web page has no-break spaces
        written = tomllib.loads("\n".join(lines).replace("\xa0", " "))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{SETTINGS_FILE}: {error}. Put text in straight quotes, as in author = "Ada", '
            "and text with backslashes in single ones, as in photos = 'C:\\digits'."
        ) from None
    settings = {}
    for spelling, value in written.items():
        key = key_of(spelling)
        if key not in (*KEYS, "reports"):
            hint = suggestion(key, (*KEYS, "reports")) or f" The settings are {', '.join(KEYS)}."
            raise InputError(f"{SETTINGS_FILE}: there is no setting '{spelling}'.{hint}")
        if key in settings:
            raise InputError(f"{SETTINGS_FILE}: '{key}' is set twice.")
        settings[key] = value
    return settings


def key_of(spelling: str) -> str:
    return re.sub(r"[- ]", "_", spelling.strip().lower())


def _collected(folder: Path) -> dict[str, Any]:
    return {key: folder / name for key, name in COLLECTED.items() if _holds_a_file(folder / name)}


def _holds_a_file(folder: Path) -> bool:
    inside = folder.glob("[!.]*") if folder.is_dir() else ()
    return any(p.suffix not in (".db", ".ini") and p.is_file() or _holds_a_file(p) for p in inside)


def _differ(one: Any, other: Any, folder: Path) -> bool:
    return (folder / str(one)).resolve() != (folder / str(other)).resolve()


def _checked(key: str, value: Any, folder: Path) -> Any:
    if key in ("drop", "keep"):
        return tuple(str(column) for column in (value if isinstance(value, list) else [value]))
    if key == "rows" and isinstance(value, list):
        return "/".join(map(str, value))
    if type(value) not in (str, int):
        raise InputError(f"{key} takes one value, in quotes unless a whole number, not {value}.")
    text = str(value).strip()
    if key == "seed":
        if not text.isdecimal() or int(text) >= 2**31:
            raise InputError(f"seed is a whole number from 0 to {2**31 - 1}, not '{text}'.")
        return int(text)
    if key == "paper":
        if text.lower() not in ("letter", "a4"):
            raise InputError(f"paper is letter or a4, not '{text}'.")
        return text.lower()
    if key == "rotate":
        if not re.fullmatch(r"-?\d+", text) or int(text) % 90:
            raise InputError(f"rotate is 0, 90, 180 or 270, not '{text}'.")
        return int(text) % 360
    if key in PATHS or key == "table" and (re.search(r"[./\\]", text) or (folder / text).is_file()):
        return _existing(key, text, folder)
    return unicodedata.normalize("NFC", text)


def _existing(key: str, text: str, folder: Path) -> Path | InputError:
    path = folder / Path(text).expanduser()
    if not path.exists():  # as typed on Windows?
        path = folder / Path(text.replace("\\", "/")).expanduser()
    if path.exists():
        return path.resolve()
    wrong = next(p for p in (path, *path.parents) if p.parent.is_dir())
    hint = suggestion(wrong.name, (p.name for p in wrong.parent.iterdir()))
    return InputError(f"{key}: there is no '{wrong.name}' in {wrong.parent}.{hint}")
