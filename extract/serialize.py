"""The egraph-serialize JSON format, in which other systems exchange e-graphs, and extraction results."""

import gzip
import json
import zlib
from math import inf, isfinite
from pathlib import Path
from sys import float_info
from typing import Any

from egraph_ir.errors import Error
from egraph_ir.extract.extraction import Extraction
from egraph_ir.extract.graph import Graph


class NotAGraph(Error):
    """A file is JSON, but has no `nodes`. In a folder of graphs it is passed over."""


def read_graph(path: str | Path) -> Graph:
    """Read a `.json` or `.json.gz` file."""
    try:
        data = Path(path).read_bytes()
        document = json.loads(gzip.decompress(data) if Path(path).suffix.lower() == ".gz" else data)
    except json.JSONDecodeError as error:
        raise Error(f"not valid JSON: {error.msg}", f"{path}:{error.lineno}:{error.colno}") from None
    except (OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
        raise Error(f"cannot read it: {getattr(error, 'strerror', None) or error}", str(path)) from None
    if not isinstance(document, dict) or "nodes" not in document:
        raise NotAGraph("not an egraph-serialize file: it has no 'nodes'", str(path))
    try:
        return _build_graph(document)
    except Error as error:
        raise Error(error.message, str(path)) from None


def _build_graph(document: dict[str, Any]) -> Graph:
    nodes, roots = document["nodes"], document.get("root_eclasses")
    if not isinstance(nodes, dict):
        raise Error("'nodes' must be an object that maps names to nodes")
    if not isinstance(roots, list) or not roots:
        raise Error("'root_eclasses' must be a list of the classes to extract, with at least one")
    graph = Graph()
    classes: dict[str, int] = {}
    for name, node in nodes.items():
        if not isinstance(node, dict) or not isinstance(node.get("eclass"), str):
            raise Error(f"node {name!r} must be an object with a string 'eclass'")
        if node["eclass"] not in classes:
            classes[node["eclass"]] = graph.add_class(node["eclass"])
    owners = {name: classes[node["eclass"]] for name, node in nodes.items()}
    for name, node in nodes.items():
        children = _look_up(node.get("children", []), owners, f"the 'children' of node {name!r}", "node")
        number = graph.add_node(owners[name], _cost(name, node), children, str(node.get("op", "")))
        graph.node_names[number] = name
    graph.roots = _look_up(roots, classes, "the 'root_eclasses'", "class")
    numbers = {name: number for number, name in graph.node_names.items()}
    start = _look_up(document.get("start_nodes", []), numbers, "the 'start_nodes'", "node")
    graph.start = {graph.node_class[node]: node for node in start}
    return graph


def _look_up(names: object, table: dict[str, int], where: str, kind: str) -> list[int]:
    if not isinstance(names, list):
        raise Error(f"{where} must be a list")
    for name in names:
        if not isinstance(name, str) or name not in table:
            raise Error(f"{where} include {name!r}, which names no {kind}")
    return [table[name] for name in names]


def _cost(name: str, node: dict[str, Any]) -> float:
    cost = node.get("cost", 1.0)
    # JSON has no infinity, and Rust writes null for it.
    if cost is None or node.get("subsumed") is True:
        return inf
    if type(cost) not in (int, float) or not cost >= 0:
        raise Error(f"node {name!r} costs {cost!r}, but a cost must be a number, zero or more")
    return float(cost) if cost <= float_info.max else inf


def graph_to_json(graph: Graph) -> str:
    """The graph as egraph-serialize JSON, with its start in the extra field `start_nodes`.

    The format names a child by one of its nodes, so it cannot express an empty class: such a class gets
    a placeholder. That, and any other node of infinite cost, is marked `subsumed`.
    """
    names = _distinct([graph.class_name(eclass) for eclass in range(len(graph.class_nodes))])
    empty = [eclass for eclass, members in enumerate(graph.class_nodes) if not members]
    rows = list(zip(graph.node_class, graph.node_label, graph.node_cost, graph.node_children))
    rows += [(eclass, "", inf, ()) for eclass in empty]
    node_names = _distinct([graph.node_name(node) for node in range(len(rows))])
    member = {row[0]: name for name, row in zip(reversed(node_names), reversed(rows))}
    nodes = {
        name: {"op": label, "children": [member[child] for child in children], "eclass": names[eclass]}
        | ({"cost": float(cost)} if cost < inf else {"cost": float_info.max, "subsumed": True})
        for name, (eclass, label, cost, children) in zip(node_names, rows)
    }
    document = {"nodes": nodes, "root_eclasses": [names[root] for root in graph.roots]}
    if graph.start:
        document["start_nodes"] = [node_names[node] for node in sorted(graph.start.values())]
    return json.dumps(document) + "\n"


def result_to_json(graph: Graph, result: Extraction) -> str:
    """An extraction in the graph's own names. A cost past a float's range is null."""
    names = _distinct([graph.class_name(eclass) for eclass in range(len(graph.class_nodes))])
    node_names = _distinct([graph.node_name(node) for node in range(len(graph.node_class))])
    costs = {"tree_cost": result.tree_cost, "dag_cost": result.dag_cost, "bound": result.bound}
    document = {
        "choices": {names[eclass]: node_names[node] for eclass, node in result.choices.items()},
        **{key: cost if isfinite(cost) else None for key, cost in costs.items()},
        "optimal": result.optimal,
    }
    return json.dumps(document, indent=1) + "\n"


def _distinct(names: list[str]) -> list[str]:
    """Number the names that repeat, which a file would merge."""
    taken: dict[str, None] = {}
    for index, name in enumerate(names):
        while name in taken:
            name = f"{name}#{index}"
        taken[name] = None
    return list(taken)
