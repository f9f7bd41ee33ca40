"""Large weights pass by MLIR, and the output is what it would have been."""

import random

import pytest

import egraph_ir
from egraph_ir.batch.job import Job
from egraph_ir.batch.optimize import Optimize
from egraph_ir.ir.weights import SMALLEST, lighten
from egraph_ir.options import Options

DIGITS = random.Random(0).randbytes(SMALLEST // 2).hex()
TYPE = f"tensor<{SMALLEST // 16}x2xf32>"
MODEL = f"""
func.func @main(%x: {TYPE}) -> ({TYPE}, {TYPE}) {{
  %w = arith.constant dense<"0x{DIGITS}"> : {TYPE}
  %same = arith.constant dense<"0x{DIGITS}"> : {TYPE}
  %dead = arith.constant dense<"0x{DIGITS[::-1]}"> : {TYPE}
  %blob = arith.constant dense_resource<blob> : {TYPE}
  %a = arith.addf %x, %w : {TYPE}
  %b = arith.mulf %same, %blob : {TYPE}
  return %a, %b : {TYPE}, {TYPE}
}}
{{-# dialect_resources: {{ builtin: {{ blob: "0x04000000{DIGITS[2:]}00" }} }} #-}}
"""


def run(text, folder, **options):
    (folder / "in").write_text(text)
    return Optimize(Options(**options)).run(Job("<input>", folder / "in", folder / "out"))


def constant(digits, of=TYPE):
    return (
        f'func.func @main() -> {of} {{\n%w = arith.constant dense<"0x{digits}"> : {of}\nreturn %w : {of}\n}}'
    )


@pytest.mark.parametrize("bufferize", [False, True])
def test_the_output_is_the_same_as_when_mlir_reads_the_weights(tmp_path, bufferize):
    assert len(lighten(MODEL.encode()).text) < 1000
    assert run(MODEL, tmp_path, bufferize=bufferize).messages == []
    is_same = (tmp_path / "out").read_text() == egraph_ir.optimize(MODEL, bufferize=bufferize).text
    assert is_same


def test_a_splat_in_hexadecimal_is_still_a_splat(tmp_path):
    run(constant("0000803F" * (SMALLEST // 8)), tmp_path)
    assert "dense<1.000000e+00>" in (tmp_path / "out").read_text()


def test_weights_of_the_wrong_size_are_refused(tmp_path):
    (message,) = run(constant(DIGITS + "00000000"), tmp_path).messages
    assert message.startswith("<input>:2:") and "size is invalid" in message


def test_a_fault_after_the_weights_has_its_column_in_the_input(tmp_path):
    text = constant(DIGITS).replace("\nreturn %w", " return %missing")
    (message,) = run(text, tmp_path).messages
    assert message.startswith(f"<input>:2:{text.splitlines()[1].index('%missing') + 1}:")


def test_verification_sees_the_weights(tmp_path):
    assert run(MODEL, tmp_path, verify=True).stats["verified"] == "passed"
