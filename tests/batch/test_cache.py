"""A second run skips what is up to date, and nothing else."""

import pytest
from batch.scripted import Scripted, make_inputs, outputs, run

from egraph_ir.batch import cache


@pytest.fixture
def root(tmp_path):
    make_inputs(tmp_path, "a", "b")
    skipped(tmp_path)
    return tmp_path


def skipped(root, task=None, **settings):
    return [line.get("up_to_date", False) for line in run(root, task, skip_up_to_date=True, **settings)[1]]


def test_skipped_files_are_still_accounted_for(root, capsys):
    status, stats = run(root, skip_up_to_date=True)
    assert status == 0
    assert [(line["status"], line["up_to_date"], line["pid"] > 0) for line in stats] == [
        ("ok", True, True)
    ] * 2
    assert capsys.readouterr().err.endswith("2 up to date\n")
    assert outputs(root) == {"0.mlir": "a!", "1.mlir": "b!"}


def test_a_changed_input_is_redone(root):
    make_inputs(root, "x")
    assert skipped(root) == [False, True]
    assert outputs(root)["0.mlir"] == "x!"


def test_a_changed_or_missing_output_is_redone(root):
    (root / "out/0.mlir").write_text("a?")
    (root / "out/1.mlir").unlink()
    assert skipped(root) == [False, False]


def test_other_options_redo_everything(root):
    assert skipped(root, Scripted("?")) == [False, False]


def test_other_code_redoes_everything(root, monkeypatch):
    rule = root / "new.egg"
    rule.touch()
    sources = cache._sources
    monkeypatch.setattr(cache, "_sources", lambda folder: [*sources(folder), rule])
    assert skipped(root) == [False, False]


def test_failures_and_runs_that_a_clock_stopped_are_redone(root):
    make_inputs(root, "bad", "hurried")
    skipped(root)
    assert skipped(root) == [False, False]


def test_a_file_that_changed_in_place_is_a_new_input(root):
    skipped(root, in_place=True)
    assert skipped(root, in_place=True) == [False, False]
    assert (root / "in/0.mlir").read_text() == "a!!"


def test_a_broken_record_counts_as_empty(root, monkeypatch):
    (root / "cache/egraph-ir").mkdir(parents=True)
    (root / "cache/egraph-ir/outputs.sqlite").write_text("not a database" * 100)
    monkeypatch.setenv("XDG_CACHE_HOME", str(root / "cache"))
    assert skipped(root) == [False, False]
