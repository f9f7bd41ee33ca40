import gzip
import json
from pathlib import Path

GRAPH = json.dumps(
    {
        "nodes": {
            "x": {"eclass": "leaf", "cost": 1},
            "slow": {"eclass": "root", "cost": 9, "children": ["x"]},
            "quick": {"eclass": "root", "cost": 2, "children": ["x", "x"]},
        },
        "root_eclasses": ["root"],
    }
)


def test_one_graphs_choice_goes_to_standard_output(cli):
    result = json.loads(cli("extract", "g.json", "--extractor", "tree", files={"g.json": GRAPH}).out)
    assert result["choices"] == {"leaf": "x", "root": "quick"}
    assert (result["tree_cost"], result["dag_cost"]) == (4, 3)


def test_a_folder_gives_a_json_file_for_each_graph_and_none_for_other_json(cli):
    files = {"in/a.json": GRAPH, "in/b.c.json.gz": gzip.compress(GRAPH.encode()), "in/best.json": "{}"}
    assert cli("extract", "in", "--out-dir", "out", files=files).status == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.json", "b.c.json"]


def test_a_named_file_must_be_a_graph(cli):
    done = cli("extract", "a.json", "b.json", "--out-dir", "out", files={"a.json": "{}", "b.json": "{\n,"})
    first, second, _ = done.err.splitlines()
    assert done.status == 1
    assert first.startswith("a.json: error: not an egraph-serialize file")
    assert second.startswith("b.json:2:1: error: not valid JSON")
