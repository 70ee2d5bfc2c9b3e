"""A joint fit of one table, with the evidence for and against it."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..core.messages import issue
from ..core.parallel import Workers
from ..core.settings import (
    check_choice,
    check_count,
    check_number,
    check_seed,
    check_switch,
    check_workers,
)
from ..estimators.base import check_model, fit_sample
from ..estimators.joint import JointSparsePCA
from ..estimators.power import PowerPCA, SparsePowerPCA
from ..sample.together import kept_rows
from ..tasks.agreement import agreement, dealt_units
from ..tuning.chance import Spectrum
from . import notices
from .confirmation import LEVEL
from .examination import Examination
from .finding import Finding, best_finding
from .held_out import held_out_shares
from .influence import influence
from .permutation import table_p_value
from .preparation import Prepared, prepare
from .refit import counts_of
from .sharing import Sharing, sharing
from .skew import TRANSFORMS, strongly_skewed

QUICK_WORK = 5e8


def examine(
    X: Any,
    n_components: int | str = "auto",
    n_nonzero: int | Sequence[int] | str = "auto",
    *,
    keep: float | None = None,
    tasks: Any = None,
    groups: Any = None,
    transform: str | None = None,
    scale: bool | str = True,
    max_work: float = QUICK_WORK,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Examination:
    """Fit `JointSparsePCA`, test whether anything is there, and confirm its variables.

    An order in time is noticed and allowed for. Exact copies of a row count once, a
    column that totals others is left out, and rows that dominate a score are set aside
    from the fit; a warning names each. Gaps are treated as under `missing="pairwise"`.
    The number of components is chosen once. Each fold and half is then fitted afresh.

    Parameters
    ----------
    X : array or DataFrame of shape (n, p)
        The table, with at least ten rows. Keep rows in their order of time, if any.
    n_components : int or "auto", default "auto"
        "auto" takes those that are stronger than chance, but at least 1 and at most 8.
        Given a list of counts, it takes as many as there are counts.
    n_nonzero : int or sequence of int or "auto", default "auto"
        As for `JointSparsePCA`: by default each list has its own length.
    keep : float, optional
        As for `JointSparsePCA`: 0.95 asks for the shortest summary.
    tasks : array or Series of length n, optional
        Each row's task. Each task is centred on its own mean, and they are pooled. What
        only one task shows is not confirmed.
    groups : array or Series of length n, optional
        The person or plot that each row measures. Differences between groups stay in
        the fit, but count as evidence only once for each group.
    transform : {"log", "rank"}, optional
        Analyse each column's logarithms or ranks, as suits skewed amounts.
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
    Meinshausen, Meier and Bühlmann (2009), "P-values for high-dimensional regression",
    for testing on many random halves. The book's chapters "Is it real?" and "Which
    variables can we believe?" prove the rules that are used here.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import examine
    >>> found = examine(load_wine(as_frame=True).data, n_nonzero=4)
    >>> found.verdict, found.p_value, found.n_above_chance
    ('found', 0.005, 2)
    """

    standardise = scale == "task" or scale
    check_switch(standardise, "scale")
    check_choice(transform, "transform", TRANSFORMS)
    check_number(max_work, "max_work")
    check_seed(random_state)
    check_workers(n_jobs, verbose)
    if n_components == "auto" and np.ndim(n_nonzero):
        n_components = np.size(n_nonzero)
    if n_components != "auto":
        check_count(n_components, "n_components")
    model = JointSparsePCA(
        n_components,
        n_nonzero,
        keep=keep,
        scale=standardise,
        missing="pairwise",
        random_state=random_state,
        n_jobs=n_jobs,
        verbose=verbose,
    )
    table = prepare(X, tasks, groups, transform, scale)
    notices.warn_of_sums(table.sums)
    check_model(model, table.X.shape[1])
    if tasks is not None:
        dealt_units(table.sample)  # refuses, before the work, tasks that cannot compare
    rng = np.random.default_rng(random_state)

    _announce("Testing the table against its shuffles", verbose)
    p_value = table_p_value(table.layers, rng, Workers(n_jobs, verbose))
    _announce("Fitting the components, and confirming their variables", verbose)
    finding = best_finding(table, model, p_value, rng)
    for warning in finding.fit.warnings:
        issue(warning)
    _announce("Refitting on folds, and searching for a better first component", verbose)
    found = _examination(table, finding, p_value, max_work, tasks is not None, rng)
    notices.warn_of_order(found)
    notices.warn_of_rows(found.dominant, found.copies)
    notices.warn_of_skew(found.skewed)
    return found


def _examination(
    table: Prepared,
    finding: Finding,
    p_value: float,
    max_work: float,
    has_tasks: bool,
    rng: np.random.Generator,
) -> Examination:
    """Set a finding beside its rivals, and gather all that is known of it."""
    fit = finding.fit
    shared: dict[str, Any] = {
        "scale": fit.model.scale,
        "missing": fit.model.missing,
        "random_state": fit.model.random_state,
    }
    X = finding.table.X
    V = fit.model.components_
    held_out = held_out_shares(fit.sample, fit.model, rng)
    size = counts_of(fit.model)[0]
    best = SparsePowerPCA(1, size, certify=True, max_work=max_work, **shared)
    report = None
    across = Sharing()
    if has_tasks:
        units = dealt_units(fit.sample)
        report = agreement(fit.sample, units, (V**2).sum(axis=0), len(V), rng)
        across = sharing(kept_rows(finding.table.sample, fit.kept), fit.model.loadings_)
    members = _pooled_findings(finding.members, across.only_in)

    scores = fit.sample.scores(V, X.to_numpy(), table.tasks)
    return Examination(
        verdict=_verdict(p_value, members),
        p_value=p_value,
        dependence=table.dependence,
        members=members,
        fitted_to="values" if finding.table is table else "innovations",
        sparse=fit.model,
        classical=fit_sample(PowerPCA(len(V), **shared), X, fit.sample),
        scores=scores,
        partial=X.isna().to_numpy() @ (V != 0).T,
        influence=influence(scores),
        dominant=fit.dominant,
        copies=X.index.delete(table.distinct),
        sums=table.sums,
        skewed=strongly_skewed(kept_rows(table.sample, fit.kept), X.columns),
        correlations=finding.correlations,
        spectrum=_spectrum_table(fit.spectrum),
        n_above_chance=fit.spectrum.count,
        held_out=held_out,
        stability=finding.stability,
        resampled=table.resampled,
        best=fit_sample(best, X, fit.sample),
        first_variance=float(fit.sample.covariance.covariance_times(V[:1])[0] @ V[0]),
        agreement=report,
        by_task=across.by_task,
        weak_in=across.weak_in,
        only_in=across.only_in,
    )


def _pooled_findings(members: pd.DataFrame, only_in: pd.Series | None) -> pd.DataFrame:
    """What one task alone shows is not confirmed of the pool."""
    if only_in is None:
        return members
    listed = pd.MultiIndex.from_frame(members[["component", "variable"]])
    local = listed.isin(only_in.index)
    return members.assign(confirmed=members.confirmed & ~local)


def _announce(stage: str, verbose: bool) -> None:
    if verbose:
        print(stage, file=sys.stderr, flush=True)


def _verdict(p_value: float, members: pd.DataFrame) -> str:
    if p_value > LEVEL:
        return "nothing"
    return "found" if members.confirmed.any() else "unconfirmed"


def _spectrum_table(spectrum: Spectrum) -> pd.DataFrame:
    columns = {"share": spectrum.shares, "chance": spectrum.chance}
    return pd.DataFrame(columns, range(1, len(spectrum.shares) + 1))
