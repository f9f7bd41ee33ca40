"""Emitting the values of a choice, each after those that it needs."""

from __future__ import annotations

import itertools
from collections.abc import Mapping

from egraph_ir.ir.attributes import Constant
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.pricing.alternative import Alternative, Choice, Key, Kind, Mode
from egraph_ir.pricing.sites import Sites
from egraph_ir.rebuild.contractions import contraction
from egraph_ir.rebuild.emitter import Emitter
from egraph_ir.rebuild.kernels import Kernels
from egraph_ir.rebuild.maps import emit_map
from egraph_ir.rebuild.ops import emit_op
from egraph_ir.terms.graph import EClass

_VALUES = (Mode.VALUE, Mode.SCRATCH)


class ValueEmitter:
    """`constants` has the value of each class that the choice folds."""

    def __init__(self, sites: Sites, choice: Choice, constants: Mapping[EClass, Constant]) -> None:
        self.choice, self.constants, self.e = choice, constants, Emitter(sites, choice)
        self.kernels, self.placement = Kernels(self.e), self.e.placement

    def value(self, root: Key, site: Op) -> Value:
        """Emit a key and whatever it needs that is not yet in scope."""
        known, waiting, parts_seen = self.placement.known, [(root, False)], set()
        while waiting:
            key, is_ready = waiting.pop()
            if key in known or key in parts_seen:
                continue
            if not is_ready:
                waiting.append((key, True))
                waiting += zip(reversed(self.choice[key].needs), itertools.repeat(False))
            elif key[1] in _VALUES:
                own = self.e.sites.ops.get(key[0], ())
                self.e.loc = site.loc if (key == root and site in own[:8]) or not own else own[0].loc
                self.placement.remember(key, self.e.finish([self._emit(key, self.choice[key])])[0])
            else:
                parts_seen.add(key)
        return known[root]

    def _emit(self, key: Key, alternative: Alternative) -> Value:
        if alternative.kind is Kind.KERNEL:
            return self.kernels.emit(key[0], alternative)
        if alternative.kind is Kind.FOLDED:
            constant = self.constants[key[0]]
            return self.e.value("arith.constant", [], constant.type, value=constant)
        if alternative.kind is Kind.CONTRACTION:
            return contraction(self.e, self.e.graph.types[key[0]], *alternative.node[1:])
        if alternative.kind is Kind.AFFINE:
            return emit_map(self.e, alternative)
        if alternative.kind in (Kind.SAME, Kind.REFINED):
            return self.e.of(alternative.needs[0][0])
        return emit_op(self.e, alternative.node)
