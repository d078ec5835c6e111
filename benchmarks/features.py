"""The gradient features: their speed beside scikit-image's HOG, and a search of their constants.

Ours include moment normalisation and use every core; `hog` takes one image at a time, on one core.
So the ratio is given in processor time as well. The search reads no test image.
"""

from collections.abc import Callable
from functools import partial
from time import perf_counter, process_time

import numpy as np
from skimage.feature import hog
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from helpers.data import mnist
from helpers.models.features import DIRECTIONS, GRID, SIDE, gradient_features
from helpers.models.scores import mcnemar
from helpers.models.svm import FastSVC
from helpers.models.trials import Task, run_trial, side_by_side
from helpers.project.cells import load_algorithms

NEIGHBOURS = {"spread": (4.5, 6.5), "directions": (8, 16), "grid": (5, 9), "window": (1.2, 2.4)}


def measure() -> dict[str, float]:
    train, test = mnist.load()
    fit, validation = mnist.hold_out(train, seed=0)
    tuning = fit[:10_000]
    return speed(test.images) | constants(tuning, validation)


def speed(images: np.ndarray) -> dict[str, float]:
    cell = (SIDE // GRID,) * 2
    ours = _seconds(lambda: gradient_features(images))
    theirs = _seconds(lambda: [hog(image, DIRECTIONS, cell, (1, 1)) for image in images])
    return {
        "features.ours.seconds": ours[0],
        "features.hog.seconds": theirs[0],
        "features.vs_hog": theirs[0] / ours[0],
        "features.vs_hog_cpu": theirs[1] / ours[1],
    }


def constants(fit: mnist.Digits, validation: mnist.Digits) -> dict[str, float]:
    """Validation accuracy with one constant changed, and McNemar's p against the defaults."""
    Rescale = load_algorithms("03_feature_engineering").Rescale
    pca, variance = PCA(200, svd_solver="covariance_eigh"), fit.pixels.var(axis=0).sum()
    balanced = make_pipeline(pca, Rescale(power=0.5), Normalizer(), Rescale(variance))
    models = {"svm": FastSVC(10, 0.025), "logistic": LogisticRegression(C=0.1, max_iter=1000)}

    def trials(**change: float) -> dict:
        describe = partial(gradient_features, **change)
        return side_by_side(run_trial, models, Task(fit, validation, describe, balanced))

    usual = trials()
    results = {f"features.search.defaults.{name}": usual[name].accuracy for name in models}
    for constant, values in NEIGHBOURS.items():
        for value in values:
            for name, trial in trials(**{constant: value}).items():
                key = f"features.search.{constant}={value}.{name}"
                results |= {
                    key: trial.accuracy,
                    f"{key}.p": mcnemar(trial.right, usual[name].right),
                }
    return results


def _seconds(job: Callable[[], object]) -> np.ndarray:
    """Wall and processor time, each the best of three runs."""
    clocks = [(perf_counter(), process_time())]
    for _ in range(3):
        job()
        clocks.append((perf_counter(), process_time()))
    return np.diff(clocks, axis=0).min(axis=0)
