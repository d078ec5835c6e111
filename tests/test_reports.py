"""The whole product, as installed from a wheel: every notebook and report, in a quick build."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import rehearse
from making import COMMAND, pages, pdf_text

from helpers.data import mnist
from helpers.project import cells
from helpers.project.reports import STOCK
from helpers.project.words import shown
from helpers.tracking import stamps

REPO = Path(__file__).resolve().parents[1]
NOTEBOOKS = sorted((REPO / "notebooks").glob("*.ipynb"))
GRIDS = "".join(
    ",".join([*bits.replace(" ", ""), label]) + "\n"
    for bits, label in [
        ("01110 00010 01110 01000 01111", "two"),
        ("11110 00010 01110 01000 01110", "two"),
        ("01111 01000 01110 00010 01110", "five"),
        ("01110 01010 01110 00010 11110", "five"),
    ]
)
# With all its exercises done, what each notebook's part of the report must say, and must not.
AFTER_EXERCISES = {
    "01": (["K = 20"], ["With $K = 10$"]),
    "02": (["Nearest neighbours", "n_neighbors ="], ["all four"]),
    "03": (["We use 4 directions", "196 features"], ["588", "Where the constants come from"]),
    "04": (["same 100 images", "100 images, $P_1$"], ["same 50 images"]),
    "05": (["the furthest 2%"], ["the furthest 10%"]),
    "06": (["Telling 4 from 9", "4 v 9"], ["5 v 6", "Telling 5 from 6", "lower bowl of a 5"]),
    "07": (
        ["652 zeros of attributes 2, 3, 4, 5, 6 and 8", "Linear discriminant + stretched"],
        ["attributes 3, 4, 6 and 8"],
    ),
    "08": (["1, 3 and 12 hidden layers", "Going from 1 to 12"], ["1, 2 and 4 hidden"]),
    "09": ([r"also includes k\-NN", "5 learners against EM alone"], ["4 learners against"]),
}


def listing(folder):
    return {p: p.stat().st_mtime for p in folder.rglob("*.*") if "__pycache__" not in p.parts}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The drafts of a new working folder, outside the checkout."""
    top = tmp_path_factory.mktemp("installed")
    site, work = top / "site-packages", top / "my work é"
    wheel = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", top]
    subprocess.run(wheel, cwd=REPO, check=True)
    zipfile.ZipFile(next(top.glob("*.whl"))).extractall(site)
    installed, environment = listing(site), os.environ | {"PYTHONPATH": str(site)}

    subprocess.run([*COMMAND, "new", work], cwd=top, env=environment, check=True)
    (work / "coursework.toml").write_text('author = "Zoë #1"\nstudent_id = "zo/1"', "utf-8")
    (work / "grids").mkdir()
    (work / "grids/zo-TrainingData.csv").write_text(GRIDS)
    (work / "grids/card.png").write_bytes(b"private")

    def build(*flags):
        command = [*COMMAND, "build", "--quick", "--grids", "grids", *flags]
        done = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)
        assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    first = build()
    assert "card.png" in first and "photos: your own digits" in first and "author:" not in first
    second = build()
    assert second.count("is up to date") == 5 and "cells" not in second, second
    assert listing(site) == installed
    return work / "reports" / "draft"


def hand_in(built, report):
    return zipfile.ZipFile(built / f"{report}.zip")


@pytest.mark.parametrize("report", [*STOCK, "uci-slides"])
def test_each_report_is_a_marked_draft_by_its_author(built, report):
    text = pages(built / f"{report}.pdf")
    assert all("DRAFT" in page for page in text) and "Zoë #1" in text[0]
    assert not re.search(r"(?<!np\.)\bnan\b|np\.(float|int)\d+\(|\*\*\w+\*\*|\]\(#", " ".join(text))


def test_a_quick_build_writes_only_drafts(built):
    assert os.listdir(built.parent) == ["draft"] and not (built.parents[1] / "figures").exists()


def test_the_mnist_paper_answers_six_assignments_and_has_the_undisputed_fom_in_the_title(built):
    results = json.loads((built / "results.json").read_text())
    text = pdf_text(built / "mnist.pdf")
    assert f"FOM {results['fom.best']:.4f}:" in text[:200]
    assert results["fom.best"] == results["fom.random"]
    assert all(f"Assignment {number}:" in text for number in range(1, 7))
    assert "not the author’s own" in text


def test_hand_ins_hold_what_the_briefs_ask_for(built, tmp_path):
    def beside_code(report):
        return {name for name in hand_in(built, report).namelist() if not name.startswith("code/")}

    digits = {"handwriting/images-idx3-ubyte", "handwriting/labels-idx1-ubyte"}
    assert beside_code("mnist") == {"mnist.pdf", "README.txt"} | digits
    assert {Path(name).suffix for name in beside_code("fisher-logistic")} == {".pdf", ".py"}
    assert beside_code("naive-bayes") == {"naive-bayes.pdf", "README.txt"}
    assert beside_code("hopfield") == {"hopfield.pdf", "README.txt", "zo_1-TrainingData.csv"}
    assert beside_code("uci") == {"uci.pdf", "uci-slides.pdf"}
    images = hand_in(built, "mnist").extract("handwriting/images-idx3-ubyte", tmp_path)
    assert mnist.read_idx(Path(images)).shape == (50, 28, 28)
    assert len(pages(built / "naive-bayes.pdf")) == 5 and len(pages(built / "uci.pdf")) in (3, 4)
    own_figures = [
        pdf_text(built / f"{name}.pdf").count("The banana set") for name in ("uci", "uci-slides")
    ]
    assert own_figures == [0, 3]


def test_handed_in_code_reproduces_its_report_and_needs_nothing_else(built, tmp_path):
    archive = hand_in(built, "hopfield")
    archive.extractall(tmp_path)
    assert not any("card" in name for name in archive.namelist())
    code = tmp_path / "code"
    assert not re.search("tensorflow|typst|opencv", (code / "requirements.txt").read_text())

    def words(path):
        return [paper.get("text") for *_, paper in shown(cells.read(path))]

    (notebook,) = code.glob("*.ipynb")
    run = [sys.executable, "-m", "nbconvert", "--execute", "--to", "notebook", "--output", "again"]
    environment = os.environ | {"COURSEWORK_FLAGS": '{"quick": true}', "PYTHONPATH": str(code)}
    subprocess.run([*run, notebook], cwd=code, env=environment, check=True)
    assert words(code / "again.ipynb") == words(notebook)
    written = (code / "output/zo_1-TrainingData.csv").read_bytes()
    assert written == archive.read("zo_1-TrainingData.csv")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_exercises_run_and_leave_the_words_true_and_any_cell_can_run_again(built, path):
    assert all(rehearse.exercises(cells.read(path)))  # each has its code
    environment = os.environ | {"PYTHONPATH": str(built.parents[2] / "site-packages")}
    command = [sys.executable, rehearse.__file__, path.stem]
    done = subprocess.run(command, cwd=built, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    text = " ".join(done.stdout.decode().split())
    present, absent = AFTER_EXERCISES[path.stem[:2]]
    assert [words for words in present if words not in text] == []
    assert [words for words in absent if words in text] == []


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_all_words_are_templates_and_are_folded(path):
    for cell in cells.code_cells(cells.read(path)):
        code = cells.text(cell["source"])
        assert not re.search(r"""(say|slide|front)\(\s*(?!r?["']|listing)\S""", code), code
        if re.search(r"\bsay\(", code):
            assert cell["metadata"]["jupyter"]["source_hidden"] and cell["metadata"]["cellView"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_committed_notebooks_are_up_to_date_and_clean(path):
    notebook = cells.read(path)
    run = stamps.held(path.stem, notebook)
    assert run and not run.outdated(notebook, stamps.recall) and not run.doubt
    assert not re.search(r'"(file|listing):(/|\.\.)', stamps.path(path.stem).read_text())
    assert notebook["cells"][1]["source"] == cells.read(NOTEBOOKS[0])["cells"][1]["source"]
    debris = r'"stderr"|jupyter\.widget|"widgets"|site-packages|[ "(]/(home|Users|tmp|root)/'
    assert not re.search(debris, path.read_text("utf-8"))


@pytest.mark.parametrize("to", ["paper", "html"])
def test_nbconvert_exports_each_notebook(tmp_path, to):
    export = [sys.executable, "-m", "nbconvert", "--to", to, "--output-dir", tmp_path, *NOTEBOOKS]
    subprocess.run(export, check=True)
    assert sorted(path.stem for path in tmp_path.iterdir()) == [path.stem for path in NOTEBOOKS]
