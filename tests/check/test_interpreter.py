import math

import ml_dtypes
import numpy as np
import pytest
from support import PROGRAMS, outcome, run

from egraph_ir.ir.elements import Undefined, Unsupported


def function(arguments, body, results="", returned=""):
    tail = f"return {returned} : {results}" if returned else "return"
    return (
        f"func.func @main({arguments}) -> ({results}) {{\n%c0 = arith.constant 0 : index\n{body}\n{tail}\n}}"
    )


def test_an_empty_tensor_is_unset_until_it_is_written():
    body = "%e = tensor.empty() : tensor<2xi32>\n%r = tensor.insert %x into %e[%c0] : tensor<2xi32>"
    assert run(function("%x: i32", body, "tensor<2xi32>", "%r"), 7)[0].tolist() == [7, None]


def test_a_select_passes_on_only_the_poison_that_it_picks():
    text = function(
        "%c: i1, %x: i8",
        "%p = arith.addi %x, %x overflow<nsw> : i8\n%r = arith.select %c, %p, %x : i8",
        "i8",
        "%r",
    )
    assert [run(text, flag, 100)[0].tolist() for flag in (True, False)] == [None, 100]


@pytest.mark.parametrize("name", ["exp", "log", "tanh", "cbrt", "sin"])
def test_a_transcendental_function_has_the_last_digit_of_the_c_library(name):
    of, points = "tensor<500xf64>", np.linspace(0.1, 9, 500)
    text = function(f"%x: {of}", f"%r = math.{name} %x : {of}", of, "%r")
    assert run(text, points)[0].tolist() == list(map(getattr(math, name), points))


def test_a_power_outside_its_domain_is_nan_or_infinite():
    of = "tensor<4xf64>"
    text = function(f"%x: {of}, %y: {of}", f"%r = math.powf %x, %y : {of}", of, "%r")
    result = run(text, [-1, -0.0, -1e300, 0.1], [0.5, -1, 3, 2])[0]
    np.testing.assert_array_equal(result.tolist(), [np.nan, -np.inf, -np.inf, 0.1 * 0.1])


def test_a_reduction_keeps_the_order_of_its_terms():
    body = "%r = linalg.reduce { arith.addf } ins(%x : tensor<2x3xf32>) outs(%z : tensor<2xf32>) dimensions = [1]"
    text = function("%x: tensor<2x3xf32>, %z: tensor<2xf32>", body, "tensor<2xf32>", "%r")
    assert run(text, [[1e8, 1, -1e8], [1e8, -1e8, 1]], [0, 0])[0].tolist() == [0, 1]


def test_a_structured_op_on_overlapping_memrefs_runs_in_loop_order():
    body = """%a = memref.subview %m[0] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1]>>
    %b = memref.subview %m[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
    linalg.copy ins(%a : memref<3xi32, strided<[1]>>) outs(%b : memref<3xi32, strided<[1], offset: 1>>)"""
    contents, _ = outcome(function("%m: memref<4xi32>", body), [1, 2, 3, 4]).memory["argument 0"]
    assert contents.values.tolist() == [1, 1, 1, 1]


def test_a_structured_op_on_a_memref_that_overlaps_itself_runs_in_loop_order():
    of = "memref<3xi32, strided<[0]>>"
    body = f"""%a = memref.subview %m[0] [3] [0] : memref<4xi32> to {of}
    linalg.add ins(%a, %a : {of}, {of}) outs(%a : {of})"""
    contents, _ = outcome(function("%m: memref<4xi32>", body), [1, 2, 3, 4]).memory["argument 0"]
    assert contents.values.tolist() == [8, 2, 3, 4]


def test_a_constant_global_may_not_be_written():
    body = "%m = memref.get_global @g : memref<f32>\nmemref.store %x, %m[] : memref<f32>"
    with pytest.raises(Undefined, match="read-only"):
        run("memref.global constant @g : memref<f32> = dense<1.0>\n" + function("%x: f32", body), 2)


def test_a_callee_cannot_change_a_tensor_that_it_gets_twice():
    results = run(PROGRAMS / "traps" / "aliasing-calls-and-returns.mlir", [1, 2, 3, 4], [0, 0, 0, 0], 1)
    assert [result.tolist() for result in results[:2]] == [[1, 99, 3, 4], 2]


def test_eight_bit_floats_round_to_nearest_even():
    text = function(
        "%x: tensor<3xf32>",
        "%r = arith.truncf %x : tensor<3xf32> to tensor<3xf8E5M2>",
        "tensor<3xf8E5M2>",
        "%r",
    )
    (result,) = run(text, [1.125, 1.375, 1e6])
    assert result.dtype == ml_dtypes.float8_e5m2
    assert result.astype(float).tolist() == [1.0, 1.5, np.inf]


@pytest.mark.parametrize("element", ["i1", "i4", "i32", "i128", "bf16", "f32"])
def test_large_constants_are_read(element):
    values = [n % 3 % (2 if element == "i1" else 3) for n in range(200)]
    of, literals = f"tensor<200x{element}>", [float(n) for n in values] if "f" in element else values
    assert (
        run(function("", f"%r = arith.constant dense<{literals}> : {of}", of, "%r"))[0].astype(int).tolist()
        == values
    )


def test_resources_are_read_unless_they_are_elided():
    text = function("", "%r = arith.constant dense_resource<w> : tensor<2xf32>", "tensor<2xf32>", "%r")
    assert run(text + '{-# dialect_resources: {builtin: {w: "0x040000000000803F00000040"}} #-}')[
        0
    ].tolist() == [1, 2]
    with pytest.raises(Unsupported):
        run(text.replace("<w>", "<__elided__>"))


def test_pack_pads_and_permutes():
    body = "%r = linalg.pack %x padding_value(%p : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %o : tensor<2x3xi32> -> tensor<2x2x2xi32>"
    text = function("%x: tensor<2x3xi32>, %p: i32, %o: tensor<2x2x2xi32>", body, "tensor<2x2x2xi32>", "%r")
    (packed,) = run(text, [[1, 2, 3], [4, 5, 6]], 9, np.zeros((2, 2, 2), int))
    assert packed.tolist() == [[[1, 2], [4, 5]], [[3, 9], [6, 9]]]


def test_softmax_normalizes_its_dimension():
    body = "%r = linalg.softmax dimension(0) ins(%x : tensor<2x2xf64>) outs(%x : tensor<2x2xf64>) -> tensor<2x2xf64>"
    (result,) = run(function("%x: tensor<2x2xf64>", body, "tensor<2x2xf64>", "%r"), np.log([[1, 1], [3, 1]]))
    assert np.allclose(result, [[0.25, 0.5], [0.75, 0.5]])


def test_gather_takes_rows():
    body = (
        "%r = tensor.gather %x[%i] gather_dims([0]) : (tensor<3x2xi8>, tensor<2x1xindex>) -> tensor<2x2xi8>"
    )
    text = function("%x: tensor<3x2xi8>, %i: tensor<2x1xindex>", body, "tensor<2x2xi8>", "%r")
    assert run(text, [[1, 2], [3, 4], [5, 6]], [[2], [0]])[0].tolist() == [[5, 6], [1, 2]]


def test_a_parallel_loop_reduces():
    body = """%c1 = arith.constant 1 : index
    %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c1) -> index {
      scf.reduce(%i : index) { ^bb0(%a: index, %b: index): %s = arith.addi %a, %b : index  scf.reduce.return %s : index }
    }"""
    assert run(function("%n: index", body, "index", "%r"), 5) == [11]


def test_views_of_one_block_of_bytes_overwrite_each_other():
    body = """%m = memref.alloca() : memref<8xi8>
    %a = memref.view %m[%c0][] : memref<8xi8> to memref<2xf32>
    %b = memref.view %m[%at][] : memref<8xi8> to memref<1xi32>
    memref.store %x, %a[%c0] : memref<2xf32>
    memref.store %y, %b[%c0] : memref<1xi32>
    %r = memref.load %a[%c0] : memref<2xf32>"""
    text = function("%at: index, %x: f32, %y: i32", body, "f32", "%r")
    assert [run(text, at, 1.5, 0)[0].tolist() for at in (4, 0)] == [1.5, None]


ALLOC, FREE = "%m = memref.alloc() : memref<4xf32>\n", "memref.dealloc %m : memref<4xf32>\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (ALLOC + "%x = memref.load %m[%n] : memref<4xf32>", "index 4 is out of bounds"),
        (ALLOC + FREE + "%x = memref.load %m[%c0] : memref<4xf32>", "read after it was freed"),
        (ALLOC + FREE + FREE, "freed twice"),
        (
            ALLOC + FREE + "%x = arith.constant 1.0 : f32\nmemref.store %x, %m[%c0] : memref<4xf32>",
            "written after it was freed",
        ),
        (
            ALLOC
            + "%v = memref.reinterpret_cast %m to offset: [0], sizes: [5], strides: [1] : memref<4xf32> to memref<5xf32>",
            "outside its allocation",
        ),
        (
            ALLOC
            + """%a = memref.subview %m[0] [3] [1] : memref<4xf32> to memref<3xf32, strided<[1]>>
            %b = memref.subview %m[1] [3] [1] : memref<4xf32> to memref<3xf32, strided<[1], offset: 1>>
            memref.copy %a, %b : memref<3xf32, strided<[1]>> to memref<3xf32, strided<[1], offset: 1>>""",
            "overlap in part",
        ),
        ("%m = memref.alloca() : memref<4xf32>\n" + FREE, "a stack buffer is freed"),
        (
            ALLOC
            + "%v = memref.subview %m[%n] [1] [1] : memref<4xf32> to memref<1xf32, strided<[1], offset: ?>>",
            "out of bounds",
        ),
        ("%p = ub.poison : i1\nscf.if %p {}", "poison"),
        ("%q = arith.divui %n, %c0 : index", "division by zero"),
        (
            "%e = tensor.empty(%n) : tensor<?xf32>\n%t = tensor.cast %e : tensor<?xf32> to tensor<3xf32>",
            "sizes 4 and 3",
        ),
        (
            "%k = arith.constant 0x4000000000000000 : index\n%w = arith.muli %n, %k : index\n%a = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%w)",
            "overflows",
        ),
    ],
)
def test_undefined_behaviour_is_reported(body, message):
    with pytest.raises(Undefined, match=message):
        run(function("%n: index", body), 4)


def test_a_run_counts_its_memory_work_and_leaks():
    body = (
        ALLOC
        + FREE
        + "%k = memref.alloc() : memref<2xf32>\nlinalg.add ins(%x, %x : memref<2xf32>, memref<2xf32>) outs(%k : memref<2xf32>)"
    )
    result = outcome(function("%x: memref<2xf32>", body), [1, 2])
    assert vars(result.counts) == {
        "allocations": 2,
        "allocated": 24,
        "peak": 16,
        "written": 8,
        "operations": 2,
    }
    assert result.leaks == ["'memref.alloc' at <input>:5:6"]
