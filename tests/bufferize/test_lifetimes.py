import random
import re

import numpy as np
import pytest
from bufferize.lowering import BOUNDS, WRITABLE, Lowered, T, transposed, unary
from bufferize.tangled import tangled
from support import outcome

from egraph_ir.bufferize import bufferize
from egraph_ir.ir.reader import read
from egraph_ir.ir.writer import write
from egraph_ir.options import RESULTS


def chain(length, of=T):
    steps = "\n".join(transposed(f"%v{n + 1}", f"%v{n}", of) for n in range(length))
    return f"func.func @main(%v0: {of}) -> {of} {{ {steps}\n return %v{length} : {of} }}"


def test_dead_buffers_are_reused(no_stack):
    assert Lowered(chain(7)).allocations == [256, 256]


def test_small_buffers_go_on_the_stack_and_results_do_not():
    assert [one.kind for one in Lowered(chain(2)).reasons] == ["stack", "allocation"]


def test_a_large_buffer_stays_off_the_stack():
    assert "alloca" not in Lowered(chain(2, "tensor<33x33xf32>")).text


def test_a_loop_swaps_two_buffers(no_stack):
    out = Lowered(f"""func.func @main(%x: {T}, %n: index) -> {T} {{
      {BOUNDS}
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> {T} {{
        {transposed("%b", "%a")}
        scf.yield %b : {T}
      }}
      return %r : {T} }}""")
    assert out.copies == []
    assert outcome(out.text, np.ones((8, 8), "f4"), 5).counts.allocations == 1


def test_a_stencil_copies_only_its_border(no_stack):
    whole, inner = "tensor<50xf32>", "tensor<48xf32>"
    out = Lowered(f"""func.func @main(%x: {whole}, %n: index) -> {whole} {{
      {BOUNDS}
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> {whole} {{
        %left = tensor.extract_slice %a[0] [48] [1] : {whole} to {inner}
        %right = tensor.extract_slice %a[2] [48] [1] : {whole} to {inner}
        %sum = arith.addf %left, %right : {inner}
        %b = tensor.insert_slice %sum into %a[1] [48] [1] : {inner} into {whole}
        scf.yield %b : {whole}
      }}
      return %r : {whole} }}""")
    assert (out.allocations, out.copies) == ([200], [4, 4])


def test_a_bounded_tile_is_allocated_once(no_stack):
    out = Lowered("""func.func @main(%x: tensor<10xf32>, %zero: tensor<f32>) -> tensor<f32> {
      %c0 = arith.constant 0 : index
      %c4 = arith.constant 4 : index
      %c10 = arith.constant 10 : index
      %r = scf.for %i = %c0 to %c10 step %c4 iter_args(%sum = %zero) -> tensor<f32> {
        %n = affine.min affine_map<(i) -> (10 - i, 4)>(%i)
        %tile = tensor.extract_slice %x[%i] [%n] [1] : tensor<10xf32> to tensor<?xf32>
        %t = arith.negf %tile : tensor<?xf32>
        %more = linalg.dot ins(%t, %t : tensor<?xf32>, tensor<?xf32>) outs(%sum : tensor<f32>) -> tensor<f32>
        scf.yield %more : tensor<f32>
      }
      return %r : tensor<f32> }""")
    assert out.allocations == [16]
    assert out.text.index("memref.alloc") < out.text.index("scf.for")


def test_threads_do_not_share_a_temporary():
    out = Lowered(f"""func.func @main(%x: {T}, %y: tensor<2x8x8xf32>) -> tensor<2x8x8xf32> {{
      %r = scf.forall (%i) in (2) shared_outs(%o = %y) -> tensor<2x8x8xf32> {{
        {transposed("%a", "%x")} {transposed("%b", "%a")}
        scf.forall.in_parallel {{
          tensor.parallel_insert_slice %b into %o[%i, 0, 0] [1, 8, 8] [1, 1, 1] : {T} into tensor<2x8x8xf32>
        }}
      }}
      return %r : tensor<2x8x8xf32> }}""")
    assert out.text.index("scf.forall") < out.text.index("memref.alloc")


def test_a_loop_may_grow_what_it_carries():
    Lowered(f"""func.func @main(%x: tensor<?xi32>, %y: tensor<2xi32>, %n: index) -> tensor<?xi32> {{
      {BOUNDS}
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xi32> {{
        %b = tensor.concat dim(0) %a, %y : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
        scf.yield %b : tensor<?xi32>
      }}
      return %r : tensor<?xi32> }}""")


def test_a_branch_may_give_an_argument_or_a_new_buffer():
    out = Lowered(f"""func.func @main(%x: {T}, %which: index) -> {T} {{
      %r = scf.index_switch %which -> {T}
      case 1 {{ scf.yield %x : {T} }}
      default {{ {transposed("%b", "%x")}
        scf.yield %b : {T} }}
      return %r : {T} }}""")
    assert out.copies == []


def test_blocks_in_a_region_free_what_they_leave(no_stack):
    Lowered(f"""func.func @main(%x: {T} {WRITABLE}, %c: i1) -> {T} {{
      %r = scf.execute_region -> {T} {{
        {transposed("%a", "%x")}
        cf.cond_br %c, ^one(%x : {T}), ^two
      ^one(%b: {T}):
        scf.yield %b : {T}
      ^two:
        scf.yield %a : {T}
      }}
      return %r : {T} }}""")


def test_a_fill_waits_for_its_user():
    out = Lowered(f"""func.func @main(%x: {T}, %zero: f32) -> {T} {{
      %z = tensor.splat %zero : {T}
      {transposed("%a", "%x")} {transposed("%b", "%a")}
      %r = linalg.matmul ins(%b, %x : {T}, {T}) outs(%z : {T}) -> {T}
      return %r : {T} }}""")
    assert re.findall(r"linalg\.(\w+)", out.text) == ["transpose", "transpose", "fill", "matmul"]


@pytest.mark.parametrize("seed", range(24))
def test_tangled_programs_keep_their_results_and_leak_nothing(seed, no_stack):
    Lowered(tangled(random.Random(seed)), results=RESULTS[seed % 3])


def test_the_input_module_is_left_as_it_is():
    module = read(tangled(random.Random(1)))
    before = write(module)
    bufferize(module)
    assert write(module) == before


def test_a_tensor_that_only_the_last_block_needs_is_made_there():
    out = Lowered(f"""func.func @main(%n: index) -> tensor<index> {{
      {BOUNDS}
      cf.br ^head(%c0 : index)
    ^head(%i: index):
      %t = tensor.from_elements %i : tensor<index>
      %next = arith.addi %i, %c1 : index
      %more = arith.cmpi slt, %i, %c3 : index
      cf.cond_br %more, ^head(%next : index), ^done
    ^done:
      return %t : tensor<index> }}""")
    assert outcome(out.text, 0).counts.allocations == 1


def test_the_branch_that_needs_more_room_runs_first(no_stack):
    wide = "tensor<4x8x8xf32>"
    source = f"""func.func @main(%x: {T}, %y: {T}) -> {T} {{
      {unary("%a", "negf", "%x")} {transposed("%light", "%a")} {transposed("%other", "%light")}
      %e = tensor.empty() : {wide}
      %heavy = linalg.broadcast ins(%a : {T}) outs(%e : {wide}) dimensions = [0]
      %sum = linalg.reduce {{ arith.addf }} ins(%heavy : {wide}) outs(%y : {T}) dimensions = [0]
      %r = arith.mulf %other, %sum : {T}
      return %r : {T} }}"""
    assert outcome(Lowered(source).text, *np.ones((2, 8, 8), "f4")).counts.peak == 1024 + 256


def test_concatenations_of_all_earlier_features_share_one_buffer(no_stack):
    def rows(count):
        return f"tensor<{count}x8xf32>"

    layers = [
        f"""%all{n} = tensor.concat dim(0) {", ".join(f"%y{k}" for k in range(n))}
          : ({", ".join([T] * n)}) -> {rows(8 * n)}
        %e{n} = tensor.empty() : {T}
        %z{n} = linalg.fill ins(%zero : f32) outs(%e{n} : {T}) -> {T}
        %w{n} = tensor.extract_slice %w[0, 0] [8, {8 * n}] [1, 1] : tensor<8x32xf32> to tensor<8x{8 * n}xf32>
        %y{n} = linalg.matmul ins(%w{n}, %all{n} : tensor<8x{8 * n}xf32>, {rows(8 * n)}) outs(%z{n} : {T}) -> {T}"""
        for n in (2, 3, 4)
    ]
    lowered = Lowered(f"""func.func @main(%y0: {T}, %y1: {T}, %w: tensor<8x32xf32>) -> {rows(40)} {{
      %zero = arith.constant 0.0 : f32
      {" ".join(layers)}
      %r = tensor.concat dim(0) %y0, %y1, %y2, %y3, %y4 : ({", ".join([T] * 5)}) -> {rows(40)}
      return %r : {rows(40)} }}""")
    assert (lowered.allocations, lowered.copies) == ([5 * 256], [256, 256])
