"""How far each heuristic falls below the proved optimum on real tables."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ... import optimal_component, power_method, sparse_power_method
from ...core.covariance import strongest_links
from ...core.linalg import Array
from ...core.operator import Operator
from ...core.ties import largest
from ...solvers.sparse.search import best_on
from ..runner import Rows, Study
from .rivals import dictionary, fantope, soft
from .tables import real_table

LOOSER, BISECTIONS = 0.8, 8


def just_enough(fit: Callable[[float], Array], sparse: float, s: int) -> Array:
    """Lower a penalty from `sparse` to about the last one with s non-zeros or more."""
    while np.count_nonzero(v := fit(dense := LOOSER * sparse)) < s:
        sparse = dense
    for _ in range(BISECTIONS):
        if np.count_nonzero(v) == s:
            break
        if np.count_nonzero(trial := fit(middle := (sparse + dense) / 2)) < s:
            sparse = middle
        else:
            dense, v = middle, trial
    return v


def scored(X: Array, s: int, fits: dict[str, Array]) -> Rows:
    """Credit each fit with the best component on its s heaviest variables."""
    best = optimal_component(X.T @ X, s)
    for method, v in fits.items():
        shortfall = max(1 - best_on(X, largest(v, s)).value / best.value, 0)
        facts = {"p": X.shape[1], "optimal": int(best.optimal), "nodes": best.n_nodes}
        yield {"method": method, "shortfall": round(shortfall, 8), **facts}


def searches(X: Array, s: int) -> dict[str, Array]:
    dense = power_method(X).components[0]
    return {
        "PCA, cut": dense,
        "one start": sparse_power_method(X, n_nonzero=s, start=dense).components[0],
        "our search": sparse_power_method(X, n_nonzero=s).components[0],
    }


def heuristics(rng: np.random.Generator, table: str, s: int) -> Rows:
    X = real_table(table)
    if s >= X.shape[1]:
        return
    link, longest = strongest_links(Operator(X)).max(), np.linalg.norm(X, axis=0).max()
    penalised = {
        "soft threshold": just_enough(lambda x: soft(X, 1 / x), 1, s),
        "Fantope": just_enough(partial(fantope, X), link / len(X), s),
        "scikit-learn": just_enough(partial(dictionary, X), longest, s),
    }
    yield from scored(X, s, searches(X, s) | penalised)


def gene_search(rng: np.random.Generator, table: str, s: int) -> Rows:
    X = real_table(table, rng)
    yield from scored(X, s, searches(X, s))


SIZES = [5, 10, 20]
SMALL = ["Pitprops", "Personality, scaled", "Pacific"]
GENES = ["Tissues, scaled", *(f"NCI60, {p}, scaled" for p in (500, 2000, 4000))]
HEURISTICS = Study(
    "shortfalls",
    heuristics,
    # All 6,830 genes, scaled, would pass the Fantope solver's limit.
    {"table": [*SMALL, "NCI60", "NCI60, 2000, scaled", "Tissues, scaled"], "s": SIZES},
    1,
    probe={"table": [*SMALL, "NCI60, 600, scaled"], "s": [5]},
)
GENE_SEARCH = Study(
    "gene-search",
    gene_search,
    {"table": [*GENES, "NCI60, scaled"], "s": SIZES},
    10,
    seed=2,  # seed 1 was seen before the shortlist's length was settled
    probe={"table": GENES[:3], "s": [5, 10]},
)
