"""What the task of `opt` makes of the pipeline's results."""

from egraph_ir import pipeline
from egraph_ir.batch.job import Job, Status
from egraph_ir.batch.optimize import Optimize
from egraph_ir.errors import Mismatch
from egraph_ir.ir.reader import read
from egraph_ir.options import Options


def outcome_of(task, text, folder):
    (folder / "in").write_text(text)
    return task.run(Job("a.mlir", folder / "in", folder / "out"))


def test_a_failed_verification_shows_in_the_statistics(tmp_path, monkeypatch):
    def differ(*_):
        raise Mismatch("@f differs", "model.py:3:4")

    monkeypatch.setattr(pipeline, "run", differ)
    outcome = outcome_of(Optimize(Options(verify=True)), "module {}", tmp_path)
    assert (outcome.status, outcome.stats) == (Status.ERROR, {"verified": "failed"})
    assert outcome.messages == ["a.mlir: error: model.py:3:4: @f differs"]


def test_pieces_add_up_and_one_that_ran_out_of_time_marks_the_file(tmp_path, monkeypatch):
    reasons = iter(["saturated", "time_limit", "saturated"])
    monkeypatch.setattr(
        pipeline,
        "run",
        lambda source, *_: pipeline.Result(read(source), read(source), stop_reason=next(reasons), nodes=2),
    )
    outcome = outcome_of(Optimize(Options(), split=True), "// -----\n// -----\n", tmp_path)
    assert (outcome.stats["stop_reason"], outcome.stats["nodes"], outcome.repeatable) == (
        "time_limit",
        6,
        False,
    )
