"""Running a program and its results natively: on the same arguments, checked, timed and counted."""

from __future__ import annotations

import hashlib
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from egraph_ir import pipeline
from egraph_ir.check.calling import Caller, Outcome
from egraph_ir.check.compare import difference, narrowed_types, steady, to_array
from egraph_ir.check.inputs import Sampler, given_inputs
from egraph_ir.check.interpreter import Machine, Program
from egraph_ir.check.interpreter.memory import TooLong
from egraph_ir.check.verify import LAST_LIMIT
from egraph_ir.errors import Error, Mismatch
from egraph_ir.ir.data import storage_dtype
from egraph_ir.ir.elements import Elements, Undefined, Unsupported
from egraph_ir.ir.nodes import Module
from egraph_ir.ir.types import MemRef, Type, element_of
from egraph_ir.ir.writer import write_bytecode
from egraph_ir.native.jit import as_called
from egraph_ir.native.model import Model, load
from egraph_ir.native.symbols import entry_of, used_by
from egraph_ir.options import Options

_DYNAMIC = 64  # each dynamic size, as the costs assume it
_PROPOSALS = 20  # of arguments, until the input accepts one
_LEAST_SECONDS = 0.2  # of calls to each program


class Run(NamedTuple):
    """One call of each entry. The names are those of fields of a `Case` and a `Subject`."""

    run_seconds: float
    allocated_bytes: int


class Reference:
    """An input that has run, to which its results are held. Raises `Error` if it cannot run."""

    def __init__(
        self, module: Module, options: Options, arrays: Mapping[str, Any] | None = None, repeat: int = 1
    ) -> None:
        self._repeat = repeat
        self._entries = [_Entry(module, name, options, arrays) for name in _entry_names(module, options)]
        self._runs: dict[bytes, Run] = {}
        self.own = self._timed([entry.model for entry in self._entries])

    def run(self, result: Module) -> Run:
        """Equal results share one measurement, so that noise does not rank them."""
        key = hashlib.sha256(write_bytecode(result)).digest()
        if key not in self._runs:
            self._runs[key] = self._timed([entry.checked(result) for entry in self._entries])
        return self._runs[key]

    def _timed(self, models: Sequence[Model]) -> Run:
        """The processor time of the fastest call, since other load on the machine only ever adds time."""
        best, calls, stop = math.inf, 0, time.thread_time() + _LEAST_SECONDS
        while (start := time.thread_time()) < stop or calls < self._repeat:
            for model, entry in zip(models, self._entries):
                model.call(entry.arguments)
            best, calls = min(best, time.thread_time() - start), calls + 1
        return Run(best, sum(model.allocated_bytes for model in models))


def _entry_names(module: Module, options: Options) -> list[str]:
    """The chosen functions, or else the public ones."""
    functions = pipeline.chosen_functions(module, options)
    public = [op for op in functions if options.functions or op.attrs.get("sym_visibility") != "private"]
    return [op.attrs["sym_name"] for op in public or [entry_of(module, None)]]


class _Entry:
    """One function of the input, with arguments that it accepts and what it makes of them."""

    def __init__(self, module: Module, name: str, options: Options, arrays: Mapping[str, Any] | None) -> None:
        self._module, self._name, self._function = module, name, entry_of(module, name)
        self._options = replace(options, saturate=False, bufferize=True, results="owned", functions=())
        self._signature = self._function.attrs["function_type"]
        self._narrowed = narrowed_types(*used_by(module, self._function))
        self.model = self._compiled(module, guard=True)
        fault = Error(f"the arguments of @{name} are too large to make up; give --inputs", module.name)
        try:
            for arguments in self._proposals() if arrays is None else [list(arrays.values())]:
                self.arguments = arguments
                try:
                    self._wanted = self._outcome(self.model)
                    return
                except Error as error:
                    fault = error
        except Unsupported as cause:
            fault = Error(f"the results of @{name} cannot be checked on {cause}", module.name)
        raise fault

    def checked(self, result: Module) -> Model:
        """The result's machine code, once it has computed what the input does."""
        model = self._compiled(result, guard=False)
        got = self._outcome(model)
        reason = self._difference(self._wanted, got)
        if reason and (defined := self._defined()):
            reason = self._difference(defined, got)
        if reason:
            raise Mismatch(f"the output differs from the input: @{self._name}: {reason}", self._module.name)
        return model

    def _compiled(self, module: Module, *, guard: bool) -> Model:
        called = as_called(module, entry_of(module, self._name), guard=guard)
        return load(pipeline.run(called, self._options).module, self._name)

    def _proposals(self) -> Iterator[list[np.ndarray]]:
        sampler = Sampler(self._function, self._options.seed, ["tame"])
        for turn in range(_PROPOSALS):
            plan = sampler.fresh()
            if turn < 2:  # a zero would skip loops, and hide faults
                integers = tuple(integer or 1 for integer in plan.integers)
                plan = replace(plan, sizes=(_DYNAMIC,) * sampler.size_count, integers=integers)
            try:
                drawn = sampler.inputs(replace(plan, ids=range(1, 2) if turn % 2 else None))
            except TooLong:
                continue
            yield [
                to_array(one, of).astype(storage_dtype(element_of(of)), copy=False)
                for one, of in zip(drawn, self._signature.inputs)
            ]

    def _outcome(self, model: Model) -> Outcome:
        results, left = model.call(self.arguments)
        memory: dict[str, tuple[Elements, Type]] = {
            f"argument {n}": (_elements(array), of)
            for n, (array, of) in enumerate(zip(left, self._signature.inputs))
            if isinstance(of, MemRef)
        }
        return Outcome(list(map(_elements, results)), memory, [])

    def _difference(self, wanted: Outcome, got: Outcome) -> str | None:
        """Floats get a tolerance even without fast-math: a folded `exp` need not round as the C library's."""
        return difference(wanted, got, self._signature.results, exact=False, narrowed=self._narrowed)

    def _defined(self) -> Outcome | None:
        """The input's outcome without what is unset, poison or at the mercy of rounding.

        Machine code cannot tell which elements those are. The interpreter can, but it is slow.
        """
        program, caller = Program(self._module), Caller((self._name,), self._function, self._function)

        def interpreted(noise: np.random.Generator | None = None) -> Outcome:
            inputs = given_inputs(self._function, self.arguments)
            return caller.call(Machine(program, LAST_LIMIT, noise=noise), inputs)

        try:
            outcome = interpreted()
            if self._options.fast_math:
                return steady(outcome, interpreted, self._signature.results, self._narrowed)
        except (Undefined, Unsupported, TooLong, ValueError):
            return None
        return outcome


def _elements(array: np.ndarray) -> Elements:
    """To the interpreter, `true` is -1."""
    return Elements(-array.astype(np.int8) if array.dtype == bool else array)
