"""Run the races, and merge their rows into data/results/speed.csv."""

import argparse
import os
import platform
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_info, threadpool_limits

import problems
from defaults import FITS, fit_race
from proofs import PROOFS, proof_race
from races import dense_race, fantope_race, sparse_race
from scaling import MATRICES, matrix_race, scaling_race
from several import JOINT, joint_race, pair_race
from sparsepc.studies import speed, store
from waits import WAITS, wait_race

RACES = {
    "fit": fit_race,
    **dict.fromkeys(speed.WAIT_RACES, wait_race),
    "fantope": fantope_race,
    "sparse": sparse_race,
    "proof": proof_race,
    "joint": joint_race,
    "pair": pair_race,
    "dense": dense_race,
    "scaling": scaling_race,
    "matrix": matrix_race,
}
RACE_OF = {
    **dict.fromkeys(FITS, "fit"),
    **{name: wait.race for name, wait in WAITS.items()},
    **dict.fromkeys(problems.FANTOPE, "fantope"),
    **dict.fromkeys(problems.SPARSE, "sparse"),
    **dict.fromkeys(PROOFS, "proof"),
    **dict.fromkeys(JOINT, "joint"),
    "pair": "pair",
    **dict.fromkeys(problems.DENSE, "dense"),
    "scaling": "scaling",
    **dict.fromkeys(MATRICES, "matrix"),
}
SHOWN = ["result", "scaling"]


def hardware() -> str:
    cpu, info = platform.processor(), Path("/proc/cpuinfo")
    if info.exists():
        names = [line for line in info.read_text().splitlines() if "model name" in line]
        cpu = names[0].split(":")[1].strip() if names else cpu
    blas = next(pool for pool in threadpool_info() if pool["user_api"] == "blas")
    kernels = (
        f"{blas['internal_api']} {blas['version']} ({blas.get('architecture')} kernels)"
    )
    return f"{cpu}, {platform.system()} {platform.machine()}, {kernels}"


def merge(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Replace what was measured again; an absent peer keeps its rows and its ratio."""
    if old.empty:
        return new
    keys = ["problem", "method"]
    stale = pd.MultiIndex.from_frame(old[keys]).isin(
        pd.MultiIndex.from_frame(new[keys])
    )
    return pd.concat([old[~stale], new], ignore_index=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("problems", nargs="*", help=f"any of: {', '.join(RACE_OF)}")
    names = parser.parse_args().problems or list(RACE_OF)
    if unknown := set(names) - set(RACE_OF):
        parser.error(f"no such problem: {', '.join(sorted(unknown))}")
    try:
        table, record = speed.load()
    except store.DamagedTableError:
        if speed.PATH.exists():  # it may hold comparisons that this machine cannot make
            parser.error(f"{speed.PATH} is damaged. Restore it from git, or delete it.")
        table, record = pd.DataFrame(), {}
    stamps = record.get("problems", {})
    os.environ.update(
        OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1"
    )
    for name in names:
        with threadpool_limits(1):
            measured = RACES[RACE_OF[name]](name)
        if not measured:
            continue
        # Each row carries our time from its own run, so no ratio mixes two runs.
        ours = next(row["seconds"] for row in measured if row["role"] in SHOWN)
        rows = pd.DataFrame([{"ours": ours} | row for row in measured])
        rows = rows.drop(columns=["again", "steps"], errors="ignore")
        results = rows[rows.role.isin(SHOWN)]
        rows = rows.assign(problem=name, hardware=hardware())
        table, stamps[name] = merge(table, rows), speed.stamp(RACE_OF[name])
        store.save(speed.PATH, table, {"problems": stamps})
        print(
            f"{name}\n{results.dropna(axis=1, how='all').to_string(index=False)}\n",
            flush=True,
        )


if __name__ == "__main__":
    main()
