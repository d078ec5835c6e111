"""Notebook 04: generated images, the two branches, the choice of images, and the FOM's rules."""

import subprocess
import sys

import cloudpickle
import numpy as np
import pytest
from numpy.random import default_rng
from scipy.ndimage import label, map_coordinates
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from threadpoolctl import threadpool_limits

from helpers.data import mnist
from helpers.data.mnist import Digits
from helpers.models.choosing import pick_quickly
from helpers.models.networks import batches, keras
from helpers.models.trained import Network, answers, in_numpy
from helpers.plots.diagram import diagram
from helpers.project import cells

NAME = "04_deep_network_fom"
nb = cells.load_algorithms(NAME)
train, _ = mnist.load(quick=True)
train, held_out = train[:1200], train[2000:2500]
PROTOCOL = cells.source(NAME, "protocol")  # the cells that draw, choose, train and score


def run(protocol, digits, test):
    """The notebook's names after these cells, with a quick learner in place of gradient descent."""
    names = {}
    exec(cells.source(NAME, "setup", "algorithm"), names)
    names |= {"N_RANDOM": 20, "N_CHOSEN": 20, "DRAWS": 2, "SEEDS": 1, "SIZES": ()}
    names |= {"COPIES": 60, "STEPS": 0, "UNITS": 40, "cached": lambda function: function}
    names["settings"] = type("Settings", (), {"quick": True, "seed": 0})
    names["train_each"] = lambda function, jobs: list(map(function, jobs))
    names["descend"] = lambda x, y, **_: lambda new: flat(new) @ flat(x).T @ np.eye(10)[y]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mnist, "load", lambda *_: (digits, test))
        patch.setattr(mnist, "read_idx", None)  # no way round
        exec(protocol, names)
    return names


def flat(x):
    return x.reshape(len(x), -1)


def scores(networks):
    return np.array([fit(see(held_out.images[:5])) for n in networks for see, fit in n.branches])


def among(digits, sets):
    known = {image.tobytes() for few in sets for image in few.images}
    return np.array([image.tobytes() in known for image in digits.images])


def leaks(protocol):
    """The tracks whose networks change when something changes that they must not have used."""
    rng, digits, test = default_rng(0), train[:300], held_out[:40]
    noise = Digits(rng.integers(0, 256, digits.images.shape, np.uint8), rng.permutation(300) % 10)
    first = run(protocol, digits, test)

    # A draw needs the labels to balance the classes, but no other image.
    kept = among(digits, first["paid"])[:, None, None]
    blind = run(protocol, Digits(np.where(kept, digits.images, noise.images), digits.labels), noise)
    # A choice needs the images of the pool, but no other label.
    kept, seen = among(digits, first["picked"]), among(digits, [first["pool"]])[:, None, None]
    images = np.where(seen, digits.images, noise.images)
    unlabelled = run(protocol, Digits(images, np.where(kept, digits.labels, noise.labels)), noise)

    def differs(other, chosen):
        rows = (first["scored"]["Learns from"] == "chosen images") == chosen
        pair = (scores(names["scored"]["predict"][rows]) for names in (first, other))
        return not np.array_equal(*pair)

    found = {"random": differs(blind, False), "chosen": differs(unlabelled, True)}
    recounted = np.mean([nb.accuracy([*rungs.values()][-1], test) for rungs in first["ladders"]])
    found["score"] = first["random"].fom != pytest.approx(20 / 120_000 + 1 - recounted)
    return {name for name, leaked in found.items() if leaked}


def test_the_networks_use_nothing_that_was_not_paid_for():
    assert leaks(PROTOCOL) == set()


def test_that_check_finds_planted_leaks():
    planted = {
        "cached(ladder), digits,": "cached(ladder), test[:20],",
        "pool[order[:N_CHOSEN]]": "pool[np.argsort(pool.labels)[::12][:N_CHOSEN]]",
        "read == test.labels": "read == read",
    }
    protocol = PROTOCOL
    for honest, leaky in planted.items():
        assert honest in protocol
        protocol = protocol.replace(honest, leaky)
    assert leaks(protocol) == {"random", "chosen", "score"}


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """On arrays this small, more threads only wait for each other."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="module")
def network():
    return nb.final_network(nb.draw(train, 50, default_rng(0)), 600, 50, 150, seed=0)


def test_both_branches_learn_and_the_network_averages_them(network):
    alone = [Network([branch]) for branch in network.branches]
    assert min(nb.accuracy(branch, held_out) for branch in alone) > 0.7
    summed = sum(model(see(held_out.images)) for see, model in network.branches)
    np.testing.assert_array_equal(answers([*alone, network], held_out.images)[2], summed.argmax(1))


def test_a_network_gives_the_same_answers_elsewhere_without_tensorflow(network, tmp_path):
    cloudpickle.register_pickle_by_value(nb)  # as it does for what a notebook defines
    (tmp_path / "job").write_bytes(cloudpickle.dumps((network, held_out.images)))
    code = "import pickle, sys; f, x = pickle.load(open('job', 'rb')); print(f(x).tolist())"
    code += "; assert 'tensorflow' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.decode().strip() == str(network(held_out.images).tolist())


@pytest.mark.parametrize(
    ("layers", "copied"),
    [
        (nb.convolutional, True),
        (lambda: nb.fully_connected(f="sigmoid"), True),
        (lambda: [keras.layers.Conv2D(2, 3, padding="same"), *nb.fully_connected()], False),
        (lambda: [keras.layers.AveragePooling2D(2), *nb.fully_connected()], False),
    ],
)
def test_a_numpy_copy_agrees_with_keras_or_is_not_made(layers, copied):
    model, x = keras.Sequential([keras.Input((12, 12, 12)), *layers()]), nb.edges(train.images[:9])
    rng = default_rng(0)
    model.set_weights([w + rng.normal(0, 0.02, w.shape) for w in model.get_weights()])
    copy = in_numpy(model, x[:3])
    assert (copy is not model) == copied
    np.testing.assert_allclose(copy(x), model(x), atol=1e-5)


def test_batches_show_each_example_equally_often_with_its_target():
    examples = np.arange(6)
    x, y = np.hstack(list(batches(examples, -examples, 4, 3, seed=0)))
    assert np.bincount(x.astype(int)).tolist() == [2] * 6
    np.testing.assert_array_equal(x, -y)


def test_the_diagram_is_read_from_the_layers():
    figure = diagram(keras.Sequential([keras.Input((12, 12, 3)), *nb.convolutional()]), 588, 150)
    texts = {text.get_text() for text in figure.axes[0].texts}
    assert {"Directions\n12 × 12 × 3", "Dense\nexponential\n150", "Dense\nsoftmax\n10"} <= texts


def test_the_radial_branch_is_ridge_regression_on_gaussian_similarities():
    x, new = (nb.strokes(d.images).astype(float) for d in (train[:300], held_out[:50]))
    similar = lambda rows: rbf_kernel(rows, x[:60], gamma=nb.GAMMA / 2)  # noqa: E731
    reference = Ridge(alpha=300 * nb.RIDGE).fit(similar(x), np.eye(10)[train.labels[:300]])
    model = nb.radial(x, train.labels[:300], units=60)
    np.testing.assert_allclose(model(new), reference.predict(similar(new)), atol=1e-4)


def test_a_written_stroke_lies_where_it_was_asked_for_with_the_digits_own_pen():
    ink = np.zeros((200, 28, 28), np.float32)
    ink[:, 4:22, 12:15] = 1  # a 1 that is three pixels wide
    added = (nb.stroke(nb.DOWN, -5, 0, 5)(ink, default_rng(0)) - ink).mean(axis=0)
    assert added[:14].sum() == 0
    assert added[:, 10].sum() == pytest.approx(3, abs=0.6)
    assert added.sum(axis=0) @ np.arange(28) / added.sum() == pytest.approx(13, abs=1.5)


def hairpin():
    """Two upright strokes, three pixels wide and six apart, that are joined only at the top."""
    ink = np.zeros((28, 28), np.float32)
    ink[4:24, 9:12] = ink[4:24, 15:18] = ink[4:7, 9:18] = 1
    return ink


def test_strokes_that_do_not_move_are_traced_where_they_were():
    (traced,) = nb.rewrite(hairpin(), 1, default_rng(0), strength=0)
    assert abs(traced - hairpin()).sum() < 0.25 * hairpin().sum()


def test_moved_strokes_stay_whole_and_part_from_their_neighbours():
    hands = nb.rewrite(hairpin(), 200, default_rng(0), strength=1) > 0.5
    assert np.mean([label(hand, np.ones((3, 3)))[1] == 1 for hand in hands]) > 0.95
    widths = [np.ptp(np.nonzero(hand[17:])[1]) for hand in hands]
    assert np.std(widths) > 1


def test_a_trace_inks_what_lies_within_the_pens_radius():
    points = default_rng(0).uniform(-9, 9, (5, 2))
    away = cdist(np.column_stack([nb.X.ravel(), nb.Y.ravel()]), points).min(axis=1)
    ink = nb.trace((points @ [1, 1j])[:, None], 2)
    np.testing.assert_allclose(ink.ravel(), np.clip(2.5 - away, 0, 1), atol=1e-5)


def test_mirror_and_flip_keep_the_slant():
    ink = train.images[train.labels == 1][:20] / np.float32(255)
    for edit in (nb.mirror, nb.flip):
        np.testing.assert_allclose(nb.moments(edit(ink, None))[2], nb.moments(ink)[2], atol=0.03)


def test_each_style_gets_its_share_of_its_own_digit_and_no_copy_gets_two():
    blank = Digits(np.zeros((10, 28, 28), np.uint8), np.arange(10))
    styles = [
        nb.Style(7, "pale", 0.1, lambda ink, _: ink + 0.4),
        nb.Style(7, "dark", 0.3, lambda ink, _: ink + 0.6),
    ]
    made = nb.generate(blank, 5000, 0, styles, strength=0)
    grey, count = np.unique(made.images[made.labels == 7, 14, 14], return_counts=True)
    assert grey.tolist() == [0, 102, 204]
    np.testing.assert_allclose(count / 500, [0.6, 0.1, 0.3], atol=0.06)
    assert not made.images[made.labels != 7].any()


@pytest.mark.parametrize("count", [1, 7])
def test_styles_that_get_no_copy_do_no_harm(count):
    assert len(nb.generate(train[:3], count, seed=0)) == count


def test_resampling_matches_scipy_inside_and_outside_the_image():
    rng = default_rng(1)
    ink, (y, x) = rng.random((3, 28, 28)), rng.uniform(-18, 18, (2, 3, 28, 28))
    expected = [
        map_coordinates(ink[i], [y[i] + 13.5, x[i] + 13.5], order=1, mode="grid-constant")
        for i in range(3)
    ]
    np.testing.assert_allclose(nb.resample(ink, y, x), expected, atol=1e-9)


def test_a_field_is_smooth_and_has_unit_variance():
    field = nb.field(2000, 6, default_rng(0))
    np.testing.assert_allclose(field.std(axis=0), 1, atol=0.07)
    assert np.diff(field).std() < 0.2


def test_no_strength_means_no_distortion():
    ink = train.images[:20] / np.float32(255)
    for step in (nb.add_stray_ink, nb.bend, nb.change_pen):
        np.testing.assert_allclose(step(ink, default_rng(0), 0.0), ink, atol=1e-6)


def test_copies_are_new_balanced_and_labelled_like_their_originals():
    originals = nb.draw(train, 10, default_rng(0))
    before = originals.images.copy()
    copies = nb.generate(originals, 300, seed=0)
    np.testing.assert_array_equal(originals.images, before)
    assert np.bincount(copies.labels).tolist() == [30] * 10
    assert len(np.unique(copies.images, axis=0)) == 300
    nearest = (nb.strokes(copies.images) @ nb.strokes(before).T).argmax(axis=1)
    assert np.mean(originals.labels[nearest] == copies.labels) > 0.8  # chance is 0.1
    unmoved = nb.generate(originals, 300, seed=0, rewritten=0)
    nearest = (nb.strokes(unmoved.images) @ nb.strokes(before).T).argmax(axis=1)
    assert np.mean(originals.labels[nearest] == unmoved.labels) > 0.9


def test_a_draw_is_balanced_and_has_no_repeats():
    drawn = nb.draw(train, 200, default_rng(0))
    assert np.bincount(drawn.labels).tolist() == [20] * 10
    assert len(np.unique(drawn.images, axis=0)) == 200


@pytest.mark.parametrize("n", [0, 25, 10_000])
def test_an_impossible_draw_is_refused(n):
    with pytest.raises(ValueError, match="equally"):
        nb.draw(train, n, default_rng(0))


def test_groups_follow_the_digits_and_the_chosen_images_cover_them_all():
    points = nb.embed(train.images)
    graph = nb.neighbours(points)
    picked = nb.choose(points, graph, 30, seed=0)
    assert len(set(picked)) == 30
    assert set(train.labels[picked]) == set(range(10))

    groups, agreement = nb.group(points, graph, 0)
    usual = np.array([np.bincount(groups[train.labels == c]).argmax() for c in range(10)])
    right = groups == usual[train.labels]
    assert adjusted_rand_score(train.labels, groups) > 0.8
    assert agreement[right].mean() > agreement[~right].mean()


@pytest.mark.parametrize("seed", range(3))
def test_the_pupil_is_kernel_ridge_regression_and_the_quick_picks_are_the_plain_ones(seed):
    points, groups = make_blobs(40, 3, centers=4, cluster_std=3, random_state=seed)
    points, targets = nb.unit_rows(points), np.eye(10)[groups]
    S = nb.pick(points, groups, 8)
    reference = KernelRidge(nb.PUPIL_RIDGE, kernel="rbf", gamma=nb.PUPIL_GAMMA / 2)
    expected = reference.fit(points[S], targets[S]).predict(points)
    np.testing.assert_allclose(nb.pupil(points, targets, S), expected, atol=1e-9)
    assert pick_quickly(points, groups, 8, nb.PUPIL_GAMMA, nb.PUPIL_RIDGE, seed).tolist() == S


def test_a_medoid_has_the_least_squared_distance_to_its_cluster():
    points, cluster = make_blobs(60, centers=[[0, 0], [50, 0]], random_state=0)
    cost = (cdist(points, points, "sqeuclidean") * (cluster == cluster[:, None])).sum(axis=1)
    expected = {np.where(cluster == k, cost, np.inf).argmin() for k in (0, 1)}
    assert set(nb.medoids(points, 2, seed=0)) == expected
