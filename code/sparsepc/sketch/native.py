"""Draws panels with Matplotlib. theme/live/figure.js does the same in a browser."""

from collections.abc import Sequence
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from .panels import BLANK, COLOURS, Panel

MOST_MARKED = 20  # points on a line
MOST_TICKS = 6  # up to so many points each get a tick


def _curves(ax: Axes, panel: Panel) -> None:
    handles = []
    for y, colour in zip(panel.values.values(), cycle(COLOURS)):
        alone = y.shape[1] == 1
        marker = "o" if alone and len(y) <= MOST_MARKED else ""
        opacity = 1 if alone else 0.4
        handles += ax.plot(panel.x, y, color=colour, marker=marker, alpha=opacity)[:1]
    if "x" in panel.log:
        ax.set_xscale("log")
        ax.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    if len(panel.x) <= MOST_TICKS:
        places = panel.x[np.isfinite(panel.x)]
        ax.set_xticks(places, [f"{place:g}" for place in places])
        ax.set_xticks([], minor=True)
    if "y" in panel.log:
        ax.set_yscale("log")
    ax.legend(
        handles,
        list(panel.values),
        loc="lower left",
        bbox_to_anchor=(0, 1),
        borderaxespad=0,
        ncols=4,
        frameon=False,
    )


def _weights(ax: Axes, panel: Panel) -> None:
    ax.axhline(0, color=BLANK, linewidth=0.6)
    ax.vlines(panel.x, 0, panel.values["stems"], color=COLOURS[0])
    ax.plot(panel.x, panel.values["circles"], "o", color=COLOURS[1], fillstyle="none")


def _chart(ax: Axes, panel: Panel) -> None:
    grid = panel.values["grid"]
    scale = CenteredNorm(halfrange=np.nan_to_num(abs(grid)).max() or 1)
    cells = ax.pcolormesh(panel.x, panel.values["y"], grid, cmap="RdBu_r", norm=scale)
    cells.set(edgecolor="face", linewidth=0.2)  # or seams show between them
    ax.set(aspect="equal", facecolor=BLANK)


def _image(ax: Axes, panel: Panel) -> None:
    _chart(ax, panel)
    ax.invert_yaxis()
    ax.set_axis_off()


KINDS = {"curves": _curves, "weights": _weights, "chart": _chart, "image": _image}


def show_panels(panels: Sequence[Panel]) -> Figure:
    width = 6.3 if len(panels) > 1 else 5
    height = 1.25 if all(panel.kind == "image" for panel in panels) else 1.7
    figure = plt.figure(figsize=(width, height), layout="constrained")
    for place, panel in enumerate(panels, start=1):
        ax = figure.add_subplot(1, len(panels), place)
        KINDS[panel.kind](ax, panel)
        ax.set(title=panel.title, xlabel=panel.xlabel, ylabel=panel.ylabel)
    plt.show()
    return figure
