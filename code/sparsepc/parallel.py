"""Independent jobs on several cores, with an optional progress bar."""

from collections.abc import Callable, Iterable
from typing import Any

from joblib import Parallel, delayed
from tqdm import tqdm


def run_jobs(
    job: Callable[[Any], Any], arguments: Iterable[Any], n_jobs: int | None, **bar: Any
) -> list[Any]:
    """Return job(a) for each argument, in order; `bar` holds the options of tqdm."""
    results = Parallel(n_jobs, return_as="generator")(map(delayed(job), arguments))
    return list(tqdm(results, **bar))
