"""Turns a notebook's cells and outputs into the flat list of things to be set."""

import json
import re
from base64 import b64decode
from collections.abc import Container, Iterator
from itertools import groupby
from typing import Any

from helpers.project import cells
from helpers.project.errors import InputError

Block = dict[str, Any]  # has a `kind`, its `notebook`, and `at`: where it came from, for messages
Output = dict[str, Any]
LEFT_OUT = {"explore", "install", "remove-cell", "hide-cell"}
NO_INPUT, NO_OUTPUT = {"remove-input", "hide-input"}, {"remove-output", "hide-output"}
PICTURES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")
WIDGET = "application/vnd.jupyter.widget-view+json"
# What a last line such as plt.plot(...) returns is not a result.
HANDLE = re.compile(
    r"<(?:matplotlib\.|mpl_toolkits\.|seaborn\.|Figure size|BarContainer)[^<>]*>"
    r"|<Axes\w*:.*?>|<Axes(?:Subplot)?>|Text\([-\d.]+, ?[-\d.]+, ?u?['\"].*['\"]\)"
)


def uses_show(notebook: cells.Notebook) -> bool:
    """Whether it is written with `helpers.show`, and so is a report, not a record of work."""
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", []))
    return any("paper" in output.get("metadata", {}) for output in outputs)


def collect(name: str, notebook: cells.Notebook, also: Container[str] = ()) -> Iterator[Block]:
    """`also` names the kinds of block that count even in a cell that is left out."""
    report = uses_show(notebook)
    opening = next((cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"), None)
    for number, cell in enumerate(cells.before_end(notebook), 1):
        at = f"{name}, cell {number}"
        tags = {tag.lower().replace("_", "-") for tag in cells.tags(cell)}
        blocks = _cell(cell, tags, notebook, report, at)
        if tags & LEFT_OUT:  # it may still name the notebook
            title = cell is opening and re.match(r"\s*# .+", cells.text(cell["source"]))
            kept = [{"kind": "markdown", "text": title[0]}] if title else []
            blocks = iter(kept + [block for block in blocks if block["kind"] in also])
        yield from (block | {"notebook": name, "at": at} for block in blocks)


def _cell(
    cell: cells.Cell, tags: set[str], notebook: cells.Notebook, report: bool, at: str
) -> Iterator[Block]:
    text = "" if tags & NO_INPUT else cells.text(cell["source"])
    if cell["cell_type"] == "markdown":
        pasted = cell.get("attachments", {})
        files = {f"attachment:{name}": _picture(data) for name, data in pasted.items()}
        yield {"kind": "markdown", "text": text, "files": files, "id": cell["metadata"].get("id")}
    elif cell["cell_type"] != "code":
        yield {"kind": "printed", "printed": text}
    else:
        if text.strip() and ("show-code" in tags or not report):
            language = notebook["metadata"].get("language_info", {}).get("name", "python")
            yield {"kind": "listing", "code": [text.strip("\n").rstrip()], "language": language}
        if not tags & NO_OUTPUT:
            yield from _outputs(cell.get("outputs", []), notebook, report, at)


def _outputs(
    outputs: list[Output], notebook: cells.Notebook, report: bool, at: str
) -> Iterator[Block]:
    for kind, run in groupby(outputs, lambda output: output["output_type"]):
        if kind == "stream":
            yield from _streams(list(run), report)
        elif kind == "error":
            for error in run:
                line = f"{error['ename']}: {error['evalue']}".removesuffix(": ")
                yield {"kind": "error", "printed": line}
        else:
            for output in run:
                if "paper" in output.get("metadata", {}):
                    yield from _shown(output, notebook, at)
                elif not (report and WIDGET in output["data"]):
                    yield from _displayed(output, notebook, at)


def _streams(outputs: list[Output], report: bool) -> Iterator[Block]:
    """A cell's printed and logged text, which a notebook may hold in any number of pieces."""
    texts = []
    for name, run in groupby(outputs, lambda output: output["name"]):
        text = "".join(cells.text(output["text"]) for output in run).removesuffix("\n")
        if name == "stdout" or not report:
            texts.append(text)
        elif text.strip():
            yield {"kind": "warning", "warning": "what it wrote to stderr is left out."}
    yield {"kind": "printed", "printed": "\n".join(texts)}


def _shown(output: Output, notebook: cells.Notebook, at: str) -> Iterator[Block]:
    """An output of `helpers.show`, which says what it is."""
    block = dict(output["metadata"]["paper"])
    match block.get("kind"):
        case "caption" | "start":
            pass
        case "figure":
            yield block | {"picture": b64decode(block["pdf"]), "pdf": None}
        case "table":
            yield block | {"html": cells.text(output["data"]["text/html"])}
        case "listing":
            if not (code := cells.tagged(notebook, block["tag"])):
                raise InputError(
                    f"{at}: no cell is tagged '{block['tag']}'. Tag one, or drop this."
                )
            yield block | {"code": code, "language": "python"}
        case str():
            yield block
        case None:
            yield from _displayed(output, notebook, at)


def _displayed(output: Output, notebook: cells.Notebook, at: str) -> Iterator[Block]:
    """The best form of a value or a display."""
    data = {mime: value for mime, value in output["data"].items() if "colaboratory" not in mime}
    plain, html = (cells.text(data.get(mime, "")) for mime in ("text/plain", "text/html"))
    if re.fullmatch(r"<IPython\.[\w.]+ (object|at \w+)>", plain):
        plain = ""
    if text := data.get("text/markdown") or not html and data.get("text/latex"):
        yield {"kind": "markdown", "text": cells.text(text)}
    elif picture := _picture(data):
        sizes = [output.get("metadata", {}).get(mime, {}) for mime in PICTURES if mime in data]
        yield {"kind": "picture", "picture": picture, "pixels": sizes and sizes[0].get("width")}
    elif WIDGET in data:
        yield {"kind": "missing", "what": "an interactive widget"}
        yield from _outputs(list(_held(data[WIDGET]["model_id"], notebook)), notebook, False, at)
    elif html and "text-repr-fallback" not in html:  # scikit-learn's and xarray's need a browser
        yield {"kind": "html", "html": html}
    elif "application/json" in data:
        text = json.dumps(data["application/json"], indent=1, ensure_ascii=False)
        yield {"kind": "printed", "printed": text}
    else:
        if others := sorted(data.keys() - {"text/plain", "text/html"}):
            yield {"kind": "missing", "what": f"an output of type {others[0]}"}
        rest, handles = HANDLE.subn("", plain)
        if not handles or re.sub(r"array|dtype=object|[][(),\s]", "", rest):
            yield {"kind": "printed", "printed": plain}


def _held(widget: str, notebook: cells.Notebook) -> Iterator[Output]:
    """The outputs and the words that a widget held when the notebook was saved."""
    saved = notebook["metadata"].get("widgets", {}).get(WIDGET.replace("view", "state"), {})
    state = saved.get("state", saved).get(widget, {}).get("state", {})  # Colab saves no outer one
    yield from state.get("outputs", [])
    if state.get("_model_name") in ("HTMLModel", "LabelModel") and state.get("value"):
        yield {"output_type": "display_data", "data": {"text/html": state["value"]}}
    for child in state.get("children", []):
        yield from _held(child.removeprefix("IPY_MODEL_"), notebook)


def _picture(data: dict[str, Any]) -> bytes | None:
    for mime in (*PICTURES, "image/jpg", "image/bmp", "application/pdf"):
        if content := cells.text(data.get(mime, "")):
            return decoded(content)
    return None


def decoded(content: str) -> bytes:
    """A picture as a notebook holds it. A damaged one is passed on, for Typst to refuse."""
    try:
        return content.encode() if "<svg" in content else b64decode(content + "==")
    except ValueError:
        return content.encode()
