"""Loops by induction on the number of the iteration: guess what a loop carries, and check the guess.

What a loop of the first program carries may be left arbitrary, in an iteration and at the end. A value that a
loop of the second carries takes the same symbols if the loops run equally often, and it refines the other at
the start and, given that, after each iteration. A more defined operand never makes an op less defined, so the
first program's value can stand for it. The other guess is that each iteration writes a tile of its own.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from egraph_ir.check.interpreter.memory import Owner
from egraph_ir.check.validator import arrays
from egraph_ir.check.validator.arrays import Array, Datum, Index, Ref, arbitrary, merged
from egraph_ir.check.validator.machine import Frame
from egraph_ir.check.validator.scalars import Scalar, either
from egraph_ir.check.validator.terms import FALSE, TRUE, Term, every, ranged
from egraph_ir.ir.elements import Unsupported

MOST_TRIPS = (1 << 63) - 1
Iteration = Callable[[Term, Sequence[Datum], Frame], list[Datum]]  # from its number and what it is handed


class Tiling(NamedTuple):
    """Iteration `n` may write the elements whose index along `dim` is in `n`'s step from `low`."""

    dim: int
    low: Term
    step: Term


class Recurrence(NamedTuple):
    """A part of the state before a loop, before and after any one iteration, and at the end."""

    trip: Term
    trips: Term
    start: Any
    current: Any
    following: Any
    final: Any


def refines(old: Scalar, new: Scalar, *, values: bool = True) -> Term:
    """Without `values`, only whether `new` is as defined."""
    is_defined = TRUE if new.poison is old.poison else ~new.poison
    return old.poison | is_defined & (old.value.equals(new.value) if values else TRUE)


def _refines_whole(old: Any, new: Any) -> Term:
    if isinstance(old, Scalar) and isinstance(new, Scalar):
        return refines(old, new) if old.value.type == new.value.type else FALSE
    if not isinstance(old, Array) or not isinstance(new, Array) or len(old.shape) != len(new.shape):
        return FALSE
    index = arrays.any_index(old.shape)
    agree = ~arrays.within(index, old.shape) | _refines_whole(old.at(index), new.at(index))
    return every(map(Term.equals, old.shape, new.shape)) & agree


def _any_like(datum: Any) -> Any:
    symbol = object()
    if isinstance(datum, Ref):
        raise Unsupported("a loop with no static bound that carries a memref")
    if isinstance(datum, Scalar):
        return arbitrary(symbol, datum.value.type)
    return Array(datum.shape, datum.type, lambda index: arbitrary(symbol, datum.type, index))


@dataclass
class Loop:
    """Its state is what it carries, and then what the allocations hold."""

    frame: Frame
    trips: Term
    iteration: Iteration
    carried: Sequence[Datum]
    tiling: Tiling | None = None

    def __post_init__(self) -> None:
        self.entry = self.frame.under(TRUE)
        self.roots = list(self.frame.memory)
        self.starts: list[Any] = [*self.carried, *(cell.contents for cell in self.frame.memory.values())]
        self.trip = ranged(f"trip{self.frame.inductions}", 0, (self.trips.number or MOST_TRIPS) - 1)

    def by_induction(self) -> list[Datum]:
        if self.frame.point is not None:
            raise Unsupported("a long loop in the body of a structured op")
        tiled = [self._tiled(n, self.trips) or start for n, start in enumerate(self.starts)]
        return self._store(self.frame, tiled if self.frame.is_guess else self._finals())

    def _store(self, frame: Frame, state: Sequence[Any]) -> list[Datum]:
        for root, contents in zip(self.roots, state[len(self.carried) :]):
            frame.memory[root] = frame.memory[root]._replace(contents=contents)
        return list(state[: len(self.carried)])

    def _step(self, frame: Frame, trip: Term, state: Sequence[Any]) -> list[Any]:
        following = self.iteration(trip, self._store(frame, state), frame)
        return [*following, *(frame.memory[root].contents for root in self.roots)]

    def _tiled(self, n: int, done: Term) -> Array | None:
        """A part after `done` iterations, if each gives its tile what it would as the first to run."""
        start, tiling = self.starts[n], self.tiling
        if tiling is None or not isinstance(start, Array) or len(start.shape) <= tiling.dim:
            return None

        def element(index: Index) -> Scalar:
            owner = (index[tiling.dim] - tiling.low) // tiling.step
            frame = self.entry.under(TRUE)
            frame.records, frame.is_guess = False, True
            written = self._step(frame, owner, self.starts)[n].at(index)
            return either((owner >= 0) & (owner < done), written, start.at(index))

        return Array(start.shape, start.type, element)

    def _proves(self, frame: Frame, claim: Term) -> bool:
        return frame.run.solver.proves(~frame.guard | claim, frame.run.assumptions)

    def _guesses(self, n: int) -> list[Recurrence]:
        run, start, trip, trips = self.frame.run, self.starts[n], self.trip, self.trips
        found = [
            other
            for other in (run.first.loops if run.first else ())
            if other.trip is trip
            and self._proves(self.frame, other.trips.equals(trips) & _refines_whole(other.start, start))
        ]
        tiled = functools.partial(self._tiled, n)
        if run.unrolls and (current := tiled(trip)):
            found.insert(0, Recurrence(trip, trips, start, current, tiled(trip + 1), tiled(trips)))
        return found

    def _holds(self, frame: Frame, guess: Recurrence, following: Any) -> bool:
        """The first program's values are assumed to be defined, so a guess about them must be exact."""
        is_exact = TRUE if frame.run.first else _refines_whole(following, guess.following)
        return self._proves(frame, _refines_whole(guess.following, following) & is_exact)

    def _finals(self) -> list[Any]:
        """Each attempt finds more parts that change, or drops guesses that are wrong."""
        frame, run, starts = self.frame, self.frame.run, self.starts
        guesses: dict[int, list[Recurrence]] = {}
        forget = run.mark()
        while True:
            forget()
            state = list(starts)
            for n, left in guesses.items():
                state[n] = left[0].current if left else _any_like(starts[n])
            inner = frame.under(self.trip < self.trips)
            inner.inductions += 1
            following = self._step(inner, self.trip, state)
            if changed := [n for n, one in enumerate(following) if n not in guesses and one != state[n]]:
                guesses |= {n: self._guesses(n) for n in changed}
            elif wrong := [n for n, x in guesses.items() if x and not self._holds(inner, x[0], following[n])]:
                guesses |= {n: guesses[n][1:] for n in wrong}
            else:
                break
        inner.op, finals = self.entry.op, list(starts)
        for root, cell in inner.memory.items():
            was_live = frame.memory[root].is_live if root in frame.memory else FALSE
            if root.owner is Owner.HEAP:
                inner.presume(cell.is_live.equals(was_live), "a buffer outlives an iteration, or ends in one")
        for n, left in guesses.items():
            if isinstance(starts[n], Array):
                sizes = every(map(Term.equals, starts[n].shape, following[n].shape))
                inner.presume(sizes, "a tensor changes its size from one iteration to the next")
            final = merged(self.trips > 0, _any_like(starts[n]), starts[n])
            own = Recurrence(self.trip, self.trips, starts[n], state[n], following[n], final)
            run.loops.append(left[0] if left else own)
            finals[n] = run.loops[-1].final
        return finals
