"""Runs a reader's function, which may never end, and reports the first fault."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from copy import deepcopy
from textwrap import fill
from types import FrameType
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import norm

from ..algorithms.power import Array

Answer = Callable[..., Any]
MOST_LINES = 250_000  # over ten times what any of the book's solutions runs
MOST_PRINTED = 8  # lines from each problem, so that the verdict is not buried
LIBRARIES = {"numpy", *sys.stdlib_module_names}

RESIDUAL = (
    "Go on until the sine between iterates is below 1e-10, and find it as the length "
    "of the part of one that is orthogonal to the other. A rule built on the cosine, "
    "even sqrt(1 - cos**2), is blind below about 1e-8."
)


class Fault(BaseException):
    """What is wrong with an answer. The answer's own `except Exception` lets it by."""


class Attempt(NamedTuple):
    """What a function returned, and how many of its own lines that took."""

    result: Array
    lines: int


def require(holds: Any, fault: str) -> None:
    if not holds:
        raise Fault(fault)


@contextmanager
def verdict(praise: str) -> Iterator[None]:
    """Print the first fault that the block meets, or else the praise."""
    try:
        yield
    except Fault as fault:
        print(fill(f"Not yet. {fault}", 80))
    else:
        print(fill(f"Right. {praise}", 80))


def attempt(answer: Answer, *inputs: Any, shape: tuple, endless: str) -> Attempt:
    """Call an answer on copies of the inputs. If it does not end, say `endless`.

    Counting lines, and not seconds, gives every machine the same verdict.
    """
    lines = 0

    def count(frame: FrameType, *_: Any) -> Callable | None:
        nonlocal lines
        if frame.f_globals.get("__name__", "").partition(".")[0] in LIBRARIES:
            return None
        lines += 1
        require(lines <= MOST_LINES, endless)
        return count

    copies = deepcopy(inputs)
    debugger = sys.gettrace()
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            sys.settrace(count)
            result = answer(*copies)
    finally:
        sys.settrace(debugger)
        _print_head(printed.getvalue().splitlines())
    return Attempt(_as_array(result, shape), lines)


def _print_head(lines: list[str]) -> None:
    for line in lines[:MOST_PRINTED]:
        print(line[:200])
    if len(lines) > MOST_PRINTED:
        print(f"[and {len(lines) - MOST_PRINTED} more lines]")


def _as_array(result: Any, shape: tuple) -> Array:
    require(result is not None, "The function returns nothing.")
    kind = type(result).__name__
    require(isinstance(result, np.ndarray | list), f"Return one array, not a {kind}.")
    result = np.real_if_close(result)
    require(result.shape == shape, f"Return the shape {shape}, and not {result.shape}.")
    require(
        np.isfinite(result).all(),
        "The result holds NaN or infinity. Look for a division by zero, or for numbers "
        "that grow at every step.",
    )
    return result


def require_unit(v: Array) -> None:
    fault = f"The result has length {norm(v):.9g}, and should have length 1."
    require(abs(norm(v) - 1) < 1e-8, fault)


def require_signs(v: Array, w: Array) -> None:
    """Name the fault of a v that has the magnitudes of w, and other signs."""
    lost = sine(abs(v), abs(w)) < 1e-6 < sine(v, w)
    require(not lost, "The weights have the right sizes, but have lost their signs.")


def sine(v: Array, w: Array) -> float:
    """Return the sine of the angle between two unit vectors."""
    return float(norm(v - (v @ w) * w))
