"""The rows by their scores, in the colours of their classes."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sparsepc.plots import CONTEXT

from ..analysis import Analysis
from .canvas import BLUE, LINE, TALLEST, canvas, labels, n_lines

MOST_POINTS = 2000  # more are drawn as an image, to keep the file small
PANEL = 2.5  # inches high
# Okabe and Ito's colours. The shapes keep the classes apart in grey print.
COLOURS = [
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
    "#B8A900",
]
MARKERS = "o^sDvP<X"

Cloud = tuple[pd.DataFrame, dict[str, Any]]  # some rows' scores, and how to mark them


def _clouds(analysis: Analysis) -> list[Cloud]:
    if analysis.classes is None:
        return [(analysis.scores, {"color": BLUE})]
    scores = analysis.classes.scores
    values = analysis.classes.values
    names = values.cat.categories
    clouds = []
    for j, label in enumerate(labels(names, names)):
        style = {"color": COLOURS[j], "marker": MARKERS[j], "label": label}
        clouds.append((scores[values == names[j]], style))
    if values.isna().any():
        clouds.append((scores[values.isna()], {"color": CONTEXT, "label": "(blank)"}))
    return clouds


def _dots(n: int) -> dict[str, Any]:
    size = np.clip(4000 / n, 3, 16)
    return {"s": size, "alpha": 0.65, "linewidth": 0, "rasterized": n > MOST_POINTS}


def _one_score(analysis: Analysis, narrow: bool) -> Figure:
    """Give each class a strip, or all the rows a histogram."""
    n = len(analysis.scores)
    if analysis.classes is None:
        figure = canvas(narrow, 2)
        ax = figure.subplots()
        ax.hist(analysis.scores.PC1.dropna(), bins=min(n // 3, 40), color=BLUE)
        ax.set(xlabel="PC1", ylabel="rows")
        return figure
    clouds = _clouds(analysis)
    figure = canvas(narrow, 0.8 + 0.42 * len(clouds))
    ax = figure.subplots()
    rng = np.random.default_rng(0)
    for place, (rows, style) in enumerate(clouds):
        jitter = rng.uniform(-0.3, 0.3, len(rows))
        ax.scatter(rows.PC1, place + jitter, **_dots(n), **style)
    ax.set_yticks(range(len(clouds)), [style["label"] for _, style in clouds])
    ax.set(xlabel="PC1", ylim=(len(clouds) - 0.5, -0.5))
    return figure


def _pairs(names: pd.Index) -> list[tuple[str, str]]:
    """Pair the components in turn. An odd one out goes with the first."""
    pairs = list(zip(names[::2], names[1::2], strict=False))
    if len(names) % 2:
        pairs.append((names[0], names[-1]))
    return pairs


def _draw_pair(ax: Axes, clouds: list[Cloud], x: str, y: str) -> None:
    dots = _dots(sum(len(rows) for rows, _ in clouds))
    for rows, style in clouds:
        depth = 1 + 1 / max(len(rows), 1)  # so that a large class hides no small one
        ax.scatter(rows[x], rows[y], zorder=depth, **dots, **style)
    ax.set(xlabel=x, ylabel=y)


def scores(analysis: Analysis, narrow: bool) -> Figure:
    names = analysis.scores.columns
    if len(names) == 1:
        return _one_score(analysis, narrow)
    clouds = _clouds(analysis)
    pairs = _pairs(names)
    across = 1 if narrow else math.ceil(math.sqrt(len(pairs)))
    down = math.ceil(len(pairs) / across)
    keys_across = 2 if narrow else 4
    keys = [style["label"] for _, style in clouds if "label" in style]
    key_lines = math.ceil(len(keys) / keys_across) * max(map(n_lines, keys), default=0)
    height = PANEL * down + 1.3 * LINE * key_lines

    figure = canvas(narrow, height if narrow else min(height, TALLEST - 1))
    for place, (x, y) in enumerate(pairs, 1):
        _draw_pair(figure.add_subplot(down, across, place), clouds, x, y)
    if keys:
        # Passed outright, since Matplotlib would skip a label that starts with "_".
        figure.legend(
            figure.axes[0].collections,
            keys,
            loc="outside upper left",
            ncols=keys_across,
            handletextpad=0.1,
            columnspacing=1,
            markerscale=np.sqrt(20 / _dots(len(analysis.scores))["s"]),
        )
    return figure
