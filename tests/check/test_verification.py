import numpy as np
import pytest

from egraph_ir import Error
from egraph_ir.check.verify import counterexample, verify
from egraph_ir.ir.reader import read


def check(before, after, **options):
    return verify(read(before), read(after), **options)


def scalar(of, body):
    return f"func.func @main(%x: {of}, %y: {of}) -> {of} {{ {body}\n return %r : {of} }}"


def test_edge_values_tell_adding_zero_from_nothing():
    before = scalar("f32", "%z = arith.constant 0.0 : f32  %r = arith.addf %x, %z : f32")
    verification = check(before, scalar("f32", "%r = arith.bitcast %x : f32 to f32"))
    assert verification.status == "failed"
    assert "result 0 is -0.0, not 0.0\n  argument 0 = -0.0" in str(verification)


def test_a_flag_may_be_dropped_but_not_added():
    plain, flagged = (scalar("i8", f"%r = arith.addi %x, %y {flag} : i8") for flag in ("", "overflow<nsw>"))
    assert check(flagged, plain).status == "passed"
    assert "is poison" in str(check(plain, flagged))


def test_inputs_on_which_the_original_is_undefined_do_not_count():
    dividing, one = scalar("i8", "%r = arith.divui %x, %x : i8"), scalar("i8", "%r = arith.constant 1 : i8")
    assert check(dividing, one).status == "passed"
    assert "division by zero" in str(counterexample(read(one), read(dividing)))


def test_rounding_may_change_only_under_fast_math():
    left = scalar("f32", "%s = arith.addf %x, %y : f32  %r = arith.subf %s, %y : f32")
    same, other = (scalar("f32", f"%r = arith.bitcast {value} : f32 to f32") for value in ("%x", "%y"))
    assert check(left, same).status == "failed"
    assert check(left, same, fast_math=True).status == "passed"
    assert check(left, other, fast_math=True).status == "failed"


def test_a_result_that_hangs_on_rounding_is_not_compared_under_fast_math():
    start = "%big = arith.constant 1.0e9 : f32  %s = arith.addf %x, %big : f32"
    cancelled = scalar("f32", f"{start}  %r = arith.subf %s, %big : f32")
    assert (
        check(cancelled, scalar("f32", "%r = arith.bitcast %x : f32 to f32"), fast_math=True).status
        == "passed"
    )


VECTOR, BUFFER = "tensor<2xf32>", "memref<2xf32>"
READ = f"%r = arith.negf %t : {VECTOR}"


def test_a_subnormal_on_the_way_hangs_on_rounding_too():
    narrowed = scalar(
        "f32", "%h = arith.truncf %x : f32 to f16 %w = arith.extf %h : f16 to f32 %r = math.rsqrt %w : f32"
    )
    direct = scalar("f32", "%r = math.rsqrt %x : f32")
    assert (
        check(narrowed, direct, fast_math=True, inputs=dict.fromkeys("xy", np.float32(4e-8))).status
        == "passed"
    )


def on_memory(*lines):
    return f"""func.func @main(%m: {BUFFER}, %x: f32, %y: {VECTOR}) -> {VECTOR} {{
      %c0 = arith.constant 0 : index
      {" ".join(lines)}
      return %r : {VECTOR} }}"""


@pytest.mark.parametrize("change", [f"memref.store %x, %m[%c0] : {BUFFER}", f"memref.dealloc %m : {BUFFER}"])
def test_the_tensor_of_a_memref_may_not_be_read_after_a_change(change):
    start = f"""%whole = bufferization.to_tensor %m restrict : {BUFFER} to {VECTOR}
      %t = tensor.extract_slice %whole[1] [2] [-1] : {VECTOR} to {VECTOR}"""
    early, late = on_memory(start, READ, change), on_memory(start, change, READ)
    assert check(late, early).status == "passed"
    assert "is poison" in str(check(early, late))


def test_materializing_in_the_tensor_of_a_memref_writes_that_memref():
    start = f"%t = bufferization.to_tensor %m restrict writable : {BUFFER} to {VECTOR}"
    write = f"%r = bufferization.materialize_in_destination %y in %t : ({VECTOR}, {VECTOR}) -> {VECTOR}"
    forwarded = f"%r = tensor.cast %y : {VECTOR} to {VECTOR}"
    assert "argument 0[0] is" in str(check(on_memory(start, write), on_memory(forwarded)))


def test_two_empty_tensors_whose_buffers_are_written_may_not_be_merged():
    def filled(second):
        return on_memory(
            f"%e = tensor.empty() : {VECTOR}  %f = tensor.empty() : {VECTOR}  %n = arith.negf %x : f32",
            f"%a = bufferization.to_buffer %e : {VECTOR} to {BUFFER}",
            f"%b = bufferization.to_buffer {second} : {VECTOR} to {BUFFER}",
            f"linalg.fill ins(%x : f32) outs(%a : {BUFFER})  linalg.fill ins(%n : f32) outs(%b : {BUFFER})",
            f"%r = bufferization.to_tensor %a restrict : {BUFFER} to {VECTOR}",
        )

    assert check(filled("%f"), filled("%f")).status == "passed"
    assert "is poison" in str(check(filled("%f"), filled("%e")))


def test_unequal_dynamic_sizes_are_found_where_others_must_agree():
    def product(operand):
        of = "tensor<?x?xf32>"
        return f"""func.func @main(%a: {of}, %b: {of}, %c: {of}) -> index {{
          %c1 = arith.constant 1 : index
          %p = linalg.matmul ins(%a, %b : {of}, {of}) outs(%c : {of}) -> {of}
          %r = tensor.dim {operand}, %c1 : {of}
          return %r : index
        }}"""

    assert check(product("%p"), product("%b")).trials == {"main": 24}
    assert check(product("%p"), product("%a")).status == "failed"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('%r = "vendor.op"(%x) : (i8) -> i8', "cannot run 'vendor.op'"),
        ("%z = arith.constant 0 : i8  %r = arith.divui %x, %z : i8", "no valid input was found"),
    ],
)
def test_a_function_that_does_not_run_is_not_verified(body, reason):
    verification = check(scalar("i8", body), scalar("i8", body))
    assert verification.status == "skipped"
    assert reason in verification.skipped["main"]


def test_a_changed_signature_fails():
    assert "its type is" in str(
        check(*(scalar(of, f"%r = arith.addi %x, %y : {of}") for of in ("i8", "i16")))
    )


def test_given_inputs_are_the_only_ones_used():
    add, multiply = (scalar("i8", f"%r = arith.{op} %x, %y : i8") for op in ("addi", "muli"))
    assert check(add, multiply, inputs={"x": np.int8(2), "y": np.int8(2)}).status == "passed"
    assert check(add, multiply, inputs={"x": np.int8(2), "y": np.int8(3)}).status == "failed"


@pytest.mark.parametrize("arrays", [[1], [1, [1, 2]], [1, 0.5], [1, 300], [1, "one"]])
def test_inputs_that_do_not_fit_are_an_error(arrays):
    text = scalar("i8", "%r = arith.addi %x, %y : i8")
    with pytest.raises(Error, match="the inputs fit no function"):
        check(text, text, inputs={str(n): np.array(array) for n, array in enumerate(arrays)})


def test_a_counterexample_has_plain_inputs():
    example = counterexample(
        *(read(scalar("f32", f"%r = arith.{op} %x, %y : f32")) for op in ("addf", "subf"))
    )
    assert [array.tolist() for array in example.inputs] == [0, 1]


IDENTITY = "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }"
MEMREF = "memref<2xf32>"


def copying(allocation, extra=""):
    return f"""func.func @main(%x: {MEMREF}) -> {MEMREF} {{
      %m = memref.{allocation}() : {MEMREF}  memref.copy %x, %m : {MEMREF} to {MEMREF}  {extra}
      return %m : {MEMREF}
    }}"""


@pytest.mark.parametrize(
    ("after", "results", "message"),
    [
        (copying("alloc"), "owned", "agrees"),
        (IDENTITY.replace("tensor", "memref"), "alias", "agrees"),
        (IDENTITY.replace("tensor", "memref"), "owned", "one is an argument"),
        (copying("alloca"), "alias", "a stack buffer is read after it was freed"),
        (copying("alloc", f"%k = memref.alloc() : {MEMREF}"), "alias", "never freed"),
        (copying("alloc", f"memref.dealloc %x : {MEMREF}"), "alias", "an argument is freed"),
        (copying("alloc", f"memref.copy %m, %x : {MEMREF} to {MEMREF}"), "alias", "read-only"),
        (
            f"func.func @main(%x: {MEMREF}, %o: {MEMREF}) {{ memref.copy %x, %o : {MEMREF} to {MEMREF}  return }}",
            "out-params",
            "agrees",
        ),
        (f"func.func @main(%x: {MEMREF}, %o: {MEMREF}) {{ return }}", "out-params", "is poison"),
    ],
)
def test_a_bufferized_function_is_held_to_its_convention(after, results, message):
    assert message in str(check(IDENTITY, after, results=results))


def test_writes_to_memref_arguments_are_compared():
    store = "func.func @main(%m: memref<f32>, %x: f32) { memref.store %x, %m[] : memref<f32>  return }"
    assert "argument 0 is" in str(check(store, "func.func @main(%m: memref<f32>, %x: f32) { return }"))


def test_a_result_of_another_shape_fails_even_if_it_broadcasts():
    def filled(count):
        return f"""func.func @main(%x: f32) -> tensor<?xf32> {{
          %n = arith.constant {count} : index  %r = tensor.splat %x[%n] : tensor<?xf32>
          return %r : tensor<?xf32> }}"""

    assert "has shape [1], not [3]" in str(check(filled(3), filled(1)))


@pytest.mark.parametrize(("factor", "status"), [("1.00001", "passed"), ("1.002", "failed")])
def test_fast_math_allows_only_a_small_error(factor, status):
    scaled = scalar("f32", f"%k = arith.constant {factor} : f32  %r = arith.mulf %x, %k : f32")
    assert check(scalar("f32", "%r = arith.bitcast %x : f32 to f32"), scaled, fast_math=True).status == status


def test_a_dynamic_stride_of_an_argument_is_not_taken_for_one():
    of, dense = "memref<2xf32, strided<[?], offset: ?>>", "memref<2xf32, strided<[1], offset: ?>>"
    header = f"func.func @main(%m: {of}) {{"
    assuming = f"{header} %d = memref.cast %m : {of} to {dense}  return }}"
    assert f"is not a {dense}" in str(check(f"{header} return }}", assuming))


def test_two_results_may_not_be_different_parts_of_one_allocation():
    before = """func.func @main() -> (tensor<2xf32>, tensor<2xf32>) {
      %e = tensor.empty() : tensor<2xf32>  return %e, %e : tensor<2xf32>, tensor<2xf32> }"""
    low, high = (f"memref<2xf32, strided<[1], offset: {offset}>>" for offset in (0, 2))
    after = f"""func.func @main() -> ({low}, {high}) {{
      %m = memref.alloc() : memref<4xf32>
      %a = memref.subview %m[0] [2] [1] : memref<4xf32> to {low}
      %b = memref.subview %m[2] [2] [1] : memref<4xf32> to {high}
      return %a, %b : {low}, {high} }}"""
    assert "different parts of one allocation" in str(check(before, after))
