"""The e-graph that `saturate` gives."""

from pathlib import Path

import pytest

from egraph_ir import Error, optimize, saturate
from egraph_ir.ir.reader import read
from egraph_ir.ir.writer import write_bytecode

EXAMPLES = Path(__file__).parents[2] / "examples" / "greedy-misses"
PROGRAM = """
func.func @f(%x: i32, %y: i32, %z: i32, %n: index) -> (i32, i32) {
  %7 = arith.muli %x, %y : i32 loc("model.py":1:1)  // é
  %xz = arith.muli %x, %z : i32 %3 =
    arith.addi %7, %xz : i32
  %dead = arith.subi %x, %y : i32
  %low, %high = arith.mului_extended %3, %y : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %high, %b = %z) -> (i32, i32) {
    %next = arith.muli %a, %a : i32
    scf.yield %next, %b : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
func.func @g(%x: i32) -> i32 {
  return %x : i32
}
"""


@pytest.fixture(scope="module")
def graph():
    return saturate(PROGRAM)


def test_forms_are_mlir_in_the_users_names_with_the_cheapest_first(graph):
    factored, written = graph.alternatives("%3", cost="ops")[:2]
    assert (factored.cost, factored.total) == (2, 2) and "%3 = arith.muli" in factored.text
    assert (written.text, written.cost, written.total) == ("%3 = arith.addi %7, %xz : i32", 1, 3)


@pytest.mark.parametrize(
    ("name", "form"), [("%y", "%y"), ("%a", "%a"), ("%r#1", "%z"), ("%high", "mului_extended %3, %y")]
)
def test_arguments_and_numbered_results_have_forms(graph, name, form):
    assert any(form in one.text for one in graph.alternatives(name))


@pytest.mark.parametrize(
    ("name", "message"),
    [("%nex", "did you mean %next"), ("%x", "ambiguous"), ("%r", "%r#0 in @f"), ("%dead", "nothing uses it")],
)
def test_a_name_that_is_not_one_value_is_an_error(graph, name, message):
    with pytest.raises(Error, match=message):
        graph.alternatives(name)


def test_a_function_or_a_line_settles_an_ambiguous_name(graph):
    assert graph.alternatives("%x", function="g")[0].text == graph.alternatives("%x:16")[0].text == "%x"


def test_bytecode_has_the_names_that_it_prints_with():
    forms = saturate(write_bytecode(read(PROGRAM))).alternatives("%0")
    assert forms[0].text == "%0 = arith.muli %arg0, %arg1 : i32"


def test_a_tensor_has_a_fused_form():
    graph = saturate("""func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
      %e = tensor.empty() : tensor<8xf32>
      %a = linalg.exp ins(%x : tensor<8xf32>) outs(%e : tensor<8xf32>) -> tensor<8xf32>
      %b = linalg.sqrt ins(%a : tensor<8xf32>) outs(%e : tensor<8xf32>) -> tensor<8xf32>
      return %b : tensor<8xf32>
    }""")
    fused, apart = graph.alternatives("%b")
    assert "math.exp" in fused.text and "ins(%a" in apart.text and fused.total < apart.total


def test_every_extraction_gives_what_optimize_gives(graph):
    for options in ({}, {"cost": lambda op: len(op.name)}, {"extractor": "tree", "bufferize": True}, {}):
        ours, theirs = graph.extract(**options), optimize(PROGRAM, **options)
        assert (ours.text, ours.cost_after) == (theirs.text, theirs.cost_after)


def test_a_step_runs_only_the_chosen_rules_and_keeps_the_earlier_steps():
    graph = saturate(EXAMPLES / "factor-products.mlir", iteration_limit=0)
    loaded = graph.nodes
    assert set(graph.step("commute").fired) == {"arith/commute"}
    commuted = graph.nodes
    graph.step("scf/*")
    assert loaded < commuted == graph.nodes == graph.history[-1].nodes
    assert graph.stop_reason == "iteration_limit"
    assert graph.extract(cost="ops").cost_after == 5
    graph.step(iterations=50)
    assert graph.stop_reason == "saturated" and graph.extract(cost="ops").cost_after == 3


def test_stepping_an_unknown_rule_is_an_error(graph):
    with pytest.raises(Error, match="no rule or family matches"):
        graph.step("nothing")


def test_networkx_gets_the_priced_graph_with_the_users_names(graph):
    network = graph.to_networkx(cost="ops")
    (eclass,) = (vertex for vertex, name in network.nodes(data="name") if name == "@f %3 value")
    assert {network.nodes[node]["label"] for node in network[eclass]} == {"arith.addi", "arith.muli"}
