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
    """Give the x axis a log scale with ordinary numbers as labels."""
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
    model : any fitted estimator of this package
    component : which component, counting from 0
    most : the most variables to show
    ax : the axes to draw on; by default a new figure's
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
    X : a table, centred here
    sizes : the counts; by default from 1 to at most 100
    scale : whether to standardise the columns
    labelled : how many of the heaviest variables get a colour and a name
    ax : the axes to draw on; by default a new figure's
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
    model : an estimator fitted with `n_nonzero="cv"` or `penalty="cv"`
    ax : the axes to draw on; by default a new figure's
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
