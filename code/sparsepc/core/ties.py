"""The rules for signs and ties, which keep round-off from deciding an answer."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from .linalg import Array, Indices

IMPROVEMENT = 1 + 1e-10  # the least ratio of two values that counts as a gain

T = TypeVar("T")


def magnitudes(values: Array) -> Array:
    """Return relative sizes, rounded so that round-off cannot break a tie."""
    sizes = np.abs(values)
    return (sizes / (sizes.max() or 1.0)).round(11)


def largest(values: Array, count: int) -> Indices:
    """Return the indices of the largest magnitudes; a tie goes to the first."""
    sizes = np.abs(values)
    least = np.partition(sizes, -count)[-count] - 1e-11 * sizes.max()
    chosen = np.flatnonzero(sizes >= least)
    if len(chosen) > count:
        order = np.argsort(-magnitudes(sizes[chosen]), kind="stable")
        chosen = np.sort(chosen[order[:count]])
    return chosen


def fix_signs(components: Array) -> Array:
    """Make each row's largest entry positive; within 1e-6, the first is largest."""
    sizes = np.abs(components)
    leaders = (sizes >= (1 - 1e-6) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    signs = np.sign(components[np.arange(len(components)), leaders])
    return components * signs[:, None] + 0.0  # adding zero clears negative zeros


def first_best(candidates: Iterable[T], value: Callable[[T], float]) -> T:
    """Return the best candidate; a lead within round-off goes to the earlier one."""
    best, *others = candidates
    for other in others:
        if value(other) > value(best) * IMPROVEMENT:
            best = other
    return best
