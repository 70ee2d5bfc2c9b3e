"""Timing a call in Python, or a peer in R."""

import io
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from sparsepc.core.linalg import Array

T = TypeVar("T")
Row = dict[str, Any]
ROUNDS = 5
WINDOW, LONGEST_REPEATED = 0.3, 4.5  # seconds; peers.R has the same window
SCRIPT = Path(__file__).with_name("peers.R")


def fastest(call: Callable[[], T], budget: float = 1.0) -> tuple[float, T]:
    """Return the least wall time of the calls that fit in the budget, and a result."""
    best, deadline = np.inf, time.perf_counter() + budget
    while True:
        began = time.perf_counter()
        result = call()
        ended = time.perf_counter()
        best = min(best, ended - began)
        if ended > deadline:
            return best, result


def timer(call: Callable[[], object]) -> Callable[[], float]:
    """Return a function that times this call afresh."""
    return lambda: fastest(call, WINDOW)[0]


def rematch(ours: Callable[[], float], contenders: list[Row]) -> Row:
    """Time us and a peer's best runs in turn; return the round of median ratio.

    A shared machine changes speed from one second to the next, so only times taken
    side by side are comparable. A contender's "again" entry times it afresh.
    """
    if contenders[0]["seconds"] > LONGEST_REPEATED:
        return contenders[0] | {
            "ours": float(np.median([ours() for _ in range(ROUNDS)]))
        }
    rounds = []
    for _ in range(ROUNDS):
        runs = [run | {"ours": ours(), "seconds": run["again"]()} for run in contenders]
        quickest = min(runs, key=lambda run: run["seconds"])
        rounds.append(quickest | {"ours": min(run["ours"] for run in runs)})
    return sorted(rounds, key=lambda run: run["seconds"] / run["ours"])[ROUNDS // 2]


def _rscript(*arguments: object) -> str:
    command = [os.environ.get("SPARSEPC_RSCRIPT", "Rscript"), SCRIPT, *arguments]
    output = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE)
    return output.stdout.decode()


@cache
def r_version(package: str) -> str:
    """Return the installed version of an R package, or "" after saying it is absent."""
    try:
        found = _rscript("version", package).strip()
    except FileNotFoundError:
        found = ""
    if not found:
        print(f"{package} is not installed; its stored comparison is kept.")
    return found


def r_rows(package: str, matrices: list[Array], *settings: float) -> list[Row]:
    """Run one peer of peers.R on these matrices, if it is installed."""
    if not r_version(package):
        return []
    with tempfile.TemporaryDirectory() as folder:
        for index, matrix in enumerate(matrices, start=1):
            flat = np.concatenate([matrix.shape, matrix.ravel(order="F")])
            flat.tofile(Path(folder) / f"{index}.bin")
        table = pd.read_csv(io.StringIO(_rscript(package, folder, *settings)))
    rows = table.assign(method=package, version=r_version(package)).to_dict("records")
    return [row | {"again": partial(_again, row, matrices, settings)} for row in rows]


def _again(row: Row, matrices: list[Array], settings: tuple[float, ...]) -> float:
    chosen = [row[key] for key in ("setting", "steps") if key in row]
    return float(r_rows(row["method"], matrices, *settings, *chosen)[0]["seconds"])
