"""What the chapters call to print figures, tables, numbers and source."""

import ast
import inspect
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd
from IPython.display import SVG, Markdown
from matplotlib.figure import Figure

from sparsepc import StructureWarning
from sparsepc.studies import store
from sparsepc.studies.catalogue import DRAWINGS, outdated
from sparsepc.studies.figures.style import save
from sparsepc.studies.freshness import StaleResultWarning
from sparsepc.studies.metrics import mean
from table_report.tables import markdown_table


def stale_notice() -> None:
    """Print a box that names the stale tables, in place of a warning for each."""
    warnings.simplefilter("ignore", StaleResultWarning)
    if stale := outdated():
        commands = ", ".join(f"`{command}`" for command in stale.values())
        print(
            "> **Some stored results are out of date.** The code no longer gives the "
            f"tables {', '.join(stale)}, so any number or figure drawn from them is "
            f"old. Refresh them with {commands}."
        )


def quietly(model: Any, X: Any) -> Any:
    """Fit without printing a `StructureWarning` that the prose itself explains."""
    with warnings.catch_warnings(action="ignore", category=StructureWarning):
        return model.fit(X)


def show(name: str, content: pd.DataFrame | Figure) -> SVG:
    """Save figures/fig-NAME, drawing it first if given its table, and return it."""
    figure = content if isinstance(content, Figure) else DRAWINGS[name](content)
    save(figure, store.PROJECT / "figures", f"fig-{name}")
    return SVG(filename=store.PROJECT / "figures" / f"fig-{name}.svg")


def _print_code(blocks: Iterable[str], kind: str = "python") -> None:
    print(f"```{kind}\n" + "\n\n".join(blocks) + "\n```")


def _text(item: Any) -> str:
    text = item if isinstance(item, str) else inspect.getsource(item)
    return textwrap.dedent(text).rstrip()


def _undocumented(item: Any) -> str:
    return re.sub(r'\n *""".*?"""(\n(?=\n))?', "", _text(item), flags=re.DOTALL)


def source(*items: Any, docstrings: bool = True) -> None:
    """Print the real source of these functions, or lines of code, as one block."""
    _print_code(map(_text if docstrings else _undocumented, items))


def editable(*functions: Callable, folded: str = "") -> None:
    """Print functions of one plain algorithm, for the site's reader to change.

    To repeat another chapter's listing, give it a name in `folded`. The site then
    folds it under that name, and the PDF leaves it out.
    """
    (module,) = {function.__module__.rpartition(".")[2] for function in functions}
    fold = f' folded="{folded}"' if folded else ""
    _print_code(map(_undocumented, functions), f'{{.python module="{module}"{fold}}}')


def _briefly(function: Callable) -> str:
    text = _text(function)
    (node,) = ast.parse(text).body
    assert isinstance(node, ast.FunctionDef)
    parameters = [argument.arg for argument in node.args.args]
    for place, default in enumerate(node.args.defaults, -len(node.args.defaults)):
        parameters[place] += f"={ast.get_source_segment(text, default)}"
    summary = (ast.get_docstring(node) or "").splitlines()[0]
    head = [f"def {node.name}({', '.join(parameters)}):", f'    """{summary}"""']
    return "\n".join(head + text.splitlines()[node.body[0].end_lineno :])


def brief_source(*items: Any) -> None:
    """Do as `source` does, without the types, and with each docstring's first line."""
    _print_code(item if isinstance(item, str) else _briefly(item) for item in items)


def table(rows: pd.DataFrame, left: int = 1, widths: Sequence[int] = ()) -> Markdown:
    """Return a table whose first `left` columns are text, with relative `widths`."""
    return Markdown(markdown_table(rows, left, widths))


def number(
    rows: pd.DataFrame, column: str, digits: int = 0, /, **conditions: Any
) -> str:
    """Format the mean of a column over the rows that meet the conditions."""
    return f"{mean(rows, column, **conditions):,.{digits}f}".replace("-", "−")


def percent(
    rows: pd.DataFrame, column: str, digits: int = 0, /, **conditions: Any
) -> str:
    return f"{mean(rows, column, **conditions):.{digits}%}"
