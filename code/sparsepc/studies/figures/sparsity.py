"""Figures for what a limit on the variables does."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.linalg import norm

from ... import sparse_power_method, sparse_power_path
from ...algorithms.power import unit
from ...algorithms.sparse_power import soft_threshold
from ...core.linalg import Array
from ...datasets import planted, spiked
from ...plots import plain_log_x
from ..single.rivals import at_size, dictionary, soft
from .style import BLUE, GREY, INK, PALE, POWER, panels

# Two directions across (1, 1, 1), from which the sphere's positive eighth is seen.
VIEW = np.array([unit(np.array([-1.0, 1, 0])), unit(np.array([-1.0, -1, 2]))]).T
LABEL: dict[str, Any] = {"textcoords": "offset points", "fontsize": 8, "va": "center"}


def two_groups() -> Array:
    """Return the correlations of a close pair and a loose group of five."""
    S = np.zeros((7, 7))
    S[:2, :2] = 0.9
    S[2:, 2:] = 0.4
    np.fill_diagonal(S, 1)
    return S


def missed_pair() -> Figure:
    S = two_groups()
    figure, (matrix, *bars) = panels(3, height=1.8, width_ratios=[1, 1.2, 1.2])
    names = np.arange(1, 8)
    look: Any = {"cmap": "Blues", "vmin": 0, "vmax": 1.3, "edgecolor": "white"}
    matrix.pcolormesh(names, names, S, linewidth=0.5, **look)
    for i, j in zip(*np.nonzero(S), strict=True):
        colour = "white" if S[i, j] > 0.6 else INK
        text = f"{S[i, j]:g}".lstrip("0")
        matrix.text(j + 1, i + 1, text, ha="center", va="center", size=7, color=colour)
    matrix.set(aspect=1, title="Correlations", xticks=names, yticks=names)
    matrix.invert_yaxis()
    matrix.tick_params(length=0)
    matrix.spines[:].set_visible(False)
    loadings = {
        "First component": (np.linalg.eigh(S).eigenvectors[:, -1], INK),
        "Best on two": (unit(1.0 * (names <= 2)), POWER),
    }
    for ax, (title, (v, colour)) in zip(bars, loadings.items(), strict=True):
        ax.bar(names, np.abs(v).round(9), color=colour)
        ax.set(title=f"{title}: variance {v @ S @ v:.1f}", xticks=names, ylim=(0, 0.8))
        ax.set(xlabel="variable", ylabel="weight")
    return figure


def _diamond(ax: Axes) -> None:
    g = unit(np.array([2.0, 1]))
    along = np.array([-g[1], g[0]])
    ax.fill([1, 0, -1, 0], [0, 1, 0, -1], color=PALE, edgecolor=GREY)
    for height in (0.2, 0.55, 1):
        line = np.array([height, 0]) + np.outer([-0.75, 0.95], along)
        ax.plot(*line.T, color=BLUE, linewidth=1.2 if height == 1 else 0.5)
    arrow = {"arrowstyle": "-|>", "color": INK}
    ax.annotate("", tuple(0.6 * g), (0, 0), arrowprops=arrow)
    ax.annotate("$g$", (0, 0), (-8, -2), **LABEL)
    ax.plot(1, 0, "o", color=POWER, markersize=5)
    ax.annotate("best", (1, 0), (6, 2), color=POWER, **LABEL)
    ax.set(title="The $L_1$ ball in two dimensions", xlim=(-1.3, 1.7), ylim=(-1.1, 1.1))


def _octant(ax: Axes, g: Array, c: float) -> None:
    turn = np.linspace(0, 1, 200)
    arc = np.c_[np.cos(turn * np.pi / 2), np.sin(turn * np.pi / 2), 0 * turn]
    rim = np.vstack([np.roll(arc, shift, axis=1) for shift in range(3)]) @ VIEW
    (allowed,) = ax.fill(*rim.T, color=PALE)
    # On the sphere, the weights sum to more than c inside a circle.
    circle = np.sqrt(1 - c**2 / 3) * np.exp(2j * np.pi * turn)
    (barred,) = ax.fill(circle.real, circle.imag, facecolor="white", edgecolor=GREY)
    barred.set_clip_path(allowed)
    ax.plot(*rim.T, color=INK, linewidth=0.6)
    ax.text(0, 0.1, "$L_1$ norm\nabove $c$", ha="center", va="center", fontsize=8)
    offsets = (-38, 0), (6, 0), (8, 0)
    for corner, offset in zip(np.eye(3, dtype=int), offsets, strict=True):
        ax.annotate(f"{tuple(corner.tolist())}", corner @ VIEW, offset, **LABEL)
    ax.plot(*unit(g) @ VIEW, "o", color=INK)
    ax.annotate("$g$", unit(g) @ VIEW, (4, 3), **LABEL)
    best = soft_threshold(g, c) @ VIEW
    ax.plot(*best, "o", color=POWER, markersize=5)
    ax.annotate("best", best, (-12, -9), color=POWER, **LABEL)
    ax.set(title="Unit vectors in three", xlim=(-1.3, 1.3), ylim=(-0.8, 0.9))


def l1_ball(g: Array, c: float) -> Figure:
    figure, (plane, sphere) = panels(2, height=2.1)
    _diamond(plane)
    _octant(sphere, g, c)
    for ax in (plane, sphere):
        ax.set_aspect("equal")
        ax.set_axis_off()
    return figure


def optimism(n: int, p: int, s: int, strength: float) -> Figure:
    """Draw the variance that fits of each sparsity show, and what they truly have."""
    rng = np.random.default_rng(1)
    truth = planted(rng, p, s)
    X = spiked(rng, n, truth, strength)
    X -= X.mean(axis=0)
    sizes = np.unique(np.geomspace(1, p, 25).round().astype(int))
    V = np.array([fit.components[0] for fit in sparse_power_path(X, sizes)])
    curves = {
        "in the rows that were fitted": (norm(X @ V.T, axis=0) ** 2 / (n - 1), INK),
        "in new rows": (1 + strength * (V @ truth) ** 2, POWER),
    }
    figure, ax = panels(height=1.8, width=4.8)
    for name, (variances, colour) in curves.items():
        ax.plot(sizes, variances, "o-", color=colour)
        ax.annotate(name, (p, variances[-1]), (6, 0), color=colour, **LABEL)
    plain_log_x(ax)
    ax.set(xlabel="variables kept, $s$", ylabel="variance")
    return figure


def three_answers(X: Array, truth: Array) -> Figure:
    """Draw three methods' first weights, with each held to the true sparsity."""
    s = int(np.count_nonzero(truth))
    n, p = X.shape
    bound = at_size(partial(soft, X), 1, p**0.5, s)
    alpha = at_size(partial(dictionary, X), 1.5 * n**0.5, 0.1 * n**0.5, s)
    fits = {
        "Our hard threshold": sparse_power_method(X, n_nonzero=s).components[0],
        "Our soft threshold": soft(X, bound),
        "scikit-learn": dictionary(X, alpha),
    }
    shown = np.arange(s + 4)
    figure, axes = panels(3, height=1.8, sharey=True)
    for ax, (title, v) in zip(axes, fits.items(), strict=True):
        ax.bar(shown + 1, v[shown] * np.sign(v @ truth), color=POWER)
        ax.plot(shown + 1, truth[shown], "o", color=INK, fillstyle="none", markersize=4)
        ax.set(title=title, xlabel="variable", xticks=[1, s])
    axes[0].set_ylabel("weight")
    return figure
