"""The fast tree and forest, against scikit-learn's trees and forests."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from helpers.models import growing
from helpers.models.forest import FastForest, FastTree
from helpers.models.trees import Trees


def problem(rows, seed):
    X, y = make_classification(rows, 8, n_informative=5, n_classes=4, random_state=seed)
    return (128 + 20 * X).clip(0, 255).astype(np.uint8), y


@pytest.mark.parametrize("rows", [1000, 2 * growing.FEW])
@pytest.mark.parametrize("seed", range(3))
def test_a_tree_on_weighted_rows_asks_scikit_learns_questions(rows, seed):
    (X, y), copies = problem(rows, seed), np.random.default_rng(seed).integers(0, 50, rows)
    tree = growing.grow(X, X.T.copy(), y, copies, growing.Rules(features=8, depth=3), seed)
    stock = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, y, sample_weight=copies)
    np.testing.assert_array_equal(growing.answers(X, *tree[:3]), stock.predict(X))
    np.testing.assert_allclose(tree.gains / tree.gains.sum(), stock.feature_importances_, atol=1e-9)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("leaf", [20, 400])
def test_the_tree_is_scikit_learns(criterion, leaf):
    X, y = problem(3000, seed=0)
    settings = {"criterion": criterion, "max_depth": 4, "min_samples_leaf": leaf, "random_state": 0}
    ours, stock = (kind(**settings).fit(X / 255, y) for kind in (FastTree, DecisionTreeClassifier))
    np.testing.assert_array_equal(ours.predict(X / 255), stock.predict(X / 255))
    np.testing.assert_allclose(ours.feature_importances_, stock.feature_importances_, atol=1e-9)
    assert (ours.get_depth(), ours.get_n_leaves()) == (stock.get_depth(), stock.get_n_leaves())
    cut = [Trees(model).predict(X / 255, depth=2) for model in (ours, stock)]
    np.testing.assert_array_equal(*cut)


@pytest.mark.parametrize("seed", range(3))
def test_a_full_tree_learns_its_rows_by_heart_though_most_features_are_constant(seed):
    rng = np.random.default_rng(seed)
    X, y = np.zeros((256, 30), np.uint8), rng.integers(5, size=256)
    X[:, 17] = rng.permutation(256)
    tree = growing.grow(X, X.T.copy(), y, np.ones(256, int), growing.Rules(1, 256), seed)
    np.testing.assert_array_equal(growing.answers(X, *tree[:3]), y)


def test_the_forest_is_as_good_as_scikit_learns_and_values_the_same_features():
    X, y = make_classification(4000, 12, n_informative=5, n_classes=4, random_state=0)
    y = np.array(["a", "b", "c", "d"])[y]
    ours, stock = (
        kind(100, random_state=0).fit(X[:1000], y[:1000])
        for kind in (FastForest, RandomForestClassifier)
    )
    assert ours.score(X[1000:], y[1000:]) == pytest.approx(
        stock.score(X[1000:], y[1000:]), abs=0.015
    )
    np.testing.assert_allclose(ours.feature_importances_, stock.feature_importances_, atol=0.015)


def test_the_seed_decides_and_new_values_may_lie_far_outside():
    X, y = make_classification(200, random_state=0)
    one, same, other = (FastForest(5, random_state=s).fit(X, y).opinions(X) for s in (1, 1, 2))
    assert (one == same).all() and (one != other).any()
    line = FastForest(5).fit(np.arange(40)[:, None], np.arange(40) >= 20)
    assert line.predict([[-1e9], [1e9]]).tolist() == [False, True]


def test_equal_rows_with_different_labels_get_the_commoner():
    assert FastForest(25).fit(np.ones((30, 2)), np.arange(30) < 25).predict([[1, 1]]).item()


@pytest.mark.parametrize(
    "setting", [{"max_features": "sqrt"}, {"max_depth": 0}, {"n_estimators": 0}]
)
def test_a_wrong_setting_is_named(setting):
    with pytest.raises((TypeError, ValueError), match=min(setting)):
        FastForest(**setting).fit(np.eye(2), [0, 1])


def test_machine_code_that_is_kept_elsewhere_is_no_input_of_a_run(folder, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(folder / "elsewhere"))
    code = """from helpers.models.growing import answers
from helpers.tracking import watch
import numpy as np
with watch.watching() as seen:
    answers(np.zeros((1, 1)), np.array([-1]), np.zeros(1), np.zeros(1, int))
print(seen.inputs, seen.doubts)"""
    for _ in ("compiles", "loads"):
        assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{} set()\n"
    assert list(folder.glob("elsewhere/*/*"))
