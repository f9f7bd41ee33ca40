"""Invalid IR on which MLIR's own parser or verifier crashes."""

import subprocess
import sys

import pytest

import egraph_ir
from egraph_ir.ir.reader import read
from egraph_ir.ir.writer import write_bytecode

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


def test_bytecode_with_a_damaged_name_is_an_error():
    damaged = write_bytecode(read(program(""))).replace(b"arith\0", b"ar\xffth\0")
    with pytest.raises(egraph_ir.Error):
        egraph_ir.optimize(damaged)


def test_a_forked_caller_reads_on_its_own():
    script = f"""
import os, socket, egraph_ir
socket.setdefaulttimeout(0.001)
egraph_ir.optimize({program("")!r})
child = os.fork()
for number in range(20):
    name = f"f{{child}}_{{number}}"
    try:
        egraph_ir.optimize(f"func.func @g() {{{{ {{name}} }}}}")
    except egraph_ir.Error as error:
        assert name in str(error), error
os._exit(os.waitstatus_to_exitcode(os.wait()[1]) if child else 0)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0
