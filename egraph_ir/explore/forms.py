"""The ways to compute one value, each as a piece of MLIR in the user's own names."""

from __future__ import annotations

import copy
import itertools
import math
import re
import textwrap
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from egraph_ir.displayed import Displayed
from egraph_ir.errors import Error
from egraph_ir.explore.names import NAME
from egraph_ir.extract import extract
from egraph_ir.ir.nodes import Block, Module, Op, Region, Value, reachable, walk
from egraph_ir.ir.types import Signature
from egraph_ir.ir.writer import materialize
from egraph_ir.pricing.alternative import Choice, Key, Kind, Mode
from egraph_ir.pricing.choose import ExtractionProblem
from egraph_ir.pricing.costs import Cost
from egraph_ir.pricing.scopes import Scopes
from egraph_ir.pricing.sites import Sites
from egraph_ir.rebuild.skeleton import Rebuilder
from egraph_ir.rulebook.callees import with_declarations
from egraph_ir.terms.graph import EClass

MOST_FORMS = 64


@dataclass(frozen=True)
class Form:
    """`cost` is that of the ops in `text`. `total` adds the cheapest way to the values that they use."""

    text: str
    cost: float
    total: float
    refines: bool = False  # it may replace the value, but is not equal to it

    def __str__(self) -> str:
        title = f"// cost {self.cost:.10g}, total {self.total:.10g}{', a refinement' * self.refines}"
        return f"{title}\n{self.text}"


class Forms(list[Form], Displayed):
    """A list that prints as MLIR, and is a table in a notebook."""

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self))


class FormFinder:
    """`names` has a name for each class that the program names. A form stops at those."""

    def __init__(self, module: Module, sites: Sites, names: Mapping[EClass, str], cost: Cost) -> None:
        self.module, self.sites, self.names, self.cost = module, sites, names, cost

    def forms(self, eclass: EClass, name: str, taken: Collection[str]) -> Forms:
        """Cheapest first. No value that a form brings in has a name in `taken`."""
        problem = ExtractionProblem(self.sites)
        problem.roots = [root := (eclass, Mode.VALUE)]
        self.scopes = problem.scopes(self.cost)
        if root not in self.scopes.of:
            return Forms()
        self.graph, self.keys, self.alternatives = problem.priced(self.cost)
        found: dict[str, Form] = {}
        for whole in itertools.islice(self._choices(), 2 * MOST_FORMS):
            shown, inputs = self._shown(whole, root)
            text = self._text(_Fragment(self.scopes, whole, root, inputs), name, taken)
            form = Form(text, self._price(shown), self._price(whole), whole[root].kind is Kind.REFINED)
            if text not in found or form.total < found[text].total:
                found[text] = form
        return Forms(sorted(found.values(), key=lambda form: (form.total, form.cost))[:MOST_FORMS])

    def _choices(self) -> Iterator[Choice]:
        """For each alternative: a form on the program's values, and the cheapest, which may fuse them."""
        root = self.graph.roots[0]
        named = {n for n, key in enumerate(self.keys) if self._is_named(key) and n != root}
        for node in self.graph.class_nodes[root]:
            try:
                near = self._extract({root: node}, named)
                kept = {eclass: one for eclass, one in near.items() if eclass not in named}
                picks = [self._extract(kept), self._extract({root: node})]
            except Error:
                continue  # the alternative needs the value itself
            for pick in picks:
                yield {self.keys[eclass]: self.alternatives[n] for eclass, n in pick.items()}

    def _extract(self, forced: Mapping[int, int], free: Collection[int] = ()) -> dict[int, int]:
        graph = copy.copy(self.graph)
        graph.start = graph.start | dict(forced)
        graph.node_children = [
            () if eclass in free else children
            for eclass, children in zip(graph.node_class, graph.node_children)
        ]
        graph.node_cost = [
            math.inf if forced.get(eclass, node) != node else price * (eclass not in free)
            for node, (eclass, price) in enumerate(zip(graph.node_class, graph.node_cost))
        ]
        return extract(graph).choices

    def _is_named(self, key: Key) -> bool:
        return key[1] is Mode.VALUE and key[0] in self.names

    def _shown(self, choice: Choice, root: Key) -> tuple[Choice, list[EClass]]:
        """The alternatives between the root and the named values, and those values."""
        keys = reachable(choice[root].needs, lambda key: () if self._is_named(key) else choice[key].needs)
        shown = {key: choice[key] for key in keys if not self._is_named(key)}
        return {root: choice[root], **shown}, [key[0] for key in keys if self._is_named(key)]

    def _price(self, choice: Choice) -> float:
        return math.fsum(self.cost(op) for one in choice.values() for op in one.operations)

    def _text(self, fragment: _Fragment, name: str, taken: Collection[str]) -> str:
        module = self.module.with_op(Op("builtin.module", regions=[[Block([], [fragment.function])]]))
        whole = materialize(with_declarations(module))
        function = whole.regions[0].blocks[0].operations[0]
        printed = function.get_asm(use_local_scope=True, large_elements_limit=16)
        *lines, returned = printed.strip().splitlines()[1:-1]
        result = re.findall(rf"{NAME}(?:#\d+)?", returned)[0]
        renamed = {f"%arg{n}": self.names.get(eclass, "%value") for n, eclass in enumerate(fragment.inputs)}
        renamed.setdefault(result, name.replace("#", "_"))
        fresh = (one for n in itertools.count() if (one := f"%t{n}") not in taken)

        def rename(found: re.Match[str]) -> str:
            if found[0][0] == "%" and found[0] not in renamed:
                renamed[found[0]] = next(fresh) if found[0] in taken or found[0][1].isdigit() else found[0]
            return renamed.get(found[0], found[0])

        body = textwrap.dedent("\n".join(lines)) or result
        return re.sub(rf'"(?:[^"\\]|\\.)*"|{NAME}', rename, body)


class _Fragment(Rebuilder):
    """A function that computes one key. It takes the `inputs`, then the leaves that it may use."""

    def __init__(self, scopes: Scopes, choice: Choice, root: Key, inputs: list[EClass]) -> None:
        self.root, self.inputs = root, inputs
        super().__init__(scopes, choice)
        body = self.function.body
        given = tuple(value.type for value in body.args), (body.terminator.operands[0].type,)
        self.function.attrs, self.function.tags = {"sym_name": "form", "function_type": Signature(*given)}, {}

    def _region(self, region: Region, *, repeats: bool) -> Region:
        block = Block([Value(self.e.graph.types[eclass].type) for eclass in self.inputs])
        known = {(eclass, Mode.VALUE): value for eclass, value in zip(self.inputs, block.args)}
        leaves = {Value(leaf.type): leaf for leaf, _ in self.encoded.leaves}
        self.values.update({leaf: value for value, leaf in leaves.items()})
        self.placement.enter(block.ops, [*block.args, *leaves], repeats=False)
        self.placement.known.update(known)
        self.placement.append(Op("func.return", [self.value(self.root, self.encoded.function)]))
        used = {x: None for op in block.ops for inner in walk(op) for x in inner.operands if x in leaves}
        block.args += used
        self.inputs += [self.class_of[self.encoded.lifter.of[leaves[value]]] for value in used]
        return [block]
