"""Notebook 05's measures of the gap between new digits and MNIST's."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from helpers.data import mnist, photos
from helpers.models import features
from helpers.project.cells import load_algorithms

nb = load_algorithms("05_own_handwriting")
IMAGES = mnist.load(quick=True)[0].images[:20]
BAR = np.zeros((28, 28), np.uint8)
BAR[4:24, 12:16] = 255


def test_ink_is_the_same_in_light_and_in_shadow():
    ink = np.hstack([BAR, BAR]) / 255 * 0.6
    light = np.repeat([220, 70], 28)
    assert nb.ink_of(light * (1 - ink), reach=11) == pytest.approx(ink)


def test_lean_agrees_with_the_slant_that_normalising_removes():
    slant = features.moments(IMAGES / np.float32(255))[2]
    leans = [nb.lean(image) for image in IMAGES]
    assert leans == pytest.approx(-np.degrees(np.arctan(slant)), abs=0.2)


@pytest.mark.parametrize("degrees", [-20, 0, 15])
def test_lean_measures_what_rewriting_adds(degrees):
    leaning = nb.rewritten(BAR, degrees=degrees)
    assert nb.lean(leaning) == pytest.approx(degrees, abs=1.5)
    top, bottom = (np.average(range(28), weights=leaning[row]) for row in (6, 21))
    assert top - bottom == pytest.approx(15 * np.tan(np.radians(degrees)), abs=0.6)


def test_rewriting_changes_the_pen():
    thin, same, thick = (
        photos.stroke_width(np.array([nb.rewritten(image, by) for image in IMAGES])).mean()
        for by in (-1, 0, 1)
    )
    assert same == pytest.approx(photos.stroke_width(IMAGES).mean(), abs=0.2)
    assert (thin - same, thick - same) == pytest.approx((-1, 1), abs=0.4)
    assert nb.rewritten(BAR, -9).any()


def test_strangeness_agrees_with_scipy():
    rng = np.random.default_rng(0)
    X, known = rng.normal(size=(9, 4)), rng.normal(size=(40, 4))
    y, labels = rng.integers(3, size=9), rng.integers(3, size=40)
    nearest = [cdist([x], known[labels == label]).min() for x, label in zip(X, y, strict=True)]
    assert nb.strangeness(X, y, known, labels) == pytest.approx(nearest)
