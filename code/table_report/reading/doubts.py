"""What a file leaves open, and the one message that asks about it."""

import shlex
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from ..options import Options, command_name

if TYPE_CHECKING:
    from .table import Table

SPELT = {"\t": "tab", " ": "space"}


@dataclass(frozen=True)
class Doubt:
    """A cause in plain words, and the fields of `Options` for its likeliest reading.

    If the doubt `is_slight`, that reading is taken, and the reader is only told.
    """

    sentence: str
    settings: dict[str, Any]
    is_slight: bool = False

    @property
    def options(self) -> list[str]:
        return arguments(self.settings)

    def __str__(self) -> str:
        return self.sentence


class Ambiguous(Exception):
    """Raised by a step, so that the reading starts again with its doubts settled."""

    def __init__(self, *doubts: Doubt) -> None:
        self.doubts = doubts


def settled(options: Options, doubt: Doubt) -> Options:
    changes = dict(doubt.settings)
    for name, value in doubt.settings.items():
        if isinstance(value, list):
            changes[name] = [*getattr(options, name), *value]
    return replace(options, **changes)


def _words(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is True:
        return [flag]
    values = value if isinstance(value, list | tuple | range) else [value]
    words = [str(item) for item in values]
    if name == "variables":
        words = [",".join(words)]
    if name in ("sep", "thousands"):
        words = [SPELT.get(value, value)]
    if any(word.startswith("-") for word in words):  # or it would pass for an option
        return [f"{flag}={word}" for word in words]
    return [flag, *words] if words else []


def arguments(settings: dict[str, Any]) -> list[str]:
    return [word for name, value in settings.items() for word in _words(name, value)]


def typed(**settings: Any) -> str:
    """Return options as they are typed in a shell."""
    return shlex.join(arguments(settings))


def refusal(table: "Table", options: Options) -> str:
    """Name every doubt, and end with the command for the likeliest reading."""
    for doubt in table.doubts:
        options = settled(options, doubt)
    settings = {}
    for option in fields(options):
        value = getattr(options, option.name)
        if option.name != "file" and value != option.default:
            settings[option.name] = value
    lines = [
        "The file can be read in more than one way.",
        *(f"- {doubt}" for doubt in table.doubts),
        "For the likeliest reading, run:",
        f"  {command_name()} {shlex.quote(str(options.file))} {typed(**settings)}",
    ]
    return "\n".join(lines)
