"""The bufferizer's imports point one way, type-only and local ones included."""

import ast
import graphlib
from pathlib import Path

import egraph_ir.bufferize

ROOT, PACKAGE = Path(egraph_ir.bufferize.__file__).parent, "egraph_ir.bufferize."
LAYERS = [
    "report",
    "analysis",
    "arguments",
    "preparation",
    "planning",
    "emission",
    "explain",
    "modules",
    "__init__",
]


def imports():
    paths = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.rglob("*.py")}
    for module, path in paths.items():
        nodes = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
        names = {
            x for node in nodes for one in node.names for x in (node.module, f"{node.module}.{one.name}")
        }
        yield (
            module,
            {name.removeprefix(PACKAGE) for name in names if name.startswith(PACKAGE)} & paths.keys(),
        )


def test_no_module_imports_a_later_layer_or_itself_in_a_circle():
    graph = dict(imports())
    assert "analysis.roles" in graph["planning.planner"]
    graphlib.TopologicalSorter(graph).prepare()
    layer = {module: LAYERS.index(module.partition(".")[0]) for module in graph}
    assert [(a, b) for a in graph for b in graph[a] if layer[b] > layer[a]] == []
