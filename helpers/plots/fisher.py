"""The figures of notebook 06."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, PercentFormatter

from helpers import show
from helpers.show import COLUMN, WIDE

Pair = tuple[int, int]
REGIONS = {
    "ink": "black",
    "open up": "C4",
    "open down": "C3",
    "open left": "C1",
    "open right": "C0",
    "walled in": "C2",
}


class Outcome(Protocol):
    """A linear classifier on some images of a pair of digits, as the notebook describes it."""

    pair: Pair
    images: np.ndarray
    x: np.ndarray
    y: np.ndarray
    w: np.ndarray
    b: float
    score: np.ndarray
    wrong: np.ndarray


def _versus(pair: Pair) -> str:
    return f"{pair[0]} v {pair[1]}"


def _histograms(ax: Axes, outcome: Outcome) -> None:
    """Each class's scores, on a log scale so that the overlap shows."""
    bins = np.histogram_bin_edges(outcome.score, 50)
    for c, digit in enumerate(outcome.pair):
        counts, _ = np.histogram(outcome.score[outcome.y == c], bins)
        ax.stairs(counts, bins, fill=True, color=f"C{c}", alpha=0.6, label=f"Digit {digit}")
    ax.axvline(0, ymax=0.72, color="black", linewidth=0.8)
    ax.set(xlabel="Score", ylabel="Images", yscale="log")
    ax.set_ylim(0.7, 25 * ax.get_ylim()[1])
    ax.legend(loc="upper center", ncols=2, columnspacing=3)


def boundaries(*outcomes: Outcome) -> Figure:
    """A row for each outcome: area and perimeter with the boundary, and the scores."""
    fig, axes = plt.subplots(len(outcomes), 2, figsize=(WIDE, 2 * len(outcomes)), squeeze=False)
    for (left, right), outcome in zip(axes, outcomes, strict=True):
        dots = {"s": 2, "alpha": 0.4, "linewidths": 0, "rasterized": True}
        left.scatter(*outcome.x.T, c=outcome.y, cmap=ListedColormap(["C0", "C1"]), **dots)
        corners = np.meshgrid(left.get_xlim(), left.get_ylim())
        left.contour(*corners, np.dstack(corners) @ outcome.w + outcome.b, [0], colors="black")
        left.set(xlabel="Area (pixels)", ylabel="Perimeter (pixels)")
        left.set_title(f"{_versus(outcome.pair)}: features")
        _histograms(right, outcome)
        right.set_title(f"{_versus(outcome.pair)}: projected on $w$")
    return fig


def scores(*outcomes: Outcome) -> Figure:
    """The histograms of each outcome, one above the other."""
    size = COLUMN, 1.25 * len(outcomes)
    fig, axes = plt.subplots(len(outcomes), figsize=size, squeeze=False)
    for (ax,), outcome in zip(axes, outcomes, strict=True):
        _histograms(ax, outcome)
    return fig


def side_by_side(outcomes: Mapping[str, Outcome]) -> Figure:
    """The histograms of each outcome, under its title."""
    fig, (axes,) = plt.subplots(1, len(outcomes), figsize=(WIDE, 2.2), squeeze=False)
    for ax, (title, outcome) in zip(axes, outcomes.items(), strict=True):
        _histograms(ax, outcome)
        ax.set_title(title)
    return fig


def worst(*outcomes: Outcome, n: int = 10) -> Figure:
    """For each class that has any, the misread images that lie furthest from the boundary."""
    rows: list[np.ndarray | None] = []
    names = []
    for outcome in outcomes:
        order = np.argsort(-np.abs(outcome.score))
        for c, digit in enumerate(outcome.pair):
            misread = order[(outcome.wrong & (outcome.y == c))[order]][:n]
            if len(misread):
                rows += [*outcome.images[misread], *[None] * (n - len(misread))]
                names.append(f"{digit} as {outcome.pair[1 - c]}")
    return show.digits(rows or [None], n, rows=names or ["None"], vmin=0, vmax=255)


def families(ink: np.ndarray, holes: np.ndarray, bays: np.ndarray, zones: np.ndarray) -> Figure:
    """A column for each digit: its holes, its five kinds of bay, and its zones."""
    regions = {"cmap": ListedColormap(["white", *REGIONS.values()]), "vmin": 0, "vmax": 6}
    views: dict[str, tuple[np.ndarray, dict[str, Any]]] = {
        "Holes": (ink + 6 * holes, regions),
        "Bays": (ink + np.einsum("nkij,k->nij", bays, np.arange(2, 7)), regions),
        "Zones": (zones.reshape(-1, 7, 7), {"cmap": "gray_r"}),
    }
    fig, axes = plt.subplots(3, len(ink), figsize=(COLUMN, 1.75))
    for row, (name, (pictures, look)) in zip(axes, views.items(), strict=True):
        row[0].set_ylabel(name)
        for ax, picture in zip(row, pictures, strict=True):
            ax.imshow(picture, interpolation="none", **look)
            ax.set(xticks=[], yticks=[], frame_on=False)
    patches = [Patch(color=colour, label=name) for name, colour in REGIONS.items()]
    fig.legend(handles=patches, loc="outside lower center", ncols=3)
    return fig


def rates(training: pd.DataFrame, held_out: pd.DataFrame, rate: float, iterations: int) -> Figure:
    """Both costs against the iteration, with a line for each rate and a ring at the choice."""
    fig, (left, right) = plt.subplots(1, 2, figsize=(WIDE, 2.1))
    for each in training:
        left.loglog(training.index + 1, training[each], label=f"α = {each:g}", linewidth=1)
        right.semilogy(held_out[each], marker=".")
    right.plot(iterations, held_out[rate][iterations], "ko", fillstyle="none", markersize=8)
    left.set(xlabel="Iteration", ylabel="Training cost")
    right.set(xlabel="Iteration", ylabel="Held-out cost")
    right.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    for ax in (left, right):
        ax.yaxis.set(major_formatter="{x:g}", minor_formatter="")
    fig.legend(loc="outside right center")
    return fig


def neurons(outcomes: Sequence[Outcome], costs: Sequence[Sequence[float]]) -> Figure:
    """The cost of each neuron during training and, below, its weights as an image."""
    fig = plt.figure(figsize=(COLUMN, 3.5))
    top, bottom = fig.subfigures(2, 1, height_ratios=(4, 5), squeeze=False).flat
    curve = top.subplots()
    for ax, outcome, cost in zip(bottom.subplots(1, len(costs)), outcomes, costs, strict=True):
        curve.semilogy(cost, label=_versus(outcome.pair))
        limit = np.abs(outcome.w).max()
        picture = ax.imshow(outcome.w.reshape(28, 28), cmap="RdBu_r", vmin=-limit, vmax=limit)
        ax.set(xticks=[], yticks=[], frame_on=False)
        ax.set_title("Blue: {}; red: {}".format(*outcome.pair))
        bottom.colorbar(picture, label="Weight", location="bottom", shrink=0.8)
    curve.set(xlabel="Iteration", ylabel="Training cost")
    curve.legend(ncols=2)
    return fig


def stresses(by_size: pd.DataFrame, by_shift: pd.DataFrame) -> Figure:
    """A line for each column: left, mean and spread at each size; right, at each shift."""
    fig, (left, right) = plt.subplots(1, 2, figsize=(WIDE, 2.1), sharey=True)
    for method in by_size:
        repeats = by_size[method].groupby(level=0)
        mean = repeats.mean()
        left.errorbar(mean.index, mean, repeats.std(), marker="o", capsize=2)
        right.plot(by_shift[method], marker="o", label=method)
    left.set(xscale="log", xlabel="Training images", ylabel="Balanced test accuracy")
    left.minorticks_off()
    left.set_xticks(mean.index, [f"{n:,}" for n in mean.index])
    left.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    right.set(xlabel="Shift of the test images to the right (pixels)", xticks=by_shift.index)
    fig.legend(loc="outside upper center", ncols=2)
    return fig
