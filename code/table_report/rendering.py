"""Fill in the template, and have Quarto render it away from the reader's folder."""

import json
import os
import re
import subprocess
from pathlib import Path
from string import Template
from typing import Any

from .cell_errors import last_cell_error
from .failures import cell_failure, known_failure, other_failure
from .installation import doubt_about_quarto
from .saved import Source
from .text import literal, shortened, tidy

PAGES = "pages"  # the part of the stage where Quarto works
TEMPLATE = Path(__file__).with_name("report.qmd")
MENTIONS = Path(__file__).with_name("mentions.lua")
UNRESOLVED = re.compile(r"Unable to resolve crossref (@\S+)")
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def _title(file: Path) -> str:
    # Quarto runs shortcodes in a title however they are escaped, so marks are dropped.
    unmarked = re.sub(r"[^\w.,()-]", " ", file.name)
    name = shortened(tidy(unmarked), 40)
    markdown = re.sub(r"([_.])", r"\\\1", name)
    return f"Sparse PCA of {markdown}"


def fill_template(file: Path, folder: Path, settings: dict[str, Any]) -> str:
    """Point at the table by a relative path, so that the two can move together."""
    path = os.path.relpath(file, folder)
    arguments = [literal(path)]
    for name, value in settings.items():
        arguments.append(f"{name}={literal(value)}")
    template = Template(TEMPLATE.read_text(encoding="utf-8"))
    return template.substitute(
        title=json.dumps(_title(file), ensure_ascii=False),
        arguments="\n".join(f"    {argument}," for argument in arguments),
    )


def link_neighbours(folder: Path, stage: Path) -> None:
    """Let an edited report find the pictures and files that lie beside it."""
    (stage / PAGES).mkdir()
    for path in folder.iterdir():
        if path.name not in ("_quarto.yaml", ".quarto"):  # which would make a project
            (stage / PAGES / path.name).symlink_to(path)


def _run_quarto(page: Path, stage: Path, folder: Path) -> tuple[int, str]:
    from .kernel import quarto_environment  # needs the extra

    command = ["quarto", "render", str(page), "--execute-dir", str(folder)]
    command += ["--no-execute-daemon", "--lua-filter", str(MENTIONS)]
    # Under a name of the reader's choice, Quarto could write through a link.
    command += ["--metadata", f"output-file:{page.stem}"]
    command += ["--metadata", "keep-typ:true"]
    result = subprocess.run(
        command,
        cwd=stage,  # among the links, Python could import the reader's files
        env=quarto_environment() | {"NO_COLOR": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    return result.returncode, COLOUR_CODE.sub("", result.stdout)


def _why_it_failed(output: str, source: Source, stage: Path) -> str:
    if error := last_cell_error(stage):
        return cell_failure(error, source)
    sentence = known_failure(output, source) or other_failure(output, source)
    return sentence + doubt_about_quarto()


def _typeset_text(page: Path) -> str:
    """Return what Typst was given: its source, and the cells' figures."""
    files = [*page.parent.glob(f"{page.stem}.typ")]
    files += page.parent.glob(f"{page.stem}_files/figure-typst/*.svg")
    return "".join(file.read_text(encoding="utf-8") for file in files)


def render(source: Source, stage: Path, folder: Path) -> list[str]:
    """Leave report.html and report.pdf on the stage, and return notes for the reader.

    The cells run in `folder`.
    """
    from .glyphs import font_notes  # needs the extra

    # Under a random name, none of Quarto's files can clash with one of the reader's.
    page = stage.resolve() / PAGES / f"{stage.name}.qmd"
    page.parent.mkdir(exist_ok=True)
    page.write_text(source.text, encoding="utf-8")
    status, output = _run_quarto(page, stage, folder)
    if status:
        output = output.replace(f"{page.parent}/", "").replace(page.name, source.name)
        raise ValueError(_why_it_failed(output, source, stage))

    for suffix in (".html", ".pdf"):
        if page.with_suffix(suffix).exists():
            page.with_suffix(suffix).rename(stage / f"report{suffix}")
    notes = []
    for label in dict.fromkeys(UNRESOLVED.findall(output)):
        place = source.place(source.line_of(label))
        notes.append(f"{place}: {label} refers to nothing, so it prints as ?{label}.")
    if (stage / "report.pdf").exists():
        notes += font_notes(stage / "report.pdf", _typeset_text(page))
    return notes
