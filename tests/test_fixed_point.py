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


@pytest.mark.parametrize("fast_math", [False, True])
def test_nor_for_a_target(fast_math):
    for source in SOURCES[-3:]:
        assert "egraph_ir.kernel" in assert_fixed(source, target="x86-64-v3", fast_math=fast_math)


SPARSE = 'tensor<?xf32, "packed">'
BRIDGED = {
    "two in a row": """%a = "vendor.sort"(%x) : (tensor<?xf32>) -> tensor<?xf32>
      %r = "vendor.scan"(%a) : (tensor<?xf32>) -> tensor<?xf32>""",
    "between kernels": """%n = arith.negf %x : tensor<?xf32>
      %a = "vendor.sort"(%n) : (tensor<?xf32>) -> tensor<?xf32>
      %r = arith.addf %a, %n : tensor<?xf32>""",
    "an encoding": f"""%n = arith.negf %x : tensor<?xf32>
      %a = "vendor.pack"(%n) : (tensor<?xf32>) -> {SPARSE}
      %r = "vendor.unpack"(%a) : ({SPARSE}) -> tensor<?xf32>""",
}


@pytest.mark.parametrize("body", BRIDGED)
def test_nor_around_a_bridged_op(body):
    source = (
        f"func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {{ {BRIDGED[body]} return %r : tensor<?xf32> }}"
    )
    output = assert_fixed(source, bufferize=True)
    assert ("alloc_tensor" in output) == (body == "an encoding")
    warnings = egraph_ir.optimize(output, bufferize=True).warnings
    assert sum("stays on tensors" in warning for warning in warnings) == source.count("vendor.")


def test_a_variable_between_memrefs_is_no_bridge():
    source = """ml_program.global private mutable @state(dense<1.0> : tensor<4xf32>) : tensor<4xf32>
    func.func @main(%m: memref<4xf32>) {
      %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
      ml_program.global_store @state = %t : tensor<4xf32>
      return }"""
    assert "tensor" not in assert_fixed(source, bufferize=True)
