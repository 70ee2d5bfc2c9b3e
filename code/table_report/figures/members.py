"""Each component's variables, by their correlations with its score."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sparsepc.plots import CONTEXT

from ..analysis import Analysis
from .canvas import BLUE, LINE, canvas, labels, n_lines

MOST_ROWS = 48
MOST_EACH = 15
GAP = 0.15  # between rows, in lines
DOTS: dict[bool, dict[str, Any]] = {
    True: {"color": BLUE, "label": "confirmed"},
    False: {"color": CONTEXT, "markerfacecolor": "white", "label": "not confirmed"},
}


class Row(NamedTuple):
    """A variable's line, or a component's heading if it has no `member`."""

    label: str
    member: Any = None


def _rows(analysis: Analysis, name: str, members: pd.DataFrame, most: int) -> list[Row]:
    """Choose confirmed variables first, and draw them from the highest down."""
    chosen = members.sort_values("confirmed", ascending=False, kind="stable").head(most)
    chosen = chosen.sort_values("correlation", ascending=False)
    part = f": {most} of {len(members):,}" if len(members) > most else ""
    names = labels(chosen.variable, analysis.found.stability.index)
    return [Row(name + part), *map(Row, names, chosen.itertuples())]


def _heights(rows: list[Row]) -> np.ndarray:
    return np.array([n_lines(row.label) + GAP for row in rows])


def _draw(ax: Axes, rows: list[Row], depth: float) -> None:
    heights = _heights(rows)
    places = heights.cumsum() - heights / 2
    ax.set_yticks(places, [row.label for row in rows])
    for row, y, tick in zip(rows, places, ax.get_yticklabels(), strict=True):
        member = row.member
        if member is None:
            tick.set_fontweight("bold")
            ax.axhline(y, color="#444444", linewidth=0.6)
            continue
        style = DOTS[member.confirmed]
        ax.axhline(y, color="#EEEEEE", linewidth=0.6, zorder=0)
        ax.plot([member.low, member.high], [y, y], color=style["color"], linewidth=1.2)
        ax.plot(member.correlation, y, "o", markersize=3.5, **style)
    ax.axvline(0, color=CONTEXT, linewidth=0.6, zorder=0)
    ax.set(xlim=(-1.05, 1.05), ylim=(depth, 0), xlabel="correlation with the score")
    ax.set_xticks([-1, 0, 1])
    ax.spines.left.set_visible(False)
    ax.tick_params(axis="y", length=0)


def members(analysis: Analysis, narrow: bool) -> Figure:
    by_component = analysis.found.members.groupby("component", sort=False)
    most = int(np.clip(MOST_ROWS // len(by_component), 1, MOST_EACH))
    blocks = [_rows(analysis, name, rows, most) for name, rows in by_component]
    cut = len(blocks) if narrow else (len(blocks) + 1) // 2
    parts = [part for part in (blocks[:cut], blocks[cut:]) if part]
    columns = [[row for block in part for row in block] for part in parts]
    depth = max(_heights(rows).sum() for rows in columns)

    figure = canvas(narrow, 0.75 + LINE * depth)
    axes = figure.subplots(1, len(columns), squeeze=False).ravel()
    for ax, rows in zip(axes, columns, strict=True):
        _draw(ax, rows, depth)
    keys = [Line2D([], [], marker="o", markersize=3.5, **dot) for dot in DOTS.values()]
    figure.legend(handles=keys, loc="outside upper right", ncols=2)
    return figure
