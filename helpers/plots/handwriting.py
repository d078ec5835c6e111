"""The figures of notebook 05."""

from collections.abc import Iterable
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from helpers import show
from helpers.data.photos import Handwriting


def before_and_after(new: Handwriting, shown: np.ndarray) -> Figure:
    """Each picture under its label, beside its 28x28 form."""
    pairs = [picture for i in shown for picture in (new.originals[i], new.images[i])]
    titles = [title for i in shown for title in (f"label {new.labels[i]}", "")]
    return show.digits(pairs, columns=20, titles=titles, width=show.WIDE, cmap="gray")


def gaps(scores: pd.DataFrame, families: Iterable[str]) -> Figure:
    """Each model's accuracy on the new digits against that on MNIST."""
    fig, ax = plt.subplots(figsize=(show.COLUMN, 2.0))
    ax.axline((0.9, 0.9), slope=1, color="0.6", linewidth=0.8, label="no gap")
    for (name, members), marker in zip(scores.groupby(list(families)), cycle("osD^v")):
        ax.plot(members["MNIST"], members["New"], marker, label=name, alpha=0.8)
    ax.set(xlabel="Accuracy on MNIST's test set", ylabel="Accuracy on the new digits")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    fig.legend(loc="outside upper center", ncols=3)
    return fig


def traits(usual: pd.DataFrame, new: pd.DataFrame) -> Figure:
    """Histograms of the pen, slant and style of both sets. The end bars hold what lies beyond."""
    labels = {
        "pen": "Stroke width (pixels)",
        "slant": "Lean to the right (degrees)",
        "style": "Distance to the nearest training image",
    }
    fig, axes = plt.subplots(3, figsize=(show.COLUMN, 2.6))
    for ax, (trait, label) in zip(axes, labels.items(), strict=True):
        low, high = pd.concat([usual[trait], new[trait]]).quantile([0.005, 0.995])
        for name, values in {"MNIST": usual[trait], "new digits": new[trait]}.items():
            weights = np.full(len(values), 1 / len(values))
            ax.hist(values.clip(low, high), 17, (low, high), weights=weights, alpha=0.6, label=name)
        ax.set_xlabel(label)
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes[1].set_ylabel("Share of the digits")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return fig


def hardest(new: Handwriting, answers: pd.DataFrame, shown: Iterable[int]) -> Figure:
    """Each digit under its label, its commonest wrong answer and the share of right ones."""
    images, titles = [], []
    for i in shown:
        wrong = answers.loc[i][answers.loc[i] != new.labels[i]]
        taken_for = f"→{wrong.mode()[0]}" if len(wrong) else ""
        images.append(new.images[i])
        titles.append(f"{new.labels[i]}{taken_for}\n{1 - len(wrong) / answers.shape[1]:.0%}")
    return show.digits(images, columns=8, titles=titles)
