"""The size, style and labels that all the figures share."""

from collections.abc import Iterable
from textwrap import fill
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from sparsepc.core.messages import plot_labels

from ..names import distinct

# In inches.
WIDE = 6.5
NARROW = 3.5
LINE = 0.135  # of a label
TALLEST = 8.5  # on a page

BLUE = "#0B5D8F"
LETTERS = 24  # on a line of a label
BREAK = "\v"  # a space to textwrap, which no tidied name holds
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.wspace": 0.06,
    # Text stays text, so the browser or Typst finds a font for any alphabet.
    "svg.fonttype": "none",
}


def use_style() -> None:
    mpl.rcParams.update(STYLE)


def canvas(narrow: bool, height: float) -> Figure:
    return Figure((NARROW if narrow else WIDE, height), layout="constrained")


def _wrapped(name: str) -> str:
    """Break at underscores as well as at spaces."""
    marked = name.replace("_", f"_{BREAK}")
    width = LETTERS + name.count("_", 0, LETTERS)
    return fill(marked, width, replace_whitespace=False).replace(BREAK, "")


def labels(names: Iterable[str], among: Iterable[str]) -> list[str]:
    """Return the names on two lines or so, unlike any that they are `among`."""
    cut = distinct(among, 2 * LETTERS - 4)
    return plot_labels(_wrapped(cut[name]) for name in names)


def n_lines(label: str) -> int:
    return label.count("\n") + 1


def component_labels(members: pd.DataFrame) -> list[str]:
    """Put in brackets those that have no confirmed variable."""
    confirmed = members.groupby("component", sort=False).confirmed.any()
    return [name if sure else f"({name})" for name, sure in confirmed.items()]
