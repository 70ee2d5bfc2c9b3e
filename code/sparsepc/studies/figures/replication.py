"""Figures for the paper's own experiments."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ...plots import plain_log_x
from ..meta.replication import SETTINGS
from ..metrics import where
from .style import (
    AUTO,
    FANTOPE,
    GREY,
    MARKERS,
    ORANGE,
    PCA,
    PURPLE,
    SKY,
    VARIANCES,
    curve,
    legend_above,
    panels,
    shades,
)

# Several readings often coincide at 1, so each must show through the others.
READINGS: dict[str, dict[str, Any]] = {
    "exact": {"label": "exact support", "color": FANTOPE, "linewidth": 2},
    "above_0.001": {
        "label": "meta, above 0.001",
        "color": SKY,
        "linestyle": ":",
        "marker": "v",
    },
    "above_0.01": {
        "label": "meta, above 0.01",
        "color": SKY,
        "linestyle": "--",
        "marker": "s",
        "markersize": 5.5,
        "markerfacecolor": "none",
        "markeredgewidth": 0.8,
    },
    "pca": {
        "label": "classical PCA, above 0.01",
        "color": PCA,
        "linewidth": 0.7,
        "marker": "",
        "zorder": 3,
    },
    "variances": {
        "label": "largest variances",
        "color": VARIANCES,
        "linewidth": 3,
        "marker": "",
        "zorder": 1,
    },
    "auto": {
        "label": "automatic penalty, exact",
        "color": AUTO,
        "linestyle": "",
        "marker": "x",
    },
}
T_LABEL = r"$T = mn\,/\log(p+1)$"


def mystery(table: pd.DataFrame) -> Figure:
    """One of the paper's curves, read with and without a threshold."""
    rows = where(table, noise="gaussian", n=5)
    figure, ax = panels(height=1.8, width=4.4)
    curve(ax, rows, "m", "above_0.01", True, color=FANTOPE)
    curve(ax, rows, "m", "exact", True, color=GREY, linestyle="--")
    ax.text(rows.m.max(), 0.85, "after rounding", color=FANTOPE, ha="right", va="top")
    ax.text(rows.m.max(), 0.12, "as computed", color=GREY, ha="right")
    ax.set(xlabel="tasks pooled", ylabel="right support")
    return figure


def readings(table: pd.DataFrame) -> Figure:
    groups = where(table, n=5, p=[50, 80]).groupby("noise", sort=False)
    figure, axes = panels(len(groups), height=2.3, sharey=True)
    for ax, (noise, rows) in zip(axes, groups, strict=True):
        for column in ("above_0.01", "pca", "variances"):
            curve(ax, rows, "T", column, True, **READINGS[column])
        ax.set(title=str(noise).capitalize(), xlabel=T_LABEL)
    axes[0].set_ylabel("recovery")
    legend_above(figure, axes[0])
    return figure


def grids(table: pd.DataFrame) -> Figure:
    """Every curve of the paper's Figures 1 to 3, left and centre."""
    figure, axes = panels(3, 2, height=3.9, sharex=True, sharey="row")
    for (top, bottom), noise in zip(axes.T, SETTINGS, strict=True):
        varied = "p" if noise == "exponential" else "n"
        groups = where(table, noise=noise).groupby(varied)
        for (value, rows), color, marker in zip(
            groups, shades(4), MARKERS, strict=False
        ):
            look = {"color": color, "marker": marker, "linewidth": 0.9}
            curve(top, rows, "T", "above_0.01", True, **look)
            curve(top, rows, "T", "exact", True, linestyle="--", **look)
            curve(bottom, rows, "T", "error", label=f"${varied} = {value}$", **look)
        top.set_title(noise.capitalize())
        top.text(9, 0.1, "exact support", ha="center", size=8)
        top.text(11, 0.78, "above 0.01", ha="center", size=8)
        bottom.set(xlabel=T_LABEL)
        bottom.legend()
    axes[0, 0].set_ylabel("recovery")
    axes[1, 0].set(ylabel="largest error", ylim=(0, None))
    return figure


def novel(table: pd.DataFrame) -> Figure:
    figure, axes = panels(3, 3, height=3.9, sharex=True, sharey=True)
    for ax, ((noise, zeros), rows) in zip(
        axes.flat, table.groupby(["noise", "zeros"], sort=False), strict=True
    ):
        for column in ("exact", "above_0.001", "above_0.01", "pca", "auto"):
            curve(ax, rows, "T", column, True, **READINGS[column])
        ax.set_title(f"{noise.capitalize()}, {zeros} extra zeros")
    figure.supxlabel(r"$T = n\,/\log(|J|+1)$", size=9)
    figure.supylabel("recovery", size=9)
    legend_above(figure, axes[0, 0], 3)
    return figure


def rivals(table: pd.DataFrame) -> Figure:
    rules = {
        "exact": "Exact support",
        "above_0.01": "Above 0.01",
        "above_0.1": "Above 0.1",
        "above_0.5": "Above 0.5",
        "averaged": "Top 5 of mean",
    }
    looks = {
        "meta": (FANTOPE, "o"),
        "independent": (ORANGE, "s"),
        "multi-task": (PURPLE, "^"),
    }
    figure, axes = panels(len(rules), height=2.1, sharey=True)
    for ax, (rule, title) in zip(axes, rules.items(), strict=True):
        for method, (color, marker) in looks.items():
            curve(
                ax,
                where(table, method=method),
                "m",
                rule,
                True,
                color=color,
                marker=marker,
                lw=0.9,
                label=method,
            )
        ax.set(title=title, xlabel="tasks $m$", xticks=[2, 8, 14])
    axes[0].set_ylabel("recovery")
    legend_above(figure, axes[0])
    return figure


def early_stop(table: pd.DataFrame) -> Figure:
    figure, ax = panels(height=2, width=4.6)
    for (m, rows), color, marker in zip(
        table.groupby("m"), shades(3), MARKERS, strict=False
    ):
        curve(
            ax,
            rows,
            "steps",
            "exact",
            True,
            color=color,
            marker=marker,
            label=f"$m = {m}$",
        )
    plain_log_x(ax)
    ax.set(xlabel="ADMM steps before stopping", ylabel="apparent exact recovery")
    figure.legend(loc="outside right center")
    return figure
