"""Figures for the largest of many chance errors."""

import numpy as np
from matplotlib.figure import Figure

from .style import GREY, INK, PALE, POWER, panels


def luckiest(n: int) -> Figure:
    """Draw the variances of noise columns, and the largest so far as they are added."""
    rng = np.random.default_rng(0)
    most = 10**6
    counts = np.unique(np.geomspace(1, most, 60).astype(int))
    figure, (spread, record) = panels(2, height=1.9, sharey=True, width_ratios=[1, 3])
    records = []
    for _ in range(20):
        variances = rng.chisquare(n - 1, most) / (n - 1)
        records.append(np.maximum.accumulate(variances)[counts - 1])
    spread.hist(variances, 60, orientation="horizontal", color=GREY)
    spread.set(title="One column", ylabel="sample variance", xticks=[])
    record.semilogx(counts, np.transpose(records), color=PALE, linewidth=0.6)
    record.semilogx(counts, np.mean(records, axis=0), color=POWER)
    record.axhline(1, color=INK, linewidth=0.6)
    record.set(title="The luckiest of many", xlabel="columns tried", ylim=(0.5, 2))
    return figure
