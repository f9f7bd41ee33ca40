"""Sizes and indices that do not fit are errors, and their nearest neighbours that do fit run."""

import numpy as np
import pytest

import egraph_ir

V, M, N = "tensor<?xf32>", "tensor<?x?xf32>", "tensor<?xi64>"
GATHER = f"""
  %c0 = arith.constant 0 : index
  %n = tensor.dim %1, %c0 : {N}
  %e = tensor.empty(%n) : tensor<?x2xf32>
  %r = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}}
      ins(%1 : {N}) outs(%e : tensor<?x2xf32>) {{
  ^body(%id: i64, %o: f32):
    %row = arith.index_cast %id : i64 to index
    %j = linalg.index 1 : index
    %x = tensor.extract %0[%row, %j] : {M}
    linalg.yield %x : f32
  }} -> tensor<?x2xf32>"""


def ones(*shape):
    return np.ones(shape, "f4")


CASES = {
    "matmul": ([M] * 3, M, f"%r = linalg.matmul ins(%0, %1 : {M}, {M}) outs(%2 : {M}) -> {M}", [ones(2, 5), ones(5, 3), ones(2, 3)], [ones(2, 5), ones(4, 3), ones(2, 3)]),
    "window": ([V] * 3, V, f"%r = linalg.conv_1d ins(%0, %1 : {V}, {V}) outs(%2 : {V}) -> {V}", [ones(6), ones(3), ones(4)], [ones(6), ones(3), ones(5)]),
    "empty window": ([V] * 3, V, f"%r = linalg.conv_1d ins(%0, %1 : {V}, {V}) outs(%2 : {V}) -> {V}", [ones(0), ones(3), ones(0)], [ones(0), ones(3), ones(1)]),
    "elementwise": ([V, V], V, f"%r = arith.addf %0, %1 : {V}", [ones(3), ones(3)], [ones(3), ones(1)]),
    "cast": ([V], "tensor<4xf32>", f"%r = tensor.cast %0 : {V} to tensor<4xf32>", [ones(4)], [ones(3)]),
    "extract": ([V, "index"], "f32", f"%r = tensor.extract %0[%1] : {V}", [ones(4), 3], [ones(4), 4]),
    "insert": ([V, "index", "f32"], V, f"%r = tensor.insert %2 into %0[%1] : {V}", [ones(4), 0, 2.0], [ones(4), -1, 2.0]),
    "slice": ([V, "index"], V, f"%r = tensor.extract_slice %0[1] [%1] [2] : {V} to {V}", [ones(4), 2], [ones(5), 3]),
    "insert_slice": ([V, V], V, f"%n = arith.constant 2 : index %r = tensor.insert_slice %0 into %1[1] [%n] [1] : {V} into {V}", [ones(2), ones(3)], [ones(1), ones(3)]),
    "expand": ([V, "index"], "tensor<?x2xf32>", f"%r = tensor.expand_shape %0 [[0, 1]] output_shape [%1, 2] : {V} into tensor<?x2xf32>", [ones(6), 3], [ones(7), 3]),
    "reshape": ([V, "tensor<2xi64>"], M, f"%r = tensor.reshape %0(%1) : ({V}, tensor<2xi64>) -> {M}", [ones(6), np.array([2, 3])], [ones(6), np.array([2, 4])]),
    "concat": ([M, M], M, f"%r = tensor.concat dim(0) %0, %1 : ({M}, {M}) -> {M}", [ones(1, 2), ones(3, 2)], [ones(1, 2), ones(3, 1)]),
    "pack": ([V, "tensor<?x2xf32>"], "tensor<?x2xf32>", f"%r = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %1 : {V} -> tensor<?x2xf32>", [ones(6), ones(3, 2)], [ones(4), ones(3, 2)]),
    "gathered row": ([M, N], "tensor<?x2xf32>", GATHER, [ones(3, 2), np.array([2, 0])], [ones(3, 2), np.array([0, 1 << 40])]),
    "gathered column": ([M, N], "tensor<?x2xf32>", GATHER, [ones(0, 0), np.array([], "i8")], [ones(3, 1), np.array([0])]),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_what_does_not_fit_is_an_error(case):
    types, result, body, fitting, wrong = CASES[case]
    arguments = ", ".join(f"%{number}: {of}" for number, of in enumerate(types))
    text = f"func.func @main({arguments}) -> {result} {{\n{body}\nreturn %r : {result} }}"
    model = egraph_ir.jit(text)
    with pytest.raises(
        egraph_ir.Error, match=r"<input>:\d+:\d+: error: assertion failed: .*'(arith|linalg|tensor)\."
    ):
        model(*wrong)
    assert (model(*fitting) >= 1).all()
