"""The smallest Fantope, which is a disc; ADMM on it; and the safe penalties."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from ... import fantope_admm
from ...algorithms.fantope import Split
from ...core.linalg import Array
from .style import FANTOPE, GREY, INK, PALE, RED, Look, panels


def rim() -> Figure:
    """Draw four loadings, their projectors, and the disc that those enclose."""
    figure, axes = panels(3, height=1.7)
    degrees = np.array([0, 45, 90, 135])
    colours = [RED, GREY, FANTOPE, INK]
    titles = "Loadings: $v$ and $-v$", "Their projectors", "The Fantope"
    for ax, title in zip(axes, titles, strict=True):
        filled = ax is axes[2]
        ax.add_patch(Circle((0, 0), 1, fill=filled, facecolor=PALE, edgecolor=GREY))
        ax.set(aspect="equal", xlim=(-2.3, 2.3), ylim=(-1.45, 1.45))
        ax.set_title(title, loc="center")
        ax.set_axis_off()
        # A projector is the same for v and -v, so it goes round twice as fast.
        turns = [degrees, degrees + 180] if ax is axes[0] else [2 * degrees]
        for angles in np.radians(turns):
            ax.scatter(np.cos(angles), np.sin(angles), 22, colours, zorder=3)
    for ax in axes[1:]:
        ax.text(1.15, 0, "$v$ = (1, 0)", color=RED, va="center", size=8)
        ax.text(
            -1.15, 0, "$v$ = (0, 1)", color=FANTOPE, va="center", ha="right", size=8
        )
        ax.text(0, 1.15, "$v$ = (1, 1) / √2", color=GREY, ha="center", size=8)
        ax.text(0, -1.15, "$v$ = (1, −1) / √2", ha="center", va="top", size=8)
    return figure


def disc() -> Figure:
    S = np.array([[2.0, 1], [1, 1]])
    x, y = np.meshgrid(*[np.linspace(-0.5, 0.5, 3)] * 2)  # exact: f is planar between
    figure, axes = panels(3, height=1.95, sharey=True)
    for ax, rho in zip(axes, (0, 0.7, 1.4), strict=True):
        value = (S[0, 0] - S[1, 1]) * x + 2 * S[0, 1] * y - 2 * rho * np.abs(y)
        rim = ax.add_patch(Circle((0, 0), 0.5, fill=False, color=INK, linewidth=0.8))
        ax.contourf(x, y, value, 14, cmap="Blues", alpha=0.8).set_clip_path(rim)
        H = fantope_admm(S, 1, rho).projection
        ax.plot(H[0, 0] - 0.5, H[0, 1], "o", color=RED, markersize=6)
        span, ticks = (-0.56, 0.56), [-0.5, 0, 0.5]
        ax.set(aspect="equal", xlim=span, ylim=span, xticks=ticks, yticks=ticks)
        ax.set(xlabel="$x$", title=f"penalty {rho}")
    axes[0].set_ylabel("$y$")
    return figure


def copies(steps: list[Split]) -> Figure:
    """Draw where ADMM's two copies are, step by step, in the plane of the disc."""
    figure, ax = panels(height=2.5, width=4.6)
    ax.add_patch(Circle((0, 0), 0.5, facecolor=PALE, edgecolor=GREY))
    ax.axhline(0, color=INK, linewidth=0.5)
    paths = {
        "$H$, in the Fantope": ([step.H for step in steps], FANTOPE, 5),
        "$L$, thresholded": ([step.L for step in steps], RED, -11),
    }
    for name, (path, colour, offset) in paths.items():
        points = [((A[0, 0] - A[1, 1]) / 2, A[0, 1]) for A in path]
        ax.plot(*np.transpose(points), "o-", color=colour, linewidth=0.8, label=name)
        for number, point in enumerate(points[:2], start=1):
            look: Look = {"textcoords": "offset points", "color": colour}
            ax.annotate(str(number), point, (min(offset, 2), offset), **look)
    ax.set(aspect="equal", xlim=(-0.05, 0.55), ylim=(-0.08, 0.54))
    ax.set(xlabel="$x$", ylabel="$y$", xticks=[0, 0.5], yticks=[0, 0.5])
    figure.legend(loc="outside right center")
    return figure


def window(S: Array, truth: Array, k: int, s: int) -> Figure:
    """Count the true and false variables kept, where the first s are the true ones."""
    penalties = np.linspace(0.02, 0.9, 45)
    supports = [fantope_admm(S, k, rho, tol=1e-6).support for rho in penalties]
    found = np.array([np.count_nonzero(support < s) for support in supports])
    sizes = np.array([len(support) for support in supports])
    figure, ax = panels(height=1.8, width=5.8)
    ax.plot(penalties, sizes - found, ".-", color=GREY, label="false variables")
    ax.plot(penalties, found, ".-", color=FANTOPE, label="true variables")
    noise = np.abs(S - truth).max()
    ax.axvline(noise, color=INK, linewidth=0.6, linestyle="--", label="largest error")
    exact = penalties[(found == s) & (sizes == s)]
    ax.axvspan(exact.min(), exact.max(), color=PALE, label="exact support")
    ax.set(xlabel="penalty", ylabel="variables kept")
    figure.legend(loc="outside right center")
    return figure
