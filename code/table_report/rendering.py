"""Fill in the template, and have Quarto render it away from the reader's folder."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template
from typing import Any

from .folder import TABLES
from .text import literal, shortened, tidy

TEMPLATE = Path(__file__).with_name("report.qmd")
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


def check_quarto() -> None:
    if not shutil.which("quarto"):
        raise ValueError("Quarto is not on the PATH. Use ./run analyse, which has it.")


def link_neighbours(folder: Path, stage: Path) -> None:
    """Let an edited report find the pictures and files that lie beside it."""
    for path in folder.iterdir():
        ours = path.name in TABLES or re.fullmatch(r"report(\.\w+|_files)", path.name)
        hidden_or_settings = path.name.startswith((".", "_quarto"))
        if not ours and not hidden_or_settings:
            (stage / path.name).symlink_to(path)


def render(source: Path, folder: Path) -> None:
    """Render beside `source`, running its cells in `folder`."""
    result = subprocess.run(
        ["quarto", "render", source.name, "--execute-dir", folder],
        cwd=source.parent,
        env=os.environ | {"QUARTO_PYTHON": sys.executable, "NO_COLOR": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        output = COLOUR_CODE.sub("", result.stdout)
        lines = output.strip().splitlines()
        ending = "\n".join(lines[-20:])
        raise ValueError(f"{ending}\n\nQuarto failed, so nothing was written.")
