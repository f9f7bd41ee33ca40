"""Whether one function refines another: the arguments that both get, and the claims about what they leave."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from egraph_ir.check.calling import Caller, Path, WrongSignature
from egraph_ir.check.compare import Counterexample
from egraph_ir.check.interpreter import Program
from egraph_ir.check.interpreter.memory import OutOfTime, Owner, TooLong
from egraph_ir.check.validator import arrays, control, linalg
from egraph_ir.check.validator.arrays import Allocation, Array, Ref, arbitrary
from egraph_ir.check.validator.induction import refines
from egraph_ir.check.validator.machine import Condition, Frame, Run, check_type
from egraph_ir.check.validator.scalars import Scalar
from egraph_ir.check.validator.solver import EFFORT, Solver
from egraph_ir.check.validator.tensors import same
from egraph_ir.check.validator.terms import FALSE, TRUE, Term, afresh, constant, every, ranged, some, truth
from egraph_ir.check.verify import differs_on, may_round_differently
from egraph_ir.ir.bindings import place
from egraph_ir.ir.elements import Unsupported
from egraph_ir.ir.nodes import Module
from egraph_ir.ir.types import INDEX, MemRef, Strided, Tensor, Type, element_of, is_tensor, shape_of

if TYPE_CHECKING:
    from egraph_ir.check.validator.encoding import Model

__all__ = ["Validation", "Validator", "control", "linalg"]  # importing a module adds its ops

WORK = 300_000  # ops run on symbols, in one attempt
FEW_ELEMENTS = 256  # of a result that is compared element by element
LARGEST_MODEL = 1 << 14  # elements of an argument that are taken from a model
BOUNDED_SIZES = (0, 1, 2, 3, 4, 5, 8)
MISSING = "Z3 is not installed: pip install 'egraph-ir[check]'"


@dataclass
class Validation:
    """`obstacle` says why there is no proof, and is empty if there is one."""

    obstacle: str = ""
    counterexample: Counterexample | None = None  # confirmed by the interpreter
    theories: Sequence[str] = ()  # those in which Z3 took part in the proof
    by_induction: bool = False
    sizes: list[int] = field(default_factory=list)  # for which a bounded check found that the two agree
    is_final: bool = False  # unrolling more would not help

    def __bool__(self) -> bool:
        return not self.obstacle


@dataclass(frozen=True)
class Validator:
    """May the function at `path` in `after`, which may be its memref form, replace the one in `before`?"""

    before: Module
    after: Module
    path: Path
    results: str = "alias"
    deadline: float = math.inf
    fast_math: bool = False  # a difference in rounding is then no counterexample
    values: bool = True  # if not, only show that `after` is defined wherever `before` is
    original: Module | None = None  # that `before` refines. It says which arguments are read-only
    work: int = WORK
    effort: int = EFFORT

    def validate(self) -> Validation:
        """For all inputs. Long loops and reductions are first summarized, and then unrolled."""
        first = _Attempt(self, unrolls=False).outcome()
        if first or first.counterexample or first.is_final:
            return first
        return _Attempt(self, unrolls=True).outcome()

    def bounded(self) -> Validation:
        """With all dynamic sizes and index arguments set to one small number, which is no proof."""
        found = Validation("only some sizes were checked")
        types = Program(self.before).symbols[self.path].attrs["function_type"].inputs
        for size in BOUNDED_SIZES if any(of == INDEX or None in shape_of(of) for of in types) else ():
            attempt = _Attempt(replace(self, work=self.work // 8), unrolls=True, size=size)
            if not (outcome := attempt.outcome()):
                found.counterexample = outcome.counterexample
                break
            found.sizes += [size] * (FALSE not in attempt.assumptions)
        return found


class _Attempt:
    def __init__(self, task: Validator, *, unrolls: bool, size: int | None = None) -> None:
        self.task, self.size = task, size
        self.solver = Solver(task.work, task.deadline, task.effort)
        exact = not may_round_differently(task.after.op)
        self.first = Run(Program(task.before), self.solver, None, unrolls, exact)
        self.second = Run(Program(task.after), self.solver, self.first, unrolls, exact)
        self.original = Program(task.original or task.before).symbols[task.path]
        self.arguments: list[Any] = []

    @property
    def assumptions(self) -> list[Term]:
        return self.first.assumptions

    @afresh()
    def outcome(self) -> Validation:
        try:
            for claim, assumptions in self._claims():
                if (failure := self._failure(claim, assumptions)) is not None:
                    return failure
        except Unsupported as cause:
            return Validation(f"the validator has no model of {cause}", is_final="loop" not in str(cause))
        except WrongSignature as fault:
            return Validation(str(fault), is_final=True)
        except (TooLong, RecursionError):
            return Validation(f"it takes more than {self.task.work:,} ops to run the programs on symbols")
        except OutOfTime:
            return Validation("the time limit ended the search for a proof", is_final=True)
        return Validation(theories=sorted(self.solver.used), by_induction=bool(self.second.loops))

    def _failure(self, claim: Condition, assumptions: Sequence[Term]) -> Validation | None:
        how = "Z3 cannot rule out that"
        for answer in self.solver.answers(claim.holds, assumptions):
            if isinstance(answer, bool):
                return None
            if example := self._confirmed(answer):
                return Validation("refuted", example)
            how = "the interpreter does not confirm Z3's input for which"
        if self.solver.is_missing:
            how = f"{MISSING}, to rule out that"
        return Validation(f"{how} {claim.failure}")

    def _confirmed(self, model: Model) -> Counterexample | None:
        inputs = []
        for argument, value in zip(self.arguments, self.original.body.args):
            shape = model.values(iter(argument.shape), INDEX).tolist()
            if min(shape, default=0) < 0 or math.prod(size or 1 for size in shape) > LARGEST_MODEL * 64:
                return None
            index = itertools.islice(np.ndindex(*shape), LARGEST_MODEL)
            elements = (argument.at([constant(n) for n in one]).value for one in index)
            inputs.append(np.resize(model.values(elements, element_of(value.type)), shape))
        task, example = self.task, Counterexample("::".join(self.task.path), "", inputs, [], None)
        settings = {"fast_math": task.fast_math, "results": task.results, "deadline": task.deadline}
        return differs_on(task.original or task.before, task.after, example, **settings)

    def _argument(self, position: int, of: Type) -> Array:
        """A scalar is an array of rank 0. No argument holds poison."""
        check_type(of)
        if of == INDEX and self.size is not None:
            return arrays.uniform(Scalar(constant(self.size)))
        low, high = (0, arrays.LARGEST_SIZE) if self.size is None else (self.size, self.size)
        shape = [
            ranged(f"size {position} {dim}", low, high) if size is None else constant(size)
            for dim, size in enumerate(shape_of(of))
        ]
        element = element_of(of)
        return Array(shape, element, lambda at: arbitrary(("argument", position), element, at, defined=True))

    def _claims(self) -> Iterator[tuple[Condition, Sequence[Term]]]:
        """All that must hold, each with what may be assumed for it."""
        self.arguments = [self._argument(n, arg.type) for n, arg in enumerate(self.original.body.args)]
        old = _Call(self.first, self, ())
        new = _Call(self.second, self, [result.shape for result in old.results])
        if (old.writes or new.writes) and old.may_alias:
            raise Unsupported("writes to memref arguments that may overlap")
        assumptions = list(dict.fromkeys(self.assumptions))
        for premise in self.first.premises:
            yield self._placed(self.first, premise), self.assumptions[: premise.assumed]
        conditions = {one.holds: one for one in self.second.premises + self.second.requirements}
        for condition in conditions.values():
            yield self._placed(self.second, condition), assumptions
        if list(old.identities) != list(new.identities):
            raise Unsupported("memref results that are different views in the two programs")
        named = [(f"result {n}", *pair) for n, pair in enumerate(zip(old.results, new.results))]
        named += [(f"argument {n}", contents, new.memrefs[n]) for n, contents in old.memrefs.items()]
        for name, a, b in named:
            yield Condition(same(a.shape, b.shape), f"{name} has another shape", None, 0), assumptions
            failure = f"{name} differs" if self.task.values else f"{name} is poison or unset"
            yield Condition(self._agree(a, b), failure, None, 0), assumptions

    def _agree(self, old: Array, new: Array) -> Term:
        def at(index: Sequence[Term]) -> Term:
            return refines(old.at(index), new.at(index), values=self.task.values)

        count, index = arrays.static_count(old.shape), arrays.any_index(old.shape)
        if count <= FEW_ELEMENTS and (self.first.unrolls or not count):
            return every([at(one) for one in arrays.indices(old.shape)])
        return ~arrays.within(index, old.shape) | at(index)

    def _placed(self, run: Run, condition: Condition) -> Condition:
        op = condition.op
        where = f", in '{op.name}' at {place(op.loc, run.program.module.name)}" if op else ""
        return condition._replace(failure=condition.failure + where)


class _Call:
    """One call, under the convention for results, and what the caller sees afterwards."""

    def __init__(self, run: Run, attempt: _Attempt, shapes: Sequence[Sequence[Term]]) -> None:
        task = attempt.task
        convention = task.results if run.first else "alias"
        caller = Caller(task.path, run.program.symbols[task.path], attempt.original, convention)
        self.frame = frame = Frame(run, {})
        wanted, types = caller.wanted, caller.signature.inputs
        outs = [arrays.unset(shapes[n], element_of(wanted.results[n])) for n in caller.out_params]
        read_only = [x and is_tensor(of) for x, of in zip(caller.read_only, wanted.inputs)]
        read_only += [False] * len(outs)
        passed = list(map(self._passed, itertools.count(), attempt.arguments + outs, types, read_only))
        before = dict(frame.memory)
        results = frame.call(task.path, passed)
        frame.op = None
        if run.first:
            self._check_ownership(results, caller.returned, convention)
        own = {n: passed[n] for n, of in enumerate(wanted.inputs) if isinstance(of, MemRef)}
        returned = [result for result, of in zip(results, caller.returned) if isinstance(of, MemRef)]
        self.identities = self._identities([*own.values(), *returned])
        for n, out in zip(caller.out_params, passed[len(wanted.inputs) :]):
            results.insert(n, out)
        self.results = [frame.read(x) for x in results]
        self.memrefs = {n: frame.read(ref) for n, ref in own.items()}
        self.writes = any(frame.memory[root] != before[root] for ref in own.values() for root in ref.roots)
        self.may_alias = len(own) > 1 or any(isinstance(of, MemRef) and of.layout for of in wanted.inputs)

    def _passed(self, position: int, value: Array, of: Type, read_only: bool) -> Any:
        check_type(of)
        if not isinstance(of, MemRef):
            return value if isinstance(of, Tensor) else value.at(())
        ref = arrays.allocate(self.frame.memory, Allocation(Owner.CALLER, read_only), value)
        if not isinstance(of.layout, Strided):
            return ref
        offset, *strides = (
            arbitrary(("layout", position, n), INDEX).value if known is None else constant(known)
            for n, known in enumerate((of.layout.offset, *of.layout.strides))
        )
        return replace(ref, strides=tuple(strides), offset=offset)

    def _check_ownership(self, results: Sequence[Any], types: Sequence[Type], convention: str) -> None:
        frame, refs = self.frame, [result for result in results if isinstance(result, Ref)]
        for root, cell in frame.memory.items():
            if root.owner is Owner.HEAP:
                is_returned = some(ref.roots.get(root, FALSE) for ref in refs)
                frame.require(~cell.is_live | is_returned, "a buffer is never freed")
        buffers = [x for x, of in zip(results, types) if isinstance(x, Ref) and is_tensor(of)]
        for position, buffer in enumerate(buffers):
            on_heap = some(when for root, when in buffer.roots.items() if root.owner is Owner.HEAP)
            frame.require(on_heap | truth(convention != "owned"), "the caller cannot free a result")
            for other in buffers[:position]:
                may_share = truth(convention != "owned") & (~on_heap | buffer.offset.equals(other.offset))
                frame.require(~buffer.shares_with(other) | may_share, "two results share an allocation")

    def _identities(self, refs: Sequence[Ref]) -> Iterator[object]:
        """What a caller can tell beside contents: where each memref lies, and which share memory."""
        for ref in refs:
            if list(ref.roots.values()) != [TRUE]:
                raise Unsupported("a memref result that is one of several buffers")
            (root,) = ref.roots
            yield root.owner, [root in other.roots for other in refs], ref.offset, ref.strides
