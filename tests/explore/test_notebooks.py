"""The notebooks and the manual's page on Python work as shown."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
# What each notebook's text says that its cells show.
EXPECTED = {
    "1-tour": ["verification passed", "memref.alloc", "proved:", "refuted:"],
    "2-slice-of-empty": [
        "a refinement",
        r"always fold: +208 +by cost: +208",
        r"never fold: +(\d+) +always fold: +(?!\1)\d+ +by cost: +\1",
    ],
    "3-writing-a-rule": ["is refuted", "proved for every input", "Cost 26 . 5", "by user/carries-to-masks"],
    "4-comparing-extractors": [r"ops +4 +4 +3 +3", "Cost 10 . 7", "optimal: True"],
    "5-your-own-dialect": ["never matched", "True False", r"Cost 267 . 130", "if user/round-trip is trusted"],
    "6-discovering-rules": [
        r"minui\(ori\(x, y\), x\) = x",
        "Cost 2 . 0",
        r"\b0 rules",
        r"andi\(ori\(x, y\), x\) = x",
    ],
    "7-a-layer-at-real-size": [r"vector<\d+xf32>", r"(?s)(agrees with NumPy: True.*){3}"],
}


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_from_another_folder(path, tmp_path):
    book = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in book.cells), "commit notebooks without their outputs"
    NotebookClient(book, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in book.cells for output in cell.get("outputs", ())]
    shown = "".join(one.get("text") or "".join(one["data"].values()) for one in outputs)
    for pattern in EXPECTED[path.stem]:
        assert re.search(pattern, shown), pattern


def test_the_manuals_examples_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)
    assert examples
    exec("\n".join(examples), {})
