"""Pairs of weights for two tables, one after another, and the counts of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.covariance import Covariance
from ..core.linalg import Array, Indices
from ..core.messages import InputError
from ..sample.pooling import RowSample
from ..solvers.pls.result import PairResult
from ..solvers.pls.solve import reported
from ..solvers.pls.tables import Tables, side_by_side
from ..solvers.power.run import Stopping
from .counts import CountSearch
from .folds import Folds

ROUGH = Stopping(1e-3, 20)  # enough to compare counts
ROUGH_STARTS = 4
GIVEN = "given", "given"

TwoCounts = tuple[int, int]


class Pair(NamedTuple):
    """Weights, with a count for each table and a word for where each came from."""

    weights: PairResult
    counts: TwoCounts
    kinds: tuple[str, str]


@dataclass(frozen=True)
class PairSettings:
    """Each pair's counts, or None if they are to be tuned; and how to tune and fit."""

    counts: Sequence[TwoCounts | None]
    folds: Folds
    rule: str
    keep: float
    n_starts: int
    stopping: Stopping


def pairs_in_turn(
    tables: Tables, groups: Indices | None, settings: PairSettings
) -> list[Pair]:
    """Fit each pair to what the earlier ones leave."""
    pairs = []
    for j, counts in enumerate(settings.counts):
        kinds = GIVEN
        if counts is None:
            counts, kinds = tuned_counts(tables, groups, settings)
        found = next(tables.pairs([counts], settings.n_starts, settings.stopping))
        if found is None:
            message = f"X and Y have no covariance left after {j} pair(s)."
            raise InputError(message, "no_covariance_left", pairs=j)
        pairs.append(Pair(reported(found, settings.stopping.tol), counts, kinds))
        tables = tables.deflated(found.x_weights, found.y_weights)
    return pairs


def tuned_counts(
    tables: Tables, groups: Indices | None, settings: PairSettings
) -> tuple[TwoCounts, tuple[str, str]]:
    """Choose one count for both tables, then each in turn; say what kind each is."""
    p, q = tables.widths
    sample = RowSample(np.hstack(tables.normalised()), groups=groups)
    judge = settings.folds.judge(sample, _link)

    def search(most: int, for_x: int | None, for_y: int | None) -> CountSearch:
        path = partial(_path, for_x=for_x, for_y=for_y, p=p)
        return CountSearch(judge.scores, path, most, settings.rule)

    common = search(max(p, q), None, None).best()
    s, x_kind = _choice(search(p, None, common), settings.keep)
    t, y_kind = _choice(search(q, s, None), settings.keep)
    return (s, t), (x_kind, y_kind)


def _choice(search: CountSearch, keep: float) -> tuple[int, str]:
    if peak := search.peak():
        return peak, "peak"
    kind = "summary" if search.p > 1 else "given"
    return search.keeping(keep)[0], kind


def _path(
    train: RowSample,
    sizes: Sequence[int],
    for_x: int | None,
    for_y: int | None,
    p: int,
) -> Iterator[Array]:
    """Yield each pair's weights as two rows; a count that is None takes each size."""
    tables = side_by_side(train.X.dense(), p)
    counts = ((for_x or s, for_y or s) for s in sizes)
    for pair in tables.pairs(counts, ROUGH_STARTS, ROUGH):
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
