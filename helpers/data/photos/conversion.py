"""One picture to one MNIST digit, step by step, and the simpler recipes that it improves on."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageOps
from skimage.filters import threshold_otsu
from skimage.morphology import skeletonize

from helpers.data.photos import network
from helpers.data.photos.form import FRAME, depth, looks_written, mnist_form, redrawn, resized
from helpers.data.photos.strokes import box_of, lone_bar, main_digit
from helpers.data.pictures import flatten
from helpers.project.errors import InputError

SIDE = 400  # the size at which a picture of one digit is kept
DETAIL = 1000  # it is opened this large, in case the digit needs a closer look
SMALL = 0.25  # as it does if it spans less than this share of the picture
SURE = 0.92  # the mean chance along its strokes that nearly every real digit reaches


def stages(picture: Image.Image) -> dict[str, np.ndarray]:
    """Every step's image, in order. The first two are RGB; in the rest, ink is high."""
    whole = np.asarray(flatten(picture, DETAIL))
    steps = digit_in(whole)
    box = box_of(steps["digit"])
    if 0 < box[2:].max() < SMALL * network.SIDE:
        steps = digit_in(close_up(whole, box * max(whole.shape) / network.SIDE))
    elif not box.any():
        steps["digit"] = lone_bar(steps["photo"])
    traced = redrawn(steps["digit"])
    return steps | {"redrawn": traced, "28×28": mnist_form(traced)}


def digit_in(pixels: np.ndarray) -> dict[str, np.ndarray]:
    photo = resized(pixels, network.SIDE)
    ink = np.linalg.norm(network.density(photo), axis=2)
    writing, main = network.find_ink(photo)
    paper, digit = network.bare_paper(photo), main_digit(writing, main, ink)
    return {"photo": photo, "paper": paper, "ink": ink, "strokes": writing, "digit": digit}


def close_up(photo: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The box, with enough of the page around it to show how its lines run."""
    centre, reach = box[:2] + box[2:] / 2, 1.4 * box[2:].max()
    (left, top), (right, bottom) = np.array([centre - reach, centre + reach]).clip(0).astype(int)
    return photo[top:bottom, left:right]


def is_doubtful(steps: dict[str, np.ndarray]) -> bool:
    """Whether the result does not look written, the network is unsure, or ink is left beside."""
    digit, writing = steps["digit"], steps["strokes"]
    away = depth(~digit)
    beside = writing[(away > 2) & (away < 0.3 * box_of(digit)[2:].max())].sum() / digit.sum()
    unsure = writing[skeletonize(digit)].mean() < SURE
    return bool(not looks_written(digit) or unsure or beside > 0.1)


def converted(picture: Image.Image) -> tuple[Image.Image, np.ndarray, bool]:
    """The working-size picture, its digit, and whether that is doubtful."""
    steps = stages(picture)
    if not steps["digit"].any():
        raise InputError("the picture is blank, or its digit is too faint, small or unclear")
    return flatten(picture, SIDE), steps["28×28"], is_doubtful(steps)


def convert(picture: Image.Image) -> np.ndarray:
    """The picture's digit as uint8 (28, 28), light on black. A blank picture is an InputError."""
    return converted(picture)[1]


def resize_and_invert(picture: Image.Image) -> np.ndarray:
    grey = flatten(picture, SIDE).convert("L")
    return np.asarray(ImageOps.invert(grey.resize((FRAME, FRAME), Image.Resampling.LANCZOS)))


def otsu_crop_centre(picture: Image.Image) -> np.ndarray:
    grey = np.asarray(flatten(picture, SIDE).convert("L"))
    return mnist_form(cv2.threshold(grey, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1])


@lru_cache(1)
def _last_stages(size: tuple[int, int], pixels: bytes) -> dict[str, np.ndarray]:
    """Several recipes in a row are tried on the same picture."""
    return stages(Image.frombytes("RGBA", size, pixels))


def stopping_at(
    stage: str, strokes: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> Callable[[Image.Image], np.ndarray]:
    """The recipe that skips every step between this stage and MNIST's form."""

    def recipe(picture: Image.Image) -> np.ndarray:
        steps = _last_stages(picture.size, picture.convert("RGBA").tobytes())
        return mnist_form(strokes(steps[stage]))

    return recipe


recipes: dict[str, Callable[[Image.Image], np.ndarray]] = {
    "resize and invert": resize_and_invert,
    "Otsu, crop, centre": otsu_crop_centre,
    "divide by the paper, threshold": stopping_at("ink", lambda ink: ink > threshold_otsu(ink)),
    "+ find the pen's strokes": stopping_at("strokes", lambda chance: chance > 0.5),
    "+ keep the main digit": stopping_at("digit"),
    "+ redraw with MNIST's pen": stopping_at("redrawn"),
}
