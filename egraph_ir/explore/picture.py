"""An e-graph as a Graphviz picture: a box for each class, with its nodes inside."""

from __future__ import annotations

import functools
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from egraph_ir.displayed import Displayed
from egraph_ir.errors import Error
from egraph_ir.explore.held import Held
from egraph_ir.explore.labels import describe
from egraph_ir.ir.nodes import Value, reachable
from egraph_ir.pricing.alternative import Alternative, Choice, Kind
from egraph_ir.terms.graph import EClass, Node, in_one_order

MOST_CLASSES = 30
MOST_NODES = 6  # in one class
PATIENCE = 60  # seconds for Graphviz
LEGEND = (
    "A box holds equal forms of one value, and arrows lead to operands. Green marks what extraction picks. "
    "A dashed arrow leads to a refinement, which may replace the value."
)
_STYLE = """compound=true; nodesep=0.2; ranksep=0.45; fontname="Helvetica"; fontsize=10; labeljust=l
node [shape=box, style="filled,rounded", fillcolor=white, color="#777777"]
node [fontname="Helvetica", fontsize=10, height=0.3]
edge [color="#999999", arrowsize=0.6, fontname="Helvetica", fontsize=8]"""
_CHOSEN_NODE = 'fillcolor="#c6efce", color="#1a7f37", penwidth=2'
_CHOSEN_EDGE = 'color="#1a7f37", penwidth=1.5'


@dataclass(frozen=True)
class Picture(Displayed):
    dot: str
    caption: str

    @functools.cached_property
    def svg(self) -> str:
        if (program := shutil.which("dot")) is None:
            raise Error(
                "drawing needs Graphviz's 'dot' on the PATH: "
                "apt install graphviz, brew install graphviz or conda install graphviz"
            )
        try:
            done = subprocess.run(
                [program, "-Tsvg"], input=self.dot, capture_output=True, encoding="utf-8", timeout=PATIENCE
            )
        except subprocess.TimeoutExpired:
            raise Error(f"Graphviz did not finish in {PATIENCE} seconds; draw fewer classes") from None
        if done.returncode:
            raise Error(f"Graphviz failed: {done.stderr.strip()}")
        return done.stdout[done.stdout.index("<svg") :]

    def __repr__(self) -> str:
        return "<Picture: see .dot and .svg>"


def draw(
    functions: Sequence[tuple[Held, Choice]],
    names: Mapping[Value, str],
    centre: EClass | None,
    most: int | None,
) -> Picture:
    """At most `most` classes: those nearest to `centre`, or to what the functions return."""
    lines, drawn, total = list[str](), 0, 0
    for n, (held, choice) in enumerate(functions):
        drawing = _Drawing(f"f{n}_", held, choice, names)
        reached = drawing.nearest(centre)
        shown = reached if most is None else reached[: max(most - drawn, 0)]
        lines += drawing.lines(shown)
        drawn, total = drawn + len(shown), total + len(reached)
    cut = f"{drawn} of {total} classes are shown" * (drawn < total)
    text = "\n".join(["digraph egraph {", _STYLE, f"label={_quoted(cut)}", *lines, "}\n"])
    return Picture(text, LEGEND)


def _quoted(text: str) -> str:
    """A DOT string in which no character is an escape or an entity, and every line is short."""
    lines = (line if len(line) <= 60 else line[:57] + "..." for line in text.split("\n"))
    printable = ("".join(char if char.isprintable() else "?" for char in line) for line in lines)
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in printable)
    return '"' + "\\n".join(escaped) + '"'


def _alternatives(choice: Choice) -> Iterator[tuple[EClass, Alternative]]:
    for (eclass, _), alternative in choice.items():
        yield eclass, alternative
        yield from _alternatives(alternative.parts or {})


class _Drawing:
    """One function. Its DOT names start with `prefix`."""

    def __init__(self, prefix: str, held: Held, choice: Choice, names: Mapping[Value, str]) -> None:
        self.prefix, self.function, self.sites = prefix, held.name, held.sites
        self.graph, self.names = held.sites.graph, held.class_names(names)
        self.chosen = {one.node for _, one in _alternatives(choice) if one.kind is not Kind.SCRATCH}
        self.taken = {(own, one.kind, one.needs[-1][0]) for own, one in _alternatives(choice) if one.needs}
        roots = self.sites.encoded.roots
        self.roots = {op: [self.graph.class_of[term] for term in terms] for op, terms in roots.items()}

    def nodes(self, eclass: EClass) -> list[Node]:
        return self.distinct(eclass)[:MOST_NODES]

    def distinct(self, eclass: EClass) -> list[Node]:
        """The chosen nodes, then the input's, then the others, with one of each commuted pair."""
        own, found = self.sites.node_points, dict[Node, Node]()
        for node in sorted(self.graph.nodes[eclass], key=lambda x: (x not in self.chosen, x not in own)):
            found.setdefault(in_one_order(node) if self.commutes(node) else node, node)
        return list(found.values())

    def commutes(self, node: Node) -> bool:
        return node.head == "Binary" and ("commutative", node.op) in self.sites.encoded.terms.facts

    def destinations(self, eclass: EClass) -> list[EClass]:
        """Where the input's linalg ops write this value, unless that is just an empty tensor."""
        hints, class_of = self.sites.encoded.lifter.destinations, self.graph.class_of
        found = dict.fromkeys(class_of[hints[op]] for op in self.sites.ops.get(eclass, ()) if op in hints)
        return [dest for dest in found if dest != eclass and self.sites.first_node[dest].head != "Empty"]

    def refinements(self, eclass: EClass) -> list[EClass]:
        return [new for new in self.graph.refinements.get(eclass, ()) if self.graph.nodes[new]]

    def nearest(self, centre: EClass | None) -> list[EClass]:
        """What the skeleton needs, from its last op upwards, or in both directions from `centre`."""
        near: dict[EClass, list[EClass]] = defaultdict(list)
        for eclass in range(len(self.graph.nodes)):
            near[eclass] = [x for node in self.nodes(eclass) for x in describe(self.sites, node)[1]]
            near[eclass] += self.refinements(eclass) + self.destinations(eclass)
        needed = reachable([x for given in reversed(self.roots.values()) for x in given], near.__getitem__)
        if centre is None:
            return needed
        uses = [(user, x) for user in needed for x in near[user]]
        for user, operand in uses:
            near[operand] += [user] * (operand == centre or operand not in self.graph.constants)
        return reachable([centre], near.__getitem__)

    def lines(self, classes: Sequence[EClass]) -> Iterator[str]:
        shown = set(classes)
        for eclass in classes:
            yield from self._box(eclass)
        for eclass in classes:
            yield from self._edges(eclass, shown)
            yield from self._links(eclass, shown)
        users = [(op, given) for op, given in self.roots.items() if shown.intersection(given)]
        for n, (op, given) in enumerate(users[: max(len(classes), MOST_NODES)]):
            label = op.name + f"\n@{self.function}" * (op.name == "func.return")
            yield f'{self.prefix}op{n} [label={_quoted(label)}, style=filled, fillcolor="#dbe9f7"]'
            for eclass in (eclass for eclass in given if eclass in shown):
                yield self._edge(f"{self.prefix}op{n}", eclass, _CHOSEN_EDGE)

    def _box(self, eclass: EClass) -> Iterator[str]:
        names, of = self.names.get(eclass, []), self.graph.types.get(eclass)
        title = " = ".join(names[:4] + ["..."] * (len(names) > 4))
        hidden = len(self.distinct(eclass)) - MOST_NODES
        parts = (title, str(of.type) if of else "", f"{hidden} more forms" * (hidden > 0))
        label = _quoted("\n".join(filter(None, parts)))
        yield f'subgraph cluster_{self.prefix}{eclass} {{ label={label}; style="filled,rounded"'
        yield '  color="#cccccc"; fillcolor="#f4f4f4"'
        for n, node in enumerate(self.nodes(eclass)):
            style = f", {_CHOSEN_NODE}" * (node in self.chosen)
            yield f"  {self.prefix}{eclass}_{n} [label={_quoted(describe(self.sites, node)[0])}{style}]"
        yield "}"

    def _edges(self, eclass: EClass, shown: set[EClass]) -> Iterator[str]:
        for n, node in enumerate(self.nodes(eclass)):
            tail, given = f"{self.prefix}{eclass}_{n}", describe(self.sites, node)[1]
            color = _CHOSEN_EDGE * (node in self.chosen)
            for position, operand in enumerate(given):
                number = f'taillabel="{position}"' * (len(given) > 1 and not self.commutes(node))
                if operand == eclass:
                    yield f"{tail} -> {tail} [{number}]"
                elif operand in shown:
                    yield self._edge(tail, operand, color, number)
            if not shown.issuperset(given):
                yield f'{tail}_cut [label="...", shape=plaintext, style=""]'
                yield f"{tail} -> {tail}_cut [style=dotted]"

    def _links(self, eclass: EClass, shown: set[EClass]) -> Iterator[str]:
        """The arrows from a class as a whole."""
        for kind, style, targets in (
            (Kind.REFINED, 'style=dashed, label=" may become"', self.refinements(eclass)),
            (Kind.KERNEL, 'label=" outs"', self.destinations(eclass)),
        ):
            for target in (target for target in targets if target in shown):
                color = _CHOSEN_EDGE * ((eclass, kind, target) in self.taken)
                tail = f"{self.prefix}{eclass}"
                yield self._edge(f"{tail}_0", target, color, style, f"ltail=cluster_{tail}")

    def _edge(self, tail: str, eclass: EClass, *styles: str) -> str:
        attributes = ", ".join(filter(None, [f"lhead=cluster_{self.prefix}{eclass}", *styles]))
        return f"{tail} -> {self.prefix}{eclass}_0 [{attributes}]"
