"""Growing a decision tree on features of 256 levels, by counting them instead of sorting them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from helpers.models.compiled import compiled

LEVELS = 256
LEAF = -1  # in place of a feature
FEW = 2500  # so many whole rows stay in the processor's cache; more are read by the column


class Levels:
    """Rounds each feature to even steps over its range in training. A pixel loses nothing."""

    def __init__(self, points: NDArray) -> None:
        self.low, span = points.min(axis=0), np.ptp(points, axis=0)
        self.scale = (LEVELS - 1) / np.where(span > 0, span, 1)

    def __call__(self, points: NDArray) -> NDArray[np.uint8]:
        rows = np.empty(points.shape, np.uint8)
        for at in range(0, len(points), 256):
            levels = (points[at : at + 256] - self.low) * self.scale + 0.5
            rows[at : at + 256] = levels.clip(0, LEVELS - 1)
        return rows


class Rules(NamedTuple):
    features: int  # drawn for each question
    depth: int
    leaf: int = 1  # the least weight in one
    entropy: bool = False  # or else the Gini index


class Grown(NamedTuple):
    feature: NDArray  # of each node, as are the next three
    threshold: NDArray
    link: NDArray  # to the first of its two children; for a leaf, its answer
    weights: NDArray  # of each class
    gains: NDArray  # the impurity that each feature removed


def grow(
    rows: NDArray, columns: NDArray, y: NDArray, copies: NDArray, rules: Rules, seed: int
) -> Grown:
    """A tree on so many copies of each row. `columns` is a copy of `rows.T`."""
    drawn, classes = np.flatnonzero(copies), y.max() + 1
    sample = np.column_stack([drawn, y[drawn], copies[drawn]]).astype(np.uint32)
    nodes, weights = np.zeros((2 * len(drawn), 3), np.int32), np.zeros((2 * len(drawn), classes))
    gains, whole = np.zeros(len(columns)), np.arange(copies.sum() + 1 if rules.entropy else 0)
    room = np.zeros((LEVELS + 1, classes)), np.zeros(LEVELS, bool), xlogy(whole, whole)
    features, spare = np.arange(len(columns)), sample.copy()
    size = _grow(rows, columns, sample, spare, features, rules, seed, nodes, weights, gains, room)
    feature, threshold, link = nodes[:size].T
    return Grown(feature.copy(), threshold.astype(np.uint8), link.copy(), weights[:size], gains)


@compiled
def answers(rows: NDArray, feature: NDArray, threshold: NDArray, link: NDArray) -> NDArray:
    given = np.empty(len(rows), np.int32)
    for row in range(len(rows)):
        node = 0
        while feature[node] != LEAF:
            node = link[node] + (rows[row, feature[node]] > threshold[node])
        given[row] = link[node]
    return given


@compiled
def _grow(
    rows: NDArray, columns: NDArray, sample: NDArray, spare: NDArray, features: NDArray,
    rules: Rules, seed: int, nodes: NDArray, weights: NDArray, gains: NDArray,
    room: tuple[NDArray, ...],
) -> int:  # fmt: skip
    """Fill `nodes`, `weights` and `gains`. The sample has a row, its class and its weight."""
    waiting, size = [(0, 0, len(sample), 0)], 1
    counts, held, n_log_n = room
    while waiting:
        node, start, end, deep = waiting.pop()
        members, total, weight, own, commonest = sample[start:end], weights[node], 0.0, 0.0, 0
        table = rows.T if len(members) < FEW else columns
        for i in range(len(members)):
            total[members[i, 1]] += members[i, 2]
        for c in range(len(total)):
            weight += total[c]
            own += n_log_n[int(total[c])] if rules.entropy else total[c] * total[c]
            commonest = c if total[c] > total[commonest] else commonest

        best, feature, threshold = -np.inf, LEAF, 0
        for k in range(len(features) if total[commonest] < weight and deep < rules.depth else 0):
            if k >= rules.features and feature != LEAF:  # if none could split, the draw goes on
                break
            seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF  # a linear congruential generator
            j = k + (seed * (len(features) - k) >> 32)
            features[k], features[j] = features[j], features[k]
            column = table[features[k]]
            purity, level = _split(column, members, total, weight, rules, counts, held, n_log_n)
            if purity > best:
                best, feature, threshold = purity, features[k], level

        nodes[node, 0], nodes[node, 1], nodes[node, 2] = feature, threshold, commonest
        if feature != LEAF:
            gains[feature] += best - (own - n_log_n[int(weight)] if rules.entropy else own / weight)
            middle = start + _partition(table[feature], members, threshold, spare)
            waiting.append((size, start, middle, deep + 1))
            waiting.append((size + 1, middle, end, deep + 1))
            nodes[node, 2], size = size, size + 2
    return size


@compiled
def _split(
    column: NDArray, members: NDArray, total: NDArray, weight: float, rules: Rules,
    counts: NDArray, held: NDArray, n_log_n: NDArray,
) -> tuple[float, int]:  # fmt: skip
    """The highest purity, a constant less the weighted impurity, and the threshold for it.

    `counts` has each class's weight at each level, and lastly their sum so far. It is left empty.
    """
    low, high = LEVELS, 0
    for i in range(len(members)):
        level = column[members[i, 0]]
        counts[level, members[i, 1]] += members[i, 2]
        held[level], low, high = True, min(low, level), max(high, level)

    best, threshold, last, purity = -np.inf, 0, low, -np.inf
    for level in range(low, high + 1):
        if held[level]:
            if purity > best:
                best, threshold = purity, (last + level - 1) // 2
            left, of_left, of_right = 0.0, 0.0, 0.0
            for c in range(len(total)):
                here = counts[LEVELS, c] + counts[level, c]
                counts[LEVELS, c], counts[level, c], left = here, 0, left + here
                if rules.entropy:
                    of_left += n_log_n[np.uint32(here)] + n_log_n[np.uint32(total[c] - here)]
                else:
                    of_left, of_right = of_left + here * here, of_right + (total[c] - here) ** 2
            if min(left, weight - left) < rules.leaf:
                purity = -np.inf
            elif rules.entropy:
                purity = of_left - n_log_n[int(left)] - n_log_n[int(weight - left)]
            else:
                purity = of_left / left + of_right / (weight - left)
            held[level], last = False, level
    for c in range(len(total)):
        counts[LEVELS, c] = 0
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
