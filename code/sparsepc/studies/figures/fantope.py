"""The smallest Fantope, which is a disc; ADMM on it; and the safe penalties."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from ... import fantope_admm
from ...algorithms.fantope import Split
from ...core.linalg import Array
from .style import FANTOPE, GREY, INK, PALE, RED, Look, panels


def disc() -> Figure:
    S = np.array([[2.0, 1], [1, 1]])
    a, b = np.meshgrid(*[np.linspace(-0.5, 0.5, 3)] * 2)  # exact: f is planar between
    figure, axes = panels(3, height=1.95, sharey=True)
    for ax, rho in zip(axes, (0, 0.7, 1.4), strict=True):
        value = (S[0, 0] - S[1, 1]) * a + 2 * S[0, 1] * b - 2 * rho * np.abs(b)
        rim = ax.add_patch(Circle((0, 0), 0.5, fill=False, color=INK, linewidth=0.8))
        ax.contourf(a, b, value, 14, cmap="Blues", alpha=0.8).set_clip_path(rim)
        H = fantope_admm(S, 1, rho).projection
        ax.plot(H[0, 0] - 0.5, H[0, 1], "o", color=RED, markersize=6)
        span, ticks = (-0.56, 0.56), [-0.5, 0, 0.5]
        ax.set(aspect="equal", xlim=span, ylim=span, xticks=ticks, yticks=ticks)
        ax.set(xlabel="$a$", title=f"penalty {rho}")
    axes[0].set_ylabel("$b$")
    return figure


def copies(steps: list[Split]) -> Figure:
    """Draw where ADMM's two copies are, step by step, in the plane of the disc."""
    figure, ax = panels(height=2.3, width=4.2)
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
    ax.set(aspect="equal", xlim=(-0.1, 0.6), ylim=(-0.1, 0.56))
    ax.set(xlabel="$a$", ylabel="$b$", xticks=[0, 0.5], yticks=[0, 0.5])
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
