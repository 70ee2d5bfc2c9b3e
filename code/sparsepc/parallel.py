"""Independent jobs on several cores, and progress bars."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from joblib import Parallel, delayed
from tqdm import tqdm

from .solvers.messages import warn


def run_jobs(
    job: Callable[[Any], Any], arguments: Iterable[Any], n_jobs: int | None, **bar: Any
) -> list[Any]:
    """Return job(a) for each argument, in order; `bar` holds the options of tqdm."""
    jobs = (delayed(_with_warnings)(job, a, os.getpid()) for a in arguments)
    done = list(tqdm(Parallel(n_jobs, return_as="generator")(jobs), **bar))
    for message in (message for _, messages in done for message in messages):
        warn(str(message), type(message))
    return [result for result, _ in done]


def _with_warnings(job: Callable[[Any], Any], argument: Any, caller: int) -> Any:
    """Another process would print its warnings where the caller cannot catch them."""
    if os.getpid() == caller:
        return job(argument), []
    with warnings.catch_warnings(record=True, action="always") as caught:
        return job(argument), [warning.message for warning in caught]


@contextmanager
def step_counter(name: str, **options: Any) -> Iterator[Callable[[int, float], None]]:
    """Yield what a solver calls with its latest steps and its estimated gap."""
    with tqdm(desc=name, unit=" steps", **options) as bar:

        def report(steps: int, gap: float) -> None:
            bar.set_postfix_str(f"gap about {max(gap, 0):.0e}", refresh=False)
            bar.update(steps)

        yield report
