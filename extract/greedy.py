"""Sharing-aware extraction: a local search that starts from the input's own term and never loses ground."""

from math import inf, ulp
from time import monotonic

from egraph_ir.extract.extraction import Extraction, NotATerm, price
from egraph_ir.extract.graph import NO_NODE, Graph
from egraph_ir.extract.moves import Moves
from egraph_ir.extract.selection import ROUNDING, Selection
from egraph_ir.extract.tree import repair, tree_choice

# In a larger graph with few alternatives, the bottom-up choice takes a third of the time and rarely helps.
_SMALL_GRAPH = 5000
# Past this many children, comparing two nodes takes longer than trying the switch.
_WIDE_NODE = 8


def greedy(graph: Graph, time_limit: float | None = None) -> Extraction:
    """A term of low DAG cost, never above that of the graph's `start`."""
    deadline = inf if time_limit is None else monotonic() + time_limit
    search = _Search(_first_term(graph), deadline)
    search.descend()
    if graph.start and (len(graph.node_class) <= _SMALL_GRAPH or search.spare_nodes()):
        rival = Selection(graph, tree_choice(graph))
        if rival.cost() < search.term.cost() * (1 - ROUNDING):
            search = _Search(rival, deadline)
            search.descend()
    search.escape()
    search.restore()
    return price(graph, search.term.choice)


def polish(graph: Graph, choice: list[int]) -> Extraction:
    """Another extractor's term, with the single switches that pay and the start's nodes that cost nothing."""
    search = _Search(Selection(graph, choice), inf)
    search.descend()
    search.restore()
    return price(graph, search.term.choice)


def _first_term(graph: Graph) -> Selection:
    if not graph.start:
        return Selection(graph, tree_choice(graph))
    wanted = [NO_NODE] * len(graph.class_nodes)
    for eclass, node in graph.start.items():
        if graph.node_cost[node] < inf:
            wanted[eclass] = node
    try:
        return Selection(graph, wanted)
    except NotATerm:
        return Selection(graph, repair(graph, wanted, tree_choice(graph)))


class _Search:
    """Each phase ends when it gains no more, or has done its share of work, which is linear in the graph."""

    def __init__(self, term: Selection, deadline: float) -> None:
        self.term, self.graph, self.deadline = term, term.graph, deadline
        self.size = len(self.graph.node_class) + sum(map(len, self.graph.node_children))
        self.work_limit = 0

    def spare_nodes(self) -> int:
        """The nodes past eight for each live class. The more there are, the more a descent misses."""
        live = len(self.term.uses) - self.term.uses.count(0)
        return max(len(self.graph.node_class) - 8 * live, 0)

    def descend(self) -> None:
        """Make single switches that lower the cost, and look further afield once the near ones are made."""
        term = self.term
        # The first sweep has room to reach every class.
        self._allow(4 * term.reach * self.size)
        term.suggest()
        gained = self._sweep()
        self._allow(3 * self.size + 20_000 + 100 * self.spare_nodes())
        while (gained or term.out_of_reach) and self._may_go_on():
            if gained:
                term.suggest()
            else:
                term.reach *= 8
            term.out_of_reach = False
            gained = self._sweep()

    def escape(self) -> None:
        """Try moves of several switches, at the dearest classes first."""
        self.term.reach = max(self.term.reach, 64)
        moves = Moves(self.term)
        for phase, most in (self._share_all, 5_000), (self._move_all, 20_000):
            self._allow(max(min(50 * self.size, most), self.size // 4) + 100 * self.spare_nodes())
            while phase(moves) and self._may_go_on():
                self.term.suggest()
                self._sweep()

    def restore(self) -> None:
        """Go back to the start's node wherever that costs nothing."""
        term, start = self.term, self.graph.start
        self._allow(10 * self.size + 20_000)
        term.reach = max(term.reach, 512)
        while term.work < self.work_limit:
            term.journal.clear()
            term.work += len(start) // 4
            left = [eclass for eclass, node in start.items() if term.choice[eclass] != node]
            for eclass in sorted(left, key=lambda eclass: (-term.level[eclass], eclass)):
                if term.uses[eclass] and term.choice[eclass] != start[eclass] and term.work < self.work_limit:
                    term.switch(start[eclass], ulp(0), lambda dead: start.get(dead, term.choice[dead]))
            if not term.journal:
                break

    def _allow(self, work: int) -> None:
        self.work_limit = self.term.work + work

    def _may_go_on(self) -> bool:
        return self.term.work < self.work_limit and monotonic() < self.deadline

    def _sweep(self) -> bool:
        """Try each node of each live class."""
        term, members = self.term, self.graph.class_nodes
        gained = False
        for eclass in term.live():
            if len(members[eclass]) > 1 and term.uses[eclass]:
                for node in members[eclass]:
                    if node != term.choice[eclass] and self._may_gain(node, term.choice[eclass]):
                        gained |= term.switch(node, 0) is not None
                        term.journal.clear()
                        if not self._may_go_on():
                            return gained
        return gained

    def _may_gain(self, node: int, old: int) -> bool:
        """A node that is no cheaper than the old one can only gain by letting a child die."""
        graph, uses = self.graph, self.term.uses
        before, after = graph.node_children[old], graph.node_children[node]
        if graph.node_cost[node] < graph.node_cost[old] or len(before) > _WIDE_NODE:
            return True
        for child in before:  # noqa: SIM110 (a generator is slower)
            if uses[child] <= len(before) and child not in after:
                return True
        return False

    def _share_all(self, moves: Moves) -> bool:
        return bool(sum(moves.share(eclass) for eclass in moves.shareable() if self._may_go_on()))

    def _move_all(self, moves: Moves) -> bool:
        term, graph = self.term, self.graph
        classes = sorted(term.live(), key=lambda eclass: -graph.node_cost[term.choice[eclass]])
        gained = False
        for eclass in classes:
            if term.uses[eclass] > 1:
                gained |= moves.evict(eclass)
            for node in graph.class_nodes[eclass]:
                if not self._may_go_on():
                    return gained
                gained |= moves.adopt(node)
        return gained
