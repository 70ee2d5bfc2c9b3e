"""Several components: the objectives compared, the default lists, and two checks."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.linalg import polar

from ... import JointSparsePCA, PowerPCA, StructureWarning
from ...core.linalg import Array
from ...plots import plain_log_x
from ..metrics import where
from ..single.outside import tissue_links
from ..single.ranked import Ranked
from .style import (
    ARROW,
    BLUE,
    GREEN,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PALE,
    POWER,
    PURPLE,
    SKY,
    colour_bar,
    curve,
    legend_above,
    panels,
)

SHOWN = 25  # the strongest variables, where a figure has no room for all

COLOURS = {
    "joint": POWER,
    "varimax": GREEN,
    "scikit-learn": PURPLE,
    "Fantope, rotated": BLUE,
    "projection deflation": ORANGE,
    "classical": INK,
    "random": GREY,
}


def areas(pairs: dict[str, Array]) -> Figure:
    """Draw the parallelogram of two scores, for each 2 x 2 covariance of them."""
    figure, axes = panels(len(pairs), height=1.8, sharex=True, sharey=True)
    for ax, (title, C) in zip(axes, pairs.items(), strict=True):
        first, second = np.linalg.cholesky(C)
        corners = np.array([[0, 0], first, first + second, second])
        ax.fill(*corners.T, color=PALE)
        for tip, colour in ((first, POWER), (second, BLUE)):
            ax.annotate("", tuple(tip), (0, 0), arrowprops=ARROW | {"color": colour})
        foot = second[0] + 0.15
        ax.vlines(foot, 0, second[1], color=INK, linewidth=0.6, linestyle="--")
        ax.text(foot + 0.1, second[1] / 2, "$r_2$", va="center")
        ax.text(first[0] / 2, -0.15, "$r_1$", ha="center", va="top", color=POWER)
        ax.set(title=f"{title}: squared area {np.linalg.det(C):.0f}", aspect="equal")
        ax.set(xlim=(-0.2, 8.6), ylim=(-0.7, 3.2))
        ax.set_axis_off()
    return figure


def squared_up(lengths: dict[str, tuple[float, float]]) -> Figure:
    """Draw two scores 60 degrees apart, and the orthonormal pair nearest to them."""
    angles = np.radians([60, 120])
    figure, axes = panels(len(lengths), height=1.5, width=5, sharex=True, sharey=True)
    for ax, (title, sizes) in zip(axes, lengths.items(), strict=True):
        before = np.array([np.cos(angles), np.sin(angles)]) * sizes
        after = polar(before)[0]
        for scores, colour in ((before, GREY), (after, POWER)):
            arrow = ARROW | {"color": colour}
            for tip in scores.T:
                ax.annotate("", tuple(tip), (0, 0), arrowprops=arrow)
        turns = np.degrees(np.abs(np.arctan2(after[1], after[0]) - angles))
        for (x, y), turn in zip(after.T, turns, strict=True):
            side = "left" if x > 0 else "right"
            ax.text(1.1 * x, y, f"turns {turn:.0f}°", color=POWER, ha=side, va="top")
        ax.set_title(title, loc="center")
        ax.set(xlim=(-1.7, 1.7), ylim=(0, 1.6), aspect="equal")
        ax.set_axis_off()
    return figure


def cliffs(tables: dict[str, Any]) -> Figure:
    """Draw each table's variables, sorted by their correlation with each score."""
    figure, axes = panels(len(tables), height=2.1, sharey=True)
    for ax, (title, X) in zip(axes, tables.items(), strict=True):
        with warnings.catch_warnings(action="ignore", category=StructureWarning):
            model = JointSparsePCA(3).fit(X)
        ranked = -np.sort(-np.abs(model.correlations_))
        ax.plot(np.arange(ranked.shape[1]) + 1, ranked.T, ".-", linewidth=0.7)
        plain_log_x(ax)
        ax.set(title=title, xlabel="variables, strongest first", ylim=(0, 1))
    axes[0].set_ylabel("correlation with the score")
    return figure


def two_lines(groups: dict[str, Ranked]) -> Figure:
    """Draw the strongest correlations with a score, and the two levels of the cut."""
    figure, axes = panels(len(groups), height=1.8, sharey=True)
    for ax, (title, ranked) in zip(axes, groups.items(), strict=True):
        colours = np.where(ranked.belongs[:SHOWN], POWER, GREY)
        places = np.arange(SHOWN) + 1
        ax.scatter(places, ranked.sizes[:SHOWN], 11, colours, zorder=3, clip_on=False)
        levels = ("luck", ranked.luck, BLUE), ("half", ranked.half, GREEN)
        for name, level, colour in levels:
            ax.hlines(level, 0, SHOWN + 1, colour, linewidth=0.9)
            ax.text(SHOWN + 1.5, level, name, color=colour, va="center")
        ax.set(title=title, xlabel="variables, strongest first")
        ax.set(xlim=(0, SHOWN + 4), ylim=(0, 1))
    axes[0].set_ylabel("correlation")
    return figure


def objectives(table: pd.DataFrame) -> Figure:
    figure, axes = panels(4, height=3.2, sharey=True)
    methods = table.method.unique()
    titles = {
        "adjusted": "Adjusted share",
        "projected": "Projected share",
        "predicted": "Predicted share",
        "correlation": "Largest correlation",
    }
    for ax, (column, title) in zip(axes, titles.items(), strict=True):
        means = table.pivot_table(column, "method", "table", sort=False).loc[methods]
        if column != "correlation":
            means = means / means.loc["joint"] * 100
            ax.axvline(100, color=GREY, linewidth=0.6)
        looks = zip(means, MARKERS, (POWER, BLUE, GREEN, PURPLE, SKY), strict=False)
        for j, (name, marker, colour) in enumerate(looks):
            places = np.arange(len(methods)) + 0.12 * (j - 2)
            ax.plot(means[name], places, marker, color=colour, label=name.split(",")[0])
        ax.set(
            title=title, xlabel="of scores" if column == "correlation" else "% of joint"
        )
        ax.grid(axis="y", color=PALE, linewidth=0.4)
    axes[0].set_yticks(range(len(methods)), methods)
    axes[0].invert_yaxis()
    legend_above(figure, axes[0])
    return figure


def fresh_lists(table: pd.DataFrame) -> Figure:
    figure, axes = panels(3, height=3.4, sharey=True)
    table = table.assign(kept=100 * table.predicted / table.classical)
    shapes = table.groupby("table")[["p", "k"]].first().sort_values("p")
    titles = {
        "length": "Length of a list",
        "agreement": "Agreement of halves",
        "kept": "% of PCA’s prediction",
    }
    colours = {
        "cut": POWER,
        "varimax": GREEN,
        "scikit-learn, matched": PURPLE,
        "random": GREY,
    }
    for ax, (column, title) in zip(axes, titles.items(), strict=True):
        means = table.pivot_table(column, "table", "method").loc[shapes.index]
        for j, (method, colour) in enumerate(colours.items()):
            places = np.arange(len(means)) + 0.15 * (j - 1.5)
            ax.plot(means[method], places, MARKERS[j], color=colour, label=method)
        ax.set_title(title)
        ax.grid(axis="y", color=PALE, linewidth=0.4)
    plain_log_x(axes[0])
    names = [f"{name} ({p}, {k})" for name, p, k in shapes.itertuples()]
    axes[0].set_yticks(range(len(names)), names)
    axes[0].invert_yaxis()
    legend_above(figure, axes[0])
    return figure


def questionnaire(models: dict[str, Any]) -> Figure:
    """Draw each model's weights, with the items in the questionnaire's order."""
    figure, axes = panels(1, len(models), height=2.7, sharex=True)
    for ax, (title, model) in zip(axes, models.items(), strict=True):
        weights = model.loadings_.T
        look: Any = {"vmin": -0.7, "vmax": 0.7, "edgecolor": PALE, "linewidth": 0.3}
        mesh = ax.pcolormesh(weights.mask(weights == 0), cmap="RdBu_r", **look)
        starts = np.flatnonzero(~weights.columns.str[0].duplicated())
        ax.vlines([*starts, weights.shape[1]], 0, 5, color=INK, linewidth=0.6)
        ax.set_yticks(np.arange(5) + 0.5, range(1, 6))
        ax.set(title=title, ylim=(5, 0))
        ax.tick_params(length=0)
    axes[-1].set_xticks(np.arange(weights.shape[1]) + 0.5, weights.columns)
    colour_bar(figure, mesh, ax=axes, label="Weight", shrink=0.6)
    return figure


def scales(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, height=2.6, sharey=True)
    for ax, scale in zip(axes, (False, True), strict=True):
        for (method, colour), marker in zip(COLOURS.items(), MARKERS, strict=False):
            rows = where(table, scale=scale, method=method)
            curve(ax, rows, "n", "items", color=colour, marker=marker, label=method)
        ax.set(title="Standardised" if scale else "As answered", xlabel="Respondents")
        ax.set_xscale("log")
        ax.set_xticks(sizes := table.n.unique(), sizes)
        ax.minorticks_off()
    axes[0].set_ylabel("Items on their scale")
    legend_above(figure, axes[0], columns=4)
    return figure


def genes_by_tissue(model: Any, genes: pd.DataFrame, labels: pd.Series) -> Figure:
    """Draw each score's correlation with each tissue, beside its heaviest genes."""
    figure, ax = panels(height=2.7)
    links = tissue_links(model.transform(genes), labels).T
    mesh = ax.pcolormesh(links, cmap="RdBu_r", vmin=-1, vmax=1, edgecolor="white")
    for (i, j), link in np.ndenumerate(links):
        if abs(link) >= 0.5:
            look: Any = {"color": "white" if abs(link) > 0.6 else INK, "fontsize": 8}
            text = f"{link:.2f}".replace("-", "−")
            ax.text(j + 0.5, i + 0.5, text, ha="center", va="center", **look)
    heaviest = (w[w.abs().nlargest(4).index] for _, w in model.loadings_.items())
    names = [", ".join("−" * (x < 0) + gene for gene, x in w.items()) for w in heaviest]
    numbered = [f"{name} ({j})" for j, name in enumerate(names, start=1)]
    ax.set_yticks(np.arange(len(links)) + 0.5, numbered)
    ax.set_xticks(np.arange(7) + 0.5, links.columns, rotation=30, ha="right")
    ax.invert_yaxis()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    colour_bar(figure, mesh, ax=ax, label="Correlation with the tissue")
    return figure


def unlabelled_scores(genes: pd.DataFrame) -> Figure:
    """Draw the first four classical scores in pairs, as if no labels were known."""
    model = PowerPCA(4).fit(genes)
    scores = model.transform(genes)
    shares = model.explained_variance_ratio_
    names = [f"score {j + 1} ({share:.0%})" for j, share in enumerate(shares)]
    figure, axes = panels(2, height=2.0)
    for ax, j in zip(axes, (0, 2), strict=True):
        ax.plot(scores[:, j], scores[:, j + 1], "o", color=INK, alpha=0.6, mew=0)
        ax.set(xlabel=names[j], ylabel=names[j + 1])
    return figure
