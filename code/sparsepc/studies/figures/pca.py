"""Figures for classical PCA."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ... import PowerPCA
from ...plots import plot_biplot
from .style import BLUE, GREY, INK, PALE, POWER, panels


def two_views() -> Figure:
    X = np.random.default_rng(1).normal(size=(40, 2)) @ [[1.5, 0.7], [0, 0.6]]
    X -= X.mean(axis=0)
    v = PowerPCA().fit(X).components_[0]
    figure, (cloud, turn) = panels(2, height=2.3)
    feet = np.outer(X @ v, v)
    cloud.plot(
        *np.stack([X, feet], axis=1).transpose(2, 1, 0), color=POWER, linewidth=0.6
    )
    cloud.axline((0, 0), tuple(v), color=BLUE)
    cloud.plot(*X.T, "o", color=INK)
    cloud.set(aspect="equal", xlabel="first variable", ylabel="second variable")
    degrees = np.arange(-90, 91)
    lines = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    kept = ((X @ lines) ** 2).sum(axis=0) / (X**2).sum()
    turn.plot(degrees, kept, color=BLUE)
    turn.plot(degrees, 1 - kept, color=POWER)
    best = degrees[kept.argmax()]
    turn.axvline(best, color=PALE, zorder=0)
    turn.text(best, 0.76, "variance\nkept", color=BLUE, ha="center", va="center")
    turn.text(best, 0.24, "squared\nerror", color=POWER, ha="center", va="center")
    turn.set(
        xlabel="angle of the line (degrees)",
        ylabel="share of the total",
        ylim=(0, 1),
        xticks=range(-90, 91, 45),
    )
    return figure


def scree_and_biplot(table: pd.DataFrame, labels: pd.Series) -> Figure:
    figure, (scree, plane) = panels(2, height=3.1, width_ratios=[1, 4.5])
    p = table.shape[1]
    model = PowerPCA(p, scale=True).fit(table)
    scree.bar(range(1, p + 1), 100 * model.explained_variance_ratio_, color=GREY)
    scree.set(xlabel="component", ylabel="share of variance (%)")
    scree.set_xticks(range(1, p + 1, 3))
    plot_biplot(model, table, labels=labels, most=p, ax=plane)
    plane.set(
        xlim=(-2, 1.8), ylim=(-1.1, 1.1), xlabel="first score", ylabel="second score"
    )
    plane.set_xticks([-1, 0, 1])
    return figure


def resampled_weights(table: pd.DataFrame, shown: list[int]) -> Figure:
    """Draw some components' weights, over those of 50 bootstrap samples."""
    rng = np.random.default_rng(0)
    model = PowerPCA(max(shown) + 1, scale=True)
    whole = model.fit(table).components_
    samples = (table.sample(frac=1, replace=True, random_state=rng) for _ in range(50))
    refits = np.array([model.fit(sample).components_ for sample in samples])
    order = np.argsort(whole[0])
    places = np.arange(len(order))
    figure, axes = panels(len(shown), height=2.25, sharex=True, sharey=True)
    for ax, j in zip(axes, shown, strict=True):
        aligned = refits[:, j].T * np.sign(refits[:, j] @ whole[j])
        ax.axvline(0, color=INK, linewidth=0.5)
        ax.plot(aligned[order], places, "|", color=GREY, alpha=0.4, markersize=5)
        ax.plot(whole[j, order], places, "o", color=POWER, markersize=4)
        ax.set(title=f"Component {j + 1}", xlabel="weight")
    axes[0].set_yticks(places, table.columns[order])
    return figure
