"""The conversion of photos: accuracy beside the two common recipes, speed and memory."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from helpers.data import photos
from helpers.project.errors import InputError
from helpers.project.folder import data_path
from helpers.runs import borrow

SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "samples"
PEERS = {"resize_invert": "resize and invert", "otsu_crop_centre": "Otsu, crop, centre"}


def accuracy() -> dict[str, float]:
    """Each set of upright sample photos, and all together, under notebook 03's best model."""
    predict = borrow("03_feature_engineering")["best"].predict
    right: dict[str, list[bool]] = {}
    for folder in sorted(SAMPLES.glob("photos/*/")):
        if folder.name.startswith("sideways"):
            continue
        digits = photos.read(folder)
        images = {"ours": digits.images}
        for key, recipe in PEERS.items():
            images[key] = np.stack([photos.recipes[recipe](picture) for picture in digits.pictures])
        for key, converted in images.items():
            hits = list(predict(converted) == digits.labels)
            for group in (folder.name, "all"):
                right.setdefault(f"photos.accuracy.{group}.{key}", []).extend(hits)
    return {key: float(np.mean(hits)) for key, hits in right.items()}


def sheets() -> dict[str, float]:
    """For each sample sheet, 1 if every row has the digits described and 0 if it is refused."""
    complete = {}
    for path in sorted(SAMPLES.glob("sheets/*.??g")):
        rotate = 270 if path.stem.startswith("sideways") else 0
        try:
            photos.read(path, path.with_suffix(".txt").read_text(), rotate)
        except InputError:
            complete[f"photos.sheet_complete.{path.stem}"] = 0.0
        else:
            complete[f"photos.sheet_complete.{path.stem}"] = 1.0
    return complete


def phone_photo(name: str, path: Path) -> None:
    """Save one of the shipped scans as a 12-megapixel JPEG of paper."""
    rng = np.random.default_rng(list(name.encode()))
    grain = rng.integers(0, 12, (4000, 3000, 1), np.uint8)  # or the file would be unusually small
    ink = ~np.asarray(Image.open(data_path(f"handwriting/sample/{name}.png")))
    photo = np.asarray(photos.photograph(ink, rng).resize((3000, 4000)))
    Image.fromarray(np.maximum(photo, 12) - grain).save(path, quality=92)


def speed() -> dict[str, float]:
    """Seconds for the whole command, start-up included."""
    measured = {}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for digit in range(10):
            phone_photo(f"{digit}_1", scratch / f"{digit}.jpg")
        for count in (50, 500):
            folder = scratch / f"{count}-photos"
            folder.mkdir()
            for i in range(count):
                (folder / f"{i % 10}_{i // 10}.jpg").hardlink_to(scratch / f"{i % 10}.jpg")
            command = [sys.executable, "-m", "helpers", "digits", folder, "--out", scratch / "out"]
            start = time.perf_counter()
            subprocess.run(list(map(str, command)), check=True, capture_output=True)
            measured[f"photos.seconds.{count}"] = time.perf_counter() - start
            if sys.platform == "linux":
                import resource

                peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
                measured[f"photos.megabytes.{count}"] = peak / 1024
    return measured


def measure() -> dict[str, float]:
    return speed() | (accuracy() | sheets() if SAMPLES.is_dir() else {})
