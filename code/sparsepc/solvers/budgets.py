"""How sparse each vector may be, and the threshold that enforces it."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .loop import Constraint
from .settings import check_count, check_number
from .thresholds import hard_threshold, soft_threshold


@dataclass(frozen=True)
class Budget:
    """One vector's sparsity: a count of non-zeros, or else an L1 bound."""

    n_nonzero: int | None = None
    l1_bound: float = np.inf

    @property
    def threshold(self) -> Constraint:
        if self.n_nonzero is None:
            return partial(soft_threshold, c=self.l1_bound)
        return partial(hard_threshold, s=self.n_nonzero)


def check_budgets(
    n_nonzero: Any, l1_bound: Any, lengths: list[float], noun: str = "component(s)"
) -> list[Budget]:
    """Return a budget for each vector, given how long each is."""
    if (n_nonzero is None) == (l1_bound is None):
        raise ValueError("Give exactly one of n_nonzero and l1_bound.")
    hard, k = l1_bound is None, len(lengths)
    name, given = ("n_nonzero", n_nonzero) if hard else ("l1_bound", l1_bound)
    values = list(given) if np.ndim(given) else [given] * k
    if len(values) != k:
        raise ValueError(f"{name} has {len(values)} entries for {k} {noun}.")
    if hard:
        pairs = zip(values, lengths, strict=True)
        return [Budget(n_nonzero=check_count(s, name, p)) for s, p in pairs]
    # No unit vector has an L1 norm below 1.
    return [Budget(l1_bound=check_number(c, name, least=1)) for c in values]
