"""Where the writing stands on a simulated page, and everything else that the page holds."""

from dataclasses import dataclass

import cv2
import numpy as np

from helpers.data.photos.network import SIDE
from training.chance import Chance
from training.hand import Glyph, bounds, cover, distance, glyph, placed


@dataclass
class Writing:
    shape: tuple[int, int]  # of the picture
    size: float  # of a digit
    pen: float  # the width of its strokes
    glyphs: list[Glyph]  # the main digit is the first, if there is one
    pitch: np.ndarray | None = None  # from digit to digit and row to row, on a sheet

    def frame(self) -> np.ndarray:
        return np.array(self.shape[::-1], float)


def pen_width(rng: Chance, size: float) -> float:
    return max(0.45, size * (rng.scale(0.005, 0.09) if rng.odds(0.75) else rng.scale(0.05, 0.2)))


def tight_crop(rng: Chance) -> Writing:
    digit, pen = glyph(rng), rng.scale(0.01, 0.1) if rng.odds(0.4) else rng.uniform(0.08, 0.27)
    if rng.odds(0.06):  # a bare 1, which only the narrow picture tells from a ruled line
        digit = [np.array([[0, -0.5], [0, 0.5]])]
    span = 2 * bounds(digit)[1] + pen * rng.uniform(0, 1) + rng.scale(0.005, 0.3)
    if rng.odds(0.35):  # stretched to a square, or beyond
        digit = [stroke * span.max() / span.clip(0.45) for stroke in digit]
        span[:] = span.max()
        wider = rng.scale(0.8, 1.35), 1
        digit, span = [stroke * wider for stroke in digit], span * wider
    size = SIDE / span.max()
    frame = (span * size).round().clip(24, SIDE)
    shape = int(frame[1]), int(frame[0])
    return Writing(shape, size, pen * size, [placed(digit, size, frame / 2)])


def one_digit(rng: Chance) -> Writing:
    """A digit anywhere in the picture, perhaps with neighbours further from the middle."""
    short = SIDE if rng.odds(0.35) else int(rng.uniform(0.43, 0.95) * SIDE)
    frame = np.array([short, SIDE] if rng.odds(0.6) else [SIDE, short])
    digit = glyph(rng)
    half = bounds(digit)[1]
    size = rng.scale(10, 70) if rng.odds(0.27) else rng.uniform(65, 190)
    size = min(size, *(0.49 * frame / (half + 0.01)))
    room = frame / 2 - half * size
    offset = room * np.clip(rng.normal(0, 0.35, 2), -1, 1)
    glyphs = [placed(digit, size, frame / 2 + offset)]
    for step in rng.permutation([(1, 0), (-1, 0), (0, 1), (0, -1)])[: rng.odds(0.25) * 4]:
        other = glyph(rng)
        reach = half + bounds(other)[1] + rng.scale(0.15, 1.5)
        there = offset + size * (step * reach + rng.normal(0, 0.08, 2))
        if np.hypot(*there / frame) > np.hypot(*offset / frame) + 0.2 and rng.odds(0.7):
            glyphs.append(placed(other, size, frame / 2 + there))
    return Writing((int(frame[1]), int(frame[0])), size, pen_width(rng, size), glyphs)


def part_of_sheet(rng: Chance) -> Writing:
    size = rng.scale(12, 40) if rng.odds(0.25) else rng.scale(35, 120)
    pen = max(0.8, size * rng.scale(0.015, 0.19))
    pitch = size * np.array([rng.scale(0.55, 2.4), rng.scale(1.1, 2.6)]) + pen
    start, slope = rng.uniform(-0.5, 0.7, 2) * pitch, rng.normal(0, 0.04)
    repeated, alike = glyph(rng), rng.choice([0, 0, 0.5, 1])  # a row may hold one digit many times
    glyphs = [
        placed(
            repeated if rng.odds(alike) else glyph(rng),
            size * rng.scale(0.8, 1.15),
            rng.normal((x, y + slope * x), size / 14),
        )
        for y in np.arange(start[1], SIDE + size / 2, pitch[1])[: rng.integers(1, 9)]
        for x in np.arange(start[0], SIDE + size / 2, pitch[0])[: rng.integers(2, 14)]
    ]
    return Writing((SIDE, SIDE), size, pen, glyphs, pitch)


def axes(rng: Chance, shape: tuple[int, int], origin: np.ndarray) -> list[np.ndarray]:
    """Each pixel's x and y on a page that is turned, bowed and seen at an angle."""
    y, x = np.indices(shape, np.float32) - origin[::-1, None, None].astype(np.float32)
    turn, tilt = rng.normal(0, rng.scale(0.004, 0.15)), rng.normal(0, 0.0004)
    depth = 1 + tilt * x + rng.normal(0, 0.0003) * y
    bow = rng.scale(0.1, 4) * rng.field(shape, 200)
    return [(x + turn * y) / depth + bow / 2, (y - turn * x) / depth + bow]


def lines(across: np.ndarray, spacing: float, width: float) -> np.ndarray:
    return cover(np.abs(across - spacing * np.round(across / spacing)), width)


def ruling(rng: Chance, writing: Writing) -> np.ndarray:
    """Lined, squared or dotted paper. People write on the lines, so often one meets the digit."""
    low, high = bounds(writing.glyphs[0])
    origin = low + (high - low) * rng.choice([0, 1, 1, rng.random()], 2)
    origin += rng.normal(0, rng.scale(0.4, 20), 2)
    x, y = axes(rng, writing.shape, origin)
    spacing = max(4.5, writing.size * rng.scale(0.07, 1.6))
    width = min(spacing / 5, max(0.5, min(writing.pen * rng.scale(0.3, 2), rng.scale(1.5, 12))))
    heavy, dots = rng.choice([1, 1, 1, 2, 3, 4, 5, 5]), rng.odds(0.25) * rng.uniform(2, 5)
    light = rng.scale(0.12, 0.9) if heavy > 1 else 1
    result = np.zeros(writing.shape, np.float32)
    for across, along, share in (y, x, 0.95), (x, y, 0.7):
        if rng.odds(share):
            fine = light * lines(across, spacing, width) * (heavy == 1 or rng.odds(share))
            if dots:
                fine *= lines(along, dots * max(width, 1.2), 0.5 * dots * max(width, 1.2))
            if heavy > 1:
                fine = np.maximum(fine, lines(across, heavy * spacing, width * rng.uniform(1, 2)))
            result = np.maximum(result, fine * rng.uniform(0.7, 1))
            spacing *= rng.scale(0.6, 3) if rng.odds(0.15) else 1
    if rng.odds(0.05):
        result = lines(x, spacing, 2 * width) * lines(y, spacing, 2 * width)
    for axis in x, -x, y, -y:
        if rng.odds(0.15):  # the lines stop at a margin
            edge = axis - rng.uniform(0.1, 1.3) * writing.size
            result = np.maximum(result * (edge < 0), cover(np.abs(edge), width) * rng.odds(0.4))
    return result * (1 + rng.uniform(0, 0.3) * rng.field(x.shape, rng.scale(2, 80))).clip(0, 1.3)


def margin(rng: Chance, writing: Writing) -> np.ndarray:
    """One to three lines right across the page, which may be a chain of ornaments."""
    across, along = rng.permutation(axes(rng, writing.shape, rng.random(2) * writing.frame()))
    width, gap = rng.scale(0.7, 12), rng.scale(3, 20)
    if rng.odds(0.15):
        across = np.abs(across) - gap * np.abs(np.sin(along / rng.uniform(2, 9)))
        width = min(width, 2)
    places = np.arange(rng.integers(1, 4)) * (gap + width)
    dashes = lines(along, 3 * width + 3, 2 * width + 1)
    each = [cover(np.abs(across - place), width) * dashes ** rng.odds(0.2) for place in places]
    return np.max(each, axis=0)


def ornaments(rng: Chance, writing: Writing) -> np.ndarray:
    """A margin of one small motif, over and over."""
    size, start = rng.uniform(6, 22), rng.random(2) * writing.frame()
    step, motif = np.roll([size * rng.scale(0.8, 2.2), 0], rng.integers(2)), glyph(rng)
    strokes = [s for i in range(-30, 30) for s in placed(motif, size, start + i * step)]
    strokes += [start + np.outer([-30, 30], step) + side for side in (-2, 2) if rng.odds(0.6)]
    return cover(distance(strokes, writing.shape), rng.uniform(0.7, 1.5))


def table(rng: Chance, writing: Writing) -> np.ndarray:
    """Cells drawn around the digits, by hand or by a printer."""
    pitch = writing.size * rng.uniform(1.2, 2, 2) if writing.pitch is None else writing.pitch
    corner = np.mean(bounds(writing.glyphs[0]), axis=0) + pitch * rng.normal(0.5, 0.05, 2)
    wobble = rng.scale(0.1, 3) * rng.field((*writing.shape, 2), 70)
    places = np.indices(writing.shape[::-1], np.float32).T - corner + wobble
    width = min(writing.pen * rng.scale(0.4, 1.3), 7)
    cells = np.maximum(*(lines(places[..., i], pitch[i], width) for i in (0, 1)))
    if rng.odds(0.6):  # it ends after the last digits
        middles = np.array([np.mean(bounds(glyph), axis=0) for glyph in writing.glyphs])
        low = np.floor((middles.min(axis=0) - corner) / pitch) * pitch
        high = np.ceil((middles.max(axis=0) - corner) / pitch) * pitch
        overshoot = width / 2 + rng.scale(0.5, 8)
        cells *= ((places > low - overshoot) & (places < high + overshoot)).all(axis=2)
    return cells * (0.8 + rng.uniform(0, 0.3) * rng.field(writing.shape, 25)).clip(0, 1)


def other_side(rng: Chance, writing: Writing) -> np.ndarray:
    """Writing that shows through, or was pressed into the paper."""
    size = writing.size * rng.scale(0.2, 1.2)
    spots = rng.random((int(rng.scale(1, 25)), 2)) * writing.frame()
    strokes = [s for spot in spots for s in placed(glyph(rng), -size, spot)]
    ink = cover(distance(strokes, writing.shape), min(writing.pen * rng.scale(0.3, 1.3), 10))
    return cv2.GaussianBlur(ink, (0, 0), rng.scale(0.3, 2.5))


def specks(rng: Chance, writing: Writing) -> np.ndarray:
    """Dust, stray dots, and now and then a blot or a punched hole away from the writing."""
    dirt = np.zeros(writing.shape, np.uint8)
    for _ in range(int(rng.scale(1, 25))):
        spot = (rng.random(2) * writing.frame()).astype(int)
        radius = rng.scale(0.4, 1 + min(writing.pen, 4))
        if rng.odds(0.06) and np.hypot(*(np.vstack(sum(writing.glyphs, [])) - spot).T).min() > 30:
            radius = rng.uniform(4, 22)
        radii = round(radius * rng.scale(1, 2)), round(radius)
        darkness = rng.uniform(60, 255)
        cv2.ellipse(dirt, spot, radii, rng.uniform(0, 180), 0, 360, darkness, -1, cv2.LINE_AA)
    return dirt / np.float32(255)


def print_(rng: Chance, writing: Writing) -> np.ndarray:
    """A heading or a camera's stamp, above or below the main digit."""
    text = np.zeros(writing.shape, np.uint8)
    low, high = bounds(writing.glyphs[0])
    scale = min(rng.scale(0.2, 0.8), writing.size / 50)
    y = low[1] - rng.uniform(10, 100) if rng.odds(0.5) else high[1] + rng.uniform(30, 120)
    for line in range(rng.integers(1, 3)):
        words = "".join(rng.choice([*"abcdeghmnorstDNT0123./:   "], rng.integers(6, 30)))
        corner = int(rng.uniform(-40, writing.shape[1] - 40)), int(y - 30 * scale * line)
        cv2.putText(text, words, corner, int(rng.integers(4)), scale, 255, 1, cv2.LINE_AA)
    return text / np.float32(255)


def desk(rng: Chance, writing: Writing) -> tuple[np.ndarray, np.ndarray]:
    """Where the page has ended, and where there are rings of a binding."""
    low, high = bounds(sum(writing.glyphs, []))
    middle, reach = (low + high) / 2, (high - low) / 2 + writing.pen
    both = axes(rng, writing.shape, middle)
    beyond, rings = np.zeros((2, *writing.shape), np.float32)
    for side in rng.permutation(4)[: rng.choice([1, 1, 2, 4])]:
        across, along = both[side % 2] * (1 if side < 2 else -1), both[1 - side % 2]
        past = across - 1.1 * reach[side % 2] - rng.scale(3, 130)
        beyond = np.maximum(beyond, (past / rng.scale(1, 4)).clip(0, 1))
        if rng.odds(0.25):
            gap = rng.scale(7, 35)
            bent = along + rng.normal(0, 0.02) * past**2 + rng.normal(0, 0.3) * past
            rings += lines(bent, gap, gap * rng.uniform(0.1, 0.5)) * (np.abs(past - gap) < gap)
    return beyond, rings.clip(0, 1)
