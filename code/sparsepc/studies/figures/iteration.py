"""Figures for the two power methods."""

from itertools import islice

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...algorithms.power import power_steps, unit
from ...core.linalg import Array
from ..metrics import where
from .style import ARROW, BLUE, GREEN, GREY, ORANGE, POWER, PURPLE, panels, shades


def _iterates(X: Array, start: Array, count: int) -> Array:
    return np.array([v for v, _, _ in islice(power_steps(X, start), count)])


def iterates() -> Figure:
    """Draw the iterates in a plane, and their parts along eight singular vectors."""
    figure, (plane, *bars) = panels(4, height=2.1, width_ratios=[3, 1, 1, 1])
    first = unit(np.array([3.0, 1]))
    second = unit(np.array([-1.0, 3]))
    scores = np.linalg.qr(np.random.default_rng(3).normal(size=(80, 2))).Q
    X = scores @ [6.5 * first, 3.9 * second]
    start = unit(0.1 * first + second)
    plane.plot(*X.T, "o", color=GREY, mew=0, markersize=2.8)
    plane.axline((0, 0), tuple(first), color=GREY, linewidth=0.6)
    for t, v in enumerate(_iterates(X, start, 5)):
        arrow = ARROW | {"color": shades(6)[t]}
        plane.annotate("", 1.3 * v, (0, 0), arrowprops=arrow)
        plane.text(*1.45 * v, f"{t}", ha="center", va="center", fontsize=8)
    plane.set(aspect="equal", xlim=(-1.6, 1.8), ylim=(-1.2, 1.6))
    plane.set_axis_off()
    values = np.linspace(1, 0.3, 8)
    parts = _iterates(np.diag(values), np.linspace(0.3, 1, 8), 13)
    for ax, t in zip(bars, (0, 3, 12), strict=True):
        ax.bar(range(1, 9), parts[t], color=[BLUE, *[GREY] * 7])
        ax.set(title=f"Step {t}", xlabel="$j$", xticks=[1, 4, 8], ylim=(0, 1.02))
        ax.set_yticks([0, 1] if t == 0 else [])
    bars[0].set_ylabel("part along $v_j$")
    return figure


def draw_rate(ax: Axes, table: pd.DataFrame, ratio: float, color: object) -> None:
    rows = where(table, ratio=ratio)
    tangent = (rows.sine / rows.cosine).to_numpy()
    ax.semilogy(rows.step, tangent, color=color, label=f"{ratio}")
    ax.semilogy(rows.step, tangent[0] * ratio ** (2 * rows.step), ":", color=color)
    # The font's italic theta is the curly one, which the text does not use.
    ax.set(xlabel="step $t$", ylabel="error, tan θ$_t$", ylim=(1e-12, 100))


def rate(table: pd.DataFrame) -> Figure:
    figure, (errors, checks) = panels(2, height=1.95, width_ratios=[1.15, 1])
    ratios = [0.5, 0.8, 0.9, 0.99]
    for ratio, color in zip(ratios, (ORANGE, GREEN, PURPLE, BLUE), strict=True):
        draw_rate(errors, table, ratio, color)
    errors.set_title("Measured (solid) and bound (dotted)")
    errors.legend(title="$d_2/d_1$", loc="center left", bbox_to_anchor=(1, 0.5))
    slowest = where(table, ratio=ratios[-1])
    for column, name, style in ("sine", "error", "-"), ("residual", "residual", "--"):
        checks.semilogy(slowest.step, slowest[column], style, color=color, label=name)
    checks.set(xlabel="step $t$", ylabel="sine")
    checks.legend(loc="center right")
    checks.set_title(f"With $d_2/d_1$ = {ratios[-1]}")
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
