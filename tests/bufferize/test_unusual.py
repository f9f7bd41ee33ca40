"""Valid programs that few write: each gives valid output, or an error that says what is not supported."""

import pytest
from bufferize.lowering import Lowered, T
from support import PROGRAMS, assert_refines, needs_mlir, run, stock

import egraph_ir
import egraph_ir.optimizer


@needs_mlir
@pytest.mark.parametrize("path", sorted((PROGRAMS / "unusual").glob("*.mlir")), ids=lambda path: path.stem)
@pytest.mark.parametrize("bufferize", [False, True])
def test_an_unusual_program_gives_valid_output(path, bufferize):
    result = egraph_ir.optimize(path, bufferize=bufferize)
    assert not [warning for warning in result.warnings if "left as it is" in warning]
    stock("mlir-opt", text=result.text)


def test_the_index_of_an_affine_loop_never_becomes_a_symbol():
    source = """func.func @main(%n: index) -> index {
      %c0 = arith.constant 0 : index
      %r = affine.for %i = 1 to 8 iter_args(%a = %c0) -> index {
        %same = arith.addi %i, %c0 : index
        %q = affine.apply affine_map<(n)[i] -> (n floordiv i + n * i)>(%n)[%same]
        %sum = arith.xori %a, %q : index
        affine.yield %sum : index
      }
      return %r : index
    }"""
    result = egraph_ir.optimize(source)
    assert result.warnings == []
    assert_refines(source, result.text)


def test_a_very_wide_integer_is_carried_along():
    source = f"""func.func @main(%x: tensor<2xi100000>, %y: i100000) -> (tensor<2xi100000>, i100000) {{
      %c = arith.constant 0x{"7a" * 10_000} : i100000
      %one = arith.constant 1 : i100000
      %far = arith.constant 70000 : i100000
      %shifted = arith.shli %one, %far : i100000
      %sum = arith.addi %shifted, %c : i100000
      %t = arith.muli %x, %x : tensor<2xi100000>
      return %t, %sum : tensor<2xi100000>, i100000
    }}"""
    result = egraph_ir.optimize(source, bufferize=True)
    assert result.warnings == []
    assert "memref<2xi100000>" in result.text


@pytest.mark.parametrize("low", ["-2", "%minus"])
def test_a_negative_pad_is_refused_at_its_place(low):
    source = f"""func.func @main(%x: tensor<8xf32>, %v: f32) -> tensor<7xf32> {{
      %minus = arith.constant -2 : index
      %p = tensor.pad %x low[{low}] high[1] {{
      ^bb0(%i: index):
        tensor.yield %v : f32
      }} : tensor<8xf32> to tensor<7xf32>
      return %p : tensor<7xf32>
    }}"""
    with pytest.raises(egraph_ir.Error, match=r":3:12: .*negative amount"):
        egraph_ir.optimize(source, bufferize=True)


def test_an_argument_in_a_tiled_layout_is_copied_for_a_slice():
    layout = "{bufferization.buffer_layout = affine_map<(i, j) -> (i floordiv 4, j, i mod 4)>}"
    source = f"""func.func @main(%x: {T} {layout}) -> tensor<4x4xf32> {{
      %s = tensor.extract_slice %x[2, 2] [4, 4] [1, 1] : {T} to tensor<4x4xf32>
      %n = arith.negf %s : tensor<4x4xf32>
      return %n : tensor<4x4xf32>
    }}"""
    assert Lowered(source, runs=False).copies == [256]


def test_marks_for_later_stages_reach_the_ops_on_memrefs():
    source = f"""func.func @main(%x: {T}, %y: {T}, %out: tensor<4x8x2xf32>) -> tensor<4x8x2xf32> {{
      %p = linalg.matmul {{egraph_ir.first}} ins(%x, %x : {T}, {T}) outs(%y : {T}) -> {T}
      %r = linalg.pack %p inner_dims_pos = [0] inner_tiles = [2] into %out {{egraph_ir.second}}
        : {T} -> tensor<4x8x2xf32>
      return %r : tensor<4x8x2xf32>
    }}"""
    text = Lowered(source).text
    assert (text.count("egraph_ir.first"), text.count("egraph_ir.second")) == (1, 1)


def test_a_constant_that_overflows_in_an_affine_map_wraps():
    source = """func.func @main() -> index {
      %large = arith.constant 4611686018427387903 : index
      %r = affine.apply affine_map<(d0) -> (d0 * 8)>(%large)
      return %r : index
    }"""
    assert run(egraph_ir.optimize(source).text) == [-8]


def test_overwritten_insertions_are_dropped_in_one_round(monkeypatch):
    monkeypatch.setattr(egraph_ir.optimizer, "ROUNDS", 1)
    lines = [
        f"%v{n + 1} = tensor.insert_slice %x{n} into %v{n}[{n % 2 * 4}] [4] [1] : tensor<4xf32> into tensor<9xf32>"
        for n in range(6)
    ]
    pieces = ", ".join(f"%x{n}: tensor<4xf32>" for n in range(6))
    source = f"""func.func @main(%v0: tensor<9xf32>, {pieces}) -> tensor<9xf32> {{
      {" ".join(lines)}
      return %v6 : tensor<9xf32>
    }}"""
    result = egraph_ir.optimize(source)
    assert (result.stop_reason, result.text.count("insert_slice %")) == ("saturated", 2)
