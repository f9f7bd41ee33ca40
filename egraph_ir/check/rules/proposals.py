"""For each constructor: random arguments that give it a wanted type.

A proposal calls `take(position, default)` for each argument, and goes on with what the pattern made of it.
"""

from __future__ import annotations

import functools
import itertools
import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from egraph_ir.check.rules.draws import draw_bits
from egraph_ir.check.smt.signatures import ELEMENTS, allowed_flags, arities, fits
from egraph_ir.ir import affine
from egraph_ir.ir.info import Access, Arg, OpInfo
from egraph_ir.ir.table import TERMS
from egraph_ir.ir.types import I1, I64, Float, Type, Vector, element_of
from egraph_ir.terms.schema import heads
from egraph_ir.terms.spelling import Loops, read_groups, spell_numbers

Tree = Any  # (constructor, *arguments), or a Hole
Take = Callable[[int, Any], Any]

_INDEX = ("Scalar", "index")
_VECTORS = {str(vector): vector for vector in (Vector((4,), of) for of in ELEMENTS.values())}


class Unbuildable(Exception):
    """These random choices lead to no term."""


@dataclass(eq=False)
class Hole:
    """A leaf. If it is a size or an offset, `hint` is a value that suits the terms around it."""

    type: Tree
    hint: int | None = None


def index(value: int) -> Tree:
    return ("Const", _INDEX, value)


def _chain(items: Iterable[Tree]) -> Tree:
    return _linked([("Cons", item) for item in items], "Nil")


def _linked(links: Sequence[Tree], end: str) -> Tree:
    return (*links[0], _linked(links[1:], end)) if links else (end,)


def _links(chain: Tree) -> list[Tree]:
    return [chain[:-1], *_links(chain[-1])] if len(chain) > 1 else []


def _items(chain: Tree) -> list[Tree]:
    return [link[1] for link in _links(chain)]


def sizes(of: Tree) -> list[Tree]:
    return _items(of[2]) if of[0] == "Tensor" else []


def element_name(of: Tree) -> str:
    return str(of[1])


def named_type(of: Tree) -> Type:
    if (found := ELEMENTS.get(of[1]) or (_VECTORS.get(of[1]) if of[0] == "Scalar" else None)) is None:
        raise Unbuildable
    return found


def lane(of: Tree) -> Any:
    return element_of(named_type(of))


def with_element(of: Tree, name: str) -> Tree:
    return (of[0], name, *of[2:])


def type_of(value: Tree) -> Tree:
    if isinstance(value, Hole):
        return value.type
    return _INDEX if value[0] == "Dim" else value[1 + heads()[value[0]].args.index("Type")]


def _tensor(like: Tree, shape: Iterable[Tree]) -> Tree:
    return ("Tensor", str(lane(like)), _chain(shape), "")


def _operand(like: Tree, shape: Iterable[Tree]) -> Hole:
    return Hole(_tensor(like, shape))


def _meant(value: Tree) -> int:
    """The number that an index term probably stands for."""
    if isinstance(value, Hole):
        return 1 if value.hint is None else value.hint
    return int(value[2]) if value[0] == "Const" else 1


def _number(rng: random.Random, value: int) -> Tree:
    return Hole(_INDEX, value) if rng.random() < 0.25 else index(value)


def any_type(rng: random.Random, element: str, shaped: bool, *, vectors: bool = True) -> Tree:
    if not shaped:
        return ("Scalar", element)
    if vectors and rng.random() < 0.15:
        return ("Scalar", f"vector<4x{element}>")
    rank = rng.choice((1, 2, 2, 3))
    return _tensor(("Scalar", element), (_number(rng, rng.randint(1, 4)) for _ in range(rank)))


def any_bits(rng: random.Random, of: Tree) -> int:
    return I64.wrap(draw_bits(lane(of), rng))


def _ranked(rng: random.Random, of: Tree, take: Take) -> tuple[Tree, list[Tree]]:
    of = take(0, of if of[0] == "Tensor" else any_type(rng, str(lane(of)), True, vectors=False))
    return of, sizes(of)


def _scalar(of: Tree) -> Hole:
    return Hole(("Scalar", str(lane(of))))


@functools.cache
def _signatures(name: str, arity: int, result: Type) -> list[tuple[Type, ...]]:
    firsts = (result, I1)  # all that the first operand can be, if it is not as the last
    likely = ((first, *[last] * (arity - 1)) for last in ELEMENTS.values() for first in (last, *firsts))
    return [operands for operands in dict.fromkeys(likely) if fits(name, operands, result)]


@functools.cache
def _names(arity: int, result: Type) -> list[str]:
    return [name for name, count in arities().items() if count == arity and _signatures(name, arity, result)]


def _elementwise(arity: int, rng: random.Random, of: Tree, take: Take) -> None:
    name = take(0, rng.choice(_names(arity, lane(of))))
    some_flags = rng.getrandbits(10) & rng.choice((0, -1))
    take(1, allowed_flags(name) & (-1 if rng.random() < 0.2 else some_flags))
    results = [result for result in ELEMENTS.values() if _signatures(name, arity, result)]
    if results and lane(of) not in results:
        of = _with_lane(of, rng.choice(results))
    of = take(2, of)
    if not (choices := _signatures(name, arity, lane(of))):
        raise Unbuildable
    operands = rng.choice(choices)
    for position, element in enumerate(operands, 3):
        take(position, Hole(_with_lane(of, element)))


def _with_lane(of: Tree, element: Type) -> Tree:
    return with_element(of, f"vector<4x{element}>" if of[1] in _VECTORS else str(element))


def _const(rng: random.Random, of: Tree, take: Take) -> None:
    take(1, any_bits(rng, take(0, of)))


def _data(rng: random.Random, of: Tree, take: Take) -> None:
    of = take(0, of)
    take(1, spell_numbers(any_bits(rng, of) for _ in range(math.prod(map(_meant, sizes(of))))))


def _choose(rng: random.Random, of: Tree, take: Take) -> None:
    of, _ = _ranked(rng, of, take)
    for position, operand in enumerate((("Scalar", "i1"), of, of), 1):
        take(position, Hole(operand))


def _dim(rng: random.Random, of: Tree, take: Take) -> None:
    shape = sizes(type_of(take(0, Hole(any_type(rng, "f32", True, vectors=False)))))
    take(1, index(rng.randrange(len(shape) or 1)))


def _indices(rng: random.Random, shape: Sequence[Tree]) -> Tree:
    return _chain(_number(rng, rng.randrange(max(_meant(size), 1))) for size in shape)


def _extract(rng: random.Random, of: Tree, take: Take) -> None:
    source = take(1, Hole(any_type(rng, str(lane(take(0, _scalar(of).type))), True, vectors=False)))
    take(2, _indices(rng, sizes(type_of(source))))


def _by_definition(row: OpInfo, rng: random.Random, of: Tree, take: Take) -> None:
    """For an op whose arguments follow from the type of its result alone."""
    of, shape = _ranked(rng, of, take)
    for position, kind in enumerate(row.takes, 1):
        if kind is Arg.SCALARS:
            take(position, _chain(_scalar(of) for _ in range(math.prod(map(_meant, shape)))))
        elif kind is Arg.INDICES:
            take(position, _indices(rng, shape))
        elif kind is not Arg.SIZES:
            take(position, Hole(of) if isinstance(kind, Access) else _scalar(of))


def _cast(rng: random.Random, of: Tree, take: Take) -> None:
    of, shape = _ranked(rng, of, take)
    spellings = ((size, index(_meant(size)), Hole(_INDEX, _meant(size))) for size in shape)
    take(1, _operand(of, map(rng.choice, spellings)))


def _extract_slice(rng: random.Random, of: Tree, take: Take) -> None:
    of, shape = _ranked(rng, of, take)
    entries: list[Tree] = [
        ("Keep", _number(rng, rng.randint(0, 2)), size, index(rng.choice((1, 1, 2)))) for size in shape
    ]
    if rng.random() < 0.2:
        entries.insert(rng.randint(0, len(entries)), ("Drop", index(rng.randint(0, 2))))
    spans = [[*map(_meant, entry[1:]), 1, 1][:3] for entry in _links(take(2, _linked(entries, "End")))]
    lasts = (at + (size - 1) * step for at, size, step in spans)
    take(1, _operand(of, (_number(rng, last + rng.randint(1, 2)) for last in lasts)))


def _insert_slice(rng: random.Random, of: Tree, take: Take) -> None:
    of, shape = _ranked(rng, of, take)
    entries: list[Tree] = []
    for size in map(_meant, shape):
        offset, stride = rng.randrange(max(size, 1)), rng.choice((1, 1, 2))
        count = rng.randint(1, max(1, (size - offset + stride - 1) // stride))
        kept = ("Keep", _number(rng, offset), _number(rng, count), index(stride))
        entries.append(("Drop", index(offset)) if rng.random() < 0.15 else kept)
    part = _links(take(3, _linked(entries, "End")))
    take(1, _operand(of, (entry[2] for entry in part if entry[0] == "Keep")))
    take(2, Hole(of))


def _expand(rng: random.Random, of: Tree, take: Take) -> None:
    of, shape = _ranked(rng, of, take)
    first = rng.randint(1, len(shape) or 1)
    groups = read_groups(take(1, spell_numbers(filter(None, (first, max(len(shape) - first, 0))))))
    merged = (math.prod(map(_meant, shape[group[0] : group[-1] + 1])) for group in groups)
    take(2, _operand(of, (_number(rng, size) for size in merged)))


def _factors(rng: random.Random, size: int, count: int) -> list[Tree]:
    if count <= 1:
        return [index(size)]
    first = rng.choice([n for n in range(1, size + 1) if size % n == 0] or [0])
    return [index(first), *_factors(rng, size // (first or 1), count - 1)]


def _collapse(rng: random.Random, of: Tree, take: Take) -> None:
    of, shape = _ranked(rng, of, take)
    groups = read_groups(take(1, spell_numbers(rng.randint(1, 2) for _ in shape)))
    split = (_factors(rng, _meant(size), len(group)) for size, group in zip(shape, groups))
    take(2, _operand(of, itertools.chain(*split)))


def _reshape(rng: random.Random, of: Tree, take: Take) -> None:
    of, shape = _ranked(rng, of, take)
    take(1, _operand(of, _factors(rng, math.prod(map(_meant, shape)), rng.randint(1, 2))))
    take(2, ("FromElements", _tensor(_INDEX, [index(len(shape))]), _chain(shape)))


def _pad(rng: random.Random, of: Tree, take: Take) -> None:
    of, shape = _ranked(rng, of, take)
    low, high = (
        _items(take(n, _chain(_number(rng, rng.randint(0, max(_meant(size), 0) // 2)) for size in shape)))
        for n in (2, 3)
    )
    inner = (_meant(size) - _meant(before) - _meant(after) for size, before, after in zip(shape, low, high))
    take(1, _operand(of, (_number(rng, size) for size in inner)))
    take(4, _scalar(of))


def _concat(rng: random.Random, of: Tree, take: Take) -> None:
    of, shape = _ranked(rng, of, take)
    axis = take(1, rng.randrange(len(shape) or 1))
    if not 0 <= axis < len(shape) or (total := _meant(shape[axis])) < 0:
        raise Unbuildable
    cuts = itertools.pairwise([0, *sorted(rng.randint(0, total) for _ in range(rng.randint(0, 2))), total])
    take(2, _chain(_operand(of, [*shape[:axis], index(b - a), *shape[axis + 1 :]]) for a, b in cuts))


def _view(rng: random.Random, of: Tree, take: Take) -> None:
    of, shape = _ranked(rng, of, take)
    picked = rng.sample(range(len(shape)), max(len(shape) - (rng.random() < 0.3), 0))
    through = take(1, affine.AffineMap.picking(len(shape), picked))
    if through.dims != len(shape):
        raise Unbuildable
    last = [_meant(size) - 1 for size in shape]
    ends = [index(affine.evaluate(result, last) + 1) for result in through.results]
    take(2, _operand(of, (end if dim is None else shape[dim] for dim, end in zip(through.positions, ends))))


def _iota(rng: random.Random, of: Tree, take: Take) -> None:
    take(1, rng.randrange(len(_ranked(rng, with_element(of, "index"), take)[1]) or 1))


def _copy(rng: random.Random, of: Tree, take: Take) -> None:
    of, _ = _ranked(rng, of, take)
    take(1, Hole(of))
    take(2, Hole(of))


def _reduce(rng: random.Random, of: Tree, take: Take) -> None:
    """A sum, a product or a difference along one more loop."""
    of, shape = _ranked(rng, of, take)
    take(1, Loops((affine.AffineMap.picking(len(shape) + 1, range(len(shape))),), (len(shape),)).spelling())
    take(2, "")
    take(3, 0)
    body = _tensor(of, _items(take(4, _chain([*shape, _number(rng, rng.randint(1, 3))]))))
    take(5, _chain([Hole(of)]))
    name = "arith." + rng.choice(("add", "mul", "sub")) + ("f" if isinstance(lane(of), Float) else "i")
    take(6, _chain([("Binary", name, 0, body, ("Acc", body, 0), Hole(body))]))


PROPOSALS: dict[str, Callable[[random.Random, Tree, Take], Any]] = {
    "Const": _const,
    "Data": _data,
    "Poison": lambda rng, of, take: take(0, of),
    "Unary": functools.partial(_elementwise, 1),
    "Binary": functools.partial(_elementwise, 2),
    "Ternary": functools.partial(_elementwise, 3),
    "Choose": _choose,
    "Dim": _dim,
    **{name: functools.partial(_by_definition, TERMS[name]) for name in ("Splat", "FromElements", "Insert")},
    "Empty": _ranked,
    "Extract": _extract,
    "Cast": _cast,
    "ExtractSlice": _extract_slice,
    "InsertSlice": _insert_slice,
    "Expand": _expand,
    "Collapse": _collapse,
    "Reshape": _reshape,
    "Pad": _pad,
    "Concat": _concat,
    "View": _view,
    "Iota": _iota,
    "Copy": _copy,
    "Acc": lambda rng, of, take: (take(0, of), take(1, 0)),
    "Reduce": _reduce,
}
