"""The marks on a photo of a whole sheet, and how they are joined and cut."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from helpers.data.photos.form import mnist_form, redrawn
from helpers.data.photos.strokes import pieces_of
from helpers.data.photos.upright import likeness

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

    @cached_property
    def form(self) -> np.ndarray:
        return mnist_form(redrawn(self.mask()))

    @cached_property
    def likeness(self) -> float:
        """How near it comes to any digit at all."""
        return float(likeness(self.form[None]).max())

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
        """The straight cut through little ink that leaves two parts most like digits.

        Axis 0 gives left and right. Both must be over `least` tall, as a corner is no digit.
        """
        along, other = (self.points - (self.x, self.y)).T[:: -1 if axis else 1]
        zones = np.linspace(-0.35, 0.35, 28).reshape(4, -1) * self.box[2 + axis]
        sides = []
        for slant, places in product((-0.2, 0, 0.2, 0.45), zones):
            beyond = along + slant * other - places[:, None]
            crossed = (np.abs(beyond) < 1).sum(axis=1)
            sides.append((crossed.min(), beyond[crossed.argmin()] > 0))
        x, y = (self.points - self.box[:2]).T
        strokes = cv2.connectedComponents(self.mask().astype(np.uint8))[1][y, x]
        largest = strokes == np.bincount(strokes).argmax()
        sides.append((-1, largest == (along[largest].mean() > along.mean())))  # no cut is needed
        cuts = []
        for crossed, second in sides:
            one, two = Mark(self.points[~second], True), Mark(self.points[second], True)
            if min(one.height, two.height) > least:
                cuts.append((crossed, (one, two)))
        thinnest = [parts for _, parts in sorted(cuts, key=lambda cut: cut[0])[:8]]
        return max(thinnest, key=lambda parts: sum(p.likeness for p in parts), default=None)


def inkiest(marks: Sequence[Mark], dark: np.ndarray) -> list[Mark]:
    """The marks, with those that hold most dark ink first: writing comes before a smudge."""
    return sorted(marks, key=lambda mark: -np.square(mark.pixels(dark)).sum())


def find_marks(writing: np.ndarray) -> list[Mark]:
    """The connected strokes on the page, the largest first."""
    found = ndimage.value_indices(pieces_of(writing), ignore_value=0).values()
    largest = sorted(found, key=lambda place: -place[0].size)[:MAX_STROKES]
    return [Mark(np.column_stack([x, y]).astype(np.int32)) for y, x in largest]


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


def usual_size(sizes: Sequence[int]) -> float:
    """Large marks count for more, so that dust has little say if there are too few digits."""
    return float(np.median(np.repeat(sizes, np.minimum(sizes, 40))))


def find_digits(writing: np.ndarray, colours: np.ndarray, count: int) -> list[Mark]:
    """Every mark with about the size of a digit, on a sheet that should hold `count` of them."""
    marks = inkiest(without_binding(find_marks(writing), writing.shape), colours)
    if not (heights := [mark.height for mark in marks if mark.inset(writing.shape)][:count]):
        return []
    usual = usual_size(heights)
    # What runs off the page is no digit of ours, unless it has just the size of one.
    marks = [
        mark
        for mark in marks
        if max(mark.width, mark.height) > 0.15 * usual
        and (mark.inset(writing.shape) or 0.7 < mark.height / usual < 1.4)
    ]
    return [mark for mark in joined(marks, usual) if 0.35 < mark.height / usual < 3.5]
