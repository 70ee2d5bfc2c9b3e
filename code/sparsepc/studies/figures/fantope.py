"""The smallest Fantope, which is a disc, and the window of safe penalties."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from ... import fantope_admm
from ...core.linalg import Array
from .style import FANTOPE, GREY, INK, RED, panels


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


def window(S: Array, truth: Array, k: int, s: int) -> Figure:
    """Count the true and false variables kept, where the first s are the true ones."""
    penalties = np.linspace(0.02, 0.9, 45)
    supports = [fantope_admm(S, k, rho, tol=1e-6).support for rho in penalties]
    found = np.array([np.count_nonzero(support < s) for support in supports])
    sizes = np.array([len(support) for support in supports])
    figure, ax = panels(height=1.8, width=5)
    ax.plot(penalties, sizes - found, ".-", color=GREY, label="false variables")
    ax.plot(penalties, found, ".-", color=FANTOPE, label="true variables")
    noise = np.abs(S - truth).max()
    ax.axvline(noise, color=INK, linewidth=0.6, linestyle="--", label="largest error")
    ax.set(xlabel="penalty", ylabel="variables kept")
    ax.legend()
    return figure
