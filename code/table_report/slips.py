"""Typing slips in an edited report that can be found before it is rendered."""

import re
from argparse import ArgumentError
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from .options import Options, parser
from .saved import Source

FRONT_MATTER = re.compile(r"^--- *\n(?s:.*?)^(---|\.\.\.) *$", re.MULTILINE)
# Such a value is valid, but swallows the settings down to the next quote.
OPEN_QUOTE = re.compile(r"""^ *[\w-]+: *("[^"\n]*|'[^'\n]*)\n *[\w-]+:""", re.MULTILINE)
KINDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
}


def _fits(value: Any, hint: Any) -> bool:
    if isinstance(hint, UnionType):
        return any(_fits(value, part) for part in get_args(hint))
    if get_origin(hint) is Sequence:
        return all(_fits(item, *get_args(hint)) for item in _items(value))
    if hint in (str, float) and type(value) in (int, float):
        return True  # a column may be called 2019, and a gap marked 999
    return type(value) is hint


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set) else [value]


def _kinds(hint: Any) -> list[str]:
    if isinstance(hint, UnionType):
        return [kind for part in get_args(hint) for kind in _kinds(part)]
    if get_origin(hint) is Sequence:
        return [*_kinds(*get_args(hint)), "a list of such"]
    return [KINDS[hint]] if hint in KINDS else []


def _refused_by_parser(name: str, value: Any) -> str:
    """Hold a value to the rules that it would meet on the command line."""
    command = parser()
    command.exit_on_error = False
    command.allow_abbrev = False
    option = name.replace("_", "-")
    typed = [f"--{option}={item}" for item in _items(value)]
    try:
        command.parse_known_args(["FILE", *typed])
    except ArgumentError as error:
        return f"{name}: {error.message}."
    return ""


def _table_fault(value: Any, folder: Path) -> str:
    if not isinstance(value, str):
        return f"The table's path must be {KINDS[str]}, not {value!r}."
    if not (folder / value).is_file():
        return f"There is no table at {value!r}, starting from the report's folder."
    return ""


def _option_fault(name: str, value: Any) -> str:
    hints = get_type_hints(Options)
    del hints["file"]
    if name not in hints:
        if close := get_close_matches(name.lower(), hints, n=1):
            return f"There is no option called {name}; did you mean {close[0]}?"
        return f"There is no option called {name}, only {', '.join(hints)}."
    if value is ... or value is None:
        return ""
    if not _fits(value, hints[name]):
        kinds = " or ".join(dict.fromkeys(_kinds(hints[name])))
        return f"{name} must be {kinds}, not {value!r}."
    return "" if isinstance(value, bool) else _refused_by_parser(name, value)


def _check_front_matter(source: Source) -> None:
    settings = FRONT_MATTER.search(source.text)
    if not settings:
        raise ValueError(
            f"{source.place(1)}: The settings at the top need a line of --- above "
            "them and another below."
        )
    if quote := OPEN_QUOTE.search(settings[0]):
        line = source.line_of(quote[0])
        raise ValueError(f"{source.place(line)}: A quote is opened but not closed.")


def check_source(source: Source, folder: Path) -> None:
    _check_front_matter(source)
    for name, argument in source.arguments().items():
        fault = ""
        if name != "file":
            fault = _option_fault(name, argument.value)
        elif argument.value is not ...:
            fault = _table_fault(argument.value, folder)
        if fault:
            raise ValueError(f"{source.place(argument.line)}: {fault}")
