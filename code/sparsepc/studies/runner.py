"""A study: seeded repetitions of one trial over a grid of settings."""

import inspect
import itertools
import json
import threading
import time
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from ..core.messages import ConvergenceWarning, StructureWarning
from ..core.parallel import Workers
from . import store
from .probe import Probe, condense

Row = dict[str, Any]
Rows = Iterable[Row]
Job = tuple[Row, int]

# Warnings and thread limits belong to a whole process, so its threads take turns.
_TURN = threading.RLock()
_thread_pools = cache(ThreadpoolController)


@contextmanager
def _alone() -> Iterator[list[warnings.WarningMessage]]:
    """Run on one thread, and collect the warnings of this repetition only."""
    with _TURN, _thread_pools().limit(limits=1):
        with warnings.catch_warnings(record=True) as caught:
            # Many trials mean to fit data in which there is little to find.
            warnings.simplefilter("ignore", StructureWarning)
            warnings.simplefilter("always", ConvergenceWarning)
            yield caught
        for other in caught:
            if other.category is not ConvergenceWarning:
                warnings.warn(other.message, stacklevel=1)


@dataclass(frozen=True)
class Study:
    """`trial(rng, **cell)` yields the rows of one repetition in one cell of the grid.

    A parameter of the trial that has a default is one of the model's `constants`, and
    may be varied as the grid may.

    `probe` holds the settings at which the study is rerun to see whether its stored
    table is current; by default, once in every cell. A column whose name begins with
    an underscore is seen by the probe alone, so that a trial whose results are only
    counts can show a small change too. The probe skips the `erratic` columns, which
    round-off alone can flip. `prepare` downloads the data, and returns a few numbers
    that describe it.
    """

    name: str
    trial: Callable[..., Rows]
    grid: Mapping[str, Sequence[Any]]
    repetitions: int = 100
    seed: int = 1
    stored: bool = True
    probe: dict[str, Any] = field(default_factory=dict)
    prepare: Callable[[], list[float]] | None = None
    erratic: tuple[str, ...] = ()

    @property
    def settings(self) -> dict[str, Any]:
        settings = {**self.grid, "repetitions": self.repetitions, "seed": self.seed}
        return dict(json.loads(json.dumps(settings, default=_plain)))

    @property
    def constants(self) -> Row:
        parameters = inspect.signature(self.trial).parameters.values()
        fixed = (p for p in parameters if p.default is not p.empty)
        return {p.name: p.default for p in fixed if p.name not in self.grid}

    @property
    def path(self) -> Path:
        return store.RESULTS / f"{self.name}.csv"

    @property
    def command(self) -> str:
        return f"./run reproduce {self.name}"

    def vary(self, **changes: Any) -> "Study":
        """Return the study with other repetitions, seed, grid values or constants."""
        known = self.settings | self.constants
        if unknown := changes.keys() - known.keys():
            raise ValueError(
                f"{self.name} has no setting {sorted(unknown)}; it has {list(known)}."
            )
        for key in changes.keys() & self.constants.keys():
            # A constant joins the grid, and so changes the seeds, only if it differs.
            if not np.array_equal(value := changes.pop(key), known[key]):
                changes[key] = [value] if np.ndim(known[key]) else value
        own = {
            key: changes.pop(key) for key in ("repetitions", "seed") if key in changes
        }
        lists = {key: [v] if np.isscalar(v) else v for key, v in changes.items()}
        return replace(self, grid={**self.grid, **lists}, **own)

    def table(self, **changes: Any) -> pd.DataFrame:
        """Return the stored table if it has these settings, or else compute one."""
        study = self.vary(**changes)
        if study.stored and store.in_checkout():
            table, record = study.load()
            if record["settings"] == study.settings:
                return table
        return study.compute(n_jobs=-1 if study.stored else None)

    def load(self) -> tuple[pd.DataFrame, dict[str, Any]]:
        keys = ("settings", "seconds", "unconverged")
        return store.load(self.path, self.command, keys)

    def jobs(self) -> list[Job]:
        grid = {key: self.settings[key] for key in self.grid}
        cells = [
            dict(zip(grid, cell, strict=True))
            for cell in itertools.product(*grid.values())
        ]
        return [(cell, r) for r in range(self.repetitions) for cell in cells]

    def generator(self, cell: Row, repetition: int) -> np.random.Generator:
        """Return a repetition's own random stream, which depends only on its place."""
        place = zlib.crc32(json.dumps([self.name, cell], sort_keys=True).encode())
        return np.random.default_rng([self.seed, place, repetition])

    def repeat(self, job: Job) -> tuple[list[Row], int]:
        """Return one repetition's rows, and how many of its solves fell short."""
        with _alone() as caught:
            rows = list(self.trial(self.generator(*job), **job[0]))
        return rows, sum(w.category is ConvergenceWarning for w in caught)

    def compute(self, n_jobs: int | None = -1, progress: bool = False) -> pd.DataFrame:
        if self.prepare is not None:
            self.prepare()  # download once, before the workers start
        jobs = self.jobs()
        results = Workers(n_jobs, progress).map(self.repeat, jobs, len(jobs), self.name)
        table = pd.DataFrame(
            {**_labels(cell), "repetition": repetition, **row}
            for (cell, repetition), (rows, _) in zip(jobs, results, strict=True)
            for row in rows
        ).filter(regex="^[^_]")
        table.attrs["unconverged"] = sum(count for _, count in results)
        return table

    def probed(self) -> "Study":
        grid = {**self.grid, "repetitions": 1, **self.probe}
        repetitions: Any = grid.pop("repetitions")
        return replace(self, grid=grid, repetitions=repetitions)

    def run_probe(self, n_jobs: int | None = -1) -> Probe:
        study = self.probed()
        jobs = study.jobs()
        results = Workers(n_jobs).map(study.repeat, jobs, len(jobs), self.name)
        probe = condense([rows for rows, _ in results])
        return {name: probe[name] for name in probe if name not in self.erratic}

    def stamp(self, n_jobs: int | None = -1) -> dict[str, Any]:
        """Return what a table records so that later code can be compared with this."""
        stamp = {"code": self.code_hash(), "probe": self.run_probe(n_jobs)}
        return stamp | ({"downloads": self.prepare()} if self.prepare else {})

    def write(self, path: Path, n_jobs: int | None = -1) -> pd.DataFrame:
        """Compute the table from scratch, and store it with its settings."""
        stamp = self.stamp(n_jobs) if self.stored else {}
        began = time.perf_counter()
        table = self.compute(n_jobs, progress=True)
        record = {
            "settings": self.settings,
            "seconds": round(time.perf_counter() - began),
            "unconverged": table.attrs["unconverged"],
        }
        store.save(path, table, record | stamp)
        return table

    def code_hash(self) -> str:
        return store.code_hash(store.imported_files(Path(inspect.getfile(self.trial))))


def _labels(cell: Row) -> Row:
    return {key: value for key, value in cell.items() if np.isscalar(value)}


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else list(value)
