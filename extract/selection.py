"""A term under local search: its nodes, how often each class is used, and an order that excludes cycles."""

from collections.abc import Sequence
from typing import Any

from egraph_ir.extract.extraction import postorder
from egraph_ir.extract.graph import NO_NODE, Graph

# Sums of the same costs in another order differ by about this share, which is no gain.
ROUNDING = 1e-13


class Selection:
    """A class is live while `uses` counts a root or a live user. Only a live class's `choice` matters.

    Each live class has a higher `level` than its children, so a search for a cycle can skip all that lies
    lower. `work` counts the classes visited, and one switch visits about `reach` of them at most.
    """

    def __init__(self, graph: Graph, choice: Sequence[int]) -> None:
        self.graph = graph
        self.choice = list(choice)
        self.uses = uses = [0] * len(choice)
        self.level = [0.0] * len(choice)
        self.work = 0
        self.reach = 200
        self.journal: list[tuple[list[Any], int, Any]] = []
        for root in graph.roots:
            uses[root] += 1
        for position, eclass in enumerate(postorder(graph, choice)):
            self.level[eclass] = position
            for child in graph.node_children[choice[eclass]]:
                uses[child] += 1

    def live(self) -> list[int]:
        """The live classes, users first."""
        classes = [eclass for eclass, count in enumerate(self.uses) if count]
        return sorted(classes, key=self.level.__getitem__, reverse=True)

    def switch(self, node: int, picks: Sequence[int], below: float) -> float | None:
        """Choose `node` for its live class, if that changes the cost by less than `below`; return the change.

        Each class that comes to life takes its node from `picks`.
        """
        graph, uses, choice = self.graph, self.uses, self.choice
        costs, children = graph.node_cost, graph.node_children
        eclass = graph.node_class[node]
        counts: dict[int, int] = {}
        born = {eclass: node}
        added, stack = costs[node], list(children[node])
        for child in stack:
            count = counts.get(child) or uses[child]
            counts[child] = count + 1
            if not count:
                pick = born[child] = picks[child]
                if pick == NO_NODE or len(born) > self.reach:
                    self.work += len(stack)
                    return None
                added += costs[pick]
                stack += children[pick]
        self.work += len(stack) + 1
        removed, stack = costs[choice[eclass]], list(children[choice[eclass]])
        for child in stack:
            count = counts[child] = (counts.get(child) or uses[child]) - 1
            if not count:
                removed += costs[choice[child]]
                stack += children[choice[child]]
        self.work += len(stack)
        change = added - removed
        if abs(change) <= ROUNDING * removed:
            change = 0.0
        if not change < below or not self._reorder(eclass, born):
            return None
        self._write(choice, born)
        self._write(uses, counts)
        return change

    def undo(self, mark: int = 0) -> None:
        """Take back every switch made since the journal had `mark` entries."""
        for values, index, old in reversed(self.journal[mark:]):
            values[index] = old
        del self.journal[mark:]

    def _write(self, values: list[Any], changes: dict[int, Any]) -> None:
        for index, new in changes.items():
            self.journal.append((values, index, values[index]))
            values[index] = new

    def _reorder(self, top: int, born: dict[int, int]) -> bool:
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
            elif eclass not in born and level[eclass] < ceiling:
                floor = max(floor, level[eclass])
            elif eclass not in done and len(done) < 2 * self.reach:
                done[eclass] = False
                stack.append(~eclass)
                stack += children[born.get(eclass, self.choice[eclass])]
            elif not done.get(eclass):
                return False
        step = (ceiling - floor) / len(order)
        if step < 1e-12 * (abs(ceiling) + 1):
            self._spread_levels()
            return self._reorder(top, born)
        self._write(level, {eclass: floor + step * rank for rank, eclass in enumerate(order[:-1], 1)})
        return True

    def _spread_levels(self) -> None:
        """Make room between levels that floats can no longer tell apart."""
        self.work += len(self.level)
        self._write(self.level, {eclass: rank for rank, eclass in enumerate(reversed(self.live()))})
