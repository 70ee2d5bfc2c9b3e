import pandas as pd
import pytest
from reader import Reader

from table_report.report import Report


@pytest.fixture
def report_on(tmp_path, monkeypatch):
    """Save a table with a "v" before each name, and analyse it."""
    monkeypatch.chdir(tmp_path)

    def make(table, **options):
        pd.DataFrame(table).rename(columns="v{}".format).to_csv("t.csv", index=False)
        return Report("t.csv", **options)

    return make


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)
