"""A rule whose types are open, at each type that it meets. It fires only where it passes its check."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from egraph_ir.check.smt import TURN
from egraph_ir.errors import Error
from egraph_ir.ir.pure import read_types
from egraph_ir.ir.types import F32, F64, I1, INDEX, Float, Int, Tensor, Type, element_of, shape_of
from egraph_ir.ir.writer import write
from egraph_ir.rulebook.checking import Check, check
from egraph_ir.rulebook.retyping import Retyping, Unfit, has_one_shape
from egraph_ir.rulebook.sides import Sides
from egraph_ir.rulebook.writing import Writer
from egraph_ir.terms.lift_scalars import is_plain
from egraph_ir.terms.requests import answers
from egraph_ir.terms.spelling import unescaped

Pairs = Sequence[tuple[Type, Type]]  # each a type as it is written, and as it is met

_COMMON: dict[type, Sequence[Type]] = {
    Int: (*map(Int, (8, 16, 32, 64)), INDEX),
    Float: (Float("f16", 16), Float("bf16", 16), F32, F64),
}
_SMALL = 8  # a larger size is checked at a small one that stands for it
WAITING: dict[str, tuple[Instances, Writer]] = {}  # by the key in a rule's text


@answers
def rule_instance(key: str, met: tuple[Any, ...]) -> tuple[Any, ...] | None:
    instances, writer = WAITING[key]
    with TURN:
        return instances.fillings(writer, met)


class Instances:
    def __init__(self, sides: Sides, name: str) -> None:
        self.sides, self.name = sides, name
        self.refused: dict[tuple[Type, ...], str] = {}  # why, by the types that the rule met
        self.pointwise: dict[str, Check] = {}
        self._checks: dict[str, Check | Error] = {}

    def check_common_types(self, writer: Writer, own: Check) -> Check:
        """`own` is the check of the rule as it is written. Each element changes in turn, then the sizes."""
        written = [of for types in writer.met.values() for of in types]
        elements = [of for of in dict.fromkeys(map(element_of, written)) if of != I1]
        changes = [
            (str(new), Retyping({old: new}))
            for old in elements
            for new in _COMMON.get(type(old), ())
            if new != old and (writer.bases is not None or INDEX not in (old, new))
        ]
        sizes = sorted({size for of in written for size in shape_of(of) if size and size > 1})
        if sizes and (writer.bases is None or writer.pattern.pure_ops()):
            changes.append(("other sizes", Retyping(sizes=dict(zip(sizes, _unused(3, sizes))))))
        self._checks["".join(map(write, self.sides))] = own
        found, names = [own], list(map(str, elements))
        for name, retyping in changes:
            with contextlib.suppress(Unfit, Error):  # the rule will not fire there
                if not (one := self._check(retyping)):
                    return dataclasses.replace(one, reason=f"at {name} {one.reason}")
                found, names = [*found, one], [*names, name]
        status = "proved" if all(one.status == "proved" for one in found) else "tested"
        reason = f"at {', '.join(dict.fromkeys(names or ['i1']))}, and checked at each type that it meets"
        return Check(own.rule, status, reason, refines=any(one.refines for one in found))

    def _check(self, retyping: Retyping) -> Check:
        sides = self.sides.mapped(retyping.side)
        if (key := "".join(map(write, sides))) not in self._checks:
            try:
                self._checks[key] = check(sides, self.name, self.pointwise, is_instance=True)
            except Error as error:
                self._checks[key] = error
        if isinstance(found := self._checks[key], Error):
            raise found
        return found

    def fillings(self, writer: Writer, met: tuple[Any, ...]) -> tuple[Any, ...] | None:
        """The answer to `rule-instance`."""
        pairs: list[tuple[Type, Type]] = []
        for written in writer.met.values():
            _, one, met = met
            if len(types := _read(one)) != len(written):
                return None
            pairs += zip(written, types)
        try:
            retyping = self._accepted(writer, pairs)
            filled: tuple[Any, ...] = ("Filled",)
            for hole in reversed(writer.holes.values()):
                filled = hole.filling, hole.value(retyping), filled
        except (Unfit, Error) as reason:
            types = tuple(dict.fromkeys(of for _, of in pairs))
            self.refused[types] = getattr(reason, "message", str(reason))
            return None
        return filled

    def _accepted(self, writer: Writer, pairs: Pairs) -> Retyping:
        """How the types change, if the rule holds with that change."""
        if not self.sides.is_generic and not all(itertools.starmap(is_instance, pairs)):
            raise Unfit("the rule is not generic")
        if writer.bases and not all(is_plain(met) for _, met in pairs):
            raise Unfit("rules do not look into unranked or encoded tensors")
        elements = {element_of(written): element_of(met) for written, met in reversed(pairs)}
        sizes = _sizes(pairs) if writer.bases is None else {}
        if writer.pattern.pure_ops():
            retyping = Retyping(elements, sizes or _sizes(pairs, is_strict=False), _one_each(pairs))
            tried = [_shrunk(retyping, pairs), retyping]
        else:
            _one_each([(element_of(written), element_of(met)) for written, met in pairs])
            retyping = Retyping(elements, sizes, _shapes(writer, pairs) if writer.bases is not None else {})
            tried = [_shrunk(Retyping(elements, sizes), pairs), Retyping(elements, _stand_ins(sizes, pairs))]
        self.sides.mapped((retyping if writer.pattern.pure_ops() else tried[-1]).side)
        if self.sides.is_generic and not self.sides.is_trusted:
            self._require(writer, tried)
            if None in sizes.values():
                self._require(writer, [Retyping(elements, {k: n or 1 for k, n in tried[0].sizes.items()})])
        return retyping

    def _require(self, writer: Writer, tried: Sequence[Retyping]) -> None:
        """The check must pass for the first of these that gives valid functions."""
        for retyping in tried:
            with contextlib.suppress(Unfit):
                found = self._check(retyping)
                break
        else:
            return
        if not found:
            raise Unfit(f"the rule is refuted there: {str(found.counterexample).splitlines()[0]}")
        if found.refines and writer.action == "union":
            raise Unfit("the sides are not equal there")


def _read(met: tuple[Any, ...]) -> tuple[Type, ...]:
    types = read_types(unescaped(met[1]))
    if met[0] != "MetTensor":
        return types
    return (Tensor(tuple(size if size >= 0 else None for size in met[2]), types[0], unescaped(met[3])),)


def is_instance(written: Type, met: Type) -> bool:
    if not isinstance(written, Tensor) or not isinstance(met, Tensor) or len(written.shape) != len(met.shape):
        return written == met
    shape = tuple(given if size is None else size for size, given in zip(written.shape, met.shape))
    return dataclasses.replace(written, shape=shape) == met


def _one_each(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    found: dict[Any, Any] = {}
    for written, met in pairs:
        if found.setdefault(written, met) != met:
            raise Unfit(f"{written} would stand for both {found[written]} and {met}")
    return found


def _shapes(writer: Writer, pairs: Pairs) -> dict[Type, Type]:
    """For a rule that treats all shapes alike. Its terms only fit together if those written alike are so."""
    for (a, first), (b, second) in itertools.combinations(pairs, 2):
        is_static = None not in (*shape_of(a), *shape_of(first), *shape_of(second))
        is_alike = has_one_shape(first, second) or (not is_static and type(first) is type(second))
        if has_one_shape(a, b) and not is_alike:
            raise Unfit(f"{a} and {b} have one shape, but {first} and {second} do not")
    changes_kind = any(isinstance(a, Tensor) != isinstance(b, Tensor) for a, b in pairs)
    if changes_kind and not writer.pattern.is_pointwise:
        raise Unfit("the rule tells tensors from scalars")
    return dict(pairs)


def _sizes(pairs: Pairs, *, is_strict: bool = True) -> dict[int, int | None]:
    """What each static size of the rule stands for. One that is known anywhere is known."""
    same_rank = [(shape_of(a), shape_of(b)) for a, b in pairs if len(shape_of(a)) == len(shape_of(b))]
    found = [(k, n) for written, met in same_rank for k, n in zip(written, met) if k and k > 1]
    known = [(k, n) for k, n in found if n is not None]
    return dict(found) | (_one_each(known) if is_strict else dict(known))


def _unused(start: int, taken: Iterable[int | None]) -> Iterator[int]:
    taken = set(taken)
    return (size for size in itertools.count(start) if size not in taken)


def _stand_ins(sizes: dict[int, int | None], pairs: Pairs) -> dict[int, int | None]:
    """The sizes, with one of its own for each that is dynamic."""
    fresh = _unused(2, (size for pair in pairs for of in pair for size in shape_of(of)))
    return {written: next(fresh) if met is None else met for written, met in sizes.items()}


def _shrunk(retyping: Retyping, pairs: Pairs) -> Retyping:
    """The same with small sizes. Those that are equal stay so, and so do those that are as written."""
    written = {size for of, _ in pairs for size in shape_of(of)}
    large = sorted({n for _, of in pairs for n in shape_of(of) if n and n > _SMALL and n not in written})
    small: dict[int, int | None] = dict(zip(large, _unused(_SMALL + 1, written)))
    sizes = {k: n and small.get(n, n) for k, n in retyping.sizes.items()}
    exact = {of: Retyping(sizes=small)(met) for of, met in retyping.exact.items()}
    taken = [*pairs, *((Tensor((n,), I1),) * 2 for n in small.values())]
    return Retyping(retyping.elements, sizes if exact else _stand_ins(sizes, taken), exact)
