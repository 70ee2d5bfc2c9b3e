"""Fonts, sizes and colours. Figures are drawn at the size they are printed."""

import io
import sys
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import pandas as pd
from cycler import cycler
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...core.palette import BLUE, GREEN, INK, ORANGE, PURPLE, RED, SKY
from ..metrics import summarise
from .likeness import shows_same

Look = dict[str, Any]

WIDTH = 6.3
GREY, PALE = "#8C8C8C", "#DDDDDD"
PCA, POWER, FANTOPE, AUTO, VARIANCES, COVARIANCES = (
    INK,
    RED,
    BLUE,
    GREEN,
    ORANGE,
    PURPLE,
)
MARKERS = "os^Dv<>p"
ARROW: Look = {"arrowstyle": "-|>", "shrinkA": 0, "shrinkB": 0}
STRATEGIES: dict[str, Look] = {
    "alone": {"color": PCA, "marker": "", "linewidth": 0.8},
    "adapted": {"color": FANTOPE, "marker": "^", "linewidth": 0.9},
    "reused": {"color": ORANGE, "marker": "s", "linewidth": 0.9},
    "borrowed": {"color": GREEN, "linewidth": 1.6, "zorder": 3},
}


def shades(count: int, palette: str = "Blues") -> list[Any]:
    return [
        mpl.colormaps[palette](0.45 + 0.55 * i / max(count - 1, 1))
        for i in range(count)
    ]


def _use_style() -> None:
    fonts = list(Path(sys.prefix, "fonts").glob("IBMPlexSans-[RI]*.ttf"))
    for font in fonts:
        font_manager.fontManager.addfont(font)
    # Without conda, matplotlib's own font stands in. It is wider, so it is set smaller.
    family, large, small = ("IBM Plex Sans", 9, 8) if fonts else ("DejaVu Sans", 8, 7)
    settings: dict[Any, Any] = {
        "font.family": [family, "DejaVu Sans"],
        "font.size": large,
        "mathtext.fontset": "custom",
        "mathtext.rm": family,
        "mathtext.it": f"{family}:italic",
        "mathtext.bf": family,
        "mathtext.cal": family,
        "axes.titlesize": large,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.prop_cycle": cycler(color=[RED, BLUE, GREEN, ORANGE, PURPLE, SKY]),
        "xtick.labelsize": small,
        "ytick.labelsize": small,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "legend.fontsize": small,
        "legend.title_fontsize": small,
        "legend.frameon": False,
        "legend.handlelength": 1.5,
        "legend.columnspacing": 1.2,
        "legend.labelspacing": 0.3,
        "lines.linewidth": 1.3,
        "lines.markersize": 3,
        "svg.hashsalt": "sparsepc",
        "pdf.fonttype": 42,
    }
    mpl.rcParams.update(settings)


_use_style()


def panels(
    columns: int = 1,
    rows: int = 1,
    height: float = 2.2,
    width: float = WIDTH,
    **options: Any,
) -> tuple[Figure, Any]:
    options = {"figsize": (width, height), "layout": "constrained", **options}
    figure, axes = plt.subplots(rows, columns, **options)
    plt.close(figure)  # the caller shows or saves it
    return figure, axes


def curve(
    ax: Axes, table: pd.DataFrame, x: str, y: str, rate: bool = False, **style: Any
) -> None:
    """Draw the mean of y against x, with a 95% band."""
    points = summarise(table, x, y, rate)
    (line,) = ax.plot(points.index, points["mean"], **{"marker": "o", **style})
    ax.fill_between(
        points.index,
        points.low,
        points.high,
        color=line.get_color(),
        alpha=0.15,
        linewidth=0,
    )
    if rate:
        ax.set_ylim(-0.06, 1.06)


def dots(
    ax: Axes,
    table: pd.DataFrame,
    by: str,
    x: str,
    order: Any,
    shift: float = 0,
    rate: bool = False,
    **style: Any,
) -> None:
    """Draw the mean of x for each category as a dot with a 95% interval."""
    points, places = (
        summarise(table, by, x, rate).reindex(list(order)),
        range(len(order)),
    )
    spans = (points["mean"] - points.low).abs(), (points.high - points["mean"]).abs()
    options = {"marker": "o", "linestyle": "", "markersize": 4, "linewidth": 1, **style}
    ax.errorbar(points["mean"], [y + shift for y in places], xerr=spans, **options)
    ax.set_yticks(places, list(order))
    ax.set_ylim(len(order) - 0.5, -0.5)
    ax.grid(axis="y", color=PALE, linewidth=0.4)


def colour_bar(figure: Figure, mesh: Any, **options: Any) -> None:
    """Add a colour bar drawn as vectors, with no seams between its steps."""
    steps: Any = figure.colorbar(mesh, **options).solids
    steps.set(rasterized=False, edgecolor="face")


def legend_above(figure: Figure, ax: Axes, columns: int = 6) -> None:
    figure.legend(
        *ax.get_legend_handles_labels(), loc="outside upper center", ncols=columns
    )


def save(figure: Figure, folder: Path, name: str) -> None:
    """Write the figure as SVG and PDF, unless the files there already show it."""
    svg = folder / f"{name}.svg"
    pdf = folder / f"{name}.pdf"
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    figure.set_layout_engine("none")  # working it out again would double the time
    if shows_same(svg, pdf, drawing.getvalue()):
        return
    folder.mkdir(parents=True, exist_ok=True)
    # The SVG vouches for the PDF, so it is written last.
    figure.savefig(pdf, metadata={"CreationDate": None})
    svg.write_bytes(drawing.getvalue())
