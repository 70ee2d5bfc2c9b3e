"""The rows' classes, which play no part in the fit, and how their scores differ."""

from dataclasses import dataclass

import pandas as pd
from scipy.stats import beta

from sparsepc.evidence.confirmation import LEVEL

from .options import MOST_CLASSES, Options
from .reading.columns import read_column
from .reading.groups import is_constant_within
from .reading.notation import styles
from .reading.table import Table

FEWEST_ROWS = 5  # a smaller class can stand apart by luck
TAIL = 0.1  # classes are apart if they overlap by less than this share of each
REST = "(all others)"


@dataclass(frozen=True, eq=False)
class Classes:
    """One column's classes, for the rows in use. A row may have none.

    `shares` is the part of each score's variance that lies between the classes, and
    `chance` what classes dealt at random would pass, for any score, one time in twenty.
    """

    values: pd.Series
    scores: pd.DataFrame
    shares: pd.Series
    chance: float

    @property
    def name(self) -> str:
        return str(self.values.name)

    @property
    def come_in_runs(self) -> bool:
        codes = self.values.cat.codes
        return bool((codes != codes.shift()).mean() < 0.2)

    def ranges(self, component: str) -> pd.DataFrame:
        """Return the ends of the bulk of each sizeable class, lowest class first."""
        scores = self.scores[component].groupby(self.values, observed=True)
        ends = {"low": scores.quantile(TAIL), "high": scores.quantile(1 - TAIL)}
        means = scores.mean()[scores.count() >= FEWEST_ROWS]
        return pd.DataFrame(ends).loc[means.sort_values().index]

    def apart(self, component: str) -> list[list[str]]:
        """Divide the classes wherever the bulk of all those below clears the rest."""
        ranges = self.ranges(component)
        sets: list[list[str]] = []
        for place, name in enumerate(ranges.index):
            below = ranges.high.iloc[:place]
            if not place or below.max() < ranges.low.iloc[place:].min():
                sets.append([])
            sets[-1].append(name)
        return sets


def _categories(column: pd.Series, options: Options) -> pd.Series:
    """Return a few classes: the labels, the commonest of them, or quarters by size."""
    labels = column.mask(column == "")
    read = read_column(column.to_numpy(object), styles(options), options.thousands)
    numbers = pd.Series(read.values, column.index)
    numeric = numbers.count() == labels.count()
    if labels.nunique() <= MOST_CLASSES:
        order = (numbers if numeric else labels).dropna().sort_values().index
        return labels.astype(pd.CategoricalDtype(labels[order].unique()))
    if numeric:
        return _quartiles(numbers, labels)
    common = labels[labels != REST].value_counts().index[: MOST_CLASSES - 1]
    lumped = labels.where(labels.isin(common) | labels.isna(), REST)
    return lumped.astype(pd.CategoricalDtype([*common, REST]))


def _quartiles(numbers: pd.Series, typed: pd.Series) -> pd.Series:
    """Cut between values, so that equal ones stay together."""
    quarters = (4 * (numbers.rank() - 1)) // numbers.count()
    by_quarter = numbers.groupby(quarters)
    names = {}
    for quarter, least in by_quarter.idxmin().items():
        ends = typed[[least, by_quarter.idxmax()[quarter]]]
        names[quarter] = " to ".join(ends.unique())
    return quarters.map(names).astype(pd.CategoricalDtype(list(names.values())))


def candidates(table: Table, options: Options) -> list[pd.Series]:
    """Return each column that divides the rows in use into a few classes."""
    in_use = table.classes.loc[table.X.index]
    found = []
    for name, column in in_use.items():
        if column[column != ""].nunique() > 1:
            found.append(_categories(column, options).rename(name))
        elif options.label is not None:
            raise ValueError(f"--label {name!r} needs two different values or more.")
    if options.label is None:
        # Centring each task would make such classes' means all zero.
        return [one for one in found if not is_constant_within(one, table.tasks)]
    return found


def _compared(
    values: pd.Series, scores: pd.DataFrame, groups: pd.Series | None, tests: int
) -> Classes:
    known = scores[values.notna()]
    within = known - known.groupby(values, observed=True).transform("mean")
    shares = (1 - within.var() / known.var()).fillna(0)
    n = len(known)
    if groups is not None and is_constant_within(values, groups):
        n = groups[known.index].nunique()  # a person's rows share one class
    count = values.nunique()
    chance = beta.isf(LEVEL / tests, (count - 1) / 2, max(n - count, 1) / 2)
    return Classes(values, scores, shares, float(chance))


def most_telling(
    columns: list[pd.Series], scores: pd.DataFrame, groups: pd.Series | None
) -> Classes | None:
    """Choose the column that the scores tell apart best, and allow for the choice."""
    tests = len(columns) * scores.shape[1]
    compared = [_compared(values, scores, groups, tests) for values in columns]
    return max(compared, key=lambda one: one.shares.max() - one.chance, default=None)
