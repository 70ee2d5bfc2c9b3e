"""Numbers that stand for a gap, as 9 or -999 do in surveys."""

import re
from itertools import takewhile

import numpy as np
import pandas as pd

from ..text import counted, series
from .record import Record, quoted

CODE = re.compile(r"-?(9{2,}[78]?|9[78]|88+|77+|[789]|99+\.9+)|-1")
SURE = 3  # how often a code occurs, times its distance in ranges of the other values
UNSURE = 2  # enough for a caution
RARE = 0.1  # of the cells; a commoner value must show itself a code in one column
FAR = 10  # ranges; a lone value so far off is named, whatever it is


def _as_typed(value: float) -> str:
    return str(float(value)).removesuffix(".0")


def _weight(codes: np.ndarray, counts: np.ndarray, rest: np.ndarray, n: int) -> float:
    """Weigh the sign that values at one end, in order from it, are codes.

    An honest tail thins out, whereas a code piles up beyond an empty stretch.
    """
    steps = np.abs(np.diff(rest))
    gap = abs(codes[-1] - rest[0])
    span = np.ptp(rest)
    pile = counts.max()
    size = np.abs(codes).max()
    if size < 8 and codes[0] > 0:  # 7 is a code only beside 8 or 9
        return 0
    if codes[0] <= -9 and rest.min() >= 0 and (size >= 99 or pile > 2):
        return np.inf
    on_a_scale = (steps == 1).all() and rest[0] % 1 == 0
    if gap < max(1.5 * steps.max(), span / 4) or (size < 10 and not on_a_scale):
        return 0
    weight = pile * gap / span
    if size >= 10:
        return weight
    if codes[0] > 0 and counts.sum() > n / 3:  # perhaps a second cluster of answers
        return min(weight, UNSURE)
    return weight if pile > 2 else min(weight, 1)


def _suspects(column: pd.Series) -> dict[float, float]:
    """Return the values that may be codes, each with its weight."""
    ascending = np.unique(column.dropna(), return_counts=True)
    found: dict[float, float] = {}
    for step in (-1, 1):
        kept = ~np.isin(ascending[0], list(found))
        values, counts = (part[kept][::step] for part in ascending)
        # High codes are positive, and low ones negative.
        run = takewhile(lambda x: CODE.fullmatch(_as_typed(x)), values[:-2])
        for k in range(sum(x * step < 0 for x in run), 0, -1):
            if weight := _weight(values[:k], counts[:k], values[k:], column.count()):
                found |= dict.fromkeys(values[:k], weight)
                break
    return found


def _lone_far_value(column: pd.Series) -> list[float]:
    """In a long tail such a value is no surprise, and the report speaks of skew."""
    values = np.unique(column.dropna())
    if len(values) < 4:
        return []
    for far, *rest in (values, values[::-1]):
        span = abs(rest[0] - rest[-1])
        if abs(far - rest[0]) > FAR * span:
            middle_half = column.quantile(0.75) - column.quantile(0.25)
            return [far] if span < FAR * middle_half else []
    return []


def _listed(found: dict[str, list[float]]) -> str:
    values = sorted({value for own in found.values() for value in own})
    return f"{series(values, 8, _as_typed)} in {quoted(found)}"


def _piles_up(code: float, suspected: set[float], X: pd.DataFrame) -> bool:
    """Say whether it is rare, yet far commoner than the next value inwards."""
    neighbour = code
    while neighbour in suspected:
        neighbour -= np.sign(code)
    beyond = (X * np.sign(code) > abs(code)) & ~X.isin(suspected)
    ending = X.loc[:, ~beyond.any()].to_numpy()
    kin = [other for other in suspected if abs(other - code) <= 1]  # as 8 and 9 are
    pile = np.isin(ending, kin).sum()
    return bool(SURE * ((ending == neighbour).sum() + 1) < pile < RARE * ending.size)


def _sure(suspects: dict[str, dict[float, float]], X: pd.DataFrame) -> set[float]:
    """Return the codes that one column shows plainly, or that pile up in the table."""
    weights = pd.DataFrame(suspects, dtype=float)
    suspected = set(weights.index)
    has_the_like = X.isin(set(range(70, 110)) - suspected).any(axis=None)
    sure = set()
    for code, own in weights.iterrows():
        # Among counts, one of two digits will sometimes lie far out by chance.
        ordinary = 10 < code < 100 and has_the_like
        is_plain = own.max() >= SURE and not ordinary
        if is_plain or _piles_up(code, suspected, X):
            sure.add(code)
    return sure


def _beyond_the_rest(column: pd.Series, codes: set[float]) -> list[float]:
    """Return those of the codes that lie at an end, and do not continue a scale."""
    values = np.unique(column.dropna())
    found = []
    for sign, inwards in ((-1, values), (1, values[::-1])):
        run = list(takewhile(codes.__contains__, inwards[:-2]))
        while run and (run[-1] * sign < 0 or abs(run[-1] - inwards[len(run)]) <= 1):
            run.pop()
        found += run
    return found


def blank_codes(X: pd.DataFrame, keep: list[str], record: Record) -> pd.DataFrame:
    """Blank a sure code in every column where it lies beyond the other values."""
    suspects = {name: _suspects(x) for name, x in X.items() if name not in keep}
    sure = _sure(suspects, X)
    blanked = {}
    doubtful = {}
    for name, own in suspects.items():
        if codes := _beyond_the_rest(X[name], sure):
            blanked[name] = codes
        elif odd := [c for c in own if own[c] > 1] or _lone_far_value(X[name]):
            doubtful[name] = odd
    if blanked:
        gaps = X.isin(blanked)
        X = X.mask(gaps)
        n_cells = counted(gaps.sum().sum(), "cell")
        record.cautions.append(
            f"Taken for codes that mark a gap, in {n_cells} in all: "
            f"{_listed(blanked)}. If a column's values are real, name it in --keep."
        )
    if doubtful:
        name = next(iter(doubtful))
        mark = f"{name}={_as_typed(doubtful[name][0])}"
        record.cautions.append(
            f"Far from the rest of their column, but analysed: {_listed(doubtful)}. If "
            f"one marks a gap, say so, as in --na {mark!r}."
        )
    return X
