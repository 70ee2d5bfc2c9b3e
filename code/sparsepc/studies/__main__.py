"""Run the book's studies, and write their tables and figures."""

import argparse
import sys
import tempfile
from pathlib import Path

from . import store


def _cores(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(
            f"{text} is not a count of cores, or -1 for all"
        )
    return int(text)


def _check_writable(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m sparsepc.studies", description=__doc__
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="with none, list them")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--out", type=Path, default=Path(), metavar="DIR", help="where to write"
    )
    where.add_argument(
        "--store", action="store_true", help="replace the book's stored tables"
    )
    parser.add_argument(
        "--jobs", type=_cores, default=-1, help="cores to use (default: all)"
    )
    return parser


def _recompute(name: str, folder: Path, options: argparse.Namespace) -> None:
    """Write a study's table and, unless the table is to be stored, its figures."""
    from .catalogue import FIGURES, STUDIES
    from .figures.style import save
    from .real.datasets import DownloadError

    study = STUDIES[name]
    if options.store and not study.stored:
        print(f"{name} is not stored: it runs whenever its chapter renders.")
        return
    path = folder / f"{name}.csv"
    try:
        table = study.write(path, options.jobs)
    except DownloadError as error:
        sys.exit(str(error))
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. This study needs the extra: pip install '.[data]'")
    print(f"wrote {path}")
    if options.store:
        return
    for label, draw in FIGURES[name].items():
        save(draw(table), folder, f"fig-{label}")
        print(f"drew {folder / f'fig-{label}'}.svg and .pdf")


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    try:
        from .catalogue import FIGURES, STUDIES
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. The studies need the extra: pip install '.[studies]'")

    if unknown := [name for name in options.names if name not in STUDIES]:
        parser.error(
            f"no study named {', '.join(unknown)}; run with no name to list them"
        )
    if options.store and not store.in_checkout():
        parser.error("--store works only in the book's checkout; use --out DIR")
    if not (options.names or options.store):
        for name, drawings in FIGURES.items():
            labels = ", ".join(f"fig-{label}" for label in drawings)
            print(f"{name:18}{labels or '(a table)'}")
        return
    folder = store.RESULTS if options.store else options.out
    try:
        _check_writable(folder)
    except OSError as error:
        parser.error(f"cannot write into the folder {folder}: {error.strerror}")
    stored = [name for name, study in STUDIES.items() if study.stored]
    for name in options.names or stored:
        _recompute(name, folder, options)


if __name__ == "__main__":
    main()
