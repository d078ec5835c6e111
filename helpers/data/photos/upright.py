"""Notice digits that lie sideways or under the wrong labels. Nothing here changes an image."""

import gzip
from collections.abc import Mapping
from functools import cache

import numpy as np

from helpers.project.folder import data_path

EXAMPLES = 3000  # of MNIST's training digits
MARGIN = 0.02  # a change in likeness that is more than chance
NO_DIGIT = 0.915  # about one real digit in 200 is this far from every example
FLAGGED_ONE = [1, 2, 4, 7]  # what a 1 with a flag or a foot resembles, as MNIST has few
POOL = np.exp(-0.5 * ((np.arange(28) - np.linspace(5, 23, 6)[:, None]) / 2) ** 2, dtype=np.float32)


def edges(images: np.ndarray) -> np.ndarray:
    """How much edge faces each of eight ways in each of 6x6 regions, as unit rows."""
    down, across = np.gradient(images.astype(np.float32), axis=(1, 2))
    facing = [down, across, (down + across) * 0.7, (down - across) * 0.7]
    facing = [face * face * face / (down**2 + across**2 + 1) for face in facing]
    pooled = [POOL @ np.maximum(sign * face, 0) @ POOL.T for face in facing for sign in (1, -1)]
    rows = np.sqrt(np.stack(pooled, axis=1)).reshape(len(images), -1)
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)


@cache
def examples() -> list[np.ndarray]:
    """The edges of a few hundred of each digit. Unpacking all of MNIST would take too long."""
    with (
        gzip.open(data_path("mnist/train-images-idx3-ubyte.gz")) as image_file,
        gzip.open(data_path("mnist/train-labels-idx1-ubyte.gz")) as label_file,
    ):
        images = np.frombuffer(image_file.read(16 + 784 * EXAMPLES), np.uint8, offset=16)
        labels = np.frombuffer(label_file.read(8 + EXAMPLES), np.uint8, offset=8)
    return [edges(images.reshape(-1, 28, 28)[labels == digit]) for digit in range(10)]


def likeness(images: np.ndarray) -> np.ndarray:
    """(n, 10): how near each image comes to the nearest example of each digit, from 0 to 1."""
    rows = edges(images)
    return np.column_stack([(rows @ digit.T).max(axis=1) for digit in examples()])


def fit(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return likeness(images)[np.arange(len(labels)), labels]


def matches(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Whether each image is most like its own label, as over four in five real ones are."""
    return likeness(images).argmax(axis=1) == labels


def needed_turn(turned: Mapping[int, np.ndarray], labels: np.ndarray) -> int:
    """The clockwise turn that plainly makes the images match their labels, or else 0.

    `turned` has the images at each turn that gives any. An unusual hand matches badly at every
    turn, and a 6 may pass for a 9, so the turn must win by far and for three different digits.
    """
    fits = {turn: fit(images, labels) for turn, images in turned.items()}
    turn = max(fits, key=lambda turn: fits[turn].mean(), default=0)
    if turn == 0 or matches(turned[turn], labels).mean() < 0.4:
        return 0
    gain = fits[turn] - fits.get(0, 0)
    wins, losses = gain > MARGIN, gain < -MARGIN
    plain = wins.sum() > 4 * losses.sum() + 0.2 * len(labels) and len(set(labels[wins])) >= 3
    return turn if plain else 0


def turns(images: np.ndarray) -> dict[int, np.ndarray]:
    odd = np.pad(images, ((0, 0), (0, 1), (0, 1)))  # so as to turn about MNIST's centre, (14, 14)
    return {turn: np.rot90(odd, -turn // 90, (1, 2))[:, :-1, :-1] for turn in (0, 90, 180, 270)}


def unlike_label(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Whether each image is like no digit, or far more like another, or like its own if turned."""
    now, *turned = (likeness(x) for x in turns(images).values())
    now[:, 1] = np.where(labels == 1, now[:, FLAGGED_ONE].max(axis=1), now[:, 1])
    own = np.arange(len(labels)), labels
    best = now.max(axis=1)
    rival = np.max([best, *(x[own] for x in turned)], axis=0)
    return (best < NO_DIGIT) | (rival > now[own] + 2 * MARGIN)


def is_shifted(images: np.ndarray, labels: np.ndarray, run: int) -> bool:
    """Whether `run` images in a row all look like the next label, or all like the last."""
    seen = likeness(images).argmax(axis=1)
    wrong = seen != labels
    slips = (wrong[:-1] & (seen[:-1] == labels[1:]), wrong[1:] & (seen[1:] == labels[:-1]))
    return any(b"\1" * run in slip.tobytes() for slip in slips)
