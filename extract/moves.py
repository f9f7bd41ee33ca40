"""Moves of several switches, for gains that no single switch reaches. Each is undone unless it pays."""

from collections.abc import Iterable
from heapq import heappop, heappush
from math import inf

from egraph_ir.extract.graph import NO_NODE
from egraph_ir.extract.selection import ROUNDING, Selection

# Limits on one move: the classes that it tries to be rid of, those that it prices anew, and its work.
_MOST_BANNED = 6
_MOST_PRICED = 24
_MOST_WORK = 20_000


class Moves:
    """`users` lists the nodes, chosen or not, that have each class as a child."""

    def __init__(self, term: Selection) -> None:
        self.term, self.graph = term, term.graph
        self.users: list[list[int]] = [[] for _ in term.choice]
        for node, children in enumerate(self.graph.node_children):
            for child in children:
                self.users[child].append(node)
        self._change = self._moved = 0.0
        self._work_limit = 0

    def evict(self, eclass: int) -> bool:
        """Turn all users of a shared class away from it: its cost only goes with the last of them.

        A user that cannot do without it is banned in its turn.
        """
        term = self.term
        mark = self._begin()
        banned = [eclass]
        for target in banned:
            term.work += len(self.users[target])
            for user in self.users[target]:
                if len(banned) > _MOST_BANNED or term.work > self._work_limit:
                    break
                owner = self.graph.node_class[user]
                uses_it = term.uses[target] and term.uses[owner] and term.choice[owner] == user
                if uses_it and owner not in banned and not self._turn_away(owner, target):
                    banned.append(owner)
        return self._end(mark)

    def adopt(self, node: int) -> bool:
        """Take a node that costs more alone, and let other classes share what it brings to life."""
        term = self.term
        mark = self._begin()
        if not self._switch(node, inf):
            return False
        born = [index for values, index, old in term.journal[mark:] if values is term.uses and not old]
        owner = self.graph.node_class[node]
        for other in self._nodes_helped_by(born):
            if self.graph.node_class[other] != owner and term.work < self._work_limit:
                self._switch(other, 0)
        return self._end(mark)

    def shareable(self) -> list[int]:
        """The dead classes that several classes could use, dearest first."""
        term, owner = self.term, self.graph.node_class.__getitem__
        dead = (
            eclass for eclass, node in enumerate(term.choice) if node != NO_NODE and not term.uses[eclass]
        )
        found = [one for one in dead if term.estimate[one] and len(set(map(owner, self.users[one]))) > 1]
        return sorted(found, key=term.estimate.__getitem__, reverse=True)

    def share(self, eclass: int) -> bool:
        """Pay for a dead class that is too dear for any one user, and let all that gain switch to it."""
        term = self.term
        mark = self._begin()
        if not term.uses[eclass] and (added := term.hold(eclass)) is not None:
            for node in self._nodes_helped_by([eclass], insists=True):
                if term.work < self._work_limit:
                    self._switch(node, 0)
            self._change += added - term.let_go(eclass)
            self._moved += added
        return self._end(mark)

    def _begin(self) -> int:
        self._change = self._moved = 0.0
        self._work_limit = self.term.work + _MOST_WORK
        return len(self.term.journal)

    def _end(self, mark: int) -> bool:
        # The changes of several switches carry more rounding than that of one.
        if self._change < -1000 * ROUNDING * self._moved:
            return True
        self.term.undo(mark)
        return False

    def _switch(self, node: int, below: float) -> bool:
        term, eclass = self.term, self.graph.node_class[node]
        if not term.uses[eclass] or term.choice[eclass] == node:
            return False
        change = term.switch(node, below)
        if change is None:
            return False
        self._change += change
        self._moved += abs(change) + self.graph.node_cost[node]
        return True

    def _turn_away(self, eclass: int, target: int) -> bool:
        """Switch `eclass` to its cheapest node that leaves `target` with fewer uses."""
        term = self.term
        before, mark = term.uses[target], len(term.journal)
        best, least = NO_NODE, inf
        term.work += len(self.graph.class_nodes[eclass])
        for node in self.graph.class_nodes[eclass]:
            if target not in self.graph.node_children[node] and term.work < self._work_limit:
                change = term.switch(node, least)
                if change is not None and term.uses[target] < before:
                    best, least = node, change
                term.undo(mark)
        return best != NO_NODE and self._switch(best, inf)

    def _nodes_helped_by(self, born: Iterable[int], *, insists: bool = False) -> list[int]:
        """Suggest cheaper nodes for the dead classes above `born`; list the live ones' nodes that gain.

        If it `insists`, a suggestion that does not use `born` goes, since it may lean on what is to die.
        """
        term, graph, estimate = self.term, self.graph, self.term.estimate
        uses = term.uses
        helped, seen = dict[int, None](), set[int]()
        queue = [(0.0, eclass) for eclass in sorted(born)]
        for _ in range(len(queue) + _MOST_PRICED):
            if not queue:
                break
            users = self.users[heappop(queue)[1]]
            term.work += 2 * len(users)
            for node in users:
                owner = graph.node_class[node]
                if uses[owner]:
                    helped[node] = None
                    continue
                cost = graph.node_cost[node]
                for child in graph.node_children[node]:
                    if not uses[child]:
                        cost += estimate[child]
                if cost < estimate[owner] or (insists and owner not in seen and cost < inf):
                    seen.add(owner)
                    term.write(estimate, {owner: cost})
                    term.write(term.choice, {owner: node})
                    heappush(queue, (cost, owner))
        return list(helped)
