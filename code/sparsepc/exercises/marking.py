"""Runs a reader's function, which may never end, and reports the first fault."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import norm

from ..algorithms.power import Array

Answer = Callable[..., Any]
MOST_LINES = 500_000  # over ten times what any of the book's solutions runs


class Fault(BaseException):
    """What is wrong with an answer. The answer's own `except Exception` lets it by."""


class Attempt(NamedTuple):
    """What a function returned, and how many lines of Python that took."""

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

    def count(*_: Any) -> Callable:
        nonlocal lines
        lines += 1
        require(lines <= MOST_LINES, endless)
        return count

    copies = deepcopy(inputs)
    debugger = sys.gettrace()
    try:
        with np.errstate(all="ignore"):
            sys.settrace(count)
            result = answer(*copies)
    finally:
        sys.settrace(debugger)
    return Attempt(_as_array(result, shape), lines)


def _as_array(result: Any, shape: tuple) -> Array:
    require(result is not None, "The function returns nothing.")
    kind = type(result).__name__
    require(isinstance(result, np.ndarray | list), f"Return one array, not a {kind}.")
    result = np.asarray(result)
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


def sine(v: Array, w: Array) -> float:
    """Return the sine of the angle between two unit vectors."""
    return float(norm(v - (v @ w) * w))
