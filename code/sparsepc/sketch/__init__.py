"""Quick figures for the book's experiments, which run in a browser too.

A browser has no Matplotlib. So a panel only says what to show, and `draw` hands it to
Matplotlib here, or to the page there.

>>> from sparsepc.sketch import curves
>>> curves([1, 2], {"error": [0.1, 0]}, log="y").values["error"].ravel()
array([0.1, nan])
"""

from typing import Any

from .panels import Panel, chart, curves, image, weights

__all__ = ["chart", "curves", "draw", "image", "weights"]


def draw(*panels: Panel) -> Any:
    """Show the panels side by side. Outside a browser, return Matplotlib's figure."""
    if not panels or not all(isinstance(panel, Panel) for panel in panels):
        raise TypeError("draw takes panels made by curves, weights, image or chart.")
    return show(panels)


def show(panels: tuple[Panel, ...]) -> Any:
    """Draw with Matplotlib. The site puts its own function in place of this one."""
    from .native import show_panels

    return show_panels(panels)
