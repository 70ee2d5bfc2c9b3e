"""An IPython extension that tells the command why a cell failed.

Quarto passes on only a printed traceback, from which a refusal cannot be reworded.
"""

import json
import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from traceback import extract_tb
from typing import Any

from .folder import STAGE

NOTE = "failed-cell.json"
LINE_IN_CELL = re.compile(r" on line \d+| \(detected at line \d+\)")
REPORT_MODULE = str(Path(__file__).with_name("report.py"))


@dataclass(frozen=True)
class CellError:
    cell: str
    line: int  # within the cell, from 1
    message: str
    is_refusal: bool = False


def _described(cell: str, error: BaseException) -> CellError:
    from .wording import reworded  # slow to import, and seldom needed

    # A cell that does not compile has no frame of its own.
    frames = extract_tb(error.__traceback__)
    in_cell = [frame.lineno or 1 for frame in frames if frame.name == "<module>"]
    if isinstance(error, SyntaxError) and not in_cell:
        reason = LINE_IN_CELL.sub("", error.msg)
        message = f"Python cannot read this: {reason}"
        return CellError(cell, error.lineno or 1, message)
    line = in_cell[0] if in_cell else 1
    in_report = any(frame.filename == REPORT_MODULE for frame in frames)
    if in_report and isinstance(error, ValueError | OSError):
        return CellError(cell, line, reworded(error), is_refusal=True)
    return CellError(cell, line, f"{type(error).__name__}: {error}")


def _keep_note(result: Any) -> None:
    note = Path(os.environ[STAGE], NOTE)
    note.unlink(missing_ok=True)  # if this cell ran, an earlier error was allowed
    if error := result.error_before_exec or result.error_in_exec:
        cell = result.info.raw_cell.strip("\n")  # as IPython numbers its lines
        note.write_text(json.dumps(asdict(_described(cell, error))))


def load_ipython_extension(shell: Any) -> None:
    shell.events.register("post_run_cell", _keep_note)


def last_cell_error(stage: Path) -> CellError | None:
    note = stage / NOTE
    if not note.exists():
        return None
    return CellError(**json.loads(note.read_text()))
