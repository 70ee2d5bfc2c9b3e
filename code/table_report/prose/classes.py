"""Whether the classes of a label differ in their scores."""

from collections.abc import Iterator

import pandas as pd

from ..analysis import Analysis
from ..classes import TAIL, Classes
from ..reading.groups import is_constant_within
from ..reading.table import GROUPS, TEXT
from ..tables import markdown_table
from ..text import escaped, named, percent, series, signed

MOST_ACROSS = 8
MOST_TOLD = 3
SLIGHT = 0.1  # a smaller share is hard to see in a plot


def _on_one_score(analysis: Analysis, classes: Classes, component: str) -> str:
    share = f"they account for {percent(classes.shares[component])} of its variance"
    sets = [series(names, quote=analysis.named) for names in classes.apart(component)]
    if len(sets) > 1:
        low, *middle, high = sets
        order = " from ".join([f"{low} (low)", *middle, f"{high} (high)"])
        return f"{component} separates {order}; {share}."
    slight = classes.shares[component] < SLIGHT
    how = "differ a little" if slight else "differ but overlap"
    ranked = [analysis.named(name) for name in classes.ranges(component).index]
    ends = f", with {ranked[0]} lowest and {ranked[-1]} highest" if ranked[1:] else ""
    return f"On {component} they {how}{ends}; {share}."


def answer(analysis: Analysis) -> Iterator[str]:
    """Yield a paragraph for the first page, if there is a label to speak of."""
    classes = analysis.classes
    if classes is None:
        return
    question = f"**Do the classes of {named(classes.name)} differ?**"
    if is_constant_within(classes.values, analysis.table.tasks):
        yield (
            f"{question} That cannot be seen here, since each task lies in one class "
            "and was centred on its own mean. Leave out `--task` to compare them."
        )
        return
    shares = classes.shares.sort_values(ascending=False)
    beyond = shares.index[shares > classes.chance]
    members = analysis.found.members
    sure = beyond.intersection(members.component[members.confirmed], sort=False)
    beyond = sure if len(sure) else beyond
    if not len(beyond):
        yield f"{question} Not on these scores, by more than chance would give."
        return
    told = [_on_one_score(analysis, classes, name) for name in beyond[:MOST_TOLD]]
    if len(beyond) > MOST_TOLD:
        told.append(f"They differ less on {series(beyond[MOST_TOLD:], 99, str)}.")
    if analysis.found.dependence == "order" and classes.come_in_runs:
        told.append("If the rows are in order of time, drift alone can do that.")
    yield f"{question} {' '.join(told)}"


def _tables(analysis: Analysis, classes: Classes) -> Iterator[str]:
    by_class = classes.scores.groupby(classes.values, observed=True)
    means = by_class.mean().map(signed, na_action="ignore").fillna("")
    front = {
        "Class": [*(escaped(analysis.short[name]) for name in means.index), "*Share*"],
        "Rows": [*(f"{count:,}" for count in by_class.size()), ""],
    }
    for first in range(0, means.shape[1], MOST_ACROSS):
        names = means.columns[first : first + MOST_ACROSS]
        cells = {name: [*means[name], percent(classes.shares[name])] for name in names}
        widths = [30, *[8] * (len(names) + 1)]
        yield markdown_table(pd.DataFrame(front | cells), widths=widths)


def _offer(analysis: Analysis) -> str:
    """Name the columns that have too many labels to be taken unasked."""
    out = analysis.table.columns_out
    row_names = getattr(analysis.table.row_names, "name", None)
    text = [name for name in out.get(TEXT, []) if name != row_names]
    names = [*out.get(GROUPS, []), *text]
    such = f", such as {series(names, 4)}," if names else ""
    return f"`--label` names a column{such} by which to colour and compare the rows."


def by_class(analysis: Analysis) -> Iterator[str]:
    classes = analysis.classes
    if classes is None:
        yield _offer(analysis)
        return
    yield (
        f"The colours are those of {named(classes.name)}, which played no part in the "
        "fit. The table has each class's mean scores, and the *share* of each score's "
        "variance that lies between the classes. Classes dealt at random would seldom "
        f"reach {percent(classes.chance, 1)}. A score *separates* classes if they do "
        f"not overlap in their middle {percent(1 - 2 * TAIL)}. Classes can differ in "
        "ways that these components miss, and their differences can be what makes "
        "the variables go together; `--task` would look within each class."
    )
    if analysis.found.fitted_to == "innovations":
        yield (
            "To compare the classes, the weights were applied to the plain values. "
            "The scores in `scores.csv` are of what is new in each row, so they differ."
        )
    yield from _tables(analysis, classes)
    if others := analysis.table.classes.columns.drop(classes.name).tolist():
        yield (
            "This is the column that the scores tell apart best. `--label` can name "
            f"another, such as {series(others, 6)}."
        )
