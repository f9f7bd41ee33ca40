"""The examples in the manual's page on extractors work as shown."""

import re
from pathlib import Path

from egraph_ir.extract import extract
from egraph_ir.extract.serialize import read_graph

PAGE = Path(__file__).parents[2] / "docs" / "extractors.md"


def example(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_python_examples_own_assertions_hold():
    exec(example("python"), {})


def test_the_example_file_extracts(tmp_path):
    (tmp_path / "graph.json").write_text(example("json"))
    assert extract(read_graph(tmp_path / "graph.json")).dag_cost == 1
