"""Every way to compute what the skeleton needs, found from its operands downwards."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from egraph_ir.ir.affine import Apply
from egraph_ir.ir.types import INDEX, Tensor, Type, Vector, element_bytes, element_of, shape_of
from egraph_ir.pricing.costs import Operation, plain_operation
from egraph_ir.pricing.measure import affine_operator
from egraph_ir.pricing.offer import COMPUTING, ELEMENTWISE, OP_NAMES, Key, Kind, Mode, Offer
from egraph_ir.pricing.sites import Sites, is_open
from egraph_ir.pricing.views import reads_once, source_map
from egraph_ir.terms.graph import EClass, Node, Sized, operands
from egraph_ir.terms.spelling import AFFINE, read_op

VALUE, INLINE, ACCESS, MIN, MAX, SCRATCH = Mode
_LARGEST_IN_MAP = 1 << 62  # MLIR's parser cannot read the most negative index
_LISTS = {"affine.min": MIN, "affine.max": MAX}
_SOURCES = ("Const", "Splat", "Iota", "Acc")  # the parts of a kernel that need no other part
_SIZED = ("Const", "Empty", "Splat", "Expand")  # the ops that take their result's dynamic sizes
_STATIC_FROM = {
    "ExtractSlice": 1,
    "InsertSlice": 2,
    "Pad": 1,
}  # the operand from which constants are attributes


def find_offers(sites: Sites, roots: Iterable[Key]) -> dict[Key, list[Offer]]:
    found: dict[Key, list[Offer]] = {}
    finder, waiting = _Finder(sites), [(root, 1.0) for root in roots][::-1]
    while waiting:
        key, runs = waiting.pop()
        if key not in found:
            finder.runs = (key[1] is not SCRATCH and sites.runs(key[0])) or runs
            offers = found[key] = [offer for offer in finder.offers(*key) if key not in offer.needs]
            waiting += [(need, finder.runs) for offer in offers for need in offer.needs if need not in found]
    return found


class _Finder:
    def __init__(self, sites: Sites) -> None:
        self.sites, self.graph, self.runs = sites, sites.graph, 1.0
        self._nodes: dict[EClass, list[Node]] = {}

    def nodes(self, eclass: EClass) -> list[Node]:
        """The nodes worth offering: a constant alone, and one of each commuted pair. The input's is first."""
        if eclass not in self._nodes:
            nodes, first = self.graph.nodes[eclass], self.sites.first_node.get(eclass)
            if len(nodes) > 1:
                known = [node for node in nodes if node[0] in ("Const", "Data")]
                distinct: dict[Node, Node] = {}
                for node in known or sorted(
                    nodes, key=lambda node: (node != first, node not in self.sites.node_points)
                ):
                    same = (
                        (*node[:4], *sorted(node[4:]))
                        if node[0] == "Binary" and node[1] not in AFFINE
                        else node
                    )
                    if eclass not in operands(node) and (
                        eclass in self.sites.open or not is_open(node, self.sites.open)
                    ):
                        distinct.setdefault(same, node)
                nodes = list(distinct.values())
            self._nodes[eclass] = nodes
        return self._nodes[eclass]

    def offers(self, eclass: EClass, mode: Mode) -> Iterator[Offer]:
        if mode is SCRATCH:
            yield self.scratch(eclass)  # type: ignore[arg-type]
            return
        of = self.graph.types.get(eclass)
        is_tensor, is_closed = of is not None and isinstance(of.type, Tensor), eclass not in self.sites.open
        for node in self.nodes(eclass):
            if node[0] == "Within":
                yield Offer(Kind.SAME, node, ((node[2], mode),))
            elif mode is VALUE:
                yield from self.values(eclass, node, is_tensor) if is_closed else ()
            elif part := self.element(node, mode) if is_tensor else self.operator(node, mode):
                yield part
        if mode in (MIN, MAX):
            yield Offer(Kind.SAME, (), ((eclass, INLINE),))
        elif mode is not VALUE and is_closed and not self.is_literal(eclass, is_tensor):
            yield Offer(Kind.LOAD, (), ((eclass, VALUE),))
        for new in () if eclass in self.graph.constants else self.graph.refinements.get(eclass, ()):
            yield Offer(Kind.REFINED, (), ((new, mode),))

    def is_literal(self, eclass: EClass, is_tensor: bool) -> bool:
        bits = self.graph.constants.get(eclass)
        return bits is not None and (is_tensor or abs(bits) < _LARGEST_IN_MAP)

    def values(self, eclass: EClass, node: Node, is_tensor: bool) -> Iterator[Offer]:
        head, ops = node[0], self.sites.ops.get(eclass, ())
        if head == "Leaf":
            yield Offer(Kind.OP, node)
        elif head == "Reduce":
            yield self.reduction(eclass, node)
        elif head == "Binary" and node[1] in AFFINE:
            if part := self.operator(node, _LISTS.get(node[1], INLINE)):
                whole = Operation(node[1] if node[1] in _LISTS else "affine.apply", (), (INDEX,), self.runs)
                yield Offer(Kind.AFFINE, node, part.needs, (whole, *part.operations))
        elif not is_tensor or head not in (*COMPUTING, *_SOURCES, "View"):
            yield self.op(eclass, node)
        else:
            # What the input wrote in linalg stays there, apart from a splat. The other forms may fuse.
            in_linalg = not ops or any(op.regions for op in ops)
            if in_linalg or head != "Const" or all(op.name != "arith.constant" for op in ops):
                kernels = list(self.kernels(eclass, node))
            else:
                kernels = []
            direct = head in ("Const", "Splat") or (head in ELEMENTWISE and not (ops and in_linalg))
            single = [self.op(eclass, node)] if direct else []
            yield from kernels + single if in_linalg else single + kernels

    def op(self, eclass: EClass, node: Node) -> Offer:
        head, types, constants = node[0], self.graph.types, self.graph.constants
        of, given = types[eclass], list(operands(node))
        if head in _STATIC_FROM:
            first, last = _STATIC_FROM[head], len(given) - (head == "Pad")
            given = [x for n, x in enumerate(given) if not first <= n < last or x not in constants]
        if head in _SIZED:
            given += self.dynamic(node[1].sizes)
        needs = tuple((operand, VALUE) for operand in given)
        if head == "Cast" and not _adds_knowledge(types[given[0]].type, node[1].type):
            return Offer(Kind.OP, node, needs)
        operand_types, size = tuple(types[x].type for x in given if x in types), self.sites.bytes(of)
        name = (
            read_op(node[1])[0]
            if head in ELEMENTWISE
            else OP_NAMES.get(head) or self.sites.encoded.terms.named[node[1]].name
        )
        if head in ("Const", "Copy"):
            operation = Operation(name, operand_types, (of.type,), self.runs if given else 1, size, size)
        else:
            operation = plain_operation(name, operand_types, (of.type,), self.runs, size)
        scalar = (Operation(name, (), (element_of(of.type),)),) if head == "Const" and given else ()
        return Offer(Kind.OP, node, needs, (operation, *scalar))

    def dynamic(self, sizes: Iterable[EClass]) -> list[EClass]:
        return [size for size in sizes if size not in self.graph.constants]

    def scratch(self, of: Sized) -> Offer:
        needs = tuple((size, VALUE) for size in self.dynamic(of.sizes))
        return Offer(
            Kind.SCRATCH, ("Empty", of), needs, (Operation("tensor.empty", (), (of.type,), self.runs),)
        )

    def operator(self, node: Node, mode: Mode) -> Offer | None:
        """An index node as a part of an affine map."""
        if node[0] == "Const" and mode is INLINE and abs(node[2]) < _LARGEST_IN_MAP:
            return Offer(Kind.PART, node)
        if node[0] != "Binary" or node[1] not in AFFINE or _LISTS.get(node[1], INLINE) is not mode:
            return None
        is_sign = node[1] == "affine.mul" and self.graph.constants.get(node[5]) == -1
        operations = () if is_sign else (affine_operator(AFFINE[node[1]][1], self.runs),)
        return Offer(Kind.PART, node, ((node[4], mode), (node[5], mode)), operations)

    def element(self, node: Node, mode: Mode) -> Offer | None:
        """A tensor node as a part of a kernel's body."""
        head = node[0]
        if head in _SOURCES:
            needs = ((node[2], VALUE),) if head == "Splat" else ()
            named = {"Const": ("arith.constant", 1.0), "Iota": ("linalg.index", self.each(node[1]))}.get(head)
            results = (element_of(node[1].type),)
            return Offer(
                Kind.PART, node, needs, (Operation(named[0], (), results, named[1]),) if named else ()
            )
        if through := source_map(node, self.graph):
            # A reshape in a map hides which op the kernel was, so it must save more than the op does.
            work = sum(isinstance(result, Apply) for result in through.results) * self.each(node[1])
            operations = (affine_operator("arith.addi", self.runs),) * 2 + (
                affine_operator("arith.muli", work / 8),
            ) * (work > 0)
            inner = mode if reads_once(node) else ACCESS
            return Offer(
                Kind.PART, node, ((node[-1], inner),), operations if head in ("Expand", "Collapse") else ()
            )
        if head not in COMPUTING or mode is ACCESS:
            return None
        of, given = node[1 if head == "Extract" else 3], list(operands(node))
        if isinstance(element_of(of.type), Vector) or not all(x in self.graph.types for x in given):
            return None
        needs = tuple((x, VALUE if head == "Extract" and n == 0 else INLINE) for n, x in enumerate(given))
        name = OP_NAMES.get(head) or read_op(node[1])[0]
        types = tuple(element_of(self.graph.types[x].type) for x in given)
        return Offer(Kind.PART, node, needs, (Operation(name, types, (element_of(of.type),), self.each(of)),))

    def each(self, of: Sized) -> float:
        return self.runs * self.sites.count(of.sizes)

    def kernel_name(self, eclass: EClass, default: str = "linalg.generic") -> str:
        return next((op.name for op in self.sites.ops.get(eclass, ()) if op.maps is not None), default)

    def kernels(self, eclass: EClass, node: Node) -> Iterator[Offer]:
        """The node at the root of a parallel kernel: into each destination that the input has, or a new one."""
        if not (part := self.element(node, INLINE)):
            return
        of, size = self.graph.types[eclass], self.sites.bytes(self.graph.types[eclass])
        name = "linalg.fill" if node[0] in ("Const", "Splat") else self.kernel_name(eclass)
        for dest in (*self.destinations(eclass), (of, SCRATCH)):
            whole = Operation(name, (), (of.type,), self.runs, size * (dest[1] is SCRATCH), size)
            yield Offer(Kind.KERNEL, node, (*part.needs, dest), (whole, *part.operations))

    def destinations(self, eclass: EClass) -> list[Key]:
        graph, hints = self.graph, self.sites.encoded.lifter.destinations
        found = [graph.class_of[hints[op]] for op in self.sites.ops.get(eclass, ()) if op in hints]
        return [
            (dest, VALUE)
            for dest in list(dict.fromkeys(found))[:4]
            if graph.types[dest].sizes == graph.types[eclass].sizes
            and all(node[0] != "Empty" for node in graph.nodes[dest])
        ]

    def reduction(self, eclass: EClass, node: Node) -> Offer:
        _, of, _, _, _, sizes, inits, bodies = node
        needs = [*((body, INLINE) for body in bodies), *((x, VALUE) for x in (*inits, *self.dynamic(sizes)))]
        written = self.sites.count(sizes) * element_bytes(element_of(of.type))
        ops = [op for op in self.sites.ops.get(eclass, ()) if op.maps is not None]
        types = tuple(operand.type for op in ops[:1] for operand in op.operands)
        whole = Operation(self.kernel_name(eclass), types, (of.type,), self.runs, 0, written)
        return Offer(Kind.KERNEL, node, tuple(needs), (whole,))


def _adds_knowledge(source: Type, result: Type) -> bool:
    """Whether a cast must stay: one that only forgets sizes is left to the users that need it."""
    if not isinstance(source, Tensor) or not isinstance(result, Tensor):
        return True
    return any(given is None and size is not None for given, size in zip(shape_of(source), result.shape))
