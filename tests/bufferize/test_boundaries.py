import pytest
from bufferize.lowering import BOUNDS, READ_ONLY, WRITABLE, Lowered, T, transposed, unary

from egraph_ir.bufferize import bufferize, read_only_arguments
from egraph_ir.errors import Error
from egraph_ir.ir.reader import read
from egraph_ir.options import RESULTS

M = "memref<8x8xf32>"
UPDATE = f"""func.func @main(%x: {T}, %w: {T}) -> {T} {{
  %a = linalg.matmul ins(%w, %w : {T}, {T}) outs(%x : {T}) -> {T}
  return %a : {T} }}"""


def test_arguments_are_read_only_unless_they_reach_a_destination():
    module = read(f"""{UPDATE.replace("@main", "@update")}
      func.func @main(%a: {T}, %b: {T}, %c: {T} {WRITABLE}, %d: {T} {READ_ONLY}) -> {T} {{
        %r = call @update(%a, %b) : ({T}, {T}) -> {T}
        %s = call @update(%d, %r) : ({T}, {T}) -> {T}
        return %s : {T} }}""")
    assert read_only_arguments(module) == {0: {1}, 1: {1, 3}}


def test_what_was_read_only_before_optimizing_stays_so():
    reasons = bufferize(read(UPDATE), read_only={0: frozenset({0, 1})}).reasons
    assert [one.reason for one in reasons if one.kind == "copy"] == ["its buffer is read-only"]


@pytest.mark.parametrize(("results", "copies"), [("alias", []), ("owned", [256]), ("out-params", [256])])
def test_only_alias_results_may_be_an_argument(results, copies):
    assert Lowered(UPDATE, results=results).copies == copies


def test_a_result_is_computed_in_its_out_param():
    source = f"func.func @main(%x: {T}) -> {T} {{ {transposed('%a', '%x')}\n return %a : {T} }}"
    out = Lowered(source, results="out-params")
    assert out.reasons == []
    assert f"@main(%arg0: {M}, %arg1: {M}) {{" in out.text


def test_an_unknown_convention_is_an_error():
    with pytest.raises(Error, match="results must be one of"):
        bufferize(read(UPDATE), results="borrowed")


@pytest.mark.parametrize("results", RESULTS)
def test_recursion(results, no_stack):
    source = f"""func.func @main(%x: {T}, %n: index) -> {T} {{
      {BOUNDS}
      %left = arith.remui %n, %c3 : index
      %done = arith.cmpi eq, %left, %c0 : index
      %r = scf.if %done -> {T} {{ scf.yield %x : {T} }} else {{
        {transposed("%a", "%x")}
        %m = arith.subi %left, %c1 : index
        %b = func.call @main(%a, %m) : ({T}, index) -> {T}
        scf.yield %b : {T}
      }}
      return %r : {T} }}"""
    Lowered(source, results=results)


@pytest.mark.parametrize(("mark", "copies"), [("", [256]), ('{bufferization.access = "read"}', [])])
def test_a_function_with_no_body_may_write_its_arguments(mark, copies):
    source = f"""func.func private @outside({T} {mark})
      func.func @main(%x: {T}) -> {T} {{
        call @outside(%x) : ({T}) -> ()
        return %x : {T} }}"""
    assert Lowered(source, runs=False).copies == copies


def test_an_unranked_tensor_can_be_copied():
    out = Lowered(
        "func.func @main(%x: tensor<*xf32>) -> tensor<*xf32> { return %x : tensor<*xf32> }",
        results="owned",
        runs=False,
    )
    assert out.copies == [None]


def test_an_argument_gets_the_layout_that_it_asks_for():
    source = """func.func @main(%x: tensor<4xf32> {bufferization.buffer_layout = strided<[2], offset: 5>}) -> tensor<4xf32> {
      return %x : tensor<4xf32> }"""
    assert (
        "(%arg0: memref<4xf32, strided<[2], offset: 5>>) -> memref<4xf32>" in Lowered(source, runs=False).text
    )


def test_equal_constants_are_one_constant_global():
    out = Lowered("""func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
      %a = arith.constant dense<[1, 2]> : tensor<2xi32>
      %b = arith.constant dense<[1, 2]> : tensor<2xi32>
      %r = linalg.add ins(%x, %a : tensor<2xi32>, tensor<2xi32>) outs(%b : tensor<2xi32>) -> tensor<2xi32>
      return %r : tensor<2xi32> }""")
    assert out.text.count('memref.global "private" constant') == 1


def test_a_variable_becomes_a_global_and_a_load_is_a_snapshot():
    source = f"""ml_program.global private mutable @state(dense<1.0> : {T}) : {T}
      func.func @main(%x: {T}) -> {T} {{
        %old = ml_program.global_load @state : {T}
        ml_program.global_store @state = %x : {T}
        return %old : {T} }}"""
    out = Lowered(source, runs=False)
    assert (out.warnings, out.copies) == ([], [256, 256])
    assert f'memref.global "private" @state : {M} = dense<1.0' in out.text


def test_a_value_is_computed_in_the_memref_that_it_goes_to():
    out = Lowered(f"""func.func @main(%m: {M}) {{
      %t = bufferization.to_tensor %m restrict writable : {M} to {T}
      {unary("%a", "negf", "%t")}
      bufferization.materialize_in_destination %a in writable %m : ({T}, {M}) -> ()
      return }}""")
    assert out.reasons == []


def test_a_tensor_outlives_a_write_to_its_memref():
    out = Lowered(
        f"""func.func @main(%m: {M}, %x: {T}) -> {T} {{
      %t = bufferization.to_tensor %m restrict writable : {M} to {T}
      bufferization.materialize_in_destination %x in writable %m : ({T}, {M}) -> ()
      return %t : {T} }}""",
        runs=False,
    )
    assert out.text.index("memref.copy %arg0") < out.text.index("memref.copy %arg1, %arg0")


def test_a_memref_that_is_returned_is_not_freed():
    out = Lowered(
        f"""func.func @main(%x: {T}) -> {M} {{
      {unary("%a", "negf", "%x")}
      %m = bufferization.to_buffer %a : {T} to {M}
      return %m : {M} }}""",
        runs=False,
    )
    assert out.allocations == [256]
    assert "dealloc" not in out.text


@pytest.mark.parametrize("flags", ["", "restrict"])
def test_a_memref_of_dynamic_size_is_measured_before_it_is_copied(flags):
    out = Lowered(
        f"""func.func @main(%m: memref<?x3xf32>, %v: f32) -> tensor<?x3xf32> {{
      %t = bufferization.to_tensor %m {flags} : memref<?x3xf32> to tensor<?x3xf32>
      linalg.fill ins(%v : f32) outs(%m : memref<?x3xf32>)
      return %t : tensor<?x3xf32> }}"""
    )
    assert out.copies == [None]
    assert out.text.index("memref.dim") < out.text.index("memref.copy") < out.text.index("linalg.fill")


def test_so_is_an_argument_whose_layout_has_no_strides():
    tiled = "affine_map<(i, j) -> (i floordiv 4, j, i mod 4)>"
    out = Lowered(
        f"""func.func @main(%x: tensor<?x8xf32> {{bufferization.buffer_layout = {tiled}}}) -> tensor<2x2xf32> {{
      %s = tensor.extract_slice %x[1, 1] [2, 2] [1, 1] : tensor<?x8xf32> to tensor<2x2xf32>
      return %s : tensor<2x2xf32> }}""",
        runs=False,
    )
    assert out.text.index("memref.dim") < out.text.index(".copy") < out.text.index("memref.subview")


def test_an_unknown_op_is_bridged_with_a_warning():
    out = Lowered(
        f"""func.func @main(%x: {T}) -> {T} {{
      %a = "vendor.sort"(%x) : ({T}) -> {T}
      {unary("%b", "negf", "%a", "%a")}
      return %b : {T} }}""",
        runs=False,
    )
    assert [str(one)[:45] for one in out.warnings] == ["in.mlir:2:12: warning: 'vendor.sort' stays on"]
    assert out.text.index("to_tensor") < out.text.index("vendor.sort") < out.text.index("to_buffer")


def test_a_tensor_with_an_encoding_stays_a_tensor():
    coded = 'tensor<8x8xf32, "packed">'
    out = Lowered(
        f"""func.func @main(%x: {coded}, %y: {T}) -> {T} {{
      %a = linalg.matmul ins(%x, %y : {coded}, {T}) outs(%y : {T}) -> {T}
      return %a : {T} }}""",
        runs=False,
    )
    assert f"@main(%arg0: {coded}, %arg1: {M}) -> {M}" in out.text
    assert "packed" in out.warnings[0].message


def test_a_function_whose_address_is_taken_keeps_its_type():
    out = Lowered(
        f"""{UPDATE}
      func.func @pointer() {{
        %f = func.constant @main : ({T}, {T}) -> {T}
        return }}""",
        runs=False,
    )
    assert "@main stays on tensors" in out.warnings[0].message


@pytest.mark.parametrize(
    ("source", "result", "op"),
    [
        ("5x3xf32", "2x3x2x2xf32", "linalg.pack %x padding_value(%v : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 2] into %y : {0} -> {1}"),
        ("2x3x2x2xf32", "5x3xf32", "linalg.unpack %x outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 2] into %y : {0} -> {1}"),
        ("2x3xf32", "2x3xf32", "linalg.softmax dimension(1) ins(%x : {0}) outs(%y : {1}) -> {1}"),
        ("3xf32", "3xi32", "tensor.bitcast %x : {0} to {1}"),
        ("3xf32", "2xf32", "tensor.from_elements %v, %v : {1}"),
        ("3xf32", "4xindex", "tensor.generate {{ ^bb0(%i: index): tensor.yield %i : index }} : {1}"),
        ("3xindex", "6xindex", "tensor.pad %x low[1] high[2] {{ ^bb0(%i: index): tensor.yield %i : index }} : {0} to {1}"),
    ],
)  # fmt: skip
def test_ops_that_make_a_tensor(source, result, op):
    types = f"tensor<{source}>", f"tensor<{result}>"
    Lowered(f"""func.func @main(%x: {types[0]}, %y: {types[1]}, %v: f32) -> {types[1]} {{
      %r = {op.format(*types)}
      return %r : {types[1]} }}""")


def test_masked_transfers_need_no_bridge():
    def program(read, write):
        return f"""func.func @main(%x: tensor<8xf32>, %y: tensor<8xf32> {WRITABLE}) -> tensor<8xf32> {{
          {BOUNDS}
          %zero = arith.constant 0.0 : f32
          %m = arith.constant dense<[true, false, true, true]> : vector<4xi1>
          %v = {read("vector.transfer_read %x[%c1], %zero", "tensor<8xf32>, vector<4xf32>")}
          %r = {write("vector.transfer_write %v, %y[%c3]", "vector<4xf32>, tensor<8xf32>")}
          return %r : tensor<8xf32> }}"""

    def in_region(result):
        return lambda op, types: f"vector.mask %m {{ {op} : {types} }} : vector<4xi1> -> {result}"

    def with_operand(op, types):
        return f"{op}, %m : {types}"

    out = Lowered(program(in_region("vector<4xf32>"), in_region("tensor<8xf32>")), runs=False)
    assert (out.text, out.warnings) == (Lowered(program(with_operand, with_operand)).text, [])


def test_a_gather_reads_a_buffer_with_the_identity_layout():
    out = Lowered(
        f"""func.func @main(%x: tensor<16xf32>, %at: vector<4xindex>, %m: vector<4xi1>, %else: vector<4xf32>)
          -> vector<4xf32> {{
      {BOUNDS}
      %odd = tensor.extract_slice %x[1] [8] [2] : tensor<16xf32> to tensor<8xf32>
      %v = vector.gather %odd[%c0][%at], %m, %else
        : tensor<8xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
      return %v : vector<4xf32> }}""",
        runs=False,
    )
    assert "tensor" not in out.text
    assert (out.copies, out.warnings) == ([32], [])
