"""A classification table, and the account of how it was understood."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from helpers.data.tables.roles import find_column
from helpers.project.errors import InputError

IF_GARBLED = "if a word is garbled, save the file as UTF-8"


@dataclass(frozen=True)
class Table:
    name: str
    attributes: pd.DataFrame  # columns of floats or categories; NaN is missing
    labels: pd.Series  # categories; its name is the label's
    label_column: int  # from 1
    dropped: dict[str, str] = field(default_factory=dict)  # column -> why
    notes: tuple[str, ...] = ()  # whole sentences
    test_rows: int = 0  # so many rows at the end are a fixed test set
    lines_left_out: dict[str, list[int]] = field(default_factory=dict)  # why -> lines, from 1
    encoding: str = ""  # of a text file that is not UTF-8

    @property
    def categorical(self) -> list[str]:
        return list(self.attributes.select_dtypes("category").columns)

    def without(self, columns: Sequence[str]) -> "Table":
        """The table less some attributes, given by name or by position among them."""
        try:
            names = [find_column(list(self.attributes.columns), column) for column in columns]
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        if set(names) == set(self.attributes.columns):
            raise InputError(f"{self.name}: no attribute is left.")
        dropped = self.dropped | dict.fromkeys(names, "on request")
        return replace(self, attributes=self.attributes.drop(columns=names), dropped=dropped)

    def summary(self) -> dict[str, Any]:
        return {
            "rows": len(self.labels),
            "features": self.attributes.shape[1],
            "classes": self.labels.nunique(),
            "label": self.labels.name,
            "label_column": self.label_column,
            "dropped": list(self.dropped),
            "missing_cells": int(self.attributes.isna().sum().sum()),
            "left_out": {"columns": self.dropped, "lines": self.lines_left_out},
            "notes": list(self.notes),
            "encoding": self.encoding or None,
        }

    def describe(self) -> str:
        facts, counts = self.summary(), self.labels.value_counts(sort=False)
        kinds = len(self.categorical)
        lines = {
            "rows": facts["rows"],
            "features": f"{facts['features']} ({facts['features'] - kinds} numeric, "
            f"{kinds} categorical)",
            "label": f"{facts['label']} (position {self.label_column})",
            "classes": f"{len(counts)}: " + ", ".join(f"{c} ({n})" for c, n in counts.items()),
            "dropped": "; ".join(f"{name} ({why})" for name, why in self.dropped.items()) or "none",
            "missing cells": facts["missing_cells"],
        }
        if self.encoding:
            lines["encoding"] = f"{self.encoding}; {IF_GARBLED}"
        return "\n".join([*(f"{key + ':':15}{value}" for key, value in lines.items()), *self.notes])
