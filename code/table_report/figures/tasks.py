"""How strongly each task shows each component."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis import Analysis
from ..text import signed
from .canvas import LINE, TALLEST, canvas, component_labels, labels, n_lines


def _tasks_to_draw(analysis: Analysis, most: int) -> pd.Index:
    """If they do not all fit, keep those that differ, and then the largest."""
    found = analysis.found
    assert found.agreement is not None
    assert found.weak_in is not None and found.only_in is not None
    shared = found.weak_in.drop(columns=list(analysis.local))
    claims = {
        "alone": found.agreement.index.isin(found.only_in),
        "weak": shared.any(axis=1),
        "rows": found.agreement.rows,
    }
    ranked = pd.DataFrame(claims).sort_values(list(claims), ascending=False)
    return ranked.index[:most].sort_values()


def _print_values(ax: Axes, strengths: pd.DataFrame, digits: int) -> None:
    for (i, j), value in np.ndenumerate(strengths):
        text = "–" if np.isnan(value) else signed(value, digits).replace("0.", ".")
        colour = "white" if abs(value) > 0.55 else "black"
        ax.text(j + 0.5, i + 0.5, text, color=colour, ha="center", va="center")


def strengths(analysis: Analysis, narrow: bool) -> Figure:
    found = analysis.found
    assert found.by_task is not None and found.agreement is not None
    every = found.by_task.index
    lines = max(map(n_lines, labels(every, every))) + 0.5
    names = _tasks_to_draw(analysis, int((TALLEST - 2) / LINE / lines))
    strengths = found.by_task.loc[names]
    k = strengths.shape[1]

    figure = canvas(narrow, 0.6 + LINE * lines * len(names))
    ax = figure.subplots()
    ax.pcolormesh(strengths, cmap="RdBu", vmin=-1, vmax=1, edgecolor="white")
    upright = 4 if narrow else 12
    if k <= 2 * upright:
        _print_values(ax, strengths, digits=2 if k <= upright else 1)
    rotation = 0 if k <= upright else 90
    ax.set_xticks(
        np.arange(k) + 0.5, component_labels(found.members), rotation=rotation
    )
    ax.set_yticks(np.arange(len(names)) + 0.5, labels(names, every))
    ax.set(ylim=(len(names), 0), xlim=(0, max(k, 1 if narrow else 5)))
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    if len(names) < len(every):
        ax.set_ylabel(f"{len(names)} of {len(every)} tasks")
    return figure
