"""Optimizing an output again changes nothing."""

import pytest
from support import PROGRAMS, assert_refines
from test_limits import program

import egraph_ir

BENCHMARKS = PROGRAMS.parents[1] / "benchmarks" / "programs"
SOURCES = [
    *sorted((PROGRAMS / "core").glob("*.mlir")),
    *(BENCHMARKS / "tiled" / f"{name}.mlir" for name in ("mm_bias_relu_dyn_forall", "softmax_fuse")),
    BENCHMARKS / "models" / "rope_gqa.mlir",
]


def assert_fixed(source, **options):
    first = egraph_ir.optimize(source, **options)
    assert first.stop_reason == "saturated"
    assert egraph_ir.optimize(first.text, **options).text == first.text
    return first.text


@pytest.mark.parametrize("bufferize", [False, True])
@pytest.mark.parametrize("cost", ["memory", "ops", "speed"])
def test_a_second_run_changes_nothing(cost, bufferize):
    for source in SOURCES:
        assert_fixed(source, cost=cost, bufferize=bufferize)


@pytest.mark.parametrize(
    ("shape", "ops"), [("pads", 80), ("doublings", 8), ("slices", 150), ("shuffles", 40)]
)
def test_nor_does_it_after_a_chain_was_cut(shape, ops):
    source = program(shape, ops)
    assert_refines(source, assert_fixed(source))


def test_nor_after_reshapes_moved_into_the_maps_of_a_product():
    assert_fixed(PROGRAMS.parent / "models" / "llama_decode.mlir", cost="speed")
