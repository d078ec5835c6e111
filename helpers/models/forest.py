"""The tree and the forest of notebook 02: scikit-learn's, on features rounded to 256 levels."""

from numbers import Integral
from types import SimpleNamespace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, check_scalar, validate_data

from helpers.models.growing import LEAF, Levels, Rules, answers, grow
from helpers.models.workers import in_threads


class _Voters(ClassifierMixin, BaseEstimator):
    trees_: list[tuple[NDArray, ...]]

    def opinions(self, X: ArrayLike) -> NDArray:
        """Each tree's answer for each row: (trees, n)."""
        check_is_fitted(self)
        rows = self.levels_(validate_data(self, X, dtype=np.float32, reset=False))
        return self.classes_[np.array([answers(rows, *tree) for tree in self.trees_])]

    def predict(self, X: ArrayLike) -> NDArray:
        opinions = self.opinions(X)
        return self.classes_[np.argmax([(opinions == c).sum(axis=0) for c in self.classes_], 0)]

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray, NDArray]:
        """The rounded rows, the same as columns, and the number of each row's class."""
        for name, value in self.get_params().items():
            if name not in ("criterion", "random_state") and value is not None:
                check_scalar(value, name, Integral, min_val=1)
        points, labels = validate_data(self, X, y, dtype=np.float32)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.levels_ = Levels(points)
        rows = self.levels_(points)
        return rows, rows.T.copy(), codes


class FastTree(_Voters):
    """In place of `DecisionTreeClassifier`."""

    def __init__(
        self,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        random_state: int = 0,
    ) -> None:
        self.criterion, self.max_depth = criterion, max_depth
        self.min_samples_leaf, self.random_state = min_samples_leaf, random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.criterion not in ("gini", "entropy"):
            raise ValueError(f"The criterion is gini or entropy, not {self.criterion!r}.")
        rows, columns, codes = self._prepare(X, y)
        (n, d), entropy = rows.shape, self.criterion == "entropy"
        rules = Rules(d, int(self.max_depth or n), int(self.min_samples_leaf), entropy)
        seed = int(np.random.default_rng(self.random_state).integers(2**32))
        tree = grow(rows, columns, codes, np.ones(n, int), rules, seed)
        self.trees_, self.feature_importances_ = [tree[:3]], tree.gains / (tree.gains.sum() or 1)
        low, scale = self.levels_.low[tree.feature], self.levels_.scale[tree.feature]
        self.tree_ = SimpleNamespace(  # as scikit-learn has it
            feature=tree.feature,
            threshold=low + (tree.threshold + 0.5) / scale,
            children_left=np.where(tree.feature == LEAF, LEAF, tree.link),
            children_right=np.where(tree.feature == LEAF, LEAF, tree.link + 1),
            value=(tree.weights / tree.weights.sum(axis=1, keepdims=True))[:, None],
            n_features=d,
            node_count=len(tree.link),
            max_n_classes=len(self.classes_),
        )
        return self

    def get_n_leaves(self) -> int:
        return int(np.sum(self.tree_.feature == LEAF))

    def get_depth(self) -> int:
        depths = np.zeros(self.tree_.node_count, int)
        for node in np.flatnonzero(self.tree_.feature != LEAF):  # parents come first
            first = self.tree_.children_left[node]
            depths[first : first + 2] = depths[node] + 1
        return int(depths.max())


class FastForest(_Voters):
    """In place of `RandomForestClassifier`. `max_features` is a number, or None for their root."""

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: int | None = None,
        max_depth: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.n_estimators, self.max_features = n_estimators, max_features
        self.max_depth, self.random_state = max_depth, random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, columns, codes = self._prepare(X, y)
        n, d = rows.shape
        rules = Rules(int(self.max_features or d**0.5), int(self.max_depth or n))

        def tree(rng: np.random.Generator) -> tuple[tuple[NDArray, ...], NDArray]:
            copies = np.bincount(rng.integers(n, size=n), minlength=n)
            grown = grow(rows, columns, codes, copies, rules, int(rng.integers(2**32)))
            return grown[:3], grown.gains

        done = in_threads(tree, np.random.default_rng(self.random_state).spawn(self.n_estimators))
        self.trees_, gains = [arrays for arrays, _ in done], np.sum([g for _, g in done], axis=0)
        self.feature_importances_ = gains / (gains.sum() or 1)
        return self
