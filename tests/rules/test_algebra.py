"""The laws of tensor algebra, on programs of the size at which they pay."""

import math
import re
import subprocess
import sys

import numpy as np
import pytest
from generated.soak import attempt, case
from snippets import function, matmul, tensor, weights
from support import assert_refines

import egraph_ir
from egraph_ir.ir.nodes import walk
from egraph_ir.ir.types import shape_of


def largest(result):
    """The most elements that one op makes."""
    ops = (op for op in walk(result.module.op) if op.name != "arith.constant")
    return max(math.prod(shape_of(value.type)) for op in ops for value in op.results)


def chain(of):
    body = matmul("ab", "a", "b", 32, 2, 32, of) + matmul("r", "ab", "c", 32, 32, 2, of)
    thin = tensor(32, 2, of=of)
    return function(thin, body, a=thin, b=tensor(2, 32, of=of), c=thin)


@pytest.mark.parametrize(
    ("of", "fast_math", "elements"), [("i32", False, 64), ("f32", True, 64), ("f32", False, 1024)]
)
def test_products_associate_only_where_that_is_allowed(of, fast_math, elements):
    result = egraph_ir.optimize(chain(of), cost="speed", fast_math=fast_math, verify=True)
    assert largest(result) == elements


@pytest.mark.parametrize(("bufferize", "middle"), [(False, "87x3"), (True, "5x73")])
def test_a_chain_takes_the_fewest_products_unless_its_own_loops_will_run(bufferize, middle):
    """Rows of three elements are too short for a vector."""
    body = matmul("ab", "a", "b", 5, 87, 73) + matmul("r", "ab", "c", 5, 73, 3)
    program = function(tensor(5, 3), body, a=tensor(5, 87), b=tensor(87, 73), c=tensor(73, 3))
    text = egraph_ir.optimize(program, cost="speed", fast_math=True, bufferize=bufferize).text
    assert set(re.findall("87x3|5x73", text)) == {middle}


@pytest.mark.parametrize("name", ["algebra/associate-products", "associate-right", "linalg/associate-left"])
def test_association_answers_to_its_released_names(name):
    assert largest(egraph_ir.optimize(chain("i32"), cost="speed", disable=[name])) == 1024


def test_explain_gives_the_saving_to_the_law(tmp_path):
    (path := tmp_path / "chain.mlir").write_text(chain("i32"))
    command = [sys.executable, "-m", "egraph_ir", "explain", path]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.search(r"saves \S+ +algebra/associate-products", printed)


def test_a_product_that_folds_to_its_operand_does_not_associate_for_ever():
    square = tensor(2, 2, of="i32")
    body = f"%z = arith.constant dense<0> : {square}\n" + matmul("y", "z", "b", 2, 2, 2, "i32")
    program = function(square, body + matmul("r", "a", "y", 2, 2, 2, "i32"), a=square, b=square)
    assert egraph_ir.optimize(program, node_limit=2000, verify=True).stop_reason == "saturated"


def test_only_the_row_that_is_kept_is_computed():
    wide = tensor(16, 8)
    body = matmul("y", "x", "w", 16, 8, 8) + f"%t = math.tanh %y : {wide}\n" + matmul("z", "t", "w", 16, 8, 8)
    body += f"%r = tensor.extract_slice %z[15, 0] [1, 8] [1, 1] : {wide} to {tensor(8)}\n"
    program = function(tensor(8), body, x=wide, w=tensor(8, 8))
    result = egraph_ir.optimize(program, cost="speed")
    assert largest(result) == 8
    assert_refines(program, result.module)


def test_a_sum_moves_inside_a_projection():
    body = matmul("y", "x", "w", 32, 8, 16) + f"%zero = arith.constant dense<0.0> : {tensor(16)}\n"
    body += f"%r = linalg.reduce {{ arith.addf }} ins(%y : {tensor(32, 16)}) outs(%zero : {tensor(16)}) dimensions = [0]\n"
    program = function(tensor(16), body, x=tensor(32, 8), w=tensor(8, 16))
    result = egraph_ir.optimize(program, cost="speed", fast_math=True, verify=True)
    assert (largest(result) <= 32, result.stop_reason) == (True, "saturated")


def test_layers_in_a_row_become_one():
    body = (
        weights("v", 8, 64) + weights("w", 64, 8) + weights("bias", 4, 64) + matmul("y", "x", "v", 4, 8, 64)
    )
    body += f"%z = arith.addf %y, %bias : {tensor(4, 64)}\n" + matmul("r", "z", "w", 4, 64, 8)
    program = function(tensor(4, 8), body, x=tensor(4, 8))
    result = egraph_ir.optimize(program, cost="speed", fast_math=True, fold_weights=True, verify=True)
    assert largest(result) == 32


def test_a_polynomial_takes_horners_form():
    body = "%square = arith.mulf %x, %x : f64\n%cube = arith.mulf %square, %x : f64\n"
    for name, power, before in (("a", "x", "k"), ("b", "square", "sum_a"), ("c", "cube", "sum_b")):
        body += f"%by_{name} = arith.mulf %{name}, %{power} : f64\n"
        body += f"%{'r' if name == 'c' else 'sum_' + name} = arith.addf %{before}, %by_{name} : f64\n"
    program = function("f64", body, **dict.fromkeys("xkabc", "f64"))
    counts = [
        egraph_ir.optimize(program, fast_math=fast, verify=True).text.count("mulf") for fast in (False, True)
    ]
    assert counts == [5, 3]


@pytest.mark.parametrize("side", [12, 11])
def test_winograds_form_gives_the_convolution(side):
    source, out = tensor(1, 64, side + 2, side + 2), tensor(1, 64, side, side)
    body = weights("w", 64, 64, 3, 3) + (
        f"%r = linalg.conv_2d_nchw_fchw ins(%x, %w : {source}, {tensor(64, 64, 3, 3)}) outs(%bias : {out}) -> {out}\n"
    )
    program, rng = function(out, body, x=source, bias=out), np.random.default_rng(0)
    result = egraph_ir.optimize(program, target="x86-64-v3", fast_math=True)
    assert "x3x3xf32" not in result.text
    x, bias = (rng.normal(size=(1, 64, n, n)).astype(np.float32) for n in (side + 2, side))
    plain, fast = (egraph_ir.jit(program, fast_math=fast)(x, bias) for fast in (False, True))
    assert np.allclose(fast, plain, atol=1e-2)
    assert not np.array_equal(fast, plain)


@pytest.mark.parametrize("seed", [*range(24), 1240])
def test_generated_networks(seed):
    kind, details = attempt(*case(seed, "algebra"), mode="algebra")
    assert details is None, kind


def chain_with_factor(factor, of):
    row, x, y, c, out = (f"tensor<{shape}x{of}>" for shape in ("1x3", "3x?", "?x1", "1x?", "3x1"))
    return f"""func.func @main(%row: {row}, %x: {x}, %y: {y}, %c: {c}, %d: {x}, %u: {out}) -> {out} {{
      {factor.replace("T", out)}
      %zero = arith.constant {"0.0" if of == "f32" else "0"} : {of}
      %e = tensor.empty() : {out}
      %zeros = linalg.fill ins(%zero : {of}) outs(%e : {out}) -> {out}
      %a = linalg.matmul ins(%row, %x : {row}, {x}) outs(%c : {c}) -> {c}
      %b = linalg.matmul ins(%p, %a : {out}, {c}) outs(%d : {x}) -> {x}
      %r = linalg.matmul ins(%b, %y : {x}, {y}) outs(%zeros : {out}) -> {out}
      return %r : {out} }}"""


@pytest.mark.parametrize(
    ("factor", "of"),
    [
        ("%p = ub.poison : T", "f32"),
        ("%p = tensor.empty() : T", "f32"),
        ("%p = bufferization.alloc_tensor() : T", "i8"),
        ("%p = arith.shli %u, %u : T", "i8"),
        ("%s = arith.muli %u, %u overflow<nsw> : T %p = arith.xori %s, %u : T", "i8"),
    ],
)
def test_poison_stays_inside_a_sum_that_may_be_empty(factor, of):
    shapes = (1, 3), (3, 0), (0, 1), (1, 0), (3, 0), (3, 1)
    inputs = {str(n): np.full(shape, 100, "f4" if of == "f32" else "i1") for n, shape in enumerate(shapes)}
    source = chain_with_factor(factor, of)
    assert egraph_ir.optimize(source, fast_math=True, verify=True, inputs=inputs).verified == "passed"


@pytest.mark.parametrize(
    ("factor", "of"), [("%p = arith.xori %u, %u : T", "i8"), ("%p = math.exp %u fastmath<fast> : T", "f32")]
)
def test_a_defined_factor_may_leave_a_sum_of_dynamic_length(factor, of):
    fired = egraph_ir.saturate(chain_with_factor(factor, of), fast_math=True).history.fired
    assert any(count for name, count in fired.items() if name.startswith("algebra/associate"))
