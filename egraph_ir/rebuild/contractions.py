"""Contractions and convolutions, in the form in which other compilers know them.

That is a named op if one fits, and else a `linalg.generic` whose maps only pick loops or slide windows.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from egraph_ir.ir import parts
from egraph_ir.ir.affine import AffineMap, Apply, Expr, Var, combine, substitute
from egraph_ir.ir.attributes import Array, Dense
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.contractions import Indexing, composed, loops_of
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.parts import Mixed, reduction_dims, static_shape
from egraph_ir.ir.sums import as_sum
from egraph_ir.ir.types import I64, Float, Int, Tensor, Type, element_of, shape_of
from egraph_ir.rebuild.emitter import Emitter
from egraph_ir.terms.graph import EClass, Sized
from egraph_ir.terms.spelling import spell_op

# An op's name, its loops with the summed ones last, and the indices of its operands and result.
# An index of two letters is a window.
_NAMES = (
    ("linalg.dot", "k", "k", "k", ""),
    ("linalg.matvec", "mk", "m k", "k", "m"),
    ("linalg.vecmat", "nk", "k", "k n", "n"),
    ("linalg.matmul", "mnk", "m k", "k n", "m n"),
    ("linalg.batch_matvec", "bmk", "b m k", "b k", "b m"),
    ("linalg.batch_vecmat", "bnk", "b k", "b k n", "b n"),
    ("linalg.batch_matmul", "bmnk", "b m k", "b k n", "b m n"),
    ("linalg.batch_matmul", "bmnk", "b m k", "k n", "b m n"),
    ("linalg.batch_matmul", "bmnk", "m k", "b k n", "b m n"),
    ("linalg.conv_1d_ncw_fcw", "bfwcq", "b c wq", "f c q", "b f w"),
    ("linalg.conv_1d_nwc_wcf", "bwfqc", "b wq c", "q c f", "b w f"),
    ("linalg.conv_2d_nchw_fchw", "bfhwcpq", "b c hp wq", "f c p q", "b f h w"),
    ("linalg.conv_2d_nhwc_hwcf", "bhwfpqc", "b hp wq c", "p q c f", "b h w f"),
    ("linalg.conv_2d_nhwc_fhwc", "bhwfpqc", "b hp wq c", "f p q c", "b h w f"),
    ("linalg.depthwise_conv_2d_nchw_chw", "bhwcpq", "b c hp wq", "c p q", "b c h w"),
    ("linalg.depthwise_conv_2d_nhwc_hwc", "bhwcpq", "b hp wq c", "p q c", "b h w c"),
)


class _Operand(NamedTuple):
    """A tensor, and the indices that each of its dimensions is split into. A unit dimension may have none."""

    value: Value
    groups: list[tuple[Expr, ...]]

    @property
    def indices(self) -> tuple[Expr, ...]:
        return tuple(index for group in self.groups for index in group)

    def batched(self, loop: int) -> _Operand:
        return _Operand(self.value, [(Var(loop), *self.groups[0]), *self.groups[1:]])


class _Named(NamedTuple):
    name: str
    operands: list[_Operand]
    maps: tuple[AffineMap, ...]
    attrs: dict[str, Any]


def contraction(e: Emitter, of: Sized, how: Indexing, left: EClass, right: EClass) -> Value:
    """A Contract, from a fill of zeros."""
    element, count = element_of(of.type), len(how.sizes)
    ins, maps = [e.of(left), e.of(right)], list(how.maps)
    if unbounded := [loop for loop in how.summed if how.source(loop) is None]:
        ins.append(e.value("tensor.empty", [], Tensor(tuple(how.sizes[loop] for loop in unbounded), element)))
        maps.append(AffineMap.picking(count, unbounded))
    maps.append(AffineMap.picking(count, range(how.rank)))
    zeros = e.fill(e.constant(element, [0]), e.empty(of), how.rank).result
    return recognizable(e, e.generic(ins, [zeros], maps, _product(e, element, len(maps)), how.summed))


def _product(e: Emitter, element: Type, count: int = 3) -> Block:
    body = Block([Value(element, loc=e.loc) for _ in range(count)])
    kind = "f" if isinstance(element, Float) else "i"
    inner = Builder(body.ops, e.loc)
    term = inner.value(f"arith.mul{kind}", body.args[:2], element)
    inner.op("linalg.yield", [inner.value(f"arith.add{kind}", [body.args[-1], term], element)])
    return body


def recognizable(e: Emitter, op: Op, written: Sequence[Op] = ()) -> Value:
    """The result of the generic that was built last. If it is a contraction, a plainer op replaces it.

    Its operands are sliced and reshaped, which moves no element, and each sum keeps its order.
    `written` are the input's ops for the same value.
    """
    if not _is_contraction(op):
        return op.result
    assert op.maps is not None
    operands = [_Operand(x, [(index,) for index in one.results]) for x, one in zip(op.operands, op.maps)]
    sizes, summed = _loop_sizes(operands, op.maps[0].dims), list(reduction_dims(op))
    # A named op sums in its innermost loops. Any other order was the cost's choice.
    may_name = _is_plain_product(op) and summed[0] == len(sizes) - len(summed)
    named = _named(operands, summed) if may_name else None
    if not named and not e.sites.is_final:
        operands, sizes, summed = _split(e, operands, sizes, summed)
        if may_name:
            named = _named(operands, summed) or _named_with_batch(operands, summed, sizes)
    e.ops.remove(op)
    operands = named.operands if named else operands
    *ins, out = (_reshaped(e, operand, [*sizes, 1]) for operand in operands)
    if named:
        body = _product(e, element_of(out.type))
        made = e.structured(named.name, ins, [out], named.maps, body, **named.attrs)
    else:
        maps = [AffineMap(len(sizes), operand.indices) for operand in operands]
        made = e.generic(ins, [out], maps, op.body, summed)
    if set(made.operands) != set(op.operands):
        e.has_new_views |= all(list(own.maps or ()) != list(made.maps or ()) for own in written)
    if made.result.type == op.result.type:
        return made.result
    return e.regrouped("tensor.collapse_shape", made.result, _numbered(operands[-1].groups), op.result.type)


def _is_contraction(op: Op) -> bool:
    """Whether it adds a product of two operands to a result that plain loops index."""
    total = op.body.terminator.operands[0].op
    if len(op.operands) != 3 or not op.maps or None in op.maps[-1].positions or not reduction_dims(op):
        return False
    if not all(isinstance(x.type, Tensor) and not x.type.encoding for x in op.operands):
        return False
    return (
        total is not None
        and total.name in ("arith.addf", "arith.addi")
        and op.body.args[-1] in total.operands
        and any(x.op and x.op.name in ("arith.mulf", "arith.muli") for x in total.operands)
        and all(inner.name != "linalg.index" for inner in op.body.ops)
    )


def _is_plain_product(op: Op) -> bool:
    """Whether a contraction has the body of a named op: no casts and no flags. That of i1 has other ops."""
    (left, right, out), ops = op.body.args, op.body.ops[:-1]
    return (
        len(ops) == 2
        and (isinstance(out.type, Float) or (isinstance(out.type, Int) and out.type.width > 1))
        and set(ops[0].operands) == {left, right}
        and set(ops[1].operands) == {ops[0].result, out}
        and op.body.terminator.operands[0] is ops[1].result
        and not any(spell_op(inner)[1] for inner in ops)
    )


def _loop_sizes(operands: Sequence[_Operand], count: int) -> list[int | None]:
    pairs = (pair for one in operands for pair in zip(one.indices, shape_of(one.value.type)))
    known = {index: size for index, size in pairs if size is not None}
    return [known.get(Var(loop)) for loop in range(count)]


def _split(
    e: Emitter, operands: list[_Operand], sizes: list[int | None], summed: list[int]
) -> tuple[list[_Operand], list[int | None], list[int]]:
    """Take reshapes and slices out of the maps. A loop that is divided becomes two, as for grouped heads."""
    divisors = {
        index.left.position: index.right
        for one in operands
        for index in one.indices
        if isinstance(index, Apply) and index.operator in ("floordiv", "mod")
        if isinstance(index.left, Var) and isinstance(index.right, int)
    }
    factors: list[tuple[int | None, ...]] = []
    for loop, size in enumerate(sizes):
        by = divisors.get(loop, 0)
        factors.append((size // by, by) if size and 1 < by < size and size % by == 0 else (size,))
    loops, new = _numbered(factors), [size for part in factors for size in part]
    values = [
        combine("+", combine("*", Var(own[0]), divisors[loop]), Var(own[1])) if own[1:] else Var(own[0])
        for loop, own in enumerate(loops)
    ]

    split = []
    for operand in operands:
        shape, groups = shape_of(operand.value.type), list[tuple[Expr, ...]]()
        ranges: dict[int, tuple[int, int, int]] = {}
        for dim, (index, length) in enumerate(zip(operand.indices, shape)):
            if isinstance(index, Var):
                groups.append(tuple(map(Var, loops[index.position])))
            elif length and (found := _counted(substitute(index, values), new)) and found[1][-1] < length:
                groups.append(found[0])
                if len(taken := found[1]) < length:
                    ranges[dim] = taken.start, len(taken), taken.step
            else:
                groups.append((substitute(index, values),))
        split.append(_Operand(e.cut(operand.value, ranges) if ranges else operand.value, groups))
    return split, new, [part for loop in summed for part in loops[loop]]


def _counted(index: Expr, sizes: Sequence[int | None]) -> tuple[tuple[Expr, ...], range] | None:
    """The loops that are the digits of an index, and its values, if it counts through them evenly."""
    terms = as_sum(index, [None if size == 1 else size for size in sizes])  # a unit loop is kept
    offset = terms.pop(1, 0)
    digits = sorted(terms, key=terms.__getitem__)
    step = stride = min(terms.values(), default=1)
    for digit in digits:
        if not isinstance(digit, Var) or terms[digit] != step or not (size := sizes[digit.position]):
            return None
        step *= size
    return (tuple(reversed(digits)), range(offset, offset + step, stride)) if offset >= 0 < stride else None


def _numbered(groups: Sequence[Sequence[object]]) -> list[list[int]]:
    return parts.split(itertools.count(), map(len, groups))


def _reshaped(e: Emitter, operand: _Operand, sizes: Sequence[int | None]) -> Value:
    """The tensor with one dimension for each of its indices."""
    value, element = operand.value, element_of(operand.value.type)
    kept = [dim for dim, group in enumerate(operand.groups) if group]
    shape, groups = tuple(shape_of(value.type)[dim] for dim in kept), [operand.groups[dim] for dim in kept]
    if len(kept) < len(operand.groups):
        ends = [0, *kept[1:], len(operand.groups)] if kept else []
        joined = [range(start, end) for start, end in itertools.pairwise(ends)]
        value = e.regrouped("tensor.collapse_shape", value, joined, Tensor(shape, element))
    if all(len(group) == 1 for group in groups):
        return value
    wide: list[Mixed] = []
    for dim, (group, size) in enumerate(zip(groups, shape)):
        outer = [sizes[loop] or 1 for loop in loops_of(group[:-1])]  # only the last can be dynamic
        wide += [*outer, e.size(value, dim) if size is None else size // math.prod(outer)]
    of = Tensor(static_shape(wide), element)
    return e.regrouped("tensor.expand_shape", value, _numbered(groups), of, wide)


def _named(operands: list[_Operand], summed: list[int]) -> _Named | None:
    left, right, out = operands
    orders = ([left, right, out], [right, left, out])
    found = (_fitted(form, order, summed) for form in _NAMES for order in orders)
    return next(filter(None, found), None)


def _named_with_batch(operands: list[_Operand], summed: list[int], sizes: list[int | None]) -> _Named | None:
    """Laws and folds drop a batch of one, which every named convolution has."""
    left, right, out = operands
    if not all(one.groups for one in operands):
        return None
    first = loops_of(out.indices)[0]
    loop, out = (first, out) if sizes[first] == 1 else (len(sizes), out.batched(len(sizes)))
    orders = [[a.batched(loop), b, out] for a, b in ((left, right), (right, left))]
    found = (_fitted(form, order, summed) for form in _NAMES if "conv" in form[0] for order in orders)
    return next(filter(None, found), None)


def _fitted(form: Sequence[str], operands: list[_Operand], summed: list[int]) -> _Named | None:
    """The named op, if it reads the operands as the loops do. The result and the sums tell its loops."""
    name, letters, *spelled = form
    wanted, given = [one.split() for one in spelled], [one.indices for one in operands]
    order = loops_of(given[-1]) + summed
    if list(map(len, wanted)) != list(map(len, given)) or len(order) != len(letters):
        return None
    if set(order) != set(loops_of(*given)):
        return None
    own = dict(zip(order, (Var(letters.index(one)) for one in [*wanted[-1], *letters[len(wanted[-1]) :]])))
    values, free = [own.get(loop, 0) for loop in range(max(order) + 1)], (None,) * len(letters)
    maps, steps = [], []
    for indices, expected in zip(given, wanted):
        results = list(composed(indices, values, free))
        loops = [[Var(letters.index(x)) for x in one] for one in expected]
        maps.append(AffineMap(len(letters), tuple(results)))
        may_transpose = name.endswith("matmul") and len(expected) == len(wanted[-1])  # but not broadcast too
        if may_transpose and [[result] for result in results[-2:]] == loops[:-3:-1]:
            results[-2:] = results[:-3:-1]
        for result, used in zip(results, loops):
            terms = as_sum(result, free)
            if terms.keys() != set(used) or min(terms.values()) < 1 or (len(used) == 1 and result != used[0]):
                return None
            steps += [[terms[loop] for loop in used]] * (len(used) - 1)
    attrs: dict[str, Any] = {"indexing_maps": Array(tuple(maps))} if name.endswith("matmul") else {}
    for key, each in zip(("strides", "dilations"), zip(*steps)):
        attrs[key] = Dense(each if len(set(each)) > 1 else each[:1], Tensor((len(each),), I64))
    return _Named(name, operands, tuple(maps), attrs)
