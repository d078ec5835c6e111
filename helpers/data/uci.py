"""The twenty data sets of the UCI assignment, with the rows that it prescribes."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from helpers.data import tables
from helpers.data.tables import Table
from helpers.data.tables.table import IF_GARBLED
from helpers.project.errors import InputError, suggestion
from helpers.project.folder import data_path

NAMES = (
    "banana", "breast-cancer-wisconsin", "breast-cancer-diagnostic", "dermatology", "ecoli",
    "glass", "heart-cleveland", "ionosphere", "iris", "optical-digits", "pen-digits", "pima",
    "satimage", "image-segmentation", "sonar", "tic-tac-toe", "soybean", "vowel", "waveform",
    "waveform-noise",
)  # fmt: skip
NOISE_COLUMNS = {"waveform": 0, "waveform-noise": 19}  # the sets that are generated


class Source(NamedTuple):
    """A line of data/uci/SOURCES.tsv."""

    name: str
    title: str
    creators: str
    licence: str
    copied_from: str
    rows: int  # counted from the top of the file
    test_rows: int  # a fixed test set, at the end of those
    speaker_rows: int  # each speaker has a run of so many rows; 0 if speakers are unknown
    coded_categories: str  # the columns whose numbers are codes
    quoted_low: float  # Moerland's accuracies as the assignment quotes them, in per cent
    quoted_high: float
    about: str
    caveat: str


def source(name: str) -> Source:
    lines = pd.read_csv(data_path("uci/SOURCES.tsv"), sep="\t", keep_default_na=False)
    return Source(**lines[lines["name"] == name].to_dict("records")[0])


def choose(
    wanted: str | Path,
    label: str | None = None,
    drop: tuple[str, ...] = (),
    keep: tuple[str, ...] = (),
) -> Table:
    """The table that the settings ask for: a user's file, or one of the twenty sets."""
    if isinstance(wanted, Path):
        table = tables.read(wanted, label, drop, keep)
        if table.encoding:
            print(f"{table.name} is read as {table.encoding}; {IF_GARBLED}.", file=sys.stderr)
        return table
    table = load(_known(wanted))
    if label not in (None, table.labels.name, str(table.label_column)):
        raise InputError(f"The label of {table.name} is 'class', not '{label}'. Leave `label` out.")
    return table.without(drop)


def title(table: Table) -> str:
    """A title made of a file's name: "wine_quality-red (1).csv" is "Wine quality red"."""
    words = re.sub(r"[_\s-]+", " ", re.sub(r"( ?\(\d+\))?(\.\w+)?$", "", table.name)).strip()
    return words[:1].upper() + words[1:] or table.name


def load(name: str) -> Table:
    facts = source(name)
    if name in NOISE_COLUMNS:
        frame = waveforms(facts.rows, NOISE_COLUMNS[name])
    else:
        path = data_path(f"uci/{name}.csv")
        frame = pd.read_csv(path, nrows=facts.rows, keep_default_na=False, na_values=[""])
    labels = frame.pop("class").astype(str).astype("category")
    numeric = set(frame.select_dtypes("number")) - set(facts.coded_categories.split())
    attributes = frame.astype({c: float if c in numeric else "category" for c in frame})
    return Table(name, attributes, labels, frame.shape[1] + 1, test_rows=facts.test_rows)


def waveforms(rows: int, noise_columns: int) -> pd.DataFrame:
    """Breiman's waveforms. The seed is fixed, so that every run has the same data set."""
    rng = np.random.default_rng(0)
    labels, blend = rng.integers(3, size=rows), rng.random((rows, 1))
    peaks = np.array([(7, 15), (7, 11), (11, 15)])[labels]
    first, second = np.maximum(6 - np.abs(np.arange(1, 22) - peaks.T[..., None]), 0)
    clean = np.pad(blend * first + (1 - blend) * second, ((0, 0), (0, noise_columns)))
    names = [f"x{i + 1}" for i in range(clean.shape[1])]
    frame = pd.DataFrame(clean + rng.normal(size=clean.shape), columns=names)
    return frame.assign(**{"class": labels})


def _known(name: str) -> str:
    spelt = "-".join(name.lower().replace("_", " ").replace("+", " ").split())
    if spelt in NAMES:
        return spelt
    hint = suggestion(next((known for known in NAMES if spelt in known), spelt), NAMES)
    raise InputError(
        f"The table '{name}' is neither a file nor one of the twenty sets.{hint} "
        f"The sets are: {', '.join(NAMES)}."
    )
