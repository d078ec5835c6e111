"""The algorithms of notebook 08, against a plain implementation and against exact theory."""

from itertools import product

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from helpers.data.grids import Grids
from helpers.models.hopfield import settle
from helpers.project.cells import load_algorithms
from helpers.project.errors import InputError

nb = load_algorithms("08_hopfield_vs_mlp")


@pytest.fixture
def network():
    return nb.QuickHopfield(seed=0).fit([nb.FIVE, nb.TWO])


def plain_recall(patterns, cue, rng, off):
    """The course's rule, a unit and a weight at a time."""
    state, units = [bit or off for bit in cue], range(len(cue))
    weights = [
        [sum((2 * p[i] - 1) * (2 * p[j] - 1) for p in patterns) * (i != j) for j in units]
        for i in units
    ]
    while True:
        before = list(state)
        for i in rng.permutation(units):
            state[i] = 1 if sum(weights[i][j] * state[j] for j in units) >= 0 else off
        if state == before:
            return [int(value == 1) for value in state]


@pytest.mark.parametrize("off", [0, -1])
@pytest.mark.parametrize("seed", range(20))
def test_both_forms_of_recall_match_a_plain_implementation(seed, off):
    cue, *patterns = np.random.default_rng(seed).integers(0, 2, (2 + seed % 5, 16)).tolist()
    network = nb.HopfieldNetwork(16, seed, off).fit(patterns)
    expected = plain_recall(patterns, cue, np.random.default_rng(seed), off)
    assert network.retrieve(cue).tolist() == expected
    assert settle(network.w, np.array([cue]), seed, off).tolist() == [expected]


@pytest.mark.parametrize("off", [0, -1])
@pytest.mark.parametrize("stored", [1, 2, 5, 20])
def test_energy_never_rises_and_recall_ends_in_a_stable_state(stored, off):
    rng = np.random.default_rng(stored)
    network = nb.QuickHopfield(seed=0, off=off).fit(rng.integers(0, 2, (stored, 25)))
    cues = rng.integers(0, 2, (200, 25))
    for cue in cues[:20]:
        path = np.vstack([cue, *network.steps(cue)])
        assert (np.diff([network.energy(state) for state in path]) <= 0).all()
    ends = network.retrieve_all(cues)
    assert np.array_equal(ends, np.where(ends, 1, off) @ network.w >= 0)


def test_the_patterns_are_named_and_the_cues_left_alone(network):
    cues = np.array([nb.FIVE, nb.TWO, 1 - nb.FIVE])
    cues[:, 0] ^= 1
    given, names = cues.copy(), ["five", "two", "unknown"]
    assert [network.classify(cue) for cue in cues] == network.predict(cues).tolist() == names
    assert network.classify(list(cues[1])) == "two"
    assert np.array_equal(cues, given)


def test_states_of_minus_one_and_one_share_noise_about_equally():
    control = nb.QuickHopfield(seed=0, off=-1).fit(nb.PERFECT.bits)
    noise = np.random.default_rng(0).integers(0, 2, (8000, 25))
    states, counts = np.unique(control.retrieve_all(noise), axis=0, return_counts=True)
    assert counts / len(noise) == pytest.approx([0.25] * 4, abs=0.03)
    assert len({control.energy(state) for state in states}) == 1


def test_the_only_stable_states_are_the_patterns_and_their_negatives(network):
    """Cells of one kind are interchangeable, so only how many of each kind are on matters."""
    kinds = [np.flatnonzero(kind == 2 * nb.FIVE + nb.TWO) for kind in range(4)]
    assert [len(cells) for cells in kinds] == [12, 2, 2, 9]
    stable = set()
    for counts in product(*(range(len(cells) + 1) for cells in kinds)):
        on = np.concatenate([cells[:n] for cells, n in zip(kinds, counts, strict=True)])
        state = np.isin(np.arange(25), on)
        if np.array_equal(state, network.w @ state >= 0):
            stable.add(tuple(state))
    assert stable == {tuple(p == on) for p in (nb.FIVE, nb.TWO) for on in (0, 1)}


@pytest.mark.parametrize("rate", [0, 0.1, 0.3, 0.5])
def test_the_derived_chances_match_simulation(network, rate):
    rng = np.random.default_rng(1)
    grids = Grids(nb.distort_input([nb.FIVE, nb.TWO] * 5, 0.3, rng), np.array(["five", "two"] * 5))
    answers = network.predict(nb.distort_input(np.tile(grids.bits, (2000, 1)), rate, rng))
    chances = nb.predicted(grids, rate)
    assert np.mean(answers == np.tile(grids.labels, 2000)) == pytest.approx(
        chances["right"], abs=0.01
    )
    assert np.mean(answers == "unknown") == pytest.approx(chances["unknown"], abs=0.01)


@pytest.mark.parametrize("rate", [0, 0.1, 0.5, 1])
def test_distortion_flips_that_share_of_both_values(rate):
    bits = np.tile(nb.FIVE, (4000, 1))
    flipped = nb.distort_input(bits, rate, np.random.default_rng(0)) != nb.FIVE
    assert flipped.mean(axis=0) == pytest.approx(rate, abs=0.03)
    assert (bits == nb.FIVE).all()


@pytest.mark.parametrize("rate", [-0.1, 10, float("nan")])
def test_distortion_refuses_other_rates(rate):
    with pytest.raises(ValueError, match="between 0 and 1"):
        nb.distort_input(nb.FIVE, rate)


def test_digitising_a_drawn_perfect_pattern_gives_it_back():
    for pattern in (nb.FIVE, nb.TWO):
        scan = np.kron(pattern.reshape(5, 5), np.full((7, 5), 255, dtype=np.uint8))
        assert np.array_equal(nb.digitise(np.pad(scan, ((9, 2), (1, 6)))), pattern)


def test_five_columns_reach_the_edges_of_the_grid():
    assert np.array_equal(nb.digitise(255 * np.eye(30), columns=5), np.eye(5).ravel())


@pytest.mark.parametrize("seed", range(5))
def test_unseen_grids_are_balanced_and_repeat_no_seen_pattern_under_either_label(seed):
    rng = np.random.default_rng(seed)
    bits = nb.distort_input(np.tile(nb.FIVE, (200, 1)), 0.04, rng)
    grids = Grids(bits, rng.choice(["two", "five"], 200, p=[0.7, 0.3]))
    unseen = nb.unseen_in(grids, seen=grids[:30])
    assert abs(unseen.bits[:, None] - bits[:30]).sum(axis=2).min() > 0
    assert 2 * (unseen.labels == "two").sum() == len(unseen) > 0
    assert len(np.unique(unseen.bits, axis=0)) == len(unseen)


def test_a_test_set_with_nothing_new_is_refused():
    with pytest.raises(InputError, match="none is left"):
        nb.unseen_in(nb.PERFECT, seen=nb.PERFECT[:1])


def test_the_mlp_has_the_default_parameters():
    assert nb.train_mlp(nb.PERFECT, 3).get_params() == MLPClassifier(random_state=3).get_params()


def test_the_best_possible_accuracy_has_its_known_values():
    """For two grids that differ in four cells, the best rule is a vote of those four."""
    rng, r = np.random.default_rng(0), 0.2
    majority = (1 - r) ** 4 + 4 * r * (1 - r) ** 3 + 3 * r**2 * (1 - r) ** 2
    found = [nb.best_possible(nb.PERFECT, rate, rng, 20_000) for rate in (0, r, 0.5)]
    assert found == pytest.approx([1, majority, 0.5], abs=0.005)
