"""Independent jobs on several cores, and progress bars."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from joblib import Parallel, delayed
from tqdm import tqdm


def run_jobs(
    job: Callable[[Any], Any], arguments: Iterable[Any], n_jobs: int | None, **bar: Any
) -> list[Any]:
    """Return job(a) for each argument, in order; `bar` holds the options of tqdm."""
    results = Parallel(n_jobs, return_as="generator")(map(delayed(job), arguments))
    return list(tqdm(results, **bar))


@contextmanager
def step_counter(name: str, **options: Any) -> Iterator[Callable[[int, float], None]]:
    """Yield what a solver calls with its latest steps and its estimated gap."""
    with tqdm(desc=name, unit=" steps", **options) as bar:

        def report(steps: int, gap: float) -> None:
            bar.set_postfix_str(f"gap about {max(gap, 0):.0e}", refresh=False)
            bar.update(steps)

        yield report
