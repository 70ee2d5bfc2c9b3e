"""The proved optimum against Optimal-SPCA, and on genes the search against PMA."""

import io
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from sparsepc import optimal_component, sparse_power_method
from sparsepc.core.linalg import Array
from sparsepc.studies.single.tables import real_table
from timing import Row, fastest, r_rows, rematch, timer

PROOFS = {
    "proof-pitprops": ("Pitprops", 5),
    "proof-pacific": ("Pacific", 20),
    "proof-pacific-40": ("Pacific", 40),
    "proof-tissues": ("Tissues, scaled", 20),
    "proof-2000": ("NCI60, 2000, scaled", 20),
    "proof-4000": ("NCI60, 4000, scaled", 20),
    "proof-scaled": ("NCI60, scaled", 10),
    "proof-nci": ("NCI60", 10),
    "proof-nci-20": ("NCI60", 20),
}
LIMIT = 30  # seconds
SCRIPT = Path(__file__).with_name("peers.jl")


def optimal_spca(X: Array, s: int) -> list[Row]:
    """Run the checkout that SPARSEPC_OPTIMAL_SPCA names, if there is one."""
    if not (checkout := os.environ.get("SPARSEPC_OPTIMAL_SPCA")):
        print("Optimal-SPCA is not installed; its stored comparison is kept.")
        return []
    julia = os.environ.get("SPARSEPC_JULIA", "julia")
    with tempfile.NamedTemporaryFile() as file:
        X.ravel(order="F").tofile(file.name)
        command = map(str, [julia, SCRIPT, checkout, file.name, *X.shape, s, LIMIT])
        output = subprocess.run(list(command), check=True, stdout=subprocess.PIPE)
    table = pd.read_csv(io.BytesIO(output.stdout)).assign(method="Optimal-SPCA")
    return list(table.to_dict("records"))


def proof_race(name: str) -> list[Row]:
    """Both exact methods are given the covariance, and must find their own start."""
    table, s = PROOFS[name]
    X = real_table(table)
    seconds, best = fastest(partial(optimal_component, np.cov(X.T), s))
    ours = {
        "method": "sparsepc",
        "seconds": seconds,
        "variance": best.value,
        "reached": best.optimal,
        "error": best.bound / best.value - 1,
        "nodes": best.n_nodes,
    }
    rows = [ours, *optimal_spca(X, s)]
    if table.endswith("scaled"):
        search = partial(sparse_power_method, X, n_nonzero=s)
        seconds, fit = fastest(search)
        variance = (X @ fit.components[0]).var(ddof=1)
        rows.append({"method": "search", "seconds": seconds, "variance": variance})
        rows += [rematch(timer(search), [run]) for run in r_rows("PMA", [X], s)]
    about = {"role": "result", "reached": True, "p": X.shape[1], "size": s}
    return [about | row | {"setting": table} for row in rows]
