"""What encoding gives: a skeleton of effects and control flow, and terms for the pure values between."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from egraph_ir.ir.flow import Phi
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.terms.lifting import Lifter
from egraph_ir.terms.table import Term, Terms


@dataclass
class Encoded:
    """A function as terms.

    A point is a stretch of a block with no skeleton op in it. Points are numbered so that point `p`
    dominates exactly those from `p` up to `ends[p]`.
    """

    function: Op
    lifter: Lifter
    floating: dict[Op, Sequence[Term]] = field(default_factory=dict)  # with the terms of their results
    roots: dict[Op, list[Term]] = field(default_factory=dict)  # the operands of each skeleton op
    points: dict[Op | Block, int] = field(default_factory=dict)  # before a skeleton op; at a block's start
    after: dict[Op, int] = field(default_factory=dict)  # the point that follows a skeleton op
    blocks: list[Block] = field(default_factory=list)  # of each point
    loops: dict[Block, Op | Block] = field(default_factory=dict)  # what repeats each block, innermost
    ends: list[int] = field(default_factory=list)
    leaves: list[tuple[Value, int]] = field(default_factory=list)  # each with the point that defines it
    subjects: dict[Op | Phi, int] = field(default_factory=dict)  # what facts know by number

    @property
    def terms(self) -> Terms:
        return self.lifter.terms

    def number(self, subject: Op | Phi) -> int:
        return self.subjects.setdefault(subject, len(self.subjects))
