"""What the tasks share, and how one differs."""

from collections import defaultdict
from collections.abc import Iterator

from ..analysis import Analysis
from ..differences import LEAST_RATIO, LEAST_SHIFT, Difference, oddest_pair
from ..text import series, signed, significant

MOST_COLUMNS = 3  # for each task
MOST_TASKS = 15
MOST_PAIRED = 100  # variables, among which to seek an odd correlation


def _clause(analysis: Analysis, one: Difference) -> str:
    name = analysis.named(one.column)
    means = f"mean {significant(one.mean)} against {significant(one.usual_mean)}"
    if one.kind == "empty":
        return f"{name} has no values"
    if one.kind == "constant":
        return f"{name} is always {significant(one.mean)}"
    times = f"{significant(one.size, 2)} times"
    if one.kind == "units":
        return f"{name} is about {times} as large ({means}), so check its units"
    if one.kind == "mean and spread":
        return f"{name} has another level ({means}) and {times} the spread"
    if one.kind == "spread":
        return f"{name} has {times} the spread"
    side = "higher" if one.size > 0 else "lower"
    return f"{name} is {abs(one.size):.1f} standard deviations {side} ({means})"


def _in_mean_or_spread(analysis: Analysis) -> Iterator[str]:
    by_task = defaultdict(list)
    for one in analysis.differences:
        by_task[one.task].append(one)
    assert analysis.found.by_task is not None
    every = analysis.found.by_task.index
    for task, found in by_task.items():
        rest = every.drop(task)
        beside = analysis.named(rest[0]) if len(rest) == 1 else "the median task"
        clauses = [_clause(analysis, one) for one in found[:MOST_COLUMNS]]
        if more := [one.column for one in found[MOST_COLUMNS:]]:
            clauses.append(
                f"and there are differences in {series(more, 3, analysis.named)}"
            )
        told = "; ".join(clauses)
        yield f"In {analysis.named(task)}, compared with {beside}, {told}."


def _in_correlation(analysis: Analysis) -> Iterator[str]:
    """Name a cause for each task that the others' components fit badly."""
    report = analysis.found.agreement
    tasks = analysis.table.tasks
    assert report is not None and tasks is not None
    listed = analysis.found.members.variable.unique()[:MOST_PAIRED]
    if len(listed) < 2:
        return
    X = analysis.table.X[listed]
    odd = (report.score - report.low)[report.outlier].sort_values().index
    most = 1 if len(report) == 2 else MOST_TASKS  # two tasks differ only once
    for task in odd[:most]:
        pair = oddest_pair(X, tasks, task)
        if pair is None:
            continue
        first, second, own, others = pair
        yield (
            f"In {analysis.named(task)} the correlations differ from those elsewhere, "
            f"most of all for {analysis.named(first)} with {analysis.named(second)} "
            f"({signed(own)} against {signed(others)})."
        )


def to_look_at(analysis: Analysis) -> list[str]:
    """Return a sentence for each task that differs, most urgent first."""
    if analysis.table.tasks is None:
        return []
    return [*_in_mean_or_spread(analysis), *_in_correlation(analysis)]


def where(analysis: Analysis, component: str) -> str:
    """Say which tasks show a pooled component."""
    found = analysis.found
    if found.by_task is None or found.weak_in is None:
        return ""
    tasks = found.by_task.index
    weak = tasks[found.weak_in[component]]
    unknown = tasks[found.by_task[component].isna()]
    strong = tasks.difference([*weak, *unknown])
    if len(strong) < len(weak) and not len(unknown):
        names = series(strong, 5, analysis.named)
        return f"It is much weaker, or absent, in every task but {names}."
    sentences = []
    if len(weak):
        names = series(weak, 5, analysis.named)
        sentences.append(f"It is much weaker, or absent, in {names}.")
    if len(unknown):
        names = series(unknown, 5, analysis.named)
        sentences.append(f"It cannot be measured in {names}.")
    none = "Neither task" if len(tasks) == 2 else f"None of the {len(tasks)} tasks"
    return " ".join(sentences) or f"{none} clearly lacks it."


def picture(analysis: Analysis) -> str:
    assert analysis.found.by_task is not None
    count = len(analysis.found.by_task)
    return (
        f"The {count} tasks were pooled, each about its own mean. "
        "Each cell below is the mean correlation among one component's variables "
        "within one task, signed as their weights are. It is near 0 where the task "
        "lacks the pattern, and unsteady in a task of few rows. A component in "
        "brackets is not a pooled finding."
    )


def differing(analysis: Analysis) -> Iterator[str]:
    sentences = to_look_at(analysis)
    rule = (
        "Pooling hides differences of mean and unit, so they are sought apart. One is "
        f"named if it reaches {LEAST_SHIFT} standard deviations, or a factor of "
        f"{LEAST_RATIO} in spread, and independent rows would seldom give it."
    )
    if not analysis.differences:
        rule += " There is none."
    yield f"{rule} To let the tasks' means count, use `--label` in place of `--task`."
    items = sentences[:MOST_TASKS]
    if len(sentences) > MOST_TASKS:
        items.append(f"There are {len(sentences) - MOST_TASKS:,} more like those.")
    yield "\n".join(f"- {item}" for item in items)
