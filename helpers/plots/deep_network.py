"""The figures of notebook 04."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from helpers import show
from helpers.data.mnist import Digits
from helpers.models.scores import fom


def styles(digits: Digits, rules: Sequence[Any]) -> Figure:
    """For each rule, an image of its digit above what the rule makes of it."""
    rng = np.random.default_rng(0)
    real = [_plainest(digits.images[digits.labels == r.digit] / np.float32(255)) for r in rules]
    edited = [rule.edit(ink, rng) for rule, ink in zip(rules, real, strict=True)]
    titles = [f"{rule.name}\n{rule.share:.0%}" for rule in rules]
    sheet = np.concatenate(real + edited)
    return show.digits(sheet, len(rules), titles, ["real", "styled"], show.WIDE)


def _plainest(ink: np.ndarray) -> np.ndarray:
    """Of the thinner half, the image that is nearest to their mean, as a stack of one."""
    thin = ink[ink.sum(axis=(1, 2)).argsort()[: len(ink) // 2 + 1]]
    return thin[[np.linalg.norm(thin - thin.mean(axis=0), axis=(1, 2)).argmin()]]


def copies(originals: Digits, made: Digits) -> Figure:
    """One image of each digit, with equally many copies below each."""
    columns = [made.images[made.labels == label] for label in originals.labels]
    sheet = [*originals.images, *np.stack(columns, axis=1).reshape(-1, 28, 28)]
    return show.digits(sheet, rows=["real", *["copy"] * len(columns[0])], vmin=0, vmax=255)


def by_label(digits: Digits) -> Figure:
    return show.digits(digits.images[digits.labels.argsort(kind="stable")], 30, width=show.WIDE)


def mistakes(digits: Digits, answers: np.ndarray) -> Figure:
    order = digits.labels.argsort(kind="stable")
    titles = [f"{digits.labels[i]}→{answers[i]}" for i in order]
    return show.digits(digits.images[order], 12, titles)


def fom_curve(curve: pd.DataFrame) -> Figure:
    """The mean and range of the column FOM against n, for each Method."""
    fig, ax = plt.subplots(figsize=(show.COLUMN, 2.2))
    look = {"markers": True, "dashes": False, "errorbar": ("pi", 100), "err_style": "bars"}
    alone = curve.groupby("Method")["n"].transform("nunique") == 1  # a point, set a little aside
    curve = curve.assign(n=curve["n"] + alone * 0.02 * curve["n"].max())
    sns.lineplot(curve, x="n", y="FOM", hue="Method", style="Method", ax=ax, **look)
    ends = curve["n"].agg(["min", "max"])
    ax.plot(ends, fom(ends, 1), "k:", label="Price of the images, $P_1/2$")
    ax.set(xlabel="Training images, $n$", ylabel="FOM on the validation set", ylim=(0, None))
    ax.legend(ncols=2)
    return fig
