"""Which inputs a structured op reads elementwise, so that it may overwrite them with its result."""

from __future__ import annotations

from egraph_ir.bufferize.analysis.roles import cached, dense
from egraph_ir.ir.affine import AffineMap, Apply, Expr, evaluate
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import covers
from egraph_ir.ir.types import Shape, element_count, element_of, shape_of


def elementwise_inputs(op: Op, out: int) -> list[Value]:
    """The inputs that `op` could overwrite with its result at `out`."""
    return [x for index, x in dense(op.operands) if index != out and is_elementwise_access(op, index, out)]


@cached
def is_elementwise_access(op: Op, index: int, out: int) -> bool:
    """Whether an operand's n-th element in row-major order is only read just before that of `out` is set."""
    read, written = op.operands[index].type, op.operands[out].type
    if op.maps is None or element_of(read) != element_of(written):
        return False
    shape = shape_of(written)
    return covers(op.maps[out], shape) and _walk_alike(op.maps[index], shape_of(read), op.maps[out], shape)


def _walk_alike(one: AffineMap, shape: Shape, out: AffineMap, out_shape: Shape) -> bool:
    if one == out:
        return all(a == b or None in (a, b) for a, b in zip(shape, out_shape))
    if None in shape or None in out_shape:
        return _squeezed(one, shape) == _squeezed(out, out_shape)
    if element_count(shape, 0) != element_count(out_shape, 0) or not all(map(_is_linear, one.results)):
        return False
    moving = [dim for dim, size in zip(out.positions, out_shape) if size != 1]
    points = [[int(dim == axis) for dim in range(out.dims)] for axis in (-1, *moving)]
    return all(_position(one, shape, point) == _position(out, out_shape, point) for point in points)


def _squeezed(of: AffineMap, shape: Shape) -> list[tuple[Expr, int | None]]:
    return [(result, size) for result, size in zip(of.results, shape) if size != 1]


def _is_linear(expr: Expr) -> bool:
    if not isinstance(expr, Apply):
        return True
    is_affine = expr.operator == "+" or (expr.operator == "*" and isinstance(expr.right, int))
    return is_affine and _is_linear(expr.left) and _is_linear(expr.right)


def _position(of: AffineMap, shape: Shape, point: list[int]) -> int:
    position = 0
    for result, size in zip(of.results, shape):
        position = position * (size or 0) + evaluate(result, point)
    return position
