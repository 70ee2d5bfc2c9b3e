"""Before a render: check the Python, fetch assets, and run the chapters."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import assets


def _has_kernel() -> bool:
    from table_report.installation import has_kernel  # once the checkout is linked

    return has_kernel()


def check_python() -> None:
    """The package finds the stored tables and figures/ by its place in the checkout."""
    package = find_spec("sparsepc")
    here = Path("code/sparsepc/__init__.py").resolve()
    linked = package and package.origin and Path(package.origin).resolve() == here
    needed = (
        "ipykernel",
        "lxml",
        "nilearn",
        "pagefind",
        "pypdfium2",
        "quartodoc",
        "typeset",
    )
    if not (linked and all(map(find_spec, needed)) and _has_kernel()):
        sys.exit(
            f"Quarto is using {sys.executable}, which is not set up for this book.\n"
            'Use ./run book, or activate an environment and pip install -e ".[book]"'
        )


if __name__ == "__main__":
    check_python()
    import live_files
    from frozen import drop_stale_cells, run_chapters
    from sparsepc.studies.catalogue import outdated

    book = "book" in os.environ["QUARTO_PROFILE"]
    live = live_files.gather() if book else {}
    quarto_share = Path(os.environ["QUARTO_SHARE_PATH"])
    assets.install(assets.gather(Path(sys.prefix), quarto_share, live))
    drop_stale_cells()
    for name, command in outdated().items():
        print(
            f"Note: the code behind the table {name} has changed. Refresh it: {command}"
        )
    if book and "QUARTO_PROJECT_RENDER_ALL" in os.environ:
        run_chapters()
