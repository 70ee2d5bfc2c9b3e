"""The `sparsepc` program that pip installs."""

import argparse
import os
import shlex
import shutil
import sys
from pathlib import Path

from .__main__ import main as analyse


def _as_called() -> str:
    """The shell hands over a whole path, even if only the name was typed."""
    program = sys.argv[0]
    name = Path(program).name
    return name if shutil.which(name) == program else shlex.quote(program)


def main() -> None:
    program = argparse.ArgumentParser(
        prog=_as_called(),
        description="Sparse principal component analysis.",
        epilog="For the options, run: %(prog)s analyse --help",
    )
    commands = program.add_subparsers(title="commands", metavar="COMMAND")
    commands.add_parser("analyse", help="render a report on a table", add_help=False)
    if not sys.argv[1:]:
        program.print_help()
        return
    program.parse_args(sys.argv[1:2])  # the rest belong to the command
    os.environ["TABLE_REPORT_COMMAND"] = f"{program.prog} analyse"
    analyse(sys.argv[2:])
