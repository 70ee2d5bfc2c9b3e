"""The tree on a small case, the optimum's error, and where a proof is within reach."""

from math import comb
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from ...core.linalg import Array
from ..metrics import summarise, where
from ..single.optima import BY_HAND
from ..single.plain_tree import credits_of
from .style import GREY, INK, PALE, POWER, panels

SIZE = 3
INCUMBENT = 2.0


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


def _box(ax: Axes, x: float, y: float, text: str, closed: int = 0) -> None:
    colour = POWER if closed else GREY
    frame = {"boxstyle": "round,pad=0.35", "fc": "white", "ec": colour, "lw": 0.8}
    text += f"\nrules out {closed}" * bool(closed)
    ax.text(x, y, text, ha="center", va="center", fontsize=8, bbox=frame)


def _edge(ax: Axes, start: tuple[float, float], x: float, y: float, text: str) -> None:
    ax.plot([start[0], x], [start[1], y], color=GREY, linewidth=0.8, zorder=0)
    look: Any = {
        "fontsize": 8,
        "style": "italic",
        "bbox": {"fc": "white", "lw": 0, "pad": 1},
    }
    ax.text(
        (start[0] + x) / 2, (start[1] + y) / 2, text, ha="center", va="center", **look
    )


def _case(A: Array, r: int) -> tuple[Array, str]:
    """Return the credits, and the comparison of the r largest with the limit."""
    credit = credits_of(A, r, INCUMBENT - A.diagonal())
    total = np.sort(credit)[-r:].sum()
    limit = r / (r - 1)
    return credit, f"{total:.2f} {'>' if total > limit else '≤'} {limit:g}"


def by_hand() -> Figure:
    """Draw the printed tree's three cases for six variables."""
    figure, (left, ax) = panels(2, height=2.05, width_ratios=[1, 1.8])
    labels = [[f"{x:g}" for x in row] for row in BY_HAND]
    _cells(left, BY_HAND, labels, "Blues", Normalize(0, 1.3))
    p = len(BY_HAND)
    names = np.arange(p) + 1
    left.set_xticks(names - 0.5, names)
    left.set_yticks(names - 0.5, names)
    left.set(aspect=1, title="Correlations")
    credit, verdict = _case(BY_HAND, SIZE)
    _box(ax, 0, 0, f"all {comb(p, SIZE)} supports\n{verdict}")
    j = credit.argmax()
    rest = np.arange(p) != j
    a = BY_HAND[j, rest]
    without = BY_HAND[rest][:, rest]
    chosen = without + np.outer(a, a) / (INCUMBENT - BY_HAND[j, j])
    for x, word, A, r in (-1, "with", chosen, SIZE - 1), (1, "without", without, SIZE):
        _edge(ax, (0, 0), x, -1, f"{word} variable {j + 1}")
        _box(ax, x, -1, _case(A, r)[1], comb(p - 1, r))
    ax.set(xlim=(-1.7, 1.7), ylim=(-1.3, 0.3))
    ax.set_axis_off()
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
