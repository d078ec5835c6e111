"""A forest of 200 trees on MNIST, fit and predict: ours, scikit-learn's and Intel's."""

from functools import partial
from importlib.util import find_spec
from time import perf_counter

from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier

from helpers.data import mnist
from helpers.models.forest import FastForest


def measure() -> dict[str, float]:
    kinds = {"ours": FastForest, "stock": partial(RandomForestClassifier, n_jobs=-1)}
    if find_spec("sklearnex"):
        from sklearnex.ensemble import RandomForestClassifier as IntelForest

        kinds["intelex"] = partial(IntelForest, n_jobs=-1)

    train, test = mnist.load()
    pca = PCA(40, svd_solver="covariance_eigh").fit(train.pixels)
    tasks = {
        "pixels": (train.pixels, test.pixels, 14),
        "pca": (pca.transform(train.pixels), pca.transform(test.pixels), 3),
    }
    FastForest(1).fit(train.pixels[:9], train.labels[:9]).predict(test.pixels[:1])  # compiles it
    results = {}
    for task, (known, unknown, m) in tasks.items():
        for name, kind in kinds.items():
            started = perf_counter()
            forest = kind(200, max_features=m, random_state=0).fit(known, train.labels)
            results[f"forest.{task}.{name}.accuracy"] = forest.score(unknown, test.labels)
            results[f"forest.{task}.{name}.seconds"] = perf_counter() - started
    return results
