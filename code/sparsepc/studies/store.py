"""Stored tables: one CSV file each, whose first line records how it was made."""

import ast
import hashlib
import io
import json
import os
import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

PACKAGE = Path(__file__).resolve().parents[1]
PROJECT = PACKAGE.parents[1]
RESULTS = PROJECT / "data" / "results"
# A hash must describe the code that is running, even if a file is edited meanwhile.
_AS_IMPORTED = {file: file.read_bytes() for file in PACKAGE.rglob("*.py")}


class DamagedTableError(ValueError):
    """A stored table is missing, or is not what was written."""


def in_checkout() -> bool:
    return (PROJECT / "_quarto.yml").exists()


def replace_text(path: Path, text: str) -> None:
    """Replace the file in one step, so that an interruption leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}.partial")
    try:
        draft.write_text(text, encoding="utf-8", newline="\n")
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def save(path: Path, table: pd.DataFrame, record: dict[str, Any]) -> None:
    body = table.to_csv(index=False, float_format="%.6g", lineterminator="\n")
    versions = {name: version(name) for name in ("numpy", "scipy", "scikit-learn")}
    header = json.dumps({**record, "versions": versions, "sha256": _digest(body)})
    replace_text(path, f"# {header}\n{body}")


def load(
    path: Path, command: str, keys: Iterable[str] = ()
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return a table and its record, which must have `keys`; `command` rebuilds it."""
    try:
        header, _, body = path.read_text(encoding="utf-8").partition("\n")
        record = json.loads(header.removeprefix("# "))
        if lacking := [
            key for key in (*keys, "versions", "sha256") if key not in record
        ]:
            raise ValueError(f"its first line lacks {', '.join(lacking)}")
        if record["sha256"] != _digest(body):
            raise ValueError("its checksum does not match")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DamagedTableError(
            f"The stored table {path.name} is missing or damaged ({error}). Rebuild it "
            f"with: {command}"
        ) from error
    return pd.read_csv(io.StringIO(body), keep_default_na=False, na_values=[""]), record


def _source(file: Path) -> str:
    return (_AS_IMPORTED.get(file) or file.read_bytes()).decode()


@cache  # the studies share most of their source
def _without_comments(text: str, suffix: str) -> str:
    if suffix != ".py":
        return " ".join(re.sub(r"(?m)(^|\s)# .*", "", text).split())
    tree = ast.parse(text)
    for node in ast.walk(tree):
        scopes = (ast.Module, ast.ClassDef, ast.FunctionDef)
        if isinstance(node, scopes) and ast.get_docstring(node) is not None:
            node.body[0] = ast.Pass()
    tree.body = [node for node in tree.body if not _imports_the_package(node)]
    return ast.unparse(tree)


def _imports_the_package(node: ast.stmt) -> bool:
    """A benchmark is the same race wherever the package keeps what it calls."""
    module = node.module if isinstance(node, ast.ImportFrom) else None
    return (module or "").split(".")[0] == PACKAGE.name


def code_hash(files: Iterable[Path]) -> str:
    """Hash Python or R source, ignoring comments, docstrings and layout."""
    texts = [_without_comments(_source(file), file.suffix) for file in sorted(files)]
    return _digest("\n".join(texts))[:16]


@cache
def _relative_imports(file: Path) -> set[Path]:
    candidates = []
    for node in ast.walk(ast.parse(_source(file))):
        if isinstance(node, ast.ImportFrom) and node.level:
            parts = (node.module or "").split(".")
            origin = file.parents[node.level - 1].joinpath(*parts)
            candidates += [origin.with_suffix(".py"), origin / "__init__.py"]
            candidates += [origin / f"{alias.name}.py" for alias in node.names]
    return {path for path in candidates if path.exists()}


def imported_files(file: Path) -> set[Path]:
    """Return a module and every file that it reaches by relative imports."""
    found: set[Path] = set()
    new = {file}
    while new:
        found |= new
        new = set().union(*map(_relative_imports, new)) - found
    return found


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
