"""Typesetting: numbering, references, users' text, and the errors that say where."""

import base64
import io
import random
import re
import subprocess
import sys

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from making import pages, pdf_text, within_margins, write_notebook
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from pypdf import PdfReader

from helpers import show
from helpers.paper import typeset
from helpers.project.errors import InputError
from helpers.project.settings import Settings

AWKWARD = ["# $ @ _ * < \\", "- 1. = é", "<b>x</b> &amp;", "#panic() $x$ @ref", "a--b 'c' \"d\""]
AWKWARD += ["[a](#b) `c` ~ //d", "\\textbf{x} /* y", "1) z", '#linked(0, "x")']


@pytest.fixture
def paper(folder, monkeypatch):
    """Sets Markdown strings, and the outputs of functions, as the cells of a notebook."""
    outputs = []

    def display(data, metadata, raw):
        outputs.append(new_output("display_data", data, metadata=metadata))

    def notebook(parts):
        cells = []
        for part in parts:
            if callable(part):
                outputs.clear()
                part()
            cells.append(
                new_code_cell("x", outputs=outputs[:])
                if callable(part)
                else new_markdown_cell(part)
            )
        return new_notebook(cells=cells)

    def typeset_parts(*parts, second=None, limit=None, whole=False, strict=True, **own):
        parts += (lambda: display({"text/plain": ""}, {"paper": {"kind": "start"}}, True),)
        notebooks = {"one": notebook(parts)} | ({"two": notebook(second)} if second else {})
        pdf = typeset.paper(notebooks, folder / "notebooks", Settings(**own), limit, strict=strict)
        return pdf if whole else pdf.data

    monkeypatch.setattr("helpers.show.text.display", display)
    return typeset_parts


def figure(label, width=show.COLUMN, height=1):
    return lambda: show.figure(plt.subplots(figsize=(width, height))[0], label, f"Of {label}.")


def table(label, cells):
    return lambda: show.table(pd.DataFrame(cells), label, f"Of {label}.", index=False)


def test_notebooks_join_as_one_numbered_paper(paper, folder):
    (folder / "notebooks/a.bib").write_text("@book{k, author={Doe, J.}, title={Tome}, year={2000}}")
    first = "## First\nSee [f](two.ipynb#fig-b), [s](two.ipynb), [e](#eq-a), [Doe](a.bib#k)."
    pdf = paper(
        "# Dropped",
        first + '\n\n<a id="eq-a"></a>\n$$a \\odot b \\cap c$$',
        figure("a"),
        second=[
            "## Second\nAs in [nine](nine.ipynb).",
            figure("b"),
            lambda: show.front("T", "Ab."),
        ],
    )
    text = pdf_text(pdf)
    assert text.startswith("T Abstract. Ab.") and "Dropped" not in text
    assert "See Figure 2, Section 2, Equation (1), [1]." in text and "As in nine." in text
    assert "Figure 2: Of b." in text and "J. Doe, Tome" in text and "⊙" in text and "∩" in text
    assert not PdfReader(io.BytesIO(pdf)).pages[0].images  # the figures are vectors


@pytest.mark.parametrize("seed", range(68, 76))
def test_the_layout_settles_wherever_sections_end(paper, seed):
    rng, parts = random.Random(seed), []
    for section in range(10):
        labels = [f"s{section}n{i}" for i in range(rng.randrange(4))]
        parts.append(f"## Section {section}\n" + "".join(f"[It](#tab-{x}). " for x in labels))
        parts += [table(label, {"x": range(rng.randrange(4, 16))}) for label in labels]
        parts.append("Some words that fill more than one line of a column. " * rng.randrange(1, 15))
    assert paper(*parts, whole=True).warnings == ()


def test_floats_are_numbered_as_they_are_first_cited(paper):
    made = [table(name, {name: [1]}) for name in "abc"]
    text = pdf_text(paper("## One", *made, "First [c](#tab-c).\n\nThen [a](#tab-a), [b](#tab-b)."))
    assert "First Table 1." in text and "Then Table 2, Table 3." in text
    assert re.findall(r"Table \d: Of (.)", text) == ["c", "a", "b"]


@pytest.mark.parametrize("words", [20, 330, 450, 700, 950, 1100])
def test_a_float_stays_in_its_section(paper, folder, words):
    (folder / "notebooks/a.bib").write_text("@book{k, author={Doe, J.}, title={Tome}, year={2000}}")
    parts = []
    for name in "abc":
        prose = ["word " * 10] * (words // 10) + [f"See [it](#fig-{name}) and [Doe](a.bib#k)."]
        parts += [f"## Part {name}", "\n\n".join(prose), figure(name, height=2.5)]
    met = re.findall(r"Part \w|Of \w|References", pdf_text(paper(*parts)))
    assert met == ["Part a", "Of a", "Part b", "Of b", "Part c", "Of c", "References"]


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_prints_as_typed(paper, text):
    def parts():
        show.front(text, "")
        show.say(show.plain(text))
        show.table(pd.DataFrame({text: [text]}), "t", show.plain(text), index=False)

    printed = pdf_text(paper(parts, author=text))
    assert printed.replace(" ", "").count(text.replace(" ", "")) == 6, printed


def test_a_number_that_wraps_to_the_next_line_starts_no_list(paper):
    wrapped, whole = (paper(f"It reads all{gap}50. Good.\n1. One\n2. Two") for gap in "\n ")
    assert wrapped == whole and "2. Two" in pdf_text(whole)


def test_no_author_is_made_up(paper):
    assert pdf_text(paper("# Title\nText.")) == "Title Text. 1"


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("See [it](#fig-none).", "nothing is labelled '#fig-none'"),
        ("As [he](references.bib#nobody) says.", "no .bib file .* 'nobody'"),
        ("$\\nosuchmacro{x}$", "cannot read the formula"),
        ("Hello \U00017000", r"no font has '.' \(U\+17000\)"),
        (lambda: (figure("a")(), figure("a")()), "the label 'fig-a' is used twice"),
    ],
)
def test_errors_say_where(paper, part, message):
    with pytest.raises(InputError, match=f"^one, cell 2: {message}"):
        paper("# Title", part)


def test_a_character_that_no_font_has_is_never_dropped(paper):
    with pytest.raises(InputError, match="author's line: no font has"):
        paper("Text.", author="\U00017000")
    with pytest.raises(InputError, match="Figure 'f': Glyph"):
        paper(lambda: show.figure(plt.figure().suptitle("王").figure, "f", ""))


def test_what_is_too_wide_for_a_column_is_fitted(paper):
    terms = " + ".join(f"{n}x" for n in range(100, 140))
    wide = table("big", {i: [f"unbreakable{i}"] for i in range(20)})
    log = "```\n" + "  ".join(["column"] * 14) + "\n```"
    pdf = paper(f"$${terms}$$", f"$$\\frac{{{terms}}}{{2}}$$", wide, log)
    text = pdf_text(pdf)
    assert text.count("139") == 2 and "unbreakable19" in text and "Of big." in text
    assert within_margins(pdf)
    assert "Of big." in pages(paper(figure("big", 9, 12)))[-1]


def test_a_broken_reference_is_a_warning_unless_strict(paper):
    pdf = paper("See [the plot](#fig-none).", strict=False, whole=True)
    assert "See the plot." in pdf_text(pdf.data)
    assert pdf.warnings == ("one, cell 1: nothing is labelled '#fig-none'. Mend the link.",)


def test_a_paper_over_its_limit_is_a_marked_draft(paper):
    pdf = paper("word " * 2000, limit=1, whole=True)
    assert re.fullmatch(r"it runs to page 2, .* page 1 overflows by about \d+ lines.", pdf.overflow)
    assert all("DRAFT: over the limit of 1 page." in page for page in pages(pdf.data))


def test_the_overflow_names_the_page_that_spilled_and_counts_its_lines(paper):
    def spilled(lines):
        parts = ["First.", show.new_page, "Line.\n\n" * lines, show.new_page, "Last."]
        return paper(lambda: show.front("T", "", columns=1), *parts, limit=3, whole=True)

    pdf = spilled(70)
    lines = int(re.search(r"page 2 overflows by about (\d+) lines", pdf.overflow)[1])
    assert abs(lines - pages(pdf.data)[2].count("Line.")) <= 1
    assert not spilled(70 - lines - 1).overflow


def test_the_page_limit_leaves_out_the_appendix(paper):
    pdf = paper("Short.", show.appendix, "## Code\n" + "word " * 2000, limit=1, whole=True)
    assert len(pages(pdf.data)) == 3 and not pdf.overflow and "DRAFT" not in pdf_text(pdf.data)


def test_a4_breaks_its_pages_as_letter_does(paper):
    parts = [" ".join(map(str, range(3000))), figure("a", show.WIDE)]
    letter, a4 = paper(*parts), paper(*parts, paper="a4")
    assert pages(letter) == pages(a4)
    sizes = [PdfReader(io.BytesIO(pdf)).pages[0].mediabox[2:] for pdf in (letter, a4)]
    assert sizes == [[612, 792], pytest.approx([595.3, 841.9], abs=0.1)]


def test_nbconvert_sets_a_notebook_that_uses_none_of_the_helpers(folder):
    png = io.BytesIO()
    Image.new("RGB", (60, 40), "red").save(png, "png")
    pasted = {"my image.png": {"image/png": base64.b64encode(png.getvalue()).decode()}}
    path = write_notebook(
        folder,
        "mine",
        "# My *own* report\n## Data\n\\begin{align} a &= 1 \\label{e} \\end{align} by \\eqref{e}",
        new_markdown_cell("![x](attachment:my%20image.png) H<sub>2</sub>O", attachments=pasted),
        "import matplotlib.pyplot as plt, pandas as pd\nprint('printed #1')\nplt.plot([1, 2])",
        "pd.DataFrame({'k': list('uuv'), 'n': [1, 2, 3]}).groupby(['k', 'n']).size().to_frame()",
        "pd.DataFrame({f'feature_{i}': [i + 0.125] for i in range(18)})",
    )
    command = [sys.executable, "-m", "nbconvert", "--execute", "--to", "paper", path]
    subprocess.run(command, check=True)
    text = pdf_text(path.with_suffix(".pdf"))
    assert text.startswith("My own report") and "by (1)" in text and "printed #1" in text
    assert "Line2D" not in text and "import matplotlib" in text
    assert all(f"{i}.125" in text for i in range(18))
    assert sum(len(page.images) for page in PdfReader(path.with_suffix(".pdf")).pages) == 2
