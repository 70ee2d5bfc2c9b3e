"""Figures for the harder design, the automatic penalty and borrowing."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...core.linalg import Array
from ...plots import plain_log_x
from ..meta.penalties import SCENARIOS
from ..metrics import where
from .replication import T_LABEL
from .style import (
    AUTO,
    COVARIANCES,
    FANTOPE,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PALE,
    PCA,
    RED,
    SKY,
    STRATEGIES,
    VARIANCES,
    Look,
    colour_bar,
    curve,
    dots,
    legend_above,
    panels,
    shades,
)

MOVED = {0: "identical tasks", 1: "one moved", 4: "four moved", 8: "unrelated tasks"}


def _leverages(top: Axes, bottom: Axes, rows: pd.DataFrame) -> None:
    for ax, column, color in ((top, "dense", PCA), (bottom, "sparse", AUTO)):
        ax.axvspan(-0.5, rows["true"].sum() - 0.5, color=PALE, linewidth=0)
        ax.bar(rows.variable, rows[column], color=color)
        ax.set(ylim=(0, 1.03), xlim=(-1, len(rows)))
    m = rows.m.iloc[0]
    top.set_title(f"{m} task{'s' * int(m > 1)}")
    bottom.set_xlabel("variable")


def clinics(covariances: dict[str, Array]) -> Figure:
    """Draw the first twenty variables of each covariance, on one scale."""
    figure, axes = panels(len(covariances), height=1.75, sharex=True, sharey=True)
    look: Look = {"cmap": "RdBu_r", "vmin": -1.2, "vmax": 1.2, "edgecolor": "face"}
    for ax, (title, S) in zip(axes, covariances.items(), strict=True):
        mesh = ax.pcolormesh(S[:20, :20], linewidth=0.2, **look)
        ax.set(title=title, aspect="equal", ylim=(20, 0), xticks=[], yticks=[])
        ax.spines[:].set_visible(True)
    colour_bar(figure, mesh, ax=axes, shrink=0.7, ticks=[-1, 0, 1])
    return figure


def emergence(table: pd.DataFrame) -> Figure:
    counts = 2, 8, 24, 40
    figure, axes = panels(len(counts), 2, 2.5, sharex=True, sharey=True)
    for (top, bottom), m in zip(axes.T, counts, strict=True):
        _leverages(top, bottom, where(table, m=m))
    axes[0, 0].set_ylabel("pooled PCA")
    axes[1, 0].set_ylabel("meta sparse")
    return figure


def collapse(table: pd.DataFrame) -> Figure:
    figure, axes = panels(3, height=2.3, sharey=True)
    parts = {
        "Small tasks, $p = 50$": ("n", where(table, p=50, n=[3, 5, 9])),
        "More variables, $n = 5$": ("p", where(table, n=5)),
        "Large tasks, $p = 50$": ("n", where(table, p=50, n=[5, 40, 120])),
    }
    for ax, (title, (varied, rows)) in zip(axes, parts.items(), strict=True):
        groups = rows.groupby(varied)
        for (value, part), color, marker in zip(
            groups, shades(len(groups)), MARKERS, strict=False
        ):
            curve(
                ax,
                part,
                "T",
                "fantope",
                True,
                color=color,
                marker=marker,
                label=f"${varied} = {value}$",
            )
        ax.set(title=title, xlabel=T_LABEL)
        ax.legend(loc="lower right")
    axes[0].set_ylabel("exact recovery")
    return figure


def baselines(table: pd.DataFrame) -> Figure:
    looks = {
        "fantope": ("Fantope, penalty by formula", FANTOPE),
        "auto": ("Fantope, automatic penalty", AUTO),
        "covariances": ("ranking, told the size", COVARIANCES),
        "gap": ("ranking, not told", SKY),
        "pca": ("classical PCA", PCA),
        "variances": ("largest variances", VARIANCES),
    }
    figure, axes = panels(2, height=2.4, sharey=True)
    for ax, (background, rows) in zip(
        axes, table.groupby("background", sort=False), strict=False
    ):
        for (column, (label, color)), marker in zip(
            looks.items(), MARKERS, strict=False
        ):
            curve(ax, rows, "T", column, True, color=color, marker=marker, label=label)
        ax.set(
            title=f"With{'' if background else 'out'} the background factor",
            xlabel=T_LABEL,
        )
    axes[0].set_ylabel("exact recovery")
    legend_above(figure, axes[0], 3)
    return figure


def simple_rivals(table: pd.DataFrame) -> Figure:
    """Draw the Fantope beside three simpler rules, each named on its curve."""
    looks = {
        "gap": ("largest covariances", COVARIANCES, (6, 0.8)),
        "fantope": ("the Fantope", FANTOPE, (31, 0.69)),
        "pca": ("classical PCA", PCA, (39, 0.45)),
        "variances": ("largest variances", VARIANCES, (44, 0.08)),
    }
    rows = table[table.background > 0]
    figure, ax = panels(height=2.1, width=4.6)
    for column, (name, color, place) in looks.items():
        curve(ax, rows, "T", column, True, color=color)
        ax.text(*place, name, color=color, size=8)
    ax.set(xlabel=T_LABEL, ylabel="exact recovery", xlim=(0, None))
    return figure


def leak(table: pd.DataFrame) -> Figure:
    figure, ax = panels(height=1.9, width=5.4)
    looks: dict[tuple[float, float], Look] = {
        (0, 0): {"label": "no leak", "color": PALE, "linewidth": 4, "marker": ""},
        (0.05, 0): {"label": "leak of 0.05", "color": FANTOPE, "marker": "s"},
        (0.05, 0.1): {"label": "leak, penalty ≥ 0.1", "color": RED, "linewidth": 0.8},
    }
    for (weight, floor), look in looks.items():
        curve(
            ax, where(table, weight=weight, floor=floor), "m", "fantope", True, **look
        )
    plain_log_x(ax)
    ax.set(xlabel="tasks $m$", ylabel="exact recovery")
    figure.legend(loc="outside right center")
    return figure


def restrict(table: pd.DataFrame) -> Figure:
    figure, axes = panels(3, height=2.4, sharey=True)
    for ax, (zeros, rows) in zip(axes, table.groupby("zeros"), strict=False):
        for method, p, color, marker in (
            ("true union", 200, FANTOPE, "o"),
            ("estimated union", 200, AUTO, "x"),
            ("alone", 50, GREY, "s"),
            ("alone", 200, PCA, "^"),
        ):
            part = where(rows, method=method, p=p)
            curve(
                ax,
                part,
                "n",
                "exact",
                True,
                color=color,
                marker=marker,
                label=f"{method}, $p = {p}$",
            )
        ax.set(title=f"{zeros} extra zeros", xlabel="rows in the new task")
    axes[0].set_ylabel("exact recovery")
    legend_above(figure, axes[0])
    return figure


def blend(table: pd.DataFrame) -> Figure:
    """Set the measured proportion and its error beside the best ones."""
    ratios = "error", "least_error"
    ends = table.groupby(["moved", "n"]).better_end.transform("mean")
    table = table.assign(**{name: table[name] / ends for name in ratios})
    figure, (weights, errors) = panels(2, height=2.4)
    for moved, color, marker in zip((0, 1, 8), shades(3), MARKERS, strict=False):
        rows = where(table, moved=moved)
        look: Look = {"color": color, "marker": marker, "label": MOVED[moved]}
        for ax, got, best in (
            (weights, "weight", "best_weight"),
            (errors, "error", "least_error"),
        ):
            curve(ax, rows, "n", got, **look)
            ax.plot(rows.groupby("n")[best].mean(), "--", color=color, linewidth=0.8)
    errors.axhline(1, color=GREY, linewidth=0.6)
    weights.set(ylabel="proportion $w$", ylim=(0, 1))
    errors.set(ylabel="error, over the better end’s", ylim=(0, None))
    for ax in (weights, errors):
        plain_log_x(ax)
        ax.set_xlabel("rows in the new task")
    legend_above(figure, weights)
    return figure


def borrowing(table: pd.DataFrame) -> Figure:
    figure, axes = panels(4, height=2.4, sharey=True)
    for ax, (moved, title) in zip(axes, MOVED.items(), strict=True):
        for method, look in STRATEGIES.items():
            curve(ax, where(table, moved=moved), "n", method, label=method, **look)
        plain_log_x(ax)
        ax.set(title=title.capitalize(), xticks=[10, 40, 160])
        ax.minorticks_off()
    axes[0].set_ylabel("variance captured,\nover the most possible")
    figure.supxlabel("rows in the new task", size="medium")
    legend_above(figure, axes[0])
    return figure


def penalty(table: pd.DataFrame) -> Figure:
    typical = table.groupby("scenario").noise.transform("median")
    table = table.assign(relative=table.penalty / typical)
    figure, (level, exact, recall) = panels(3, height=3.3, sharey=True)
    looks = {
        "auto": (AUTO, "o", -0.22),
        "constant": (FANTOPE, "s", 0),
        "cv": (ORANGE, "^", 0.22),
    }
    for rule, (color, marker, shift) in looks.items():
        rows = where(table, rule=rule)
        look: Look = {"color": color, "marker": marker, "label": rule}
        dots(level, rows, "scenario", "relative", SCENARIOS, shift, **look)
        signal = rows[rows.scenario != "pure noise"]
        dots(exact, signal, "scenario", "exact", SCENARIOS, shift, rate=True, **look)
        dots(recall, signal, "scenario", "recall", SCENARIOS, shift, **look)
    level.axvline(1, color=GREY, linewidth=0.6, zorder=0)
    level.set(xlabel="penalty / noise maximum", xlim=(0, None))
    exact.set_xlabel("exact recovery")
    recall.set(xlabel="recall", xlim=(0, 1.05))
    legend_above(figure, level)
    return figure


def missing(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, height=2.2, sharey=True)
    titles = {"even": "Missing evenly", "uneven": "Missing mostly in one block"}
    for ax, (pattern, title) in zip(axes, titles.items(), strict=True):
        rows = where(table, pattern=pattern)
        rows = rows.assign(share=rows.share * (1 if pattern == "even" else 1.4))
        for method, color, marker in (
            ("observed pairs", AUTO, "o"),
            ("mean filled in", SKY, "s"),
        ):
            curve(
                ax,
                where(rows, method=method),
                "share",
                "exact",
                True,
                color=color,
                marker=marker,
                label=method,
            )
        ax.set(
            title=title, xlabel="share missing" + " in that block" * (pattern != "even")
        )
    axes[0].set_ylabel("exact recovery")
    legend_above(figure, axes[0])
    return figure


def triangle(e: float, b: float) -> Figure:
    """Draw two errors of squared lengths e and b at right angles, and their blend."""
    figure, ax = panels(height=1.6, width=4.6)
    own = np.array([np.sqrt(e), 0])
    pool = np.array([0, np.sqrt(b)])
    best = (b * own + e * pool) / (e + b)
    ax.plot(*np.array([own, pool]).T, color=GREY)
    ends = {
        "own covariance": (own, PCA, (6, 0)),
        "pooled covariance": (pool, ORANGE, (6, 3)),
        "best blend": (best, AUTO, (6, 3)),
    }
    for name, (point, colour, offset) in ends.items():
        ax.plot([0, point[0]], [0, point[1]], "o--", color=colour, markevery=[1], ms=5)
        ax.annotate(name, point, offset, textcoords="offset points", color=colour)
    ax.plot(0, 0, "*", color=INK, markersize=9)
    ax.annotate("truth", (0, 0), (-8, 0), textcoords="offset points", ha="right")
    ax.set(aspect="equal", xlim=(-1.2, own[0] + 3), ylim=(-0.3, pool[1] + 0.5))
    ax.set_axis_off()
    return figure
