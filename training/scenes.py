"""Simulated photos of writing, each with the pixels that the network should find."""

import cv2
import numpy as np

from helpers.data.photos.form import resized
from helpers.data.photos.network import SIDE, view
from training import page
from training.chance import Chance
from training.hand import cover, distance, drawn

LAYOUTS = page.one_digit, page.tight_crop, page.part_of_sheet
EITHER = 2  # in a target: neither answer is wrong here
# How much red, green and blue each ink absorbs: black, blue, red, green, purple and cyan.
INKS = np.array(
    [[1, 1, 1], [1, 0.9, 0.4], [0.25, 1, 1], [1, 0.4, 0.8], [0.6, 1, 0.4], [1, 0.4, 0.3]],
    np.float32,
)


def ink_colour(rng: Chance) -> np.ndarray:
    if rng.odds(0.08):
        return rng.tint(1.2)
    return INKS[rng.choice(6, p=[0.42, 0.32, 0.16, 0.03, 0.04, 0.03])] * rng.tint(0.1)


def strokes(rng: Chance, writing: page.Writing, even: bool) -> tuple[np.ndarray, np.ndarray]:
    """How much ink each pixel holds, and the targets: all the writing, and the main digit."""
    shape, size = writing.shape, writing.size
    width = writing.pen * np.exp(rng.uniform(0, 0.25) * rng.field(shape, size / 3))
    if rng.odds(0.2):  # ragged edges
        width += min(writing.pen / 6, 3) * rng.field(shape, rng.scale(1.5, 6))
    away = distance(sum(writing.glyphs, []), shape)
    ink = cover(away, width.clip(0.4))
    if even and writing.pen > 6 and rng.odds(0.3):  # large pixels, each on or off
        coarse = resized(ink, round(SIDE / rng.uniform(2, min(writing.pen / 2, 18)))) > 0.5
        method = cv2.INTER_NEAREST if rng.odds(0.4) else cv2.INTER_LINEAR
        ink = cv2.resize(coarse.astype(np.float32), shape[::-1], interpolation=method)
    if not even:
        pressure = rng.field(shape, max(3, size * rng.scale(0.06, 0.6)))
        ink *= (0.85 + rng.scale(0.04, 0.4) * pressure).clip(rng.scale(0.08, 0.5), 1)
        ink *= (1 - rng.scale(0.02, 0.45) * np.abs(rng.field(shape, rng.scale(1, 4)))).clip(0)
        if rng.odds(0.25):  # a ballpoint's streaks
            ink *= (
                1 - rng.uniform(0, 0.6) * np.cos(away * rng.scale(2, 8) / max(writing.pen, 2)) ** 2
            )
    written = away < np.maximum(width / 2, 1)
    main = written.astype(np.uint8)
    if len(writing.glyphs) > 1:
        around = [drawn(glyph, shape, 1.2 * writing.pen + 3) for glyph in writing.glyphs]
        main &= around[0]
        written &= np.sum(around, axis=0, dtype=np.uint8) < 2  # digits that touch are parted
    if writing.pitch is not None:
        main[:] = EITHER
    return ink, np.dstack([written, main])


def surroundings(rng: Chance, shape: tuple[int, int]) -> np.ndarray:
    """Wood, cloth, a patterned floor or more paper."""
    texture = rng.field(shape, rng.scale(1.5, 40), stretch=rng.scale(1, 30))
    if rng.odds(0.4):
        texture = np.tanh(6 * np.sin(rng.scale(0.7, 4) * texture) + rng.normal(0, 3))
    colour = rng.scale(0.05, 1) if rng.odds(0.6) else rng.uniform(0.6, 1)
    pattern = np.exp(rng.scale(0.02, 0.5) * texture[..., None] * rng.tint(0.3))
    return colour * rng.tint(rng.scale(0.05, 0.6)) * pattern


def light(rng: Chance, shape: tuple[int, int], contrast: float) -> np.ndarray:
    """Uneven light with shadows, soft and hard, and the creases and grain of the paper."""
    level = rng.scale(0.01, 0.25) * rng.field(shape, rng.scale(100, 400))
    level += min(rng.scale(0.002, 0.06), contrast / 5) * rng.field(shape, rng.scale(1, 5))
    level += min(rng.scale(0.002, 0.04), contrast / 3) * rng.field(shape, rng.scale(5, 40), 3)
    if rng.odds(0.15):
        crease = rng.field(shape, rng.scale(150, 500)) * rng.scale(15, 90)
        level += min(0.15, contrast / 2) * rng.normal() * np.tanh(crease) / (1 + np.abs(crease))
    lit = np.exp(level)[..., None] * rng.tint(0.04)
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
        outline = rng.field(shape, rng.scale(130, 500), stretch=rng.scale(0.5, 8)) + rng.normal(
            0, 0.5
        )
        if rng.odds(0.15):  # a finger's or a cable's
            outline = rng.uniform(0.1, 0.5) - np.abs(outline)
        shade = (1 + np.tanh(outline * rng.scale(2, 40)))[..., None] / 2
        lit *= 1 - shade * rng.uniform(0.05, 0.7) * rng.tint(0.1)
    return lit / lit.mean(axis=(0, 1)).max().clip(0.8)


def camera(rng: Chance, light: np.ndarray, writing: page.Writing, noise: float) -> np.ndarray:
    """Blur, few pixels, sharpening, noise and JPEG."""
    height, width = writing.shape
    most = min(writing.size / 25, 0.6 + writing.pen * 0.7)
    light = np.asarray(cv2.GaussianBlur(light, (0, 0), 0.3 + most * rng.random() ** 3))
    if rng.odds(0.3):
        shrink = min(1, max(rng.scale(0.05, 0.9), 14 / writing.size, 0.45 / writing.pen))
        small = max(2, round(width * shrink)), max(2, round(height * shrink))
        light = cv2.resize(light, small, interpolation=cv2.INTER_AREA)
    if noise and rng.odds(0.4):
        light += rng.uniform(0, 1.2) * (light - cv2.GaussianBlur(light, (0, 0), rng.scale(0.7, 3)))
    light = light + noise * rng.standard_normal((*light.shape[:2], 1), np.float32)
    light += noise * rng.random() * rng.field(light.shape, rng.scale(2, 8))
    photo = (255 * light.clip(0, 1) + 0.5).astype(np.uint8)
    if rng.odds(0.6 if noise else 0.2):
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.uniform(45, 98))]
        photo = cv2.imdecode(cv2.imencode(".jpg", photo, quality)[1], cv2.IMREAD_COLOR)
    method = cv2.INTER_NEAREST if rng.odds(0.1) else cv2.INTER_LINEAR
    return cv2.resize(photo, (width, height), interpolation=method)


def scene(rng: Chance) -> tuple[np.ndarray, np.ndarray]:
    """An RGB photo of at most SIDE by SIDE, and its two targets."""
    layout = LAYOUTS[rng.choice(3, p=[0.6, 0.13, 0.27])]
    writing, tight = layout(rng), layout is page.tight_crop
    on_screen, blank = rng.odds(0.55 if tight else 0.08), rng.odds(0.07)
    ink, targets = strokes(rng, writing, even=on_screen and rng.odds(0.8))
    pen = rng.uniform(0.55, 1.2) if on_screen or rng.odds(0.6) else rng.scale(0.1, 0.6)
    pen = max(pen, 0.14 / min(writing.pen, 1.4))  # a hairline must be visible,
    pen = max(pen, min(writing.pen / 30, 0.55))  # and a marker darker than a shadow
    colour = ink_colour(rng)
    contrast = pen * min(writing.pen / 1.5, 1) * colour.mean()
    tint = rng.tint(0.7 if rng.odds(0.08) else 0.05)
    photo = np.ones((*writing.shape, 3), np.float32) * tint

    def paint(amount: np.ndarray, absorbed: np.ndarray) -> None:
        photo[:] *= 1 - np.minimum(amount[..., None] * absorbed, 1 if on_screen else 0.95)

    crowded = writing.pitch is not None and writing.pitch.min() <= 1.1 * writing.size
    if rng.odds(0.1 if on_screen else 0.3 if tight else 0.65):
        print_colour = colour if rng.odds(0.2) else INKS[rng.choice([0, 0, 1, 5])] * rng.tint(0.15)
        paint(page.ruling(rng, writing), min(0.9, pen * rng.scale(0.2, 3)) * print_colour)
    elif rng.odds(0.35) and not tight and not crowded:
        darkness = pen * rng.scale(0.4, 1.3)
        paint(page.table(rng, writing), darkness * (colour if rng.odds(0.6) else INKS[0]))
    if not on_screen and rng.odds(0.2):
        paint(page.margin(rng, writing), rng.scale(0.15, 0.9) * INKS[rng.choice([0, 0, 1, 2, 2])])
    if not on_screen and rng.odds(0.3):
        darkness = min(pen * rng.scale(0.08, 0.35), 0.04 if blank else 1)
        paint(page.other_side(rng, writing), darkness * colour)
    if rng.odds(0.3):
        paint(page.specks(rng, writing), pen * rng.scale(0.3, 1.3) * colour)
    if blank:
        targets[:] = 0
    else:
        paint(ink, pen * colour)
    if layout is page.one_digit and rng.odds(0.15):
        printed = (page.print_ if rng.odds(0.7) else page.ornaments)(rng, writing)
        paint(printed, rng.scale(0.3, 1) * ink_colour(rng))
        targets[cv2.blur(printed, (5, 5)) > 0.01, 0] = EITHER
    if rng.odds(0.5 if on_screen else 0.08) and pen > 0.3:  # chalk, or white on black
        level = rng.odds(0.4 if on_screen else 0.9) * rng.uniform(0, 0.6)
        ground = level * rng.tint(rng.scale(0.02, 1))
        photo = ground + (1 - ground) * (1 - photo / tint)
    elif not on_screen:
        photo *= rng.uniform(0.55, 1.02) if rng.odds(0.9) else rng.uniform(0.2, 0.55)
    if rng.odds(0.06 if on_screen else 0.25):
        beyond, rings = page.desk(rng, writing)
        photo += beyond[..., None] * (surroundings(rng, writing.shape) - photo)
        photo += rings[..., None] * (rng.random() ** 3 - photo)
    if not on_screen:
        photo *= light(rng, writing.shape, contrast)
        photo /= max(1, float(np.percentile(photo[::4, ::4], 80)) - contrast / 3)
    noise = 0 if on_screen else min(rng.scale(0.001, 0.03), contrast * float(photo.mean()) / 5)
    photo = camera(rng, photo.astype(np.float32), writing, noise)
    if rng.odds(0.06):
        photo = cv2.cvtColor(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    turn = int(rng.integers(4)) if rng.odds(0.25) else 0
    return np.rot90(photo, turn).copy(), np.rot90(targets, turn)


def example(rng: Chance) -> np.ndarray:
    """(SIDE, SIDE, 8): the network's view of a scene and then the targets, in empty space."""
    photo, targets = scene(rng)
    spare = SIDE - np.array(photo.shape[:2])
    before = spare * (rng.random(2) < 0.3)
    margins = *zip(before, spare - before, strict=True), (0, 0)
    return np.pad(np.dstack([view(photo), targets.astype(np.int8)]), margins)
