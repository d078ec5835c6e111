"""Notebook 09's procedure on the twenty sets, with seeds that had no part in its design.

A new seed gives new splits of the same rows, so this measures the luck of the split alone.
"""

from dataclasses import replace

import cloudpickle
import pandas as pd

from benchmarks.uci import nb, rows_of
from helpers.data import uci

SEEDS = (101, 102)


def confirm(seed: int) -> dict[str, float]:
    cloudpickle.register_pickle_by_value(nb)  # the workers cannot import a notebook
    vars(nb)["settings"] = replace(nb.settings, seed=seed)
    results = nb.compare({name: rows_of(name) for name in uci.NAMES}, nb.SPLITS_TWENTY)
    means = nb.accuracies(results).groupby("set").mean()
    top = pd.Series({name: uci.source(name).quoted_high for name in means.index})
    counts = (100 * means).ge(top, axis=0).sum()
    found = {f"mean.{name.lower()}": value for name, value in means.mean().items()}
    found |= {"picked_at_top_of_range": counts["Picked"], "em_at_top_of_range": counts["EM"]}
    return {f"uci.seed_{seed}.{key}": value for key, value in found.items()}


def measure() -> dict[str, float]:
    return {key: value for seed in SEEDS for key, value in confirm(seed).items()}
