"""An output lowers by stock MLIR 22's passes if its input does."""

import pytest
from bufferize.lowering import Lowered
from support import assert_refines, needs_mlir, stock

import egraph_ir

TO_MEMREFS = "--one-shot-bufferize=bufferize-function-boundaries"
SPLIT = """%c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?x4xf32>
  %rows = arith.select %wide, %c1, %n : index
  %columns = arith.select %wide, %n, %c1 : index"""


def main(body, result):
    return f"""func.func @main(%x: tensor<?x4xf32>, %wide: i1) -> {result} {{
      {SPLIT}
      {body}
      return %r : {result}
    }}"""


RESHAPE = main(
    """%c4 = arith.constant 4 : index
    %shape = tensor.from_elements %rows, %columns, %c4 : tensor<3xindex>
    %r = tensor.reshape %x(%shape) : (tensor<?x4xf32>, tensor<3xindex>) -> tensor<?x?x4xf32>""",
    "tensor<?x?x4xf32>",
)
EXPANSION = main(
    """%r = tensor.expand_shape %x [[0, 1], [2]] output_shape [%rows, %columns, 4]
      : tensor<?x4xf32> into tensor<?x?x4xf32>""",
    "tensor<?x?x4xf32>",
)
EXPANDED_SLICE = main(
    """%s = tensor.extract_slice %x[0, 1] [%n, 2] [1, 2] : tensor<?x4xf32> to tensor<?x2xf32>
    %e = tensor.expand_shape %s [[0, 1], [2]] output_shape [%rows, %columns, 2]
      : tensor<?x2xf32> into tensor<?x?x2xf32>
    %r = arith.negf %e : tensor<?x?x2xf32>""",
    "tensor<?x?x2xf32>",
)
COLLAPSE_INTO_SLICE = main(
    """%v = arith.constant 2.0 : f32
    %t = tensor.splat %v[%rows, %columns] : tensor<?x?xf32>
    %c = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
    %r = tensor.insert_slice %c into %x[0, 1] [%n, 1] [1, 1] : tensor<?xf32> into tensor<?x4xf32>""",
    "tensor<?x4xf32>",
)


@needs_mlir
def test_a_reshape_does_not_become_an_expansion_to_two_dynamic_sizes():
    output = egraph_ir.optimize(RESHAPE).text
    assert_refines(RESHAPE, output)
    stock("mlir-opt", TO_MEMREFS, "--expand-strided-metadata", text=output)


@needs_mlir
@pytest.mark.parametrize(
    "source", [EXPANSION, EXPANDED_SLICE, COLLAPSE_INTO_SLICE], ids=["whole", "slice", "undone"]
)
def test_an_expansion_to_two_dynamic_sizes_is_a_view_that_lowers(source):
    lowered = Lowered(source)
    assert lowered.copies == []
    stock("mlir-opt", "--expand-strided-metadata", text=lowered.text)


@needs_mlir
@pytest.mark.parametrize("arm", ["cf.br ^end(%a : T)", "%n = arith.negf %a : T\n cf.br ^end(%n : T)"])
def test_no_branch_passes_tensors_to_one_block_on_both_sides(arm):
    source = f"""func.func @main(%c: i1, %d: i1, %x: T, %y: T) -> T {{
      cf.cond_br %d, ^choose, ^other
    ^other:
      %s = arith.addf %x, %y : T
      cf.br ^end(%s : T)
    ^choose:
      %p = arith.mulf %x, %y : T
      cf.cond_br %c, ^left(%x : T), ^right(%p : T)
    ^left(%a: T):
      {arm}
    ^right(%b: T):
      {arm.replace("%a", "%b").replace("%n", "%m")}
    ^end(%r: T):
      return %r : T
    }}""".replace("T", "tensor<4xf32>")
    output = egraph_ir.optimize(source).text
    assert_refines(source, output)
    stock("mlir-opt", "--convert-elementwise-to-linalg", TO_MEMREFS, text=output)


@needs_mlir
def test_a_slice_that_steps_and_drops_one_of_two_unit_dimensions_lowers():
    source = """func.func @main(%a: tensor<1x3x1xi32>, %b: tensor<2x1xi32>) -> tensor<1x3x1xi32> {
      %r = tensor.insert_slice %b into %a[0, 0, 0] [1, 2, 1] [1, 2, 1] : tensor<2x1xi32> into tensor<1x3x1xi32>
      return %r : tensor<1x3x1xi32>
    }"""
    output = egraph_ir.optimize(source, bufferize=True).text
    assert_refines(source, output)
    stock("mlir-opt", "--expand-strided-metadata", text=output)
