"""Reading and writing egraph-serialize files."""

import gzip
import json
import math

import pytest

from egraph_ir.errors import Error
from egraph_ir.extract import Graph, extract
from egraph_ir.extract.serialize import NotAGraph, graph_to_json, read_graph, result_to_json


def document(roots=("sum",), **changes):
    nodes = {
        "add": {"op": "+", "children": ["x", "x"], "eclass": "sum", "cost": 2} | changes,
        "shift": {"op": "«", "children": ["x"], "eclass": "sum", "cost": 3},
        "x": {"op": "x", "eclass": "leaf"},
    }
    return json.dumps({"nodes": nodes, "root_eclasses": roots}, ensure_ascii=False)


def read(folder, data, name="graph.json"):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_graph(folder / name)


def result_of(graph):
    return json.loads(result_to_json(graph, extract(graph)))


def test_a_result_uses_the_files_names(tmp_path):
    assert result_of(read(tmp_path, document())) == {
        "choices": {"sum": "add", "leaf": "x"},
        "tree_cost": 4,
        "dag_cost": 3,
        "bound": 0,
        "optimal": False,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_compressed_files_in_any_json_encoding_are_read(tmp_path, encoding):
    graph = read(tmp_path, gzip.compress(document().encode(encoding)), "graph.json.gz")
    assert graph.node_label == ["+", "«", "x"]


@pytest.mark.parametrize("changes", [{"subsumed": True}, {"cost": None}, {"cost": 10**400}])
def test_subsumed_and_infinite_nodes_are_not_chosen(tmp_path, changes):
    assert result_of(read(tmp_path, document(**changes)))["choices"]["sum"] == "shift"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('{"nodes":\n  ]', r"graph.json:2:3: error: not valid JSON"),
        (b"\x80\x81", "cannot read it"),
        pytest.param("[" * 100_000, "cannot read it", id="nested"),
        ('{"nodes": []}', "'nodes' must be an object"),
        (document(roots=[]), "at least one"),
        (document(roots=["other"]), "'other', which names no class"),
        (document(children=["y"]), "node 'add' include 'y', which names no node"),
        (document(children=[["x"]]), "names no node"),
        (document(children="x"), "must be a list"),
        (document(eclass=None), "string 'eclass'"),
        (document(cost=-1), "node 'add' costs -1"),
        (document(cost="1"), "must be a number"),
        (document(cost=math.nan), "must be a number"),
    ],
)
def test_a_malformed_file_names_itself_and_the_cause(tmp_path, data, message):
    with pytest.raises(Error, match=message) as caught:
        read(tmp_path, data)
    assert str(caught.value).startswith(str(tmp_path / "graph.json"))


def test_a_truncated_archive_is_an_error(tmp_path):
    with pytest.raises(Error, match="cannot read it"):
        read(tmp_path, gzip.compress(document().encode())[:40], "graph.json.gz")


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(Error, match="No such file"):
        read_graph(tmp_path / "graph.json")


def test_json_without_nodes_is_told_apart(tmp_path):
    with pytest.raises(NotAGraph):
        read(tmp_path, '{"choices": {}}')


def test_a_written_graph_reads_back_the_same(tmp_path):
    graph = read(tmp_path, document())
    graph.start = {0: 1}
    assert vars(read(tmp_path, graph_to_json(graph))) == vars(graph)


def test_repeated_names_empty_classes_and_infinite_costs_survive_writing(tmp_path):
    graph = Graph()
    top, leaf, empty = (graph.add_class("same") for _ in range(3))
    graph.add_node(top, 0, [empty])
    graph.add_node(top, math.inf, [])
    graph.add_node(top, 1, [leaf])
    graph.add_node(leaf, 2, [])
    graph.roots = [top]
    text = graph_to_json(graph)
    assert "Infinity" not in text
    assert result_of(read(tmp_path, text)) == result_of(graph)
    assert result_of(graph)["dag_cost"] == 3


def test_a_cost_past_the_range_of_floats_is_written_as_null(tmp_path):
    graph = read(tmp_path, document())
    graph.node_cost[2], graph.roots = 1e308, [0, 0]
    assert result_of(graph)["tree_cost"] is None


def test_networkx_keeps_costs_and_repeated_children(tmp_path):
    converted = read(tmp_path, document()).to_networkx()
    assert converted.nodes["class", 0] == {"name": "sum", "root": True}
    assert converted.nodes["node", 0] == {"name": "add", "label": "+", "cost": 2}
    assert list(converted.successors(("class", 0))) == [("node", 0), ("node", 1)]
    assert list(converted["node", 0]["class", 1]) == [0, 1]
