"""Choosing a classifier's settings from a grid, on validation digits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from helpers.data.mnist import Digits
from helpers.models.forest import FastTree
from helpers.models.trees import Trees
from helpers.models.trials import Task, accuracy, run_trial, side_by_side

Settings = dict[str, Any]


@dataclass(frozen=True)
class Candidate:
    """Any scikit-learn classifier, and the values to try for each of its settings."""

    model: Any
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    images: int = 10_000  # at most, for each fit of the search
    cheaper: Settings = field(default_factory=dict)  # settings that hold only during a search


@dataclass(frozen=True)
class Search:
    candidate: Candidate
    images: int
    tried: list[Settings]
    accuracies: list[float]

    @property
    def best(self) -> Settings:
        """The most accurate settings; of equals, the first."""
        return self.tried[int(np.argmax(self.accuracies))]

    @property
    def model(self) -> Any:
        """An unfitted model with the best settings."""
        return changed(self.candidate.model, self.best)


def changed(model: Any, settings: Settings) -> Any:
    """An unfitted copy, with these settings."""
    return clone(model).set_params(**settings)


def written(settings: Settings) -> str:
    """Such as `C = 10, gamma = 0.025`, without the names of a pipeline's steps."""
    return ", ".join(f"{name.split('__')[-1]} = {value}" for name, value in settings.items())


def search(candidate: Candidate, fit: Digits, validation: Digits) -> Search:
    """Score every combination in the grid."""
    grid, task = candidate.grid, Task(fit[: candidate.images], validation)
    tried = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    models = {i: changed(candidate.model, candidate.cheaper | s) for i, s in enumerate(tried)}
    if isinstance(candidate.model, FastTree | DecisionTreeClassifier) and "max_depth" in grid:
        scores = _cut_short(models, task)
    else:
        scores = side_by_side(accuracy, models, task)
    return Search(candidate, len(task.train), tried, list(scores.values()))


def _cut_short(trees: Mapping[int, Any], task: Task) -> dict[int, float]:
    """Trees that differ only in depth are grown as one, and cut short."""
    full = {i: changed(tree, {"max_depth": None}) for i, tree in trees.items()}
    kind = {i: str(tree.get_params()) for i, tree in full.items()}
    grown = side_by_side(run_trial, {kind[i]: tree for i, tree in full.items()}, task)
    X, y = task.features()[2], task.scored.labels
    return {
        i: float((Trees(grown[kind[i]].model).predict(X, tree.max_depth) == y).mean())
        for i, tree in trees.items()
    }
