"""The report's figures."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sparsepc.core.messages import plot_labels
from sparsepc.plots import ACCENT, CONTEXT, plot_task_report, plot_tuning

from .analysis import Analysis
from .text import shortened

WIDTH = 6.5  # inches
MOST_ROWS = 32
MOST_TASKS = 30
MOST_POINTS = 2000  # more are drawn as an image, to keep the file small
LONGEST_NAME = 28
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.wspace": 0.06,
    # Text stays text, so the browser or Typst finds a font for any alphabet.
    "svg.fonttype": "none",
}


def _figure(height: float, columns: int = 1, **options: Any) -> tuple[Figure, Any]:
    figure = Figure((WIDTH, height), layout="constrained")
    return figure, figure.subplots(1, columns, **options)


def _variables_to_draw(analysis: Analysis) -> pd.Index:
    """Return all the variables if they fit, or else each component's heaviest."""
    sparse = analysis.found.sparse
    p, k = sparse.loadings_.shape
    listed = sparse.summary()
    if p <= MOST_ROWS:
        used = listed.index.unique("variable")
        return used.union(sparse.loadings_.index, sort=False)
    rows_each = max(MOST_ROWS // k, 1)
    heaviest = listed.groupby("component", sort=False).head(rows_each)
    return heaviest.index.unique("variable")


def _heat_map(ax: Axes, table: pd.DataFrame, top: float, title: str) -> QuadMesh:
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
    rotation = 90 if k > 6 else 0
    ax.set_xticks(np.arange(k) + 0.5, table.columns, rotation=rotation)
    ax.set_title(title)
    ax.tick_params(length=0)
    ax.spines[:].set(visible=True, color=CONTEXT, linewidth=0.5)
    return mesh


def _bracket_unconfirmed(ax: Axes, members: pd.DataFrame) -> None:
    confirmed = members.groupby("component", sort=False).confirmed.any()
    if confirmed.all():
        return
    labels = [name if sure else f"({name})" for name, sure in confirmed.items()]
    ax.set_xticklabels(labels)
    ax.set_title("Sparse PCA (in brackets: not confirmed)")


def weights(analysis: Analysis) -> Figure:
    found = analysis.found
    names = _variables_to_draw(analysis)
    classical = found.classical.loadings_.loc[names]
    sparse = found.sparse.loadings_.loc[names]
    top = max(classical.abs().max(axis=None), sparse.abs().max(axis=None))

    height = 0.75 + 0.14 * max(len(names), 6)
    figure, axes = _figure(height, 2, sharey=True)
    left, right = axes
    _heat_map(left, classical, top, "Classical PCA")
    mesh = _heat_map(right, sparse, top, "Sparse PCA")
    _bracket_unconfirmed(right, found.members)

    labels = plot_labels(shortened(name, LONGEST_NAME) for name in names)
    left.set_yticks(np.arange(len(names)) + 0.5, labels)
    left.invert_yaxis()
    p = len(found.sparse.loadings_)
    if len(names) < p:
        left.set_ylabel(f"{len(names)} of {p:,} variables")
    figure.colorbar(mesh, ax=axes, label="weight", aspect=30)
    return figure


def _draw_spectrum(ax: Axes, spectrum: pd.DataFrame) -> None:
    ax.plot(spectrum.share, ".-", color=ACCENT, label="this table")
    ax.plot(
        spectrum.chance, "--", color=CONTEXT, label="chance's first, 95th percentile"
    )
    ax.set(xlabel="classical component", ylabel="share of variance, by ranks")
    ax.set_title("How many components")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    ax.legend()


def decisions(analysis: Analysis) -> Figure:
    model = analysis.found.sparse
    data_chose_lengths = model.sparsity_ == "cut"
    n_panels = 2 if data_chose_lengths else 1
    figure, axes = _figure(2.1, n_panels, squeeze=False)
    panels = axes[0]
    _draw_spectrum(panels[0], analysis.found.spectrum)
    if data_chose_lengths:
        plot_tuning(model, ax=panels[1])
        panels[1].set_title("How many variables")
    return figure


def scores(analysis: Analysis) -> Figure:
    values = analysis.found.scores
    n, k = values.shape
    figure, ax = _figure(2.5)
    if k == 1:
        ax.hist(values[:, 0], bins=min(n // 3, 40), color=ACCENT)
        ax.set(xlabel="PC1", ylabel="rows")
        return figure
    ax.scatter(
        values[:, 0],
        values[:, 1],
        s=np.clip(4000 / n, 2, 16),
        c=ACCENT,
        alpha=0.6,
        linewidth=0,
        rasterized=n > MOST_POINTS,
    )
    ax.set(xlabel="PC1", ylabel="PC2")
    return figure


def tasks(analysis: Analysis) -> Figure:
    report = analysis.found.agreement
    assert report is not None
    height = 0.9 + 0.16 * min(len(report), MOST_TASKS)
    figure, ax = _figure(height)
    report = report.rename(lambda task: shortened(task, LONGEST_NAME))
    plot_task_report(report, most=MOST_TASKS, ax=ax)
    if len(report) > MOST_TASKS:
        ax.set_ylabel(f"the {MOST_TASKS} of {len(report)} lowest against their range")
    return figure


def use_style() -> None:
    mpl.rcParams.update(STYLE)
