"""One picture to one MNIST digit, step by step, and the simpler recipes that it improves on."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageOps

from helpers.data.photos.form import FRAME, looks_written, mnist_form, redrawn
from helpers.data.photos.ink import bare_paper, darkness, density, depth, resized, smoothed
from helpers.data.photos.page import page_only
from helpers.data.photos.ruling import by_colour, is_lone_line, with_pen_lines, without_ruling
from helpers.data.photos.strokes import (
    central_digit,
    fills_frame,
    find_strokes,
    is_writing,
    pen_darkness,
    size_of,
)
from helpers.data.pictures import flatten
from helpers.project.errors import InputError

SIDE = 400  # the working size of a picture of one digit
DETAIL = 1000  # a picture is opened this large, in case the digit needs a closer look
SMALL = 60  # as it does if it spans fewer working pixels than this


def stages(picture: Image.Image) -> dict[str, np.ndarray]:
    """Every step's image, in order. The first two are RGB; in the rest, ink is high."""
    photo = np.asarray(flatten(picture, SIDE))
    page = page_only(photo)
    pixels = smoothed(resized(page, SIDE), SIDE / max(page.shape))
    for tight in (False, True):  # a tight crop shows only once the digit is found
        paper = bare_paper(pixels, tight)
        dark = darkness(pixels, paper)
        unruled = without_ruling(dark, reach=(0.65, 0.85))
        strokes = find_strokes(unruled)
        digit = central_digit(strokes, unruled)
        if not fills_frame(digit):
            break
    mended = by_colour(unruled, dark, density(pixels, paper), digit)
    if mended is None and (tight or is_lone_line(dark - unruled)):
        mended = with_pen_lines(unruled, dark, pen_darkness(dark))  # a stroke passed for ruling
    if mended is not None:
        unruled, strokes = mended, find_strokes(mended)
        digit = central_digit(strokes, unruled)
    digit = digit & is_writing(digit, unruled)
    if 0 < max(size_of(digit)) * max(page.shape) / SIDE < SMALL and max(picture.size) > SIDE:
        return stages(close_up(picture, digit))
    traced = redrawn(digit)
    return {
        "photo": photo,
        "paper": paper,
        "ink": dark,
        "no ruling": unruled,
        "strokes": strokes,
        "digit": digit,
        "redrawn": traced,
        "28×28": mnist_form(traced),
    }


def close_up(picture: Image.Image, digit: np.ndarray) -> Image.Image:
    """The part of the page around the digit, cut from the picture before it was reduced."""
    page = page_only(np.asarray(flatten(picture, DETAIL)))
    box = np.array(cv2.boundingRect(digit.astype(np.uint8))) * max(page.shape) / SIDE
    centre, reach = box[:2] + box[2:] / 2, 2 * box[2:].max()
    (left, top), (right, bottom) = np.array([centre - reach, centre + reach]).clip(0).astype(int)
    return flatten(Image.fromarray(page[top:bottom, left:right]), SIDE)


def is_doubtful(steps: dict[str, np.ndarray]) -> bool:
    """Whether the result does not look written, or much ink beside it was left behind."""
    digit, dark = steps["digit"], steps["no ruling"]
    away = depth(~digit)
    beside = (away > 5) & (away < 0.5 * max(size_of(digit))) & (dark > 0.6 * np.median(dark[digit]))
    return not looks_written(digit) or bool(beside.sum() > 0.5 * digit.sum())


def converted(picture: Image.Image) -> tuple[Image.Image, np.ndarray, bool]:
    """The working-size picture, its digit, and whether that is doubtful."""
    steps = stages(picture)
    if not steps["digit"].any():
        raise InputError("the picture is blank, or its digit is too faint or too small to find")
    return Image.fromarray(steps["photo"]), steps["28×28"], is_doubtful(steps)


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


def stopping_at(stage: str) -> Callable[[Image.Image], np.ndarray]:
    """The recipe that skips every step between this stage and MNIST's form."""

    def recipe(picture: Image.Image) -> np.ndarray:
        image = _last_stages(picture.size, picture.convert("RGBA").tobytes())[stage]
        return mnist_form(image if image.dtype == bool else find_strokes(image))

    return recipe


recipes: dict[str, Callable[[Image.Image], np.ndarray]] = {
    "resize and invert": resize_and_invert,
    "Otsu, crop, centre": otsu_crop_centre,
    "divide by the paper, threshold": stopping_at("ink"),
    "+ remove ruled lines": stopping_at("strokes"),
    "+ keep the central strokes": stopping_at("digit"),
    "+ redraw with MNIST's pen": stopping_at("redrawn"),
}
