"""A joint fit of one table, with the evidence for and against it."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from .agreement import agreement, dealt_units
from .estimators.joint import JointSparsePCA
from .estimators.power import PowerPCA, SparsePowerPCA
from .refits import held_out_evidence, joint_stability
from .sample.centring import standardised
from .sample.chance import FIRST_TRIED, against_chance, count_leading
from .sample.pooling import RowSample
from .sample.reading import check_usable, read_rows
from .sample.scores import scores_about
from .solvers.linalg import Array
from .solvers.settings import check_count, check_settings

FEWEST_ROWS, MOST_COMPONENTS, QUICK_WORK = 10, 8, 5e8
CONFIRMING, ALONE = 3, 5  # the z that seconds the shuffles, or that overrules them


@dataclass(frozen=True, eq=False)
class Examination:
    """What `examine` found. With tasks, all of it concerns variation within them.

    Attributes
    ----------
    sparse : JointSparsePCA
        The fit. Its own methods know nothing of tasks, so take `scores` from here.
    classical : PowerPCA
        As many classical components.
    scores : ndarray of shape (n, k)
        Each row's sparse scores; NaN if it lacks all of a component's variables.
    correlations : DataFrame of shape (p, k)
        Each variable's correlation with each score, in the rows that have it.
    spectrum : DataFrame
        The leading classical components' `share` of variance, and the 95th percentile
        of that share once each column is shuffled, as `chance`.
    n_above_chance : int
        How many of those come before the first that chance matches.
    held_out : DataFrame
        By `method` and `fold`, the `projected` and `predicted` shares of held-out
        variance: "sparse", "classical", and "random" supports of the same sizes,
        each with the weights that add most variance to the earlier ones'.
    z : float
        How far held-out rows correlate as the sparse scores predict, in standard
        errors from what independent columns would give.
    verdict : str
        "found" if z passes 3, or 5 when no component is above chance. It is
        "nothing" if none is and z is under 3, and otherwise "unconfirmed".
    stability : DataFrame of shape (p, k)
        The share of 50 random halves in which each component uses each variable.
    resampled : str
        What the folds and halves divide: "tasks" if there are at least 8, else "rows".
    best : SparsePowerPCA
        The best single component as short as the first, with `value_` and `bound_`.
    first_variance : float
        The first sparse component's variance, to set beside those.
    agreement : DataFrame or None
        With tasks, the table of `MetaSparsePCA.task_report`, on this fit's variables.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import examine
    >>> found = examine(load_wine().data, 1, 4)
    >>> round(found.first_variance / float(found.best.bound_[0]), 3)
    1.0
    """

    sparse: JointSparsePCA
    classical: PowerPCA
    scores: Array
    correlations: pd.DataFrame
    spectrum: pd.DataFrame
    n_above_chance: int
    held_out: pd.DataFrame
    z: float
    verdict: str
    stability: pd.DataFrame
    resampled: str
    best: SparsePowerPCA
    first_variance: float
    agreement: pd.DataFrame | None


def z_needed(n_above_chance: int) -> int:
    return CONFIRMING if n_above_chance else ALONE


def verdict_of(n_above_chance: int, z: float) -> str:
    if z > z_needed(n_above_chance):
        return "found"
    return "unconfirmed" if n_above_chance or z > CONFIRMING else "nothing"


def _scores_and_correlations(sample: RowSample, V: Array) -> tuple[Array, Array]:
    """Use the rows themselves, since pairwise covariances can overstate a link."""
    about = sample.table, sample.tasks, sample.task_means, sample.task_spreads
    T, X = scores_about(*about, V), standardised(*about).dense()
    seen = 1.0 - np.isnan(sample.table)
    squares = seen.T @ T**2 - (seen.T @ T) ** 2 / seen.sum(axis=0)[:, None]
    norms = np.sqrt((X**2).sum(axis=0)[:, None] * squares.clip(0))
    return np.where(seen @ V.T**2 > 0, T, np.nan), X.T @ T / norms.clip(1e-300)


def examine(
    X: Any,
    n_components: int | str = "auto",
    n_nonzero: int | Sequence[int] | str = "auto",
    *,
    tasks: Any = None,
    scale: bool | str = True,
    max_work: float = QUICK_WORK,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Examination:
    """Fit `JointSparsePCA`, and test the fit against chance, new rows and the optimum.

    Gaps are treated as under `missing="pairwise"`. The counts are chosen once, on all
    the rows; each fold and half is then fitted afresh, from three starts.

    Parameters
    ----------
    X : array or DataFrame of shape (n, p)
        The table, with at least ten rows.
    n_components : int or "auto", default "auto"
        "auto" takes those that are stronger than chance, but at least 1 and at most 8.
        Given a list of counts, it takes as many as there are counts.
    n_nonzero : int or sequence of int or "auto", default "auto"
        As for `JointSparsePCA`.
    tasks : array or Series of length n, optional
        Each row's task. Each task is centred on its own mean, and they are pooled.
    scale : bool or "task", default True
        Whether to standardise the columns; "task" does so within each task.
    max_work : float, default 5e8
        The budget of the proof, in the units of `optimal_component`.
    random_state : int or None, default 0
        Seeds everything that is drawn.
    n_jobs : int, optional
        The cores to use; -1 uses all.
    verbose : bool, default False
        Whether to show progress.

    Returns
    -------
    found : Examination
        The fits and the evidence.

    References
    ----------
    Horn (1965) and Meinshausen and Bühlmann (2010); see `parallel_analysis` and
    `stability_selection`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import examine
    >>> found = examine(load_wine(as_frame=True).data, n_nonzero=4)
    >>> found.n_above_chance, found.verdict
    (3, 'found')
    """

    def stage(name: str) -> None:
        if verbose:
            print(name, file=sys.stderr, flush=True)

    shared: Any = {"missing": "pairwise", "random_state": random_state}
    shared |= {"scale": scale == "task" or scale}
    work: Any = {"n_jobs": n_jobs, "verbose": verbose}
    check_settings(shared | work | {"max_work": max_work})
    if n_components == "auto" and np.ndim(n_nonzero):
        n_components = np.size(n_nonzero)
    k = 1 if n_components == "auto" else check_count(n_components, "n_components")
    sparse = JointSparsePCA(k, n_nonzero, **shared, **work)
    if issparse(X):
        raise TypeError("X cannot be a sparse matrix: pass X.toarray().")
    sample = read_rows(X, "pairwise", tasks, scale=scale)
    n, p = sample.table.shape
    check_count(n, "The number of rows", least=FEWEST_ROWS)
    sparse._check_settings(p)
    check_usable(sample, np.arange(p))
    rng, data = np.random.default_rng(random_state), sample.covariance
    units = None if tasks is None else dealt_units(sample)

    stage("Comparing the components with those of shuffled columns")
    own, chance = against_chance(sample, rng, min(max(FIRST_TRIED, k), p, n - 1))
    spectrum = pd.DataFrame({"share": own, "chance": chance}, range(1, len(own) + 1))
    count = count_leading(own, chance)
    if n_components == "auto":
        sparse.n_components = k = min(max(count, 1), MOST_COMPONENTS)
    stage(f"Fitting {k} sparse component(s)")
    V = sparse._fit(X, sample).components_
    sizes = np.broadcast_to(sparse.n_nonzero_, k).tolist()
    stage("Refitting on parts of the table")
    held_out, z = held_out_evidence(sample, sparse, sizes, rng)
    stability = joint_stability(sample, sparse, sizes, rng)
    stage("Searching for a better first component")
    best = SparsePowerPCA(1, sizes[0], certify=True, max_work=max_work, **shared)
    best._fit(X, sample)
    report = None
    if units is not None:
        stage("Comparing the tasks")
        report = agreement(sample, units, (V**2).sum(axis=0), k, rng)
    scores, correlations = _scores_and_correlations(sample, V)
    return Examination(
        sparse=sparse,
        classical=PowerPCA(k, **shared)._fit(X, sample),
        scores=scores,
        correlations=pd.DataFrame(correlations, *sparse.loadings_.axes),
        spectrum=spectrum / data.variances.sum(),
        n_above_chance=count,
        held_out=held_out,
        z=z,
        verdict=verdict_of(count, z),
        stability=pd.DataFrame(stability.T, *sparse.loadings_.axes),
        resampled=sample.resampled,
        best=best,
        first_variance=float(data.covariance_times(V[:1])[0] @ V[0]),
        agreement=report,
    )
