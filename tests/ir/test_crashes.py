"""Invalid IR on which MLIR's own parser or verifier crashes."""

import subprocess
import sys

import pytest

import egraph_ir

BODIES = [
    "%r = tensor.concat dim(-1) %a, %a : (tensor<4xi32>, tensor<4xi32>) -> tensor<8xi32>",
    "%r = linalg.broadcast ins(%a: tensor<4xi32>) outs(%b: tensor<4x4x4xi32>) dimensions = [0, 0]",
    "%r = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%a: tensor<4xi32>) outs(%a: tensor<4xi32>) -> tensor<4xi32>",
    "%r = linalg.sqrt ins(%a: tensor<4xi32>) outs(%a: tensor<4xi32>) -> tensor<4xi32>",
    "%r = tensor.concat dim(-99999999999) %a, %a : (tensor<4xi32>, tensor<4xi32>) -> tensor<8xi32>",
]


def program(body):
    return f"""func.func @main(%a: tensor<4xi32>, %b: tensor<4x4x4xi32>) {{
  %before = arith.constant 0 : i32
  {body}
  %after = arith.constant 1 : i32
  return
}}
func.func @other(%a: i32) -> i32 {{
  %r = arith.addi %a, %a : i32
  return %r : i32
}}"""


@pytest.mark.parametrize("body", BODIES)
def test_the_api_names_the_op_and_goes_on(body):
    with pytest.raises(egraph_ir.Error, match=r"^<input>:3:\d+: error: "):
        egraph_ir.optimize(program(body))
    assert "@other" in egraph_ir.optimize(program("")).text


@pytest.mark.parametrize(
    "command", ["opt", "explain", "run", "equiv a.mlir", "export -o a.json", "rules --rules"]
)
def test_every_command_prints_an_error(tmp_path, command):
    (tmp_path / "a.mlir").write_text(program(BODIES[2]))
    call = [sys.executable, "-m", "egraph_ir", *command.split(), "a.mlir"]
    done = subprocess.run(call, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode in (1, 2)
    assert done.stderr.startswith("a.mlir:3:3: error: invalid IR")
