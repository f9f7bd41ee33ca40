"""Cost models. Each prices one operation, and a program costs the sum over its operations."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Callable
from types import ModuleType

from egraph_ir.errors import Error
from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import INDEX, Type
from egraph_ir.options import CostFile, Options
from egraph_ir.pricing.loops import Operation
from egraph_ir.pricing.speed import KernelSpeed, speed
from egraph_ir.targets import target_named

Cost = Callable[[Operation], float]

_ONE_OP, _ONE_LOOP_NEST = 1 / 8, 16  # in bytes: they settle choices that move the same memory


def plain_operation(
    name: str, operands: tuple[Type, ...], results: tuple[Type, ...], runs: float, size: int
) -> Operation:
    """An op with no destination, whose tensor result takes `size` bytes."""
    makes = name in OPS and (OPS[name].allocates or OPS[name].elementwise)
    allocates = makes or name in ("tensor.empty", "bufferization.alloc_tensor")
    return Operation(name, operands, results, runs, size * allocates, size * makes)


def affine_operator(name: str, runs: float) -> Operation:
    """An operator of an affine map, as the `arith` op that does the same."""
    return Operation(name, (INDEX, INDEX), (INDEX,), runs)


def ops(op: Operation) -> float:
    """The size of the program."""
    return 1


def memory(op: Operation) -> float:
    """Bytes allocated and written."""
    if op.name == "tensor.empty":
        return op.allocated
    overhead = _ONE_LOOP_NEST if op.written and op.name != "tensor.from_elements" else _ONE_OP
    # A splat moves what a fill moves, but names no destination for a later pass to use.
    overhead += bool(op.written) and op.name in ("arith.constant", "tensor.splat")
    return op.allocated + op.runs * (op.written + overhead)


BUILT_IN: dict[str, Cost] = {"memory": memory, "ops": ops, "speed": speed}


def compares_loops(cost: Cost) -> bool:
    """Whether the cost may look at the order of loops and the layouts of operands."""
    return cost not in (memory, ops)


def cost_for(options: Options) -> Cost:
    if options.target and options.cost == "speed":
        return KernelSpeed(target_named(options.target), options.fast_math)
    return cost_model(options.cost)


def cost_model(given: str | CostFile | Cost) -> Cost:
    if isinstance(given, str):
        if given not in BUILT_IN:
            raise Error(f"unknown cost {given!r}; choose from {', '.join(BUILT_IN)}, or pass a function")
        return BUILT_IN[given]
    if isinstance(given, CostFile):
        return _checked(_loaded(given), given.name)
    return _checked(given, None)


def _loaded(file: CostFile) -> Cost:
    """As Python runs a script: with `__file__`, and with the modules beside it in reach."""
    module = sys.modules["egraph_ir_cost"] = ModuleType("egraph_ir_cost")
    module.__file__ = os.path.abspath(file.name)
    names: dict[str, Cost] = vars(module)
    if (folder := os.path.dirname(os.path.realpath(file.name))) not in sys.path:
        sys.path.append(folder)  # last, so that a `random.py` there hides nothing that we import later
    try:
        exec(compile(file.data, file.name, "exec", dont_inherit=True), names)
    except Exception as error:
        raise Error(f"cannot be loaded: {type(error).__name__}: {error}", file.name) from error
    if not callable(names.get(file.function)):
        raise Error(f"defines no function {file.function!r}", file.name)
    return names[file.function]


def _checked(cost: Cost, place: str | None) -> Cost:
    def checked(op: Operation) -> float:
        try:
            price = float(cost(op))
        except Exception as error:
            raise Error(
                f"the cost function failed on '{op.name}': {type(error).__name__}: {error}", place
            ) from error
        if not 0 <= price < math.inf:
            raise Error(
                f"the cost function gave {price} for '{op.name}'; a cost is finite and not negative", place
            )
        return price

    return checked
