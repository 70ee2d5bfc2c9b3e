"""What was read, and what was decided."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sparsepc.evidence.fitting import MOST_COMPONENTS
from sparsepc.evidence.skew import transformed

from ..analysis import Analysis
from ..options import OWN_SCALE_ROWS
from ..text import counted, named, series, with_options


def _analysed(analysis: Analysis) -> pd.DataFrame:
    X = analysis.table.X[analysis.found.sparse.loadings_.index]
    values = transformed(X.to_numpy(float), analysis.options.transform, X.columns)
    return pd.DataFrame(values, *X.axes)


def read(analysis: Analysis) -> Iterator[str]:
    table, options = analysis.table, analysis.options
    X = _analysed(analysis)
    n, p = X.shape
    gaps = X.isna().sum()
    columns_out = table.columns_out
    if totals := table.X.columns.difference(X.columns, sort=False).tolist():
        columns_out = columns_out | {"a total of others": totals}
    sheet = f" (the sheet {named(table.sheet)}; `--sheet` picks another)"
    yield (
        f"The file{sheet * bool(table.sheet)} has {len(table.labels):,} rows and "
        f"{table.n_columns:,} columns. The analysis uses {n:,} rows and these {p:,} "
        f"columns: {series(X.columns, 30)}. Each is taken as a measurement, so "
        "leave out codes for categories with `--drop`."
    )
    left = [
        f"- {counted(len(names), 'column')}, {series(names, 30)}: {with_options(why)}."
        for why, names in columns_out.items()
    ]
    for why, lines in (table.rows_out | {"named by --skip": options.skip}).items():
        if lines:
            where = f"line{'s' * (len(lines) > 1)} {series(lines, 5, str)}"
            left.append(
                f"- {counted(len(lines), 'row')}, {where}: {with_options(why)}."
            )
    yield from ("These were left out:", "\n".join(left)) if left else ()
    if len(labels := table.labels.columns):
        yield f"In `scores.csv`, the rows are labelled by {series(labels)}."
    if table.renamed and options.header != 0:
        yield (
            "Columns with no name, or with a name already taken, are called "
            f"{series(list(table.renamed))} here."
        )
    if not gaps.any():
        yield "There are no gaps."
        return
    yield (
        f"Gaps take up {counted(gaps.sum(), 'cell')} ({gaps.sum() / (n * p):.2%}), "
        f"with the most, {gaps.max():,}, in {named(gaps.idxmax())}. Each covariance "
        "comes from the rows that have both values, which is fair only if whether a "
        "value is missing has nothing to do with the value, and makes the shares of "
        "variance approximate. A score that lacks some of its variables is marked "
        "`partial` in `scores.csv`. `--na` names other marks for a gap."
    )


def transform(analysis: Analysis) -> str:
    if not (asked := analysis.options.transform):
        return ""
    kind = "logarithms" if asked == "log" else "ranks"
    return f"**Each column was replaced by its {kind},** as you asked."


def scaling(analysis: Analysis) -> str:
    X, tasks = _analysed(analysis), analysis.table.tasks
    variances = (X if tasks is None else X - X.groupby(tasks).transform("mean")).var()
    share = variances.max() / variances.sum()
    ratio = float(f"{np.sqrt(variances.max() / variances.min()):.2g}")
    evidence = (
        f"The widest column, {named(variances.idxmax())}, has {ratio:,.12g} times the "
        f"standard deviation of the narrowest, {named(variances.idxmin())}, and "
        f"{'over 99.9%' if share > 0.999 else f'{100 * share:.3g}%'} of the raw "
        f"variance; an equal share would be {100 / len(variances):.2g}%."
    )
    if not analysis.scale:
        return (
            "**The columns keep their units,** as you asked, so wider ones count for "
            f"more. {evidence} `--scale yes` standardises them."
        )
    within = "Each task was first centred on its own mean. " * (tasks is not None)
    if analysis.scale == "task":
        within = (
            "Each task has its own means and scales; `--scale yes` gives them all one "
            "scale. "
        )
    elif tasks is not None:
        within += (
            f"`--scale task` would give each its own scale, which takes about "
            f"{OWN_SCALE_ROWS} rows; the smallest has {tasks.value_counts().min()}. "
        )
    return (
        "**The columns were standardised,** so that no choice of units decides the "
        f"answer. {evidence} If the columns share a unit, and wider ones should count "
        f"for more, pass `--scale no`. {within}"
    )


def number_of_components(analysis: Analysis) -> str:
    found, options = analysis.found, analysis.options
    count, spectrum = found.n_above_chance, found.spectrum
    k = found.sparse.n_components_
    some = counted(count, "classical component") if count else "No classical component"
    evidence = (
        f"{'At least ' * (count == len(spectrum))}{some} "
        f"{'are' if count > 1 else 'is'} stronger, by ranks, than the first "
        "component of 95% of tables made by rearranging each column on its own."
    )
    if count < len(spectrum):
        share, chance = (f"{100 * x:z.3g}%" for x in spectrum.iloc[count])
        evidence += (
            f" The {'next' if count else 'first'} has {share} of the variance, where "
            f"those reach {chance}."
        )
    why = ""
    if options.components or isinstance(options.variables, Sequence):
        why = ", as you asked"
    elif count > MOST_COMPONENTS:
        why = ", the most that a report takes unasked"
    elif not count:
        why = " all the same"
    return (
        f"**{counted(k, 'component')} {'was' if k == 1 else 'were'} fitted{why}.** "
        f"{evidence} `--components` sets the number."
    )


def lengths(analysis: Analysis) -> str:
    """Say how long the lists are, as in "5 of 25 variables each"."""
    sizes = np.count_nonzero(V := analysis.found.sparse.components_, axis=1)
    each = " each" * (len(sizes) > 1)
    if np.ptp(sizes):
        return f"{series(sizes, 99, str)} of the {V.shape[1]:,} variables"
    return f"{sizes[0]:,} of the {V.shape[1]:,} variables{each}"


def sparsity(analysis: Analysis) -> str:
    model = analysis.found.sparse
    lead = f"**The {'component uses' if model.n_components_ == 1 else 'components use'}"
    lead += f" {lengths(analysis)}"
    if model.sparsity_ == "given":
        return f"{lead}, as you asked.** Without `--variables`, the data would choose."
    return (
        f"{lead}.** To be listed, a variable's correlation must be beyond chance, and "
        "at least half of its component's strongest. One that is left off may still be "
        "related. `--variables` sets the count."
    )
