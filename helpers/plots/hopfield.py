"""The figures of notebook 08."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from helpers.data.grids import Grids
from helpers.show import COLUMN, WIDE

Curves = Mapping[
    Any, pd.DataFrame
]  # accuracies, with a row for each run and a column for each rate
Spread = Callable[[Any], Any]  # half the interval of a mean over runs
NETWORK_STYLES: tuple[dict[str, Any], ...] = ({"color": "C0"}, {"color": "C1", "linestyle": "--"})


def row(grids: Mapping[str, np.ndarray]) -> Figure:
    """A few grids side by side, under their names."""
    fig, axes = plt.subplots(1, len(grids), figsize=(len(grids), 1.1), squeeze=False)
    for ax, (title, bits) in zip(axes.flat, grids.items(), strict=True):
        _draw(ax, bits, title)
    return fig


def perfect(five: np.ndarray, two: np.ndarray) -> Figure:
    fig, axes = plt.subplots(1, 3, figsize=(COLUMN, 1.2))
    _draw(axes[0], five, "Perfect five")
    _draw(axes[1], two, "Perfect two")
    _draw(axes[2], five - two, "The switch", "RdBu", -2.2, 2.2)
    _write(axes[2], np.select([five > two, two > five], ["5", "2"], ""))
    return fig


def pictures(images: Sequence[Image.Image]) -> Figure:
    width = COLUMN if len(images) == 1 else WIDE
    tallest = max(image.height / image.width for image in images)
    size = (width, min(4, width / len(images) * tallest))
    fig, axes = plt.subplots(1, len(images), figsize=size, squeeze=False)
    for ax, image in zip(axes.flat, images, strict=True):
        ax.imshow(image, interpolation="none")
        ax.set_axis_off()
    return fig


def numbered(grids: Grids, switch: np.ndarray) -> Figure:
    """Grids with their bits written in. `switch` is 1 in the five's own cells, -1 in the two's."""
    rows, columns = ceil(len(grids) / 8), min(8, len(grids))
    fig, axes = plt.subplots(rows, columns, figsize=(WIDE * columns / 8, rows), squeeze=False)
    for ax in axes.flat:
        ax.set_axis_off()
    for index, (bits, label) in enumerate(zip(grids.bits, grids.labels, strict=True)):
        _draw_bits(axes.flat[index], bits, switch, f"{index + 1}: {label}")
    return fig


def digitised(
    scans: np.ndarray, grids: Grids, switch: np.ndarray, centre_line: Callable, to_grid: Callable
) -> Figure:
    """Above, each scan and its centre line on the grid; below, its bits."""
    fig, axes = plt.subplots(2, len(scans), figsize=(WIDE, 2.05), height_ratios=[6.4, 5])
    for index, (scan, (above, below)) in enumerate(zip(scans, axes.T, strict=True)):
        line = centre_line(scan)
        (top, left), (bottom, right) = to_grid(np.array([(0, 0), scan.shape]) - 0.5, line)
        _draw(above, np.zeros(25), f"{index + 1}: {grids.labels[index]}")
        ink = {"cmap": "Blues", "vmin": 0, "vmax": 400, "alpha": 0.6, "interpolation": "none"}
        extent = (left, right, bottom, top)
        above.imshow(np.ma.masked_less(scan, 128), extent=extent, zorder=2, **ink)
        above.plot(*to_grid(line, line).T[::-1], "k.", markersize=1.5, zorder=3)
        above.set(xlim=(0, 5), ylim=(5.5, -0.9))
        _draw_bits(below, grids.bits[index], switch)
    return fig


def recall(paths: Mapping[int, np.ndarray], energy: Callable) -> Figure:
    """For each number of flipped cells, six states along the path and the energy of all."""
    fig = plt.figure(figsize=(WIDE, 0.95 * len(paths)))
    left, right = fig.subfigures(1, 2, squeeze=False, width_ratios=[2.6, 1])[0]
    curve, rows = right.subplots(), left.subplots(len(paths), 6, squeeze=False)
    for axes, (flipped, path), style in zip(rows, paths.items(), cycle(["-", "--"])):
        energies = [energy(state) for state in path]
        changes = np.r_[0, 1 + np.flatnonzero(np.diff(path, axis=0).any(axis=1))]
        for ax, t in zip(
            axes, changes[np.linspace(0, len(changes) - 1, 6, dtype=int)], strict=True
        ):
            _draw(ax, path[t], f"$t={t}$, $E={energies[t]:g}$")
        curve.step(range(len(path)), energies, style, where="post", label=f"{flipped} flips")
    curve.set(xlabel="Units visited, $t$", ylabel="Energy, $E$")
    curve.legend()
    return fig


def influence(runs: np.ndarray) -> Figure:
    """A signed number for each cell, in the first run and on average."""
    limit = 1.6 * abs(runs).max()
    fig, axes = plt.subplots(1, 2, figsize=(COLUMN, 1.6))
    maps = {"One run": runs[0], f"Mean of {len(runs)} runs": runs.mean(axis=0)}
    for ax, (title, values) in zip(axes, maps.items(), strict=True):
        _draw(ax, values, title, "RdBu", -limit, limit)
        _write(ax, [f"${value:.1f}$" if value else "0" for value in values.round(1)])
    return fig


def distortion(networks: Curves, spread: Spread) -> Figure:
    fig, ax = plt.subplots(figsize=(COLUMN, 2))
    for (name, runs), style in zip(networks.items(), NETWORK_STYLES, strict=True):
        _band(ax, runs, spread, label=name, **style)
    ax.legend(loc="lower left")
    return fig


def resting_states(found: Mapping[str, pd.DataFrame]) -> Figure:
    """A row for each network. Its table has a `state`, `name`, `share` and `energy` to a row."""
    columns = max(map(len, found.values()))
    fig = plt.figure(figsize=(COLUMN, 1.15 * len(found)))
    parts = fig.subfigures(len(found), squeeze=False).flat
    for part, (title, table) in zip(parts, found.items(), strict=True):
        part.supylabel(title)
        for ax, rest in zip(part.subplots(1, columns), table.to_dict("records"), strict=False):
            _draw(ax, rest["state"], "{name}, {share:.0%}\n$E={energy:g}$".format_map(rest))
    return fig


def outcomes(theory: pd.DataFrame, measured: pd.DataFrame) -> Figure:
    fig, ax = plt.subplots(figsize=(COLUMN, 1.9))
    for name, colour, marker in zip(theory, ["C0", "C3", "0.35"], "o^s", strict=True):
        ax.plot(theory[name], color=colour, linewidth=0.8)
        ax.plot(measured[name], marker, color=colour, markersize=2, label=str(name).capitalize())
    _rate_axes(ax, "Share of answers")
    fig.legend(loc="outside upper center", ncols=3, markerscale=2)
    return fig


def layers(
    networks: Mapping[str, Curves], deep: Mapping[str, Curves], best: pd.DataFrame, spread: Spread
) -> Figure:
    """A panel of curves for each test set, and one of the means against the depth."""
    fig, (*axes, close_up) = plt.subplots(1, 3, figsize=(WIDE, 2.25), width_ratios=[3, 3, 1.7])
    for ax, letter, test, look in zip(axes, "ab", deep, ["ko-", "C4s--"], strict=True):
        for (name, runs), style in zip(networks[test].items(), NETWORK_STYLES, strict=True):
            _band(ax, runs, spread, label=f"{name} of Part 4", **style)
        colours = plt.colormaps["viridis"](np.linspace(0, 0.85, len(deep[test])))
        for place, (depth, runs) in enumerate(deep[test].items()):
            marks = {"marker": "os^vD"[place % 5], "ms": 2.5, "markevery": (2 * place, 10)}
            label = "1 layer" if depth == 1 else f"{depth} layers"
            _band(ax, runs, spread, label=label, color=colours[place], linewidth=0.8, **marks)
        ax.plot(best[test], "k:", label="Best possible")
        ax.set_title(f"({letter}) {test}")
        means = pd.DataFrame({depth: 100 * runs.mean(axis=1) for depth, runs in deep[test].items()})
        bars = {"fmt": look, "capsize": 1.5, "lw": 0.8}
        line, *_ = close_up.errorbar(means.columns, means.mean(), spread(means), **bars)
        above = means.columns[-1], (means.mean() + spread(means)).max()
        close_up.text(*above, test, color=line.get_color(), ha="right", va="bottom", size=7)
    close_up.set(title="(c) Mean over all rates", xlabel="Hidden layers", ylabel="Accuracy (%)")
    close_up.set_xticks(means.columns)
    close_up.margins(y=0.2)
    fig.legend(handles=axes[0].lines, loc="outside lower center", ncols=8, columnspacing=1)
    return fig


def _draw(
    ax: Axes, values: Any, title: str = "", cmap: str = "gray_r", low: float = 0, high: float = 1.25
) -> None:
    """One grid, with the cell in row i and column j covering (j, i) to (j + 1, i + 1)."""
    rules: dict[str, Any] = {"edgecolor": "0.7", "linewidth": 0.4, "clip_on": False}
    ax.pcolormesh(np.reshape(values, (5, 5)), cmap=cmap, vmin=low, vmax=high, **rules)
    ax.set(xlim=(0, 5), ylim=(5, 0), aspect="equal")
    ax.set_title(title, pad=3)
    ax.set_axis_off()


def _write(ax: Axes, texts: Iterable[Any]) -> None:
    for cell, text in enumerate(texts):
        x, y = cell % 5 + 0.5, cell // 5 + 0.55
        ax.text(x, y, text, ha="center", va="center", size=7, in_layout=False)


def _draw_bits(ax: Axes, bits: np.ndarray, switch: np.ndarray, title: str = "") -> None:
    _draw(ax, bits, title, high=2.6)
    _write(ax, bits)
    for cell in np.flatnonzero(switch).tolist():
        colour = "C0" if switch[cell] > 0 else "C1"
        ax.add_patch(plt.Rectangle((cell % 5, cell // 5), 1, 1, fill=False, color=colour, lw=1))


def _band(ax: Axes, runs: pd.DataFrame, spread: Spread, **style: Any) -> None:
    mean, half = runs.mean(), spread(runs)
    ax.plot(mean, **style)
    ax.fill_between(mean.index, mean - half, mean + half, color=style["color"], alpha=0.2, lw=0)
    _rate_axes(ax, "Accuracy")


def _rate_axes(ax: Axes, quantity: str) -> None:
    ax.set(xlabel="Distortion rate", ylabel=quantity, xlim=(0, 0.5), ylim=(-0.02, 1.02))
    ax.yaxis.set_major_formatter("{x:.0%}")
