"""Long names, cut so that they still differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby

from .text import shortened

WORD = re.compile(r"[^\W_]+[\W_]*|[\W_]+")  # with the marks that follow it
STEM = 12  # characters: a shorter run of shared words is not worth cutting


def distinct(names: Iterable[str], most: int) -> dict[str, str]:
    """Return for each name a label of its own, of about this many characters.

    Long names that begin alike, as a survey's items do, lose the words that they share.
    """
    labels = {name: shortened(name, most) for name in names}
    long = [name for name in labels if len(name) > most]
    for family in _alike({name: name[:STEM] for name in long}):
        labels |= _telling_words(family, most)
    for family in _alike({name: labels[name] for name in long}):
        labels |= _telling_words(family, most)
    return _numbered(labels)


def _alike(keys: dict[str, str]) -> list[list[str]]:
    """Return each set of several names that have one key."""
    families = defaultdict(list)
    for name, key in keys.items():
        families[key].append(name)
    return [family for family in families.values() if len(family) > 1]


def _telling_words(family: list[str], most: int) -> dict[str, str]:
    shared = set.intersection(*(set(WORD.findall(name)) for name in family))
    labels = {}
    for name in family:
        runs: list[str] = []
        for is_shared, words in groupby(WORD.findall(name), shared.__contains__):
            run = "".join(words)
            if is_shared and len(run) > STEM:
                start = "" if runs else run[:STEM].rsplit(" ", 1)[0]
                run = f"{start}…"
            runs.append(run)
        labels[name] = shortened("".join(runs).replace(" …", "…"), most)
    return labels


def _numbered(labels: dict[str, str]) -> dict[str, str]:
    """Tell apart any that are still alike, as when one long word differs inside."""
    counts = Counter(labels.values())
    seen = Counter[str]()
    numbered = {}
    for name, label in labels.items():
        seen[label] += 1
        numbered[name] = label if counts[label] == 1 else f"{label} [{seen[label]}]"
    return numbered
