"""The tree on a small case, the optimum's error, and where a proof is within reach."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from ...core.linalg import Array, Indices, submatrix
from ...core.ties import largest
from ..metrics import summarise, where
from ..single.optima import BY_HAND
from ..single.plain_tree import credits_of
from .style import BLUE, GREY, INK, PALE, POWER, panels

SIZE = 3
INCUMBENT = 2.0
PLACES = np.array([[1, 0.6], [1, -0.6], [2.1, 0], [3.4, 0.6], [3.4, -0.6], [0, 0]])


def _cells(ax: Axes, values: Any, labels: Any, palette: str, scale: Normalize) -> None:
    """Draw a labelled grid, with the first row on top; a missing value is grey."""
    ax.set_facecolor(PALE)
    ax.pcolormesh(values, cmap=palette, norm=scale, edgecolor="white", linewidth=0.5)
    for (i, j), label in np.ndenumerate(labels):
        dark = np.isfinite(values[i, j]) and scale(values[i, j]) > 0.6
        look: Any = {"color": "white" if dark else INK, "fontsize": 8}
        ax.text(j + 0.5, i + 0.5, label, ha="center", va="center", **look)
    ax.invert_yaxis()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def _links(ax: Axes, A: Array, variables: Indices, r: int, title: str) -> None:
    """Draw the links as lines and the credits in circles, with the r largest marked."""
    slack = INCUMBENT - A.diagonal()
    credit = credits_of(A, r, slack)
    places = PLACES[variables]
    for i, j in combinations(range(len(A)), 2):
        link = A[i, j] ** 2 / (slack[i] * slack[j])
        if link:
            ax.plot(*places[[i, j]].T, color=BLUE, linewidth=0.3 + 9 * link, zorder=0)
    best = largest(credit, r)
    for i, (x, y) in enumerate(places):
        colour = POWER if i in best else GREY
        circle = {"boxstyle": "circle,pad=0.25", "fc": "white", "ec": colour, "lw": 1.1}
        look: Any = {"ha": "center", "va": "center", "fontsize": 8}
        ax.text(x, y, f"{credit[i]:.2f}", bbox=circle, **look)
        beside = (0, 18 if y >= 0 else -18)
        name = str(variables[i] + 1)
        ax.annotate(name, (x, y), beside, textcoords="offset points", **look)
    total = credit[best].sum()
    limit = r / (r - 1)
    verdict = f"{total:.2f} {'>' if total > limit else '≤'} {limit:g}"
    ax.set(title=f"{title}: {verdict}", xlim=(-0.5, 4.1), ylim=(-1.2, 1.2))
    ax.set_axis_off()


def by_hand() -> Figure:
    """Draw six variables' correlations, and the first case of the printed tree."""
    figure, (left, right) = panels(2, height=1.85, width=5.6, width_ratios=[1, 1.5])
    labels = [[f"{x:g}" for x in row] for row in BY_HAND]
    _cells(left, BY_HAND, labels, "Blues", Normalize(0, 1.3))
    variables = np.arange(len(BY_HAND))
    left.set_xticks(variables + 0.5, variables + 1)
    left.set_yticks(variables + 0.5, variables + 1)
    left.set(aspect=1, title="Correlations")
    _links(right, BY_HAND, variables, SIZE, "The three largest credits")
    return figure


def two_heaps() -> Figure:
    """Draw the two cases into which the variable of most credit divides the first."""
    figure, (left, right) = panels(2, height=1.55)
    slack = INCUMBENT - BY_HAND.diagonal()
    j = credits_of(BY_HAND, SIZE, slack).argmax()
    rest = np.delete(np.arange(len(BY_HAND)), j)
    a = BY_HAND[j, rest]
    without = submatrix(BY_HAND, rest)
    chosen = without + np.outer(a, a) / slack[j]
    _links(left, without, rest, SIZE, f"Without variable {j + 1}, three credits")
    _links(right, chosen, rest, SIZE - 1, f"With variable {j + 1}, two credits")
    return figure


def error(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, height=2.4, sharex=True, sharey=True)
    titles = {"faint": "One large weight, the rest faint", "equal": "Equal weights"}
    for ax, (truth, title) in zip(axes, titles.items(), strict=True):
        rows = where(table, truth=truth)
        for column, label, colour in (
            ("classical", "classical PCA", GREY),
            ("sine", "the optimum", POWER),
        ):
            points = summarise(rows, ["n", "rate"], column).droplevel("n")
            spans = points.high - points["mean"]
            look = {"fmt": "o", "color": colour, "linewidth": 0.7, "label": label}
            ax.errorbar(points.index, points["mean"], spans, **look)
        ends = np.array([table.rate.min(), table.rate.max()])
        ax.plot(ends, ends * (rows.sine / rows.rate).mean(), color=POWER, linewidth=0.6)
        ax.set(
            xscale="log", yscale="log", title=title, xlabel=r"$(s\,\log p\,/\,n)^{1/2}$"
        )
        ax.set_xticks([0.1, 0.2, 0.4, 0.8], ["0.1", "0.2", "0.4", "0.8"])
        ax.set_yticks([0.03, 0.1, 0.3, 1], ["0.03", "0.1", "0.3", "1"])
        ax.minorticks_off()
    axes[0].set_ylabel("Sine of the angle to the truth")
    axes[0].legend(loc="lower right")
    return figure


def reach(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, height=2.5, sharey=True)

    def grid(column: str, how: str) -> pd.DataFrame:
        return table.pivot_table(column, "s", "strength", how)

    proved, nodes = grid("optimal", "mean") > 0.5, grid("nodes", "median")
    labels = nodes.map("{:,.0f}".format).where(
        proved, grid("gap", "median").map("+{:.0%}".format)
    )
    _cells(
        axes[0], nodes.where(proved).to_numpy(), labels, "Oranges", LogNorm(3, 20_000)
    )
    recall = grid("recall", "mean")
    _cells(
        axes[1],
        recall.to_numpy(),
        recall.map("{:.0%}".format),
        "Blues",
        Normalize(0, 1.3),
    )
    titles = "Cases in the proof, or its shortfall", "Planted variables in the answer"
    for ax, title in zip(axes, titles, strict=True):
        ax.set_xticks(np.arange(nodes.shape[1]) + 0.5, ["noise", *nodes.columns[1:]])
        ax.set(title=title, xlabel=r"Strength $\beta$", ylim=(len(nodes), 0))
    axes[0].set_yticks(np.arange(len(nodes)) + 0.5, nodes.index)
    axes[0].set_ylabel("Non-zeros $s$")
    return figure
