"""Twins in exact arithmetic for the input's sums of products, on which the `algebra` laws work.

A twin is a tree of Contract and Addition terms. It reaches through the values that nothing else uses, and
through the views and reshapes between them, which only rename indices.
"""

from __future__ import annotations

import contextlib
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from egraph_ir.ir.affine import Var
from egraph_ir.ir.attributes import float_bits
from egraph_ir.ir.contractions import Indexing, Indices, NoIndexing, composed, indexing
from egraph_ir.ir.types import Float, Int, Shape
from egraph_ir.terms.dataflow import Dataflow
from egraph_ir.terms.spelling import float_constants, read_loops
from egraph_ir.terms.table import Term

# The laws take time that is exponential in these, so a larger tree is cut. The next round crosses a cut.
MOST_OPS, MOST_FACTORS, HIGHEST_POWER = 20, 6, 6
MOST_LOOPS = 4  # of an op in a tree of over two sums, as each result between has many orders
FORMS_PER_OP = 100  # on average. The search stops there, but for that of a plain chain
MOST_PRODUCTS = 13_000  # in all chains of contractions. A stretch of n has about n^3 / 6
_REASSOCIATES = 8 | 64  # the flags reassoc and nsz


class Read(NamedTuple):
    indices: Indices
    source: Term | Tree  # a term is a leaf


@dataclass(eq=False)
class Tree:
    head: str
    left: Read
    right: Read
    rank: int
    sizes: Shape
    term: Term | None = None  # None if the input has no such value
    ops: int = field(init=False)
    sums: int = field(init=False)  # the contractions among them that sum over a loop
    factors: frozenset[object] = field(init=False)  # of the product that it is

    def __post_init__(self) -> None:
        below = self.subtrees
        self.ops = 1 + sum(tree.ops for tree in below)
        self.sums = (self.rank < len(self.sizes)) + sum(tree.sums for tree in below)
        sources = (self.left.source, self.right.source) if self.head == "Contract" else ()
        self.factors = frozenset().union(*(x.factors or {x} if isinstance(x, Tree) else {x} for x in sources))

    @property
    def subtrees(self) -> list[Tree]:
        return [read.source for read in (self.left, self.right) if isinstance(read.source, Tree)]

    def walk(self) -> Iterator[Tree]:
        yield self
        for tree in self.subtrees:
            yield from tree.walk()


def state_twins(flow: Dataflow) -> None:
    twins = _Twins(flow)
    for term, row in enumerate(flow.rows):
        if row[0] == "Reduce" or (row[0] == "Binary" and twins.may_reassociate(term)):
            twins.grow(term)
    for tree in twins.roots.values():
        if twins.has_laws(tree):
            with contextlib.suppress(NoIndexing):
                twins.state(tree)
    twins.state_siblings()


def _plain(rank: int) -> Indices:
    return tuple(map(Var, range(rank)))


class _Twins:
    def __init__(self, flow: Dataflow) -> None:
        self.flow, self.terms, self.rows = flow, flow.terms, flow.terms.rows
        self.trees: dict[Term, Tree] = {}
        self.roots: dict[Term, Tree] = {}
        self.exact: dict[tuple[Term, Indexing], list[tuple[Term, Term]]] = defaultdict(list)
        reductions = [term for term, row in enumerate(flow.rows) if row[0] == "Reduce"]
        self.stretch = max(math.isqrt(6 * MOST_PRODUCTS // (len(reductions) + 1)), 4)
        self.is_fast = ("fast-math",) in self.terms.facts
        self.has_sums, self.open = bool(reductions), set[Term]()
        for term, row in enumerate(flow.rows) if reductions else ():
            if row[0] == "Acc" or (row[0] in ("Unary", "Binary", "Ternary") and self.open & set(row[4:])):
                self.open.add(term)

    def type_of(self, term: Term) -> Term:
        row = self.rows[term]
        return int(row[3 if row[0] == "Binary" else 1])

    def element(self, term: Term) -> Any:
        return self.terms.named.get(self.rows[self.type_of(term)][1])

    def may_reassociate(self, term: Term) -> bool:
        element, flags = self.element(term), self.rows[term][2]
        if getattr(self.rows[self.type_of(term)], "encoding", ""):  # no kernel can loop over it
            return False
        if isinstance(element, Float):
            return element.width >= 16 and (self.is_fast or flags & _REASSOCIATES == _REASSOCIATES)
        return isinstance(element, Int) and self.has_sums and self.rows[self.type_of(term)][0] == "Tensor"

    def grow(self, term: Term) -> None:
        """The largest tree for a term that the limits allow: through both operands, one or neither."""
        for limit in (self.stretch + MOST_OPS, MOST_OPS // 2, 0):
            self.limit, self.taken = limit, list[Term]()
            tree = self.reduction(term) if self.rows[term][0] == "Reduce" else self.elementwise(term)
            if tree is None:
                return
            is_chain = tree.sums == tree.ops
            if (
                limit
                and tree.sums > 2
                and any(sum(size != 1 for size in x.sizes) > MOST_LOOPS for x in tree.walk())
            ):
                continue
            if not limit or (
                tree.ops < self.stretch
                if is_chain
                else tree.ops <= MOST_OPS and len(tree.factors) <= MOST_FACTORS
            ):
                break
            self.terms.has_cut_chain |= is_chain
        assert tree
        tree.term = term
        self.trees[term] = self.roots[term] = tree
        for inner in self.taken:
            self.roots.pop(inner, None)

    def elementwise(self, term: Term) -> Tree | None:
        _, name, _, _, first, second = self.rows[term]
        shape, kind = self.flow.shape(term), name.partition(".")[2]
        if (
            term in self.open
            or kind[:-1] not in ("add", "sub", "mul", "div", "pow", "fpow")
            or name.startswith("affine.")
        ):
            return None
        a, b = (self.read(x, _plain(len(shape)), shape, term) for x in (first, second))

        def tree(head: str, left: Read, right: Read) -> Tree:
            return Tree(head, left, right, len(shape), shape)

        if kind[:-1] in ("add", "mul"):
            return tree("Addition" if kind[:-1] == "add" else "Contract", a, b)
        if kind[:-1] == "sub":
            return tree("Addition", a, self.scaled(b, shape, self.number(term, -1)))
        if kind == "divf":
            return self.quotient(term, a, second, shape)
        exponent = next((n for n in range(2, HIGHEST_POWER + 1) if self.is_number(second, n)), 0)
        power = tree("Contract", a, a) if exponent and not isinstance(a.source, Tree) else None
        for _ in range(exponent - 2):
            power = power and tree("Contract", Read(_plain(len(shape)), power), a)
        return power

    def quotient(self, term: Term, dividend: Read, divisor: Term, shape: Shape) -> Tree | None:
        """A division by a constant or by a broadcast is a product with its reciprocal."""
        self.limit = 0
        indices, source = self.read(divisor, _plain(len(shape)), shape, term)
        assert not isinstance(source, Tree)
        if not self.is_fast or (self.rows[source][0] != "Const" and self.flow.shape(source) == shape):
            return None
        one, sizes = self.number(term, 1, like=source), self.terms.sizes.get(source, ())
        reciprocal = self.terms.sized(
            self.terms.add("Binary", "arith.divf", 0, self.rows[one][1], one, source), sizes
        )
        return Tree("Contract", dividend, Read(indices, reciprocal), len(shape), shape)

    def scaled(self, read: Read, shape: Shape, factor: Term) -> Read:
        """On the source's own shape, which may be smaller than that of the loops."""
        source = read.source
        own = source.sizes[: source.rank] if isinstance(source, Tree) else self.flow.shape(source)
        return Read(
            read.indices, Tree("Contract", Read(_plain(len(own)), source), Read((), factor), len(own), own)
        )

    def reduction(self, term: Term) -> Tree | None:
        _, _, spelled, _, _, sizes, inits, bodies = self.rows[term]
        flow, loops, shape = self.flow, read_loops(spelled), self.flow.shape(term)
        (init, *others), (body, *_) = flow.terms.items(inits), flow.terms.items(bodies)
        written = loops.maps[0].positions
        kept = [loop for loop in written if loop is not None]
        row = self.rows[body]
        terms = [x for x in row[4:] if x not in self.open] if row[1] in ("arith.addf", "arith.addi") else []
        if (
            others
            or len(terms) != 1
            or sorted(self.rows[x][0] == "Acc" for x in row[4:]) != [False, True]
            or len(set(kept)) != len(kept)
            or any(loop is None and size != 1 for loop, size in zip(written, shape))
        ):
            return None
        extents = flow.terms.items(sizes)
        summed = [
            loop for loop, size in enumerate(extents) if loop not in kept and self.terms.constant(size) != 1
        ]
        order = [*written, *summed]
        values = [Var(order.index(loop)) if loop in order else 0 for loop in range(len(extents))]
        space = (*shape, *(self.terms.constant(extents[loop]) for loop in summed))
        is_product = self.rows[terms[0]][:2] in (("Binary", "arith.mulf"), ("Binary", "arith.muli"))
        is_zero = self.terms.constant(init) == 0
        if is_product and is_zero:
            self.note_exact(term, terms[0], tuple(values), space)
        # An empty sum hides a factor that is poison or unset, which a law would move out of it.
        may_hide_poison = None in space[len(shape) :] and flow.may_lapse
        if not self.may_reassociate(body) or 0 in space or may_hide_poison:
            return None
        if (
            is_product
            and len(flow.users[terms[0]]) == 1
            and terms[0] not in flow.results
            and self.may_reassociate(terms[0])
        ):
            a, b = (self.read(x, tuple(values), space, terms[0]) for x in self.rows[terms[0]][4:])
            self.taken.append(terms[0])
        else:
            ones = self.number(body, 1, sizes=[extents[loop] for loop in summed])
            a, b = (
                self.read(terms[0], tuple(values), space, body),
                Read(_plain(len(space))[len(shape) :], ones),
            )
        product, whole = Tree("Contract", a, b, len(shape), space), _plain(len(shape))
        return (
            product
            if is_zero
            else Tree(
                "Addition", Read(whole, product), self.read(init, whole, shape, None), len(shape), shape
            )
        )

    def note_exact(self, term: Term, product: Term, values: Indices, space: Shape) -> None:
        """A contraction of two stored operands from +0, as a Contract of those is, bit for bit."""
        limit, self.limit = self.limit, 0
        a, b = (self.read(x, values, space, product) for x in self.rows[product][4:])
        self.limit = limit
        if all(self.flow.shape(x.source) != space for x in (a, b) if not isinstance(x.source, Tree)):
            with contextlib.suppress(NoIndexing):
                found = self.indexing(
                    Tree("Contract", a, b, len(self.flow.shape(term)), space), is_sized=False
                )
                assert not isinstance(a.source, Tree) and not isinstance(b.source, Tree)
                if (term, b.source) not in self.exact[a.source, found]:
                    self.exact[a.source, found].append((term, b.source))

    def read(self, term: Term, indices: Indices, space: Shape, user: Term | None) -> Read:
        """How loops of sizes `space` read a term. It is looked into if only `user` reaches it."""
        is_alone = True
        while True:
            is_alone &= len(set(self.flow.users[term])) == 1 and (
                user is None or user in self.flow.users[term]
            )
            if not (view := self.flow.viewed(term)):
                break
            indices, user, term = composed(view[0].results, indices, space), term, view[1]
        row, tree = self.rows[term], self.trees.get(term)
        if row[0] in ("Const", "Splat") and self.terms.sizes.get(term):
            return Read((), self.terms.sized(self.terms.add(row[0], self.tensor(row[1], ()), row[2]), ()))
        # One row of a larger tensor would leave a loop that is shorter than the dimension it indexes.
        is_whole = all(
            not isinstance(index, int) or size == 1 for index, size in zip(indices, self.flow.shape(term))
        )
        is_power = tree is not None and len(tree.factors) == 1 and not tree.sums
        if tree is None or not is_whole or not (is_alone or is_power) or tree.ops >= self.limit:
            return Read(indices, term)
        self.taken.append(term)
        return Read(indices, tree)

    def tensor(self, like: Term, sizes: Sequence[Term]) -> Term:
        """The type with these sizes and the element of the type `like`, if that is a tensor's."""
        head, element, *_ = self.rows[like]
        return self.terms.add("Tensor", element, self.terms.list(sizes), "") if head == "Tensor" else like

    def number(
        self, term: Term, number: int, *, like: Term | None = None, sizes: Sequence[Term] = ()
    ) -> Term:
        element, sizes = self.element(term), sizes if like is None else self.terms.sizes.get(like, ())
        bits = (
            float_constants(element)[repr(float(number))]
            if isinstance(element, Float)
            else element.wrap(number)
        )
        return self.terms.sized(self.terms.add("Const", self.tensor(self.type_of(term), sizes), bits), sizes)

    def is_number(self, term: Term, number: int) -> bool:
        element = self.element(term) if self.rows[term][0] == "Const" else None
        return element is not None and self.rows[term][2] == (
            float_bits(number, element) if isinstance(element, Float) else number
        )

    def has_laws(self, root: Tree) -> bool:
        """Whether a law could apply: to several ops around a sum, to a convolution, or to a polynomial."""
        trees = list(root.walk())
        if root.sums:
            return root.ops > 1 or ("for-target",) in self.terms.facts
        leaves = [
            x.source
            for tree in trees
            for x in (tree.left, tree.right)
            if tree.head == "Contract" and not isinstance(x.source, Tree)
        ]
        is_float = isinstance(self.element(root.term or 0), Float)
        return is_float and any(tree.head == "Addition" for tree in trees) and len(set(leaves)) < len(leaves)

    def indexing(self, tree: Tree, *, is_sized: bool) -> Indexing:
        new = indexing(tree.left.indices, tree.right.indices, range(tree.rank), tree.sizes)
        if len(new.sizes) != len(tree.sizes):
            raise NoIndexing
        sizes = (
            size if is_sized or new.source(loop) is None else None for loop, size in enumerate(new.sizes)
        )
        return new._replace(sizes=tuple(sizes))

    def state(self, root: Tree) -> None:
        """Where every index is plain, operands give the sizes. So all links of a chain have one indexing."""
        trees, terms = list(root.walk()), self.terms
        indices = (index for tree in trees for read in (tree.left, tree.right) for index in read.indices)
        is_sized = not all(isinstance(index, Var | int) for index in indices)
        indexings = {tree: self.indexing(tree, is_sized=is_sized) for tree in trees}
        like, made = self.type_of(root.term or 0), dict[Tree, Term]()

        def operand(source: Term | Tree) -> Term:
            if isinstance(source, Tree):
                terms.fact("transparent", made[source])
                return made[source]
            return terms.add("Factor", self.tensor(like, terms.sizes.get(source, ())), source)

        terms.fact("searching")
        terms.most_twins += FORMS_PER_OP * root.ops + root.ops**3 * (root.sums == root.ops)
        for tree in reversed(trees):
            made[tree] = terms.add(
                tree.head, indexings[tree], operand(tree.left.source), operand(tree.right.source)
            )
            terms.fact("spelled-by-input", made[tree])
            if tree.term is None:
                terms.fact("derived", made[tree])
            else:
                terms.fact("has-twin", tree.term, self.type_of(tree.term), made[tree])

    def state_siblings(self) -> None:
        for (shared, how), products in self.exact.items():
            for first, second in itertools.pairwise(products):
                self.terms.most_twins += 2
                self.terms.fact("siblings", how, shared, *first, *second)
