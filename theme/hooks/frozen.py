"""Runs each page once, on all cores, and leaves the results where Quarto looks.

By itself Quarto would run the pages one after another, and again for each format.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from joblib import cpu_count

from table_report.kernel import quarto_environment
from typeset.pages import site_pages, with_includes

FREEZE = Path("_freeze")
SURVEY = "manual/reproducing"  # it says which pages use each study
MOST_WORKERS = 6
BREAK = "<!-- next page -->\n\n"
FORGET = "\n```{python}\n#| include: false\n%reset -f\n```\n\n"
BLANK = "function Pandoc(page) return pandoc.Pandoc({}, page.meta) end"


def _drop_if_changed(files: list[Path], frozen: str, stamp: Path) -> None:
    digest = hashlib.sha256(sys.prefix.encode())  # environments differ in their fonts
    for file in sorted(filter(Path.is_file, files)):
        digest.update(file.as_posix().encode() + file.read_bytes())
    if not stamp.exists() or stamp.read_text() != digest.hexdigest():
        for folder in (FREEZE, ".quarto/_freeze"):
            shutil.rmtree(Path(folder, frozen), ignore_errors=True)
        stamp.parent.mkdir(exist_ok=True)
        stamp.write_text(digest.hexdigest())


def drop_stale_cells() -> None:
    """Quarto notices an edit to a page, but not to what the page draws on."""
    patterns = (
        "code/**/*.py",
        "data/results/*.csv",
        "chapters/shared/*",
        "manual/**/_*.qmd",
        "environment.yml",
    )
    inputs = [file for pattern in patterns for file in Path().glob(pattern)]
    _drop_if_changed(inputs, ".", Path(".quarto/inputs.sha256"))
    _drop_if_changed(site_pages(Path()), SURVEY, Path(".quarto/pages.sha256"))


def _result(page: Path, form: str) -> Path:
    return FREEZE / page.with_suffix("") / "execute-results" / f"{form}.json"


def _digest(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def _is_frozen(page: Path, text: str) -> bool:
    result = _result(page, "typ")  # `./run chapter` refreshes only the site's copy
    return result.exists() and json.loads(result.read_bytes())["hash"] == _digest(text)


def _execute(texts: list[str], scratch: Path) -> dict[str, Any]:
    """Run pages as one document, so that they share the cost of starting Python."""
    settings = {
        "project": {"render": ["batch.qmd"]},
        "title": "Cells",  # or Quarto would take the first heading for a title
        "execute": {"echo": True, "freeze": "auto", "daemon": False},
        "format": {"html": {"minimal": True, "fig-format": "svg"}},
        "filters": [{"at": "pre-ast", "path": "blank.lua"}],
    }
    (scratch / "_quarto.yml").write_text(json.dumps(settings))
    (scratch / "blank.lua").write_text(BLANK)
    (scratch / "batch.qmd").write_text(f"{FORGET}{BREAK}".join(texts), encoding="utf-8")
    alone = quarto_environment() | {"QUARTO_PROFILE": "", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        ["quarto", "render"], cwd=scratch, env=alone, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads((scratch / _result(Path("batch"), "html")).read_bytes())["result"]


def _freeze(pages: dict[Path, str]) -> None:
    """Run these pages, and file each one's text and figures for both formats."""
    with TemporaryDirectory() as scratch:
        texts = [with_includes(page, Path()) for page in pages]
        batch = _execute(texts, Path(scratch))
        for page, part in zip(pages, batch["markdown"].split(BREAK), strict=True):
            folder, files = FREEZE / page.with_suffix(""), f"{page.stem}_files"
            shutil.rmtree(folder, ignore_errors=True)
            _result(page, "html").parent.mkdir(parents=True)
            for figure in re.findall(r"\(batch_files/(.*?)\)", part):
                (folder / figure).parent.mkdir(exist_ok=True)
                shutil.copy(Path(scratch, FREEZE, "batch", figure), folder / figure)
            text = part.replace("(batch_files/", f"({files}/")
            result = batch | {"markdown": text, "supporting": [files]}
            record = json.dumps({"hash": _digest(pages[page]), "result": result})
            for form in ("html", "typ"):
                _result(page, form).write_text(record)


def run_chapters() -> None:
    pages = site_pages(Path())
    # Dealt out by length, the shares take about equally long.
    texts = {
        p: p.read_text(encoding="utf-8") for p in sorted(pages, key=os.path.getsize)
    }
    due = [(p, t) for p, t in texts.items() if "{python}" in t and not _is_frozen(p, t)]
    if workers := min(cpu_count(), MOST_WORKERS, len(due)):
        print(f"Running {len(due)} page(s) on {workers} core(s)", flush=True)
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(_freeze, [dict(due[i::workers]) for i in range(workers)]))
