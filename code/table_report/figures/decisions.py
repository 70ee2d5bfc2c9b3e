"""The evidence for the number of components, and for the lengths of their lists."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sparsepc.plots import ACCENT, CONTEXT, plot_tuning

from ..analysis import Analysis
from .canvas import canvas

HEIGHT = 2.1


def _draw_spectrum(ax: Axes, spectrum: pd.DataFrame) -> None:
    ax.plot(spectrum.share, ".-", color=ACCENT, label="this table")
    ax.plot(
        spectrum.chance, "--", color=CONTEXT, label="chance's first, 95th percentile"
    )
    ax.set(xlabel="classical component", ylabel="share of variance, by ranks")
    ax.set_title("How many components")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    ax.legend()


def decisions(analysis: Analysis, narrow: bool) -> Figure:
    model = analysis.found.sparse
    data_chose_lengths = model.sparsity_ == "cut"
    n_panels = 2 if data_chose_lengths else 1
    shape = (n_panels, 1) if narrow else (1, n_panels)
    figure = canvas(narrow, HEIGHT * shape[0])
    panels = figure.subplots(*shape, squeeze=False).ravel()
    _draw_spectrum(panels[0], analysis.found.spectrum)
    if data_chose_lengths:
        plot_tuning(model, ax=panels[1])
        panels[1].set_title("How many variables")
    return figure
