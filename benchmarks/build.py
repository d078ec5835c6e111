"""The command, timed as a user meets it, in a working folder that starts with nothing saved.

The yardstick is one stock `SVC`, fitted to MNIST and scored, on the same machine.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from sklearn.svm import SVC

from benchmarks.photos import phone_photo
from helpers.data import mnist
from helpers.project.folder import create

COURSEWORK = [sys.executable, "-m", "helpers"]


def timed(folder: Path, *command: object, log: Any = subprocess.DEVNULL) -> tuple[float, float]:
    """Seconds, and the most gigabytes that the command and all its children held at once."""
    started, peak, resident = time.perf_counter(), 0, 0
    streams = {"stdout": log, "stderr": log}
    process = psutil.Popen(list(map(str, command)), cwd=folder, **streams)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            # To count shared pages once slows the command, so it is done only at a new high.
            if (now := sum(member.memory_info().rss for member in family)) > resident:
                held = (member.memory_full_info() for member in family)
                resident, peak = now, max(peak, sum(getattr(m, "pss", m.rss) for m in held))
        with suppress(psutil.TimeoutExpired):
            process.wait(1)
    assert process.returncode == 0, command
    return time.perf_counter() - started, peak / 2**30


def yardstick() -> float:
    train, test = mnist.load()
    started = time.perf_counter()
    SVC(C=10, gamma=0.025).fit(train.pixels, train.labels).predict(test.pixels)
    return time.perf_counter() - started


def waits(folder: Path) -> dict[str, float]:
    """What a user waits for after the first build."""

    def build(*arguments: object) -> float:
        return timed(folder, *COURSEWORK, "build", *arguments)[0]

    times = {"help": timed(folder, *COURSEWORK, "--help")[0], "nothing_changed": build()}
    for report, stem in {"hopfield": "08_hopfield_vs_mlp", "mnist": "01_clustering"}.items():
        path = folder / "notebooks" / f"{stem}.ipynb"
        path.write_bytes(path.read_bytes().replace(b'say(\\"\\"\\"', b'say(\\"\\"\\"So: ', 1))
        times[f"words_changed.{report}"] = build(report)
    times["export"] = timed(folder, sys.executable, "-m", "nbconvert", "--to", "paper", path)[0]

    (photos := folder / "photos").mkdir()
    *names, last = (f"{digit}_{style}" for style in range(1, 6) for digit in range(10))
    for key, batch in {"own_photos": names, "one_more_photo": [last]}.items():
        for name in batch:
            phone_photo(name, photos / f"{name}.jpg")
        times[key] = build("mnist", "--photos", photos)
    shutil.rmtree(folder / ".cache")
    return times | {"first_uci": build("uci", "--table", "glass"), "quick": build("--quick")}


def measure() -> dict[str, float]:
    with TemporaryDirectory() as temporary:
        create(Path(temporary))
        os.environ["NUMBA_CACHE_DIR"] = str(Path(temporary, "compiled"))  # compiling counts too
        full, peak = timed(Path(temporary), *COURSEWORK, "build")
        times = {"full": full} | waits(Path(temporary)) | {"yardstick": yardstick()}
    seconds = {f"build.{name}.seconds": value for name, value in times.items()}
    return seconds | {"build.peak_gb": peak, "build.yardsticks": full / times["yardstick"]}
