"""Items whose answers are written as words."""

import re
from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from ..text import series, tidy
from .doubts import typed
from .record import Record, quoted

BATTERY = 3  # columns; fewer on one scale are more often classes of rows
SHARING = 5  # columns with the same unknown words
YES_NO_BATTERY = 8  # side by side, since ordinary tables have several such classes
MOST_LEVELS = 9


def _two_sided(low: str, high: str) -> str:
    """Return a scale such as that from "strongly disagree" to "strongly agree"."""
    degrees = [
        ["completely {}", "totally {}", "extremely {}"],
        ["strongly {}", "{} strongly", "very {}"],
        ["{}", "moderately {}", "mostly {}"],
        ["somewhat {}", "{} somewhat", "fairly {}", "tend to {}"],
        ["slightly {}", "{} slightly", "{} a little"],
    ]
    lows = ["/".join(forms).replace("{}", low) for forms in degrees]
    highs = ["/".join(forms).replace("{}", high) for forms in reversed(degrees)]
    middle = (
        f"neutral/undecided/neither/neither {low} nor {high}/neither {high} nor {low}"
    )
    return ", ".join([*lows, middle, *highs])


# From lowest to highest; a slash joins words for one step.
SCALES = [
    _two_sided("disagree", "agree"),
    _two_sided("dissatisfied", "satisfied"),
    _two_sided("unlikely", "likely"),
    _two_sided("unimportant", "important"),
    _two_sided("inaccurate", "accurate"),
    "never, almost never/very rarely, rarely/seldom, occasionally, sometimes, "
    "often/frequently, very often, usually/most of the time, almost always, always",
    "not at all, a little/slightly, somewhat, moderately, quite a bit, "
    "very/very much/a lot, extremely",
    "not at all, several days, more than half the days, nearly every day",
    "very poor/very bad, poor/bad, fair/average, good, very good, excellent",
    "none, very low, low/mild, medium/moderate, high/severe, very high/very severe",
    "no/n/false, yes/y/true",
]
YES_NO = set(re.split(", |/", SCALES[-1]))
NO_ANSWER = {"don't know", "do not know", "not applicable", "prefer not to say", "."}


def _word(cell: str) -> str:
    return tidy(cell).casefold().replace("’", "'")


def _steps(scale: str) -> list[list[str]]:
    return [step.split("/") for step in scale.split(", ")]


def _words(text: pd.DataFrame, most: int) -> dict[str, set[str]]:
    """Return the words of each column that has few enough to be an item."""
    spellings = {name: set(column) - {""} for name, column in text.items()}
    return {n: set(map(_word, own)) for n, own in spellings.items() if len(own) < most}


def _battery(names: list[str], n_steps: int, columns: pd.Index) -> list[str]:
    """Return those of the columns on one scale that are items, and not classes."""
    if n_steps > 2:
        return names if len(names) >= BATTERY else []
    runs = [list(run) for on, run in groupby(columns, set(names).__contains__) if on]
    return [name for run in runs if len(run) >= YES_NO_BATTERY for name in run]


def score_items(
    cells: pd.DataFrame,
    text: pd.Index,
    levels: Sequence[str],
    keep: list[str],
    record: Record,
) -> pd.DataFrame:
    """Return the columns of text that are on an ordered scale, as numbers."""
    words = _words(cells[text], 10 * max(MOST_LEVELS, len(levels)))
    given = [[_word(str(level))] for level in levels]
    scored = {}
    for steps in filter(None, [given, *map(_steps, SCALES)]):
        known = {word for step in steps for word in step}
        names = [
            n for n, own in words.items() if own & known and own - known <= NO_ANSWER
        ]
        if steps is given and not names:
            raise ValueError("No column has all of its words in --levels.")
        if steps is not given:
            items = {*_battery(names, len(steps), cells.columns), *keep}
            names = [name for name in names if name in items]
        if not names:
            continue
        used = set().union(*(words.pop(name) for name in names))
        if steps is not given:  # a questionnaire offers only some of the steps
            steps = [[word for word in step if word in used] for step in steps]
        scores = {w: k for k, step in enumerate(filter(None, steps), 1) for w in step}
        for name in names:
            own = {cell: scores.get(_word(cell)) for cell in set(cells[name])}
            scored[name] = cells[name].map(own).astype(float)
        record.taken.append(_scoring(names, scores, used - known))
    _offer_levels({n: own for n, own in words.items() if own - YES_NO}, record)
    return pd.DataFrame(scored, cells.index)


def _scoring(names: list[str], scores: dict[str, int], gaps: set[str]) -> str:
    pairs = [f"{word!r} as {score}" for word, score in scores.items()]
    pairs += [f"{word!r} as a gap" for word in sorted(gaps)]
    return (
        f"The words in {quoted(names)} were scored: {series(pairs, 30, str)}. "
        "Pass --levels for another order."
    )


def _offer_levels(words: dict[str, set[str]], record: Record) -> None:
    """Name the largest set of columns whose words all occur in one of them."""
    small = {frozenset(own) for own in words.values() if 1 < len(own) <= MOST_LEVELS}
    sharing = {
        tuple(sorted(shared)): [name for name, own in words.items() if own <= shared]
        for shared in small
    }
    shared = max(sorted(sharing), key=lambda key: len(sharing[key]), default=())
    if len(sharing.get(shared, [])) >= SHARING:
        record.cautions.append(
            f"The columns {quoted(sharing[shared])} share a few words, and were left "
            "out. If those are answers on a scale, put them in order from the lowest, "
            f"after {typed(levels=shared)}."
        )
