import random

import numpy as np
import pytest
from bufferize.lowering import BOUNDS, Lowered, T, transposed, unary
from bufferize.tangled import tangled
from support import outcome

from egraph_ir.bufferize import bufferize
from egraph_ir.bufferize.preparation.schedule import live_at_peak
from egraph_ir.ir.reader import read
from egraph_ir.ir.writer import write
from egraph_ir.options import RESULTS


def chain(length, of=T):
    steps = "\n".join(transposed(f"%v{n + 1}", f"%v{n}", of) for n in range(length))
    return f"func.func @main(%v0: {of}) -> {of} {{ {steps}\n return %v{length} : {of} }}"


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


def test_a_conflict_costs_a_copy_that_names_the_write_and_the_read():
    out = Lowered("""func.func @main(%x: tensor<8xf32>, %v: f32) -> (tensor<8xf32>, tensor<8xf32>) {
      %c0 = arith.constant 0 : index
      %a = tensor.insert %v into %x[%c0] : tensor<8xf32>
      return %a, %x : tensor<8xf32>, tensor<8xf32> }""")
    (copy,) = (one for one in out.reasons if one.kind == "copy")
    assert (copy.bytes, copy.write, copy.read) == (32, "in.mlir:3:12", "in.mlir:4:7")


def test_the_peak_holds_what_a_view_keeps_alive_and_no_argument():
    module = read(f"""func.func @main(%x: {T}) -> ({T}, tensor<4x8xf32>) {{
      {transposed("%a", "%x")}
      %half = tensor.extract_slice %a[0, 0] [4, 8] [1, 1] : {T} to tensor<4x8xf32>
      {transposed("%b", "%x")}
      {transposed("%c", "%b")}
      return %c, %half : {T}, tensor<4x8xf32> }}""")
    ops = next(module.functions()).body.ops
    assert live_at_peak(ops) == {op.result for op in ops if op.maps is not None}


def test_a_size_that_doubles_past_any_float_is_planned():
    steps = "\n".join(f"%n{n + 1} = arith.addi %n{n}, %n{n} : index" for n in range(1100))
    out = Lowered(f"""func.func @main(%n0: index, %x: f32) -> tensor<?xf32> {{ {steps}
      %r = tensor.splat %x[%n1100] : tensor<?xf32>
      return %r : tensor<?xf32> }}""")
    assert outcome(out.text, 0, np.float32(1)).counts.allocated == 0
