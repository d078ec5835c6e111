"""Sees what code reads while it runs. Each input is kept as `kind:name -> digest`."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from helpers.project.folder import PACKAGE, SHIPPED, root
from helpers.tracking import doubt, inputs

SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/")
LISTING = ("os.listdir", "os.scandir", "pathlib.Path.glob", "pathlib.Path.rglob")
TEMPORARY = ("tempfile.mkdtemp", "tempfile.mkstemp")
EVENTS = {"open", "exec", "socket.connect", "sqlite3.connect", *LISTING, *TEMPORARY}


@dataclass(eq=False)
class Seen:
    inputs: dict[str, str] = field(default_factory=dict)
    doubts: set[str] = field(default_factory=set)  # how it may have read more than this
    made: set[str] = field(default_factory=set)  # files that it wrote, and so are no input


_watches: list[Seen] = []
_thread = threading.local()
watched_workers: set[int | None] = set()  # processes that report what they read


def begin() -> Seen:
    _install()
    _watches.append(Seen())
    return _watches[-1]


def end(seen: Seen) -> None:
    _watches.remove(seen)
    if {worker.pid for worker in multiprocessing.active_children()} - watched_workers:
        seen.doubts.add("worker processes")


@contextmanager
def watching() -> Iterator[Seen]:
    seen = begin()
    try:
        yield seen
    finally:
        end(seen)


@contextmanager
def unwatched() -> Iterator[None]:
    """For the project's own bookkeeping, in this thread."""
    before, _thread.off = getattr(_thread, "off", False), True
    try:
        yield
    finally:
        _thread.off = before


def note(key: str, state: str | None = None) -> None:
    """Count something as an input, in the state in which it was first met."""
    place = Path(key.partition(":")[2])
    places = {path.as_posix() for path in (place, *place.parents)}
    for seen in _watches:
        if key not in seen.inputs and not places & seen.made:
            with unwatched():
                seen.inputs[key] = state = state or inputs.state(key)


def adopt(other: Seen) -> None:
    """Count what a worker, or the first call of a saved function, read."""
    for key, state in other.inputs.items():
        note(key, state)
    for seen in _watches:
        seen.doubts |= other.doubts


@cache
def _install() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in EVENTS and _watches and not getattr(_thread, "off", False):
            with unwatched():
                try:
                    _saw(event, *arguments)
                except OSError as error:  # the watch must not break what it watches
                    adopt(Seen(doubts={f"a file that could not be checked ({error.strerror})"}))

    sys.addaudithook(hook)


def _saw(event: str, subject: Any, *details: Any) -> None:
    if event == "exec":
        file = subject.co_filename if isinstance(subject, CodeType) else "<"
        if not file.startswith("<") and (name := _name(file)):  # a cell, or a module of the user's
            if os.path.isfile(file):
                note(f"file:{name}")
            adopt(Seen(doubts=set(doubt.of_code(subject))))
    elif event.endswith("connect"):
        if _for_the_user():
            adopt(Seen(doubts={event.split(".")[0]}))
    elif not isinstance(subject, int) and (name := _name(os.fsdecode(subject or "."))):
        flags = details[1] if event == "open" else 0
        if event in TEMPORARY or flags & (os.O_TRUNC | os.O_EXCL):
            for seen in _watches:
                seen.made.add(name)
        elif not flags & os.O_WRONLY and _for_the_user():
            note(f"{'listing' if event in LISTING or os.path.isdir(subject) else 'file'}:{name}")


def _name(file: str) -> str | None:
    """A path from the working folder; None for a file of Python's, the system's or our own."""
    path = Path(os.path.abspath(file))
    if path.is_relative_to(SHIPPED / "data"):
        name = path.relative_to(SHIPPED)
        if root() == SHIPPED or not (root() / name).exists():
            return name.as_posix()
    elif path.is_relative_to(PACKAGE) or doubt.in_library(str(path)) or file.startswith(SYSTEM):
        return None
    with suppress(ValueError):  # on another drive
        path = Path(os.path.relpath(path, root()))
    return path.as_posix()


def _for_the_user() -> bool:
    """Whether the user's code or ours is behind this, and not an import, Numba or the kernel."""
    frame: Any = sys._getframe()
    while frame := frame.f_back:
        module = frame.f_globals.get("__name__") or ""
        if module.startswith(("importlib", "numba")):
            return False
        theirs = doubt.in_library(frame.f_code.co_filename) and not module.startswith("helpers")
        if not theirs and module != __name__ and frame.f_code.co_filename != "<string>":
            return True
    return False
