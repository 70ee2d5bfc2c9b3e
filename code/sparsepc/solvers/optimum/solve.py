"""The best sparse component, with a proof."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.covariance import (
    Covariance,
    MatrixCovariance,
    checked_covariance,
    square_root,
)
from ...core.linalg import COARSE, Array
from ...core.messages import ONE_SCALE, ConvergenceWarning, warn
from ...core.operator import Operator
from ...core.parallel import progress_bar
from ...core.settings import check_count, check_number, check_switch
from ...core.ties import fix_signs
from ..power.result import Components
from ..power.run import Run, Stopping, run_loop
from ..sparse.component import Search, in_turn, next_component, search_of
from ..sparse.sparsity import Sparsity
from ..sparse.starts import N_STARTS, is_shortlisted, starts_for_all
from .proof import MAX_WORK, Contest, Proof, improve, prove
from .result import Optimum

FEW = 5  # variables
SHORT_WORK = 2e8  # about a second at most


def optimal_component(
    S: Any, n_nonzero: int, *, max_work: float = MAX_WORK, verbose: bool = False
) -> Optimum:
    """Find the unit vector v with few non-zeros that maximises `v'Sv`, and prove it.

    The sparse power method proposes an answer, and branch and bound either rules out
    every other support or finds a better one. The problem is NP-hard, so the work may
    run out. The result is then the best found, with a valid upper bound and a
    `ConvergenceWarning`. For a table of rows, or for several components, use
    `SparsePowerPCA(certify=True)`.

    Parameters
    ----------
    S : array or DataFrame of shape (p, p)
        A covariance or correlation matrix. It may have negative eigenvalues, as one
        from observed pairs can, but no negative variance.
    n_nonzero : int
        The most non-zero loadings.
    max_work : float, default 4e9
        The budget of work. A node with f free variables costs about f^2 + 40,000, or
        more if its covariances must be computed from rows. Half goes to the proof
        and, if that fails, the rest to lowering the bound. The default lasts some tens
        of seconds, but the answer does not depend on the machine's speed.
    verbose : bool, default False
        Whether to show the work done, and the gap between the value and the bound.

    Returns
    -------
    result : Optimum
        The component, its variance, and the bound.

    References
    ----------
    Berk and Bertsimas (2019), "Certifiably optimal sparse principal component
    analysis", for branch and bound on this problem. The bound here is another, which
    the book's chapter "Proving a component best" derives.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import optimal_component
    >>> S = load_wine(as_frame=True).data.corr()
    >>> best = optimal_component(S, 3)
    >>> S.columns[best.support].tolist()
    ['total_phenols', 'flavanoids', 'od280/od315_of_diluted_wines']
    >>> round(best.value, 3), best.optimal
    (2.57, True)
    """
    check_number(max_work, "max_work")
    check_switch(verbose, "verbose")
    data = checked_covariance(S)
    s = check_count(n_nonzero, "n_nonzero", len(data.S))
    if data.variances.min() < 0:
        raise ValueError("The diagonal of S has a negative variance.")
    X = square_root(data)
    search = search_of(X, Stopping())
    _, optima = proved_fit(X, data, [s], search, max_work, verbose)
    return optima[0]


def is_easily_missed(X: Operator, counts: Any, n_starts: int = N_STARTS) -> bool:
    """A few variables barely move the classical components, which pick the starts.

    A caller who asks for fewer starts than usual has chosen haste.
    """
    few = counts is not None and np.max(counts) <= FEW
    return few and n_starts >= N_STARTS and is_shortlisted(X)


def with_a_short_proof(
    X: Operator,
    counts: Sequence[int],
    stopping: Stopping,
    n_starts: int = N_STARTS,
    seed: int | None = 0,
) -> Components:
    """Search all columns, and let a brief branch and bound improve on the answer."""
    search = search_of(X, stopping, max(n_starts, starts_for_all(X)), seed)

    def find(rest: Operator, basis: Array) -> Run:
        s = counts[len(basis)]
        run = next_component(rest, basis, Sparsity(s), search)
        contest = Contest(rest, rest, s)
        proof = improve(contest, Proof(run.v, run.d**2, SHORT_WORK))
        return _run_for(contest, proof, run, stopping)

    return Components.from_runs(in_turn(X, len(counts), find), stopping.tol)


class _Proved(NamedTuple):
    run: Run
    optimum: Optimum

    @property
    def v(self) -> Array:
        return self.run.v


def proved_fit(
    X: Operator,
    data: Covariance,
    counts: Sequence[int],
    search: Search,
    max_work: float,
    verbose: bool,
) -> tuple[Components, list[Optimum]]:
    """Run the sparse power method on a root X of `data`, proving each component."""

    def find(rest: Operator, basis: Array) -> _Proved:
        j = len(basis)
        run = next_component(rest, basis, Sparsity(counts[j]), search)
        is_given = j == 0 and not X.shift and isinstance(data, MatrixCovariance)
        contest = Contest(rest, data if is_given else _readable(rest), counts[j])
        with progress_bar(
            f"proof {j + 1}", total=max_work, unit_scale=True, disable=not verbose
        ) as report:
            proof = prove(contest, Proof(run.v, run.d**2, max_work), report)
        run = _run_for(contest, proof, run, search.stopping)

        # The root of a matrix is shifted, and can leave out a little of it.
        lost = np.abs(data.variances + X.shift - X.variances).sum()
        value = float(proof.value - X.shift)
        bound = float(contest.padded(proof.closed) + lost - X.shift)
        optimal = bound <= value * (1 + COARSE)
        if proof.value and not optimal:  # having no variance left has its own warning
            _warn_unproved(j, value, bound, round_off=not proof.is_open(contest))
        V = fix_signs(run.v[None])
        best = Optimum(V, np.flatnonzero(run.v), value, bound, optimal, proof.n_nodes)
        return _Proved(run, best)

    found = in_turn(X, len(counts), find)
    fit = Components.from_runs([each.run for each in found], search.stopping.tol)
    return fit, [each.optimum for each in found]


def _run_for(contest: Contest, proof: Proof, run: Run, stopping: Stopping) -> Run:
    """Return the run that the proof began from, unless it found a better vector."""
    if proof.v is run.v:
        return run
    return run_loop(contest.X, proof.v, Sparsity(contest.s).threshold, stopping)


def _readable(X: Operator) -> Covariance:
    """Hold X'X in full only if it is no larger than X."""
    if X.stored.size < X.shape[1] ** 2:
        return X
    return MatrixCovariance(X.among(slice(None)).matrix())


def _warn_unproved(j: int, value: float, bound: float, round_off: bool) -> None:
    advice = ONE_SCALE if round_off else "Raise max_work, or lower n_nonzero."
    warn(
        f"Component {j + 1} is not proved best: its variance is {value:.7g}, and none "
        f"can exceed {bound:.7g}. {advice}",
        ConvergenceWarning,
        code="unproved",
        component=j + 1,
        value=value,
        bound=bound,
        round_off=round_off,
    )
