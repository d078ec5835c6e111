"""Take printed lines off the page and leave the strokes that cross them."""

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from helpers.data.photos.ink import hue, square

SLOPES = np.linspace(-0.3, 0.3, 41)  # up to 17 degrees either way
STEP = 4  # lines are followed on a picture squeezed this many times along them


def upright(length: float) -> np.ndarray:
    """A structuring element that runs down. OpenCV is far quicker down than across."""
    return np.ones((int(length) | 1, 1), np.uint8)


def straight_lines(thin: np.ndarray, reach: float, slopes: np.ndarray) -> np.ndarray:
    """The lines that run for `reach` columns from an edge, or twice as far elsewhere."""
    height, columns = thin.shape
    lines = np.zeros_like(thin)
    for slope in slopes:
        rise = slope * STEP * columns
        shear = np.array([[rise / columns, 1, max(0, -rise)], [1, 0, 0]])  # and stand them up
        size = (height + int(abs(rise)) + 1, columns)
        stood = cv2.warpAffine(thin, shear, size, flags=cv2.INTER_NEAREST, borderValue=0)
        stood = cv2.morphologyEx(stood, cv2.MORPH_CLOSE, upright(5))
        long = cv2.morphologyEx(stood, cv2.MORPH_OPEN, upright(2 * reach))
        # The opening gives a line's faintest stretch; allow for the darker ones.
        local = cv2.morphologyEx(stood, cv2.MORPH_OPEN, upright(reach / 4))
        found = np.minimum(local, cv2.add(long, long // 2))
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        lines = np.maximum(lines, cv2.warpAffine(found, shear, (columns, height), flags=flags))
    return lines


def bowing(thin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How a curved page bends its lines: at each column, y has become scale * y + shift.

    The slope of the edges is fitted as a cubic in x times a line in y. Each round gives less
    weight to the edges that disagree, which are the pen's.
    """
    height, columns = thin.shape
    soft = cv2.GaussianBlur(thin.astype(np.float32), (0, 0), sigmaX=1, sigmaY=2)
    down, across = (cv2.Scharr(soft, cv2.CV_32F, dx, 1 - dx) for dx in (0, 1))
    strong = np.abs(down) > np.maximum(0.15 * np.abs(down).max(), 2 * np.abs(across) / STEP)
    y, x = (place[:: 1 + strong.sum() // 2000] for place in np.nonzero(strong))
    slope = -across[y, x] / down[y, x]
    powers = np.vander(np.linspace(-1, 1, columns), 4)
    terms = np.hstack([powers[x], powers[x] * y[:, None] / height])
    fit = np.zeros(8)
    for tolerance in np.geomspace(0.3, 0.02, 8) * STEP:
        weighted = terms.T / (1 + ((slope - terms @ fit) / tolerance) ** 2) ** 2
        fit = np.linalg.solve(weighted @ terms + 0.01 * np.eye(8), weighted @ slope)
    scale = np.exp(np.cumsum(powers @ fit[4:]).clip(-height, height) / height)
    shift = scale * np.cumsum(powers @ fit[:4] / scale)
    return scale.astype(np.float32), shift.astype(np.float32)


def bowed_lines(thin: np.ndarray, reach: float) -> np.ndarray:
    """The lines that are straight once the page is pressed flat."""
    scale, shift = bowing(thin)
    y, x = np.mgrid[: thin.shape[0], : thin.shape[1]].astype(np.float32)
    flat = (y - shift) / scale
    top, bottom = np.clip([flat.min(), flat.max()], -len(thin), 2 * len(thin))
    levels = np.arange(top, bottom + 1, dtype=np.float32)[:, None]
    pressed = cv2.remap(thin, x[0] + 0 * levels, scale * levels + shift, cv2.INTER_NEAREST)
    lines = straight_lines(pressed, reach, SLOPES[np.abs(SLOPES) < 0.035])
    if ndimage.label(lines.mean(axis=1) > 0.4 * lines.mean(axis=1).max())[1] < 4:
        return np.zeros_like(thin)  # the fit has followed the pen
    return cv2.remap(lines, x, flat - top, cv2.INTER_NEAREST)


def level_lines(dark: np.ndarray, reach: float, thickness: int) -> np.ndarray:
    """The darkness of thin, long, nearly level lines."""
    height, width = dark.shape
    # Only what is both thick and long is set aside, so a line runs on through a crossing stroke.
    wide = np.pad(dark, ((0, 0), (2 * thickness,) * 2), "edge")
    thin = cv2.morphologyEx(wide, cv2.MORPH_TOPHAT, np.ones((thickness, 3 * thickness), np.uint8))
    thin = thin[:, 2 * thickness : -2 * thickness]
    thin = cv2.resize(thin, (max(1, width // STEP), height), interpolation=cv2.INTER_AREA)
    thin = cv2.dilate(cv2.blur(thin, (3, 1)), upright(5))  # dotted or wavy lines count too
    thin = cv2.convertScaleAbs(thin, alpha=255)
    lines = np.maximum(straight_lines(thin, reach / STEP, SLOPES), bowed_lines(thin, reach / STEP))
    return cv2.resize(lines, (width, height)).astype(np.float32) / 255


def mended(rest: np.ndarray, dark: np.ndarray, gap: int) -> np.ndarray:
    """Restore the darkness wherever a stroke goes on at both sides of a level gap."""
    bridged = rest
    for lean in (-1, -0.5, 0, 0.5, 1):
        run = round(lean * (gap // 2))
        bridge = np.zeros((gap, 2 * abs(run) + 1), np.uint8)
        cv2.line(bridge, (abs(run) - run, 0), (abs(run) + run, gap - 1), 1)
        bridged = np.maximum(bridged, cv2.morphologyEx(rest, cv2.MORPH_CLOSE, bridge))
    return np.minimum(dark, bridged)


def without_ruling(dark: np.ndarray, reach: tuple[float, float], thickness: int = 21) -> np.ndarray:
    """The darkness less its lines; `reach` is a share of the picture's width, then its height."""
    # Both ways are searched on the whole page, as taking off a heavy line cuts those that cross it.
    for view, share in zip((dark, dark.T.copy()), reach, strict=True):
        lines = level_lines(view, share * view.shape[1], thickness)
        lines = np.maximum(lines - np.percentile(lines[:, ::8], 20), 0)  # grain is no line
        dark = mended(np.maximum(dark - 1.3 * lines, 0), dark, thickness).T.copy()
    return dark


def by_colour(
    unruled: np.ndarray, dark: np.ndarray, colours: np.ndarray, digit: np.ndarray
) -> np.ndarray | None:
    """The darkness that has the pen's colour, or None unless the ruling's plainly differs."""
    removed = dark - unruled
    ruling = (removed > max(0.4 * removed.max(), 0.06)) & (unruled < 0.2 * dark)
    pen = digit & (unruled > 0.7 * dark)
    if ruling.sum() < max(dark.shape) or not pen.any():
        return None
    colours = cv2.GaussianBlur(colours, (0, 0), 1.5)  # a camera records colour coarsely
    ink, print_ = hue(colours[pen]), hue(colours[ruling])
    own = ink - (ink @ print_) * print_  # what no amount of ruling can give
    if np.linalg.norm(own) < 0.1:
        return None
    amount = np.maximum(colours @ own, 0)
    level = np.median(dark[pen])
    amount *= level / (np.median(amount[pen]) + 1e-6)
    kept = np.minimum(unruled, 2.5 * cv2.dilate(amount, square(3)))
    # A stroke along a line went with it. Put it back, but not a margin of the pen's colour.
    _, pieces = cv2.connectedComponents((np.minimum(amount, dark) > 0.5 * level).astype(np.uint8))
    strokes = np.isin(pieces, pieces[pen]) & (pieces > 0)
    return kept if crosses(strokes) else np.where(strokes, dark, kept)


def crosses(mask: np.ndarray) -> bool:
    """Whether a mask reaches two opposite edges of the picture."""
    return any(side[:3].any() and side[-3:].any() for side in (mask, mask.T))


def is_lone_line(removed: np.ndarray) -> bool:
    """Whether just one line was removed, and it stops short: printed lines seldom do both."""
    lines = removed > 0.35 * removed.max()
    boxes = cv2.connectedComponentsWithStats(cv2.dilate(lines.astype(np.uint8), square(15)))[2]
    long = (boxes[1:, 2:4] > 0.4 * np.array(lines.shape[::-1])).any(axis=1)
    return long.sum() == 1 and not crosses(lines)


def with_pen_lines(unruled: np.ndarray, dark: np.ndarray, pen: float) -> np.ndarray:
    """Put back the removed lines that are as dark as the pen, unless no digit has that many."""
    lines = cv2.dilate(dark - unruled, square(15))
    too_many = skeletonize(lines > 0.45 * pen).sum() > 1.8 * max(dark.shape)
    return unruled if too_many else np.where(lines > 0.6 * pen, dark, unruled)
