import gc
import io
import threading
import time

import ml_dtypes
import numpy as np
import psutil
import pytest

import egraph_ir
from egraph_ir.ir.reader import read
from egraph_ir.ir.weights import split_resources
from egraph_ir.native import load
from egraph_ir.native.lower import lower
from egraph_ir.native.symbols import entry_of, reached_from

MATMUL = """
func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x3xf32>, %c: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x3xf32>) outs(%c : tensor<?x3xf32>) -> tensor<?x3xf32>
  return %r : tensor<?x3xf32>
}"""


@pytest.fixture(scope="module")
def matmul():
    return egraph_ir.jit(MATMUL)


def counting(*shape):
    return np.arange(np.prod(shape), dtype="f4").reshape(shape) % 7


def test_a_call_gives_the_result_and_leaves_the_destination(matmul):
    a, b, c = counting(2, 5), counting(5, 3), counting(2, 3)
    assert np.array_equal(matmul(a, b, c), a @ b + counting(2, 3))
    assert np.array_equal(c, counting(2, 3))


def test_read_only_strided_and_byte_swapped_arrays_work(matmul):
    a, b, c = counting(5, 2).T, counting(5, 3).astype(">f4"), np.broadcast_to(np.float32(2), (2, 3))
    assert np.array_equal(matmul(a, b, c), a @ b + c)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([counting(2, 5)], "@main takes 3 arguments, but got 1"),
        (
            [counting(2, 5), counting(5, 4), counting(2, 3)],
            r"argument 1 of @main has the shape \[5, 4\], but must have \[\?, 3\]",
        ),
        ([counting(10), counting(5, 3), counting(2, 3)], r"argument 0 of @main has the shape \[10\]"),
        ([np.ones((2, 5)), counting(5, 3), counting(2, 3)], "has elements of float64, but must have float32"),
        ([None, counting(5, 3), counting(2, 3)], "has elements of object"),
        ([[[1], [1, 2]], counting(5, 3), counting(2, 3)], "is no array of float32"),
    ],
)
def test_wrong_arguments_are_errors(matmul, arguments, message):
    with pytest.raises(egraph_ir.Error, match=message):
        matmul(*arguments)


def test_calls_from_several_threads_do_not_mix(matmul):
    right = []

    def work(size):
        a, b, c = counting(size, 40), counting(40, 3), counting(size, 3)
        right.extend(np.array_equal(matmul(a, b, c), a @ b + c) for _ in range(200))

    threads = [threading.Thread(target=work, args=[size]) for size in (3, 50, 3000)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert right == [True] * 600


def test_results_free_their_memory_and_outlive_the_model():
    model = egraph_ir.jit(
        "func.func @f(%a: tensor<?xf32>) -> tensor<?xf32> { %r = arith.negf %a : tensor<?xf32> return %r : tensor<?xf32> }"
    )
    x = np.ones(10 << 20, "f4")
    kept, before = model(-x), psutil.Process().memory_info().rss
    held = [model(x) for _ in range(8)]
    del held
    for _ in range(8):
        model(x)
    assert psutil.Process().memory_info().rss - before < 3 * x.nbytes
    del model
    gc.collect()
    assert np.array_equal(kept, x)


def test_a_failed_assert_in_a_callee_is_an_error_and_the_model_goes_on():
    model = load(
        read("""
    func.func private @free(%ok: i1) { cf.assert %ok, "it \\22broke\\22" return }
    func.func @main(%ok: i1, %n: i32, %d: i32) -> i32 {
      call @free(%ok) : (i1) -> ()
      %r = arith.divsi %n, %d : i32
      return %r : i32
    }""")
    )
    with pytest.raises(egraph_ir.Error, match=r'<input>:2:40: error: assertion failed: it "broke"'):
        model(False, 3, 1)
    with pytest.raises(egraph_ir.Error, match="division by zero"):
        model(True, 1, 0)
    with pytest.raises(egraph_ir.Error, match="argument 1 of @main is no array of int32"):
        model(True, 1 << 40, 1)
    assert model(True, 7, 3) == 2


def calling(name):
    return f"func.func private @{name}(f32) -> f32\nfunc.func @main(%x: f32) -> f32 {{ %r = call @{name}(%x) : (f32) -> f32 return %r : f32 }}"


@pytest.mark.parametrize("name", ["mine", "exit"])
def test_a_missing_external_function_is_an_error(name):
    with pytest.raises(egraph_ir.Error, match=f"<input>:1:1: error: @{name} is called, but has no body"):
        egraph_ir.jit(calling(name))


def test_the_math_library_may_be_called():
    assert egraph_ir.jit(calling("tgammaf"))(5.0) == 24


def test_an_unknown_op_is_named():
    with pytest.raises(egraph_ir.Error, match=r"1:\d+: error: 'my.op' cannot be compiled"):
        egraph_ir.jit('func.func @main() { "my.op"() : () -> () return }')


def test_an_allocation_that_cannot_be_had_is_an_error():
    model = load(
        read(
            "func.func @main(%n: index) -> memref<?xf32> { %m = memref.alloc(%n) : memref<?xf32> return %m : memref<?xf32> }"
        )
    )
    with pytest.raises(egraph_ir.Error, match="ran out of memory"):
        model(-5)
    assert model(0).shape == (0,)


def test_the_entry_is_main_or_the_only_public_function():
    def function(head, value):
        return f"func.func {head}() -> i8 {{ %r = arith.constant {value} : i8 return %r : i8 }}\n"

    assert egraph_ir.jit(function("@a", 1) + function("@main", 2))() == 2
    assert egraph_ir.jit(function("private @a", 1) + function("@b", 2))() == 2
    assert egraph_ir.jit(function("private @a", 1) + function("@b", 2), function="a")() == 1
    with pytest.raises(egraph_ir.Error, match="name the function to run: @a, @b"):
        egraph_ir.jit(function("@a", 1) + function("@b", 2))


def test_a_result_shares_nothing_with_an_argument_or_a_global():
    model = load(
        read("""
    memref.global constant @g : memref<20000xf32> = dense<2.0>
    func.func @main(%a: memref<20000xf32>) -> (memref<20000xf32>, memref<20000xf32>) {
      %g = memref.get_global @g : memref<20000xf32>
      return %a, %g : memref<20000xf32>, memref<20000xf32>
    }""")
    )
    x = np.ones(20000, "f4")
    for result in model(x):
        result[:] = 0
    assert [result.min() for result in model(x)] == [1, 2]


def test_only_an_argument_that_may_be_written_is_copied():
    model = load(
        read("""
    func.func private @copy(%a: memref<2xi8, strided<[2]>>, %b: memref<2xi8, strided<[?], offset: 1>>) {
      memref.copy %a, %b : memref<2xi8, strided<[2]>> to memref<2xi8, strided<[?], offset: 1>>
      return
    }
    func.func @main(%a: memref<4xi8>, %b: memref<4xi8>, %step: index) {
      %x = memref.subview %a[0] [2] [2] : memref<4xi8> to memref<2xi8, strided<[2]>>
      %y = memref.subview %b[1] [2] [%step] : memref<4xi8> to memref<2xi8, strided<[?], offset: 1>>
      call @copy(%x, %y) : (memref<2xi8, strided<[2]>>, memref<2xi8, strided<[?], offset: 1>>) -> ()
      return
    }""")
    )
    a, b = np.array([5, 6, 7, 8], "i1"), np.zeros(4, "i1")
    _, after = model.call([a, b, 2])
    assert after[0] is a
    assert (after[1].tolist(), b.tolist()) == ([0, 5, 0, 7], [0] * 4)


@pytest.mark.parametrize(
    ("op", "of", "arguments", "expected"),
    [
        ("arith.floordivsi %0, %1", "i8", [[-7, 7, -128, 6], [2, -2, 3, 3]], [-4, -4, -43, 2]),
        ("arith.ceildivsi %0, %1", "i8", [[-7, 7, -128, -7], [2, 2, 3, -2]], [-3, 4, -42, 4]),
        ("arith.ceildivui %0, %1", "i8", [[0, 7, -1, 6], [2, 2, 2, 3]], [0, 4, -128, 2]),
        ("math.ipowi %0, %1", "i8", [[3, -1, 2, 0], [4, -3, -1, 0]], [81, -1, 0, 1]),
        ("math.tanh %0", "f32", [[1e-20, -0.0, 100, -np.inf]], [1e-20, -0.0, 1, -1]),
        ("math.erf %0", "f16", [[0, 1, 9, -9]], [0, 0.8427, 1, -1]),
        ("math.cbrt %0", "f64", [[8, -1, 0, np.inf]], [2, -1, 0, np.inf]),
        ("arith.mulf %0, %1", "bf16", [[2.0**-126, 3, 129, 1], [0.5, 3, 3, 1]], [2.0**-127, 9, 388, 1]),
    ],
)
def test_ops_that_the_conversion_lacks_run_on_vectors(op, of, arguments, expected):
    dtype = {"i8": "i1", "f16": "f2", "f32": "f4", "f64": "f8", "bf16": ml_dtypes.bfloat16}[of]
    vector = f"vector<4x{of}>"
    names = ", ".join(f"%{number}: {vector}" for number in range(len(arguments)))
    model = load(
        read(f"func.func @main({names}) -> {vector} {{ %r = {op} : {vector} return %r : {vector} }}")
    )
    assert (
        model(*(np.array(one, dtype) for one in arguments)).tobytes() == np.array(expected, dtype).tobytes()
    )


def test_a_product_and_a_sum_are_rounded_one_by_one():
    model = egraph_ir.jit(
        "func.func @main(%a: f32, %b: f32) -> f32 { %p = arith.mulf %a, %a : f32 %r = arith.addf %p, %b : f32 return %r : f32 }"
    )
    a = np.float32(1 + 2**-12)
    assert model(a, -(a * a)) == 0


def test_every_float_of_8_bits_widens():
    model = egraph_ir.jit(
        "func.func @main(%a: tensor<256xf8E4M3FN>) -> tensor<256xf16> { %r = arith.extf %a : tensor<256xf8E4M3FN> to tensor<256xf16> return %r : tensor<256xf16> }"
    )
    every = np.arange(256, dtype="u1").view(ml_dtypes.float8_e4m3fn)
    assert np.array_equal(model(every), every.astype("f2"), equal_nan=True)


def test_a_complex_constant_is_compiled():
    of = "tensor<2xcomplex<f32>>"
    text = f"func.func @main() -> {of} {{ %r = arith.constant dense<[(1.0, 2.0), (3.0, -4.5)]> : {of} return %r : {of} }}"
    assert egraph_ir.jit(text)().tolist() == [1 + 2j, 3 - 4.5j]


def test_an_index_is_delinearized_by_a_dynamic_basis():
    text = "func.func @main(%i: index, %n: index) -> (index, index) { %r:2 = affine.delinearize_index %i into (%n) : index, index return %r#0, %r#1 : index, index }"
    assert load(read(text))(-7, 3) == (-3, 2)


def test_a_function_marked_no_inline_reaches_llvm_so():
    module = read(
        "func.func private @k() attributes {no_inline} { return } func.func @main() { call @k() : () -> () return }"
    )
    assert "noinline" in lower(reached_from(module, entry_of(module, None))).text


def test_a_long_compile_shows_progress_on_a_terminal_only(monkeypatch):
    def slow(op):
        time.sleep(waits.pop() if waits else 0)
        return 1

    monkeypatch.setattr("egraph_ir.native.jit._PATIENCE", 0.01)
    for is_terminal in (True, False):
        waits, stream = [1.2], io.StringIO()
        stream.isatty = lambda answer=is_terminal: answer
        monkeypatch.setattr("sys.stderr", stream)
        egraph_ir.jit(MATMUL, cost=slow)
        assert ("egraph-ir: optimizing [" in stream.getvalue()) == is_terminal


def test_a_negative_integer_of_odd_width_has_no_stray_bits():
    source = "func.func @main(%x: i4) -> i4 { %c = arith.constant 1 : i4 %y = arith.shrui %x, %c : i4 return %y : i4 }"
    assert egraph_ir.jit(source)(np.int8(-3)) == 6


def with_resources(entries, ending="\n"):
    return f"""func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {{
  %a = arith.constant dense_resource<a> : tensor<2xi32>
  %b = arith.constant dense_resource<b.1> : tensor<2xi32>
  %p = arith.muli %x, %a : tensor<2xi32>
  %r = arith.addi %p, %b : tensor<2xi32>
  return %r : tensor<2xi32>
}}
{{-# dialect_resources: {{ builtin: {{ {entries} }} }} #-}}{ending}"""


A, B = 'a: "0x040000000200000003000000"', 'b.1: "0x400000000a000000FFFFFFFF"'


@pytest.mark.parametrize(
    ("source", "set_aside"),
    [
        (with_resources(f"{A}, {B}"), 2),
        (with_resources(f"{B},\n{A}").replace("\n", "\r\n"), 2),
        (with_resources(f"{A}, {B}", "\n// the end"), 0),
        (with_resources(f'"a": {A[3:]}, {B}'), 0),
    ],
)
def test_resources_have_their_data_whoever_reads_them(source, set_aside):
    assert len(split_resources(source.encode())[1]) == set_aside
    assert egraph_ir.jit(source)(np.array([5, 7], "i4")).tolist() == [20, 20]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (f"{A} {B}", "8:.*expected"),
        (f"{A.replace('03', '0g')}, {B}", "8:.*hex"),
        (f"{A.replace('0x04', '0x03')}, {B}", "8:.*power-of-2"),
        (f"{A.replace('03000000', '')}, {B}", "no data"),
        (B, "no data"),
    ],
)
def test_a_faulty_resource_is_refused(entries, message):
    with pytest.raises(egraph_ir.Error, match=message):
        egraph_ir.jit(with_resources(entries))


@pytest.mark.parametrize(
    ("around", "is_scheduled"), [("{}", True), ("scf.for %i = %n to %m step %m {{ {} }}", False)]
)
def test_only_loops_outside_kernels_get_all_of_llvms_passes(around, is_scheduled):
    double = "linalg.add ins(%x, %x : memref<64xf32>, memref<64xf32>) outs(%x : memref<64xf32>)"
    source = f"func.func @main(%x: memref<64xf32>, %n: index, %m: index) {{ {around.format(double)} return }}"
    module = egraph_ir.optimize(source, target="host").module
    assert lower(reached_from(module, entry_of(module, None))).is_scheduled == is_scheduled
