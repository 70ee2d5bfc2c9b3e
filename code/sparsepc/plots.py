"""One-call plots of loadings, scores, a sparsity path, tuning and a task report.

These need Matplotlib, which the `plots` extra installs.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import CenteredNorm
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter
from sklearn.utils.validation import check_is_fitted

from .core.covariance import Covariance, square_root
from .core.frames import as_pandas
from .core.linalg import Array, Indices
from .core.messages import plot_labels
from .core.palette import RED
from .core.settings import check_count, check_missing, check_switch
from .estimators.base import LoadingsModel
from .sample.reading import check_usable, read_rows
from .sample.tables import Labels, read_labels
from .solvers.sparse.solve import loadings_path
from .solvers.sparse.sparsity import check_counts
from .tuning.counts import size_grid

ACCENT = RED
CONTEXT = "#9A9A9A"
MARKERS = "o^sDv"


def _axes(ax: Axes | None, **figure: Any) -> Axes:
    return ax or plt.subplots(layout="constrained", **figure)[1]


def _check_fit(model: LoadingsModel, *components: int) -> None:
    if not isinstance(model, LoadingsModel):
        raise TypeError(
            "This plot needs an estimator of one table; see model.summary()."
        )
    check_is_fitted(model, "components_")
    for component in components:
        check_count(component, "component", len(model.components_) - 1, least=0)


def _heaviest(V: Array, most: int) -> Indices:
    """Take up to `most` of the variables in use, by turns from each component."""
    ranked = np.argsort(-np.abs(V), axis=1, kind="stable")
    in_use = np.take_along_axis(V, ranked, axis=1) != 0
    by_turns = ranked.T[in_use.T]
    return pd.unique(by_turns)[:most]


def plain_log_x(ax: Axes) -> None:
    """Give the x axis a log scale with ordinary numbers as labels.

    Parameters
    ----------
    ax : Axes
        Axes whose data are already drawn.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> from sparsepc import plots
    >>> ax = plt.plot([1, 10, 100], [3, 2, 1])[0].axes
    >>> plots.plain_log_x(ax)
    >>> ax.get_xscale()
    'log'
    """
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    multiples = (1, 2, 5) if high < 500 * low else (1,)
    ax.xaxis.set_major_locator(LogLocator(subs=multiples))
    ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    ax.xaxis.set_minor_formatter(NullFormatter())


def plot_loadings(
    model: LoadingsModel, component: int = 0, *, most: int = 20, ax: Axes | None = None
) -> Axes:
    """Draw one component's heaviest weights as bars, by name.

    Parameters
    ----------
    model : estimator
        A fitted estimator of one table.
    component : int, default 0
        Which component, counting from 0.
    most : int, default 20
        The most variables to show.
    ax : Axes, optional
        The axes to draw on; by default a new figure's.

    Returns
    -------
    ax : Axes
        The axes drawn on.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import PowerPCA, plots
    >>> model = PowerPCA(scale=True).fit(load_wine(as_frame=True).data)
    >>> plots.plot_loadings(model, most=5).get_xlabel()
    'weight in PC1 (top 5 of 13)'
    """
    check_count(most, "most")
    _check_fit(model, component)
    name = model.loadings_.columns[component]
    weights = model.summary().xs(name)["weight"]
    shown = weights.iloc[:most]
    ax = _axes(ax)
    ax.barh(range(len(shown)), shown, color=ACCENT, tick_label=plot_labels(shown.index))
    ax.axvline(0, color=CONTEXT, linewidth=0.6)
    ax.invert_yaxis()
    part = f" (top {most} of {len(weights)})" if len(weights) > most else ""
    ax.set_xlabel(f"weight in {name}{part}")
    return ax


def plot_heatmap(
    model: LoadingsModel, *, most: int = 30, ax: Axes | None = None
) -> Axes:
    """Draw all the loadings as a heat map, with each variable beside its kind.

    Parameters
    ----------
    model : estimator
        A fitted estimator of one table.
    most : int, default 30
        The most variables to show, taken by turns from each component's heaviest.
    ax : Axes, optional
        The axes to draw on; by default a new figure's.

    Returns
    -------
    ax : Axes
        The axes drawn on. A row is a variable, and an exact zero is left blank.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import JointSparsePCA, plots
    >>> model = JointSparsePCA(2, 4, scale=True).fit(load_wine(as_frame=True).data)
    >>> plots.plot_heatmap(model).get_yticklabels()[0].get_text()
    'flavanoids'
    """
    check_count(most, "most")
    _check_fit(model)
    shown = model.loadings_.iloc[_heaviest(model.components_, most)]
    main_component = shown.abs().to_numpy().argmax(axis=1)
    shown = shown.iloc[np.argsort(main_component, kind="stable")]

    ax = _axes(ax)
    mesh = ax.pcolormesh(shown.mask(shown == 0), cmap="RdBu_r", norm=CenteredNorm())
    mesh.set(edgecolor="white", linewidth=0.3)
    ax.figure.colorbar(mesh, ax=ax, label="weight")
    ax.set_xticks(np.arange(shown.shape[1]) + 0.5, shown.columns)
    ax.tick_params(axis="x", rotation=90 if shown.shape[1] > 8 else 0)
    ax.set_yticks(np.arange(len(shown)) + 0.5, plot_labels(shown.index))
    ax.invert_yaxis()
    used = np.count_nonzero(model.components_.any(axis=0))
    if len(shown) < used:
        ax.set_ylabel(f"top {len(shown)} of {used} variables")
    return ax


def plot_biplot(
    model: LoadingsModel,
    X: Any,
    components: tuple[int, int] = (0, 1),
    *,
    labels: Any = None,
    most: int = 10,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows by two of their scores, and the heaviest variables as arrows.

    Each score is divided by its largest size. An arrow ends at its variable's
    correlations with the two scores, since sparse weights would lie along the axes.

    Parameters
    ----------
    model : estimator
        A fitted estimator of one table, with at least two components.
    X : array, DataFrame or SciPy sparse matrix of shape (n, p)
        The rows to draw, with the columns of the fit.
    components : pair of int, default (0, 1)
        Which components, counting from 0.
    labels : array or Series of length n, optional
        A class for each row, to colour it by.
    most : int, default 10
        The most arrows.
    ax : Axes, optional
        The axes to draw on; by default a new figure's.

    Returns
    -------
    ax : Axes
        The axes drawn on.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import JointSparsePCA, plots
    >>> X, cultivar = load_wine(as_frame=True, return_X_y=True)
    >>> model = JointSparsePCA(2, 4, scale=True).fit(X)
    >>> plots.plot_biplot(model, X, labels=cultivar).get_xlabel()
    'PC1'
    """
    check_count(most, "most")
    _check_fit(model)
    if np.shape(components) != (2,) or len(model.components_) < 2:
        raise ValueError("A biplot needs two components, and the positions of two.")
    two = list(components)
    _check_fit(model, *two)
    scores = np.asarray(model.transform(X))[:, two]
    scores = scores / np.abs(scores).max(axis=0).clip(1e-300)
    classes = read_labels(labels, "labels", X, len(scores))

    ax = _axes(ax)
    if labels is None:
        _dots(ax, scores, marker="o", c=CONTEXT)
    else:
        _dots_by_class(ax, scores, classes)
    shown = _heaviest(model.components_[two], most)
    tips = model.correlations_[two].T[shown]
    _arrows(ax, tips, np.array(plot_labels(model.loadings_.index[shown])))
    x, y = model.loadings_.columns[two]
    ax.set(xlabel=x, ylabel=y, xlim=(-1.7, 1.7), ylim=(-1.3, 1.3))
    return ax


def _dots(ax: Axes, points: Array, **style: Any) -> PathCollection:
    return ax.scatter(points[:, 0], points[:, 1], s=12, linewidth=0, **style)


def _dots_by_class(ax: Axes, points: Array, classes: Labels) -> None:
    """Draw each class in a style of its own, with a legend above."""
    dots = []
    for code in range(len(classes.distinct)):
        marker = MARKERS[code // 10 % len(MARKERS)]  # the colours repeat after ten
        dots.append(_dots(ax, points[classes.codes == code], marker=marker))
    ax.legend(
        dots,
        plot_labels(classes.distinct),
        frameon=False,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=4,
    )


def _arrows(ax: Axes, tips: Array, names: Any) -> None:
    """Draw arrows, and name them down each side, where the names cannot collide."""
    x, y = tips.T
    origin = np.zeros(len(tips))
    ax.quiver(origin, origin, x, y, angles="xy", scale_units="xy", scale=1, width=0.003)
    on_right = x >= 0
    _name_tips(ax, tips[~on_right], names[~on_right], edge=-1.05, align="right")
    _name_tips(ax, tips[on_right], names[on_right], edge=1.05, align="left")


def _name_tips(ax: Axes, tips: Array, names: Any, edge: float, align: str) -> None:
    """Write names along one edge, each as near the height of its tip as it can be."""
    order = np.argsort(tips[:, 1])
    spacing = min(0.13, 2.4 / max(len(tips), 1))
    steps = spacing * np.arange(len(tips))
    # Push each name above the one before, and then all of them under the top.
    bases = np.maximum.accumulate(tips[order, 1] - steps)
    heights = steps + np.minimum(bases, 1.2 - steps.max(initial=0))
    leader = {"arrowstyle": "-", "color": CONTEXT, "linewidth": 0.4}
    for tip, name, height in zip(tips[order], names[order], heights, strict=True):
        ax.annotate(
            name,
            tip,
            (edge, height),
            arrowprops=leader,
            ha=align,
            va="center",
            size="small",
        )


def plot_path(
    X: Any,
    sizes: Sequence[int] | None = None,
    *,
    scale: bool = False,
    missing: str = "error",
    labelled: int = 5,
    ax: Axes | None = None,
) -> Axes:
    """Draw the first sparse component's weights against the count of non-zeros.

    Parameters
    ----------
    X : array, DataFrame or SciPy sparse matrix of shape (n, p)
        The table. It is centred here.
    sizes : sequence of int, optional
        The counts; by default from 1 to at most 100.
    scale : bool, default False
        Whether to divide each column by its standard deviation.
    missing : {"error", "pairwise"}, default "error"
        Whether a gap (NaN) is refused, or each covariance is estimated from the rows
        in which both columns are observed. That is limited to 4,000 columns. Past 200
        columns, gaps too few to matter are filled instead, which is far quicker.
    labelled : int, default 5
        How many of the heaviest variables get a colour and a name.
    ax : Axes, optional
        The axes to draw on; by default a new figure's.

    Returns
    -------
    ax : Axes
        The axes drawn on.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import plots
    >>> ax = plots.plot_path(load_wine(as_frame=True).data, scale=True, labelled=1)
    >>> ax.get_legend_handles_labels()[1]
    ['flavanoids']
    """
    check_switch(scale, "scale")
    check_missing(missing)
    check_count(labelled, "labelled", least=0)
    sample = read_rows(X, missing, scale=scale)
    p = len(sample.mean)
    check_usable(sample, np.arange(p))
    counts = sorted(size_grid(min(p, 100)) if sizes is None else sizes)
    check_counts(counts, [p] * len(counts))
    path = _first_component_path(sample.covariance, counts)
    used = np.flatnonzero(path.any(axis=0))
    total_weights = np.abs(path[:, used]).sum(axis=0)
    used = used[np.argsort(-total_weights, kind="stable")]
    named = used[:labelled]
    names = plot_labels(named if sample.labels is None else sample.labels[named])

    ax = _axes(ax)
    ax.plot(counts, path[:, used[labelled:]], color=CONTEXT, linewidth=0.5)
    lines = ax.plot(counts, path[:, named], label=names)
    ax.set(xlabel="non-zero loadings", ylabel="weight")
    plain_log_x(ax)
    if labelled:
        ax.legend(lines, names)
    return ax


def _first_component_path(data: Covariance, counts: Sequence[int]) -> Array:
    """Return the loading for each count as a row, with its sign kept continuous."""
    path = np.vstack(list(loadings_path(square_root(data), counts, 1)))
    for before, after in pairwise(path):
        if before @ after < 0:
            after *= -1
    return path


def plot_tuning(model: LoadingsModel, *, ax: Axes | None = None) -> Axes:
    """Draw the cross-validation curve with standard errors, and mark the choice.

    Parameters
    ----------
    model : estimator
        An estimator fitted with "cv", or a `JointSparsePCA` with `n_nonzero="auto"`.
        A summary's curve is of predicted variance. Lists from the cut have no curve,
        so the plot shows each score's correlations, with those listed marked.
    ax : Axes, optional
        The axes to draw on; by default a new figure's.

    Returns
    -------
    ax : Axes
        The axes drawn on.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import SparsePowerPCA, plots
    >>> model = SparsePowerPCA(scale=True).fit(load_wine().data)
    >>> plots.plot_tuning(model).get_xlabel()
    'non-zero loadings'
    """
    sparsity = getattr(model, "sparsity_", None)
    if sparsity == "cut":
        return _plot_cut(model, _axes(ax))
    curve = getattr(model, "tuning_curve_", None)
    if curve is None:
        raise ValueError(
            "There is no tuning curve: fit an estimator of one table with 'cv' first, "
            "or JointSparsePCA with 'auto'."
        )
    chosen = curve.values[curve.choose(model.rule)]
    has_folds = len(curve.scores) > 1
    measure = "share of held-out variance" if has_folds else "share of variance"
    if sparsity == "summary":
        curve = model.predicted_curve_
        chosen = model.n_nonzero_
        measure = f"{measure}\nthat the scores predict"

    ax = _axes(ax)
    ax.errorbar(curve.values, curve.mean, curve.standard_error, fmt=".-", color=ACCENT)
    ax.axvline(chosen, color=CONTEXT, linestyle="--", label=f"chosen: {chosen:.4g}")
    ax.set(xlabel=curve.parameter, ylabel=measure)
    plain_log_x(ax)
    ax.legend()
    return ax


def _plot_cut(model: LoadingsModel, ax: Axes) -> Axes:
    ranks = np.arange(1, model.n_features_in_ + 1)
    for correlations, v in zip(model.correlations_, model.components_, strict=True):
        order = np.argsort(-np.abs(correlations))
        sizes = np.abs(correlations[order])
        listed = v[order] != 0
        ax.plot(ranks, sizes, color=CONTEXT, linewidth=0.8)
        dots = ax.plot(ranks[listed], sizes[listed], ".", color=ACCENT)
    ax.set(xlabel="variables, strongest first", ylabel="correlation with each score")
    plain_log_x(ax)
    ax.legend(dots, ["listed"])
    return ax


def plot_task_report(
    report: pd.DataFrame, *, most: int = 40, ax: Axes | None = None
) -> Axes:
    """Draw each task's score beside its range, furthest below it first.

    Parameters
    ----------
    report : DataFrame
        What `MetaSparsePCA.task_report` returned.
    most : int, default 40
        The most tasks to show.
    ax : Axes, optional
        The axes to draw on; by default a new figure's.

    Returns
    -------
    ax : Axes
        The axes drawn on. Each task is labelled with its number of units.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import MetaSparsePCA, plots
    >>> X, cultivar = load_wine(as_frame=True, return_X_y=True)
    >>> report = MetaSparsePCA(scale="task").task_report(X, cultivar)
    >>> len(plots.plot_task_report(report).get_yticklabels())
    3
    """
    check_count(most, "most")
    report = as_pandas(report)
    if "outlier" not in getattr(report, "columns", ()):
        raise TypeError("This plot needs the table from MetaSparsePCA.task_report.")
    margins = (report.score - report.low).to_numpy()
    shown = report.iloc[np.argsort(margins)[:most]]
    y = np.arange(len(shown))

    ax = _axes(ax, figsize=(6.4, 1.5 + 0.18 * len(shown)))
    ax.hlines(y, shown.low, shown.high, "#DDDDDD", lw=5, label="range if all are alike")
    odd = shown.outlier
    ax.plot(shown.score[~odd], y[~odd], "ko", markersize=4, label="score")
    ax.plot(shown.score[odd], y[odd], "D", c=ACCENT, markersize=4, label="outlier")
    ax.set_yticks(y, plot_labels(f"{task} ({n:,})" for task, n in shown.units.items()))
    part = f"lowest {most} of {len(report)} tasks" if len(report) > most else ""
    ax.set(xlabel="leave-one-out score", ylabel=part)
    ax.set_ylim(len(shown) - 0.4, -0.6)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    return ax
