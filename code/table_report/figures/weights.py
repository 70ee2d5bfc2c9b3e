"""Classical weights beside sparse ones."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from sparsepc.plots import CONTEXT

from ..analysis import Analysis
from .canvas import LINE, TALLEST, canvas, component_labels, labels, n_lines

MOST_ROWS = 32


def _variables_to_draw(analysis: Analysis, most: int) -> pd.Index:
    """Return all the variables if they fit, or else each component's heaviest."""
    sparse = analysis.found.sparse
    p, k = sparse.loadings_.shape
    listed = sparse.summary()
    if p <= most:
        used = listed.index.unique("variable")
        return used.union(sparse.loadings_.index, sort=False)
    rows_each = max(most // k, 1)
    heaviest = listed.groupby("component", sort=False).head(rows_each)
    return heaviest.index.unique("variable")


def _heat_map(ax: Axes, table: pd.DataFrame, top: float, upright: int) -> QuadMesh:
    """Draw weights on a scale from -top to top, and leave the zeros blank."""
    mesh = ax.pcolormesh(
        table.mask(table == 0),
        cmap="RdBu_r",
        vmin=-top,
        vmax=top,
        edgecolor="white",
        linewidth=0.3,
    )
    k = table.shape[1]
    rotation = 90 if k > upright else 0
    ax.set_xticks(np.arange(k) + 0.5, table.columns, rotation=rotation)
    ax.tick_params(length=0)
    ax.spines[:].set(visible=True, color=CONTEXT, linewidth=0.5)
    return mesh


def weights(analysis: Analysis, narrow: bool) -> Figure:
    found = analysis.found
    every = found.sparse.loadings_.index
    lines = max(map(n_lines, labels(every, every)))
    names = _variables_to_draw(
        analysis, min(MOST_ROWS, int((TALLEST - 1) / LINE / lines))
    )
    classical = found.classical.loadings_.loc[names]
    sparse = found.sparse.loadings_.loc[names]
    sparse = sparse.set_axis(component_labels(found.members), axis=1)
    top = max(classical.abs().max(axis=None), sparse.abs().max(axis=None))

    height = 0.8 + LINE * max(lines * len(names), 6)
    figure = canvas(narrow, 2 * height if narrow else height)
    shape = (2, 1) if narrow else (1, 2)
    axes = figure.subplots(*shape, sharey=True)
    titles = ["Classical PCA", "Sparse PCA"]
    for ax, table, title in zip(axes, (classical, sparse), titles, strict=True):
        mesh = _heat_map(ax, table, top, upright=4 if narrow else 6)
        ax.set_title(title)

    axes[0].set_yticks(np.arange(len(names)) + 0.5, labels(names, every))
    axes[0].invert_yaxis()
    if len(names) < len(every):
        figure.supylabel(f"{len(names)} of {len(every):,} variables", size="medium")
    side = "bottom" if narrow else "right"
    figure.colorbar(mesh, ax=axes, label="weight", aspect=30, location=side, pad=0.02)
    return figure
