"""Reading, writing and comparing files."""

import hashlib
import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_path

from helpers.project.errors import InputError

# What editors and spreadsheets write. Allowing every code page makes short files a lottery.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


def read_text(path: Path) -> str:
    """The text of a file as an editor or a spreadsheet saved it."""
    text = from_path(path, cp_isolation=ENCODINGS, threshold=1.0).best()
    if text is None:
        raise InputError(f"{path.name} is not text that can be read. Save it as UTF-8.")
    return str(text)


def portable(name: str) -> str:
    """The text as it can stand in a file's name on any system."""
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_together(files: Mapping[Path, bytes]) -> None:
    """Replace all of the files that differ or, if one cannot be written, none."""
    with ExitStack() as written:
        for path, data in files.items():
            if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
                continue
            if path.exists():
                path.open("r+b").close()  # fails on Windows if a viewer holds it
            file = written.enter_context(replacing(path))
            file.write(data)
            file.flush()


def write_atomically(path: Path, data: bytes) -> None:
    write_together({path: data})


def digest(data: bytes | str) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()[:16]


def digest_path(path: Path) -> str:
    """Changes when a file's content does, or any name or content within a folder."""
    if path.is_dir():
        inside = sorted(p for p in path.iterdir() if not p.name.startswith("."))
        return digest(repr([(p.name, digest_path(p)) for p in inside]))
    if not path.is_file():
        return "absent"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
