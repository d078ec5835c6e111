"""MNIST's own form: its pen, a 20x20 box with anti-aliasing, and centring by mass in 28x28."""

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

BOX, FRAME = 20, 28
ZOOM = 6  # strokes are redrawn this many times larger than they end up
PEN = 2.5  # MNIST's usual stroke width in pixels, as `stroke_width` measures it


def resized(pixels: np.ndarray, side: int) -> np.ndarray:
    """The image with its longer side at `side`, so that all lengths can be in pixels."""
    scale = side / max(pixels.shape[:2])
    height, width = (max(1, round(length * scale)) for length in pixels.shape[:2])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return cv2.resize(pixels, (width, height), interpolation=method)


def depth(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance to the nearest pixel outside the mask."""
    return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def fitted(ink: np.ndarray, side: int) -> np.ndarray:
    """The ink, cropped and scaled so that its longer side is `side`."""
    left, top, width, height = cv2.boundingRect((ink > 0).astype(np.uint8))
    return resized(ink[top : top + height, left : left + width].astype(np.float32), side)


def mnist_form(ink: np.ndarray) -> np.ndarray:
    """Fit light-on-black ink of any size to 20x20, and put its centre of mass at (14, 14)."""
    image = np.zeros((FRAME, FRAME), np.uint8)
    if ink.any():
        small = fitted(ink, BOX)
        corner = np.round(FRAME / 2 - np.array(ndimage.center_of_mass(small))).astype(int)
        top, left = corner.clip(0, FRAME - np.array(small.shape))
        height, width = small.shape
        image[top : top + height, left : left + width] = np.round(255 * small / small.max())
    return image


def half_width(shape: np.ndarray) -> float:
    """The usual distance from the middle of a stroke to its edge."""
    return float(np.median(depth(shape)[skeletonize(shape)]))


def redrawn(digit: np.ndarray) -> np.ndarray:
    """The digit with its strokes brought to MNIST's width and its loops kept open."""
    if not digit.any():
        return digit
    ink = np.pad(fitted(digit, round((BOX - PEN / 2) * ZOOM)), 2 * ZOOM)
    shape = ink > 0.25 * ink.max()
    growth = PEN * ZOOM / 2 - half_width(shape)
    if growth < 0:  # go only half way: paring a broad stroke would break the narrow ones
        return depth(shape) > -growth / 2
    grown = depth(~shape) <= growth
    loops = ndimage.binary_fill_holes(shape) & ~shape
    return shape | grown & (depth(~skeletonize(loops)) > 0.6 * ZOOM) if loops.any() else grown


def looks_written(digit: np.ndarray) -> bool:
    """Whether a mask could be a digit's few pen strokes, and not stripes, crumbs or a blot."""
    small = fitted(digit, 100) > 0.25
    shape = np.pad(small, 2)
    return bool(
        1 <= ndimage.label(depth(~shape) <= 2)[1] <= 3
        and small.shape[1] < 2.2 * small.shape[0]  # a 2 with a long tail is twice as wide as tall
        and skeletonize(shape).sum() < 400  # a round 0 is about 300 long
        and half_width(shape) < 17
    )


def stroke_width(images: np.ndarray) -> np.ndarray:
    """Each 28x28 digit's usual stroke width in pixels, measured at half its brightness."""
    shapes = (np.pad(resized(image, FRAME * ZOOM) > image.max() / 2, 1) for image in images)
    return np.array([2 * half_width(shape) / ZOOM if shape.any() else 0.0 for shape in shapes])
