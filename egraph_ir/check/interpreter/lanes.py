"""Running a body at many points at once, with one array lane for each."""

from __future__ import annotations

import numpy as np

from egraph_ir.check.interpreter.machine import Machine, scalar
from egraph_ir.check.interpreter.memory import Buffer
from egraph_ir.ir.elements import Elements
from egraph_ir.ir.nodes import Block, Op
from egraph_ir.ir.table import info
from egraph_ir.ir.types import Float, Int

_TAKE_LANES = frozenset(
    """arith.constant index.constant ub.poison linalg.index affine.apply affine.min affine.max cf.assert
    tensor.extract tensor.dim memref.load memref.dim""".split()  # noqa: SIM905
)


def takes_lanes(body: Block) -> bool:
    """Whether the body is straight-line code on scalars."""
    return all(
        (op.name in _TAKE_LANES or info(op).elementwise)
        and all(isinstance(result.type, Int | Float) for result in op.results)
        for op in body.ops[:-1]
    )


def at_points(machine: Machine, op: Op, result: Buffer, points: np.ndarray) -> None:
    """Store what the op's body yields for the indices of each element that `points` marks."""
    if not points.any():
        return
    if points.ndim and takes_lanes(op.body):
        lanes = np.nonzero(points)
        result.write(machine.region(op.regions[0], [Elements(lane) for lane in lanes])[0], lanes)
        return
    machine.expect(int(points.sum()))
    for point in np.argwhere(points).tolist():
        result.write(machine.region(op.regions[0], [scalar(index) for index in point])[0], point)
