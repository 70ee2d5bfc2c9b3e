"""Runs a reader's cell inside the browser's worker, and sends the page what it shows.

Each message is JSON, with one of the keys `text`, `panels` and `error`.
"""

import io
import json
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any

import numpy as np

Source = dict[str, str]  # its name and code and, for a loop, its module

# Past these, an endless loop or a huge table would freeze the page.
MOST_CHARACTERS = 20_000
MOST_PANELS = 24
MOST_NUMBERS = 50_000
MOST_FRAMES = 4
LONGEST_ERROR = 2_000
MISSING = (
    "The browser has only NumPy, and sparsepc's algorithms, datasets, sketch and "
    "exercises. For the rest, copy the cell into a local Python."
)


class Screen(io.TextIOBase):
    """Passes on what a cell prints and draws, up to the limits."""

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._characters = 0
        self._panels = 0
        self._numbers = 0

    def post(self, **message: Any) -> None:
        self._send(json.dumps(message, default=_as_list))

    def write(self, text: str) -> int:
        room = MOST_CHARACTERS - self._characters
        self._characters += len(text)
        if text and room > 0:
            self.post(text=text[:room])
        if 0 <= room < len(text):
            self.post(text=f"\n[Only {MOST_CHARACTERS:,} characters are shown.]\n")
        return len(text)

    def show(self, panels: Sequence[Any]) -> None:
        self._panels += len(panels)
        if self._panels > MOST_PANELS:
            raise ValueError(f"The page draws at most {MOST_PANELS} panels in a run.")
        arrays = [array for panel in panels for array in panel.values.values()]
        self._numbers += sum(array.size for array in arrays)
        if self._numbers > MOST_NUMBERS:
            raise ValueError(f"The page draws at most {MOST_NUMBERS:,} numbers a run.")
        style = import_module("sparsepc.sketch.panels")
        shown = [vars(panel) for panel in panels]
        self.post(panels=shown, colours=style.COLOURS, blank=style.BLANK)


def _as_list(array: np.ndarray) -> Any:
    return np.where(np.isnan(array), np.array(None), array).tolist()


def _execute(source: Source, names: dict[str, Any]) -> None:
    name = source["name"]
    code = source["code"]
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    exec(compile(code, name, "exec"), names)


def _load_package(loops: list[Source], screen: Screen) -> None:
    """Import the package afresh, with the reader's loops in place of its own."""
    for name in [name for name in sys.modules if name.split(".")[0] == "sparsepc"]:
        del sys.modules[name]
    # The other modules copy names from `power`, so it must change before they load.
    for loop in sorted(loops, key=lambda loop: loop["module"] != "power"):
        _execute(loop, vars(import_module(f"sparsepc.algorithms.{loop['module']}")))
    vars(import_module("sparsepc.sketch"))["show"] = screen.show


def _short_traceback(error: BaseException, names: list[str]) -> str:
    """Keep the last few frames of the reader's own code, and the message."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [
        f"In {frame.filename}, line {frame.lineno}:\n    {frame.line}\n"
        for frame in frames
        if frame.filename in names
    ]
    if isinstance(error, ModuleNotFoundError):
        message = f"ModuleNotFoundError: {error.name}. {MISSING}"
    else:
        message = "".join(traceback.format_exception_only(error)).rstrip()
    return "".join(lines[-MOST_FRAMES:]) + message[:LONGEST_ERROR]


@contextmanager
def _numpy_restored() -> Iterator[None]:
    """Undo a run's seed and settings, and a slip such as `np.linalg.norm = 1`."""
    saved = {module: vars(module).copy() for module in (np, np.linalg, np.random)}
    try:
        with warnings.catch_warnings(), np.errstate(), np.printoptions():
            yield
    finally:
        for module, names in saved.items():
            vars(module).update(names)
        np.random.seed()


def run(request: str, send: Callable[[str], None]) -> None:
    """Run a cell as a script, after the loops that the request lists before it."""
    sources = json.loads(request)
    *loops, cell = sources
    screen: Any = Screen(send)
    try:
        with redirect_stdout(screen), redirect_stderr(screen), _numpy_restored():
            _load_package(loops, screen)
            _execute(cell, {"__name__": "__main__"})
    except BaseException as error:  # even `exit()` must leave Python running
        if not isinstance(error, SystemExit) or error.code:
            names = [source["name"] for source in sources]
            screen.post(error=_short_traceback(error, names))
