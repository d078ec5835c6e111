"""The figures of notebook 07. Each must fit its place on one of five prescribed pages."""

import textwrap
from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.stats import norm
from sklearn.metrics import confusion_matrix

from helpers import show
from helpers.plots.common import confusion
from helpers.show import WIDE

Case = tuple[str, str]  # a model and a framing
TABLE_ROW = 0.16  # inches
GREYS: dict[str, Any] = {"cmap": "gray", "vmin": 0, "vmax": 1, "interpolation": "none"}


def pima(values: np.ndarray, name: str, fits: pd.DataFrame, accuracies: pd.DataFrame) -> Figure:
    """Left, an attribute's histogram and each part's normal; right, the accuracy on each split."""
    fig, (left, right) = plt.subplots(1, 2, figsize=(WIDE, 1.35))
    left.hist(values, 30, density=True, color="0.8")
    grid = np.linspace(0, values.max(), 200)
    for part, (mean, variance) in fits.items():
        kept = np.mean(values != 0) if mean > values.mean() + 1e-9 else 1  # it left the zeros out
        left.plot(grid, kept * norm.pdf(grid, mean, variance**0.5), label=f"Fit in {part}")
    left.set(xlabel=f"{name}, patients without diabetes", ylabel="Density")
    left.legend()
    for part, marker in zip(accuracies, "os^", strict=True):
        right.plot(accuracies.index + 1, accuracies[part], marker=marker, label=part)
    right.set(xlabel="Split", ylabel="Accuracy", xticks=accuracies.index + 1)
    right.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    right.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return fig


def screenshot(picture: np.ndarray, table_rows: int) -> Figure:
    """As large as the page allows under a table of this many rows."""
    height = min(WIDE * picture.shape[0] / picture.shape[1], _room(table_rows))
    fig = plt.figure(figsize=(WIDE, max(1, height)), layout="none")
    ax = fig.add_axes((0, 0, 1, 1))
    ax.imshow(picture, interpolation="none")
    ax.set_axis_off()
    return fig


def errors(scores: pd.DataFrame, truth: np.ndarray, answers: Mapping[Case, np.ndarray]) -> Figure:
    """Above, each case's mean error rate and its spread; below, the mistakes of two cases."""
    size = WIDE, np.clip(_room(len(scores)) - 0.3, 3, 4.2)
    fig = plt.figure(figsize=size)
    top, bottom = fig.subfigures(2, 1, height_ratios=(2, 3), squeeze=False).flat
    ax = top.subplots()
    for offset, (framing, rows) in zip(
        (-0.2, 0.2), scores.groupby(level=1, sort=False), strict=True
    ):
        places, rates = np.arange(len(rows)) + offset, 100 * (1 - rows["mean"])
        bars = ax.bar(places, rates, 0.38, yerr=100 * rows["sd"].fillna(0), label=framing)
        ax.bar_label(bars, fmt="%.1f", padding=1, size=6.5)
    names = [textwrap.fill(name, 10, break_long_words=False) for name in scores.index.unique(0)]
    ax.set_xticks(range(len(names)), names, parse_math=False)
    ax.set(ylabel="Error rate (%)")
    ax.margins(y=0.15)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    for ax, (case, labels) in zip(bottom.subplots(1, 2), answers.items(), strict=True):
        confusion(ax, confusion_matrix(truth, labels, labels=range(10)), range(10), True)
        ax.set_aspect("auto")
        plt.setp(ax.texts, size=7)
        ax.set_title(" + ".join(case), parse_math=False)
    return fig


def _room(table_rows: int) -> float:
    """The inches that page 3 has for a picture. An added model takes rows, and words too."""
    return 4.8 - 2 * TABLE_ROW * (table_rows - 12)


def class_means(means: Mapping[Case, np.ndarray]) -> Figure:
    """A row of ten square images for each case."""
    images = [mean.reshape(round(mean.size**0.5), -1) for row in means.values() for mean in row]
    return show.digits(images, 10, range(10), ["\n".join(case) for case in means], WIDE, **GREYS)


def settings(views: Mapping[str, np.ndarray], by_floor: pd.DataFrame) -> Figure:
    """Left, a row of digits for each view; right, accuracy by floor, ringed at its best."""
    fig = plt.figure(figsize=(WIDE, 1.8))
    left, right = fig.subfigures(1, 2, width_ratios=(5, 3), squeeze=False).flat
    columns = min(map(len, views.values()))
    for row, (name, images) in zip(left.subplots(len(views), columns), views.items(), strict=True):
        row[0].set_ylabel(name, rotation=0, ha="right", va="center")
        for ax, image in zip(row, images, strict=False):
            ax.imshow(image.reshape(round(image.size**0.5), -1), **GREYS)
            ax.set(xticks=[], yticks=[], frame_on=False)
    ax = right.subplots()
    ax.semilogx(by_floor, marker=".", label=list(by_floor))
    ax.plot(by_floor.idxmax(), by_floor.max(), "ko", fillstyle="none", markersize=7)
    ax.set(xlabel="Variance floor", ylabel="Validation accuracy")
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.margins(y=0.1)
    ax.legend(loc="lower right")
    return fig
