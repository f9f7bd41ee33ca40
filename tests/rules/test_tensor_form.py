"""In tensor form, a contraction or a convolution stays one that other compilers recognize."""

import numpy as np
import pytest
from snippets import function, tensor, weights
from support import PROGRAMS, run

import egraph_ir
from egraph_ir.ir.nodes import walk
from egraph_ir.ir.parts import reduction_dims


def products(program, **options):
    """The ops of the result that sum a product of two tensors."""
    result = egraph_ir.optimize(program, **{"verify": True} | options)
    assert result.warnings == []
    structured = (op for op in walk(result.module.op) if op.maps is not None and len(op.operands) == 3)
    return [op for op in structured if reduction_dims(op) and "mul" in op.body.ops[0].name]


def transposed(name, source, shape, order, of="f32"):
    out = tensor(*(shape[dim] for dim in order), of=of)
    return (
        f"%e_{name} = tensor.empty() : {out}\n%{name} = linalg.transpose ins(%{source} : {tensor(*shape, of=of)}) "
        f"outs(%e_{name} : {out}) permutation = {order}\n"
    )


def product(
    maps, left, right, out, body="%p = arith.mulf %x, %y : f32\n%s = arith.addf %z, %p : f32", of="f32"
):
    """A generic over %a, %t and %c, whose last loop is summed."""
    loops, *results = maps
    spelled = ", ".join(f"affine_map<({', '.join(loops)}) -> ({result})>" for result in results)
    kinds = ", ".join(['"parallel"'] * (len(loops) - 1) + ['"reduction"'])
    return (
        f"%r = linalg.generic {{indexing_maps = [{spelled}], iterator_types = [{kinds}]}} "
        f"ins(%a, %t : {left}, {right}) outs(%c : {out}) {{\n"
        f"^bb0(%x: {of}, %y: {of}, %z: {of}):\n{body}\nlinalg.yield %s : {of}\n}} -> {out}\n"
    )


@pytest.mark.parametrize(
    ("of", "body", "name"),
    [
        ("f32", "%p = arith.mulf %y, %x : f32\n%s = arith.addf %p, %z : f32", "linalg.matmul"),
        ("i8", "%p = arith.muli %x, %y : i8\n%s = arith.addi %z, %p : i8", "linalg.matmul"),
        (
            "f32",
            "%p = arith.mulf %x, %y fastmath<contract> : f32\n%s = arith.addf %z, %p : f32",
            "linalg.generic",
        ),
        ("f32", "%p = arith.mulf %x, %y : f32\n%s = arith.subf %z, %p : f32", "linalg.generic"),
    ],
)
def test_a_product_with_a_transposed_operand_is_named_if_its_body_fits(of, body, name):
    a, t, b, c = (tensor(*shape, of=of) for shape in ((3, 4), (4, 5), (5, 4), (3, 5)))
    ops = transposed("t", "b", (5, 4), [1, 0], of) + product(
        ("mnk", "m, k", "k, n", "m, n"), a, t, c, body, of
    )
    (op,) = products(function(c, ops, a=a, b=b, c=c))
    assert (op.name, "linalg.transpose" in {x.op and x.op.name for x in op.operands}) == (name, False)


@pytest.mark.parametrize("rows", [1, 3])
@pytest.mark.parametrize(
    ("source", "view"),
    [
        ((1, 4, 2, 5), "tensor.collapse_shape %u [[0, 1], [2], [3]] : {u} into {t}"),
        ((3, 4, 2, 5), "tensor.extract_slice %u[2, 0, 0, 0] [1, 2, 4, 5] [1, 1, 1, 1] : {u} to {t}"),
        ((1, 4, 6, 5), "tensor.extract_slice %u[0, 1, 0, 0] [1, 2, 4, 5] [1, 3, 1, 1] : {u} to {t}"),
    ],
)
def test_reshapes_and_slices_stay_out_of_the_maps(rows, source, view):
    a, t, c = tensor(2, rows, 4), tensor(2, 4, 5), tensor(2, rows, 5)
    u = tensor(*(source[dim] for dim in (0, 2, 1, 3)))
    ops = transposed("u", "b", source, [0, 2, 1, 3]) + f"%t = {view.format(u=u, t=t)}\n"
    ops += f"%r = linalg.batch_matmul ins(%a, %t : {a}, {t}) outs(%c : {c}) -> {c}\n"
    (op,) = products(function(c, ops, a=a, b=tensor(*source), c=c))
    assert all(None not in one.positions for one in op.maps)


def test_heads_that_share_their_keys_become_two_loops():
    found = products(PROGRAMS.parent / "models" / "llama_decode.mlir", verify=False)
    assert len(found) >= 6
    assert all(None not in one.positions for op in found for one in op.maps)


@pytest.mark.parametrize(("batch", "stride", "dilation"), [(1, 1, 1), (2, 2, 1), (1, 3, 2)])
def test_convolutions_that_are_joined_keep_their_name(batch, stride, dilation):
    side = 3 * stride + 2 * dilation + 1
    x, wide, out = tensor(batch, 2, side, side), tensor(batch, 16, 4, 4), tensor(batch, 2, 4, 4)
    steps = f"{{strides = dense<{stride}> : tensor<2xi64>, dilations = dense<{dilation}> : tensor<2xi64>}}"
    body = weights("v", 16, 2, 3, 3) + weights("w", 2, 16, 1, 1)
    body += f"""%zero = arith.constant dense<0.0> : {wide}
      %y = linalg.conv_2d_nchw_fchw {steps} ins(%x, %v : {x}, {tensor(16, 2, 3, 3)}) outs(%zero : {wide}) -> {wide}
      %none = arith.constant dense<0.0> : {out}
      %r = linalg.conv_2d_nchw_fchw ins(%y, %w : {wide}, {tensor(2, 16, 1, 1)}) outs(%none : {out}) -> {out}
    """
    found = products(function(out, body, x=x), fast_math=True, fold_weights=True)
    assert [op.name for op in found] == ["linalg.conv_2d_nchw_fchw"]


def test_iree_computes_grouped_heads_rightly():
    runtime = pytest.importorskip("iree.runtime", reason="the race extra is not installed")
    from iree.compiler import compile_str

    q, k, wide, keys, out = (tensor(*x) for x in ((6, 3, 4), (2, 5, 4), (2, 3, 4, 5), (6, 4, 5), (6, 3, 5)))
    body = transposed("t", "k", (2, 5, 4), [0, 2, 1])
    body += f"""%e = tensor.empty() : {wide}
      %wide = linalg.broadcast ins(%t : {tensor(2, 4, 5)}) outs(%e : {wide}) dimensions = [1]
      %keys = tensor.collapse_shape %wide [[0, 1], [2], [3]] : {wide} into {keys}
      %zero = arith.constant dense<0.0> : {out}
      %r = linalg.batch_matmul ins(%q, %keys : {q}, {keys}) outs(%zero : {out}) -> {out}
    """
    program, rng = function(out, body, q=q, k=k), np.random.default_rng(0)
    text = egraph_ir.optimize(program).text
    assert "linalg.broadcast" not in text and "floordiv" not in text
    config = runtime.Config("local-sync")
    built = runtime.VmModule.copy_buffer(config.vm_instance, compile_str(text, target_backends=["llvm-cpu"]))
    inputs = [rng.normal(size=shape).astype(np.float32) for shape in ((6, 3, 4), (2, 5, 4))]
    found = runtime.load_vm_module(built, config).main(*inputs).to_host()
    assert np.allclose(found, run(program, *inputs)[0], atol=1e-5)


def test_a_splat_becomes_a_fill_only_beside_linalg_ops():
    text = """func.func @main(%x: f32, %y: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
      %0 = tensor.splat %x : tensor<2x4xf32>
      %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
      %2 = OTHER
      return %1, %2 : tensor<8xf32>, tensor<8xf32>
    }"""
    in_linalg = "linalg.exp ins(%y : tensor<8xf32>) outs(%y : tensor<8xf32>) -> tensor<8xf32>"
    assert "linalg" not in egraph_ir.optimize(text.replace("OTHER", "math.exp %y : tensor<8xf32>")).text
    assert "linalg.fill" in egraph_ir.optimize(text.replace("OTHER", in_linalg)).text


def test_a_transpose_of_weights_is_left_for_the_other_compiler_to_fold():
    weights = "tensor<16x12xf32>"
    body = f"""%e = tensor.empty() : tensor<12x16xf32>
      %t = linalg.transpose ins(%w : {weights}) outs(%e : tensor<12x16xf32>) permutation = [1, 0]
      %r = linalg.matmul ins(%x, %t : tensor<4x12xf32>, tensor<12x16xf32>) outs(%y : tensor<4x16xf32>) -> tensor<4x16xf32>
      return %r : tensor<4x16xf32> }}"""
    head = "func.func @main(%x: tensor<4x12xf32>, %y: tensor<4x16xf32>{}) -> tensor<4x16xf32> {{"
    rows = [[float(12 * row + column) for column in range(12)] for row in range(16)]
    constant = f"{head.format('')} %w = arith.constant dense<{rows}> : {weights} {body}"
    assert "linalg.transpose" in egraph_ir.optimize(constant).text
    assert "linalg.transpose" not in egraph_ir.optimize(constant, bufferize=True).text
    assert "linalg.transpose" not in egraph_ir.optimize(head.format(f", %w: {weights}") + body).text


@pytest.mark.parametrize(
    ("left", "right", "name"),
    [
        ("b, m, k", "k, n", "linalg.batch_matmul"),
        ("m, k", "b, n, k", "linalg.batch_matmul"),
        ("b, m, k", "n, k", "linalg.generic"),  # MLIR lets no operand be both broadcast and transposed
    ],
)
def test_one_matrix_for_a_whole_batch_is_named(left, right, name):
    sizes = {"b": 2, "m": 3, "n": 5, "k": 4}
    a, t, c = (tensor(*map(sizes.get, one.split(", "))) for one in (left, right, "b, m, n"))
    (op,) = products(function(c, product(("bmnk", left, right, "b, m, n"), a, t, c), a=a, t=t, c=c))
    assert op.name == name
