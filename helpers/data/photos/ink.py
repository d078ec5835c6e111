"""How dark each pixel is against the paper around it, whatever the light and the pen."""

import cv2
import numpy as np


def resized(pixels: np.ndarray, side: int) -> np.ndarray:
    """The image with its longer side at `side`, so that all lengths can be in pixels."""
    scale = side / max(pixels.shape[:2])
    height, width = (max(1, round(length * scale)) for length in pixels.shape[:2])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return cv2.resize(pixels, (width, height), interpolation=method)


def square(size: int) -> np.ndarray:
    return np.ones((size, size), np.uint8)


def closed(image: np.ndarray, window: int) -> np.ndarray:
    """A grey closing: every dark mark narrower than the window is painted over."""
    return cv2.morphologyEx(image, cv2.MORPH_CLOSE, square(window))


def border(image: np.ndarray) -> np.ndarray:
    return np.r_[image[0], image[-1], image[:, 0], image[:, -1]]


def depth(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance to the nearest pixel outside the mask."""
    return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def centrality(shape: tuple[int, ...]) -> np.ndarray:
    """A weight that falls from one in the middle of a picture to nothing at its edges."""
    down, across = (np.sin(np.pi * (np.arange(n, dtype=np.float32) + 0.5) / n) for n in shape[:2])
    return np.outer(down, across)


def sharpness(image: np.ndarray) -> float:
    """The amount of crisp edge near the middle: strokes have much, and shadows little."""
    bend = cv2.Laplacian(image, cv2.CV_32F, ksize=7)
    return float((np.square(bend * bend) * centrality(image.shape) ** 2).sum()) ** 0.5


def dark_on_light(pixels: np.ndarray) -> np.ndarray:
    """The picture, inverted if it shows light strokes on a dark ground."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    rim = np.median(border(grey))
    if rim > 140:
        return pixels
    # A stroke is narrow, and it differs from most of what lies around it.
    window = max(grey.shape) // 2 | 1
    around = cv2.medianBlur(grey, min(window, 255))
    dark = np.minimum(closed(grey, window) - grey, cv2.subtract(around, grey))
    light = np.minimum(closed(255 - grey, window) - (255 - grey), cv2.subtract(grey, around))
    # The gaps in a bold digit are as narrow as its strokes, and then a black rim decides.
    return ~pixels if sharpness(light) > (0.5 if rim < 25 else 1) * sharpness(dark) else pixels


def bare_paper(pixels: np.ndarray, tight: bool = False) -> np.ndarray:
    """The picture with its strokes painted over and its shadows kept.

    A small window follows shadows best but must be wider than the pen, so take one size more
    than the smallest that lifts nearly all the crisp edges off the page. In a `tight` crop,
    what lies along the border is ink and not desk, and only half the window can reach past it.
    """
    grey = np.minimum.reduce(cv2.split(pixels))
    windows = [int(max(grey.shape) / parts) | 1 for parts in (48, 24, 12, 6, 3, 1.5)]
    papers = [closed(grey, window) for window in windows]
    lifted = np.array([sharpness(paper - grey) for paper in papers])
    left = np.array([sharpness(paper) for paper in papers])
    enough = max(
        int(np.argmax(lifted >= 0.8 * lifted.max())),
        int(np.argmax(left <= left.min() + 0.35 * lifted.max())),
    )
    return closed(pixels, windows[min(enough + 1 + tight, len(windows) - 1)])


def darkness(pixels: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """The share of the paper's light that each pixel absorbs: 0 for paper, 1 for black ink."""
    # The floor keeps the grain of a dark desk from being magnified into ink.
    light = np.maximum(paper, 0.5 * np.percentile(paper[::8, ::8], 90) + 1, dtype=np.float32)
    absorbed = (paper - pixels) / light
    dark = np.sqrt(cv2.transform(absorbed**2, np.full((1, 3), 1 / 3)))  # any channel may hold it
    # The usual pixel is paper, unless a bold digit covers most of a tight crop.
    return np.maximum(dark - min(float(np.median(dark[::4, ::4])), 0.2), 0)


def density(pixels: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """Each pixel's optical density in red, green and blue. Where inks cross, densities add."""
    return np.log((paper + np.float32(8)) / (pixels + np.float32(8)))


def hue(densities: np.ndarray) -> np.ndarray:
    """The usual colour of some pixels, as a unit vector, however dark they are."""
    usual = np.median(densities, axis=0) + 1e-4
    return usual / np.linalg.norm(usual)


def smoothed(pixels: np.ndarray, grain: float) -> np.ndarray:
    """Dark ink on light paper, with noise softened; `grain` is the size of the photo's pixels."""
    return dark_on_light(cv2.GaussianBlur(pixels, (0, 0), max(1, 0.3 * grain)))
