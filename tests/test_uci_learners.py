"""The algorithms of notebook 09 and their fast forms, against independent references."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_classification
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from helpers.data import uci
from helpers.data.rows import as_rows
from helpers.data.tables import Table
from helpers.models import mixtures
from helpers.models.adatron import BIAS, KernelAdatron, affordable_rows
from helpers.models.backprop import BackProp
from helpers.models.learner import Part, candidates, fit_each, like
from helpers.models.mixtures import MixtureClassifier
from helpers.project.cells import load_algorithms

nb = load_algorithms("09_uci_comparison")
SHAPES = ["spherical", "diagonal", "full"]
KERNELS = ["linear", "polynomial", "RBF"]
THREE = {
    "Backprop": (BackProp(epochs=40), {"hidden": [(8,)], "decay": [1e-4, 1e-2]}),
    "EM": (MixtureClassifier(), {"gaussians": [1, 2], "shape": ["diagonal", "full"]}),
    "Adatron": (KernelAdatron(), {"kernel": ["linear", "RBF"], "C": [1, 3]}),
}
LEARNERS = THREE | {
    "k-NN": (KNeighborsClassifier(), {"n_neighbors": [3, 9]}),
    "no probabilities, no grid": (SVC(), {}),
}


def problem(classes=2, seed=0, rows=150):
    shares = np.arange(2, classes + 2) / np.arange(2, classes + 2).sum()
    return make_classification(
        rows, 6, n_informative=4, n_classes=classes, weights=list(shares), random_state=seed
    )


@pytest.mark.parametrize("seed", range(10))
def test_each_part_has_its_share_of_each_class(seed):
    data = as_rows(uci.load("ecoli"))
    counts = pd.crosstab(data.y, nb.assign(data, seed, seed, seed % 4))
    sizes = counts.sum(axis=1)
    assert (counts["test"] < sizes).all() and sizes.min() == 2
    for part, share in {"train": 0.6, "validation": 0.2, "test": 0.2}.items():
        assert (abs(counts[part] - share * sizes) < 1.5).all()


@pytest.mark.parametrize("name", ["glass", "breast-cancer-wisconsin", "vowel"])
def test_five_turns_test_each_row_once_and_groups_stay_together(name):
    data = as_rows(uci.load(name), uci.source(name).speaker_rows)
    parts = np.array([[nb.assign(data, 0, t, f) for f in range(4)] for t in range(5)])
    tested = parts == "test"
    assert (tested.sum(axis=0) == 1).all() and (tested == tested[:, :1]).all()
    assert ((parts == "validation").sum(axis=1) == ~tested[:, 0]).all()
    assert (parts == parts[..., np.unique_all(data.group).indices[data.group]]).all()
    assert (abs(tested.mean(axis=2) - 0.2) < 0.025).all()


def test_repeated_rows_with_coin_flip_labels_score_about_half():
    rng = np.random.default_rng(0)
    order = rng.permutation(240) % 60
    labels = pd.Series(rng.integers(2, size=60)[order], dtype="category")
    data = as_rows(Table("coins", pd.DataFrame(rng.normal(size=(60, 4))[order]), labels, 5))

    def accuracy(rows):
        learner = KernelAdatron(C=30), {"gamma": [10]}
        return np.mean([nb.run_split(*learner, 0, None, rows, t, 1)["test"] for t in range(20)])

    assert accuracy(data) < 0.65 and accuracy(replace(data, group=np.arange(240))) > 0.95


@pytest.mark.parametrize("name", LEARNERS)
def test_classes_of_two_rows_break_no_learner(name):
    data = as_rows(uci.load("ecoli"))
    for turn in range(5):
        assert nb.run_split(*LEARNERS[name], 0, None, data, turn, 2)["test"] > 0.7


def test_satimage_keeps_its_fixed_test_part():
    data = as_rows(uci.load("satimage"))
    for seed in range(2):
        train, validation, test = nb.split(data, seed)
        assert np.array_equal(test.y, data.y[4435:])
        assert len(train.y) + len(validation.y) == 4435


def test_preprocessing_uses_the_training_statistics():
    training, nan = np.arange(5) < 3, np.nan
    numbers = np.array([[1, 3, nan, 12, nan], [0.1, 0.1, 0.1, 7, 0.1], [nan, nan, nan, 4, 5]]).T
    assert nb.standardise(numbers, training).T.tolist() == [[-1, 1, 0, 10, 0], [0] * 5, [0] * 5]
    flags = nb.one_hot(np.array([1, 1, -1, 0, -1]), training)
    assert flags.T.tolist() == [[1, 1, 0, 0, 0], [0, 0, 1, 0, 1]]


@pytest.mark.parametrize("name", THREE)
def test_the_test_rows_change_no_choice(name):
    data = as_rows(uci.load("heart-cleveland"))
    data = replace(data, test_rows=100)
    tested = np.arange(303) >= 203
    spoilt = replace(
        data,
        numbers=np.where(tested[:, None], 1e6, data.numbers),
        codes=np.where(tested[:, None], 9, data.codes),
    )
    flipped = replace(data, y=np.where(tested, 1 - data.y, data.y))
    runs = [nb.run_split(*THREE[name], 0, None, rows, 0, 2) for rows in (data, spoilt, flipped)]
    for run in runs[1:]:
        pd.testing.assert_frame_equal(run["tried"], runs[0]["tried"])
    assert runs[1]["test"] < runs[0]["test"] == pytest.approx(1 - runs[2]["test"])


def test_the_pick_follows_validation_and_not_test():
    results = pd.DataFrame(
        {"set": "one", "split": 0, "learner": list(THREE), "error": [0.3, 0.2, 0.1]}
        | {"validation": [0.9, 0.9, 0.7], "test": [0.6, 0.5, 0.7]}
    )
    assert nb.accuracies(results)["Picked"].item() == 0.5


@pytest.mark.parametrize("hidden", [(), (5,), (4, 3)])
def test_gradients_agree_with_finite_differences(hidden):
    X, y = problem(classes=3, rows=20)
    rng, t, decay = np.random.default_rng(0), np.eye(3)[y], 0.1
    network = [rng.normal(0, 0.5, W.shape) for W in nb.new_network([6, *hidden, 3], rng)]
    for i, gradient in enumerate(nb.backward(network, X, t, decay)):

        def error(vector, i=i):
            moved = [*network[:i], vector.reshape(network[i].shape), *network[i + 1 :]]
            penalty = decay / 2 * sum((W[:-1] ** 2).sum() for W in moved)
            return nb.cross_entropy(moved, X, t) + penalty

        assert np.allclose(gradient.ravel(), approx_fprime(network[i].ravel(), error), atol=1e-5)


def test_networks_trained_together_are_the_notebooks_and_stop_at_their_best():
    X, y = problem(classes=3)
    train, validation, t = Part(X[:60], y[:60]), Part(X[60:], y[60:]), np.eye(3)[y]
    grid = candidates(BackProp(), {"hidden": [(5,), (9, 4)], "decay": [0, 0.01, 0.1]}, 6)
    networks = fit_each(BackProp(), grid, train, validation)
    assert len({network.stopped_ for network in networks}) > 2
    for fast in networks:
        rng = np.random.default_rng(0)
        start = nb.new_network([6, *fast.hidden, 3], rng)
        slow = nb.stop_early(nb.descend(start, X[:60], t[:60], fast.decay, rng), X[60:], t[60:], 15)
        assert np.allclose(nb.forward(slow, X)[-1], fast.predict_proba(X), atol=1e-6)
    losses = nb.learning_graph(like(networks[0], {}), train, validation)["validation_loss"]
    assert networks[0].loss(*validation) == pytest.approx(losses[networks[0].stopped_])
    assert losses[networks[0].stopped_] == pytest.approx(losses.min(), abs=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kappa", [0.1, 3, 1000])
@pytest.mark.parametrize("seed", range(3))
def test_the_objective_of_em_never_falls(shape, kappa, seed):
    X, _ = problem(seed=seed)  # two columns are sums of the others, so the data is singular
    shares = mixtures.first_shares(X, 4, seed)
    run = mixtures.em(X, shares, shape, np.cov(X.T) + 0.02 * np.eye(6), kappa, 25, -np.inf)
    objectives = [next(run)[1] for _ in range(25)]
    assert np.diff(objectives).min() > -1e-8 and objectives[-1] > objectives[0]


@pytest.mark.parametrize("shape", SHAPES)
def test_em_agrees_with_gaussian_mixture(shape):
    X, _ = make_blobs(300, 3, centers=3, cluster_std=3, random_state=0)
    shares = mixtures.first_shares(X, 3, 0)
    run = mixtures.em(X, shares, shape, np.eye(3), 0, 500, -np.inf)
    steps = [next(run) for _ in range(500)]
    (begun, _), (ended, objective) = steps[0], steps[-1]
    W = begun.whiteners
    reference = GaussianMixture(
        3,
        covariance_type=shape.removesuffix("onal"),
        tol=1e-13,
        reg_covar=0,
        max_iter=2000,
        weights_init=np.exp(begun.log_weights),
        means_init=begun.means,
        precisions_init=W.mT @ W if W.ndim == 3 else W**2 if shape == "diagonal" else W[:, 0] ** 2,
    ).fit(X)
    assert objective == pytest.approx(reference.score(X), abs=1e-7)
    assert np.allclose(ended.means, reference.means_, atol=1e-3)


@pytest.mark.parametrize("shape", SHAPES)
def test_mixtures_survive_identical_rows_a_lone_row_and_far_points(shape):
    X, y = (
        np.repeat([[0.0, 0], [1, 0], [5, 0]], [20, 20, 1], axis=0),
        np.repeat([0, 1, 2], [20, 20, 1]),
    )
    model = MixtureClassifier(4, shape).fit(X, y)
    assert model.score(X, y) == 1 and np.isfinite(model.scores(X + 1000)).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_the_notebooks_em_is_the_fast_one(shape):
    X, _ = make_blobs(100, 3, centers=3, cluster_std=3, random_state=0)
    shares, S = mixtures.first_shares(X, 3, 0), np.cov(X.T)
    fast, _ = list(mixtures.em(X, shares, shape, S, 3, 6, -np.inf))[-1]
    pi, m, Sigma = zip(*nb.em(X, shares, S, 3, shape, 6), strict=True)
    assert np.allclose(np.log(pi), fast.log_weights) and np.allclose(m, fast.means)
    assert np.allclose(np.linalg.slogdet(Sigma)[1], fast.log_dets)


def reference_kernel(A, B, kernel, g):
    if kernel == "polynomial":
        return pairwise_kernels(A, B, "poly", gamma=g, degree=3, coef0=1) / 8
    return g * A @ B.T if kernel == "linear" else pairwise_kernels(A, B, "rbf", gamma=g)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("seed", range(3))
def test_the_adatron_meets_its_optimality_conditions(kernel, seed):
    X, labels = problem(classes=3, seed=seed, rows=90)
    machine = KernelAdatron(kernel, C=2, tolerance=1e-5, epochs=10_000).fit(X, labels)
    for pair, members, beta in zip(machine.pairs_, machine.members_, machine.beta_, strict=True):
        rows, y = (
            X[np.isin(labels, pair)],
            np.where(labels[np.isin(labels, pair)] == pair[0], 1, -1),
        )
        K = reference_kernel(rows, machine.rows_[members], kernel, machine.g_) + BIAS
        alpha = y * ((rows[:, None] == machine.rows_[members]).all(axis=2) @ beta)
        margin = y * (K @ beta)
        assert alpha.min() > -1e-9 and alpha.max() < 2 + 1e-9
        assert (margin[alpha < 2 - 1e-4] > 1 - 1e-3).all()
        assert (margin[alpha > 1e-4] < 1 + 1e-3).all()


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("classes", [2, 4])
def test_the_adatron_agrees_with_svc(kernel, classes):
    X, y = problem(classes, rows=600)
    X -= X.mean(axis=0)
    machine = KernelAdatron(kernel, tolerance=1e-3).fit(X[:300], y[:300])
    K = reference_kernel(X, X[:300], kernel, machine.g_)
    svc = SVC(C=machine.C, kernel="precomputed", decision_function_shape="ovo").fit(
        K[:300], y[:300]
    )
    ours = machine.margins(X[300:]).T
    theirs = svc.decision_function(K[300:]).reshape(ours.shape) * (-1 if classes == 2 else 1)
    # They differ a little because the Adatron's bias is penalised, like any other weight.
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.99
    assert np.mean(machine.predict(X[300:]) == svc.predict(K[300:])) > 0.95


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_notebooks_adatron_is_the_fast_one(kernel):
    X, labels = problem(rows=60)
    fast, y = KernelAdatron(kernel, tolerance=1e-5).fit(X, labels), 1 - 2 * labels
    K = nb.kernel(X, X, kernel, fast.g_)
    alpha = nb.adatron(K, y, fast.C, tolerance=1e-5)
    assert np.allclose(K @ (alpha * y), fast.margins(X)[0], atol=1e-3)


@pytest.mark.parametrize("name", ["EM", "Adatron"])
def test_models_trained_together_are_those_trained_alone(name, monkeypatch):
    part, (model, grid) = Part(*problem(classes=3)), THREE[name]
    monkeypatch.setattr("helpers.models.adatron.BUFFER", 1)  # as on a large table
    for fitted in fit_each(model, candidates(model, grid, 6), part, part):
        assert np.allclose(fitted.scores(part.X), clone(fitted).fit(*part).scores(part.X))


def test_a_large_table_is_thinned_for_the_adatron_class_by_class():
    y = np.repeat([0, 1, 2], [40_000, 9_999, 1])
    assert np.bincount(affordable_rows(Part(y[:, None], y)).y).tolist() == [4800, 1199, 1]


@pytest.mark.parametrize("name", THREE)
def test_learners_work_with_scikit_learn(name):
    table = uci.load("iris")
    X = nb.standardise(table.attributes.to_numpy(), np.full(150, True))
    y = np.array(table.labels, dtype=str)
    assert cross_val_score(type(THREE[name][0])(), X, y, cv=3).mean() > 0.93
