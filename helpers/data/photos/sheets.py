"""Put a sheet's marks in reading order. Only the rows' lengths are used, never their labels."""

from bisect import insort
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from helpers.data.photos.form import half_width, looks_written, resized
from helpers.data.photos.marks import Mark, find_digits, find_marks, inkiest, usual_size
from helpers.data.photos.network import density, find_ink

SHEET_SIDE = 2000  # the most at which a sheet is read
GLANCE = 800  # it is first read at this size,
DIGIT = 64  # and then so that its digits are about this large
Row = list[Mark]


def usual_height(marks: Sequence[Mark]) -> float:
    return float(np.median([mark.height for mark in marks]))


def level_of(row: Row, x: float) -> float:
    """How far down the page the row runs near x."""
    return float(np.median([mark.y for mark in sorted(row, key=lambda m: abs(m.x - x))[:3]]))


def in_rows(digits: Sequence[Mark], leeway: float) -> list[Row]:
    """Follow each row from left to right, so that rows may slant and bend."""
    usual = usual_height(digits)
    x, y = np.array([(digit.x, digit.y) for digit in digits]).T
    dx, dy = x[:, None] - x, y[:, None] - y
    beside = (dx > 0) & (np.abs(dy) < 0.4 * dx)
    nearest = np.where(beside, np.hypot(dx, 2 * dy), np.inf).argmin(axis=1)
    followers = np.flatnonzero(beside.any(axis=1))
    pairs = followers, nearest[followers]
    level = y - x * (np.median(dy[pairs] / dx[pairs]) if beside.any() else 0)
    rows: list[list[int]] = []
    for i in np.argsort(x):
        misses = [abs(level[i] - np.median(level[row[-3:]])) for row in rows]
        if rows and min(misses) < leeway * max(usual, digits[i].height):
            rows[np.argmin(misses)].append(i)
        else:
            rows.append([i])
    return [[digits[i] for i in row] for row in sorted(rows, key=lambda row: level[row].mean())]


class Layout:
    """Marks in rows, mended to the counts wherever there is a plausible way to do so."""

    def __init__(
        self, rows: list[Row], counts: Sequence[int], writing: np.ndarray, colours: np.ndarray
    ) -> None:
        self.rows, self.counts, self.writing, self.colours = rows, counts, writing, colours
        self.left_out: list[Mark] = []
        self.traits = cache(self.measure)
        self.dissolve_extra_rows()
        if len(rows) != len(counts):
            return
        for number, (row, count) in enumerate(zip(rows, counts, strict=True)):
            while len(row) < count and self.take_from_beside(number):
                pass
        for row, count in zip(rows, counts, strict=True):
            trial = row.copy()  # a touching pair and a stray mark may hide in the right count
            if len(row) == count and split(trial, 1.5, 0.035) and self.join_or_drop(trial):
                row[:] = trial
            while len(row) > count and self.join_or_drop(row):
                pass
            while len(row) < count and split(row, 1.1, 0):
                pass

    def measure(self, mark: Mark) -> np.ndarray:
        """Height, pen, darkness, colour and the network's trust, in units of a rare difference."""
        ink = mark.pixels(self.colours)
        sizes = [mark.height, half_width(np.pad(mark.mask(), 1)) + 1, np.abs(ink).mean() + 0.01]
        trust = mark.pixels(self.writing).mean()
        return np.r_[np.log(sizes) / (0.55, 0.5, 0.7), hue(ink) / 0.25, trust / 0.1]

    def oddness(self, marks: Row, digits: Row) -> np.ndarray:
        """How unlike the writing each mark is: over 1 for a stamp, a magnet or a dent."""
        usual = np.median([self.traits(mark) for mark in digits], axis=0)
        at_rim = [mark.inset(self.colours.shape) < 0.05 * max(self.colours.shape) for mark in marks]
        unlike = np.linalg.norm([self.traits(mark) - usual for mark in marks], axis=1)
        return unlike + 0.4 * np.array(at_rim)

    def dissolve_extra_rows(self) -> None:
        """The marks of the least likely row go to the rows beside them, or are left out."""
        digits = inkiest(self.marks, self.colours)[: sum(self.counts)]

        def unlikeliness(row: Row) -> float:
            miscount = min(abs(len(row) / count - 1) for count in self.counts)
            return float(np.median(self.oddness(row, digits))) + min(miscount, 1)

        for row in sorted(self.rows, key=unlikeliness, reverse=True)[: -len(self.counts)]:
            others = [other for other in self.rows if other is not row]
            homes = [home_of(mark, others) for mark in row]
            if None in homes and unlikeliness(row) < 0.9:
                return
            self.rows.remove(row)
            for mark, home in zip(row, homes, strict=True):
                (home or self.left_out).append(mark)
        for row in self.rows:
            row.sort(key=lambda mark: mark.x)

    def take_from_beside(self, number: int) -> bool:
        """Fill a gap in a row with a digit that strayed from it, or hangs on another's tail."""
        row, size = self.rows[number], usual_height(self.rows[number])
        sources = [(self.left_out, 0), *zip(self.rows, self.counts, strict=True)]
        for source, count in sources:
            for mark in source if source is not row else []:
                below = level_of(row, mark.x) - mark.y
                in_gap = all(abs(mark.x - other.x) > other.width / 2 + 0.2 * size for other in row)
                if not in_gap or abs(below) > mark.height / 2 + size:
                    continue
                is_two = count and mark.height > 1.6 * usual_height(source + row)
                if is_two and (halves := mark.halves(axis=1, least=0.35 * size)):
                    stays, taken = halves[:: 1 if below > 0 else -1]
                    source[source.index(mark)] = stays
                elif len(source) > count and self.oddness([mark], row)[0] < 1:
                    taken = Mark(source.pop(source.index(mark)).points, guessed=True)
                else:
                    continue
                insort(row, taken, key=lambda mark: mark.x)
                return True
        return False

    def join_or_drop(self, row: Row) -> bool:
        """Shorten the row by one, in the likeliest way, unless all its marks look like digits."""
        size = usual_height(row)
        joins = [
            a.gap(b) / size + 0.8 * (min(a.height, b.height) / max(size, (a + b).height)) ** 2
            if (a + b).width < 1.3 * size
            else np.inf
            for a, b in pairwise(row)
        ]
        drops = 1 / self.oddness(row, row).clip(0.1, 2.5)
        if min(*joins, *drops) > 0.9:
            return False
        if min(joins) < min(drops):
            i = int(np.argmin(joins))
            row[i : i + 2] = [Mark((row[i] + row[i + 1]).points, guessed=True)]
        else:
            self.left_out.append(row.pop(drops.argmin()))
        return True

    def differences(self) -> list[str]:
        """Each way in which the sheet still differs from its description."""
        found = [len(row) for row in self.rows]
        if len(found) != len(self.counts):
            held = f" (digits in each: {', '.join(map(str, found))})"
            return [f"rows: found {len(found)}{held}, expected {len(self.counts)}"]
        return [
            f"row {number}: found {length} digits, expected {count}"
            for number, (length, count) in enumerate(zip(found, self.counts, strict=True), 1)
            if length != count
        ]

    def doubts(self, row: Row) -> list[bool]:
        """Whether each mark of a row was guessed at, or is unlike the others or any digit."""
        return [
            mark.guessed or oddness > 1.5 or not looks_written(mark.mask())
            for mark, oddness in zip(row, self.oddness(row, row), strict=True)
        ]

    @property
    def marks(self) -> list[Mark]:
        return [mark for row in self.rows for mark in row]


def split(row: Row, least: float, gain: float) -> bool:
    """Cut the mark that looks most like two digits, of those with `least` times the usual bulk.

    Its halves must be more like digits than it is, by `gain`; a slim mark's by more.
    """
    bulk = np.sqrt([mark.width * len(mark.points) for mark in row])
    bulk /= np.median(bulk)
    credit = 0.08 * (np.minimum(bulk, 1.6) - 1.4)
    cuts = [
        (np.mean([half.likeness for half in halves]) - row[i].likeness + credit[i], i, halves)
        for i in np.argsort(-bulk)[: min(4, np.sum(bulk > least))]
        if (halves := row[i].halves(axis=0, least=0.55 * usual_height(row)))
    ]
    if not cuts or max(cuts)[0] < gain:
        return False
    _, i, halves = max(cuts)
    row[i : i + 1] = halves
    return True


def home_of(mark: Mark, rows: list[Row]) -> Row | None:
    """The row that a mark lies in, if any."""
    row = min(rows, key=lambda row: abs(level_of(row, mark.x) - mark.y))
    return row if abs(level_of(row, mark.x) - mark.y) < 0.9 * usual_height(row) else None


def hue(densities: np.ndarray) -> np.ndarray:
    """The usual colour of some pixels, as a unit vector, however dark they are."""
    usual = np.median(densities, axis=0) + 1e-4
    return usual / np.linalg.norm(usual)


def writing_on(photo: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The page at a size that suits its digits, and the chance that each pixel is writing."""
    page = resized(photo, GLANCE)
    writing = find_ink(page)[0]
    marks = [mark for mark in inkiest(find_marks(writing), density(page)) if mark.inset(page.shape)]
    sizes = [max(mark.box[2:]) for mark in marks[:count]]
    zoom = DIGIT / usual_size(sizes) if sizes else np.inf
    if not 0.6 < zoom < 1.15:
        page = resized(photo, round(min(GLANCE * zoom, SHEET_SIDE)))
        writing = find_ink(page)[0]
    return page, writing


def lay_out(
    page: np.ndarray, writing: np.ndarray, counts: Sequence[int], turn: int = 0
) -> Layout | None:
    """The reading that fits the counts, or else the plainest. None if the page is blank."""
    writing, colours = (np.rot90(layer, -turn // 90).copy() for layer in (writing, density(page)))
    if not (digits := find_digits(writing, colours, sum(counts))):
        return None
    plainest = Layout(in_rows(digits, leeway=0.8), counts, writing, colours)
    if not plainest.differences():
        return plainest
    closer = Layout(in_rows(digits, leeway=0.5), counts, writing, colours)
    return plainest if closer.differences() else closer
