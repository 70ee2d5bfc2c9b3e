"""One-call plots of loadings, a sparsity path and a tuning curve.

These need Matplotlib, which the `plots` extra installs.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter
from sklearn.utils.validation import check_is_fitted

from .estimators.base import LoadingsModel
from .sample.reading import check_usable, read_rows
from .solvers.settings import check_count, check_settings
from .tuning import size_grid, size_path

ACCENT, CONTEXT = "#D55E00", "#9A9A9A"


def _axes(ax: Axes | None) -> Axes:
    return ax or plt.subplots(layout="constrained")[1]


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
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 500 * low else (1,)))
    ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    ax.xaxis.set_minor_formatter(NullFormatter())


def plot_loadings(
    model: LoadingsModel, component: int = 0, *, most: int = 20, ax: Axes | None = None
) -> Axes:
    """Draw one component's heaviest weights as bars, by name.

    Parameters
    ----------
    model : estimator
        Any fitted estimator of this package.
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
    check_settings(locals())
    check_is_fitted(model, "components_")
    check_count(component, "component", len(model.components_) - 1, least=0)
    name = model.loadings_.columns[component]
    weights = model.summary().xs(name)["weight"]
    shown, ax = weights.iloc[:most], _axes(ax)
    ax.barh(range(len(shown)), shown, color=ACCENT, tick_label=shown.index.astype(str))
    ax.axvline(0, color=CONTEXT, linewidth=0.6)
    ax.invert_yaxis()
    part = f" (top {most} of {len(weights)})" if len(weights) > most else ""
    ax.set_xlabel(f"weight in {name}{part}")
    return ax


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
        in which both columns are observed. That is limited to 4,000 columns.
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
    check_settings(locals())
    sample = read_rows(X, missing, scale=scale)
    check_usable(sample, np.arange(p := len(sample.mean)))
    counts = sorted(size_grid(min(p, 100)) if sizes is None else sizes)
    path = np.vstack(list(size_path(sample, counts, k=1)))
    for before, after in pairwise(path):  # keep the sign continuous
        after *= np.sign(before @ after) or 1
    used, ax = np.flatnonzero(path.any(axis=0)), _axes(ax)
    used = used[np.argsort(-np.abs(path[:, used]).sum(axis=0), kind="stable")]
    ax.plot(counts, path[:, used[labelled:]], color=CONTEXT, linewidth=0.5)
    for j in used[:labelled]:
        ax.plot(
            counts,
            path[:, j],
            label=str(j if sample.labels is None else sample.labels[j]),
        )
    ax.set(xlabel="non-zero loadings", ylabel="weight")
    plain_log_x(ax)
    if labelled:
        ax.legend()
    return ax


def plot_tuning(model: LoadingsModel, *, ax: Axes | None = None) -> Axes:
    """Draw the cross-validation curve with standard errors, and mark the choice.

    Parameters
    ----------
    model : estimator
        An estimator fitted with `n_nonzero="cv"` or `penalty="cv"`.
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
    curve = getattr(model, "tuning_curve_", None)
    if curve is None:
        raise ValueError("There is no tuning curve: fit the model with 'cv' first.")
    chosen, ax = curve.values[curve.choose(model.rule)], _axes(ax)
    ax.errorbar(curve.values, curve.mean, curve.standard_error, fmt=".-", color=ACCENT)
    ax.axvline(chosen, color=CONTEXT, linestyle="--", label=f"chosen: {chosen:.3g}")
    ax.set(xlabel=curve.parameter, ylabel="share of held-out variance")
    plain_log_x(ax)
    ax.legend()
    return ax
