"""From a file to rows of text cells: delimited text, ARFF or a spreadsheet."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError
from turbohtml.detect import Detection, detect

from helpers.data import delimited
from helpers.data.delimited import Row
from helpers.data.tables import arff, limits
from helpers.project.errors import InputError

SPREADSHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
CODE_PAGES = [f"windows-{page}" for page in range(1250, 1258)] + [
    "gbk",
    "shift_jis",
    "euc-kr",
    "big5",
]
# Under the hint "tr", Western and Turkish text win a close call. With none, £ becomes Ł.
DETECTION = Detection(
    threshold=0.01,
    allowed=frozenset(["utf-8", "utf-8-sig", "utf-16le", "utf-16be", *CODE_PAGES]),
    tld="tr",
)
SPARE_ROWS = 1_000  # for titles and comments, which do not count against the limit


@dataclass
class Sheet:
    rows: list[Row]
    encoding: str = ""  # of a text file that is not UTF-8
    declared: list[arff.Attribute] = field(default_factory=list)
    notes: tuple[str, ...] = ()


def read_sheet(path: Path) -> Sheet:
    """The rows of the file that are not empty."""
    limits.at_most(limits.MAX_MEGABYTES, path.stat().st_size / 1e6, "megabytes")
    if path.suffix.lower() in SPREADSHEETS:
        return _read_workbook(path)
    text, encoding = _decoded(path.read_bytes())
    lines = delimited.lines_of(text)
    limits.check_size(sum(map(bool, lines)) - SPARE_ROWS, 1)
    if any("\0" in line for line in lines[:100]):
        raise InputError("it is not a text file. Unpack it, or save it as CSV or Excel.")
    if any(map(arff.DECLARATION.match, lines)):
        declared, rows, weighted = arff.read(lines)
        return Sheet(rows, encoding, declared, ("The rows' weights are not used.",) * weighted)
    mark = delimited.separator(lines)
    rows = _within_limits(delimited.rows(lines, mark))
    return Sheet(_closed_up(rows) if mark == "\t" else rows, encoding)


def _decoded(data: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding unless that is UTF-8."""
    try:
        codec = codecs.lookup(detect(data or b" ", DETECTION).encoding or "unclear").name
        text = data.decode(codec).removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        raise InputError('it is not text in a clear encoding. Save it as "CSV UTF-8".') from None
    if codec.startswith("utf-8") or data.isascii():
        return text, ""
    return text, "cp1252" if data.decode("cp1252", "replace") == text else codec  # as pages overlap


def _within_limits(rows: Iterator[Row]) -> list[Row]:
    kept, cells = [], 0
    for row in rows:
        kept.append(row)
        cells += len(row.cells)
        if cells > 1.1 * limits.MAX_CELLS:
            limits.at_most(limits.MAX_CELLS, cells, "cells")
    return kept


def _closed_up(rows: list[Row]) -> list[Row]:
    """Two tabs part one pair of cells, not two, if that makes the rows more even."""
    closed = [Row(line, list(filter(None, cells))) for line, cells in rows]
    as_they_are = max(
        delimited.most_alike(row.cells for row in rows),
        delimited.most_alike(delimited.trimmed(row.cells) for row in rows),
    )
    return closed if delimited.most_alike(row.cells for row in closed) > as_they_are else rows


def _read_workbook(path: Path) -> Sheet:
    """The one sheet that holds a table; the others may hold notes."""
    try:
        with pd.ExcelFile(io.BytesIO(path.read_bytes()), engine="calamine") as book:
            most = limits.MAX_ROWS + SPARE_ROWS + 1
            frames = pd.read_excel(book, None, header=None, dtype=str, na_filter=False, nrows=most)
    except CalamineError as error:
        raise InputError(f"it cannot be opened as a spreadsheet ({error}).") from None
    sheets = {name: _sheet_rows(frame) for name, frame in frames.items()}
    sizes = {name: sum(sum(map(bool, r.cells)) for r in rows) for name, rows in sheets.items()}
    largest = max(sizes, key=lambda name: sizes[name])
    tables = [
        name
        for name, rows in sheets.items()
        if len(rows) >= limits.MIN_ROWS and sizes[name] > sizes[largest] / 8
    ]
    if len(tables) > 1:
        raise InputError(f"the sheets {tables} all hold tables. Save the one you want by itself.")
    others = sum(map(bool, sheets.values())) > 1
    return Sheet(sheets[largest], notes=(f"Only the sheet “{largest}” is read.",) * others)


def _sheet_rows(frame: pd.DataFrame) -> list[Row]:
    limits.check_size(len(frame) - SPARE_ROWS, frame.shape[1])
    rows = ([cell.strip() for cell in cells] for cells in frame.fillna("").to_numpy())
    return [Row(line, cells) for line, cells in enumerate(rows, 1) if any(cells)]
