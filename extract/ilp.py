"""Exact extraction, as an integer linear program that HiGHS solves."""

from collections import defaultdict
from dataclasses import replace
from math import frexp, inf, ldexp
from time import monotonic
from typing import Any

from egraph_ir.errors import Error
from egraph_ir.extract.extraction import Extraction, NotATerm, postorder
from egraph_ir.extract.graph import NO_NODE, Graph
from egraph_ir.extract.greedy import greedy, polish
from egraph_ir.extract.prune import Candidates, cyclic_components, prune

# A term is optimal when the bound is within this share of its cost.
_TOLERANCE = 1e-9


def ilp(graph: Graph, time_limit: float | None = None) -> Extraction:
    """The term of least DAG cost or, at the time limit, the best so far with a bound."""
    deadline = inf if time_limit is None else monotonic() + time_limit
    solver = _new_solver()
    best = greedy(graph, time_limit)
    if best.dag_cost == inf or monotonic() >= deadline:
        return best
    candidates, bound = prune(graph, best.dag_cost)
    if not _meets(best, bound):
        program = _Program(graph, candidates, best)
        choice, proved = program.solve(solver, deadline)
        bound = max(bound, proved)
        if choice is not None:
            found = polish(graph, choice)
            if found.dag_cost < best.dag_cost * (1 - _TOLERANCE / 1000):
                best = found
    optimal = _meets(best, bound)
    return replace(best, optimal=optimal, bound=best.dag_cost if optimal else bound)


def _meets(result: Extraction, bound: float) -> bool:
    return bound >= result.dag_cost * (1 - _TOLERANCE)


def _new_solver() -> Any:
    try:
        import highspy
    except ImportError:
        raise Error(
            "the 'ilp' extractor needs HiGHS; install it with: pip install 'egraph-ir[ilp]'"
        ) from None
    solver = highspy.Highs()
    solver.silent()
    solver.HandleUserInterrupt = True
    solver.setOptionValue("threads", 1)
    solver.setOptionValue("mip_rel_gap", 0.0)
    return solver


def _run(solver: Any, seconds: float) -> None:
    """Solve in a thread, so that this one is free to hear Ctrl-C."""
    from concurrent.futures import ThreadPoolExecutor

    solver.setOptionValue("time_limit", seconds)
    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(solver.run).result()
        finally:
            solver.cancelSolve()


class _Program:
    """The columns say which nodes are chosen, which classes are used, and how those on cycles rank."""

    def __init__(self, graph: Graph, candidates: Candidates, known: Extraction) -> None:
        self.graph, self.candidates = graph, candidates
        # The solver's tolerances are absolute, so the objective is brought to about a million.
        self.shift = 20 - frexp(known.dag_cost)[1]
        self.columns: list[tuple[float, float, float, float]] = []
        self.rows: list[tuple[float, float, dict[int, float]]] = []
        warm = self._within_candidates(known)
        self.chosen = {
            node: self._column(0, 1, warm.get(eclass) == node, ldexp(graph.node_cost[node], self.shift))
            for eclass, nodes in candidates.items()
            for node in nodes
        }
        roots = set(graph.roots)
        self.used = {eclass: self._column(eclass in roots, 1, eclass in warm) for eclass in candidates}
        self.edges = {eclass: self._require_children(eclass) for eclass in candidates}
        position = {eclass: index for index, eclass in enumerate(warm)}
        for component in cyclic_components(graph, candidates):
            self._forbid_cycles(sorted(component, key=lambda eclass: position.get(eclass, -1)))

    def solve(self, solver: Any, deadline: float) -> tuple[list[int] | None, float]:
        """The best choice that the solver finds, and the bound that it proves."""
        self._load(solver)
        _run(solver, max(deadline - monotonic(), 0.0))
        if solver.getModelStatus().name not in ("kOptimal", "kTimeLimit"):
            return None, 0.0
        bound = ldexp(solver.getInfo().mip_dual_bound, -self.shift)
        values = solver.getSolution().col_value
        choice = [NO_NODE] * len(self.graph.class_nodes)
        for node, column in self.chosen.items():
            if values[column] > 0.5:
                choice[self.graph.node_class[node]] = node
        try:
            postorder(self.graph, choice)
        except NotATerm:
            return None, bound
        return choice, bound

    def _column(self, lower: float, upper: float, warm: float, cost: float = 0.0) -> int:
        self.columns.append((lower, upper, warm, cost))
        return len(self.columns) - 1

    def _within_candidates(self, known: Extraction) -> dict[int, int]:
        """The known term, children first, with a candidate that is no worse for each node that was pruned."""
        graph = self.graph
        choice = [NO_NODE] * len(graph.class_nodes)
        for eclass, node in known.choices.items():
            needs = set(graph.node_children[node])
            fits = [
                other
                for other in self.candidates.get(eclass, ())
                if needs.issuperset(graph.node_children[other])
            ]
            choice[eclass] = min(fits, key=graph.node_cost.__getitem__, default=NO_NODE)
        return {eclass: choice[eclass] for eclass in postorder(graph, choice)}

    def _require_children(self, eclass: int) -> dict[int, dict[int, float]]:
        """A used class has one node, whose children are used. Return each child's sum of nodes that need it.

        One row for each child, and not for each node and child, makes the relaxation much tighter.
        """
        nodes = self.candidates[eclass]
        self.rows.append((0, 0, {self.chosen[node]: 1.0 for node in nodes} | {self.used[eclass]: -1.0}))
        edges: dict[int, dict[int, float]] = defaultdict(dict)
        for node in nodes:
            for child in self.graph.node_children[node]:
                edges[child][self.chosen[node]] = 1.0
        for child, edge in edges.items():
            self.rows.append((-inf, 0, edge | {self.used[child]: -1.0}))
        return edges

    def _forbid_cycles(self, component: list[int]) -> None:
        """A class ranks above each child that its node needs. `component` is in the known term's order."""
        size = len(component)
        rank = {eclass: self._column(0, size - 1, index) for index, eclass in enumerate(component)}
        for eclass in component:
            for child, edge in self.edges[eclass].items():
                if child not in rank:
                    continue
                row = dict.fromkeys(edge, float(size)) | {rank[child]: 1.0, rank[eclass]: -1.0}
                self.rows.append((-inf, size - 1, row))
                # The ranks imply this, but their relaxation hardly sees a cycle of two.
                if eclass in self.edges[child]:
                    self.rows.append((-inf, 0, edge | self.edges[child][eclass] | {self.used[eclass]: -1.0}))

    def _load(self, solver: Any) -> None:
        import numpy

        lower, upper, warm, costs = numpy.array(self.columns, dtype=float).T.copy()
        every = numpy.arange(len(self.columns), dtype=numpy.int32)
        solver.addVars(len(every), lower, upper)
        solver.changeColsCost(len(every), every, costs)
        binary = len(self.chosen) + len(self.used)
        solver.changeColsIntegrality(binary, every[:binary], numpy.ones(binary, dtype=numpy.uint8))
        least, most, rows = zip(*self.rows)
        starts = numpy.cumsum([0, *map(len, rows)])
        indices = [column for row in rows for column in row]
        factors = [factor for row in rows for factor in row.values()]
        solver.addRows(len(rows), least, most, len(indices), starts[:-1], indices, factors)
        solver.setSolution(len(every), every, warm)
