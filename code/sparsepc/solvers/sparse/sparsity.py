"""How sparse each vector may be, and the threshold that enforces it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...algorithms.power import Edit
from ...core.messages import InputError
from ...core.settings import check_count, check_number
from .thresholds import keep_largest, shrink


@dataclass(frozen=True)
class Sparsity:
    """One vector's sparsity: a count of non-zeros, or else an L1 bound."""

    n_nonzero: int | None = None
    l1_bound: float = np.inf

    @property
    def threshold(self) -> Edit:
        if self.n_nonzero is None:
            return partial(shrink, c=self.l1_bound)
        return partial(keep_largest, s=self.n_nonzero)

    def likely_counts(self, p: int) -> list[int]:
        """Return the counts to search. A bound c allows c^2 equal weights, or more."""
        if self.n_nonzero is not None:
            return [self.n_nonzero]
        fewest = int(np.ceil(min(self.l1_bound, p) ** 2))
        return sorted({min(fewest, p), min(2 * fewest, p)})


def check_sparsities(
    n_nonzero: Any, l1_bound: Any, lengths: Sequence[float], noun: str = "component(s)"
) -> list[Sparsity]:
    """Return the sparsity of each vector, given how long each is."""
    if (n_nonzero is None) == (l1_bound is None):
        raise ValueError("Give exactly one of n_nonzero and l1_bound.")
    if l1_bound is None:
        return [Sparsity(s) for s in check_counts(n_nonzero, lengths, noun)]
    bounds = _one_each(l1_bound, "l1_bound", len(lengths), noun)
    # No unit vector has an L1 norm below 1.
    return [Sparsity(l1_bound=check_number(c, "l1_bound", least=1)) for c in bounds]


def check_counts(
    n_nonzero: Any, lengths: Sequence[float], noun: str = "component(s)"
) -> list[int]:
    """Return the count of non-zeros of each vector, given how long each is."""
    counts = _one_each(n_nonzero, "n_nonzero", len(lengths), noun)
    pairs = zip(counts, lengths, strict=True)
    return [check_count(s, "n_nonzero", p) for s, p in pairs]


def _one_each(given: Any, name: str, k: int, noun: str) -> list[Any]:
    values = list(given) if np.ndim(given) else [given] * k
    if len(values) != k:
        message = f"{name} has {len(values)} entries for {k} {noun}."
        raise InputError(message, "wrong_length", name=name, length=len(values), k=k)
    return values
