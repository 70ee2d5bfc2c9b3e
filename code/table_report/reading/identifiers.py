"""Columns of numbers that label rows or give their dates, and measure nothing."""

import re

import numpy as np
import pandas as pd

from .record import Record, quoted

ROW_NUMBERS = "looks like row numbers or identifiers; --keep uses it"
DATES = "looks like dates or times; --keep uses it"

UNIT = (
    r"(subj(ect)?|part(icipant)?|pat(ient)?|respondent|person|user|customer"
    r"|student|employee|household|sample|case|record|account|order|serial|row)"
)
NUMBER = r"(no|nr|num|number|code|key)"
# These patterns match a name's words, in small letters with a space between.
IDENTIFIER = re.compile(
    rf"(.* )?(id|identifier|uu?id|seqn)( ?{NUMBER})?|({UNIT}|resp|response)id"
)
# These mean an identifier only if its values mostly differ.
SERIAL = re.compile(
    rf"index|idx|rownames|unnamed \d+|obs|seq|mrn|ssn|eid|([psfir]|hh|pt)id|id .*|"
    rf"no|nr|{UNIT}( ?{NUMBER})?|(zip|post|postal|bar) ?code|zip|fips|(tele)?phone"
)
PERHAPS_LABEL = re.compile(rf"{UNIT}( ?{NUMBER})|subject|respondent|zip|.*code")
DATE = re.compile(
    r"(.* )?(?<!\bto )((birth|start|end|visit)?date(time)?|datum|fecha|dob)( .*)?"
)
# These mean a date only if the values could be one.
DAY = re.compile(r"day|week|month|when|start|end|born|(created|updated)( at| on)?")
TIME = re.compile(r"(.* )?(\w*time\w*|ts|epoch|unix|created|updated|stamp)( .*)?|.* at")
PACKED_DATE = re.compile(
    r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?(\.0*)?"
)
# The parts of a date, each with its least and greatest value.
CALENDAR = {"year": (1800, 2100), "month": (1, 12), "day": (1, 31)}
PER_SECOND = (1, 1e3, 1e6, 1e9)
LONG = re.compile(r"\d{16,}")
PADDED = re.compile(r"0\d{2,}")


def words_of(name: str) -> str:
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", apart)).casefold()


def is_named_as_identifier(name: str) -> bool:
    return bool(IDENTIFIER.fullmatch(words_of(name)))


def is_long(cells: pd.Series) -> bool:
    """Say whether the numbers have more digits than any measurement."""
    return any(cells) and all(map(LONG.fullmatch, filter(None, cells)))


def _is_identifier(
    name: str, values: np.ndarray, cells: pd.Series, index: bool
) -> bool:
    if (values % 1).any():
        return False
    counts_up = len(values) == len(cells) > 2 and (np.diff(values) == 1).all()
    is_serial_name = SERIAL.fullmatch(words_of(name)) and name != "NO"  # a gas
    serial = index or name == "#" or is_serial_name
    differ = len(set(values)) >= 0.9 * len(values)
    written_so = is_long(cells) or any(map(PADDED.fullmatch, cells))
    named_so = is_named_as_identifier(name) or (serial and differ)
    return bool(counts_up or written_so or named_so)


def _is_date(name: str, values: np.ndarray, cells: pd.Series) -> bool:
    low = values.min()
    high = values.max()
    words = words_of(name)
    if low < 10_000:
        first, last = CALENDAR["year"]  # with a fraction, as in 2001.25
        return words in ("date", "time") and first <= low <= high <= last
    if DATE.fullmatch(words) or all(map(PACKED_DATE.fullmatch, filter(None, cells))):
        return True
    # Days since 1900, as a spreadsheet counts, or seconds or less since 1970.
    in_days = 3e4 < low <= high < 5.5e4
    in_seconds = any(6e8 < low / unit <= high / unit < 2.5e9 for unit in PER_SECOND)
    if DAY.fullmatch(words) or "timestamp" in words:
        return in_days or in_seconds
    return in_seconds and bool(TIME.fullmatch(words))


def _parts_of_dates(X: pd.DataFrame) -> list[str]:
    """A day counts only beside a month, since it is often the day of a trial."""
    found = {}
    for name, column in X.items():
        part = words_of(name)
        if part not in CALENDAR:
            continue
        values = column.dropna()
        if (
            len(values)
            and (values % 1 == 0).all()
            and values.between(*CALENDAR[part]).all()
        ):
            found[part] = name
    if "month" not in found:
        found.pop("day", None)
    return list(found.values())


def codes_of_text(X: pd.DataFrame, text: pd.DataFrame) -> dict[str, str]:
    """Return the columns that number the labels of a text column, from 0 or 1."""
    counts = text.where(text != "").nunique()
    reasons = {}
    for name, column in X.loc[:, X.min().isin([0, 1])].items():
        values = column.dropna()
        count = values.nunique()
        if (values % 1).any() or not 1 < count == np.ptp(values) + 1:
            continue
        for other in counts.index[counts == count]:
            pairs = set(zip(values, text.loc[values.index, other], strict=True))
            if len(pairs) == len({label for _, label in pairs}) == count < len(values):
                reasons[name] = f"numbers the labels of {other!r}; --keep uses it"
    return reasons


def not_measurements(
    X: pd.DataFrame, cells: pd.DataFrame, nameless: str | None
) -> dict[str, str]:
    """Return such columns, each with its reason."""
    reasons = dict.fromkeys(_parts_of_dates(X), DATES)
    for name, column in X.drop(columns=list(reasons)).items():
        values = column.dropna().to_numpy()
        if not len(values):
            continue
        if _is_date(name, values, cells[name]):
            reasons[name] = DATES
        elif _is_identifier(name, values, cells[name], name == nameless):
            reasons[name] = ROW_NUMBERS
    return reasons


def _perhaps_labels(name: str, column: pd.Series) -> bool:
    values = column.dropna().to_numpy()
    if (values % 1).any():
        return False
    # Amounts seldom agree in their first digits, as serial numbers and stamps do.
    span = np.ptp(values)
    serial = span == len(values) - 1 or values.min() > max(1e5, 20 * span)
    differ = len(set(values)) == len(values)
    return bool((serial and differ) or PERHAPS_LABEL.fullmatch(words_of(name)))


def warn_of_labels(X: pd.DataFrame, keep: list[str], record: Record) -> None:
    names = [
        n for n, column in X.items() if n not in keep and _perhaps_labels(n, column)
    ]
    if names:
        record.cautions.append(
            f"The whole numbers in {quoted(names)} were analysed, but may be labels. "
            "If so, name them in --id or --drop."
        )
