"""The functions that trusted rules bring into a program with their calls."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.errors import Error
from egraph_ir.ir.bindings import place
from egraph_ir.ir.nodes import Block, Module, Op, callees, walk
from egraph_ir.ir.reader import read_beside
from egraph_ir.ir.types import Signature
from egraph_ir.ir.writer import write
from egraph_ir.rulebook.sides import function_of, reached


def with_callees(module: Module, afters: Sequence[Module]) -> Module:
    """Each function that is called and missing is copied from the first of the rules' sides that has it."""

    def completed(scope: Op) -> Op:
        if scope.name != "builtin.module" or not scope.regions:
            return scope
        ops = list(map(completed, scope.body.ops))
        functions = {op.attrs["sym_name"]: op for op in ops if op.name == "func.func" and op.foreign is None}
        called = [name for function in functions.values() for name in callees(function)]
        own = set(functions)
        for after in afters:
            wanted = reached(after.op.body.ops[1:], called)
            for name in sorted(wanted.keys() & own):
                _require_one_type(functions[name], module, wanted[name], after)
            if wanted.keys() - functions.keys():
                copies = read_beside(module, write(after, debuginfo=True)).body.ops
                for name, copy in reached(copies[1:], wanted).items():
                    copy.attrs["sym_visibility"] = "private"
                    ops += [copy] * (functions.setdefault(name, copy) is copy)
        return scope.like([], [], [[Block([], ops)]])

    return module.with_op(completed(module.op)) if afters else module


def _require_one_type(own: Op, module: Module, brought: Op, after: Module) -> None:
    if (ours := own.attrs["function_type"]) != (theirs := brought.attrs["function_type"]):
        name, there = own.attrs["sym_name"], place(own.loc, module.name)
        raise Error(
            f"@{name} has the type {theirs} here, but {ours} at {there}", place(brought.loc, after.name)
        )


def would_recurse(module: Module, afters: Sequence[Module], old: Op, new: Op) -> bool:
    """Whether a function has gained a call that leads back to it, as an approximation's own body may."""
    gained = set(callees(new)) - set(callees(old))
    brought = [op for after in afters for op in after.op.body.ops if op is not function_of(after)]
    return bool(gained) and old.attrs["sym_name"] in reached([*brought, *module.functions()], gained)


def with_declarations(module: Module) -> Module:
    """The module, with a declaration at its end for each missing callee. That is enough to print it."""
    calls = {op.attrs["callee"].name: op for op in walk(module.op) if "callee" in op.attrs}
    ops, names = list(module.op.body.ops), {op.attrs["sym_name"] for op in module.functions()}
    for name, call in calls.items():
        if name not in names:
            types = (tuple(x.type for x in values) for values in (call.operands, call.results))
            attrs = {"sym_name": name, "function_type": Signature(*types), "sym_visibility": "private"}
            ops.append(Op("func.func", attrs=attrs, regions=[[]]))
    return module.with_op(module.op.like([], [], [[Block([], ops)]]))
