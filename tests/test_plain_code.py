"""The library and the report say one thing to a line."""

import ast
from pathlib import Path

import pytest

CODE = Path(__file__).parents[1] / "code"
FILES = [
    file
    for folder in ("sparsepc", "table_report")
    for file in (CODE / folder).rglob("*.py")
    if "studies" not in file.relative_to(CODE).parts
]


def is_packed(node):
    """Say whether this is an assignment like `a, b = x, y`, other than a swap."""
    if not isinstance(node, ast.Assign):
        return False
    target = node.targets[0]
    if not (isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple)):
        return False
    left = sorted(map(ast.unparse, target.elts))
    return left != sorted(map(ast.unparse, node.value.elts))


def packed_lines(source):
    nodes = list(ast.walk(ast.parse(source)))
    conditions = {node.test for node in nodes if isinstance(node, ast.If | ast.While)}
    named = {node for node in nodes if isinstance(node, ast.NamedExpr)}
    faults = [*filter(is_packed, nodes), *(named - conditions)]
    return sorted(node.lineno for node in faults)


@pytest.mark.parametrize(
    ("source", "packed"),
    [
        ("a, b = x, y", True),
        ("a, b = b, a", False),
        ("a, b = f(x)", False),
        ("if a := f(x): pass", False),
        ("if (a := f(x)) > 1: pass", True),
        ("b = g(a := f(x))", True),
    ],
)
def test_packing_is_recognised(source, packed):
    assert bool(packed_lines(source)) == packed


def test_no_line_is_packed():
    assert len(FILES) > 100
    found = {str(f.relative_to(CODE)): packed_lines(f.read_text()) for f in FILES}
    assert not {name: lines for name, lines in found.items() if lines}
