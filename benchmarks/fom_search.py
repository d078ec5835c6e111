"""Notebook 04's whole network on validation images: how many images, and what moved strokes add.

It takes about three minutes on two cores, and never scores the test set. Within a run, each size
holds the images of the smaller ones, so the sizes are compared in pairs.
"""

from functools import partial

from numpy.random import default_rng

from benchmarks.fom import SEARCH, merits, notebook, summary
from helpers.data import mnist

SIZES, RUNS = (200, 300, 400), 4


def measure() -> dict[str, float]:
    nb, runs = notebook(), range(RUNS)
    pool, validation = mnist.hold_out(mnist.load()[0], 0)
    points = nb.embed(pool.images)
    graph = nb.neighbours(points)
    orders = [nb.choose(points, graph, max(SIZES), seed=100 + run) for run in runs]
    sets = {}
    for n in SIZES:
        sets[f"random.{n}"] = [nb.draw(pool, n, default_rng([0, SEARCH, run])) for run in runs]
        sets[f"chosen.{n}"] = [pool[order[:n]] for order in orders]

    results = {"fom_search.draws": float(RUNS)}
    for name, paid in sets.items():
        results |= summary(f"fom_search.{name}", merits(nb, paid, validation))
    vars(nb)["generate"] = partial(nb.generate, rewritten=0)
    unmoved = merits(nb, sets[f"random.{nb.N_RANDOM}"], validation)
    return results | summary("fom_search.random.unmoved_strokes", unmoved)
