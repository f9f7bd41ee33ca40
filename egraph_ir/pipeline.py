"""The stages in order: read, optimize, bufferize, verify."""

from __future__ import annotations

import contextlib
import functools
import gc
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from egraph_ir.displayed import Displayed
from egraph_ir.errors import Error, Mismatch
from egraph_ir.inlining import inline
from egraph_ir.ir import frontends
from egraph_ir.ir.bindings import place
from egraph_ir.ir.nodes import Module, Op, callees, walk
from egraph_ir.ir.reader import Source, read
from egraph_ir.ir.types import is_tensor
from egraph_ir.ir.writer import InvalidOutput, materialize, write
from egraph_ir.optimizer import Optimized, Optimizer, Stopwatch
from egraph_ir.options import Options, limit_warnings
from egraph_ir.pricing.costs import cost_for
from egraph_ir.rulebook import calling_sides, commands_for, notes
from egraph_ir.rulebook.callees import with_callees, would_recurse
from egraph_ir.targets import KERNEL, target_named
from egraph_ir.terms.chains import LARGE
from egraph_ir.terms.reuse import engine_for

if TYPE_CHECKING:
    from egraph_ir.bufferize import Bufferized


@dataclass
class Result(Displayed):
    """An optimized program, and how it was reached."""

    module: Module = field(repr=False)
    original: Module = field(repr=False)
    stop_reason: str = "saturated"
    nodes: int = 0
    cost_before: float = 0.0
    cost_after: float = 0.0
    unknown_ops: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    verified: str | None = None
    warnings: list[str] = field(default_factory=list)  # whole lines: `FILE:LINE:COL: warning: ...`

    @functools.cached_property
    def text(self) -> str:
        return write(self.module)


@contextlib.contextmanager
def without_collection() -> Iterator[None]:
    """The stages make many objects and drop few, so looking for cycles would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@without_collection()
def run(source: Source | Module, options: Options, name: str | None = None, *, tidies: bool = True) -> Result:
    """A result that is only compiled need not be tidied after bufferization."""
    timed = Stopwatch()
    with timed("read"):
        module = source if isinstance(source, Module) else read(source, name, to_linalg=options.to_linalg)
    optimized, original, optimizer = {}, module, None
    if options.saturate:
        cost = cost_for(options)
        with timed("read"):
            module = with_calls_inlined(module, options)
        with timed("saturate"):
            optimizer = Optimizer(engine_for(commands_for(options.rules, options.disable)), options, timed)
        optimized = {
            function: optimizer.optimize(function, cost) for function in chosen_functions(module, options)
        }
    result = finish(module, optimized, options, timed, original, optimizer if tidies else None)
    if optimizer and optimized:
        commands = commands_for(options.rules, options.disable)
        result.warnings += notes(options, commands, optimizer.matched, module.name)
    return result


def with_calls_inlined(module: Module, options: Options) -> Module:
    only = [name.removeprefix("@") for name in options.functions]
    return inline(module, cost_for(options), only) if options.inline else module


def chosen_functions(module: Module, options: Options) -> list[Op]:
    functions = [op for op in module.functions() if op.regions and op.regions[0]]
    names = [function.attrs["sym_name"] for function in functions]
    for name in options.functions:
        if name.removeprefix("@") not in names:
            raise Error(f"there is no function '{name}' with a body", module.name)
    wanted = {name.removeprefix("@") for name in options.functions}
    return [op for op, name in zip(functions, names) if (name in wanted if wanted else KERNEL not in op.tags)]


def finish(
    module: Module,
    optimized: dict[Op, Optimized],
    options: Options,
    timed: Stopwatch,
    original: Module | None = None,
    optimizer: Optimizer | None = None,
) -> Result:
    """The stages that follow extraction. `original` is the module before any call was inlined.

    The `optimizer` that gave `optimized` goes over the memref forms too.
    """
    unknown = Counter(op.name for op in walk(module.op) if op.foreign is not None)
    result = Result(module, original or module, unknown_ops=dict(unknown), seconds=timed.seconds)
    with timed("rebuild"):
        _take_valid(result, optimized, options)
    result.warnings += [*frontends.notes(module), *limit_warnings(module.name, result.stop_reason)]
    if options.bufferize:
        with timed("bufferize"):
            lowered = bufferized(result.module, module, options)
        result.module = lowered.module
        result.warnings += map(str, lowered.warnings)
        if optimizer:
            _tidy(result, module, optimized, optimizer)
    if options.verify:
        with timed("verify"):
            _verify(result, result.original, options)
    return result


def bufferized(optimized: Module, given: Module, options: Options) -> Bufferized:
    """`given` is the module before it was optimized, which says what it only reads."""
    from egraph_ir.bufferize import bufferize, read_only_arguments

    read_only = read_only_arguments(given, optimized)
    lower = functools.partial(bufferize, results=options.results, read_only=read_only)
    if not options.target:
        return lower(optimized)
    from egraph_ir.kernels.lowering import with_kernels

    return with_kernels(optimized, lower, target_named(options.target), fast_math=options.fast_math)


def _tidy(result: Result, given: Module, optimized: Mapping[Op, Optimized], optimizer: Optimizer) -> None:
    """Optimize the views and indices that bufferization wrote, which a later run would otherwise change.

    That saves no memory, so it is not worth its time in a large function.
    """
    cost, tidied = cost_for(optimizer.options), {}
    before, after = (
        [op for op in one.functions() if KERNEL not in op.tags] for one in (given, result.module)
    )
    for old, new in zip(before, after):
        is_small = old in optimized and sum(1 for _ in walk(new)) < LARGE
        if is_small and (optimizer.options.target or _tensor_ops(old)):
            tidied[new] = optimizer.optimize(new, cost)
    # A callee or a tensor op that a rule brought in now would miss bufferization.
    kept = {
        old: one
        for old, one in tidied.items()
        if set(callees(one.function)) <= set(callees(old)) and _tensor_ops(one.function) <= _tensor_ops(old)
    }
    declared = {op: op.like([], [], [[]]) for op in result.module.functions() if _is_private_kernel(op)}
    if kept and not _fault(result.module.with_functions(declared), kept):  # the kernels are most of the ops
        result.module = with_results(result.module, kept)
    for one in tidied.values():
        if result.stop_reason == "saturated":
            result.stop_reason = one.stop_reason
            result.warnings += limit_warnings(given.name, one.stop_reason)


def _is_private_kernel(function: Op) -> bool:
    return KERNEL in function.tags and function.attrs.get("sym_visibility") == "private"


def _tensor_ops(function: Op) -> set[str]:
    return {op.name for op in walk(function) if any(is_tensor(x.type) for x in (*op.operands, *op.results))}


def _verify(result: Result, original: Module, options: Options) -> None:
    from egraph_ir.check.verify import verify

    outcome = verify(
        original,
        result.module,
        seed=options.seed,
        inputs=options.inputs,
        fast_math=options.fast_math,
        results=options.results if options.bufferize else "alias",
        deadline=time.monotonic() + max(3 * options.time_limit - sum(result.seconds.values()), 1),
    )
    if outcome.counterexample:
        raise Mismatch(f"the output differs from the input\n{outcome}", original.name)
    result.verified = outcome.status
    result.warnings += [
        f"{original.name}: warning: @{name} is not verified: {reason}"
        for name, reason in outcome.skipped.items()
    ]


def _take_valid(result: Result, optimized: dict[Op, Optimized], options: Options) -> None:
    """Put the optimized functions into the module. One that MLIR does not accept stays as it was."""
    module, afters = result.module, calling_sides(options.rules)
    for function, one in optimized.items() if afters else ():
        if would_recurse(module, afters, function, one.function):
            one.function, one.cost_after = function, one.cost_before
    if optimized and _fault(module, optimized, afters):
        for function, one in optimized.items():
            if fault := _fault(module, {function: one}, afters):
                one.function, one.cost_after = function, one.cost_before
                where = place(function.loc, module.name)
                result.warnings.append(
                    f"{where}: warning: left as it is, since its new form is invalid: {fault}"
                )
    result.module = with_results(module, optimized, afters)
    for one in optimized.values():
        result.nodes += one.nodes
        result.cost_before += one.cost_before
        result.cost_after += one.cost_after
        result.stop_reason = one.stop_reason if result.stop_reason == "saturated" else result.stop_reason


def _fault(module: Module, optimized: Mapping[Op, Optimized], afters: Sequence[Module] = ()) -> str | None:
    try:
        materialize(with_results(module, optimized, afters))
    except InvalidOutput as error:
        return str(error)
    return None


def with_results(module: Module, optimized: Mapping[Op, Optimized], afters: Sequence[Module] = ()) -> Module:
    """`afters` are the sides of rules that may have brought in calls."""
    module = module.with_functions({function: one.function for function, one in optimized.items()})
    return with_callees(module, afters)
