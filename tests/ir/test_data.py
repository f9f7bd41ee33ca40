import itertools

import numpy as np
import pytest

from egraph_ir.ir.attributes import Handle, Number, converted
from egraph_ir.ir.data import array_of, attribute_of, storage_dtype
from egraph_ir.ir.reader import read
from egraph_ir.ir.types import F32, F64, Float
from egraph_ir.ir.writer import write, write_bytecode


def constant(attribute, of, resources=""):
    module = read(
        f"func.func @main() -> {of} {{ %c = arith.constant {attribute} : {of} return %c : {of} }} {resources}"
    )
    return module, next(module.functions()).body.ops[0]


@pytest.mark.parametrize("count", [7, 203, 70_000])
@pytest.mark.parametrize(
    "element", ["f32", "f64", "bf16", "f16", "f8E5M2", "i1", "i4", "i8", "i24", "i64", "index"]
)
def test_an_array_comes_back_from_text(element, count):
    module, op = constant("dense_resource<__elided__>", f"tensor<{count}x{element}>")
    of = op.result.type
    array = np.random.default_rng(0).integers(-7, 8, count).astype(storage_dtype(of.element))
    array[:2] = [0, 1]
    op.attrs["value"] = attribute_of(array, of)
    again = read(write(module))
    assert np.array_equal(array_of(next(again.functions()).body.ops[0].attrs["value"], of), array)


def test_a_resource_gives_its_elements():
    blobs = '{-# dialect_resources: { builtin: { v: "0x0400000009000000", w: "0x400000000100000002000000FFFFFFFF" } } #-}'
    _, op = constant("dense_resource<w>", "tensor<3xi32>", blobs)
    assert array_of(op.attrs["value"], op.result.type).tolist() == [1, 2, -1]


@pytest.mark.parametrize("name", ["__elided__", "missing", "short"])
def test_a_resource_without_its_data_gives_nothing(name):
    blobs = '{-# dialect_resources: { builtin: { short: "0x0400000009000000" } } #-}'
    _, op = constant(f"dense_resource<{name}>", "tensor<3xi32>", blobs)
    assert isinstance(op.attrs["value"], Handle)
    assert array_of(op.attrs["value"], op.result.type) is None


@pytest.mark.parametrize("count", [3, 5000])
def test_bytecode_with_an_aligned_resource_is_read_from_any_address(count):
    array = np.arange(count, dtype="i4")
    blobs = f'{{-# dialect_resources: {{ builtin: {{ w: "0x00010000{array.tobytes().hex()}" }} }} #-}}'
    module, op = constant("dense_resource<w>", f"tensor<{count}xi32>", blobs)
    again = next(read(write_bytecode(module)).functions()).body.ops[0]
    assert np.array_equal(array_of(again.attrs["value"], op.result.type), array)


@pytest.mark.parametrize(
    ("source", "to"), list(itertools.permutations([Float("f16", 16), F32, F64], 2)), ids=str
)
def test_python_converts_floats_as_numpy_does(source, to):
    edges = [
        0.0,
        -0.0,
        65504.0,
        65519.9,
        65520.0,
        2.0**-25,
        1 + 2.0**-11,
        1 + 2.0**-24,
        3.4028235677973366e38,
    ]
    random = np.random.default_rng(0)
    with np.errstate(over="ignore"):
        drawn = random.normal(size=500) * 10.0 ** random.integers(-48, 42, 500)
        given = np.array([*edges, np.inf, np.nan, *drawn]).astype(f"f{source.width // 8}")
        wanted = given.astype(f"f{to.width // 8}")
    found = [converted(Number(bits, source), to) for bits in given.view(f"i{given.itemsize}").tolist()]
    expected = zip(wanted.view(f"i{wanted.itemsize}").tolist(), np.isfinite(wanted))
    assert found == [Number(bits, to) if is_finite else None for bits, is_finite in expected]
