"""The report's figures."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sparsepc.plots import ACCENT, CONTEXT, _plain, plot_task_report, plot_tuning

from .analysis import Analysis
from .text import shortened

WIDTH, MOST_ROWS, MOST_TASKS, MOST_POINTS, NAME = 6.5, 32, 30, 2000, 28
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


def weights(analysis: Analysis) -> Figure:
    sparse, classical = analysis.found.sparse, analysis.found.classical
    p, k = sparse.loadings_.shape
    listed = sparse.summary().groupby("component", sort=False)
    heaviest = listed.head(p if p <= MOST_ROWS else max(MOST_ROWS // k, 1))
    names = heaviest.index.unique("variable")
    if p <= MOST_ROWS:
        names = names.union(sparse.loadings_.index, sort=False)
    tables = [fit.loadings_.loc[names] for fit in (classical, sparse)]
    top = max(table.abs().max(axis=None) for table in tables)
    figure, axes = _figure(0.75 + 0.14 * max(len(names), 6), 2, sharey=True)
    for ax, table, title in zip(axes, tables, ("Classical", "Sparse"), strict=True):
        colours = {"cmap": "RdBu_r", "vmin": -top, "vmax": top, "edgecolor": "white"}
        mesh = ax.pcolormesh(table.mask(table == 0), linewidth=0.3, **colours)
        ax.set_xticks(np.arange(k) + 0.5, table.columns, rotation=90 * (k > 6))
        ax.set_title(f"{title} PCA")
        ax.tick_params(length=0)
        ax.spines[:].set(visible=True, color=CONTEXT, linewidth=0.5)
    sure = analysis.found.members.groupby("component", sort=False).confirmed.any()
    if not sure.all():
        marked = [
            name if confirmed else f"({name})" for name, confirmed in sure.items()
        ]
        axes[1].set_xticklabels(marked)
        axes[1].set_title("Sparse PCA (in brackets: not confirmed)")
    labels = _plain(shortened(name, NAME) for name in names)
    axes[0].set_yticks(np.arange(len(names)) + 0.5, labels)
    axes[0].invert_yaxis()
    if len(names) < p:
        axes[0].set_ylabel(f"{len(names)} of {p:,} variables")
    figure.colorbar(mesh, ax=axes, label="weight", aspect=30)
    return figure


def decisions(analysis: Analysis) -> Figure:
    model, spectrum = analysis.found.sparse, analysis.found.spectrum
    figure, axes = _figure(2.1, 1 + (model.sparsity_ == "cut"), squeeze=False)
    left, *right = axes[0]
    left.plot(spectrum.share, ".-", color=ACCENT, label="this table")
    left.plot(
        spectrum.chance, "--", color=CONTEXT, label="chance's first, 95th percentile"
    )
    left.set(xlabel="classical component", ylabel="share of variance, by ranks")
    left.set_title("How many components")
    left.xaxis.set_major_locator(MaxNLocator(integer=True))
    left.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    left.legend()
    for ax in right:
        plot_tuning(model, ax=ax)
        ax.set_title("How many variables")
    return figure


def scores(analysis: Analysis) -> Figure:
    values, (figure, ax) = analysis.found.scores, _figure(2.5)
    if values.shape[1] == 1:
        ax.hist(values[:, 0], bins=min(len(values) // 3, 40), color=ACCENT)
        ax.set(xlabel="PC1", ylabel="rows")
        return figure
    style: Any = {"alpha": 0.6, "linewidth": 0, "rasterized": len(values) > MOST_POINTS}
    ax.scatter(*values.T[:2], s=np.clip(4000 / len(values), 2, 16), c=ACCENT, **style)
    ax.set(xlabel="PC1", ylabel="PC2")
    return figure


def tasks(analysis: Analysis) -> Figure:
    report = analysis.found.agreement
    assert report is not None
    figure, ax = _figure(0.9 + 0.16 * min(len(report), MOST_TASKS))
    report = report.rename(lambda task: shortened(task, NAME))
    plot_task_report(report, most=MOST_TASKS, ax=ax)
    if len(report) > MOST_TASKS:
        ax.set_ylabel(f"the {MOST_TASKS} of {len(report)} lowest against their range")
    return figure


def use_style() -> None:
    mpl.rcParams.update(STYLE)
