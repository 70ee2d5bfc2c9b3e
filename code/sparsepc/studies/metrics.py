"""Measures of accuracy, and of their Monte Carlo uncertainty."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm, t

from ..core.linalg import Array, nested_basis

Z95 = float(norm.ppf(0.975))


def angle(estimate: Array, truth: Array) -> float:
    """Return the angle in degrees between two unit vectors, up to sign."""
    return float(np.degrees(np.arccos(np.minimum(abs(estimate @ truth), 1))))


def subspace_distance(estimate: Array, truth: Array) -> float:
    """Return the root mean squared sine of the angles between two row spaces."""
    overlap = ((nested_basis(estimate) @ truth.T) ** 2).sum() / len(truth)
    return float(np.sqrt(max(1 - overlap, 0)))


def support_scores(chosen: Iterable[int], truth: Iterable[int]) -> dict[str, Any]:
    """Score a support; the precision of an empty one is undefined."""
    chosen, truth = set(chosen), set(truth)
    hits = len(chosen & truth)
    return {
        "size": len(chosen),
        "precision": hits / len(chosen) if chosen else np.nan,
        "recall": hits / len(truth),
        "exact": int(chosen == truth),
    }


def vector_scores(estimate: Array, truth: Array) -> dict[str, Any]:
    support = support_scores(np.flatnonzero(estimate), np.flatnonzero(truth))
    return {"angle": angle(estimate, truth), **support}


def recovers(chosen: Iterable[int], truth: Iterable[int]) -> int:
    return int(set(chosen) == set(truth))


def wilson(rate: Any, count: Any) -> tuple[Any, Any]:
    """Return the 95% Wilson interval for a proportion."""
    pull = Z95**2 / count
    centre = (rate + pull / 2) / (1 + pull)
    half = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return centre - half, centre + half


def summarise(
    table: pd.DataFrame, by: Any, value: str, rate: bool = False
) -> pd.DataFrame:
    """Return means with 95% intervals: Wilson's for a rate, Student's otherwise."""
    result = table.groupby(by)[value].agg(["mean", "sem", "count"])
    if rate:
        low, high = wilson(result["mean"], result["count"])
    else:
        half = t.ppf(0.975, result["count"] - 1) * result["sem"]
        low, high = result["mean"] - half, result["mean"] + half
    return result.assign(low=low, high=high)


def where(table: pd.DataFrame, /, **conditions: Any) -> pd.DataFrame:
    """Return the rows with these values (a list allows any of several)."""
    for column, wanted in conditions.items():
        table = table[table[column].isin(np.atleast_1d(wanted))]
    if table.empty:
        raise LookupError(f"No row of the table has {conditions}.")
    return table


def mean(table: pd.DataFrame, column: str, /, **conditions: Any) -> float:
    return float(where(table, **conditions)[column].mean())
