"""Users' tables and labels as arrays, with errors that name the rows and columns."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils.validation import check_array

from ..core.checks import MISSING, as_matrix, check_entries, check_paired, unmasked
from ..core.covariance import MAX_DENSE
from ..core.frames import as_pandas
from ..core.linalg import Indices, dense
from ..core.messages import InputError, listing
from ..core.operator import Matrix

# What an error calls NaN under each setting of `missing`; "" allows it.
WORD_FOR_NAN = {"error": MISSING, "pairwise": "", None: "NaN (missing)"}


class Labels(NamedTuple):
    """One code a row, numbered by first appearance, and the label of each code."""

    codes: Indices
    distinct: pd.Index


def read_table(
    X: Any, missing: str | None, fitting: bool = False, name: str = "X"
) -> Matrix:
    """Return X in double precision, perhaps in the input's own memory.

    `missing` is None for a caller that has no way to treat gaps.
    """
    X = as_pandas(X)
    axes = X.axes if isinstance(X, pd.DataFrame) else None
    table = check_array(
        _numeric(X, name) if axes else unmasked(X),
        accept_sparse=("csr", "csc", "coo"),
        dtype=np.float64,
        ensure_all_finite=False,
        ensure_min_samples=2 if fitting else 1,
    )
    table = as_matrix(table, name, allow_sparse=True)
    check_entries(table, name, axes=axes, nan=WORD_FOR_NAN[missing])
    if not np.isnan(table.sum()):
        return table
    if table.shape[1] > MAX_DENSE and (fitting or issparse(table)):
        raise InputError(
            f"missing='pairwise' is limited to {MAX_DENSE:,} columns, and X has "
            f"{table.shape[1]:,}. Keep fewer columns, or fill in the missing values.",
            "too_wide_for_gaps",
            most=MAX_DENSE,
            n_features=table.shape[1],
        )
    return dense(table)


def check_same_columns(expected: pd.Index, given: pd.Index, name: str) -> None:
    if given.equals(expected):
        return
    lost = expected.difference(given, sort=False)
    extra = given.difference(expected, sort=False)
    faults = []
    if len(lost):
        faults.append(f"missing {listing(lost)}")
    if len(extra):
        faults.append(f"extra {listing(extra)}")
    if not faults and len(given) == len(expected):
        faults.append(f"out of order {listing(given[given != expected])}")
    repeated = given[given.duplicated()].unique()
    detail = "; ".join(faults) or f"repeated column names: {listing(repeated)}"
    raise ValueError(f"The {name} are not the expected ones: {detail}.")


def _numeric(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    if frame.columns.empty:
        raise ValueError(
            f"{name} has no columns. If it was read from a file, check the separator, "
            "as in read_csv(path, sep=';')."
        )
    check_same_columns(frame.columns.unique(), frame.columns, f"columns of {name}")
    converted = frame.copy(deep=False)
    faults = []
    for label, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.SparseDtype) and dtype.fill_value != 0:
            converted[label] = frame[label].sparse.to_dense()  # else read as zeros
        if pd.api.types.is_numeric_dtype(dtype):
            continue
        column = frame[label]
        # Dates would turn into numbers silently, and so would category codes.
        if pd.api.types.is_object_dtype(dtype) or isinstance(dtype, pd.StringDtype):
            converted[label] = pd.to_numeric(column, errors="coerce")
            column = column[converted[label].isna()]
        text = column.dropna()
        if len(text):
            faults.append(f"{label!r} (row {text.index[0]} is {text.iloc[0]!r})")
    if faults:
        raise ValueError(
            f"These columns of {name} are not numeric: {listing(faults, str)}. Drop "
            "them, move them to the index, or convert them to numbers."
        )
    return converted


def read_labels(labels: Any, name: str, X: Any, n: int) -> Labels:
    """Check that there is a label for each of the n rows of X, and number them."""
    if labels is None:
        return Labels(np.zeros(n, np.intp), pd.Index([0]))
    labels = as_pandas(labels)
    if isinstance(labels, list) and all(isinstance(x, tuple) for x in labels):
        labels = pd.Series(labels).to_numpy()
    if np.ndim(labels) != 1 or len(labels) != n:
        raise ValueError(
            f"{name} must hold one label for each of the {n} rows, not have shape "
            f"{np.shape(labels)}."
        )
    check_paired(X, labels, name, strict=True)
    codes, distinct = pd.factorize(pd.Series(list(labels)))
    unlabelled = codes < 0
    if unlabelled.any():
        raise ValueError(
            f"{name} has {unlabelled.sum()} missing label(s), the first at position "
            f"{unlabelled.argmax()}."
        )
    check_spelling(distinct, name)
    return Labels(codes, distinct)


def check_spelling(distinct: pd.Index, name: str) -> None:
    tidy = pd.Index([str(label).strip().casefold() for label in distinct])
    if tidy.has_duplicates:
        raise ValueError(
            f"{name} has labels that differ only in case, spacing or type: "
            f"{listing(distinct[tidy.duplicated(keep=False)])}. Spell each one way, "
            "or number the labels if they really differ."
        )
