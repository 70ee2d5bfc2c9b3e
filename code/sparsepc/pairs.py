"""One pair of weights for two tables: its counts, and whether it beats chance."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.linalg import norm
from scipy.sparse import csc_array

from .counts import CountSearch
from .parallel import run_jobs
from .sample.layers import layers_of, permutation_p_value
from .sample.pooling import RowSample
from .sample.ranks import less_means
from .solvers.budgets import Budget
from .solvers.covariance import Covariance
from .solvers.linalg import Array, Indices
from .solvers.operator import Operator
from .solvers.sparse_pls import PairResult, best_pair, pair_starts
from .tuning import validator

ROUGH = 1e-3, 20  # a tolerance and a cap on steps that are enough to compare counts
ROUGH_STARTS = 4
TESTED = 1, 4, 16, 64, np.inf  # the counts over which the test of a tuned pair searches


@dataclass
class Tables:
    """Two centred tables with the same rows."""

    A: Array
    B: Array

    def normalised(self) -> list[Array]:
        return [table / (norm(table) or 1) for table in (self.A, self.B)]

    def pairs(
        self, counts: Iterable[Any], n_starts: int, tol: float, max_iter: int
    ) -> Iterator[PairResult | None]:
        """Yield the best pair at each two counts; None if nothing links the tables."""
        (n, p), q = self.A.shape, self.B.shape[1]
        A, B = self.normalised()
        # Wide tables are far smaller than A'B, which is then left as a product.
        wide = p * q > max(2 * n * (p + q), 10_000)
        C = Operator(csc_array((p, q)), (-A.T, B)) if wide else Operator(A.T @ B)
        starts = pair_starts(C, n_starts, 0) if C.variances.sum() > 1e-28 else []
        for two in counts:
            budgets = [Budget(int(s)) for s in np.minimum(two, (p, q))]
            yield best_pair(C, starts, budgets, tol, max_iter) if starts else None

    def deflated(self, u: Array, v: Array) -> "Tables":
        """Take from each table its score, until it has no covariance with the other.

        With C = A'B, that leaves C - Cvu'C / u'Cv. It removes a single shared factor
        whole, however few of its variables the pair used.
        """
        a, b, left = self.A @ u, self.B @ v, []
        for table, own, other in ((self.A, a, b), (self.B, b, a)):
            rest = table - np.outer(own, other @ table / (a @ b or 1))
            left.append(rest * (norm(rest, axis=0) > 1e-10 * norm(table, axis=0)))
        return Tables(*left)

    def rotations(self, U: Array, V: Array) -> tuple[Array, Array]:
        """Return what gives, from these tables, each pair's scores after deflation."""
        U, V = U.copy(), V.copy()
        for j in range(len(U) - 1):
            K = (self.A @ U[j:].T).T @ (self.B @ V[j:].T)
            U[j + 1 :] -= np.outer(K[1:, 0] / K[0, 0], U[j])
            V[j + 1 :] -= np.outer(K[0, 1:] / K[0, 0], V[j])
        return U, V

    def correlations(self, U: Array, V: Array) -> Array:
        """Return the correlation about zero of each pair's scores; 0 if undefined."""
        a, b = self.A @ U.T, self.B @ V.T
        lengths = norm(a, axis=0) * norm(b, axis=0)
        return np.asarray((a * b).sum(axis=0) / np.where(lengths > 0, lengths, 1))


def _path(
    train: RowSample, sizes: list[int], fixed: tuple[Any, ...], p: int
) -> Iterator[Array]:
    """Yield each pair's weights as two rows over the columns of both tables."""
    tables = Tables(*np.hsplit(train.X.dense(), [p]))
    counts = ([count or s for count in fixed] for s in sizes)
    for pair in tables.pairs(counts, ROUGH_STARTS, *ROUGH):
        V = np.zeros((2, train.X.shape[1]))
        if pair:
            V[0, :p] = pair.x_weights
            V[1, p:] = pair.y_weights
        yield V


def _link(fitted: Covariance, judged: Covariance, V: Array) -> list[float]:
    """Return the covariance and the correlation of a pair's held-out scores."""
    between = judged.covariance_times(V) @ V.T
    lengths = np.sqrt(between.diagonal().clip(0).prod())
    return [between[0, 1], between[0, 1] / (lengths or 1)]


def tuned_counts(tables: Tables, groups: Any, model: Any) -> tuple[Any, Any]:
    """Choose one count for both tables, then each in turn; say what kind each is."""
    sample = RowSample(np.hstack(tables.normalised()), groups=groups)
    widths = tables.A.shape[1], tables.B.shape[1]
    judge = validator(sample, model, _link)

    def search(width: int, *fixed: int | None) -> CountSearch:
        path = partial(_path, fixed=fixed, p=widths[0])
        return CountSearch(judge, path, width, model.rule)

    def choice(counts: CountSearch) -> tuple[int, str]:
        if peak := counts.peak():
            return peak, "peak"
        return counts.keeping(model.keep)[0], "summary" if counts.p > 1 else "given"

    s, first = choice(search(widths[0], None, search(max(widths), None, None).best()))
    t, second = choice(search(widths[1], s, None))
    return (s, t), (first, second)


def _values(order: Indices, tables: Tables, counts: list[Any]) -> list[float]:
    pairs = replace(tables, B=tables.B[order]).pairs(counts, ROUGH_STARTS, *ROUGH)
    return [pair.value if pair else 0 for pair in pairs]


def p_value(
    tables: Tables, counts: Any, groups: Any, n_draws: int, model: Any
) -> float:
    """Rank the true pairing among random ones; with no counts, search over them too."""
    widths = tables.A.shape[1], tables.B.shape[1]
    tried = [counts] if counts else sorted({(*np.minimum(s, widths),) for s in TESTED})
    both = np.hstack([tables.A, tables.B])
    layers = layers_of(both, np.zeros(len(both), np.intp), groups)
    rng = np.random.default_rng(model.random_state)
    bar = {"total": n_draws + 1, "disable": not model.verbose}
    p_values = []
    for layer in layers:
        centred = np.nan_to_num(less_means(layer.table, layer.strata))
        pair = Tables(*np.hsplit(centred, [widths[0]]))
        orders = [np.arange(len(centred)), *layer.orders(n_draws, rng).T]
        job = partial(_values, tables=pair, counts=tried)
        values = np.array(run_jobs(job, orders, model.n_jobs, **bar))
        p_values.append(permutation_p_value(values))
    return min(len(layers) * min(p_values), 1.0)
