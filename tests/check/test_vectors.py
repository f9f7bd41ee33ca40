"""The interpreter on vector ops, against stated values and against compiled code."""

import numpy as np
import pytest
from check.test_against_compiled import assert_compiled_agrees, interpreted
from support import needs_mlir, run

from egraph_ir.ir.elements import Undefined

V, M, MASK = "vector<4xi32>", "memref<2x6xi32>", "vector<4xi1>"
DATA = np.arange(12).reshape(2, 6)
PROLOGUE = f"""
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloca() : {M}
  bufferization.materialize_in_destination %x in writable %m : (tensor<2x6xi32>, {M}) -> ()
  %a = vector.load %m[%c0, %c1] : {M}, {V}
  %b = arith.constant dense<[50, 60, 70, 80]> : {V}
  %seven = arith.constant 7 : i32
  %mask = vector.create_mask %n : {MASK}"""
ROW = f"\n%r = vector.load %m[%c1, %c1] : {M}, {V}"
SPREAD = f"\n%r = vector.broadcast %s : i32 to {V}"

# %a is [1, 2, 3, 4], and %n is 2. None is poison.
CASES = {
    "load": (ROW, [7, 8, 9, 10]),
    "load past a row": (f"%r = vector.load %m[%c0, %c4] : {M}, {V}", [4, 5, None, None]),
    "store": (f"vector.store %b, %m[%c1, %n] : {M}, {V}{ROW}", [7, 50, 60, 70]),
    "maskedload": (
        f"%r = vector.maskedload %m[%c1, %c4], %mask, %b : {M}, {MASK}, {V} into {V}",
        [10, 11, 70, 80],
    ),
    "maskedstore": (f"vector.maskedstore %m[%c1, %c4], %mask, %b : {M}, {MASK}, {V}{ROW}", [7, 8, 9, 50]),
    "gather": (
        f"%i = arith.muli %a, %a : {V}\n%r = vector.gather %m[%c0, %c4][%i], %mask, %b : {M}, {V}, {MASK}, {V} into {V}",
        [5, 8, 70, 80],
    ),
    "scatter": (f"vector.scatter %m[%c1, %c1][%a], %mask, %b : {M}, {V}, {MASK}, {V}{ROW}", [7, 50, 60, 10]),
    "prefetch": (f"memref.prefetch %m[%c4, %c4], read, locality<3>, data : {M}{ROW}", [7, 8, 9, 10]),
    "shuffle": (f"%r = vector.shuffle %a, %b [7, 0, -1, 4] : {V}, {V}", [80, 1, None, 50]),
    "constant_mask": (
        f"%k = vector.constant_mask [3] : {MASK}\n%r = arith.select %k, %a, %b : {MASK}, {V}",
        [1, 2, 3, 80],
    ),
    "step": (
        f"%i = vector.step : vector<4xindex>\n%r = arith.index_cast %i : vector<4xindex> to {V}",
        [0, 1, 2, 3],
    ),
    "extract": (f"%s = vector.extract %b[%n] : i32 from {V}{SPREAD}", [70] * 4),
    "extract out of bounds": (
        f"%i = arith.muli %n, %n : index\n%s = vector.extract %b[%i] : i32 from {V}{SPREAD}",
        [None] * 4,
    ),
    "insert": (f"%r = vector.insert %seven, %a[1] : i32 into {V}", [1, 7, 3, 4]),
    "sum": (f"%s = vector.reduction <add>, %a, %seven : {V} into i32{SPREAD}", [17] * 4),
    "maximum": (f"%s = vector.reduction <maxsi>, %a : {V} into i32{SPREAD}", [4] * 4),
    "elements": (
        f"%e:4 = vector.to_elements %a : {V}\n%r = vector.from_elements %e#3, %seven, %e#0, %e#0 : {V}",
        [4, 7, 1, 1],
    ),
    "slices": (
        f"""%p = vector.extract_strided_slice %a {{offsets = [2], sizes = [2], strides = [1]}} : {V} to vector<2xi32>
        %r = vector.insert_strided_slice %p, %b {{offsets = [1], strides = [1]}} : vector<2xi32> into {V}""",
        [50, 3, 4, 80],
    ),
    "interleave": (
        f"""%even, %odd = vector.deinterleave %a : {V} -> vector<2xi32>
        %r = vector.interleave %odd, %even : vector<2xi32> -> {V}""",
        [2, 1, 4, 3],
    ),
    "transpose": (
        f"""%q = vector.shape_cast %a : {V} to vector<2x2xi32>
        %t = vector.transpose %q, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
        %r = vector.shape_cast %t : vector<2x2xi32> to {V}""",
        [1, 3, 2, 4],
    ),
    "bitcast": (
        f"""%h = vector.bitcast %a : {V} to vector<8xi16>
        %s = vector.shuffle %h, %h [1, 0, 2, 3, 4, 4, 6, -1] : vector<8xi16>, vector<8xi16>
        %r = vector.bitcast %s : vector<8xi16> to {V}""",
        [1 << 16, 2, 3 << 16 | 3, None],
    ),
    "carried": (
        f"""%r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %b) -> {V} {{
          %v = vector.load %m[%i, %c0] : {M}, {V}
          %next = arith.addi %sum, %v : {V}
          scf.yield %next : {V} }}""",
        [56, 68, 80, 92],
    ),
}


def program(body):
    return f"""func.func @main(%x: tensor<2x6xi32>, %n: index) -> tensor<4xi32> {{{PROLOGUE}
      {body}
      %empty = tensor.empty() : tensor<4xi32>
      %out = vector.transfer_write %r, %empty[%c0] : {V}, tensor<4xi32>
      return %out : tensor<4xi32> }}"""


@pytest.mark.parametrize("case", CASES)
def test_a_vector_op_gives_its_lanes(case):
    body, lanes = CASES[case]
    assert run(program(body), DATA, 2)[0].tolist() == lanes


@needs_mlir
@pytest.mark.parametrize("case", CASES)
def test_compiled_code_gives_the_same_lanes(case):
    text = program(CASES[case][0])
    assert_compiled_agrees(text, *interpreted(text, [DATA, 2]))


@pytest.mark.parametrize(
    "body",
    [
        f"%r = vector.load %m[%c1, %c4] : {M}, {V}",
        f"vector.store %b, %m[%c0, %c4] : {M}, {V}{ROW}",
        CASES["maskedload"][0],
        CASES["maskedstore"][0],
        CASES["gather"][0],
    ],
)
def test_an_active_lane_out_of_bounds_is_undefined(body):
    with pytest.raises(Undefined, match=r"out of bounds|outside its allocation"):
        run(program(body), DATA, 3)


def test_a_float_reduction_adds_its_lanes_in_order():
    text = """func.func @main(%v: vector<4xf32>) -> f32 {
      %r = vector.reduction <add>, %v : vector<4xf32> into f32
      return %r : f32 }"""
    assert run(text, [1, 1e8, -1e8, 1]) == [1]


def test_a_global_may_be_a_resource():
    text = """memref.global "private" constant @w : memref<2xf32> = dense_resource<w>
    func.func @main(%i: index) -> vector<2xf32> {
      %m = memref.get_global @w : memref<2xf32>
      %v = vector.load %m[%i] : memref<2xf32>, vector<2xf32>
      %r = vector.fma %v, %v, %v : vector<2xf32>
      return %r : vector<2xf32> }
    {-# dialect_resources: {builtin: {w: "0x400000000000803F00000040"}} #-}"""
    assert run(text, 0)[0].tolist() == [2, 6]
