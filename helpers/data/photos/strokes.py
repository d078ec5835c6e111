"""From the network's chances to the strokes of a digit."""

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from helpers.data.photos.form import depth

TRUSTED = 0.87  # the least mean chance along a stroke; a crease or a shadow often has less


def box_of(mask: np.ndarray) -> np.ndarray:
    """Left, top, width and height."""
    return np.array(cv2.boundingRect(mask.astype(np.uint8)))


def pieces_of(chance: np.ndarray) -> np.ndarray:
    """The strokes, numbered. A likely pixel counts if it is joined to one that is nearly sure."""
    pieces = cv2.connectedComponents((chance > 0.4).astype(np.uint8))[1]
    return pieces * np.isin(pieces, pieces[chance > 0.8])


def main_digit(writing: np.ndarray, main: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """The weightiest stroke near the middle, and the sizeable ones of its pen that lie close by."""
    pieces = pieces_of(writing)

    def totals(values: np.ndarray) -> np.ndarray:
        return np.bincount(pieces.ravel(), (values * (pieces > 0)).ravel())

    area = totals(np.ones_like(main)).clip(1)
    middles = skeletonize(pieces > 0)  # as the edges of a blurred stroke are always unsure
    trusted = totals(writing * middles) > TRUSTED * totals(middles)
    if not trusted.any():
        return np.zeros(pieces.shape, bool)
    down, across = (np.sin(np.pi * (np.arange(n) + 0.5) / n) for n in main.shape)
    first = (trusted * totals((main + 0.1) * np.sqrt(ink + 1e-3) * np.outer(down, across))).argmax()
    darkness = totals(ink) / area
    alike = (darkness > 0.3 * darkness[first]) & (area > 0.04 * area[first])
    reach = np.where(totals(main) > 0.4 * area, 0.3, 0.06) * alike  # as a share of the digit's size
    digit = pieces == first
    while True:
        near = depth(~digit) < reach[pieces] * box_of(digit)[2:].max()
        grown = digit | np.isin(pieces, pieces[near])
        if (grown == digit).all():
            return digit
        digit = grown


def lone_bar(photo: np.ndarray) -> np.ndarray:
    """A 1 from top to bottom of a clean picture, if any: the network takes it for a line."""
    grey = photo.mean(axis=2)
    contrast = np.abs(grey - np.median(grey[:, [0, -1]]))
    bar = contrast > max(contrast.max() / 2, 60)
    alone = ndimage.label(bar, np.ones((3, 3)))[1] == 1 and np.median(contrast[~bar]) < 1
    return bar & (alone and bar.any(axis=1).mean() > 0.8 and bar[:, [0, -1]].mean() < 0.3)
