"""Decide which pixels are strokes, and which strokes are the digit."""

import cv2
import numpy as np
from scipy import ndimage

from helpers.data.photos.ink import border, centrality, depth, square

FAINTEST = 0.03  # ink absorbs at least this share of the light


def pen_darkness(dark: np.ndarray) -> float:
    """How dark this pen writes: the level of a short stroke's worth of the best central pixels."""
    count = min(max(dark.shape) // 2, dark.size - 1)
    best = np.argpartition(-dark * centrality(dark.shape), count, axis=None)[:count]
    return float(np.median(dark.flat[best]))


def grain(dark: np.ndarray) -> float:
    """How dark the bare paper gets by chance."""
    return float(np.percentile(dark[::2, ::2], 65)) * 6


def hysteresis(
    dark: np.ndarray, faint: np.ndarray | float, sure: float, skip: int = 1
) -> np.ndarray:
    """A `faint` pixel is ink if it is joined to a `sure` one, by steps of up to `skip` pixels."""
    # A stroke ends where it has half its darkness, so blur does not fill small loops.
    ink = (dark > faint) & (dark > 0.5 * cv2.dilate(dark, square(9)))
    _, pieces = cv2.connectedComponents(cv2.dilate(ink.astype(np.uint8), square(skip)))
    return ink & np.isin(pieces, pieces[ink & (dark > max(sure, FAINTEST))])


def find_strokes(dark: np.ndarray) -> np.ndarray:
    pen = pen_darkness(dark)
    return hysteresis(dark, max(0.15 * pen, min(grain(dark), 0.35 * pen)), 0.45 * pen)


def size_of(mask: np.ndarray) -> tuple[int, int]:
    """The width and height of the box around a mask."""
    _, _, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return width, height


def is_writing(mask: np.ndarray, dark: np.ndarray) -> bool:
    """Whether the best mark on a page is more than grain, a shadow, a speck or the page's rim."""
    if not mask.any():
        return False
    level = np.median(dark[mask])
    around = cv2.dilate(mask.astype(np.uint8), square(21)) > 0
    paper = np.percentile(dark[~around], 90) if not around.all() else 0
    outline = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_GRADIENT, square(3)) > 0
    steps = cv2.morphologyEx(dark, cv2.MORPH_GRADIENT, square(15))[outline]
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    span = max(width, height) / max(mask.shape)
    central = centrality(mask.shape)[top + height // 2, left + width // 2]
    return bool(
        level > np.clip(2.2 * paper, FAINTEST, 0.2)
        and steps.size > 0
        and np.median(steps) > level * np.clip(depth(mask).max() / 120, 0.3, 0.65)  # a crisp edge
        and span > 0.02
        and (central > 0.25 or span > 0.08 and not border(mask).any())
        and (width < mask.shape[1] or height > 0.25 * width)  # or it is a ruled line
    )


def fills_frame(digit: np.ndarray) -> bool:
    """Whether the picture is a tight crop; one as narrow as a 1 must be."""
    width, height = size_of(digit)
    rows, columns = digit.shape
    return height > 0.8 * rows or width > 0.8 * columns or columns < 0.4 * rows


def central_digit(strokes: np.ndarray, dark: np.ndarray) -> np.ndarray:
    """The weightiest stroke near the middle, with every sizeable stroke that lies close by."""
    count, pieces, boxes, _ = cv2.connectedComponentsWithStats(strokes.astype(np.uint8))
    if count <= 2:
        return strokes
    ink = np.bincount(pieces.ravel(), (dark * strokes).ravel())
    weight = np.bincount(pieces.ravel(), (dark * strokes * centrality(dark.shape) ** 2).ravel())
    at_edge = np.isin(np.arange(count), border(pieces))
    main = np.argmax(weight * np.where(at_edge, 0.2, 1))
    starts, ends = boxes[:, :2], boxes[:, :2] + boxes[:, 2:4]
    sizes = (ends - starts).max(axis=1)
    chosen = np.arange(count) == main
    while True:
        digit = chosen[pieces]
        size = max(size_of(digit))
        gaps = ndimage.minimum(depth(~digit)[strokes], pieces[strokes], np.arange(count))
        close = (gaps < np.minimum(0.25 * size, sizes)) & (ink > 0.02 * ink[main])
        # A long stroke may lie further off, if the whole still has the outline of one digit.
        start, end = starts[chosen].min(axis=0), ends[chosen].max(axis=0)
        width, height = (np.maximum(ends, end) - np.minimum(starts, start)).T
        fits = (width < height) & (height < 1.6 * size)
        joins = ~chosen & (close | fits & (gaps < 0.5 * size) & (ink > 0.25 * ink[main]))
        joins &= ~at_edge | at_edge[main] | (gaps < 0.08 * size) & (sizes < size) | (gaps < 5)
        if not joins.any():
            return digit
        chosen |= joins
