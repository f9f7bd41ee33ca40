"""Tensors and the input's own memrefs: a read never moves past a write that may reach its buffer."""

import re

import numpy as np
import pytest
from bufferize.lowering import BOUNDS, WRITABLE, Lowered
from support import assert_refines, run

import egraph_ir

T, M = "tensor<8xf32>", "memref<8xf32>"
CONSTANTS = f"{BOUNDS}\n%one = arith.constant 1.0 : f32\n%big = arith.constant 100.0 : f32"
HELPERS = f"""memref.global "private" @g : {M} = dense<2.0>
func.func private @write_global(%v: f32) {{
  %g = memref.get_global @g : {M}
  linalg.fill ins(%v : f32) outs(%g : {M})
  return
}}
func.func private @same(%m: {M}) -> {M} {{ return %m : {M} }}
func.func private @negated(%t: {T}) -> {T} {{
  %n = arith.negf %t : {T}
  return %n : {T}
}}"""
LOCAL = f"%a = memref.alloca() : {M}\n%b = memref.alloca() : {M}"
FILL = f"linalg.fill ins(%big : f32) outs(%w : {M})"
# How %a is made, and a write that reaches it under another name.
WRITES = {
    "callee": (f"%a = memref.get_global @g : {M}", "func.call @write_global(%big) : (f32) -> ()"),
    "select": (LOCAL, f"%w = arith.select %c, %a, %b : {M}\n{FILL}"),
    "branch": (
        LOCAL,
        f"%w = scf.if %c -> {M} {{ scf.yield %a : {M} }} else {{ scf.yield %b : {M} }}\n{FILL}",
    ),
    "carried": (
        LOCAL,
        f"""scf.for %i = %c0 to %c3 step %c1 iter_args(%w = %b) -> {M} {{
          {FILL}
          scf.yield %a : {M}
        }}""",
    ),
    "unranked": (
        LOCAL,
        f"""%u = memref.cast %a : {M} to memref<*xf32>
        %w = memref.cast %u : memref<*xf32> to {M}
        {FILL}""",
    ),
    "returned": (f"{LOCAL}\n%w = func.call @same(%a) : ({M}) -> {M}", FILL),
    "freed": (
        f"%a = memref.alloc() : {M}\n%u = memref.cast %a : {M} to memref<*xf32>",
        "memref.dealloc %u : memref<*xf32>",
    ),
}


def around(make, write, last=f"arith.mulf %y, %x : {T}"):
    return f"""{HELPERS}
    func.func @main(%x: {T}, %c: i1) -> {T} {{
      {CONSTANTS}
      {make}
      linalg.fill ins(%one : f32) outs(%a : {M})
      %t = bufferization.to_tensor %a restrict : {M} to {T}
      %y = arith.addf %t, %x : {T}
      {write}
      %z = {last}
      return %z : {T}
    }}"""


def kernels(source):
    main = egraph_ir.optimize(source).text.partition("@main")[2]
    return re.findall(r"arith\.(?:addf|mulf)|linalg\.fill|call|memref\.dealloc", main)


@pytest.mark.parametrize("way", WRITES)
def test_a_read_is_not_fused_past_a_write_under_another_name(way):
    assert kernels(around(*WRITES[way]))[-2:] != ["arith.addf", "arith.mulf"]


@pytest.mark.parametrize("way", [way for way in WRITES if way != "freed"])
def test_a_tensor_is_copied_out_of_a_memref_that_is_written_under_another_name(way):
    assert Lowered(around(*WRITES[way], last=f"arith.mulf %y, %t : {T}")).copies == [32]


def test_two_memref_arguments_may_be_one_buffer():
    source = f"""func.func @main(%a: {M}, %w: {M}, %x: {T}, %big: f32) -> {T} {{
      %t = bufferization.to_tensor %a restrict : {M} to {T}
      %y = arith.addf %t, %x : {T}
      {FILL}
      %z = arith.mulf %y, %t : {T}
      return %z : {T}
    }}"""
    assert kernels(source) == ["arith.addf", "linalg.fill", "arith.mulf"]
    assert Lowered(source).copies == [32]


def test_a_write_to_another_buffer_stops_nothing():
    source = around(f"%a = memref.get_global @g : {M}\n%w = memref.alloca() : {M}", FILL)
    assert kernels(source)[-2:] == ["arith.addf", "arith.mulf"]
    assert Lowered(source).copies == []


def test_a_callee_that_writes_no_memref_costs_no_copy():
    source = around(WRITES["callee"][0], "", last=f"func.call @negated(%t) : ({T}) -> {T}")
    assert Lowered(source).copies == []


def test_a_tensor_that_a_loop_carries_survives_the_next_iterations_write():
    Lowered(f"""func.func @main(%x: {T} {{bufferization.writable = false}}, %v: f32) -> f32 {{
      {CONSTANTS}
      %a = memref.alloca() : {M}
      %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %x, %sum = %v) -> ({T}, f32) {{
        linalg.fill ins(%sum : f32) outs(%a : {M})
        %e = tensor.extract %old[%c0] : {T}
        %next = arith.addf %sum, %e : f32
        %t = bufferization.to_tensor %a restrict : {M} to {T}
        scf.yield %t, %next : {T}, f32
      }}
      return %r#1 : f32
    }}""")


@pytest.mark.parametrize(
    "make", ["tensor.empty() : " + T, f"linalg.fill ins(%one : f32) outs(EMPTY : {T}) -> {T}"]
)
def test_tensors_whose_buffers_are_written_stay_apart(make):
    source = f"""func.func @main(%x: f32) -> f32 {{
      {CONSTANTS}
      %e = tensor.empty() : {T}
      %f = tensor.empty() : {T}
      %a = {make.replace("EMPTY", "%e")}
      %m = bufferization.to_buffer %a : {T} to {M}
      memref.store %x, %m[%c0] : {M}
      %b = {make.replace("EMPTY", "%f")}
      %n = bufferization.to_buffer %b : {T} to {M}
      memref.store %big, %n[%c0] : {M}
      %v = memref.load %m[%c0] : {M}
      return %v : f32
    }}"""
    assert egraph_ir.optimize(source).text.count("tensor.empty") == 2
    Lowered(source)


DESTINATIONS = {
    "whole": ("", "%t", T, [0, 1, 2, 3, 4, 5, 6, 7]),
    "updated": (f"%d = linalg.fill ins(%one : f32) outs(%t : {T}) -> {T}", "%d", T, [0, 1, 2, 3, 4, 5, 6, 7]),
    "slice": (
        f"%d = tensor.extract_slice %t[2] [4] [1] : {T} to tensor<4xf32>",
        "%d",
        "tensor<4xf32>",
        [100, 100, 0, 1, 2, 3, 100, 100],
    ),
}


@pytest.mark.parametrize("way", DESTINATIONS)
def test_materializing_in_a_tensor_writes_its_memref(way):
    make, dest, of, expected = DESTINATIONS[way]
    source = f"""func.func @main(%x: {of}) -> {T} {{
      {CONSTANTS}
      %m = memref.alloca() : {M}
      linalg.fill ins(%big : f32) outs(%m : {M})
      %t = bufferization.to_tensor %m restrict writable : {M} to {T}
      {make}
      %n = arith.negf %x : {of}
      %r = bufferization.materialize_in_destination %n in {dest} : ({of}, {of}) -> {of}
      %after = bufferization.to_tensor %m : {M} to {T}
      return %after : {T}
    }}"""
    output = egraph_ir.optimize(source, bufferize=True).text
    assert run(output, -np.arange(8 if of == T else 4, dtype="f4"))[0].tolist() == expected


def test_materializing_in_an_argument_writes_it_even_if_the_result_is_unused():
    lowered = Lowered(f"""func.func @main(%x: {T}, %out: {T}) {{
      %n = arith.negf %x : {T}
      %r = bufferization.materialize_in_destination %n in %out : ({T}, {T}) -> {T}
      return
    }}""")
    assert "outs(%arg1" in lowered.text
    assert lowered.copies == []


def stored(tensor, result):
    return f"""{result}_m = bufferization.to_buffer {tensor} : {T} to {M}
      memref.store %v, {result}_m[%c1] : {M}
      {result} = bufferization.to_tensor {result}_m restrict : {M} to {T}"""


def cache(body, copies):
    return pytest.param(
        f"func.func @main(%k: {T} {WRITABLE}, %v: f32) -> {T} {{ {CONSTANTS}\n{body}\nreturn %r : {T} }}",
        copies,
    )


@pytest.mark.parametrize(
    ("source", "copies"),
    [
        cache(stored("%k", "%r"), 0),
        cache(f"{stored('%k', '%a')}\n{stored('%a', '%r')}", 0),
        cache(f"{stored('%k', '%a')}\n%r = tensor.insert %one into %a[%c0] : {T}", 0),
        cache(
            f"""%r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %k) -> {T} {{
              {stored("%a", "%b")}
              scf.yield %b : {T}
            }}""",
            0,
        ),
        cache(f"{stored('%k', '%a')}\n%r = arith.addf %a, %k : {T}", 1),
        cache(f"{stored('%k', '%r')}\nmemref.store %one, %r_m[%c0] : {M}", 1),
        cache(
            f"""{stored("%k", "%a")}
            %b = tensor.insert %one into %a[%c0] : {T}
            %e = memref.load %a_m[%c0] : {M}
            %r = tensor.insert %e into %b[%c3] : {T}""",
            1,
        ),
    ],
    ids=["once", "twice", "then-updated", "in-a-loop", "old-value-read", "written-later", "loaded-later"],
)
def test_a_tensor_updated_through_its_memref_is_copied_only_on_a_conflict(source, copies):
    assert len(Lowered(source).copies) == copies


def test_folding_weights_leaves_an_empty_tensor_whose_buffer_is_written():
    source = f"""func.func @main() -> {M} {{
      %e = tensor.empty() : {T}
      %m = bufferization.to_buffer %e : {T} to {M}
      return %m : {M}
    }}"""
    result = egraph_ir.optimize(source, fold_weights=True)
    assert (result.stop_reason, result.text.count("tensor.empty")) == ("saturated", 1)


SNAPSHOT = f"""%t = bufferization.to_tensor %m restrict : {M} to {T}
      %e = tensor.empty() : {T}
      %copy = linalg.copy ins(%t : {T}) outs(%e : {T}) -> {T}"""
OVERWRITE = f"linalg.fill ins(%v : f32) outs(%m : {M})"
OUTLIVING = {
    "the stack frame": f"""func.func @main(%v: f32) -> {T} {{
      %m = memref.alloca() : {M}
      {OVERWRITE}
      {SNAPSHOT}
      return %copy : {T} }}""",
    "a write by the caller": f"""func.func private @read(%m: {M}) -> {T} {{
      {SNAPSHOT}
      return %copy : {T} }}
    func.func @main(%m: {M}, %v: f32) -> {T} {{
      %r = call @read(%m) : ({M}) -> {T}
      {OVERWRITE}
      return %r : {T} }}""",
    "a write, behind a view": f"""func.func @main(%m: {M}, %v: f32) -> tensor<2xf32> {{
      {SNAPSHOT}
      %r = tensor.extract_slice %copy[1] [2] [1] : {T} to tensor<2xf32>
      {OVERWRITE}
      return %r : tensor<2xf32> }}""",
    "a write, behind a branch": f"""func.func @main(%m: {M}, %v: f32, %c: i1, %x: {T}) -> {T} {{
      {SNAPSHOT}
      %r = scf.if %c -> {T} {{ scf.yield %copy : {T} }} else {{ scf.yield %x : {T} }}
      {OVERWRITE}
      return %r : {T} }}""",
}
OUTLIVING["a write by the caller of a public function"] = OUTLIVING["a write by the caller"].replace(
    "private ", ""
)


@pytest.mark.parametrize("what", OUTLIVING)
def test_a_copy_of_a_memref_stays_if_it_outlives(what):
    output = egraph_ir.optimize(OUTLIVING[what]).text
    assert_refines(OUTLIVING[what], output)
    assert "linalg.copy" in output
