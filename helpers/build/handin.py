"""The zip that a student hands in."""

import io
import json
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from helpers.project import cells
from helpers.project.files import digest
from helpers.project.folder import PACKAGE, SETTINGS_FILE, SHIPPED, locate
from helpers.project.reports import Report
from helpers.project.settings import PATHS, Settings
from helpers.tracking import runs, watch
from helpers.tracking.journal import OWN_DATA
from helpers.tracking.runs import Run

README = """\
How to run this code

You need Python 3.11 to 3.13. In the folder "code":

    python -m pip install -r requirements.txt
    python -m jupyterlab

Open {notebooks} and choose Run > Run All Cells.
The outputs of the run behind {report}.pdf are saved in each notebook, and the
data and settings of that run are in the folder.
"""
OUTPUT = "Running the notebooks writes here the files that were handed in beside the report.\n"
LEFT_OUT = "\nThat run also read these files of the author's, which are not here: {}.\n"
# What ships.
DATA = ("data/README.md", "data/mnist/", "data/uci/", "data/handwriting/", "data/pen-strokes.npz")
PACKED = (".gz", ".npz", ".pdf", ".png")
KEPT_METADATA = ("tags", "jupyter", "cellView", "kernelspec", "language_info")  # not Colab's user


def pack(
    report: Report,
    pdfs: Mapping[str, bytes],
    notebooks: Mapping[str, cells.Notebook],
    done: list[Run],
    settings: Settings,
    out: Path,
) -> bytes | None:
    """The hand-in, or None if the runs' files are no longer on this machine."""
    files = dict(pdfs)
    for run in done:
        for name, wanted in run.hand_in.items():
            places = {runs.path(run.name): f"hand-in/{name}", out / f"{report.name}.zip": name}
            if (data := _kept(places, wanted)) is None:
                return None
            if report.code or not name.startswith(OWN_DATA):
                files[name] = data
    if report.code:
        code = _code(notebooks) | _shipped_data(done) | {"output/README.txt": OUTPUT.encode()}
        code[SETTINGS_FILE] = _settings(settings, files).encode()
        readme = README.format(
            notebooks=", ".join(f"{n}.ipynb" for n in notebooks), report=report.name
        )
        if others := left_out(done, settings):
            readme += LEFT_OUT.format(", ".join(others))
        files |= {"README.txt": readme.encode()} | {f"code/{n}": data for n, data in code.items()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in sorted(files.items()):
            archive.writestr(name, data, zipfile.ZIP_STORED if name.endswith(PACKED) else None)
    return buffer.getvalue()


def package() -> list[Path]:
    """The source files of `helpers`."""
    names = (path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("[!.]*.*")))
    return [PACKAGE / name for name in names if not {"starter", "__pycache__"} & {*name.parts}]


def left_out(done: list[Run], settings: Settings) -> list[str]:
    """The user's files that the notebooks read by themselves. They may be private."""
    named = [path for key in PATHS if isinstance(path := vars(settings)[key], Path)]
    paths = (locate(name).resolve() for name in _read(done) if not _is_shipped(name))
    own = (p for p in paths if p.is_file() and not any(map(p.is_relative_to, named)))
    return [path.name for path in own if not path.name.lower().startswith("newinput")]


def _kept(places: Mapping[Path, str], wanted: str) -> bytes | None:
    """The entry with this digest, from the saved run or from the last hand-in."""
    for path, entry in places.items():
        with watch.unwatched(), suppress(Exception), zipfile.ZipFile(path) as archive:
            if digest(data := archive.read(entry)) == wanted:
                return data
    return None


def _code(notebooks: Mapping[str, cells.Notebook]) -> dict[str, bytes]:
    from helpers.build.needs import requirements

    clean = {f"{name}.ipynb": _clean(notebook) for name, notebook in notebooks.items()}
    code = (c for n in clean.values() for c in n["cells"] if c["cell_type"] == "code")
    with watch.unwatched():
        needed = requirements(cells.text(cell["source"]) for cell in code)
    files = {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in package()}
    files |= {name: json.dumps(notebook, indent=1).encode() for name, notebook in clean.items()}
    return files | {"requirements.txt": "\n".join([*needed, ""]).encode()}


def _clean(notebook: cells.Notebook) -> cells.Notebook:
    """The cells that made the report, without those that set up the author's machine."""

    def bare(node: cells.Cell) -> cells.Cell:
        return node | {
            "metadata": {k: v for k, v in node["metadata"].items() if k in KEPT_METADATA}
        }

    kept = [bare(cell) for cell in cells.before_end(notebook) if "install" not in cells.tags(cell)]
    return bare(notebook) | {"cells": kept}


def _shipped_data(done: list[Run]) -> dict[str, bytes]:
    names = (name for name in ("data/README.md", *_read(done)) if _is_shipped(name))
    return {name: locate(name).read_bytes() for name in names}


def _settings(settings: Settings, files: Mapping[str, bytes]) -> str:
    values = {
        key: getattr(settings, key) for key in ("author", "affiliation", "student_id", "seed")
    }
    for key in PATHS:
        if any(name.startswith(f"{OWN_DATA}/{key}/") for name in files):
            values[key] = f"{OWN_DATA}/{key}".removeprefix("code/")
    return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in values.items())


def _read(done: list[Run]) -> list[str]:
    keys = {key for run in done for key in run.inputs if key.startswith("file:")}
    return sorted(key.removeprefix("file:") for key in keys)


def _is_shipped(name: str) -> bool:
    return name.startswith(DATA) and (SHIPPED / name).is_file()
