"""Fitted decision trees as plain arrays, in a twelfth of the room that scikit-learn needs."""

from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from helpers.models.forest import FastForest

STOCK_FORESTS = (RandomForestClassifier, ExtraTreesClassifier)
FORESTS = (FastForest, *STOCK_FORESTS)


class Trees:
    """A fitted tree or forest, reduced to its questions and each node's commonest answer."""

    def __init__(self, model: Any) -> None:
        self.classes_ = model.classes_
        self.feature_importances_ = model.feature_importances_
        self.trees = [_arrays(member.tree_) for member in getattr(model, "estimators_", [model])]

    def predict(self, X: np.ndarray, depth: int | None = None) -> np.ndarray:
        """The answer of most trees, after at most `depth` questions."""
        X = np.asarray(X, np.float32)
        votes = np.zeros((len(X), len(self.classes_)), np.int32)
        for tree in self.trees:
            votes[np.arange(len(X)), _answer(tree, X, depth)] += 1
        return self.classes_[votes.argmax(axis=1)]


def compact(model: Any) -> Any:
    """As `Trees` if that answers alike, which a forest with pure leaves does; else as it is."""
    if not isinstance(model, STOCK_FORESTS):
        return model
    trees = (member.tree_ for member in model.estimators_)
    mixed = any((tree.impurity[tree.feature < 0] > 1e-9).any() for tree in trees)
    return model if mixed else Trees(model)


def answers(forest: Any, X: np.ndarray, trees: int) -> np.ndarray:
    """What each of a forest's first trees says of each row, as (trees, n)."""
    if isinstance(forest, FastForest):
        return forest.opinions(X)[:trees]
    forest, X = forest if isinstance(forest, Trees) else Trees(forest), np.asarray(X, np.float32)
    return forest.classes_[[_answer(tree, X, None) for tree in forest.trees[:trees]]]


def _arrays(tree: Any) -> tuple[np.ndarray, ...]:
    threshold = tree.threshold.astype(np.float32)
    lower = np.nextafter(threshold, np.float32(-np.inf))
    children = np.column_stack([tree.children_left, tree.children_right]).clip(0)
    return (
        tree.feature.astype(np.min_scalar_type(-tree.n_features)),  # negative at a leaf
        np.where(threshold > tree.threshold, lower, threshold),  # rounded down, it splits alike
        children.astype(np.min_scalar_type(tree.node_count)),
        tree.value[:, 0].argmax(axis=1).astype(np.min_scalar_type(tree.max_n_classes)),
    )


def _answer(tree: tuple[np.ndarray, ...], X: np.ndarray, depth: int | None) -> np.ndarray:
    feature, threshold, children, answer = tree
    node, moving = np.zeros(len(X), np.intp), np.arange(len(X))
    for _ in range(len(feature) if depth is None else depth):
        moving = moving[feature[node[moving]] >= 0]
        if not len(moving):
            break
        here = node[moving]
        node[moving] = children[here, (X[moving, feature[here]] > threshold[here]) * 1]
    return answer[node]
