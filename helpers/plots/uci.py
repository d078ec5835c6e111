"""The figures of notebook 09."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from helpers.models.learner import Part
from helpers.plots import common
from helpers.plots.labels import SYMBOLS, describe, short, value
from helpers.show import COLUMN, WIDE

MARKERS = "os^Dv<>PX*"
NAMED_CLASSES = 9  # in the picture of the data
MATRIX_CLASSES = 20


def classes_in_plane(points: np.ndarray, y: np.ndarray, names: Sequence[str]) -> Figure:
    """The largest classes each in a colour, and the others in grey."""
    named = sorted(pd.Series(y).value_counts().index[:NAMED_CLASSES])
    labels = [short(names[c], 18).replace("$", r"\$") for c in named]
    fig, ax = plt.subplots(figsize=(COLUMN, 1.8 if len(named) < 5 else 2.1))
    across, up, others = points[:, 0], points[:, 1], ~np.isin(y, named)
    ax.scatter(across[others], up[others], s=4, c="0.8", lw=0)
    dots = [
        ax.scatter(
            across[y == c], up[y == c], s=8, c=f"C{i % 7}", marker=MARKERS[i % 3], lw=0, alpha=0.8
        )
        for i, c in enumerate(named)
    ]
    columns = np.clip(72 // (max(map(len, labels)) + 6), 2, 6)
    fig.legend(
        dots, labels, loc="outside lower center", ncols=columns, handletextpad=0, columnspacing=0.6
    )
    ax.set(xlabel="First principal component", ylabel="Second component")
    return fig


def boundaries(models: Mapping[str, Any], part: Part) -> Figure:
    """Each model's answer at every point of the plane, with its Gaussians or support vectors."""
    plane = np.mgrid[-3:3:150j, -3:3:150j].astype(np.float32)
    circle = 1.5 * np.array([f(np.linspace(0, 2 * np.pi, 60)) for f in (np.cos, np.sin)])
    size = (COLUMN, 1.4) if len(models) > 1 else (2.6, 2.3)
    fig, (axes,) = plt.subplots(1, len(models), figsize=size, sharey=True, squeeze=False)
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        answers = model.predict(plane.reshape(2, -1).T).reshape(plane.shape[1:])
        ax.contourf(*plane, answers, levels=[-1, 0.5, 2], colors=["C0", "C1"], alpha=0.2)
        ax.scatter(*part.X.T, c=[f"C{label}" for label in part.y], s=1.5, lw=0)
        if hasattr(model, "support_vectors_"):
            ax.scatter(*model.support_vectors_.T, c="k", s=1.5, lw=0)
        for c, mixture in getattr(model, "mixtures_", {}).items():
            for mean, whitener in zip(mixture.means, mixture.whiteners, strict=True):
                ax.plot(*(mean[:, None] + np.linalg.solve(whitener, circle)), c=f"C{c}", lw=0.7)
        ax.set(xlabel="$x_1$", xlim=(-3, 3), ylim=(-3, 3), xticks=[], yticks=[])
        ax.set_title(name if len(models) > 1 else "The banana set")
    axes[0].set(ylabel="$x_2$")
    return fig


def candidates(tried: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each learner: its grid's last setting along the axis, a line for the others."""
    lines: dict[str, dict[str, dict[str, float]]] = {name: {} for name in tried}
    along = {}
    for name, frame in tried.items():
        for structure, error in zip(frame["structure"], frame["error"], strict=True):
            *others, (along[name], last) = structure.items() or [("", "")]
            lines[name].setdefault(describe(dict(others)), {})[value(last)] = error
    widths = [1 if len(lines[name]) > 1 else 0.6 for name in tried]
    fig, axes = plt.subplots(1, len(tried), figsize=(WIDE, 2.1), sharey=True, width_ratios=widths)
    for ax, name in zip(axes, tried, strict=True):
        for marker, (line, points) in zip(cycle(MARKERS), lines[name].items()):
            ax.plot(list(points), list(points.values()), marker=marker, ms=2.5, lw=0.9, label=line)
        ax.set(title=name, xlabel=SYMBOLS.get(along[name], along[name]))
        ax.tick_params("x", labelsize=6.5)
        if 1 < len(lines[name]) <= 10:
            ax.legend(
                loc="upper center",
                bbox_to_anchor=(0.5, -0.27),
                ncols=2 if len(lines[name]) > 4 else 1,
                fontsize=7 if sum(widths) <= 3.6 else 5.5,
                columnspacing=0.6,
                handlelength=1,
                handletextpad=0.4,
                labelspacing=0.2,
            )
    axes[0].set(ylabel="Validation squared error")
    return fig


def learning(graphs: Mapping[str, pd.DataFrame], stopped: int) -> Figure:
    """Loss above error, for the network, the mixtures and the Adatron, in that order."""
    steps = "Epoch", "Iteration", "Updates per machine"
    losses = "Cross-entropy", "−Log likelihood", "Hinge loss"
    fig, axes = plt.subplots(2, 3, figsize=(WIDE, 2.5), sharex="col")
    for i, (title, graph) in enumerate(graphs.items()):
        (top, bottom), marker = axes[:, i], "." if len(graph) < 20 else None
        for part, style in (("training", "-"), ("validation", "--")):
            top.plot(graph[f"{part}_loss"], style, marker=marker, label=part)
            bottom.plot(100 * graph[f"{part}_error"], style, marker=marker)
        top.set_title(title, size=7.5)
        top.set(ylabel=losses[i])
        bottom.set(xlabel=steps[i], ylabel="Error (%)", ylim=(0, 1.1 * bottom.get_ylim()[1]))
        bottom.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    for ax in axes[:, 0]:
        ax.axvline(stopped, color="0.4", linestyle=":", label="early stop")
    axes[1, 2].set(xscale="log")
    axes[0, 2].legend(*axes[0, 0].get_legend_handles_labels(), labelspacing=0.2)
    return fig


def splits(scores: pd.DataFrame) -> Figure:
    """A grey line for each split, and each learner's mean and standard deviation."""
    percent, places = 100 * scores, np.arange(scores.shape[1])
    fig, ax = plt.subplots(figsize=(COLUMN, 1.9))
    ax.plot(percent.T, color="0.8", lw=0.5, marker="o", ms=2.5, mec="none", mfc="0.55")
    ax.errorbar(places + 0.08, percent.mean(), percent.std(), fmt="o", ms=4, capsize=2)
    ax.set(ylabel="Test accuracy (%)", xlim=(-0.3, places[-1] + 0.3))
    return fig


def confusion(counts: pd.DataFrame) -> Figure:
    """Of too many classes, those with most mistakes. Long names are numbered along the bottom."""
    mistakes = counts.sum(axis=1).to_numpy() - np.diag(counts)
    kept = np.sort(np.argsort(-mistakes, kind="stable")[:MATRIX_CLASSES])
    names = [short(name, 22) for name in counts.index[kept]]
    numbered = max(map(len, names)) * len(names) > 36
    labels = [f"{name} ({i})" for i, name in enumerate(names, 1)] if numbered else names
    fig, ax = plt.subplots(figsize=(COLUMN, min(0.8 + 0.15 * len(names), 2.3)))
    common.confusion(ax, counts.iloc[kept, kept], labels)
    ax.set_aspect("auto")
    if numbered:
        ax.set_xticklabels([str(place + 1) for place in range(len(names))])
    ax.tick_params("x", labelrotation=0, labelsize=7 if len(names) <= 12 else 5)
    return fig


def against_ranges(means: pd.DataFrame, low: pd.Series, high: pd.Series) -> Figure:
    """Each set's accuracies over its quoted range, sorted by the last column's lead."""
    order = (means.iloc[:, -1] - high).sort_values().index
    fig, ax = plt.subplots(figsize=(COLUMN, 2.9))
    widths = (high - low)[order].clip(lower=0.3)
    ax.barh(order, widths, left=low[order], color="0.85", label="Moerland")
    for name, marker in zip(means.columns[:-1], cycle(MARKERS)):
        ax.plot(means[name][order], order, marker, ms=2.5, label=name)
    ax.plot(means.iloc[:, -1][order], order, "k|", ms=7, label=means.columns[-1])
    least = min(low.min(), means.min().min())
    ax.set(xlabel="Test accuracy (%)", xlim=(least - 2, 101), ylim=(-0.7, len(order) - 0.3))
    fig.legend(
        loc="outside upper center", ncols=7, handlelength=0.6, handletextpad=0.3, columnspacing=0.6
    )
    return fig
