"""The small network that tells a pen's strokes from ruling, shadows and the desk.

`python -m training` trains it on simulated photos. It runs here in NumPy, as TensorFlow takes
longer to load than a folder of photos does to convert.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from helpers.project.folder import data_path

SIDE = 192  # of the pictures that it learned from
WIDTHS = (24, 40, 64, 96, 128)  # channels at each halving of the picture
WEIGHTS = "pen-strokes.npz"  # in `data`
OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [-0.5, -0.5, 1]])  # light, red, blue


def bare_paper(photo: np.ndarray) -> np.ndarray:
    """The median colour around each pixel, which keeps the shadows and loses the strokes."""
    height, width = photo.shape[:2]
    small = cv2.resize(photo, (-(-width // 4), -(-height // 4)), interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.medianBlur(small, 13), (width, height))


def density(photo: np.ndarray) -> np.ndarray:
    """The log of paper over photo, in red, green and blue: 0 for paper, however it is lit."""
    return np.log((bare_paper(photo) + np.float32(4)) / (photo + np.float32(4)))


def view(photo: np.ndarray) -> np.ndarray:
    """What the network sees, as int8: the density with its faint end stretched, and the photo."""
    stretched = 20 * np.arcsinh(cv2.transform(density(photo), 50 * OPPONENTS))
    return np.dstack([stretched.clip(-127, 127).round(), 32 + photo // 3]).astype(np.int8)


def u_net(x: Any, convolve: Callable[..., Any], doubled: Callable[[Any], Any]) -> Any:
    """Halve the picture five times to see it whole, then double it with each size's detail."""
    details = []
    for width, size in zip(WIDTHS, (4, 3, 3, 3, 3), strict=True):
        x = convolve(convolve(x, width, size, stride=2), width)
        details.append(x)
    x = convolve(details.pop(), WIDTHS[-1])
    for width in WIDTHS[-2::-1]:
        x = doubled(convolve(x, width, size=1)) + details.pop()
        x = convolve(convolve(x, width), width)
    return x


@cache
def weights() -> list[np.ndarray]:
    """Each layer's kernel and then its bias."""
    with np.load(data_path(WEIGHTS)) as arrays:
        return [array.astype(np.float32) for array in arrays.values()]


def convolved(x: np.ndarray, kernel: np.ndarray, stride: int) -> np.ndarray:
    size, _, _, width = kernel.shape
    margin = ((size - 1) // 2,) * 2
    padded = np.pad(x, (margin, margin, (0, 0)))
    windows = sliding_window_view(padded, kernel.shape[:3])[::stride, ::stride]
    result = np.empty((*windows.shape[:2], width), np.float32)
    flat, rows = kernel.reshape(-1, width), max(1, 512 // result.shape[1])
    for top in range(0, len(result), rows):  # a few rows of windows fit the processor's cache
        part = slice(top, top + rows)
        np.matmul(windows[part].reshape(-1, len(flat)), flat, out=result[part].reshape(-1, width))
    return result


def find_ink(photo: np.ndarray) -> np.ndarray:
    """(2, height, width): the chance that each pixel is writing, and that it is the main digit."""
    arrays = iter(weights())

    def convolve(x: np.ndarray, width: int, size: int = 3, stride: int = 1) -> np.ndarray:
        x = convolved(x, next(arrays), stride)
        x += next(arrays)
        return np.maximum(x, 0, out=x)

    height, width = photo.shape[:2]
    x = np.pad(view(photo), ((0, -height % 32), (0, -width % 32), (0, 0))) / np.float32(64)
    x = u_net(x, convolve, lambda x: x.repeat(2, axis=0).repeat(2, axis=1))
    kernel, bias = arrays  # from each place to the 2x2 pixels that it stands for
    odds = np.einsum("yxc,ijkc->kyixj", x, kernel, optimize=True).reshape(2, 2 * len(x), -1)
    return expit(odds[:, :height, :width] + bias[:, None, None])
