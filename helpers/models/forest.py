"""The random forest of notebook 02, with each question found by counting instead of sorting."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, check_scalar, validate_data

from helpers.models.compiled import compiled
from helpers.models.workers import in_threads

LEVELS = 256
LEAF = -1  # in place of a feature
FEW = 2500  # so many whole rows stay in the processor's cache; more are read by the column


class FastForest(ClassifierMixin, BaseEstimator):
    """scikit-learn's `RandomForestClassifier`, on features that are rounded to 256 even levels.

    That loses nothing of a pixel. `max_features` is a number of features, or None for their root.
    """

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
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        for name in ("max_features", "max_depth"):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=1)
        points, labels = validate_data(self, X, y, dtype=np.float32)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.low_, span = points.min(axis=0), np.ptp(points, axis=0)
        self.scale_ = (LEVELS - 1) / np.where(span > 0, span, 1)
        rows, (n, d) = self._levels(points), points.shape
        columns, m = rows.T.copy(), self.max_features or int(d**0.5)

        def tree(rng: np.random.Generator) -> tuple[NDArray, ...]:
            copies = np.bincount(rng.integers(n, size=n), minlength=n)
            seed = int(rng.integers(2**32))
            return grow(rows, columns, codes, copies, m, self.max_depth or n, seed)

        grown = in_threads(tree, np.random.default_rng(self.random_state).spawn(self.n_estimators))
        self.trees_ = [arrays[:-1] for arrays in grown]
        gains = np.sum([arrays[-1] for arrays in grown], axis=0)
        self.feature_importances_ = gains / (gains.sum() or 1)
        return self

    def opinions(self, X: ArrayLike) -> NDArray:
        """Each tree's answer for each row: (trees, n)."""
        check_is_fitted(self)
        rows = self._levels(validate_data(self, X, dtype=np.float32, reset=False))
        return self.classes_[np.array([_answer(rows, *tree) for tree in self.trees_])]

    def predict(self, X: ArrayLike) -> NDArray:
        opinions = self.opinions(X)
        return self.classes_[np.argmax([(opinions == c).sum(axis=0) for c in self.classes_], 0)]

    def _levels(self, points: NDArray) -> NDArray[np.uint8]:
        rows = np.empty(points.shape, np.uint8)
        for at in range(0, len(points), 256):
            levels = (points[at : at + 256] - self.low_) * self.scale_ + 0.5
            rows[at : at + 256] = levels.clip(0, LEVELS - 1)
        return rows


def grow(
    rows: NDArray, columns: NDArray, y: NDArray, copies: NDArray, m: int, depth: int, seed: int
) -> tuple[NDArray, ...]:
    """A tree on so many copies of each row, and how much impurity each feature removed.

    A node has a feature, a threshold and a link: to the first of its children, or to its answer.
    """
    drawn = np.flatnonzero(copies)
    sample = np.column_stack([drawn, y[drawn], copies[drawn]]).astype(np.uint32)
    nodes, gains = np.zeros((2 * len(drawn), 3), np.int32), np.zeros(len(columns))
    total, features = np.zeros(y.max() + 1), np.arange(len(columns))
    room = np.zeros((LEVELS, len(total))), np.zeros(LEVELS, bool), total.copy(), sample.copy()
    size = _grow(rows, columns, sample, m, depth, seed, nodes, gains, features, total, room)
    feature, threshold, link = nodes[:size].T
    return feature.copy(), threshold.astype(np.uint8), link.copy(), gains


@compiled
def _grow(
    rows: NDArray, columns: NDArray, sample: NDArray, m: int, depth: int, seed: int,
    nodes: NDArray, gains: NDArray, features: NDArray, total: NDArray, room: tuple[NDArray, ...],
) -> int:  # fmt: skip
    """Fill `nodes` and `gains`, and count the nodes. The sample has a row, class and weight."""
    waiting, size = [(0, 0, len(sample), 0)], 1
    while waiting:
        node, start, end, deep = waiting.pop()
        members, weight, squares, commonest = sample[start:end], 0.0, 0.0, 0
        table = rows.T if len(members) < FEW else columns
        total.fill(0)
        for i in range(len(members)):
            total[members[i, 1]] += members[i, 2]
        for c in range(len(total)):
            weight, squares = weight + total[c], squares + total[c] * total[c]
            commonest = c if total[c] > total[commonest] else commonest

        best, feature, threshold = 0.0, LEAF, 0
        for k in range(len(features) if total[commonest] < weight and deep < depth else 0):
            if k >= m and feature != LEAF:  # if none of the m varies, the draw goes on
                break
            seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF  # a linear congruential generator
            j = k + (seed * (len(features) - k) >> 32)
            features[k], features[j] = features[j], features[k]
            purity, level = _best_threshold(table[features[k]], members, total, weight, room)
            if purity > best:
                best, feature, threshold = purity, features[k], level

        nodes[node, 0], nodes[node, 1], nodes[node, 2] = feature, threshold, commonest
        if feature != LEAF:
            gains[feature] += best - squares / weight
            middle = start + _partition(table[feature], members, threshold, room[3])
            waiting.append((size, start, middle, deep + 1))
            waiting.append((size + 1, middle, end, deep + 1))
            nodes[node, 2], size = size, size + 2
    return size


@compiled
def _best_threshold(
    column: NDArray, members: NDArray, total: NDArray, weight: float, room: tuple[NDArray, ...]
) -> tuple[float, int]:
    """The highest purity, which is the weight less its Gini impurity, and the threshold for it."""
    counts, held, below, _ = room  # of each class at each level; whether any; their sum so far
    low, high = LEVELS, 0
    for i in range(len(members)):
        level = column[members[i, 0]]
        counts[level, members[i, 1]] += members[i, 2]
        held[level], low, high = True, min(low, level), max(high, level)

    best, threshold, last, purity = 0.0, 0, low, 0.0
    below.fill(0)
    for level in range(low, high + 1):
        if held[level]:
            if purity > best:
                best, threshold = purity, (last + level - 1) // 2
            left, left_squares, right_squares = 0.0, 0.0, 0.0
            for c in range(len(total)):
                here = below[c] + counts[level, c]
                below[c], counts[level, c] = here, 0
                left, left_squares = left + here, left_squares + here * here
                right_squares += (total[c] - here) * (total[c] - here)
            purity = left_squares / left + right_squares / (weight - left)
            held[level], last = False, level
    return best, threshold


@compiled
def _partition(column: NDArray, members: NDArray, threshold: int, spare: NDArray) -> int:
    """Move those at or below the threshold to the front, in their order, and count them."""
    front = 0
    for i in range(len(members)):
        low = column[members[i, 0]] <= threshold
        for field in range(3):
            members[front, field] = spare[i - front, field] = members[i, field]
        front += low
    for i in range(front, len(members)):
        for field in range(3):
            members[i, field] = spare[i - front, field]
    return front


@compiled
def _answer(rows: NDArray, feature: NDArray, threshold: NDArray, link: NDArray) -> NDArray:
    answers = np.empty(len(rows), np.int32)
    for row in range(len(rows)):
        node = 0
        while feature[node] != LEAF:
            node = link[node] + (rows[row, feature[node]] > threshold[node])
        answers[row] = link[node]
    return answers
