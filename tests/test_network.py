"""The network that finds a pen's strokes, and the simulation that it learns from."""

import numpy as np
import pytest
from scipy import ndimage

from helpers.data.photos import network
from training.chance import Chance
from training.scenes import EITHER, example, scene


@pytest.mark.parametrize(("size", "stride"), [(1, 1), (3, 1), (3, 2), (4, 2)])
def test_a_convolution_agrees_with_scipy(size, stride):
    rng = np.random.default_rng(0)
    x, kernel = rng.normal(size=(64, 96, 3)), rng.normal(size=(size, size, 3, 2))
    origin = (size % 2 - 1,) * 2 + (0,)
    each = [ndimage.correlate(x, kernel[..., k], mode="constant", origin=origin) for k in (0, 1)]
    expected = np.stack(each, axis=-1)[::stride, ::stride, 1]
    assert network.convolved(x, kernel, stride) == pytest.approx(expected, abs=1e-4)


def test_the_saved_network_agrees_with_the_one_that_trains(tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    from training.__main__ import Network

    torch.manual_seed(0)
    photo = np.random.default_rng(0).integers(256, size=(64, 96, 3), dtype=np.uint8)
    x, trainee = torch.tensor(network.view(photo)).permute(2, 0, 1)[None] / 64, Network()
    with torch.no_grad():
        for _ in range(50):  # which moves the normalisation's averages
            trainee(x)
        expected = trainee.eval()(x)[0].sigmoid().numpy()
    trainee.save(tmp_path / "network.npz")
    monkeypatch.setattr(network, "data_path", lambda _: tmp_path / "network.npz")
    monkeypatch.setattr(network, "weights", network.weights.__wrapped__)
    assert network.find_ink(photo) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("shape", [(1, 1), (33, 200), (192, 192)])
def test_any_size_gives_a_chance_for_each_pixel(shape):
    photo = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    chances = network.find_ink(photo)
    assert chances.shape == (2, *shape) and 0 <= chances.min() <= chances.max() <= 1


def test_a_seed_gives_the_same_example():
    one, same, other = (example(Chance(seed)) for seed in (1, 1, 2))
    assert one.shape == (network.SIDE, network.SIDE, 8)
    assert (one == same).all() and (one != other).any()


def test_the_shipped_weights_find_the_strokes_of_new_scenes():
    rng, overlaps = Chance(2027), []
    for photo, targets in (scene(rng) for _ in range(40)):
        wanted = targets[..., 0] == 1
        found = (network.find_ink(photo)[0] > 0.5) & (targets[..., 0] != EITHER)
        overlaps.append((2 * (found & wanted).sum() + 1) / (found.sum() + wanted.sum() + 1))
    assert np.median(overlaps) > 0.85
