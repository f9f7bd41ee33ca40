"""The limits on time and nodes, and the programs whose e-graphs or maps could grow without bound."""

import itertools
import re
import runpy
import time

import pytest
from support import PROGRAMS, assert_refines

import egraph_ir
from egraph_ir.check.verify import verify
from egraph_ir.explore.explanation import explain
from egraph_ir.ir.affine import operator_count
from egraph_ir.ir.nodes import walk
from egraph_ir.ir.reader import read
from egraph_ir.optimizer import Optimizer
from egraph_ir.options import Options
from egraph_ir.pricing import choose
from egraph_ir.pricing.costs import BUILT_IN
from egraph_ir.pricing.measure import measure
from egraph_ir.pricing.sharing import LARGEST_FUSED_MAP
from egraph_ir.terms import budget
from egraph_ir.terms.engine import Engine
from egraph_ir.terms.reuse import ReusedEngine

SHAPES = runpy.run_path(PROGRAMS.parents[1] / "benchmarks" / "scaling.py")["SHAPES"]


def program(shape, ops):
    return "\n".join(SHAPES[shape](ops))


class Work:
    """Counts the engine's steps and matches. Its clock moves only by `seconds` for each step."""

    def __init__(self, monkeypatch):
        self.steps = self.matches = self.now = 0
        self.seconds = lambda engine: 0
        step = Engine.step

        def counted(engine, *args):
            outcome = step(engine, *args)
            self.steps += 1
            self.matches += sum(outcome[-1].num_matches_per_rule.values())
            self.now += self.seconds(engine)
            return outcome

        monkeypatch.setattr(Engine, "step", counted)
        monkeypatch.setattr(time, "monotonic", lambda: self.now)

    def matches_of(self, source, **options):
        self.matches = 0
        assert egraph_ir.optimize(source, **options).stop_reason == "saturated"
        return self.matches


@pytest.fixture
def work(monkeypatch):
    return Work(monkeypatch)


def test_the_matches_on_loops_whose_minima_fold_to_one_value_grow_linearly(work):
    few, many = (work.matches_of(program("clamped_loops", ops)) for ops in (400, 1200))
    assert many < 3.5 * few


def test_pads_in_a_row_become_one_without_trying_every_association(work):
    source = program("pads", 80)
    assert work.matches_of(source) < 50_000
    text = egraph_ir.optimize(source).text
    assert text.count("tensor.pad") == 1
    assert_refines(source, text)


def test_a_long_chain_of_matmuls_is_reassociated_in_stretches():
    result = egraph_ir.optimize(program("matmuls", 240), fast_math=True, node_limit=30_000)
    assert result.stop_reason == "saturated"
    assert result.cost_after < result.cost_before / 3


def test_a_tensor_that_is_concatenated_with_itself_eight_times_saturates():
    result = egraph_ir.optimize(source := program("doublings", 8), node_limit=2000)
    assert result.stop_reason == "saturated"
    assert result.cost_after < result.cost_before
    assert_refines(source, result.text)


def test_a_size_that_doubles_past_the_range_of_a_float_has_a_cost():
    assert egraph_ir.optimize(program("doublings", 1100), iteration_limit=0).cost_after < float("inf")


@pytest.mark.parametrize("cost", ["memory", "ops", "speed"])
def test_a_fused_map_has_few_operators(cost):
    result = egraph_ir.optimize(source := program("shuffles", 40), cost=cost)
    maps = [one for op in walk(result.module.op) for one in op.maps or ()]
    assert max(sum(map(operator_count, one.results)) for one in maps) <= LARGEST_FUSED_MAP
    assert result.cost_after < result.cost_before
    assert_refines(source, result.text)


def test_the_node_limit_counts_the_nodes_that_are_reported():
    source = PROGRAMS / "core" / "affine-min-in-even-tiles.mlir"
    nodes = max(iteration.nodes for iteration in egraph_ir.saturate(source).history)
    assert egraph_ir.saturate(source, node_limit=nodes).stop_reason == "saturated"
    stopped = egraph_ir.optimize(source, node_limit=nodes - 1)
    assert (stopped.stop_reason, stopped.nodes) == ("node_limit", nodes)


def test_the_rows_of_helper_tables_are_bounded_too(monkeypatch):
    monkeypatch.setattr(budget, "MOST_ROWS", 100)
    result = egraph_ir.optimize(program("clamped_loops", 5), node_limit=100)
    assert result.stop_reason == "node_limit"
    assert result.nodes < 100


def test_no_step_starts_that_is_foreseen_to_pass_the_time_limit(work, monkeypatch):
    def step(engine):
        engine.sizes["Binary"] += 5000 * 3**work.steps
        work.steps += 1
        work.now += 9 * (work.steps > 1)
        return True, engine.rows, None

    monkeypatch.setattr(ReusedEngine, "step", step)
    result = egraph_ir.optimize(program("pads", 2), time_limit=10)
    assert (result.stop_reason, work.now) == ("time_limit", 9)


def test_saturation_leaves_the_time_to_extract(work):
    result = egraph_ir.optimize(program("matmuls", 120), fast_math=True, time_limit=0.1)
    assert (result.stop_reason, work.now) == ("time_limit", 0)
    assert result.cost_after < result.cost_before


def test_an_extraction_that_outlasts_the_limit_is_given_up(work, monkeypatch):
    def slowly(*arguments, extract=choose.extract):
        work.now += 100
        return extract(*arguments)

    monkeypatch.setattr(choose, "extract", slowly)
    source = program("shuffles", 40)
    result = egraph_ir.optimize(source + source.replace("@main", "@other"), time_limit=2)
    assert (result.stop_reason, work.now) == ("time_limit", 100)
    assert_refines(result.original, result.text)


def test_explain_shares_one_time_limit_among_its_runs(work):
    work.seconds = lambda engine: 1
    source = program("pads", 20)
    explanations = explain(read(source + source.replace("@main", "@other")), Options(time_limit=150))
    assert work.now <= 152
    for explanation in explanations:
        text = "\n".join(explanation.lines())
        assert "(saturated)" in text
        assert re.search("(?s)pad-of-pad.*the time limit ended the search", text)


@pytest.mark.parametrize("cost", BUILT_IN)
@pytest.mark.parametrize("folder", ["core", "traps"])
def test_the_output_measured_again_costs_what_is_reported_and_no_more_than_the_input(folder, cost):
    def measured(module):
        functions = [function for function in module.functions() if any(function.regions)]
        return sum(measure(function, BUILT_IN[cost]) for function in functions)

    for path in sorted((PROGRAMS / folder).glob("*.mlir")):
        result = egraph_ir.optimize(path, cost=cost)
        assert measured(read(result.text)) == result.cost_after <= measured(read(path)), path.name


def test_a_round_that_costs_the_least_bit_more_is_not_taken(monkeypatch):
    def dearer(self, saturated, cost):
        return next(read(source.replace("addi", "subi")).functions()), None

    source = "func.func @main(%x: i32, %y: i32) -> i32 { %r = arith.addi %x, %y : i32 return %r : i32 }"
    monkeypatch.setattr(Optimizer, "rebuild", dearer)
    result = egraph_ir.optimize(source, cost=lambda op: 1 + 1e-13 * (op.name == "arith.subi"))
    assert "arith.addi" in result.text


def test_verification_ends_at_its_deadline_with_the_trials_that_it_has(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks))
    module = read(program("integers", 100))
    assert verify(module, module, deadline=next(ticks) + 500).trials == {"main": 2}
    assert "time limit" in verify(module, module, deadline=next(ticks) + 50).skipped["main"]


def test_a_proof_and_its_steps_each_share_one_time_limit_among_their_runs(work):
    work.seconds = lambda engine: 1
    source = program("pads", 6)
    verdict = egraph_ir.equivalent(source, egraph_ir.optimize(source).text, time_limit=60)
    work.now = 0
    assert verdict.status == "proved"
    assert re.search("(?s)pad-of-pad.*the time limit ended the search", str(verdict))
    assert work.now <= 62
