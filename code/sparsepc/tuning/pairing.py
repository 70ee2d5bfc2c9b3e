"""Whether the rows of two tables are better paired as they are than at random."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..core.linalg import Indices
from ..core.parallel import Workers
from ..sample.layers import layers_of, permutation_p_value
from ..sample.ranks import less_means
from ..solvers.pls.tables import Tables, side_by_side
from .pairs import ROUGH, ROUGH_STARTS, TwoCounts

TESTED = 1, 4, 16, 64, np.inf  # the counts over which the test of a tuned pair searches


def pairing_p_value(
    tables: Tables,
    counts: TwoCounts | None,
    groups: Indices | None,
    n_draws: int,
    rng: np.random.Generator,
    workers: Workers,
) -> float:
    """Rank the true pairing among random ones; with no counts, search over them too."""
    p, q = tables.widths
    tried = [counts] if counts else sorted({(min(s, p), min(s, q)) for s in TESTED})
    both = np.hstack([tables.A, tables.B])
    layers = layers_of(both, np.zeros(len(both), np.intp), groups)
    p_values = []
    for layer in layers:
        centred = np.nan_to_num(less_means(layer.table, layer.strata))
        orders = [np.arange(len(centred)), *layer.orders(n_draws, rng).T]
        job = partial(_values, tables=side_by_side(centred, p), counts=tried)
        values = workers.map(job, orders, len(orders), "shuffles")
        p_values.append(permutation_p_value(np.array(values)))
    return min(len(layers) * min(p_values), 1.0)  # Bonferroni's rule


def _values(order: Indices, tables: Tables, counts: list[Any]) -> list[float]:
    pairs = replace(tables, B=tables.B[order]).pairs(counts, ROUGH_STARTS, ROUGH)
    return [pair.value if pair else 0 for pair in pairs]
