"""Sets notebooks as a paper or as slides."""

import json
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast
from unicodedata import category

import typst
from turbohtml import parse_fragment

from helpers.paper import glyphs, markdown, outline
from helpers.paper.blocks import Block, collect, uses_show
from helpers.paper.markup import Writer, array, string
from helpers.project import cells, fonts
from helpers.project.errors import InputError
from helpers.project.files import read_text
from helpers.project.folder import SHIPPED, root
from helpers.project.settings import Settings

DRAFT = "DRAFT: a quick run on part of the data. Its numbers are not results."
Notebooks = Mapping[str, cells.Notebook]


@dataclass(frozen=True)
class Pdf:
    data: bytes
    warnings: tuple[str, ...] = ()  # one line for each thing that could not be set as it was
    overflow: str = ""  # if it is over its page limit, and marked so: where, and by how much


def paper(
    notebooks: Notebooks,
    folder: Path,
    settings: Settings,
    page_limit: int | None = None,
    notice: str = "",
    strict: bool = False,
) -> Pdf:
    """The notebooks, which lie in `folder`, as one paper, with `notice` on top of every page.

    A broken reference or formula, or a cell that failed, is a warning; if `strict`, an error.
    """
    blocks, writer, front = _read(notebooks, folder, strict)
    writer.top = min((int(heading.tag[1]) for heading in outline.headings(blocks)), default=1)
    writer.notebooks = set(notebooks)
    abstract = writer.inner(front["prose"]).strip()
    markup = f"#show: whole.with(title: [{_title(front, writer)}], abstract: [{abstract}])\n"
    markup += outline.body(blocks, writer)
    for at, href, labels in writer.links:
        if not writer.labels.intersection(labels):
            writer.block = {"at": at}
            writer.broken(f"nothing is labelled '{href}'. Mend the link.")
    options = {
        "notice": notice,
        "limit": page_limit,
        "report": writer.report,
        "columns": front.get("columns", 2 if writer.report else 1),
        "numbered": writer.report and not outline.has_own_numbers(blocks),
    }
    return _compile("paper", markup, options, blocks, writer, settings)


def slides(notebooks: Notebooks, folder: Path, settings: Settings, strict: bool = False) -> Pdf:
    """The talk: the notebooks' slides, each with the figure or table that it names."""
    blocks, writer, front = _read(notebooks, folder, strict, also=("slide", "figure", "table"))
    items = {block["label"]: block for block in blocks if "label" in block}
    lines = [f"#show: whole.with(title: [{_title(front, writer)}])"]
    for writer.block in (block for block in blocks if block["kind"] == "slide"):
        at, title, label, prose = (writer.block[key] for key in ("at", "title", "item", "prose"))
        if label and label not in items:
            raise InputError(f"{at}: there is no figure or table '{label}'.")
        item = outline.item(items[label], writer) if label else "none"
        lines.append(f"#slide({string(title)}, {item})[{writer.inner(prose).strip()}]")
    return _compile("slides", "\n".join(lines), {"notice": ""}, blocks, writer, settings)


def _read(
    notebooks: Notebooks, folder: Path, strict: bool, also: tuple[str, ...] = ()
) -> tuple[list[Block], Writer, Block]:
    """The blocks with their Markdown and HTML parsed, a writer for them, and the paper's front."""
    blocks = [
        block for name, notebook in notebooks.items() for block in collect(name, notebook, also)
    ]
    report = any(map(uses_show, notebooks.values()))
    texts, formulas = markdown.to_html([block.get("text") or "" for block in blocks], smart=report)
    for block, text in zip(blocks, texts, strict=True):
        block["prose"] = parse_fragment(text)
        if "html" in block:
            block["content"] = parse_fragment(block["html"])
    titles = [outline.take_title([b for b in blocks if b["notebook"] == n]) for n in notebooks]
    name = next(iter(notebooks))
    plain = {"kind": "front", "at": name, "notebook": name, "title": name, "heading": titles[0]}
    blocks.append(plain | {"prose": parse_fragment("")})
    front = next(block for block in blocks if block["kind"] == "front")
    sources = set(re.findall(r"@\w+\s*\{\s*([^,\s]+)\s*,", _bibliography(folder)))
    return blocks, Writer(folder, formulas, set(), sources, report, strict, block=front), front


def _title(front: Block, writer: Writer) -> str:
    """The computed title; failing that, the opening heading or the file's name."""
    if (heading := front.get("heading")) is None:
        return writer.text(front["title"])
    names = ("", heading.text, heading.attr("id") or "")
    return "".join(map(writer.mark, names)) + writer.inner(heading).strip()


def _bibliography(folder: Path) -> str:
    """A notebook that is alone, as on Colab, cites from the shipped file."""
    files = sorted(folder.glob("*.bib")) or SHIPPED.glob("notebooks/*.bib")
    return "\n".join(map(read_text, files))


def _compile(
    template: str,
    markup: str,
    options: dict[str, object],
    blocks: list[Block],
    writer: Writer,
    settings: Settings,
) -> Pdf:
    byline = [line for line in (settings.author, settings.student_id, settings.affiliation) if line]
    markup = f'#import "{template}.typ": *\n#import "pieces.typ": pieces\n' + markup.replace(
        ".with(", f".with(byline: {array(map(string, byline))}, ", 1
    )
    # The mathematical font has the symbols of formulas, but not every script.
    in_formulas = {c for piece in writer.pieces for c in piece.code if category(c) == "Lo"}
    font_folders, lacking = glyphs.covering(markup + "".join(in_formulas), root(writer.folder))
    for piece in writer.pieces:
        piece.code = glyphs.substituted(piece.code, lacking & in_formulas)
    _report_lacking(
        lacking, [{"at": "the author's line", "text": "".join(byline)}, *blocks], writer
    )
    options |= {"paper": settings.paper, "author": settings.author}
    options |= {"notice": DRAFT} if settings.quick else {}

    with TemporaryDirectory() as temporary:
        work = Path(temporary)
        for file in Path(__file__).parent.glob("*.typ"):
            shutil.copyfile(file, work / file.name)
        texts = {
            "main.typ": glyphs.substituted(markup, lacking),
            "options.json": json.dumps(options),
        }
        texts["references.bib"] = _bibliography(writer.folder)
        files = {name: text.encode(errors="replace") for name, text in texts.items()}
        for name, data in (files | writer.files).items():
            (work / name).write_bytes(data)
        book = typst.Fonts(include_system_fonts=False, font_paths=list(map(str, font_folders)))
        compiler, data = _with_stand_ins(work, book, writer)
        limited = options.get("limit")
        overflow = json.loads(compiler.query("<overflow>", "value", one=True)) if limited else ""
    return Pdf(data, tuple(dict.fromkeys(writer.warnings)), overflow)


def _with_stand_ins(work: Path, book: typst.Fonts, writer: Writer) -> tuple[typst.Compiler, bytes]:
    """Compile. Each piece has a line to itself, so that an error says which one to replace."""
    while True:
        lines = "".join(f"{piece.code},\n" for piece in writer.pieces)
        pieces = f'#import "common.typ": missing, loose, typed; #let pieces = (\n{lines})'
        (work / "pieces.typ").write_bytes(pieces.encode(errors="replace"))
        compiler = typst.Compiler(work / "main.typ", font_paths=book)
        try:
            data, warnings = compiler.compile_with_warnings()
            if any("did not converge" in warning.message for warning in warnings):
                writer.warnings.append(
                    "its layout did not settle; check its references to figures."
                )
            return compiler, cast(bytes, data)
        except typst.TypstError as error:
            line = re.search(r"pieces\.typ:(\d+)", error.diagnostic)
            piece = writer.pieces[min(int(line[1]) - 2, len(writer.pieces) - 1)] if line else None
            if not piece or piece.code == piece.stand_in:
                raise InputError(f"Typst failed: {' '.join(error.message.split())}") from None
            piece.code = piece.stand_in
            writer.block = {"at": piece.at}
            writer.broken(piece.problem)


def _report_lacking(lacking: set[str], blocks: list[Block], writer: Writer) -> None:
    """Say where each character that no font has is first used. A letter is a worse loss."""
    lacking = set(filter(glyphs.visible, lacking))
    for writer.block in blocks if lacking else ():
        values = (writer.block.get(key) for key in ("text", "html", "printed", "title", "what"))
        text = "".join([*filter(None, values), *writer.block.get("code", [])])
        if found := sorted(lacking.intersection(text)):
            lacking -= set(found)
            named = ", ".join(f"'{c}' (U+{ord(c):04X})" for c in found[:3]) + ", ..." * (
                len(found) > 3
            )
            tell = writer.broken if any(map(str.isalpha, found)) else writer.warn
            tell(f"no font has {named}, so a mark stands in. {fonts.ADVICE}")
