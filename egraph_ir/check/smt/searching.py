"""Asking Z3 for a model, in such a way that the answer does not hang on what the process solved before."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Literal

import z3

from egraph_ir.check.smt.integers import Formula

Valuation = Callable[[Formula], Formula]  # the value of a formula in a model
Answer = Valuation | Literal[False] | None  # False if there is no model, and None if Z3 gives up


class Search:
    """The queries of one proof, in a context of their own.

    Z3 orders terms by numbers that it hands out and takes back. In a shared context the steps that one
    formula needs vary by half, which decides a query near its limit. Nothing is translated back, since that
    would carry along Z3's counter of fresh names.
    """

    @functools.cached_property
    def context(self) -> z3.Context:
        return z3.Context()

    def own(self, formula: Formula) -> Formula:
        return formula if formula.ctx is self.context else formula.translate(self.context)

    def model(self, formula: Formula, steps: int, seconds: float, *tactics: str) -> Answer:
        context = self.context
        solver = z3.Then(*tactics, ctx=context).solver() if tactics else z3.SimpleSolver(ctx=context)
        solver.set(rlimit=steps, timeout=int(1000 * seconds))
        solver.add(self.own(formula))
        if (outcome := solver.check()) == z3.sat:
            found = solver.model()
            return lambda formula: found.eval(self.own(formula), model_completion=True)
        return False if outcome == z3.unsat else None
