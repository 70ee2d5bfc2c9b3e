"""The command: analyse a table, or render an edited report again."""

import os
import shlex
import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from .folder import (
    STAGE,
    TABLES,
    Destination,
    check_free,
    created,
    protect_input,
    publish,
)
from .installation import check_packages, check_quarto
from .options import Options, parser
from .record import subject_named_in, subject_of
from .rendering import fill_template, link_neighbours, render
from .saved import Source
from .slips import check_source


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _new_source(
    file: Path, folder: Path, settings: dict[str, Any], placing: Sequence[str] = ()
) -> tuple[str, str]:
    """Analyse the table here, where progress shows; return the report and its gist.

    `placing` holds the options that said where to write, for a refusal to repeat.
    """
    from .analysis import analyse  # slow to import, so --help does not wait
    from .prose.terminal import gist
    from .reading.doubts import refusal
    from .reading.table import read_table
    from .wording import reworded

    _say(f"Reading {file.name}")
    options = Options(file, **settings)
    try:
        table = read_table(options)
        if table.doubts:
            raise ValueError(" ".join([refusal(table, options), *placing]))
        analysis = analyse(options, table, verbose=True)
    except ValueError as error:
        raise ValueError(reworded(error)) from None
    return fill_template(file, folder, settings), gist(analysis)


def _outputs(to: Destination) -> dict[str, str]:
    """Map each file's name in the reader's folder to its name on the stage."""
    outputs = {f"{to.stem}.html": "report.html", f"{to.stem}.pdf": "report.pdf"}
    for name in TABLES:
        outputs[name] = name
    if not to.edited:
        outputs["report.qmd"] = "report.qmd"
    return outputs


@contextmanager
def _stage() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ[STAGE] = scratch
        yield Path(scratch)


def _render_and_publish(source: Source, stage: Path, to: Destination) -> str:
    """Say which files were written. An edited report may make fewer."""
    _say("Rendering the HTML and the PDF")
    with created(to.folder):
        notes = render(source, stage, to.folder)
        made = {}
        for name, staged_name in _outputs(to).items():
            path = stage / staged_name
            if path.exists():
                made[name] = path
        check_free(to, list(made))  # the reader had time to edit
        publish(made, to)
    for note in notes:
        _say(f"Note: {note}")
    return f"Wrote {', '.join(made)} in {to.folder}"


def _report_on_table(
    file: Path, out: Path | None, overwrite: bool, settings: dict[str, Any]
) -> None:
    folder = (out or Path("results")).resolve()
    placing = [f"--out {shlex.quote(str(folder))}"] if out else []
    if overwrite:
        placing.append("--overwrite")
    subject = subject_of(file, settings.get("sheet"), folder)
    to = Destination(folder, subject, None, overwrite)
    if file.is_file():  # otherwise the reading has the better refusal
        protect_input(file, folder, list(_outputs(to)))
        check_free(to, list(_outputs(to)))
    check_quarto()
    with _stage() as stage:
        text, gist = _new_source(file, folder, settings, placing)
        (stage / "report.qmd").write_text(text, encoding="utf-8")
        written = _render_and_publish(Source("report.qmd", text), stage, to)
    print(f"{gist}{written}")


def _render_again(file: Path, overwrite: bool) -> None:
    folder = file.parent
    source = Source.read(file)
    check_source(source, folder)
    to = Destination(folder, subject_named_in(source, folder), file, overwrite)
    names = [name for name in _outputs(to) if name not in TABLES]
    # If its table is not known, a slip may be the cause, and is the thing to name.
    if to.subject and source.saves_tables():
        protect_input(folder / to.subject.path, folder, TABLES)
        names += TABLES
    check_free(to, names)
    check_quarto()
    with _stage() as stage:
        link_neighbours(folder, stage)
        print(_render_and_publish(source, stage, to))


def run(
    file: Path, out: Path | None = None, overwrite: bool = False, **settings: Any
) -> None:
    check_packages()
    file = file.parent.resolve() / file.name  # a link keeps its own name
    if file.suffix.lower() != ".qmd":
        _report_on_table(file, out, overwrite, settings)
    elif out or settings:
        raise ValueError(
            "An edited report is rendered in its own folder, and takes its options "
            "from its first cell. Only --overwrite can be passed."
        )
    else:
        _render_again(file, overwrite)


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # a terminal may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    settings = vars(parser().parse_args(arguments))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ["PYTHONSAFEPATH"] = "1"  # or workers would import the reader's numpy.py
    try:
        run(**settings)
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        _say("Stopped; nothing was written.")
        sys.exit(130)


if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the reader's folder, which `python -m` puts first
    main()
