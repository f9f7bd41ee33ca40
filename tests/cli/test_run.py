import re

import ml_dtypes
import numpy as np

PROGRAM = """func.func @main(%a: tensor<?xf32>, %b: tensor<?xbf16>) -> (tensor<?xf32>, tensor<?xf32>) {
  %wide = arith.extf %b : tensor<?xbf16> to tensor<?xf32>
  %difference = arith.subf %a, %wide : tensor<?xf32>
  return %difference, %a : tensor<?xf32>, tensor<?xf32>
}"""


def save(size):
    np.savez("in.npz", z=np.array([5, 6, 7], "f4"), a=np.arange(size).astype(ml_dtypes.bfloat16))


def test_the_arrays_go_in_and_come_out_in_order(cli):
    save(3)
    done = cli(
        "run", "a.mlir", "--inputs", "in.npz", "-o", "out.npz", "--repeat", "3", files={"a.mlir": PROGRAM}
    )
    assert (done.status, done.err) == (0, "")
    assert re.search(r"result 1: float32\[3\]\ncompiled in [\d.]+ s; ran in [\d.]+ ms .* 3 calls", done.out)
    assert [array.tolist() for array in np.load("out.npz").values()] == [[5, 5, 5], [5, 6, 7]]


def test_without_an_output_the_results_are_shown(cli):
    save(3)
    assert "[5. 5. 5.]" in cli("run", "a.mlir", "--inputs", "in.npz", files={"a.mlir": PROGRAM}).out


def test_a_fault_leaves_no_output(cli, tmp_path):
    save(2)
    done = cli("run", "a.mlir", "--inputs", "in.npz", "-o", "out.npz", files={"a.mlir": PROGRAM})
    assert (done.status, done.out) == (1, "")
    assert done.err.startswith("a.mlir:3:17: error: assertion failed: the sizes in 'arith.subf' contradict")
    assert not (tmp_path / "out.npz").exists()


def test_the_output_may_not_replace_the_inputs(cli):
    save(3)
    assert cli("run", "a.mlir", "--inputs", "in.npz", "-o", "in.npz", files={"a.mlir": PROGRAM}).status == 2
