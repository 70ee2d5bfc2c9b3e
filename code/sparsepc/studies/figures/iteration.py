"""Figures for PCA and the two power methods."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ... import PowerPCA
from ...algorithms.sparse_power import hard_threshold, soft_threshold
from ..metrics import where
from .style import BLUE, GREY, INK, PALE, POWER, PURPLE, panels, shades


def two_views() -> Figure:
    X = np.random.default_rng(1).normal(size=(40, 2)) @ [[1.5, 0.7], [0, 0.6]]
    X -= X.mean(axis=0)
    v = PowerPCA().fit(X).components_[0]
    figure, (cloud, turn) = panels(2, height=2.3)
    feet = np.outer(X @ v, v)
    cloud.plot(
        *np.stack([X, feet], axis=1).transpose(2, 1, 0), color=POWER, linewidth=0.6
    )
    cloud.axline((0, 0), tuple(v), color=BLUE)
    cloud.plot(*X.T, "o", color=INK)
    cloud.set(aspect="equal", xlabel="first variable", ylabel="second variable")
    degrees = np.arange(-90, 91)
    lines = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    kept = ((X @ lines) ** 2).sum(axis=0) / (X**2).sum()
    turn.plot(degrees, kept, color=BLUE)
    turn.plot(degrees, 1 - kept, color=POWER)
    best = degrees[kept.argmax()]
    turn.axvline(best, color=PALE, zorder=0)
    turn.text(best, 0.76, "variance\nkept", color=BLUE, ha="center", va="center")
    turn.text(best, 0.24, "squared\nerror", color=POWER, ha="center", va="center")
    turn.set(
        xlabel="angle of the line (degrees)",
        ylabel="share of the total",
        ylim=(0, 1),
        xticks=range(-90, 91, 45),
    )
    return figure


def draw_rate(ax: Axes, table: pd.DataFrame, ratio: float, color: object) -> None:
    rows = where(table, ratio=ratio)
    tangent = (rows.sine / rows.cosine).to_numpy()
    ax.semilogy(rows.step, tangent, color=color, label=f"{ratio}")
    ax.semilogy(rows.step, tangent[0] * ratio ** (2 * rows.step), ":", color=color)
    # The font's italic theta is the curly one, which the text does not use.
    ax.set(xlabel="step $t$", ylabel="error, tan θ$_t$", ylim=(1e-12, 100))


def rate(table: pd.DataFrame) -> Figure:
    figure, (errors, checks) = panels(2, height=1.95)
    ratios = [0.5, 0.8, 0.9, 0.99]
    for ratio, color in zip(ratios, shades(len(ratios)), strict=True):
        draw_rate(errors, table, ratio, color)
        rows = where(table, ratio=ratio)
        checks.loglog(rows.residual, rows.sine, color=color)
    errors.set_title("Measured (solid) and bound (dotted)")
    figure.legend(title="$d_2/d_1$", loc="outside right center")
    checks.plot([1e-6, 1], [1e-6, 1], color=GREY, linewidth=0.6, linestyle="--")
    checks.set(
        xlabel="residual $r_t$",
        ylabel="error, sin θ$_t$",
        xlim=(1e-5, 1),
        ylim=(1e-5, 2),
    )
    checks.set_title("The residual understates the error")
    return figure


def rate_frame(table: pd.DataFrame, ratio: float) -> Figure:
    figure, ax = panels(height=2.4, width=4)
    draw_rate(ax, table, ratio, BLUE)
    figure.legend(["measured", "bound"], loc="outside upper center", ncols=2)
    return figure


def failures(table: pd.DataFrame) -> Figure:
    figure, axes = panels(4, height=1.9, sharey=True)
    floor = 1e-13  # below the axis, but above where round-off makes a curve wander
    for ax, (case, rows) in zip(axes, table.groupby("case", sort=False), strict=True):
        ax.semilogy(rows.step, rows.sine.clip(lower=floor), color=BLUE, label="error")
        ax.semilogy(
            rows.step,
            rows.residual.clip(lower=floor),
            "--",
            color=POWER,
            label="residual",
        )
        ax.set(title=str(case).capitalize(), xlabel="step", ylim=(1e-12, 10))
    axes[0].legend(loc="lower left")
    return figure


def thresholds() -> Figure:
    g = np.array([0.3, -0.9, 2.4, 0.6, -1.9, 0.1, 1.3, -0.4])
    tied = np.array([0.3, -0.9, 2, 0.6, -2, 0.1, 2, -0.4])
    figure, axes = panels(3, height=1.8, sharey=True)
    cases = {
        "Hard, $s = 3$": (g, hard_threshold(g, 3)),
        "Soft, $c = 1.5$": (g, soft_threshold(g, 1.5)),
        "Soft, $c = 1.5$, with a tie": (tied, soft_threshold(tied, 1.5)),
    }
    for ax, (title, (before, after)) in zip(axes, cases.items(), strict=True):
        ax.bar(range(1, 9), before / np.linalg.norm(before), 0.85, color=PALE)
        ax.bar(range(1, 9), after / np.linalg.norm(after), 0.4, color=POWER)
        ax.set(title=title, xlabel="entry", xticks=range(1, 9))
    axes[0].set_ylabel("weight")
    return figure


def ascent(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, height=2.1, sharey=True)
    for ax, kind, color in zip(axes, ("hard", "soft"), (POWER, PURPLE), strict=True):
        for run, rows in where(table, kind=kind).groupby("run"):
            if run:
                ax.plot(
                    rows.step,
                    rows.variance,
                    color=GREY,
                    linewidth=0.5,
                    marker="o",
                    markevery=[-1],
                    markersize=2,
                )
            else:
                ax.axhline(
                    rows.variance.iloc[-1], color=color, label="the default search"
                )
        ax.set(title=f"{kind.capitalize()} threshold", xlabel="step")
        ax.legend(loc="lower right")
    axes[0].set_ylabel("variance")
    return figure
