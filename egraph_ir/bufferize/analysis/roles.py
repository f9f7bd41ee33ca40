"""What an op does with its tensors, in the terms that bufferization needs."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from egraph_ir.ir.flow import BRANCHES, JUMPS
from egraph_ir.ir.info import Access, Effects
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.parts import body_reads, covers, structured
from egraph_ir.ir.table import destinations, info
from egraph_ir.ir.types import (
    Float,
    Int,
    MemRef,
    OtherType,
    Tensor,
    Type,
    Unranked,
    element_of,
    is_tensor,
    shape_of,
)

LOOPS = ("scf.for", "affine.for", "scf.forall", "scf.while")
YIELDS = ("scf.yield", "affine.yield", "scf.condition")
INSERTS = ("tensor.insert_slice", "tensor.parallel_insert_slice")
# These hand a tensor on whatever its encoding.
_PASS_THROUGH = frozenset((*LOOPS, *BRANCHES, *JUMPS, *YIELDS, "func.call", "func.return"))
_ON_ANY_DENSE = frozenset((*INSERTS, "tensor.extract_slice", "tensor.empty", "tensor.extract"))
_SCALARS = (Int, Float)
_STORABLE = re.compile(r"complex<|[su]?i\d|vector<")
_QUESTIONS: list[Any] = []
Answer = TypeVar("Answer")


def cached(question: Callable[..., Answer]) -> Callable[..., Answer]:
    """For a question about an op, which every step asks again. The answer is kept until `forget`."""
    _QUESTIONS.append(remembering := functools.cache(question))
    return remembering


@functools.cache
def is_dense(of: Type) -> bool:
    """Whether `of` is a tensor that a memref can hold."""
    if type(of) is Tensor:
        if of.encoding:
            return False
    elif type(of) is not Unranked or of.kind != "tensor":
        return False
    return not isinstance(of.element, OtherType) or bool(_STORABLE.match(of.element.text))


def is_opaque(of: Type) -> bool:
    return is_tensor(of) and not is_dense(of)


def dense(values: Sequence[Value]) -> list[tuple[int, Value]]:
    return [(index, value) for index, value in enumerate(values) if is_dense(value.type)]


def walk_planned(op: Op) -> list[Op]:
    """Like `walk`, but not into scalar bodies, which hold no tensor, call or effect."""
    if not op.regions or has_scalar_body(op):
        return [op]
    found = [op]
    for inner in (inner for region in op.regions for block in region for inner in block.ops):
        found += walk_planned(inner) if inner.regions else (inner,)
    return found


def is_undefined(value: Value) -> bool:
    return value.op is not None and value.op.name == "tensor.empty" and value.op.foreign is None


def to_buffer_behind(memref: Value) -> Op | None:
    """The `to_buffer` of a ranked tensor that gives this memref, perhaps through casts."""
    while (op := memref.op) and op.name == "memref.cast" and op.foreign is None:
        memref = op.operands[0] if isinstance(memref.type, MemRef) else Value(memref.type)
    is_outer = op and op.name == "bufferization.to_buffer" and isinstance(memref.type, MemRef)
    return op if op and is_outer and not is_bridged(op) else None


@cached
def is_bridged(op: Op) -> bool:
    """Whether the op has to keep working on tensors."""
    types = [value.type for value in op.operands + op.results if type(value.type) not in _SCALARS]
    if all(map(is_dense, types)) and op.foreign is None and (op.maps is not None or op.name in _ON_ANY_DENSE):
        return False
    types = list(filter(is_tensor, types))
    if not types or op.foreign is not None:
        return bool(types)
    if op.name in _PASS_THROUGH:
        return False
    if op.name in ("scf.parallel", "scf.reduce", "scf.reduce.return") or not all(map(is_dense, types)):
        return True
    if op.name == "tensor.bitcast" and any(isinstance(element_of(of), OtherType) for of in types):
        return True
    is_computed = info(op).elementwise or op.name in ("tensor.bitcast", "ub.poison")
    return is_computed and not is_choice(op) and any(isinstance(of, Unranked) for of in types)


def is_choice(op: Op) -> bool:
    """Whether the op selects one of two whole tensors."""
    return op.name == "arith.select" and not is_tensor(op.operands[0].type) and is_dense(op.result.type)


@cached
def is_view(op: Op) -> bool:
    return info(op).access[:1] == (Access.VIEW,) and not is_bridged(op)


@cached
def has_scalar_body(op: Op) -> bool:
    """Whether `op` is structured and its body only does arithmetic, which needs no planning."""
    return op.maps is not None and all(
        (info(inner).elementwise or inner.name in ("linalg.index", "arith.constant"))
        and isinstance(inner.result.type, _SCALARS)
        for inner in op.body.ops[:-1]
    )


def is_terminator(op: Op) -> bool:
    return info(op).effects is Effects.TERMINATOR


class IterArg(NamedTuple):
    """One value that a loop carries."""

    position: int  # among the carried values
    operand: int
    init: Value
    arg: Value


def carried(loop: Op) -> list[IterArg]:
    count = len(loop.operands if loop.name == "scf.while" else loop.results)
    operands, args = len(loop.operands) - count, len(loop.body.args) - count
    pairs = zip(loop.operands[operands:], loop.body.args[args:])
    return [IterArg(at, operands + at, *pair) for at, pair in enumerate(pairs)]


def yielded(block: Block) -> list[Value]:
    """The values that a block hands to the op around it."""
    last = block.terminator
    return last.operands[1:] if last.name == "scf.condition" else last.operands


def exits(op: Op) -> list[Block]:
    """The blocks that give a branching op its results."""
    return [block for region in op.regions for block in region if block.terminator.name in YIELDS]


@cached
def reads(op: Op, index: int) -> bool:
    """Whether the elements of an operand matter to the op."""
    if op.foreign is not None:
        return True
    if op.maps is not None:
        if index < len(op.operands) - len(op.results):
            return True
        return body_reads(op, index) or not covers(op.maps[index], shape_of(op.operands[index].type))
    if op.name == "vector.transfer_write" and index == 1:
        return not _writes_everything(op)
    return info(op).access[index : index + 1] not in ((Access.SHAPE,), (Access.OVERWRITE,))


def _writes_everything(write: Op) -> bool:
    shape = shape_of(write.operands[1].type)
    is_masked = len(write.operands) > 2 + len(shape)
    in_bounds = all(flag.bits for flag in write.attrs["in_bounds"].items)
    fits = shape == shape_of(write.operands[0].type) and write.attrs["permutation_map"].is_identity
    return fits and in_bounds and not is_masked


@cached
def updates(op: Op, index: int) -> bool:
    """Whether the op names an operand as a place to write."""
    if op.foreign is not None:
        return False
    if op.name in LOOPS:
        return True
    if op.name == "bufferization.to_buffer":
        return "read_only" not in op.attrs
    return index in destinations(op) or (op.name in INSERTS and index == 1)


def only_moves(op: Op) -> bool:
    """Whether a structured op stores its one input unchanged: a fill, copy, broadcast or transpose."""
    if op.maps is None or len(op.operands) != 2 or len(op.results) != 1 or reads(op, 1):
        return False
    body = structured(op).body
    return len(body.ops) == 1 and body.terminator.operands == body.args[:1]


def blocks_of(op: Op) -> Iterator[Block]:
    """Every block below `op`, but for scalar bodies."""
    waiting = [op]
    while waiting:
        for region in waiting.pop().regions:
            for block in region:
                yield block
                waiting += (inner for inner in block.ops if inner.regions and not has_scalar_body(inner))


def forget() -> None:
    """Drop the cached answers, when ops have changed or the work is done."""
    for question in _QUESTIONS:
        question.cache_clear()
