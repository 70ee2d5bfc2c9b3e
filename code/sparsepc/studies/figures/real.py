"""Figures for the brains, the tumours and the leaves."""

import warnings

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from ...plots import plain_log_x, plot_task_report
from ..metrics import where
from ..real.datasets import atlas
from ..real.fits import K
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
    STRATEGIES,
    Look,
    colour_bar,
    curve,
    legend_above,
    panels,
)

SUBJECTS = {"brains": "subjects", "tumours": "patients", "leaves": "leaves"}


def pooling(table: pd.DataFrame) -> Figure:
    looks: dict[str, Look] = {
        "meta": {"color": FANTOPE, "label": "meta sparse PCA", "zorder": 3},
        "pca": {"color": PCA, "label": "classical PCA", "marker": "s", "lw": 0.8},
        "covariances": {
            "color": COVARIANCES,
            "label": "largest correlations",
            "marker": "^",
            "lw": 0.8,
        },
        "second reference": {
            "color": GREY,
            "label": "a second large sample",
            "marker": "",
            "ls": "--",
        },
        "nothing": {
            "color": ORANGE,
            "label": "nothing selected",
            "marker": "",
            "ls": ":",
        },
    }
    figure, axes = panels(3, 2, height=3.5, sharex="row")
    for row, (data, rows) in zip(axes, table.groupby("data"), strict=False):
        for ax, column in zip(row, ("accuracy", "precision", "recall"), strict=True):
            for method, look in looks.items():
                curve(ax, where(rows, method=method), "m", column, **look)
            low = 0.5 if column == "accuracy" else -0.03
            ax.set(
                title=f"{str(data).capitalize()}: {column}",
                ylim=(low, 1),
                xlabel="tasks $m$",
            )
            ax.xaxis.get_major_locator().set_params(integer=True)
    legend_above(figure, axes[0, 0])
    return figure


def tiny_clinics(table: pd.DataFrame) -> Figure:
    """Draw how the brains' support improves as sites are pooled."""
    looks: dict[str, tuple[str, Look]] = {
        "second reference": (
            "a second large sample",
            {"color": GREY, "ls": "--"},
        ),
        "meta": ("meta sparse PCA", {"color": FANTOPE}),
        "pca": ("classical PCA", {"color": PCA, "lw": 0.8}),
    }
    figure, axes = panels(2, height=2.1, sharey=True)
    for ax, column in zip(axes, ("precision", "recall"), strict=True):
        for method, (name, look) in looks.items():
            rows = where(table, data="brains", method=method)
            curve(ax, rows, "m", column, marker="", **look)
            end = where(rows, m=rows.m.max())
            place = rows.m.max(), end[column].mean() + 0.04
            ax.text(*place, name, color=look["color"], ha="right", size=8)
        ax.set(title=column.capitalize(), xlabel="sites pooled, two subjects from each")
        ax.set(ylim=(0.3, 1), xticks=[1, 5, 10, 15, 20])
    return figure


def new_cancer(table: pd.DataFrame) -> Figure:
    """Draw the variance captured, with bands that leave out each type's own level."""
    names = {"alone": "alone", "reused": "reuse the pool", "borrowed": "borrow"}
    means = where(table, data="tumours").groupby(["task", "n"])[list(names)].mean()
    levels = means.mean(axis=1).groupby("task").transform("mean")
    rows = means.sub(levels - levels.mean(), axis=0).mul(100).reset_index()
    figure, ax = panels(height=2.1, width=4.6)
    for method, name in names.items():
        curve(ax, rows, "n", method, **STRATEGIES[method])
        end = where(rows, n=rows.n.max())[method].mean()
        side = "top" if method == "alone" else "bottom"
        color = STRATEGIES[method]["color"]
        ax.text(rows.n.max() + 2, end, name, color=color, va=side, size=8)
    ax.set(xlabel="patients with the new cancer", xticks=rows.n.unique())
    ax.set(ylabel="held-out variance\ncaptured (%)", xlim=(5, 100))
    return figure


def novel(table: pd.DataFrame) -> Figure:
    """Show each strategy's gain over fitting alone; the unit of error is the task."""
    looks = STRATEGIES | {"random": {"color": GREY, "marker": "v", "linewidth": 0.8}}
    means = table.groupby(["data", "task", "n"])[list(looks)].mean()
    gains = means.sub(means.alone, axis=0).mul(100).reset_index()
    figure, axes = panels(3, height=2.6)
    for ax, data in zip(axes, table.data.unique(), strict=False):
        rows = where(gains, data=data)
        for method, look in looks.items():
            label = "within a random set" if method == "random" else method
            curve(ax, rows, "n", method, label=label, **look)
        plain_log_x(ax)
        ax.set(title=data.capitalize(), xticks=rows.n.unique())
        ax.minorticks_off()
        ax.set_xlabel(f"{SUBJECTS[data]} given")
    axes[0].set_ylabel("held-out variance gained\n(percentage points)")
    legend_above(figure, axes[0])
    return figure


def sharing(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, height=3.5)
    for ax, data in zip(axes, table.data.unique(), strict=False):
        plot_task_report(
            where(table, data=data, labels="true").set_index("task"), ax=ax
        )
        ax.set_title(data.capitalize())
        ax.get_legend().remove()
    legend_above(figure, axes[0])
    return figure


def dependence(table: pd.DataFrame) -> Figure:
    looks = {
        "textbook": ("textbook formula", FANTOPE),
        "rows": ("auto, by rows", ORANGE),
        "subjects": ("auto, by subjects", AUTO),
    }
    titles = {
        "shifted": "Correlations removed, memory kept",
        "real": "The real signals",
    }
    figure, axes = panels(2, height=2.3, sharey=True)
    for ax, (signals, title) in zip(axes, titles.items(), strict=True):
        rows = where(table, signals=signals)
        curve(
            ax,
            where(rows, rule="rows"),
            "subjects",
            "noise",
            color=PCA,
            ls="--",
            marker="",
            label="largest actual error",
        )
        for (rule, (label, color)), marker in zip(looks.items(), MARKERS, strict=False):
            curve(
                ax,
                where(rows, rule=rule),
                "subjects",
                "penalty",
                color=color,
                marker=marker,
                label=label,
            )
        plain_log_x(ax)
        ax.set(title=title, xlabel="subjects", xticks=rows.subjects.unique())
    axes[0].set(ylabel="penalty", ylim=(0, None))
    legend_above(figure, axes[0])
    return figure


def chosen_regions(table: pd.DataFrame) -> Figure:
    """Draw every region, and then those that the pooled fit keeps."""
    from nilearn.plotting import plot_markers

    rows, places = where(table, data="brains"), atlas()[["x", "y", "z"]].to_numpy()
    default = (rows.network == "default").to_numpy()
    chosen = (rows.leverage > 0).to_numpy()
    views = {
        f"All {len(rows)} regions": (np.ones_like(chosen), "x"),
        f"The {chosen.sum()} that are kept": (chosen, "x"),
        "The same, from above": (chosen, "z"),
    }
    # nilearn places its own axes within ours, so these must not move afterwards.
    margins = {"left": 0, "right": 1, "bottom": 0, "top": 0.88, "wspace": 0.03}
    figure, axes = panels(
        3, height=2.2, layout=None, gridspec_kw=margins, width_ratios=[3, 3, 2]
    )
    for ax, (title, (shown, view)) in zip(axes, views.items(), strict=True):
        with warnings.catch_warnings(action="ignore"):
            plot_markers(
                default[shown].astype(float),
                places[shown],
                node_size=26,
                node_cmap=ListedColormap(["white", FANTOPE]),
                node_vmin=0,
                node_vmax=1,
                alpha=1,
                display_mode=view,
                axes=ax,
                figure=figure,
                colorbar=False,
                annotate=False,
                node_kwargs={"edgecolors": INK, "linewidths": 0.5},
            )
        ax.set_title(title, loc="center")
    return figure


def brain(table: pd.DataFrame) -> Figure:
    from nilearn.plotting import plot_markers

    rows, places = where(table, data="brains"), atlas()[["x", "y", "z"]].to_numpy()
    # nilearn places its own axes within ours, so these must not move afterwards.
    margins = {"left": 0.02, "right": 0.98, "bottom": 0, "top": 0.95, "hspace": 0.22}
    figure, axes = panels(2, K, height=3.8, layout=None, gridspec_kw=margins)
    for c, pair in enumerate(axes, start=1):
        for ax, kind, name in zip(
            pair, ("dense", "sparse"), ("Classical", "Sparse"), strict=True
        ):
            weights = rows[f"{kind}_{c}"].to_numpy()
            weights = (
                weights
                * np.sign(weights[np.abs(weights).argmax()])
                / np.abs(weights).max()
            )
            used = weights != 0
            ringed = (rows.network == "default").to_numpy()[used] & (kind == "sparse")
            rings = {
                "edgecolors": np.where(ringed, INK, GREY),
                "linewidths": np.where(ringed, 0.9, 0.3),
            }
            with warnings.catch_warnings(action="ignore"):
                plot_markers(
                    weights[used],
                    places[used],
                    4 + 26 * np.abs(weights[used]),
                    "RdBu_r",
                    -1,
                    1,
                    display_mode="xz",
                    axes=ax,
                    figure=figure,
                    colorbar=False,
                    annotate=False,
                    node_kwargs=rings,
                )
            ax.set_title(f"{name} component {c}: {used.sum()} regions")
    return figure


def proteins(table: pd.DataFrame) -> Figure:
    rows = where(table, data="tumours")
    rows = rows[rows.leverage > 0].nlargest(30, "leverage")
    weights = rows[[f"sparse_{c + 1}" for c in range(K)]]
    rows = rows.assign(component=weights.abs().to_numpy().argmax(axis=1)).sort_values(
        "component", kind="stable"
    )
    figure, (sparse, dense, stable) = panels(
        3, height=4.2, sharey=True, width_ratios=[1, 1, 1.2]
    )
    for ax, kind, title in (
        (sparse, "sparse", "Sparse loadings"),
        (dense, "dense", "Classical loadings"),
    ):
        grid = rows[[f"{kind}_{c + 1}" for c in range(K)]]
        mesh = ax.pcolormesh(
            range(1, K + 1),
            range(len(rows)),
            grid,
            cmap="RdBu_r",
            vmin=-0.6,
            vmax=0.6,
            edgecolors="white",
        )
        ax.set(title=title, xlabel="component", xticks=range(1, K + 1))
    colour_bar(figure, mesh, ax=dense, shrink=0.4, ticks=[-0.5, 0, 0.5])
    stable.plot(
        rows.by_half,
        range(len(rows)),
        "o",
        color=FANTOPE,
        markersize=4,
        label="random halves",
    )
    stable.plot(
        rows.by_task, range(len(rows)), "s", color=ORANGE, label="single cancer types"
    )
    stable.set(title="How often selected", xlabel="share of fits", xlim=(-0.05, 1.05))
    stable.grid(axis="y", color=PALE, linewidth=0.4)
    sparse.set_yticks(range(len(rows)), rows.variable)
    sparse.invert_yaxis()
    legend_above(figure, stable)
    return figure
