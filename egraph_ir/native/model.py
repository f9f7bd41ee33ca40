"""A compiled function, and calls to it."""

from __future__ import annotations

import ctypes
import struct
import threading
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from egraph_ir.errors import Error
from egraph_ir.ir.bindings import place
from egraph_ir.ir.data import address
from egraph_ir.ir.nodes import Module, Op
from egraph_ir.native.arrays import Port
from egraph_ir.native.lower import lower
from egraph_ir.native.machine import Library
from egraph_ir.native.symbols import entry_of, reached_from
from egraph_ir.native.writes import written_arguments

_COPIED = 1 << 15  # bytes of a result below which a copy is cheaper than an owner for its block
_free = ctypes.PyDLL(None).free
_free.argtypes, _free.restype = [ctypes.c_void_p], None


def load(module: Module, function: str | None = None) -> Model:
    """Compile a module that is in memref form, as it is."""
    return Model(module, entry_of(module, function))


class Model:
    """Machine code for one function. Call it with NumPy arrays, which it never changes.

    It gives an array, a tuple for several results, or None for none. Calls from several threads take turns.
    """

    def __init__(self, module: Module, entry: Op) -> None:
        self.name: str = entry.attrs["sym_name"]
        self.warnings: list[str] = []
        self._place, signature = place(entry.loc, module.name), entry.attrs["function_type"]
        self._inputs, self._results = (
            [Port(of, f"{kind} {number} of @{self.name}", self._place) for number, of in enumerate(types)]
            for kind, types in (("argument", signature.inputs), ("result", signature.results))
        )
        reached = reached_from(module, entry)
        lowered = lower(reached)
        self._written = written_arguments(entry, reached.functions)
        self._globals, self._faults = reached.globals, lowered.faults
        ranks = [
            [len(port.shape) if port.is_memref else None for port in ports]
            for ports in (self._inputs, self._results)
        ]
        addresses = {lowered.symbols[name]: address(array) for name, array in reached.globals.items()}
        self._library = Library(
            lowered.text, lowered.symbols[self.name], ranks[0], ranks[1], addresses, lowered.is_scheduled
        )
        self._first_result = sum(port.words for port in self._inputs)
        words = self._first_result + sum(port.words for port in self._results)
        self._frame, self._layout = (ctypes.c_int64 * words)(), struct.Struct(f"{words}q")
        self._returned: deque[_Block] = deque(maxlen=len(self._results))
        self._turn = threading.Lock()

    def __repr__(self) -> str:
        inputs, results = (
            ", ".join(str(port.type) for port in side) for side in (self._inputs, self._results)
        )
        return f"<Model @{self.name}({inputs}) -> ({results})>"

    @property
    def allocated_bytes(self) -> int:
        """What the latest call asked of the heap in all, with its results and padding for alignment."""
        return int(self._library.allocated())

    def __call__(self, *arguments: Any) -> Any:
        results, _ = self.call(arguments)
        return results[0] if len(results) == 1 else tuple(results) or None

    def call(self, arguments: Sequence[Any]) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The results, and the arguments as the function left them. One that it may write is a copy."""
        if len(arguments) != len(self._inputs):
            count = f"{len(self._inputs)} argument{'s' * (len(self._inputs) != 1)}"
            raise Error(f"@{self.name} takes {count}, but got {len(arguments)}", self._place)
        words: list[int] = []
        passed, scalars = [], []
        for port, given, written in zip(self._inputs, arguments, self._written):
            passed.append(array := port.accept(given, copy=written))
            words += port.describe(array)
        for port in self._results:
            scalars.append(scalar := None if port.is_memref else np.zeros(port.shape, port.dtype))
            words += [0] * port.words if scalar is None else [address(scalar)]
        with self._turn:
            while self._returned:
                self._library.keep(self._returned.pop().give_up())
            self._layout.pack_into(self._frame, 0, *words)
            if number := self._library.run(self._library.entry, self._frame):
                raise Error(*self._faults[number].args)
            results, at = [], self._first_result
            for port, scalar in zip(self._results, scalars):
                array = self._owned(port, self._frame[at : at + port.words]) if scalar is None else scalar
                results.append(port.normalized(array))
                at += port.words
        return results, passed

    def _owned(self, port: Port, words: list[int]) -> np.ndarray:
        """A result that shares nothing with an argument, a global or another result."""
        lease = _Lease()
        array = port.view(words, lease)
        if array.nbytes < _COPIED or not (block := self._library.take(words[0])):
            return array.copy()
        lease.block, lease.returned = _Block(block), self._returned
        return array


class _Block:
    """Memory from the C library that is out of the pool."""

    def __init__(self, start: int) -> None:
        self.start: int | None = start

    def give_up(self) -> int | None:
        start, self.start = self.start, None
        return start

    def __del__(self, free: Any = _free) -> None:
        free(self.start)


class _Lease:
    """Holds a result's block. The last few that are let go serve the next call, and the others are freed."""

    block: _Block | None = None
    returned: deque[_Block]

    def __del__(self) -> None:
        if self.block is not None:
            self.returned.append(self.block)
