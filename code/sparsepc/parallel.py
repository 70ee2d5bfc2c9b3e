"""Independent jobs on several cores, with an optional progress bar."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

T = TypeVar("T")


def run_jobs(
    job: Callable[[Any], T],
    arguments: Sequence[Any],
    n_jobs: int | None,
    label: str,
    verbose: bool,
) -> list[T]:
    """Return job(a) for each argument, in order."""
    results = Parallel(n_jobs, return_as="generator")(map(delayed(job), arguments))
    return list(tqdm(results, label, len(arguments), disable=not verbose))
