"""Independent jobs on several cores, and progress bars."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

from .messages import issue

Report = Callable[[int, float], None]  # takes the latest steps, and the gap
T = TypeVar("T")


@dataclass(frozen=True)
class Workers:
    """How many cores share the jobs, and whether progress shows."""

    n_jobs: int | None = None
    verbose: bool = False

    def map(
        self, job: Callable[[Any], T], arguments: Iterable[Any], total: int, name: str
    ) -> list[T]:
        """Return job(a) for each of the `total` arguments, in order."""
        caller = os.getpid()
        jobs = (delayed(_with_warnings)(job, each, caller) for each in arguments)
        running = Parallel(self.n_jobs, return_as="generator")(jobs)
        done = list(tqdm(running, name, total, disable=not self.verbose))
        for _, caught in done:
            for warning in caught:
                issue(warning)
        return [result for result, _ in done]


def _with_warnings(job: Callable[[Any], Any], argument: Any, caller: int) -> Any:
    """Another process would print its warnings where the caller cannot catch them."""
    if os.getpid() == caller:
        return job(argument), []
    with warnings.catch_warnings(record=True, action="always") as caught:
        return job(argument), [warning.message for warning in caught]


@contextmanager
def progress_bar(name: str, **options: Any) -> Iterator[Report]:
    """Yield what a solver calls with its latest steps and its estimated gap."""
    with tqdm(desc=name, unit=" steps", **options) as bar:

        def report(steps: int, gap: float) -> None:
            bar.set_postfix_str(f"gap about {max(gap, 0):.0e}", refresh=False)
            bar.update(steps)

        yield report
