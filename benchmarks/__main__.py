"""`python -m benchmarks [TOPIC...]` measures each topic and updates benchmarks/results.json."""

import json
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import measure

RESULTS = Path(__file__).with_name("results.json")
TOPICS = [
    "build",
    "svm",
    "forest",
    "features",
    "fom",
    "fom_search",
    "scratch_classifiers",
    "uci",
    "uci_seeds",
    "photos",
    "grids",
]

for topic in sys.argv[1:] or TOPICS:
    # A process each, so that no topic inherits another's imports, threads or memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        measured = {k: float(f"{v:.5g}") for k, v in pool.submit(measure, topic).result().items()}
    print(*(f"{key:<56}{value:>12g}" for key, value in measured.items()), sep="\n", flush=True)
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    RESULTS.write_text(json.dumps(results | measured, indent=2, sort_keys=True) + "\n")
