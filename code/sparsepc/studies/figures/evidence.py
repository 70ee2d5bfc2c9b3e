"""What noise and random walks do to PCA, and how often three checks are fooled."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ... import PowerPCA
from ...core.linalg import Array
from ..metrics import where
from .style import BLUE, GREY, INK, ORANGE, POWER, dots, legend_above, panels


def mirages(
    tables: dict[str, Array], colours: tuple[str, str] = (INK, POWER)
) -> Figure:
    """Draw each table's first two scores, and then all their leading shares."""
    figure, axes = panels(len(tables) + 1, height=2.15)
    looks = zip(axes, tables.items(), colours, strict=False)
    for ax, (name, X), colour in looks:
        model = PowerPCA(8, scale=True).fit(X)
        scores = model.transform(X)
        ax.plot(*scores.T[:2], ".", color=colour, markersize=3)
        ax.set(title=name, xlabel="First score", ylabel="Second score")
        shares = 100 * model.explained_variance_ratio_
        axes[-1].plot(np.arange(1, 9), shares, "o-", color=colour, label=name)
    axes[-1].set(xlabel="Component", ylabel="Share of variance, %", ylim=(0, None))
    axes[-1].set_xticks(range(1, 9))
    axes[-1].legend()
    return figure


def verdicts(table: pd.DataFrame) -> Figure:
    designs = table.design.unique()
    figure, (left, right) = panels(2, height=0.9 + 0.25 * len(designs), sharey=True)
    checks = {
        "found": ("Confirmed variables", POWER, "o"),
        "horn": ("Parallel analysis", BLUE, "s"),
        "stable": ("Stability selection", ORANGE, "^"),
    }
    for ax, planted in ((left, False), (right, True)):
        rows = where(table, planted=planted)
        for j, (column, (label, colour, marker)) in enumerate(checks.items()):
            look = {"color": colour, "marker": marker, "label": label, "markersize": 3}
            dots(ax, rows, "design", column, designs, 0.24 * (j - 1), True, **look)
        ax.set(xlim=(-0.04, 1.04), xlabel="Share of tables with a claim")
        ax.xaxis.set_major_formatter(lambda share, _: f"{share:.0%}")
    left.axvline(0.05, color=GREY, linewidth=0.6)
    left.set_title("Nothing planted")
    right.set_title("Five related columns")
    legend_above(figure, left)
    return figure
