"""Maps and time series of the Pacific."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ...core.palette import LAND
from ..metrics import where
from ..single.elnino import CELLS
from .style import GREY, INK, PCA, POWER, colour_bar, legend_above, panels

BOX = (190, -5), 50, 10  # Niño 3.4: its corner, width and height in degrees


def _degrees(value: float, positive: str, negative: str) -> str:
    value = (value + 180) % 360 - 180
    side = "" if value % 180 == 0 else positive if value > 0 else negative
    return f"{abs(value):g}°{side}"


def draw_map(
    figure: Figure, ax: Axes, cells: pd.DataFrame, colorbar: bool = True
) -> None:
    """Draw loadings on their grid, on a scale centred at zero; land is grey."""
    grid = cells.pivot(index="latitude", columns="longitude", values="loading")
    limit = np.abs(cells.loading).max()
    mesh = ax.pcolormesh(
        grid.columns,
        grid.index,
        grid,
        cmap="RdBu_r",
        vmin=-limit,
        vmax=limit,
        edgecolors="face",
        linewidth=0.2,
    )
    ax.set(facecolor=LAND, aspect="equal")
    meridians = [
        x for x in range(-60, 271, 60) if grid.columns[0] <= x <= grid.columns[-1]
    ]
    parallels = [y for y in range(-30, 90, 30) if grid.index[0] <= y <= grid.index[-1]]
    ax.set_xticks(meridians, [_degrees(x, "E", "W") for x in meridians])
    ax.set_yticks(parallels, [_degrees(y, "N", "S") for y in parallels])
    ax.spines[:].set_visible(True)
    if colorbar:
        colour_bar(figure, mesh, cax=ax.inset_axes((1.03, 0, 0.035, 1)), label="weight")


def _pacific(
    figure: Figure, ax: Axes, table: pd.DataFrame, cells: int, colorbar: bool = True
) -> None:
    rows = where(table, cells=cells)
    draw_map(figure, ax, rows, colorbar)
    ax.add_patch(Rectangle(*BOX, fill=False, color=INK, linewidth=0.9))
    name = "Classical, all " if cells == len(rows) else "Sparse, " if colorbar else ""
    ax.set_title(f"{name}{cells} cell{'s' * int(cells > 1)}: {rows.share.iloc[0]:.0%}")


def maps(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, height=1.75)
    for ax, cells in zip(axes, (table.cells.max(), CELLS), strict=True):
        _pacific(figure, ax, table, cells)
    return figure


def pairs(cells: pd.DataFrame, models: dict[str, Any]) -> Figure:
    """Map the cells of each model's two components, in two colours."""
    figure, axes = panels(len(models), height=1.9, sharey=True)
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        first, second = model.components_ != 0
        loading = first.astype(float) - (second & ~first)
        draw_map(figure, ax, cells.assign(loading=loading), colorbar=False)
        ax.collections[0].set_clim(-1.4, 1.4)
        ax.set_title(f"{name}: correlation {abs(model.score_correlations_[0, 1]):.2f}")
    return figure


def cover(table: pd.DataFrame) -> Figure:
    """The classical map, with the sparse component's cells marked."""
    figure, ax = panels(height=3.6)
    draw_map(figure, ax, where(table, cells=table.cells.max()), colorbar=False)
    chosen = where(table, cells=CELLS).query("loading != 0")
    for x, y in zip(chosen.longitude, chosen.latitude, strict=True):
        ax.plot(x, y, "o", color="white", markersize=4)
    ax.add_patch(Rectangle(*BOX, fill=False, color=INK, linewidth=2.5))
    line = {"arrowstyle": "-", "color": INK, "shrinkB": 0}
    ax.annotate(
        "the scientists’ box", (200, 5), (200, 14), ha="center", arrowprops=line
    )
    return figure


def growing(table: pd.DataFrame) -> Figure:
    figure, axes = panels(3, 2, height=2.95, sharex=True, sharey=True)
    for ax, cells in zip(axes.flat, (1, 5, 10, 40, 80, 160), strict=True):
        _pacific(figure, ax, table, cells, colorbar=False)
    return figure


def winters(table: pd.DataFrame) -> Figure:
    figure, (series, air) = panels(2, height=1.95, width_ratios=[2.6, 1], sharey=True)
    dense, sparse = (where(table, cells=cells) for cells in (table.cells.max(), CELLS))
    series.plot(dense.winter, dense.score, color=PCA, linewidth=0.8, label="classical")
    series.plot(
        sparse.winter, sparse.score, color=POWER, label=f"sparse, {CELLS} cells"
    )
    for index, winter in enumerate(where(sparse, el_nino=1).winter):
        label = None if index else "known El Niño winter"
        series.axvspan(
            winter - 0.5,
            winter + 0.5,
            color=POWER,
            alpha=0.15,
            linewidth=0,
            label=label,
        )
    series.set(xlabel="winter", ylabel="held-out score")
    air.plot(sparse.pressure_index, sparse.score, "o", color=POWER)
    air.set_xlabel("air-pressure index")
    legend_above(figure, series)
    return figure


def teleconnection(table: pd.DataFrame) -> Figure:
    figure, (sea, air, test) = panels(3, height=1.75, width_ratios=[1.1, 1.15, 1])
    for ax, part, title in (
        (sea, "sea", "Pacific temperature"),
        (air, "air", "Atlantic 500 hPa height"),
    ):
        draw_map(figure, ax, where(table, part=part), colorbar=False)
        ax.set_title(title)
    test.hist(where(table, part="shuffled").value, 15, color=GREY, label="shuffled")
    test.axvline(where(table, part="observed").value.iloc[0], color=POWER)
    test.set(
        title="Shuffled, and observed",
        xlabel="covariance of the scores",
        ylabel="shuffles",
    )
    return figure
