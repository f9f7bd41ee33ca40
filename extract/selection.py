"""A term under local search: its nodes, how often each class is used, and an order that excludes cycles."""

from collections.abc import Callable, Sequence
from itertools import compress
from math import inf
from typing import Any

from egraph_ir.extract.extraction import postorder, total_cost
from egraph_ir.extract.graph import NO_NODE, Graph
from egraph_ir.extract.tree import settle

# Sums of the same costs in another order differ by about this share, which is no gain.
ROUNDING = 1e-13
_SMALL_TERM = 4  # classes


class Selection:
    """A class is live while `uses` counts a root or a live user.

    A dead class's `choice` is only a suggestion, and `estimate` is what that would add to the term.
    Each live class has a higher `level` than its children, so a search for a cycle can skip all that lies
    lower. `work` counts the classes visited; a switch gives up when it has seen `reach` of them to no gain.
    """

    def __init__(self, graph: Graph, choice: Sequence[int]) -> None:
        self.graph = graph
        self.choice = list(choice)
        self.uses = uses = [0] * len(choice)
        self.level = level = [0.0] * len(choice)
        self.estimate = [0.0] * len(choice)
        self.work = 0
        self.reach = 16
        self.out_of_reach = False
        self.journal: list[tuple[list[Any], int, Any]] = []
        for root in graph.roots:
            uses[root] += 1
        children = graph.node_children
        for position, eclass in enumerate(postorder(graph, choice)):
            level[eclass] = position
            for child in children[choice[eclass]]:
                uses[child] += 1

    def live(self) -> list[int]:
        """The live classes, users first."""
        classes = compress(range(len(self.uses)), self.uses)
        return sorted(classes, key=self.level.__getitem__, reverse=True)

    def cost(self) -> float:
        """The term's DAG cost."""
        return total_cost(self.graph, compress(self.choice, self.uses))

    def suggest(self) -> None:
        """Give each dead class the node that adds least to the present term. This cannot be undone."""
        self.journal.clear()
        nodes = []
        for eclass in [eclass for eclass, count in enumerate(self.uses) if not count]:
            self.choice[eclass] = NO_NODE
            nodes += self.graph.class_nodes[eclass]
        self.work += len(self.uses) // 4 + 3 * len(nodes)
        self.estimate = settle(self.graph, nodes, self.choice)

    def switch(self, node: int, below: float, pick: Callable[[int], int] | None = None) -> float | None:
        """Choose `node` for its live class, if that changes the cost by less than `below`; return the change.

        `pick` names the node of each class that comes to life. Without it they follow their suggestions
        or, if those close a cycle, keep to what does not depend on this class.
        """
        graph = self.graph
        eclass = graph.node_class[node]
        chosen = {eclass: node}
        counts: dict[int, int] = {}
        added = self._acquire(node, pick or self.choice.__getitem__, chosen, counts)
        if added == inf:
            return None
        if eclass not in counts:
            old = self.choice[eclass]
            lost = [*graph.node_children[old]]
            removed = graph.node_cost[old] + self._release(lost, counts, self.reach)
            # A long tail is released only once the switch is sure to be made, so it is never wasted work.
            if not _difference(added, removed) < (min(below, 0) if lost else below):
                self.out_of_reach |= bool(lost)
                return None
            if self._reorder(eclass, chosen):
                removed += self._release(lost, counts, inf)
                self.write(self.choice, chosen)
                self.write(self.uses, counts)
                return _difference(added, removed)
        if pick or len(chosen) == 1:
            return None
        return self.switch(node, below, self._picker_without(eclass))

    def hold(self, eclass: int) -> float | None:
        """Bring a dead class to life by its suggestions, as a root would; return what that adds."""
        chosen, counts = {eclass: self.choice[eclass]}, dict[int, int]()
        added = self._acquire(chosen[eclass], self.choice.__getitem__, chosen, counts)
        below = max((self.level[child] for child in counts if self.uses[child]), default=0)
        self.write(self.level, {eclass: below + 0.5})
        if added == inf or eclass in counts or not self._reorder(eclass, chosen):
            return None
        self.write(self.uses, counts | {eclass: 1})
        return added

    def let_go(self, eclass: int) -> float:
        """End a `hold`; return what dies with it."""
        counts: dict[int, int] = {}
        removed = self._release([eclass], counts, inf)
        self.write(self.uses, counts)
        return removed

    def write(self, values: list[Any], changes: dict[int, Any]) -> None:
        """Change entries of a list, so that `undo` can take them back."""
        self.journal += [(values, index, values[index]) for index in changes]
        for index, new in changes.items():
            values[index] = new

    def undo(self, mark: int) -> None:
        """Take back all that was written since the journal had `mark` entries."""
        self.work += len(self.journal) - mark
        for values, index, old in reversed(self.journal[mark:]):
            values[index] = old
        del self.journal[mark:]

    def _may_depend(self, user: int, top: int) -> bool:
        """Whether a live class may depend on `top`. A small term, such as a constant, is looked into."""
        level = self.level
        found = [user] if level[user] >= level[top] else []
        for eclass in found:
            if eclass == top or len(found) > _SMALL_TERM:
                return True
            found += [x for x in self.graph.node_children[self.choice[eclass]] if level[x] >= level[top]]
        return False

    def _picker_without(self, top: int) -> Callable[[int], int]:
        graph, uses, estimate = self.graph, self.uses, self.estimate
        asked = set()

        def pick(eclass: int) -> int:
            asked.add(eclass)
            self.work += len(graph.class_nodes[eclass])
            best, least = NO_NODE, inf
            for node in graph.class_nodes[eclass]:
                cost = graph.node_cost[node]
                for child in graph.node_children[node]:
                    if self._may_depend(child, top) if uses[child] else child in asked:
                        cost = inf
                    elif not uses[child]:
                        cost += estimate[child]
                if cost < least:
                    best, least = node, cost
            return best

        return pick

    def _acquire(
        self, node: int, pick: Callable[[int], int], chosen: dict[int, int], counts: dict[int, int]
    ) -> float:
        """Add the uses that `node` makes to `counts`, and what comes to life to `chosen`; return the cost."""
        uses, costs, children = self.uses, self.graph.node_cost, self.graph.node_children
        added, gained = costs[node], [*children[node]]
        for child in gained:
            count = counts.get(child) or uses[child]
            counts[child] = count + 1
            if not count:
                new = chosen[child] = pick(child)
                if new == NO_NODE or len(chosen) > self.reach:
                    self.out_of_reach |= new != NO_NODE
                    added = inf
                    break
                added += costs[new]
                gained += children[new]
        self.work += len(gained) + 2
        return added

    def _release(self, lost: list[int], counts: dict[int, int], most: float) -> float:
        """Take the uses in `lost` from `counts` until `most` classes have died; return what those cost."""
        uses, choice, costs, children = self.uses, self.choice, self.graph.node_cost, self.graph.node_children
        removed, seen, died = 0.0, 0, 0
        for child in lost:
            seen += 1
            count = counts[child] = (counts.get(child) or uses[child]) - 1
            if not count:
                removed += costs[choice[child]]
                lost += children[choice[child]]
                died += 1
                if died >= most:
                    break
        del lost[:seen]
        self.work += seen
        return removed

    def _reorder(self, top: int, chosen: dict[int, int]) -> bool:
        """Move all that `top` is about to use below it, unless that holds a cycle or is out of reach."""
        children, level = self.graph.node_children, self.level
        ceiling = level[top]
        floor = ceiling - 1
        done: dict[int, bool] = {}
        order, stack = [], [top]
        while stack:
            eclass = stack.pop()
            self.work += 1
            if eclass < 0:
                done[~eclass] = True
                order.append(~eclass)
            elif eclass not in chosen and level[eclass] < ceiling:
                floor = max(floor, level[eclass])
            elif eclass not in done and len(done) < 2 * self.reach:
                done[eclass] = False
                stack.append(~eclass)
                stack += children[chosen.get(eclass, self.choice[eclass])]
            elif not done.get(eclass):
                self.out_of_reach |= eclass not in done
                return False
        step = (ceiling - floor) / len(order)
        if len(order) > 1 and step < 1e-15 * (abs(ceiling) + 1):
            self._spread_levels()
            return self._reorder(top, chosen)
        self.write(level, {eclass: floor + step * rank for rank, eclass in enumerate(order[:-1], 1)})
        return True

    def _spread_levels(self) -> None:
        """Make room between levels that floats can no longer tell apart."""
        self.work += len(self.level)
        self.write(self.level, {eclass: rank for rank, eclass in enumerate(reversed(self.live()))})


def _difference(added: float, removed: float) -> float:
    return 0.0 if abs(added - removed) <= ROUNDING * added else added - removed
