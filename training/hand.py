"""Generated pen strokes. No one's handwriting is used, so the network cannot lean towards MNIST."""

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

from training.chance import Chance

# A stroke is a curve through points "xy" of a grid 6 wide and 9 tall; a bar starts the next one.
FORMS = """
    30 12 05 18 39 58 65 52 30; 40 12 06 29 57 63 40 21; 00 60|60 69|69 09|09 00
    30 39; 30 39; 13 40|40 39; 12 30|30 39|19 59; 05 23 50|50 49; 12 30|30 39|09 69
    02 20 51 53 27 09|09 69; 12 30 52 46 19 08 17 48 69; 02 20 51 53 27 09|09 28 49 78
    00 60|60 09|09 69; 12 30 51 44 19|19 89
    01 30 51 43 24|24 55 67 39 08; 00 50|50 24|24 55 57 39 08; 00 50|50 59|14 54|09 59
    40 06|06 66|40 49; 10 05|05 65|50 49; 10 04 25 54|50 49; 30 06|06 76|44 49; 10 15|15 55|50 59
    10 04|04 33 65 58 29 08|10 60; 60 20 12 34 56 48 29 08; 11 14|14 44 56 39 08|20 70
    50 00|00 04|04 54|54 59|59 09
    50 21 05 18 39 57 45 25 07; 40 13 07 29 57 45 16; 50 00|00 09|09 59|59 55|55 05
    00 60|60 29; 00 60|60 29|15 65; 02 00|00 60|60 44 39; 01 10 31 60|60 29|15 55; 00 50|50 59
    51 30 11 23 46 58 39 18 26 43 51; 30 11 13 34 53 51 30|34 16 18 39 58 56 34
    41 20 02 35 57 39 17 34 60
    51 30 11 03 24 52|51 49; 51 30 11 13 34 52|51 55 48 29 08; 52 30 02 24 52|52 19
    51 30 11 13 34 52|50 59|59 09
"""
Glyph = list[np.ndarray]  # strokes, each an array of (x, y)


def curve(points: np.ndarray) -> np.ndarray:
    """A smooth stroke through the points."""
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1) ** 0.5 + 0.01
    times = np.r_[0, steps.cumsum()]
    return CubicSpline(times, points, bc_type="natural")(np.linspace(0, times[-1], 8 * len(times)))


def knots(form: str) -> Glyph:
    return [np.array([[*point] for point in part.split()], float) for part in form.split("|")]


KNOTS = [knots(form) for form in FORMS.strip().replace("\n", ";").split(";")]


def glyph(rng: Chance) -> Glyph:
    """A digit in some hand or, now and then, a scribble; its longer side is 1, about (0, 0)."""
    strokes = KNOTS[rng.integers(len(KNOTS))]
    if rng.odds(0.1):
        count = rng.integers(1, 3)
        strokes = [rng.uniform(0, (6, 9), (rng.integers(3, 7), 2)) for _ in range(count)]
    loose = rng.scale(0.003, 0.1) if rng.odds(0.25) else rng.uniform(0.1, 0.45)
    strokes = [curve(points + rng.normal(0, loose, points.shape)) for points in strokes]
    if rng.odds(0.06):  # gone over twice
        strokes += [stroke + rng.normal(0, 0.2, 2) for stroke in strokes if rng.odds(0.7)]
    waves, phases = rng.normal(0, 0.35, (2, 2)), rng.uniform(0, 7, 2)
    tremor = rng.normal(0, 2.5, (2, 2))
    slant = np.array([[rng.scale(0.55, 1.5), 0], [0, 1]])
    slant += loose * np.array([[0, rng.normal(0, 0.4)], [rng.normal(-0.3, 0.7), 0]])
    shake = loose * rng.scale(0.02, 0.3)
    strokes = [
        (s + 1.5 * loose * np.sin(s @ waves + phases) + shake * np.sin(s @ tremor)) @ slant
        for s in strokes
    ]
    low, high = bounds(strokes)
    return [(stroke - (low + high) / 2) / (high - low).max() for stroke in strokes]


def bounds(strokes: Glyph) -> tuple[np.ndarray, np.ndarray]:
    points = np.vstack(strokes)
    return points.min(axis=0), points.max(axis=0)


def placed(strokes: Glyph, size: float, centre: np.ndarray) -> Glyph:
    return [stroke * size + centre for stroke in strokes]


def drawn(strokes: Glyph, shape: tuple[int, ...], width: float) -> np.ndarray:
    lines = [np.round(16 * stroke).astype(np.int32) for stroke in strokes]
    return cv2.polylines(np.zeros(shape, np.uint8), lines, False, 1, round(width), shift=4)


def distance(strokes: Glyph, shape: tuple[int, ...]) -> np.ndarray:
    """How far each pixel is from the middle of a stroke, to a part of a pixel."""
    height, width = shape
    fine = drawn([2 * stroke + 0.5 for stroke in strokes], (2 * height, 2 * width), 1)
    away = np.minimum(cv2.distanceTransform(1 - fine, cv2.DIST_L2, 5), 999)
    return np.maximum(cv2.resize(away, (width, height)) / 2 - 0.2, 0)


def cover(away: np.ndarray, width: np.ndarray | float) -> np.ndarray:
    """The share of each pixel that a line covers, from its distance to the line's middle."""
    return np.clip(width / 2 + 0.5 - away, 0, np.minimum(width, 1)).astype(np.float32)
