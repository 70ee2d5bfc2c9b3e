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
    from .prose.terminal import gist
    from .wording import reworded

    _say(f"Reading {file.name}")
    try:
        analysis = analyse(Options(file, **settings), verbose=True)
    except ValueError as error:
        raise ValueError(reworded(error)) from None
    return fill_template(file, folder, settings), gist(analysis)


def _outputs(file: Path, edited: bool) -> dict[str, str]:
    """Map each file's name in the reader's folder to its name on the stage."""
    stem = file.stem if edited else "report"
    outputs = {f"{stem}.html": "report.html", f"{stem}.pdf": "report.pdf"}
    for name in TABLES:
        outputs[name] = name
    if not edited:
        outputs["report.qmd"] = "report.qmd"
    return outputs


def _render_and_publish(
    stage: Path, folder: Path, outputs: dict[str, str], overwrite: bool
) -> list[str]:
    """Return the names of the files written. An edited report may make fewer."""
    with created(folder):
        render(stage / "report.qmd", folder)
        made = {}
        for name, staged_name in outputs.items():
            path = stage / staged_name
            if path.exists():
                made[name] = path
        check_free(folder, list(made), overwrite)  # the reader had time to edit
        publish(made, folder)
    return list(made)


def run(
    file: Path, out: Path | None = None, overwrite: bool = False, **settings: Any
) -> None:
    edited = file.suffix.lower() == ".qmd"
    if edited and (out or settings):
        raise ValueError("An edited report takes its options from its first cell.")
    file = file.parent.resolve() / file.name  # a link keeps its own name
    if edited:
        out = file.parent
    folder = (out or Path("results")).resolve()
    outputs = _outputs(file, edited)
    protect_input(file, folder, list(outputs))
    check_free(folder, list(outputs), overwrite)
    check_quarto()

    with tempfile.TemporaryDirectory() as scratch:
        os.environ[STAGE] = scratch
        stage = Path(scratch)
        if edited:
            source = file.read_text(encoding="utf-8")
            gist = ""
            link_neighbours(folder, stage)
        else:
            source, gist = _new_source(file, folder, settings)
        (stage / "report.qmd").write_text(source, encoding="utf-8")
        _say("Rendering the HTML and the PDF")
        written = _render_and_publish(stage, folder, outputs, overwrite)
    print(f"{gist}Wrote {', '.join(written)} in {folder}")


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
