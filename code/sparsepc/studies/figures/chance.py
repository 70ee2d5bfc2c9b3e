"""Figures for the largest of many chance errors."""

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import norm, rankdata

from ...core.linalg import Array, eigenvalues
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


def net(A: Array, size: int) -> Figure:
    """Draw a net on the unit circle, and the noise y'Ay in every direction."""
    figure, (circle, wave) = panels(2, height=1.7, width_ratios=[1, 2.6])
    every, few = np.linspace(0, 360, 361), np.arange(size) * 360 / size
    for degrees, style, colour in ((every, "-", GREY), (few, "o", POWER)):
        y = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
        circle.plot(*y, style, color=colour, markersize=4)
        wave.plot(degrees, (y * (A @ y)).sum(axis=0), style, color=colour, markersize=4)
    circle.set_aspect("equal")
    circle.set_axis_off()
    wave.axhline(0, color=INK, linewidth=0.6)
    wave.set(xlabel="direction (degrees)", ylabel="noise", xticks=range(0, 361, 90))
    return figure


def scree_over_shuffles(X: Array, shown: int = 15) -> Figure:
    """Draw a table's leading eigenvalues, over those of 100 shuffles of it."""
    rng = np.random.default_rng(0)
    ranks = rankdata(X, axis=0)
    tables = [ranks, *(rng.permuted(ranks, axis=0) for _ in range(100))]
    own, *chance = (eigenvalues(np.corrcoef(A.T))[::-1][:shown] for A in tables)
    places = np.arange(1, shown + 1)
    standard = np.quantile(np.array(chance)[:, 0], 0.95)
    figure, ax = panels(height=1.9, width=4.8)
    ax.plot(places, np.transpose(chance), color=PALE, linewidth=0.5)
    ax.plot([], color=PALE, label="its shuffles")
    ax.axhline(standard, color=INK, linewidth=0.7, linestyle="--", label="the standard")
    ax.plot(places, own, "o", color=POWER, label="the table")
    ax.set(xlabel="component", ylabel="eigenvalue", xticks=places[::2])
    ax.legend(reverse=True)
    return figure


def bet() -> Figure:
    """Draw where z falls, and what the bet returns there."""
    z = np.linspace(-3, 6.5, 300)
    figure, (falls, pays) = panels(2, height=1.75, sharex=True)
    for centre, name, colour in (0, "unrelated", GREY), (4, "related", POWER):
        falls.fill_between(z, norm.pdf(z - centre), color=colour, alpha=0.5, lw=0)
        falls.text(centre, 0.42, name, ha="center", color=colour)
    falls.set(title="Where $z$ falls", xlabel="$z$", yticks=[], ylim=(0, 0.5))
    pays.semilogy(z, np.exp(4 * z - 8), color=POWER)
    pays.axhline(1, color=INK, linewidth=0.6, linestyle="--")
    pays.set(title="What a bet of 1 returns", xlabel="$z$", ylim=(1e-5, 1e5))
    return figure
