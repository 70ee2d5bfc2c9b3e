"""What can be learnt from a report's source without running it."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CELL = re.compile(r"^```+ *\{python\b.*\n((?s:.*?))^```", re.MULTILINE)
MAGIC = re.compile(r"^[%!]", re.MULTILINE)
SAVES_TABLES = re.compile(r"^[^#\n]*\.save_tables\(", re.MULTILINE)


@dataclass(frozen=True)
class Argument:
    line: int
    value: Any  # an Ellipsis if only running the cell would tell


@dataclass(frozen=True)
class Source:
    """The text of a report, and the name by which its reader knows it."""

    name: str
    text: str

    @classmethod
    def read(cls, file: Path) -> "Source":
        if not file.is_file():
            raise ValueError(f"There is no file at {file}.")
        try:
            return cls(file.name, file.read_text(encoding="utf-8-sig"))
        except UnicodeError:
            raise ValueError(f"{file.name} must be saved as UTF-8 text.") from None

    def place(self, line: int | None) -> str:
        return f"{self.name}, line {line}" if line else self.name

    def line_of(self, words: str) -> int | None:
        before, found, _ = self.text.partition(words)
        return before.count("\n") + 1 if found else None

    def saves_tables(self) -> bool:
        return any(map(SAVES_TABLES.search, CELL.findall(self.text)))

    def arguments(self) -> dict[str, Argument]:
        """Return what the first call of `Report` is given, with the table as `file`."""
        for call in self._calls():
            if isinstance(call.func, ast.Name) and call.func.id == "Report":
                nodes = dict(zip(["file"], call.args, strict=False))
                nodes |= {word.arg: word.value for word in call.keywords if word.arg}
                return {name: _argument(node) for name, node in nodes.items()}
        return {}

    def _calls(self) -> Iterator[ast.Call]:
        for cell in CELL.finditer(self.text):
            padding = "\n" * self.text.count("\n", 0, cell.start(1))
            try:
                tree = ast.parse(padding + MAGIC.sub("#", cell[1]))
            except (SyntaxError, ValueError):
                continue  # the kernel is the judge, since IPython allows more
            yield from (node for node in ast.walk(tree) if isinstance(node, ast.Call))


def _argument(node: ast.expr) -> Argument:
    with suppress(ValueError, TypeError):
        return Argument(node.lineno, ast.literal_eval(node))
    return Argument(node.lineno, ...)
