"""What the tests of reading share: a clean table, and a way to read its variations."""

import shlex

import numpy as np
import pandas as pd

from table_report.options import Options, parser
from table_report.reading.table import read_table

DRAWS = np.random.default_rng(0).normal(0, [9, 3000, 1], (12, 3))
CLEAN = pd.DataFrame(DRAWS.round(2), columns=["größe", "income", "change"])
CLEAN.loc[3, "change"] = np.nan
TEXT = CLEAN.to_csv(index=False)
HEADER, *BODY = TEXT.splitlines(keepends=True)
TOTALS = ",".join(f"{total:.2f}" for total in CLEAN.sum())
GROUPED = CLEAN.map(lambda x: f"{x:,.2f}", na_action="ignore")


def options_from(words):
    return Options(**vars(parser().parse_args(words)))


class Reader:
    """Save some content, unless it is None, and read it with the options typed."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, content, typed="", name="table.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if content is not None:
            data = content if isinstance(content, bytes) else content.encode()
            (self.folder / name).write_bytes(data)
        self.options = options_from([str(self.folder / name), *shlex.split(typed)])
        return read_table(self.options)


def assert_clean(table):
    pd.testing.assert_frame_equal(table.X.reset_index(drop=True), CLEAN)
    assert not table.doubts
