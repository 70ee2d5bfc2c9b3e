from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from sparsepc.datasets import planted, spiked

matplotlib.use("Agg")

# `./run test` leaves these files to `./run test --all`.
SLOW = {
    "browser": "site",
    "report/test_command.py": "site",
    "test_build.py": "site",
    "test_figure_files.py": "site",
    "test_live_build.py": "site",
    "test_manual.py": "site",
    "test_open_cells.py": "site",
    "test_print.py": "site",
    "test_real_data.py": "site",
    "test_submission.py": "site",
    "test_findings.py": "studies",
    "test_freshness.py": "studies",
    "test_store.py": "studies",
}


@pytest.hookimpl(tryfirst=True)  # before -m chooses among them
def pytest_collection_modifyitems(items):
    for path, marker in SLOW.items():
        for item in items:
            if item.path.is_relative_to(Path(__file__).parent / path):
                item.add_marker(marker)


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Small matrices are slower on several threads."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def blocks():
    """Two pairs of correlated columns, with eigenvalues 7.2, 3.2, 0.8 and 0."""
    half = np.array([[3.0, 3, 0, 0], [0, 0, 2, 2], [1, -1, 0, 0]])
    return np.vstack([half, -half])


@pytest.fixture
def spike(rng):
    """A table with five strongly linked columns, and their indices."""
    v = planted(rng, 50, 5)
    frame = pd.DataFrame(spiked(rng, 200, v, 10)).add_prefix("gene")
    return frame, np.flatnonzero(v)
