"""The limits on one validation, and its questions to Z3, which is imported at the first of them."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from egraph_ir.check.interpreter.memory import OutOfTime, TooLong
from egraph_ir.check.validator.terms import FALSE, TRUE, Term

if TYPE_CHECKING:
    from egraph_ir.check.validator.encoding import Encoding, Model

EFFORT = 3_000_000  # Z3's own count of steps for one query, which unlike time is repeatable


class Solver:
    def __init__(self, work: int, deadline: float, effort: int = EFFORT) -> None:
        """`work` is the number of ops that may be run on symbols."""
        self.work, self.deadline, self.effort = work, deadline, effort
        self.used: set[str] = set()  # the theories in which Z3 proved something
        self.is_missing = False
        self.depth = 0  # of the reductions that are being summarized, one within another
        self._encodings: list[Encoding] = []

    def spend(self, work: int) -> None:
        self.work -= work
        self.expect(0)

    def expect(self, work: float) -> None:
        if work > self.work:
            raise TooLong
        if time.monotonic() > self.deadline:
            raise OutOfTime

    def proves(self, claim: Term, assumptions: Sequence[Term]) -> bool:
        """A question on the way, which gets less effort."""
        self.spend(100)
        return any(answer is True for answer in self.answers(claim, assumptions, self.effort // 10))

    def answers(self, claim: Term, assumptions: Sequence[Term], effort: int = 0) -> Iterator[Model | bool]:
        """From each encoding in turn: True for a proof, or values at which the claim may fail."""
        if claim is TRUE or claim in assumptions or FALSE in assumptions:
            yield True
            return
        try:
            from egraph_ir.check.validator.encoding import encodings
        except ModuleNotFoundError:
            self.is_missing = True
            return
        self._encodings = self._encodings or encodings()
        for encoding in self._encodings:
            self.expect(0)
            answer = encoding.decide(claim, assumptions, effort or self.effort, self.deadline)
            if answer is True:
                self.used.add(encoding.name)
            if answer is not None:
                yield answer
        self.expect(0)
