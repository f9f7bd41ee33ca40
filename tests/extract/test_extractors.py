"""The three extractors against brute force, and on the shapes that trouble them."""

import itertools
import math
import random
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter

import pytest

from egraph_ir.errors import Error
from egraph_ir.extract import EXTRACTORS, Graph, extract
from egraph_ir.extract.selection import Selection


def build(*classes, roots=(0,), start=None):
    """Each class is a list of (cost, children). `start` maps a class to the position of one of its nodes."""
    graph = Graph()
    for nodes in classes:
        eclass = graph.add_class()
        for cost, children in nodes:
            graph.add_node(eclass, cost, children)
    graph.roots = list(roots)
    graph.start = {eclass: graph.class_nodes[eclass][index] for eclass, index in (start or {}).items()}
    return graph


def random_graph(seed, size, cyclic=True):
    rng = random.Random(seed)
    costs = rng.choice([[0, 0, 1], [1, 2, 3, 5, 8], [0, 0.1, 0.2, 0.3, 7], [1, 2, 1e6], [0, 1, 4, math.inf]])

    def node(eclass):
        pool = range(size) if cyclic else range(eclass + 1, size)
        return rng.choice(costs), rng.choices(pool, k=rng.choice([0, 1, 1, 2, 2, 3])) if pool else []

    classes = [
        [node(eclass) for _ in range(rng.choice([0, 1, 1, 2, 2, 2, 3, 3, 3]))] for eclass in range(size)
    ]
    share = rng.choice([0, 0.5, 1])
    start = {
        c: rng.randrange(len(nodes)) for c, nodes in enumerate(classes) if nodes and rng.random() < share
    }
    return build(*classes, roots=rng.choices(range(3), k=rng.randint(1, 3)), start=start)


def costs_of(graph, choices):
    """The DAG cost, the tree cost and the classes reached, or None if the choices are no finite term."""
    needs, waiting = {}, list(graph.roots)
    for eclass in waiting:
        if eclass not in needs:
            if (
                choices.get(eclass) not in graph.class_nodes[eclass]
                or graph.node_cost[choices[eclass]] == math.inf
            ):
                return None
            needs[eclass] = graph.node_children[choices[eclass]]
            waiting += needs[eclass]
    unshared = {}
    try:
        for eclass in TopologicalSorter(needs).static_order():
            unshared[eclass] = graph.node_cost[choices[eclass]] + sum(unshared[c] for c in needs[eclass])
    except CycleError:
        return None
    return sum(graph.node_cost[choices[c]] for c in needs), sum(unshared[r] for r in graph.roots), set(needs)


def checked(graph, extractor, time_limit=None):
    result = extract(graph, extractor, time_limit)
    dag_cost, tree_cost, reached = costs_of(graph, result.choices)
    assert (result.dag_cost, result.tree_cost) == pytest.approx((dag_cost, tree_cost))
    assert set(result.choices) == reached
    assert 0 <= result.bound <= result.dag_cost
    return result


def all_terms(graph):
    every = itertools.product(*[nodes or [None] for nodes in graph.class_nodes])
    return [costs for choice in every if (costs := costs_of(graph, dict(enumerate(choice))))]


def set_cover(seed, sets=60, elements=150):
    """Roots that each need one of a few shared leaves: NP-hard, and beyond local search."""
    rng = random.Random(seed)
    leaves = [[(rng.randint(5, 9), [])] for _ in range(sets)]
    users = [[(0, [leaf]) for leaf in rng.sample(range(sets), 3)] for _ in range(elements)]
    return build(*leaves, *users, roots=range(sets, sets + elements))


def deep_graph(depth):
    """A chain with far-back operands, in which every class has a cheaper node than its start."""
    rng = random.Random(0)
    chain = [[(2, [c - 1, c - 1, rng.randrange(c)]), (1, [c - 1, c - 1])] for c in range(1, depth)]
    return build([(1, [])], *chain, roots=[depth - 1], start=dict.fromkeys(range(depth), 0))


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize("block", range(4))
def test_extractors_agree_with_brute_force(block, cyclic):
    solvable = greedy_optimal = 0
    for seed in range(60 * block, 60 * block + 60):
        graph = random_graph(seed, 7, cyclic)
        terms = all_terms(graph)
        if not terms:
            for name in EXTRACTORS:
                with pytest.raises(Error, match="no finite term"):
                    extract(graph, name)
            continue
        tree, greedy, ilp = (checked(graph, name) for name in ("tree", "greedy", "ilp"))
        least = pytest.approx(min(term[0] for term in terms), rel=1e-9)
        assert tree.tree_cost == pytest.approx(min(term[1] for term in terms), rel=1e-9)
        assert ilp.optimal and ilp.dag_cost == least and ilp.bound == least
        assert greedy.dag_cost <= min(tree.dag_cost, (costs_of(graph, graph.start) or [math.inf])[0]) + 1e-9
        solvable += 1
        greedy_optimal += greedy.dag_cost == least
    assert greedy_optimal >= 0.95 * solvable > 10


@pytest.mark.parametrize("seed", range(40))
def test_ilp_finds_the_optimum_from_a_poor_warm_start(seed, monkeypatch):
    graph = random_graph(seed, 6)
    for eclass in range(6):
        graph.start[eclass] = graph.add_node(eclass, 9, [])
    monkeypatch.setattr("egraph_ir.extract.ilp.greedy", lambda *_: extract(graph, lambda g: g.start))
    monkeypatch.setattr(
        "egraph_ir.extract.ilp.polish",
        lambda _, choice: extract(graph, lambda g: {c: n for c, n in enumerate(choice) if n >= 0}),
    )
    result = checked(graph, "ilp")
    assert result.optimal
    assert result.dag_cost == pytest.approx(min(term[0] for term in all_terms(graph)))


@pytest.mark.parametrize("seed", range(30))
def test_greedy_gives_valid_terms_on_larger_cyclic_graphs(seed):
    graph = random_graph(seed, 80)
    for eclass in range(80):
        graph.start[eclass] = graph.add_node(eclass, 20, [c for c in (eclass + 1, eclass + 3) if c < 80])
    assert checked(graph, "greedy").dag_cost <= costs_of(graph, graph.start)[0]


@pytest.mark.parametrize("extractor", ["greedy", "ilp"])
def test_a_shared_node_counts_once(extractor):
    graph = build([(0, [1, 2])], [(3, []), (0, [3])], [(3, []), (0, [3])], [(4, [])])
    assert checked(graph, "tree").dag_cost == 6
    assert checked(graph, extractor).dag_cost == 4


def test_greedy_turns_all_users_away_from_a_shared_node():
    users = [[(0, [0]), (3, [])]] * 3
    graph = build([(10, [])], *users, roots=[1, 2, 3], start={0: 0, 1: 0, 2: 0, 3: 0})
    # So many classes that the bottom-up choice is not tried.
    for _ in range(5000):
        eclass = graph.add_class()
        graph.start[eclass] = graph.add_node(eclass, 0, [])
        graph.roots.append(eclass)
    assert checked(graph, "greedy").dag_cost == 9


def test_greedy_pays_for_a_class_that_only_all_its_users_together_can_afford():
    # Each root may go through a class of its own, which either leans on that root or uses the shared class.
    roots = [[(10, []), (0, [4 + n])] for n in range(3)]
    between = [[(0, [1 + n]), (1, [0])] for n in range(3)]
    graph = build([(15, [])], *roots, *between, roots=[1, 2, 3], start={1: 0, 2: 0, 3: 0})
    assert checked(graph, "greedy").dag_cost == 18


def test_greedy_crosses_to_a_long_cheaper_chain():
    size = 3000
    dear = [[(2, [c + 1])] for c in range(1, size)] + [[(2, [])]]
    cheap = [[(1, [size + c + 1])] for c in range(1, size)] + [[(1, [])]]
    graph = build([(0, [1]), (0, [size + 1])], *dear, *cheap, start=dict.fromkeys(range(size + 1), 0))
    assert checked(graph, "greedy").dag_cost == size


@pytest.mark.parametrize("extractor", ["greedy", "ilp"])
def test_the_start_stays_where_leaving_it_gains_nothing(extractor):
    graph = build([(1, [1, 2])], [(1, []), (1, [])], [(1, []), (5, [])], start={0: 0, 1: 1, 2: 1})
    assert checked(graph, extractor).choices == {0: 0, 1: 2, 2: 3}


def test_rounding_is_no_reason_to_leave_the_start():
    graph = build([(0.3, []), (0.1, [1])], [(0.2, [])], start={0: 1, 1: 0})
    assert checked(graph, "greedy").choices[0] == 1


def test_a_cyclic_start_is_repaired_only_at_its_cycle():
    graph = build([(1, [1]), (1, [1])], [(1, [2]), (1, [])], [(0, [1])], start={0: 1, 1: 0, 2: 0})
    assert checked(graph, "greedy").choices == {0: 1, 1: 3}


@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_a_free_cycle_is_no_term(extractor):
    graph = build([(0, [1]), (9, [])], [(0, [2]), (8, [])], [(0, [0]), (1, [3, 4])], [(3, [])], [(3, [])])
    assert checked(graph, extractor).dag_cost == 7


@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_no_roots_need_no_nodes(extractor):
    assert checked(build([(1, [])], roots=[]), extractor).choices == {}


@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_deep_graphs_overflow_only_the_tree_cost(extractor):
    result = extract(deep_graph(5000), extractor)
    assert result.tree_cost == math.inf
    assert len(result.choices) == 5000
    assert extractor == "tree" or result.dag_cost == 5000


@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_costs_near_the_largest_float_do_not_raise(extractor):
    assert extract(build([(1e308, [1])], [(1e308, [])]), extractor).dag_cost == math.inf


@pytest.mark.parametrize("scale", [1, 1e-12, 1e15])
def test_ilp_beats_local_search_at_any_scale_of_cost(scale):
    graph = set_cover(0, 20, 40)
    graph.node_cost = [cost * scale for cost in graph.node_cost]
    result = checked(graph, "ilp")
    assert result.optimal
    assert result.dag_cost < checked(graph, "greedy").dag_cost


@pytest.mark.parametrize("time_limit", [0, 0.3])
def test_ilp_claims_no_optimum_at_its_time_limit(time_limit):
    graph = set_cover(0, 300, 2000)
    result = checked(graph, "ilp", time_limit)
    assert not result.optimal
    assert result.bound < result.dag_cost <= checked(graph, "tree").dag_cost


def test_ilp_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "highspy", None)
    with pytest.raises(Error, match=r"egraph-ir\[ilp\]"):
        extract(build([(1, [])]), "ilp")


def test_greedy_imports_no_heavy_library():
    script = """
import sys
from egraph_ir.extract import Graph, extract
graph = Graph()
graph.add_node(graph.add_class(), 1, [])
graph.roots = [0]
extract(graph)
print(sorted({"numpy", "networkx", "highspy"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_users_extractor_is_priced_on_what_the_roots_reach():
    result = checked(build([(1, [1, 1]), (9, [])], [(2, [])], [(5, [])]), lambda graph: {0: 0, 1: 2, 2: 3})
    assert (result.choices, result.dag_cost, result.tree_cost) == ({0: 0, 1: 2}, 3, 5)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "must return a dict"),
        ({0: 0}, "'c1' is needed"),
        ({0: 0, 1: 1}, "cycle"),
        ({0: 2}, "does not hold it"),
        ({7: 0}, "class 7"),
        ({"c0": 0}, "class 'c0'"),
        ({0: 0, 1: 3}, "infinite cost"),
    ],
)
def test_a_users_wrong_answer_is_an_error(answer, message):
    with pytest.raises(Error, match=message):
        extract(build([(1, [1])], [(1, [0]), (1, []), (math.inf, [])]), lambda graph: answer)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (build([(-1, [])]), "zero or more"),
        (build([(math.nan, [])]), "zero or more"),
        (build([(1, [5])]), "class 5"),
        (build([(1, [])], roots=[-1]), "class -1"),
    ],
)
def test_a_malformed_graph_is_an_error(graph, message):
    with pytest.raises(Error, match=message):
        extract(graph)


def test_an_unknown_extractor_lists_the_known_ones():
    with pytest.raises(Error, match="tree, greedy, ilp"):
        extract(build([(1, [])]), "best")


def test_greedy_reaches_every_class_beside_a_parallel_chain():
    """Each class of one chain converts to its twin in the other, so most switches would close a cycle."""
    size = 3000
    used = [[(2, [c - 1]), (2, [size + c]), (1, [c - 1])] for c in range(1, size)]
    twins = [[(2, [size + c - 1]), (2, [c])] for c in range(1, size)]
    graph = build([(1, [])], *used, [(2, [])], *twins, roots=[size - 1], start=dict.fromkeys(range(size), 0))
    assert checked(graph, "greedy").dag_cost == size


def test_a_switch_may_share_a_constant_that_only_a_later_class_uses():
    """The free way to class 2 is a cycle. The other needs class 3, which comes after class 0 in the order."""
    graph = build([(10, []), (0, [2])], [(1, [3])], [(0, [0]), (1, [3])], [(1, [])], roots=(0, 1))
    term = Selection(graph, [nodes[0] for nodes in graph.class_nodes])
    term.suggest()
    assert term.switch(graph.class_nodes[0][1], 0) == -9
