"""Which functions of two modules are compared, and what else differs between the modules."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.check.calling import Caller, WrongSignature
from egraph_ir.errors import Error
from egraph_ir.explore.matching import description
from egraph_ir.ir.nodes import Block, Module, Op, callees, clone
from egraph_ir.options import RESULTS
from egraph_ir.rulebook.sides import reached


def functions_of(module: Module) -> dict[str, Op]:
    return {
        op.attrs["sym_name"]: op for op in module.op.body.ops if op.name == "func.func" and any(op.regions)
    }


def comparable(a: Module, b: Module, wanted: Sequence[str], results: str | None) -> tuple[Module, Module]:
    """The modules with just the functions to compare. A lone function's name does not matter.

    With a convention for `results`, a function of `b` may be a memref form.
    """
    a, b = (_innermost(module) for module in (a, b))
    a, b = (_with_only(module, wanted) for module in (a, b)) if wanted else (a, b)
    ours, theirs = functions_of(a), functions_of(b)
    if len(ours) == len(theirs) == 1 and {*ours, *theirs}.isdisjoint(callees(b.op)):
        (name,), (function,) = ours, theirs.values()
        theirs = {name: clone(function, {})}
        theirs[name].attrs["sym_name"] = name
        b = b.with_functions({function: theirs[name]})
    if not (shared := [name for name in ours if name in theirs]):
        raise Error(f"has no function in common with {a.name}", b.name)
    for name in shared:
        if (own := ours[name].attrs["function_type"]) != (other := theirs[name].attrs["function_type"]):
            fitting = [one for one in RESULTS if _can_call(theirs[name], ours[name], one)]
            if results not in fitting:
                flags = "--refines" if "alias" in fitting else "--refines --results out-params"
                hint = f"; for its memref form, use {flags}" if fitting else ""
                raise Error(f"@{name} has the type {other}, but {own} in {a.name}{hint}", b.name)
    return a, b


def _can_call(function: Op, original: Op, results: str) -> bool:
    try:
        Caller((), function, original, results)
    except WrongSignature:
        return False
    return True


def _innermost(module: Module) -> Module:
    while len(ops := module.op.body.ops) == 1 and ops[0].name == "builtin.module" and ops[0].regions:
        module = module.with_op(ops[0])
    return module


def _with_only(module: Module, wanted: Sequence[str]) -> Module:
    """The module without the functions that the wanted ones never call."""
    defined = functions_of(module)
    if missing := [name for name in wanted if name not in defined]:
        raise Error(f"there is no function '{missing[0]}' with a body", module.name)
    dropped = set(defined.values()) - set(reached(defined.values(), wanted).values())
    ops = [op for op in module.op.body.ops if op not in dropped]
    return module.with_op(module.op.like([], [], [[Block([], ops)]]))


def outside_functions(a: Module, b: Module, *, private: bool = True) -> list[str]:
    """What differs apart from shared functions. A private function that nothing calls does not count.

    Without `private`, neither does any other private function or global.
    """
    shared, found = functions_of(a).keys() & functions_of(b).keys(), []
    for module in (a, b):
        called = set(callees(module.op))
        others = [
            op
            for op in module.op.body.ops
            if (name := op.attrs.get("sym_name")) not in shared
            and (
                op.attrs.get("sym_visibility") != "private"
                or (private and (op.name != "func.func" or name in called))
            )
        ]
        # Nothing has compared the bodies of these, so one with a body equals only itself.
        found.append([op if any(op.regions) else description(op) for op in others])
    return [] if found[0] == found[1] else ["the modules differ outside the functions that both define"]
