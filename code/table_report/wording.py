"""The library's warnings and refusals, which speak to a programmer, for a reader.

Each is known by its code, and its sentence is built from its fields.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from sparsepc.core.messages import (
    ONE_SCALE,
    Coded,
    CodedWarning,
    listing,
    shown,
)
from sparsepc.evidence.notices import TableNotice

from .options import OWN_SCALE_ROWS

Fields = dict[str, Any]

OPTION_FOR = {
    "n_components": "--components",
    "n_nonzero": "--variables",
    "max_work": "--max-work",
}
# Two warnings with one code are still two if they differ in these fields, which
# give another remedy or name other columns.
TELLING_FIELDS = {
    "unconverged": ["round_off"],
    "thin_pairs": ["example"],
}


def _unproved(fields: Fields) -> str:
    """A report seeks a proof for the first component only."""
    advice = "Raise --max-work, or lower --variables."
    if fields["round_off"]:
        advice = ONE_SCALE
    return (
        "The search for the best first component ended without a proof: the best that "
        f"it found has variance {fields['value']:.7g}, and none can exceed "
        f"{fields['bound']:.7g}. {advice}"
    )


def _unconverged(fields: Fields) -> str:
    text = (
        "A solver stopped early, so some weights may be a little off. Its error was "
        f"{fields['reached']:.2e} after {fields['steps']} iterations, but "
        f"{fields['asked']:.2e} was asked for."
    )
    if fields["round_off"]:
        return f"{text} {ONE_SCALE}"
    return text  # the command has no option for more steps


def _shares_past_whole(_: Fields) -> str:
    return (
        "The shares of variance pass 100%, and are scaled back. Gaps can cause this: "
        "lower --components."
    )


def _totals_row(_: Fields) -> str:
    return "The last row is the sum of the others. If it holds totals, drop it."


def _symmetric_table(_: Fields) -> str:
    return "The table is square and symmetric, but is taken for rows of observations."


def _other_units(fields: Fields) -> str:
    more_or_less = "more" if fields["larger"] else "less"
    action = "were left as they are"
    if fields["matched"]:
        action = "were brought to the others' scale"
    return (
        f"Column {shown(fields['column'])} varies far {more_or_less} in task "
        f"{shown(fields['task'])} than in most. Such columns ({fields['count']} in "
        f"all, in task(s) {listing(fields['tasks'])}) {action}. Look for outliers, or "
        "for other units, which --scale task allows if each task has "
        f"{OWN_SCALE_ROWS} rows or so."
    )


def _not_positive(fields: Fields) -> str:
    return (
        "--transform log needs positive values, but there are zeros or negative ones "
        f"in {listing(fields['columns'])}. Use --transform rank."
    )


def _too_wide_for_gaps(fields: Fields) -> str:
    return (
        f"A table with gaps is limited to {fields['most']:,} columns, and this one has "
        f"{fields['n_features']:,}. Keep fewer columns, or fill in the missing values."
    )


def _too_many_components(fields: Fields) -> str:
    p = fields["n_features"]
    return (
        f"With {p} columns, --components must be a whole number from 1 to {p}, not "
        f"{fields['n_components']}."
    )


def _setting(fields: Fields) -> str:
    name = OPTION_FOR.get(fields["name"], fields["name"])
    return f"{name} must be {fields['allowed']}, not {shown(fields['value'])}."


def _wrong_length(fields: Fields) -> str:
    name = OPTION_FOR.get(fields["name"], fields["name"])
    return f"{name} has {fields['length']} entries for {fields['k']} component(s)."


def _extreme_units(fields: Fields) -> str:
    return (
        f"The largest entry of the table is {fields['size']:.1e}; change units so that "
        f"it lies between {fields['least']:.0e} and {fields['most']:.0e}."
    )


SENTENCES: dict[str, Callable[[Fields], str]] = {
    # Warnings
    "unproved": _unproved,
    "unconverged": _unconverged,
    "shares_past_whole": _shares_past_whole,
    "totals_row": _totals_row,
    "symmetric_table": _symmetric_table,
    "other_units": _other_units,
    # Refusals
    "not_positive": _not_positive,
    "too_wide_for_gaps": _too_wide_for_gaps,
    "too_many_components": _too_many_components,
    "setting": _setting,
    "wrong_length": _wrong_length,
    "extreme_units": _extreme_units,
}


def reworded(message: Exception | str) -> str:
    """Return a message in the command's terms, or as it is if it has no entry."""
    if isinstance(message, Coded) and message.code in SENTENCES:
        sentence = SENTENCES[message.code]
        return sentence(message.fields)
    return str(message)


def _is_in_the_summary(warning: Warning | str) -> bool:
    """Say whether the report's summary gives this in its own words."""
    if isinstance(warning, TableNotice):
        return True
    return isinstance(warning, CodedWarning) and warning.code == "shortened"


def _kind(warning: Warning | str) -> Hashable:
    """Return what a warning has in common with its repeats."""
    if isinstance(warning, CodedWarning) and warning.code:
        names = TELLING_FIELDS.get(warning.code, [])
        details = [str(warning.fields[name]) for name in names]
        return warning.code, *details
    # Another package's warning has only its words to go by.
    words = str(warning).split()
    return tuple(word for word in words if not any(map(str.isdigit, word)))


def warnings_to_show(caught: Iterable[Warning | str]) -> list[str]:
    """Word the first warning of each kind, since refits repeat it with other figures.

    The kinds are listed in the order in which they last arose.
    """
    kept: dict[Hashable, Warning | str] = {}
    for warning in caught:
        if _is_in_the_summary(warning):
            continue
        kind = _kind(warning)
        first = kept.pop(kind, warning)
        kept[kind] = first
    return [reworded(warning) for warning in kept.values()]
