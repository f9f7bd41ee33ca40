"""Ops that stay as they are still take static operands, where MLIR accepts them."""

from support import assert_refines

import egraph_ir

TAGGED_SUM = """
func.func @main(%x: tensor<4xf32>, %y: tensor<SIZExf32>) -> tensor<?xf32> {
  %a = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %b = tensor.cast %y : tensor<SIZExf32> to tensor<?xf32>
  %r = linalg.add {mark} ins(%a, %a : tensor<?xf32>, tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}"""


def optimized(program):
    result = egraph_ir.optimize(program, cost="ops")
    assert (result.stop_reason, result.warnings) == ("saturated", [])
    return result.text


def test_tagged_kernel_takes_static_operands():
    text = optimized(program := TAGGED_SUM.replace("SIZE", "4"))
    assert "{mark} ins(%arg0, %arg0 :" in text
    assert_refines(program, text)


def test_sizes_that_contradict_each_other_stay_dynamic():
    assert "outs(%cast_0 : tensor<?xf32>)" in optimized(TAGGED_SUM.replace("SIZE", "5"))


def test_softmax_takes_static_operands():
    program = """
    func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %a = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
      %r = linalg.softmax dimension(0) ins(%a : tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>
      %b = tensor.cast %r : tensor<?xf32> to tensor<4xf32>
      return %b : tensor<4xf32>
    }"""
    text = optimized(program)
    assert "tensor.cast" not in text
    assert_refines(program, text)


def test_generate_with_an_effect_has_the_sizes_that_it_is_given():
    text = optimized("""
    func.func @main(%n: index) -> (tensor<?x5xf32>, index) {
      %c0 = arith.constant 0 : index
      %c5 = arith.constant 5 : index
      %a = tensor.generate %n, %c5 {
      ^bb0(%i: index, %j: index):
        %v = "user.next"() : () -> f32
        tensor.yield %v : f32
      } : tensor<?x?xf32>
      %b = tensor.cast %a : tensor<?x?xf32> to tensor<?x5xf32>
      %d = tensor.dim %a, %c0 : tensor<?x?xf32>
      return %b, %d : tensor<?x5xf32>, index
    }""")
    assert "return %generated, %arg0 :" in text


def test_encoded_insert_slice_takes_static_operands():
    text = optimized("""
    func.func @main(%x: tensor<2xf32, "e">, %d: tensor<?xf32, "e">) -> tensor<?xf32, "e"> {
      %c2 = arith.constant 2 : index
      %a = tensor.cast %x : tensor<2xf32, "e"> to tensor<?xf32, "e">
      %r = tensor.insert_slice %a into %d[%c2] [%c2] [1] : tensor<?xf32, "e"> into tensor<?xf32, "e">
      return %r : tensor<?xf32, "e">
    }""")
    assert "insert_slice %arg0 into %arg1[2] [2] [1]" in text


def test_one_op_is_not_traded_for_a_splat_and_its_sizes():
    text = optimized("""
    func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
      %a = arith.subi %x, %x : tensor<?xi32>
      %unused = arith.muli %x, %x : tensor<?xi32>
      return %a : tensor<?xi32>
    }""")
    assert text.count(" = ") == 1


def test_concat_whose_sizes_contradict_each_other_is_rebuilt_validly():
    text = optimized("""
    func.func @main(%x: tensor<?x3xi32>, %y: tensor<2x4xi32>) -> tensor<?x3xi32> {
      %a = tensor.cast %y : tensor<2x4xi32> to tensor<?x?xi32>
      %r = tensor.concat dim(0) %x, %a : (tensor<?x3xi32>, tensor<?x?xi32>) -> tensor<?x3xi32>
      return %r : tensor<?x3xi32>
    }""")
    assert "(tensor<?x3xi32>, tensor<?x?xi32>)" in text
