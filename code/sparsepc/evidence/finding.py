"""A fit together with what the halves say of its variables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.linalg import Mask
from ..core.parallel import Workers
from ..core.shares import observed_correlations
from ..estimators.joint import JointSparsePCA
from .confirmation import LEVEL
from .fitting import Fit, fit_without_dominant_rows
from .halves import Halves
from .preparation import Prepared


@dataclass(frozen=True, eq=False)
class Finding:
    table: Prepared
    fit: Fit
    members: pd.DataFrame
    correlations: pd.DataFrame
    stability: pd.DataFrame
    confirmed: Mask  # k x p


def best_finding(
    table: Prepared, model: JointSparsePCA, p_value: float, rng: np.random.Generator
) -> Finding:
    """Fit the values or, if drift hides what the test saw, their innovations."""
    of_values = _finding(table, model, p_value, rng)
    if table.dependence != "order" or p_value > LEVEL or _leads(of_values):
        return of_values
    of_innovations = _finding(table.innovations(), model, p_value, rng)
    counts = [each.members.confirmed.sum() for each in (of_values, of_innovations)]
    if counts[1] > counts[0] and not _contradicted(of_innovations, of_values):
        return of_innovations
    return of_values


def _contradicted(finding: Finding, by: Finding) -> bool:
    """Say whether some list's confirmed variables, as signed, are opposed in the other.

    If the rows were sorted by a sum, its parts' innovations are opposed for that
    reason alone, however well the parts themselves agree.
    """
    covariance = by.fit.sample.covariance
    spreads = np.sqrt(covariance.variances).clip(1e-150)
    V = finding.fit.model.components_
    for signs in np.sign(V) * finding.confirmed:
        count = np.count_nonzero(signs)
        v = signs / spreads
        variance = covariance.covariance_times(v[None])[0] @ v
        if count > 1 and variance < count:  # less than if unrelated
            return True
    return False


def _leads(finding: Finding) -> bool:
    """Say whether most of the first component's variables are confirmed."""
    members = finding.members
    return bool(members.confirmed[members.component == "PC1"].mean() > 0.5)


def _finding(
    table: Prepared, model: JointSparsePCA, p_value: float, rng: np.random.Generator
) -> Finding:
    units = table.to_resample().units()
    fit = fit_without_dominant_rows(table, model)
    V = fit.model.components_
    halves = Halves(
        fit.sample, fit.model, table.layers, units, fit.kept, table.fixed_sums
    )
    said = halves.summary(rng, Workers(model.n_jobs, model.verbose))
    values = halves.values
    linked = np.array([observed_correlations(values, t) for t in halves.scores.T])
    variables, components = fit.model.loadings_.axes
    rows, columns = np.nonzero(V)
    heaviest_first = np.lexsort((-np.abs(V[rows, columns]).round(9), rows))
    listed = rows[heaviest_first], columns[heaviest_first]
    p_values = said.p_values[listed].clip(p_value)  # none is surer than the table
    members = {
        "component": components[listed[0]],
        "variable": variables[listed[1]].to_flat_index(),
        "weight": V[listed],
        "correlation": linked[listed],
        "low": said.low[listed],
        "high": said.high[listed],
        "stability": said.stability[listed],
        "p_value": p_values,
        "confirmed": p_values <= LEVEL,
    }
    return Finding(
        table=table,
        fit=fit,
        members=pd.DataFrame(members),
        correlations=pd.DataFrame(linked.T, variables, components),
        stability=pd.DataFrame(said.stability.T, variables, components),
        confirmed=said.p_values.clip(p_value) <= LEVEL,
    )
