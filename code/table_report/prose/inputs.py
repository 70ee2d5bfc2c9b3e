"""What was read, and what was decided."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sparsepc.evidence.fitting import MOST_COMPONENTS

from ..analysis import Analysis
from ..options import OWN_SCALE_ROWS
from ..reading.record import numbered
from ..text import counted, named, series, significant, with_options


def _left_out(analysis: Analysis, used: pd.Index) -> Iterator[str]:
    """Yield an item of a list for each reason to leave out columns or rows."""
    table = analysis.table
    columns_out = dict(table.columns_out)
    if totals := table.X.columns.difference(used, sort=False).tolist():
        columns_out["a total of others"] = totals
    for why, names in columns_out.items():
        count = counted(len(names), "column")
        yield f"- {count}, {series(names, 30)}: {with_options(why)}."

    for why, rows in table.rows_out.items():
        yield _rows_left_out(rows, table.place, why)
    if skipped := analysis.options.skip:
        yield _rows_left_out(skipped, "line", "named by --skip")


def _rows_left_out(rows: Sequence[int], place: str, why: str) -> str:
    count = counted(len(rows), "row")
    return f"- {count}, {numbered(place, rows)}: {with_options(why)}."


def _gaps(analysis: Analysis, X: pd.DataFrame) -> str:
    gaps = X.isna().sum()
    if not gaps.any():
        return "There are no gaps."
    total = gaps.sum()
    worst = analysis.named(gaps.idxmax())
    return (
        f"Gaps take up {counted(total, 'cell')} ({total / X.size:.2%}), "
        f"with the most, {gaps.max():,}, in {worst}. Each covariance "
        "comes from the rows that have both values, which is fair only if whether a "
        "value is missing has nothing to do with the value, and makes the shares of "
        "variance approximate. A score that lacks some of its variables is marked "
        "`partial` in `scores.csv`. `--na` names other marks for a gap."
    )


def read(analysis: Analysis) -> Iterator[str]:
    table = analysis.table
    X = analysis.values
    n, p = X.shape
    source = f"The sheet {named(table.sheet)}" if table.sheet else "The file"
    yield (
        f"{source} has {len(table.labels):,} rows and "
        f"{table.n_columns:,} columns. The analysis uses {n:,} rows and these {p:,} "
        f"columns: {series(X.columns, 30, analysis.named)}. Each is taken as a "
        "measurement, so leave out codes for categories with `--drop`."
    )
    yield with_options(" ".join(table.taken))
    if left_out := list(_left_out(analysis, X.columns)):
        yield "These were left out:"
        yield "\n".join(left_out)
    labels = analysis.labels.columns
    if len(labels):
        yield f"In `scores.csv`, the rows are labelled by {series(labels)}."
    if table.renamed and analysis.options.header != 0:
        yield (
            "Columns with no name, or with a name already taken, are called "
            f"{series(list(table.renamed))} here."
        )
    yield _gaps(analysis, X)


def transform(analysis: Analysis) -> str:
    asked = analysis.options.transform
    if not asked:
        return ""
    kind = "logarithms" if asked == "log" else "ranks"
    return f"**Each column was replaced by its {kind},** as you asked."


def _spread_of_columns(analysis: Analysis) -> str:
    """Say how unequal the columns are before any scaling."""
    X = analysis.values
    tasks = analysis.table.tasks
    if tasks is not None:
        X = X - X.groupby(tasks).transform("mean")
    variances = X.var()
    ratio = np.sqrt(variances.max() / variances.min())
    widest = analysis.named(variances.idxmax())
    narrowest = analysis.named(variances.idxmin())
    share = variances.max() / variances.sum()
    its_share = "over 99.9%" if share > 0.999 else f"{100 * share:.3g}%"
    return (
        f"The widest column, {widest}, has {significant(ratio, 2)} times "
        f"the standard deviation of the narrowest, {narrowest}, and "
        f"{its_share} of the raw variance; an equal share would be "
        f"{100 / len(variances):.2g}%."
    )


def _scaling_of_tasks(analysis: Analysis) -> str:
    tasks = analysis.table.tasks
    if tasks is None:
        return ""
    if analysis.scale == "task":
        return (
            "Each task has its own means and scales; `--scale yes` gives them all one "
            "scale. "
        )
    return (
        "Each task was first centred on its own mean. `--scale task` would give each "
        f"its own scale, which takes about {OWN_SCALE_ROWS} rows; the smallest has "
        f"{tasks.value_counts().min()}. "
    )


def scaling(analysis: Analysis) -> str:
    evidence = _spread_of_columns(analysis)
    if not analysis.scale:
        return (
            "**The columns keep their units,** as you asked, so wider ones count for "
            f"more. {evidence} `--scale yes` standardises them."
        )
    return (
        "**The columns were standardised,** so that no choice of units decides the "
        f"answer. {evidence} If the columns share a unit, and wider ones should count "
        f"for more, pass `--scale no`. {_scaling_of_tasks(analysis)}"
    )


def _stronger_than_chance(analysis: Analysis) -> str:
    count = analysis.found.n_above_chance
    spectrum = analysis.found.spectrum
    some = counted(count, "classical component") if count else "No classical component"
    are = "are" if count > 1 else "is"
    text = (
        f"{some} {are} stronger, by ranks, than the first component of 95% of tables "
        "made by rearranging each column on its own."
    )
    if count == len(spectrum):  # every one that was tried
        return f"At least {text}"
    which = "next" if count else "first"
    share, chance = spectrum.iloc[count]
    return (
        f"{text} The {which} has {100 * share:z.3g}% of the variance, where those "
        f"reach {100 * chance:z.3g}%."
    )


def _why_that_many(analysis: Analysis) -> str:
    options = analysis.options
    count = analysis.found.n_above_chance
    if options.components or isinstance(options.variables, Sequence):
        return ", as you asked"
    if count > MOST_COMPONENTS:
        return ", the most that a report takes unasked"
    if not count:
        return " all the same"
    return ""


def number_of_components(analysis: Analysis) -> str:
    k = analysis.found.sparse.n_components_
    were = "was" if k == 1 else "were"
    return (
        f"**{counted(k, 'component')} {were} fitted{_why_that_many(analysis)}.** "
        f"{_stronger_than_chance(analysis)} `--components` sets the number."
    )


def lengths(analysis: Analysis) -> str:
    """Say how long the lists are, as in "5 of 25 variables each"."""
    V = analysis.found.sparse.components_
    k, p = V.shape
    sizes = np.count_nonzero(V, axis=1)
    if sizes.min() < sizes.max():
        return f"{series(sizes, 99, str)} of the {p:,} variables"
    each = " each" if k > 1 else ""
    if sizes[0] == p:
        return f"all {p:,} variables{each}"
    return f"{sizes[0]:,} of the {p:,} variables{each}"


def sparsity(analysis: Analysis) -> str:
    model = analysis.found.sparse
    components_use = "component uses" if model.n_components_ == 1 else "components use"
    lead = f"**The {components_use} {lengths(analysis)}"
    if model.sparsity_ == "given":
        return f"{lead}, as you asked.** Without `--variables`, the data would choose."
    return (
        f"{lead}.** To be listed, a variable's correlation must be beyond chance, and "
        "at least half of its component's strongest. One that is left off may still be "
        "related. `--variables` sets the count."
    )
