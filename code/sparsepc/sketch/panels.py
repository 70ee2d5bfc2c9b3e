"""What a figure shows, apart from how it is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..algorithms.power import Array
from ..core.palette import BLUE, GREEN, INK, LAND, ORANGE, PURPLE, RED

# The book's colours, for a sparse fit, a classical one, and then any others.
COLOURS = (RED, INK, BLUE, GREEN, ORANGE, PURPLE)
BLANK = LAND


@dataclass(frozen=True)
class Panel:
    """Named arrays to draw against x. Whatever cannot be drawn is NaN."""

    kind: str
    x: Array
    values: dict[str, Array]
    title: str = ""
    xlabel: str = ""
    ylabel: str = ""
    log: str = ""


def curves(
    x: ArrayLike,
    lines: Mapping[Any, ArrayLike],
    xlabel: str = "",
    ylabel: str = "",
    log: str = "",
) -> Panel:
    """Draw each named line against x, with log scales on the axes named in `log`.

    A matrix in place of a line gives a faint line for each of its columns.
    """
    if log not in ("", "x", "y", "xy"):
        raise ValueError(f'log must be "x", "y", "xy" or "", not {log!r}.')
    if not isinstance(lines, Mapping) or not lines:
        raise TypeError('Give each line a name, as in curves(x, {"error": errors}).')
    x = _numbers(x, "x", 1, positive="x" in log)
    values = {}
    for name, line in lines.items():
        y = _numbers(line, f"The line {name!r}", 1, 2, positive="y" in log)
        _check_length(y, f"The line {name!r}", len(x), "x")
        values[str(name)] = y.reshape(len(x), -1)
    return Panel("curves", x, values, "", xlabel, ylabel, log)


def weights(
    v: ArrayLike,
    title: str = "",
    truth: ArrayLike | None = None,
    ylabel: str = "weight",
) -> Panel:
    """Draw a stem for each variable, and a circle at each non-zero of the truth."""
    v = _numbers(v, "v", 1)
    truth = np.zeros(len(v)) if truth is None else _numbers(truth, "The truth", 1)
    _check_length(truth, "The truth", len(v), "v")
    values = {"stems": v, "circles": np.where(truth == 0, np.nan, truth)}
    return Panel("weights", np.arange(len(v)), values, str(title), "variable", ylabel)


def image(A: ArrayLike, title: str = "") -> Panel:
    """Draw a matrix as it is written, with red positive and blue negative."""
    A = _numbers(A, "An image", 2)
    values = {"y": np.arange(len(A)), "grid": A}
    return Panel("image", np.arange(A.shape[1]), values, str(title))


def chart(east: ArrayLike, north: ArrayLike, v: ArrayLike, title: str = "") -> Panel:
    """Map a value for each cell of a grid, as `image` does. Absent cells are grey."""
    v = _numbers(v, "v", 1)
    x, column = _gridlines(east, "east")
    y, row = _gridlines(north, "north")
    _check_length(column, "east", len(v), "v")
    _check_length(row, "north", len(v), "v")
    grid = np.full((len(y), len(x)), np.nan)
    grid[row, column] = v
    values = {"y": y, "grid": grid}
    return Panel("chart", x, values, str(title), "degrees east", "degrees north")


def _gridlines(places: ArrayLike, name: str) -> tuple[Array, Array]:
    """Return the distinct places, and which of them each cell has."""
    lines, which = np.unique(_numbers(places, name, 1), return_inverse=True)
    if not np.allclose(np.diff(lines, 2), 0, atol=1e-6 * np.ptp(lines)):
        raise ValueError(f"The values of {name} must be evenly spaced.")
    return lines, which


def _numbers(data: ArrayLike, name: str, *ndims: int, positive: bool = False) -> Array:
    array = np.array(data, dtype=float)
    if array.ndim not in ndims or not array.size:
        kinds = " or a ".join(["vector", "matrix"][ndim - 1] for ndim in ndims)
        raise ValueError(f"{name} must be a {kinds}, and has the shape {array.shape}.")
    lowest = 0 if positive else -np.inf
    return np.where((lowest < array) & (array < np.inf), array, np.nan)


def _check_length(array: Array, name: str, length: int, other: str) -> None:
    if len(array) != length:
        raise ValueError(f"{name} has length {len(array)}, but {other} has {length}.")
