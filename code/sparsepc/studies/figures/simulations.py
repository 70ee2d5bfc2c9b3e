"""Figures for the simulations of Part I."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure

from ...plots import plain_log_x
from ..metrics import summarise, where
from ..single.simulations import DESIGNS, MODELS, limiting_overlap, rows_needed
from .style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PALE,
    PCA,
    POWER,
    PURPLE,
    SKY,
    VARIANCES,
    Look,
    curve,
    dots,
    legend_above,
    panels,
)

LOOKS: dict[str, Look] = {
    "PCA": {"color": PCA},
    "sparse, tuned": {"color": POWER},
    "sparse, 5 kept": {"color": BLUE, "linestyle": ":", "marker": "s"},
}


def sample_size(table: pd.DataFrame) -> Figure:
    figure, axes = panels(3, height=1.7)
    for ax, s, title in zip(
        axes, (5, table.s.max()), ("Sparse truth", "Dense truth"), strict=False
    ):
        for method, look in LOOKS.items():
            curve(
                ax, where(table, s=s, method=method), "n", "angle", label=method, **look
            )
        ax.set(
            title=f"{title}: {s} variables",
            ylim=(0, 90),
            yticks=[0, 30, 60, 90],
        )
    tuned = where(table, s=5, method="sparse, tuned")
    curve(axes[2], tuned, "n", "precision", color=POWER, label="precision")
    curve(
        axes[2],
        tuned,
        "n",
        "recall",
        color=POWER,
        linestyle="--",
        marker="^",
        label="recall",
    )
    axes[0].set(ylabel="angle (degrees)")
    axes[2].set(title="Sparse truth, tuned fit", ylabel="share", ylim=(0, 1.03))
    axes[2].legend(loc="lower right")
    for ax in axes:
        plain_log_x(ax)
        ax.set(xlabel="sample size $n$", xticks=[25, 100, 400])
    legend_above(figure, axes[0])
    return figure


def advantage(
    table: pd.DataFrame, by: tuple[str, ...] = ("s", "n"), method: str = "sparse, tuned"
) -> pd.DataFrame:
    """Summarise, for each cell, PCA's angle minus a sparse method's."""
    angles = table.pivot(index=[*by, "repetition"], columns="method", values="angle")
    gains = (angles["PCA"] - angles[method]).rename("gain").reset_index()
    result = summarise(gains, list(by), "gain")
    return result.assign(clear=(result.low > 0) | (result.high < 0))


def first_win(table: pd.DataFrame, s: int) -> str:
    """Return the fewest rows at which tuned sparse PCA is clearly ahead."""
    cells = advantage(table).loc[s]
    ahead = cells.index[cells.low > 0]
    return str(ahead[0]) if len(ahead) else f"over {cells.index[-1]}"


def _signed(cells: pd.DataFrame) -> pd.DataFrame:
    """Return a grid of whole degrees, with zero where the sign is in doubt."""
    gains = (cells["mean"] * cells.clear).unstack()
    return gains.map(lambda gain: f"{gain:z.0f}".replace("-", "−"))


def _map_of_gains(
    ax: Axes, table: pd.DataFrame, texts: pd.DataFrame, p: int, strength: float
) -> None:
    gains = advantage(table)["mean"].unstack()
    scale = TwoSlopeNorm(0, -24, 70)
    ax.pcolormesh(gains, cmap="RdGy_r", norm=scale, edgecolors="white")
    for (row, column), gain in np.ndenumerate(gains.to_numpy()):
        color = "white" if gain > 36 else INK
        place = column + 0.5, row + 0.5
        text = texts.iloc[row, column]
        ax.text(*place, text, ha="center", va="center", size=7.5, color=color)
    first_enough = gains.columns.searchsorted(rows_needed(gains.index, p, strength))
    look: Look = {"orientation": "horizontal", "baseline": None, "linewidth": 1.8}
    ax.stairs(first_enough, color=BLUE, clip_on=False, zorder=3, **look)
    ax.set_xticks(np.arange(gains.shape[1]) + 0.5, gains.columns)
    ax.set_yticks(np.arange(gains.shape[0]) + 0.5, gains.index)
    ax.set(xlabel="sample size $n$", ylabel="true non-zeros")
    ax.spines[:].set_visible(False)


def _crossings(ax: Axes, table: pd.DataFrame) -> None:
    cells = advantage(table, by=("model", "scaled_n"))
    colours = POWER, GREEN, PURPLE, INK
    for name, colour, marker in zip(MODELS, colours, MARKERS, strict=False):
        points = cells.loc[name]
        label = "{} of {}, β = {}".format(*MODELS[name])
        ax.plot(points["mean"], color=colour, marker=marker, label=label)
        ax.fill_between(
            points.index, points.low, points.high, color=colour, alpha=0.15, lw=0
        )
    ax.axhline(0, color=INK, linewidth=0.6)
    ax.axvline(1, color=BLUE, linewidth=1.8, zorder=0)
    plain_log_x(ax)
    ax.set_xticks([0.5, 1, 2, 4], ["0.5", "1", "2", "4"])
    ax.set(xlabel="$n\\,/\\,n^*$", ylabel="degrees gained", yticks=[0, 10, 20, 30])
    ax.legend(
        title="true non-zeros of $p$",
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        handlelength=0.8,
    )


def staircase(table: pd.DataFrame, p: int, strength: float) -> Figure:
    figure, ax = panels(height=1.7, width=3.6)
    _map_of_gains(ax, table, _signed(advantage(table)), p, strength)
    return figure


def winners(
    table: pd.DataFrame, crossing: pd.DataFrame, p: int, strength: float
) -> Figure:
    figure, (grid, others) = panels(2, height=1.75, width_ratios=[2, 1])
    told = advantage(table, method="sparse, s known")
    texts = _signed(advantage(table)) + " / " + _signed(told)
    _map_of_gains(grid, table, texts, p, strength)
    grid.set_title("Degrees gained: tuned / told the sparsity")
    _crossings(others, crossing)
    others.set_title("Other models, tuned")
    return figure


def transition(table: pd.DataFrame) -> Figure:
    figure, ax = panels(height=1.75, width=4.8)
    strength, ratios = table.strength.iloc[0], np.linspace(0, table.ratio.max(), 200)
    ax.plot(ratios, limiting_overlap(ratios, strength), color=GREY, label="PCA, limit")
    for method, color in (("PCA", PCA), ("sparse, 5 kept", POWER)):
        for (n, rows), fill in zip(
            where(table, method=method).groupby("n"), ("white", color), strict=False
        ):
            points = summarise(rows, "ratio", "overlap")
            label = f"{method.split(',')[0]}, $n = {n}$"
            half = points.high - points["mean"]
            ax.errorbar(
                points.index,
                points["mean"],
                half,
                fmt="o",
                color=color,
                mfc=fill,
                ms=4,
                lw=0.8,
                label=label,
            )
    ax.set(
        xlabel=f"$p/n$, with strength β = {strength:g}",
        ylabel="squared cosine",
    )
    figure.legend(loc="outside right center")
    return figure


def recovery(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, height=2.4, sharey=True)
    for ax, (s, rows) in zip(axes, table.groupby("s"), strict=False):
        for column, name, color in (
            ("power", "sparse power", POWER),
            ("diagonal", "largest variances", VARIANCES),
        ):
            for (p, part), marker in zip(rows.groupby("p"), MARKERS, strict=False):
                curve(
                    ax,
                    part,
                    "scaled_n",
                    column,
                    True,
                    color=color,
                    marker=marker,
                    lw=0.8,
                    label=f"{name}, $p = {p}$",
                )
        ax.set(title=f"$s = {s}$", xlabel=r"$n\,/\,(s \log p)$")
    axes[0].set_ylabel("exact recovery")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def awkward(table: pd.DataFrame) -> Figure:
    figure, ax = panels(height=1.6, width=5.2)
    for method in ("PCA", "sparse, tuned"):
        dots(
            ax,
            where(table, method=method),
            "design",
            "distance",
            DESIGNS,
            label=method,
            **LOOKS[method],
        )
    ax.set(xlabel="subspace distance (lower is better)", xlim=(0, None))
    figure.legend(loc="outside right center")
    return figure


def rules(table: pd.DataFrame) -> Figure:
    names = {
        "best": "highest mean",
        "one_se": "one SE",
        "paired_se": "paired SE",
        "stability": "stability",
        "PCA": "no sparsity",
    }
    table = table.assign(rule=table.rule.map(names))
    figure, axes = panels(4, height=2.1, sharey=True)
    for (n, rows), fill in zip(table.groupby("n"), ("white", POWER), strict=False):
        look: Look = {"color": POWER, "mfc": fill, "label": f"$n = {n}$"}
        dots(
            axes[0],
            where(rows, truth="sparse"),
            "rule",
            "exact",
            names.values(),
            rate=True,
            **look,
        )
        for ax, truth in zip(axes[1:], ("sparse", "decaying", "dense"), strict=True):
            dots(
                ax, where(rows, truth=truth), "rule", "captured", names.values(), **look
            )
            ax.set(
                title=f"{truth.capitalize()} truth",
                xlabel="variance captured",
                xlim=(0.2, 1.04),
            )
    axes[0].set(title="Sparse truth", xlabel="exact recovery")
    legend_above(figure, axes[0])
    return figure


def sizes_chosen(table: pd.DataFrame) -> Figure:
    """Count the runs in which each rule keeps too few, just enough, or too many."""
    names = {
        "best": "highest mean",
        "one_se": "one standard error",
        "paired_se": "paired",
    }
    colours = {"too few": ORANGE, "just right": PALE, "too many": SKY}
    p = int(where(table, rule="PCA")["size"].max())  # classical PCA keeps them all
    truths = {"sparse": (f"Five of the {p} matter", 5), "dense": (f"All {p} matter", p)}
    figure, axes = panels(2, height=1.6, sharey=True)
    for ax, (truth, (title, s)) in zip(axes, truths.items(), strict=True):
        rows = where(table, truth=truth, n=table.n.max())
        counts = pd.crosstab(rows.rule, np.sign(rows["size"] - s))
        counts = counts.reindex(index=list(names), columns=[-1, 0, 1], fill_value=0)
        starts = counts.cumsum(axis=1) - counts
        for side, (label, colour) in zip(counts, colours.items(), strict=True):
            look: Look = {"left": starts[side], "color": colour, "label": label}
            bars = ax.barh(list(names.values()), counts[side], **look)
            figures = [str(count or "") for count in counts[side]]
            ax.bar_label(bars, figures, label_type="center", size=8)
        ax.set(title=title, xticks=[], ylim=(2.5, -0.5))
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    legend_above(figure, axes[0])
    return figure


def methods(table: pd.DataFrame) -> Figure:
    order = [
        "hard threshold",
        "soft threshold",
        "Fantope",
        "scikit-learn",
        "PCA, cut",
        "diagonal threshold",
    ]
    figure, axes = panels(3, height=2.1, sharey=True)
    for (design, rows), fill in zip(
        where(table, n=table.n.max()).groupby("design"), (INK, "white"), strict=False
    ):
        for ax, column in zip(axes, ("angle", "refitted", "recall"), strict=True):
            shift = 0.12 if design == "standardised" else -0.12
            dots(
                ax,
                rows,
                "method",
                column,
                order,
                shift,
                color=INK,
                mfc=fill,
                label=design,
            )
    names = [name.replace("PCA, cut", "trimmed PCA") for name in order]
    axes[0].set_yticks(range(len(order)), names)
    axes[0].set(xlabel="angle (degrees)", xlim=(0, 90))
    axes[1].set(xlabel="angle after refitting", xlim=(0, 90))
    axes[2].set(xlabel="recall", xlim=(0, 1))
    legend_above(figure, axes[0])
    return figure
