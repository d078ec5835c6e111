"""Where things are: the user's working folder, and what ships with the package."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from helpers.project.errors import InputError, nearest
from helpers.project.files import portable

SETTINGS_FILE = "coursework.toml"
STAMPS = "notebooks/.stamps"
PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the notebooks and data inside the package; a checkout has them beside it.
SHIPPED = PACKAGE / "starter" if (PACKAGE / "starter").is_dir() else PACKAGE.parent
IGNORED = ".cache/\n.venv/\n.ipynb_checkpoints/\n__pycache__/\nreports/*.zip\nreports/draft/\n"
# What a build tells its kernels: its id, its folder, the notebooks that are running, and --force.
BUILD, FOLDER, RUNNING, FORCE = (f"COURSEWORK_{k}" for k in ("BUILD", "FOLDER", "RUNNING", "FORCE"))

_here: ContextVar[Path | None] = ContextVar("here", default=None)


def root(start: Path | None = None) -> Path:
    """The working folder: the nearest one that has a settings file, else the current one."""
    here = Path(start or _here.get() or os.environ.get(FOLDER, ".")).resolve()
    found = next((p for p in (here, *here.parents) if (p / SETTINGS_FILE).is_file()), None)
    return found or (here.parent if here.name == "notebooks" else here)


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Look for the working folder from here, and not from the current directory."""
    before = _here.set(folder)
    try:
        yield
    finally:
        _here.reset(before)


def building() -> bool:
    """Whether a build is running this notebook, so that nobody is watching."""
    return BUILD in os.environ


def locate(name: str) -> Path:
    """A file in the working folder. Shipped data, and nothing else, stands in if it is absent."""
    own, shipped = root() / name, SHIPPED / name
    return shipped if name.startswith("data/") and shipped.exists() and not own.exists() else own


def data_path(name: str) -> Path:
    return locate(f"data/{name}")


def figure_path(notebook: str, label: str) -> Path:
    name = portable(label.removeprefix("fig-"))
    return root() / "figures" / notebook / f"{name}.pdf"


def notebook_path(name: str) -> Path:
    """The user's notebook. In a hand-in it lies at the top of the folder."""
    folder, file = root() / "notebooks", f"{name}.ipynb"
    if not folder.exists() and not (root() / file).exists():
        furnish(root())  # for a notebook that came alone, as on Colab
    for path in (folder / file, root() / file):
        if path.is_file():
            return path
    others = [p for p in folder.glob("*.ipynb") if not (SHIPPED / "notebooks" / p.name).exists()]
    others = others or list(folder.glob("*.ipynb"))
    renamed = (p.name for p in others if f'start(\\"{name}\\")'.encode() in p.read_bytes())
    likely = next(renamed, None) or nearest(file, (path.name for path in others))
    raise InputError(f"notebooks/{file} is missing." + f" Is it now {likely}?" * bool(likely))


def furnish(folder: Path) -> None:
    """Give a folder the settings file and the notebooks, if it has none."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / SETTINGS_FILE).exists():
        # In a checkout the shipped file is somebody's own, so none of its lines is left on.
        template = (SHIPPED / SETTINGS_FILE).read_bytes()
        (folder / SETTINGS_FILE).write_bytes(re.sub(rb"(?m)^(?=[^#\r\n])", b"# ", template))
    if not (folder / "notebooks").exists():
        for pattern in ("notebooks/*.ipynb", "notebooks/*.bib", f"{STAMPS}/*.json"):
            for path in SHIPPED.glob(pattern):
                if not (folder / path.name).exists():
                    copy = folder / path.relative_to(SHIPPED)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, copy)


def create(folder: Path) -> None:
    """Make a fresh working folder."""
    if folder.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder} is already in use. Name a new or empty folder.")
    furnish(folder)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text(IGNORED + "my-digits/\nmy-grids/\n")
