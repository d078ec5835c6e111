"""Pictures for checking by eye: each original beside its result, and what a sheet held."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageOps

TILE, GAP, CAPTION = 84, 10, 18
COLUMNS = 10
MARKED = 1600  # the size at which a sheet is shown
Box = Sequence[int]  # left, top, width, height


def png(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def contact_sheet(
    originals: Sequence[np.ndarray], images: np.ndarray, labels: np.ndarray, doubts: dict[int, str]
) -> bytes:
    """A PNG of every original beside its 28x28 form, under its label; `doubts` are named."""
    width, height = 2 * TILE + GAP, TILE + CAPTION + GAP
    rows = -(-len(images) // COLUMNS)
    sheet = Image.new(
        "RGB", (min(len(images), COLUMNS) * width + GAP, rows * height + GAP), "white"
    )
    draw = ImageDraw.Draw(sheet)
    for i, (original, image, label) in enumerate(zip(originals, images, labels, strict=True)):
        left, top = GAP + i % COLUMNS * width, GAP + i // COLUMNS * height
        caption = f"label {label}"
        if i in doubts:
            draw.rectangle((left - 4, top - 2, left + 2 * TILE + 3, top + height - 7), "#FFB000")
            caption = f"{label} doubtful: {doubts[i][-15:]}"
        draw.text((left, top), caption, fill="black", font_size=13)
        before = ImageOps.pad(Image.fromarray(original), (TILE, TILE), color="white")
        after = Image.fromarray(image).resize((TILE, TILE), Image.Resampling.NEAREST)
        sheet.paste(before, (left, top + CAPTION))
        sheet.paste(after, (left + TILE, top + CAPTION))
    return png(sheet)


def marked_sheet(sheet: np.ndarray, rows: Sequence[Sequence[Box]]) -> bytes:
    """A PNG of the sheet with each digit found in a box, numbered row.place."""
    picture = ImageOps.contain(Image.fromarray(sheet), (MARKED, MARKED))
    zoom = picture.width / sheet.shape[1]
    draw = ImageDraw.Draw(picture)
    for number, row in enumerate(rows, 1):
        colour = "#D55E00" if number % 2 else "#0072B2"
        for place, (left, top, width, height) in enumerate(zoom * np.array(row), 1):
            draw.rectangle((left - 3, top - 3, left + width + 3, top + height + 3), None, colour, 2)
            draw.text((left, top - 4), f"{number}.{place}", colour, anchor="lb", font_size=16)
    return png(picture)
