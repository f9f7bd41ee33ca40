import pytest
from bufferize.lowering import BOUNDS, READ_ONLY, WRITABLE, Lowered, T, transposed, unary

pytestmark = pytest.mark.usefixtures("no_stack")
ROW = "tensor<8xf32>"


def test_an_op_overwrites_an_input_that_dies():
    out = Lowered(f"""func.func @main(%x: {T}) -> {T} {{
      {unary("%a", "negf", "%x")} {unary("%b", "abs", "%a")}
      return %b : {T} }}""")
    assert (out.allocations, out.copies) == ([256], [])


def test_an_input_that_is_read_out_of_step_is_not_overwritten():
    out = Lowered(f"""func.func @main(%x: {T}) -> {T} {{
      {unary("%a", "negf", "%x")} {transposed("%b", "%a")}
      return %b : {T} }}""")
    assert out.allocations == [256, 256]


def test_an_input_is_overwritten_through_a_reshape_in_its_map():
    out = Lowered(f"""func.func @main(%x: tensor<64xf32>) -> {T} {{
      %a = arith.negf %x : tensor<64xf32>
      %e = tensor.empty() : {T}
      %b = linalg.generic {{iterator_types = ["parallel", "parallel"], indexing_maps = [
        affine_map<(i, j) -> (i * 8 + j)>, affine_map<(i, j) -> (i, j)>]}} ins(%a : tensor<64xf32>) outs(%e : {T}) {{
      ^bb0(%p: f32, %q: f32):
        %r = arith.mulf %p, %p : f32
        linalg.yield %r : f32
      }} -> {T}
      return %b : {T} }}""")
    assert out.allocations == [256]


def test_a_row_is_computed_in_a_slice_whose_offset_comes_later():
    out = Lowered(f"""func.func @main(%table: tensor<5x1x8xf32>, %v: {ROW}, %key: index) -> tensor<5x1x8xf32> {{
      {unary("%row", "negf", "%v", of=ROW)}
      %at = affine.apply affine_map<(d0) -> (d0 mod 5)>(%key)
      %r = tensor.insert_slice %row into %table[%at, 0, 0] [1, 1, 8] [1, 1, 1] : {ROW} into tensor<5x1x8xf32>
      return %r : tensor<5x1x8xf32> }}""")
    assert (out.allocations, out.copies) == ([], [])
    assert "[1, 1, 8] [1, 1, 1] : memref<5x1x8xf32> to memref<8xf32" in out.text


def test_unit_dimensions_with_equal_strides_can_be_dropped():
    Lowered("""func.func @main(%a: tensor<1x?xi32>, %b: tensor<1x1x1xi32>) -> tensor<1x1x1xi32> {
      %c1 = arith.constant 1 : index
      %r = tensor.insert_slice %a into %b[0, 0, 0] [1, %c1, 1] [1, 2, 1] : tensor<1x?xi32> into tensor<1x1x1xi32>
      return %r : tensor<1x1x1xi32> }""")


@pytest.mark.parametrize("size", ["8", "?"])
def test_pieces_are_computed_inside_a_padded_concatenation(size):
    piece, joined, padded = (f"tensor<{n if size == '8' else '?'}xf32>" for n in (8, 16, 19))
    out = Lowered(f"""func.func @main(%x: {piece}, %y: {piece}, %fill: f32) -> {padded} {{
      %a = arith.negf %x : {piece}
      %b = arith.mulf %y, %y : {piece}
      %c = tensor.concat dim(0) %a, %b : ({piece}, {piece}) -> {joined}
      %p = tensor.pad %c low[1] high[2] {{ ^bb0(%i: index): tensor.yield %fill : f32 }} : {joined} to {padded}
      return %p : {padded} }}""")
    assert (len(out.allocations), out.copies) == (1, [])


def test_a_shared_fill_is_made_again():
    out = Lowered(f"""func.func @main(%x: {T}, %y: {T}, %zero: f32) -> ({T}, {T}) {{
      %z = tensor.splat %zero : {T}
      %a = linalg.matmul ins(%x, %y : {T}, {T}) outs(%z : {T}) -> {T}
      %b = linalg.matmul ins(%y, %x : {T}, {T}) outs(%z : {T}) -> {T}
      return %a, %b : {T}, {T} }}""")
    assert (out.copies, out.text.count("linalg.fill")) == ([], 2)


def test_a_conflict_costs_a_copy_that_names_the_write_and_the_read():
    out = Lowered(f"""func.func @main(%x: {ROW}, %v: f32) -> ({ROW}, {ROW}) {{
      %c0 = arith.constant 0 : index
      %a = tensor.insert %v into %x[%c0] : {ROW}
      return %a, %x : {ROW}, {ROW} }}""")
    (copy,) = (one for one in out.reasons if one.kind == "copy")
    assert (copy.bytes, copy.write, copy.read) == (32, "in.mlir:3:12", "in.mlir:4:7")


def test_an_update_waits_for_a_later_reader():
    out = Lowered(f"""func.func @main(%x: {T}, %w: {T}) -> ({T}, {T}) {{
      %a = linalg.matmul ins(%w, %w : {T}, {T}) outs(%x : {T}) -> {T}
      {transposed("%b", "%x")}
      return %a, %b : {T}, {T} }}""")
    assert out.copies == []


def test_a_read_only_argument_is_copied_before_an_update():
    out = Lowered(f"""func.func @main(%x: {T} {READ_ONLY}, %w: {T}) -> {T} {{
      %a = linalg.matmul ins(%w, %w : {T}, {T}) outs(%x : {T}) -> {T}
      return %a : {T} }}""")
    assert out.copies == [256]


def test_overlapping_slices_move_through_a_temporary():
    out = Lowered(f"""func.func @main(%x: {ROW}) -> {ROW} {{
      %s = tensor.extract_slice %x[0] [6] [1] : {ROW} to tensor<6xf32>
      %r = tensor.insert_slice %s into %x[2] [6] [1] : tensor<6xf32> into {ROW}
      return %r : {ROW} }}""")
    assert out.copies == [24, 24]


def test_a_result_goes_into_a_writable_argument_that_is_dead():
    out = Lowered(f"""func.func @main(%x: {T}, %spare: {T} {WRITABLE}) -> {T} {{
      {transposed("%b", "%x")}
      return %b : {T} }}""")
    assert out.allocations == []


def test_threads_compute_their_tiles_in_the_shared_tensor():
    out = Lowered(f"""func.func @main(%x: {T}) -> {T} {{
      {BOUNDS}
      %e = tensor.empty() : {T}
      %r = scf.forall (%i) in (8) shared_outs(%o = %e) -> {T} {{
        %s = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : {T} to {ROW}
        %t = arith.negf %s : {ROW}
        scf.forall.in_parallel {{ tensor.parallel_insert_slice %t into %o[0, %i] [8, 1] [1, 1] : {ROW} into {T} }}
      }}
      return %r : {T} }}""")
    assert (out.allocations, out.copies) == ([256], [])


def test_a_gate_overwrites_one_half_of_its_input():
    half = "tensor<8x4xf32>"
    out = Lowered(f"""func.func @main(%x: {T}, %w: tensor<4x1xf32>, %y: tensor<8x1xf32>) -> tensor<8x1xf32> {{
      {unary("%a", "negf", "%x")}
      %left = tensor.extract_slice %a[0, 0] [8, 4] [1, 1] : {T} to {half}
      %right = tensor.extract_slice %a[0, 4] [8, 4] [1, 1] : {T} to {half}
      %gated = arith.mulf %left, %right : {half}
      %r = linalg.matmul ins(%gated, %w : {half}, tensor<4x1xf32>) outs(%y : tensor<8x1xf32>) -> tensor<8x1xf32>
      return %r : tensor<8x1xf32> }}""")
    assert (out.allocations, out.copies) == ([256], [])


def test_a_chain_is_computed_in_a_concatenation_that_already_has_its_buffer():
    out = Lowered(f"""func.func @main(%x: {T}, %y: {T}) -> tensor<16x8xf32> {{
      {unary("%a", "negf", "%x")} {transposed("%t", "%y")} {unary("%b", "abs", "%t")}
      %r = tensor.concat dim(0) %a, %b : ({T}, {T}) -> tensor<16x8xf32>
      return %r : tensor<16x8xf32> }}""")
    assert (out.allocations, out.copies) == ([512], [])


@pytest.mark.parametrize(("bound", "copies"), [("%c3", []), ("%n", [256])])
def test_an_initial_value_is_copied_only_if_it_may_be_read(bound, copies):
    out = Lowered(f"""func.func @main(%x: {T} {READ_ONLY}, %y: {T}, %n: index) -> {T} {{
      {BOUNDS}
      %r = scf.for %i = %c0 to {bound} step %c1 iter_args(%t = %x) -> {T} {{
        {unary("%next", "negf", "%y", "%t")}
        scf.yield %next : {T}
      }}
      return %r : {T} }}""")
    assert out.copies == copies


@pytest.mark.parametrize(("offset", "also", "copies"), [(0, "%x", []), (1, "%x", [128]), (0, "%a", [256])])
def test_the_first_rows_of_a_new_buffer_are_returned_as_they_are(offset, also, copies):
    out = Lowered(f"""func.func @main(%x: {T}) -> (tensor<4x8xf32>, {T}) {{
      {unary("%a", "negf", "%x")}
      %r = tensor.extract_slice %a[{offset}, 0] [4, 8] [1, 1] : {T} to tensor<4x8xf32>
      return %r, {also} : tensor<4x8xf32>, {T} }}""")
    assert out.copies == copies


def test_sizes_may_depend_on_the_index_of_an_affine_loop():
    Lowered(f"""func.func @main(%x: {T}) -> {T} {{
      %r = affine.for %i = 1 to 3 iter_args(%t = %x) -> {T} {{
        %part = tensor.extract_slice %t[0, 0] [%i, %i] [1, 1] : {T} to tensor<?x?xf32>
        %twice = tensor.concat dim(0) %part, %part : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
        %flat = tensor.collapse_shape %twice [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
        %c0 = arith.constant 0 : index
        %n = tensor.dim %flat, %c0 : tensor<?xf32>
        %next = tensor.insert_slice %flat into %t[%i, 0] [1, %n] [1, 1] : tensor<?xf32> into {T}
        affine.yield %next : {T}
      }}
      return %r : {T} }}""")
