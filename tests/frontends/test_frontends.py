"""ONNX, the torch dialect, StableHLO and TOSA, and the examples of docs/front-ends.md."""

import re
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

import egraph_ir
from egraph_ir.cli import main

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs"
SAMPLES = sorted(HERE.glob("*.mlir"))


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def example(page, word, **names):
    """Run the page's one example that has this word, and give its names."""
    (code,) = (
        one for one in re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.S) if word in one
    )
    exec(code, names)
    return names


def draw(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype("f4") / 3


def saved(path, last="Relu", opset=17, **how):
    nodes = [helper.make_node("MatMul", ["x", "w"], ["h"]), helper.make_node(last, ["h"], ["y"], name="last")]
    x, y = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", size])
        for name, size in (("x", 32), ("y", 24))
    )
    graph = helper.make_graph(nodes, "layer", [x], [y], [numpy_helper.from_array(draw(32, 24), "w")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])
    expected = last == "Relu" and ReferenceEvaluator(model).run(None, {"x": draw(5, 32)})[0]
    Path(path).parent.mkdir(exist_ok=True)
    onnx.save(model, path, format="protobuf", **how)
    return expected


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_each_dialect_lowers_and_gets_a_note_otherwise(sample):
    lowered = egraph_ir.optimize(sample, to_linalg=True)
    assert "linalg." in lowered.text
    assert not re.search(r"\b(torch|stablehlo|tosa)\.(?!target_env)", lowered.text)
    assert lowered.warnings == []
    assert re.search(
        r":\d+:\d+: note: @main is mostly \w+ ops.*--to-linalg", egraph_ir.optimize(sample).warnings[0]
    )


def test_a_loop_of_stablehlo_computes_what_numpy_does():
    xs, w, state, states = draw(10, 24), draw(24, 24), np.zeros(24, "f4"), []
    for x in xs:
        states.append(state := np.tanh(x + state @ w / 8.0))
    assert np.allclose(egraph_ir.jit(HERE / "stablehlo_scan.mlir")(xs, w), states, atol=1e-5)


def test_an_op_that_does_not_lower_is_named():
    text = """func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %r = stablehlo.custom_call @mine(%x) : (tensor<4xf32>) -> tensor<4xf32>
      return %r : tensor<4xf32>
    }"""
    with pytest.raises(
        egraph_ir.Error, match=r"<input>:2:12: error: 'stablehlo.custom_call' cannot be lowered"
    ):
        egraph_ir.optimize(text, to_linalg=True)
    saved("model.onnx", last="Unheard")
    with pytest.raises(egraph_ir.Error, match=r"'onnx.Unheard' \(node 'last'\) cannot be lowered"):
        egraph_ir.optimize(Path("model.onnx"))


@pytest.mark.parametrize("opset", [9, 17])
def test_the_onnx_example(opset):
    expected = saved("model.onnx", opset=opset)
    assert np.allclose(example("front-ends.md", '"model.onnx"', x=draw(5, 32))["y"], expected, atol=1e-5)


def test_external_weights_are_read_and_their_changes_seen(capsys):
    expected = saved("in/Model.ONNX", save_as_external_data=True, location="weights.bin")
    for scale in (1, 0):
        (draw(32, 24) * scale).tofile("in/weights.bin")
        assert main(["opt", "in/Model.ONNX", "--out-dir", "out"]) == 0
        assert np.allclose(egraph_ir.jit(Path("out/Model.mlir"))(draw(5, 32)), expected * scale, atol=1e-5)
    Path("in/weights.bin").unlink()
    assert main(["opt", "in/Model.ONNX"]) == 1
    assert "weights.bin" in capsys.readouterr().err
    assert main(["opt", "in/Model.ONNX", "--in-place"]) == 2


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.github.com/spec/v1\n"])
def test_a_file_that_is_no_model_is_an_error(content):
    Path("model.onnx").write_bytes(content)
    with pytest.raises(egraph_ir.Error, match=r"model\.onnx: error: cannot be imported as ONNX"):
        egraph_ir.optimize(Path("model.onnx"))


def test_without_the_extra_the_error_names_it(monkeypatch):
    saved("model.onnx")
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.setattr("egraph_ir.ir.isolation.is_needed", False)
    with pytest.raises(egraph_ir.Error, match="install the `onnx` extra"):
        egraph_ir.optimize(Path("model.onnx"))


@pytest.mark.parametrize(("word", "needs"), [("torch.onnx", "onnxscript"), ("FxImporter", "torch")])
def test_the_pytorch_examples(word, needs):
    for package in ("torch", needs):
        pytest.importorskip(package, reason=f"{package} is not installed")
    names = example("front-ends.md", word)
    assert np.allclose(names["y"], names["layer"](names["x"]).detach().numpy(), atol=1e-5)


def test_the_jax_example():
    pytest.importorskip("jax", reason="JAX is not installed")
    names = example("front-ends.md", "jax")
    assert np.allclose(names["y"], names["layer"](names["x"]), atol=1e-5)


def test_the_example_of_running():
    assert example("running.md", "jit")["model"].name == "main"
