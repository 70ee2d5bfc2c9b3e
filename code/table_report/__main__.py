"""The command: analyse a table, or render an edited report again."""

import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

from .folder import STAGE, TABLES, check_free, created, protect_input, publish
from .options import Options, parser
from .rendering import check_quarto, fill_template, link_neighbours, render


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _new_source(file: Path, folder: Path, settings: dict[str, Any]) -> tuple[str, str]:
    """Analyse the table here, where progress shows; return the report and its gist."""
    from .analysis import analyse  # slow to import, so --help does not wait
    from .prose.findings import gist
    from .wording import reworded

    _say(f"Reading {file.name}")
    try:
        analysis = analyse(Options(file, **settings), verbose=True)
    except ValueError as error:
        raise ValueError(reworded(error)) from None
    return fill_template(file, folder, settings), gist(analysis)


def run(
    file: Path, out: Path | None = None, overwrite: bool = False, **settings: Any
) -> None:
    edited = file.suffix.lower() == ".qmd"
    if edited and (out or settings):
        raise ValueError("An edited report takes its options from its first cell.")
    folder = (file.parent if edited else out or Path("results")).resolve()
    stem, file = file.stem if edited else "report", file.parent.resolve() / file.name
    outputs = {f"{stem}.{end}": f"report.{end}" for end in ("html", "pdf")}
    outputs |= {name: name for name in (*TABLES, *["report.qmd"] * (not edited))}
    protect_input(file, folder, list(outputs))
    check_free(folder, list(outputs), overwrite)
    check_quarto()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ[STAGE], stage = scratch, Path(scratch)
        if edited:
            source, gist = file.read_text(encoding="utf-8"), ""
            link_neighbours(folder, stage)
        else:
            source, gist = _new_source(file, folder, settings)
        (stage / "report.qmd").write_text(source, encoding="utf-8")
        _say("Rendering the HTML and the PDF")
        with created(folder):
            render(stage / "report.qmd", folder)
            made = {new: stage / old for new, old in outputs.items()}
            made = {name: path for name, path in made.items() if path.exists()}
            check_free(folder, list(made), overwrite)  # the reader had time to edit
            publish(made, folder)
    print(f"{gist}Wrote {', '.join(made)} in {folder}")


def main() -> None:
    settings = vars(parser().parse_args())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        run(**settings)
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        _say("Stopped; nothing was written.")
        sys.exit(130)


if __name__ == "__main__":
    main()
