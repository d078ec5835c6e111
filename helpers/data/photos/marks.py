"""The marks on a photo of a whole sheet, and how they are joined and cut."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from helpers.data.photos.ink import square
from helpers.data.photos.strokes import grain, hysteresis

MAX_STROKES = 3000


class Mark:
    """Strokes that belong together, held as the (x, y) of their pixels on the page."""

    def __init__(self, points: np.ndarray, guessed: bool = False) -> None:
        self.points = points
        self.guessed = guessed  # joined or cut only because the count called for it
        self.left, self.top, self.width, self.height = self.box = cv2.boundingRect(points)
        self.x, self.y = self.left + self.width / 2, self.top + self.height / 2

    def __add__(self, other: "Mark") -> "Mark":
        return Mark(np.vstack([self.points, other.points]))

    def mask(self) -> np.ndarray:
        mask = np.zeros((self.height, self.width), bool)
        mask[self.points[:, 1] - self.top, self.points[:, 0] - self.left] = True
        return mask

    def pixels(self, image: np.ndarray) -> np.ndarray:
        return image[self.points[:, 1], self.points[:, 0]]

    def cut_from(self, page: np.ndarray) -> np.ndarray:
        """The part of the page that shows this mark, with a margin."""
        margin = self.height // 4
        top, left = max(0, self.top - margin), max(0, self.left - margin)
        return page[top : self.top + self.height + margin, left : self.left + self.width + margin]

    def inset(self, shape: tuple[int, ...]) -> int:
        """How many pixels lie between the mark and the nearest edge of the page."""
        right, bottom = shape[1] - self.left - self.width, shape[0] - self.top - self.height
        return min(self.left, self.top, right, bottom)

    def place(self, shape: tuple[int, ...]) -> str:
        """Which ninth of the page it is in."""
        down = ("top", "middle", "bottom")[int(3 * self.y / shape[0])]
        return f"{down} {('left', 'centre', 'right')[int(3 * self.x / shape[1])]}"

    def gap(self, other: "Mark") -> float:
        return float(self.tree.query(other.points[::3])[0].min())

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points)

    def halves(self, axis: int, least: float) -> tuple["Mark", "Mark"] | None:
        """Cut straight through the least ink near the middle; axis 0 gives left and right.

        Only a cut that leaves both parts over `least` tall will do, as a corner is no digit.
        """
        along, other = (self.points - (self.x, self.y)).T[:: -1 if axis else 1]
        places = np.linspace(-0.3, 0.3, 25) * self.box[2 + axis]
        cuts = []
        for slant in np.linspace(-0.2, 0.5, 8):
            beyond = along + slant * other - places[:, None]
            costs = ((np.abs(beyond) < 1).sum(axis=1) + 1) * (1 + 3 * (places / places[-1]) ** 2)
            cuts.append((costs.min(), beyond[costs.argmin()] > 0))
        for _, second in sorted(cuts, key=lambda cut: cut[0]):
            one, two = Mark(self.points[~second], True), Mark(self.points[second], True)
            if min(one.height, two.height) > least:
                return one, two
        return None


def inkiest(marks: Sequence[Mark], dark: np.ndarray) -> list[Mark]:
    """The marks, with those that hold most dark ink first: writing comes before a smudge."""
    return sorted(marks, key=lambda mark: -np.square(mark.pixels(dark)).sum())


def find_marks(dark: np.ndarray, ruling: np.ndarray, pen: float) -> list[Mark]:
    """The connected strokes on the page, the largest first."""
    nearby = cv2.dilate(dark, square(81)).clip(0.5 * pen, pen)  # a ballpoint fades and recovers
    faint = np.maximum(0.22 * nearby, min(grain(dark), 0.35 * pen))
    strokes = hysteresis(
        dark, np.maximum(faint, np.minimum(ruling, 0.4 * nearby)), 0.3 * pen, skip=7
    )
    _, pieces = cv2.connectedComponents(strokes.astype(np.uint8))
    found = sorted(ndimage.value_indices(pieces, ignore_value=0).values(), key=lambda p: -p[0].size)
    return [Mark(np.column_stack([x, y]).astype(np.int32)) for y, x in found[:MAX_STROKES]]


def without_binding(marks: list[Mark], shape: tuple[int, ...]) -> list[Mark]:
    """Drop the rings of a spiral binding: many marks of one size along one side of the page."""
    places = np.array([(mark.x, mark.y) for mark in marks]).reshape(-1, 2) / shape[1::-1]
    areas = np.array([len(mark.points) for mark in marks])
    keep = np.ones(len(marks), bool)
    for inset in [*places.T, *(1 - places.T)]:
        side = (inset < 0.15) & (areas > 50)
        if side.sum() >= 15:
            rings = side & (np.abs(areas / np.median(areas[side]) - 1) < 0.15)
            if rings.sum() >= max(15, 0.6 * side.sum()):
                keep &= inset > inset[rings].max() + 0.02
    return [mark for mark, kept in zip(marks, keep, strict=True) if kept]


def one_digit(a: Mark, b: Mark, gap: float, usual: float) -> bool:
    """Whether two marks are strokes of one digit, such as a 5 and its bar, or an open 4."""
    both = a + b
    shorter, taller = sorted([a.height, b.height])
    size = max(taller, usual)
    if both.height > 1.45 * size or both.width > 1.5 * size:
        return False
    overlap = (a.width + b.width - both.width) / min(a.width, b.width)
    return (
        (shorter < 0.45 * size and gap < 0.3 * size)
        or (shorter < 0.75 * size and gap < 0.15 * size and both.width < size)
        or (overlap > 0.6 and gap < 0.15 * size)
    )


def joined(marks: Sequence[Mark], usual: float) -> list[Mark]:
    """Merge the strokes of each digit, the closest first."""
    near = KDTree([(mark.x, mark.y) for mark in marks]).query_pairs(1.3 * usual)
    gaps = sorted((marks[i].gap(marks[j]), i, j) for i, j in near)
    digits = dict(enumerate(marks))
    owner = np.arange(len(marks))
    for gap, i, j in gaps:
        a, b = owner[i], owner[j]
        if a != b and one_digit(digits[a], digits[b], gap, usual):
            digits[a] += digits.pop(b)
            owner[owner == b] = a
    return list(digits.values())


def off_lines(marks: list[Mark], ink: np.ndarray, usual: float) -> list[Mark]:
    """Drop the marks that lie along a level or upright run of ink too long for a digit."""
    wide = cv2.dilate(ink.astype(np.uint8), square(7))
    down = np.ones((int(2 * usual) | 1, 1), np.uint8)
    lines = np.maximum(*(cv2.morphologyEx(wide, cv2.MORPH_OPEN, run) for run in (down, down.T)))
    return [mark for mark in marks if mark.pixels(lines).mean() < 0.7]


def find_digits(
    dark: np.ndarray, ruling: np.ndarray, pen: float, count: int
) -> Iterator[list[Mark]]:
    """Every mark with about the size of a digit, on a sheet that should hold `count` of them.

    A table drawn by hand is too uneven to come off as ruling does, so a second reading leaves
    out what lies along lines. It cannot be the first, as a 1 may lie along a printed line.
    """
    marks = without_binding(find_marks(dark, ruling, pen), dark.shape)
    heights = [mark.height for mark in inkiest(marks, dark) if mark.inset(dark.shape)][:count]
    if not heights:
        return
    # Tall marks count for more, so that dust has little say if there are too few digits.
    usual = float(np.median(np.repeat(heights, np.minimum(heights, 80) ** 2 // 16 + 1)))
    # What runs off the page is a desk or a binding, unless it has just the size of a digit.
    marks = [
        mark
        for mark in marks
        if max(mark.width, mark.height) > 0.15 * usual
        and (mark.inset(dark.shape) or 0.7 < mark.height / usual < 1.4 and mark.width < 1.2 * usual)
    ]

    def digits(strokes: list[Mark]) -> list[Mark]:
        return [mark for mark in joined(strokes, usual) if 0.35 < mark.height / usual < 3.5]

    yield digits(marks)
    if 0 < len(clear := off_lines(marks, np.maximum(dark, ruling) > 0.1 * pen, usual)) < len(marks):
        yield digits(clear)
