"""The API reference: quartodoc renders each docstring, under the manual's headings."""

import inspect
import re
import textwrap
from typing import Any

from griffe import GriffeLoader, Parser
from quartodoc import MdRenderer, get_object
from quartodoc.parsers import get_parser_defaults

import sparsepc
from sparsepc import datasets, plots

# What each page of manual/reference/ holds. An estimator's page bears its name.
PLACES: dict[str, list[Any]] = {
    "JointSparsePCA": [sparsepc.JointSparsePCA],
    "SparsePowerPCA": [sparsepc.SparsePowerPCA],
    "PowerPCA": [sparsepc.PowerPCA],
    "FantopePCA": [sparsepc.FantopePCA],
    "MetaSparsePCA": [sparsepc.MetaSparsePCA],
    "SparsePLS": [sparsepc.SparsePLS],
    "evidence": [
        sparsepc.examine,
        sparsepc.stability_selection,
        sparsepc.parallel_analysis,
    ],
    "solvers": [
        sparsepc.power_method,
        sparsepc.sparse_power_method,
        sparsepc.sparse_power_path,
        sparsepc.optimal_component,
        sparsepc.fantope_admm,
        sparsepc.sparse_pls,
    ],
    "plots": [
        plots.plot_loadings,
        plots.plot_heatmap,
        plots.plot_biplot,
        plots.plot_path,
        plots.plot_tuning,
        plots.plot_task_report,
        plots.plain_log_x,
    ],
    "datasets": [
        datasets.planted,
        datasets.decaying,
        datasets.spiked,
        datasets.blocks,
        datasets.factor_loadings,
        datasets.factor_rows,
        datasets.factor_tasks,
    ],
    "results": [
        sparsepc.Examination,
        sparsepc.Components,
        sparsepc.PowerResult,
        sparsepc.Optimum,
        sparsepc.FantopeResult,
        sparsepc.PairResult,
        sparsepc.TuningCurve,
        sparsepc.ConvergenceWarning,
        sparsepc.StructureWarning,
    ],
}
ENTRY = re.compile(r"\[\*\*(\w+)\*\*\]\{\.parameter-name\}")
FITTED = re.compile(r"`(\w+_)`")


class _Renderer(MdRenderer):
    style = "manual"


_RENDERER = _Renderer(table_style="description-list")
# Without one loader, each name would parse the whole package again.
_LOADER = GriffeLoader(
    docstring_parser=Parser.numpy, docstring_options=get_parser_defaults("numpy")
)


def public_methods(item: Any) -> dict[str, Any]:
    """Return the methods that this package gives a class, inherited ones included."""
    return {
        name: method
        for name, method in inspect.getmembers(item, inspect.isroutine)
        if name[0] != "_" and getattr(method, "__module__", "").startswith("sparsepc")
    }


def docstring(item: Any) -> Any:
    path = f"{item.__module__}:{item.__qualname__}"
    return get_object(path, loader=_LOADER).docstring


def _anchor(name: str) -> str:
    return name.lower().replace(".", "-")


def _print_call(name: str, item: Any) -> None:
    parameters = inspect.signature(item).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    call = f"{name}{inspect.Signature(bare)}"
    print(f"```python\n{textwrap.fill(call, 80, subsequent_indent='    ')}\n```\n")


def _section(section: Any, owner: str) -> str:
    """Render part of a docstring, with an anchor for each parameter or attribute."""
    text = str(_RENDERER.render(section))
    text = text.replace("\\|", "|")  # bars are escaped for tables, even within code
    text = text.replace(" [ = ]{.parameter-default-sep}", ", default")
    text = text.replace(" [:]{.parameter-annotation-sep}", ":")
    if section.kind.value in ("parameters", "attributes"):
        text = ENTRY.sub(rf"[**\1**]{{#{_anchor(owner)}-\1 .parameter-name}}", text)
    elif section.kind.value == "returns":  # where `borrow` describes its `weight_`
        text = FITTED.sub(rf"[`\1`]{{#{_anchor(owner)}-\1 .parameter-name}}", text)
    return text


def _print_docstring(name: str, item: Any, headings: bool = False) -> None:
    """Print a docstring. "Parameters" and its like enter the contents if `headings`."""
    for section in docstring(item).parsed:
        if section.kind.value != "text":
            title = (section.title or section.kind.value).capitalize()
            print(f"## {title}\n" if headings else f"*{title}*\n")
        print(f"::: api\n{_section(section, name)}\n:::\n")


def document(page: str) -> None:
    """Print a page of the reference, with a heading for each name and each method."""
    for item in PLACES[page]:
        alone = item.__name__ == page
        if not alone:
            print(f"## {item.__name__}\n")
        if inspect.isfunction(item) or alone:
            _print_call(item.__name__, item)
        _print_docstring(item.__name__, item, headings=alone)
        for short, method in public_methods(item).items():
            name = f"{item.__name__}.{short}"
            print(f"{'##' if alone else '###'} {name} {{#{_anchor(name)}}}\n")
            _print_call(short, method)
            _print_docstring(name, method)


def summarise_pages(*pages: str) -> None:
    """Print a link to each name on these pages, with its docstring's first line."""
    print("::: api")
    for page in pages:
        for item in PLACES[page]:
            name = item.__name__
            anchor = "" if name == page else f"#{_anchor(name)}"
            summary = item.__doc__.partition("\n")[0]
            print(f"[`{name}`]({page}.qmd{anchor})\n\n:   {summary}\n")
    print(":::")
