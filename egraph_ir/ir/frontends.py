"""The way in for ONNX files, the torch dialect, StableHLO and TOSA, by the passes in the IREE wheel."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from egraph_ir.errors import Error
from egraph_ir.ir.bindings import ir, nested_ops, place, run_passes
from egraph_ir.ir.isolation import Crash, isolated
from egraph_ir.ir.nodes import Module, Op, walk
from egraph_ir.ir.parse import parse_here

_TORCH = "func.func(torch-recompose-complex-ops, canonicalize, torch-decompose-complex-ops, canonicalize)"
_TORCH_TO_LINALG = "torch-backend-to-linalg-on-tensors-backend-pipeline"
_STABLEHLO = "iree-stablehlo-input-transformation-pipeline"
_PIPELINES = {
    "onnx": f"torch-onnx-to-torch-backend-pipeline, {_TORCH_TO_LINALG}",
    "torch": f"{_TORCH}, {_TORCH_TO_LINALG}",
    **dict.fromkeys(("stablehlo", "chlo", "vhlo"), _STABLEHLO),
    "tosa": "iree-tosa-input-transformation-pipeline, func.func(tosa-to-arith{include-apply-rescale=true})",
}
_ATTENTION = """func.func(torch-iree-tm-tensor-to-linalg-ext,
    iree-linalg-ext-convert-attention-to-online-attention, iree-linalg-ext-decompose-attention)"""
# Where those passes put what linalg cannot say.
_HALFWAY = ("tm_tensor", "iree_linalg_ext", "iree_tensor_ext", "flow", "util")
_OLDEST_OPSET = 17  # the passes know most ops only in their later versions


def has_other_dialects(module: Module) -> bool:
    return any(map(_is_other, _names(module.op)))


def notes(module: Module) -> Iterator[str]:
    """A line for each function that would pass through mostly untouched."""
    for function in module.functions():
        names = list(_names(function))[1:-1]
        others = list(filter(_is_other, names))
        if 2 * len(others) > len(names):
            yield (
                f"{place(function.loc, module.name)}: note: @{function.attrs['sym_name']} is mostly "
                f"{_dialect(others[0])} ops, which are left as they are; --to-linalg lowers them first"
            )


def _names(top: Op) -> Iterator[str]:
    for op in walk(top):
        yield op.name
        yield from (inner.name for inner in nested_ops(op.foreign)) if op.foreign is not None else ()


def _dialect(name: str) -> str:
    return name.partition(".")[0]


def _is_other(name: str) -> bool:
    return _dialect(name) in _PIPELINES


def from_mlir(data: bytes, name: str) -> bytes:
    """Text or bytecode, as bytecode with linalg ops."""
    return _safely(_from_mlir, data, name)


def from_onnx(path: Path, name: str) -> bytes:
    """An ONNX model, with the external weights beside it, as bytecode with linalg ops."""
    return _safely(_from_onnx, path.absolute(), name)


def _safely(lower: Callable[[Any, str], bytes], source: bytes | Path, name: str) -> bytes:
    try:
        return isolated(lower, source, name)
    except Crash as crash:
        raise Error(f"cannot be lowered to linalg: IREE's passes crash on it ({crash})", name) from None


def _from_mlir(data: bytes, name: str) -> bytes:
    return _lowered(parse_here(data, name), name)


def _from_onnx(path: Path, name: str) -> bytes:
    try:
        import onnx
        from iree.compiler.extras import onnx_importer
    except ImportError:
        raise Error("reading ONNX needs the onnx package: install the `onnx` extra", name) from None
    try:
        # Protobuf holds 2 GB at most, so external weights come last.
        model = onnx.load(path, format="protobuf", load_external_data=False)
        if not model.graph.output:
            raise ValueError("it has no graph with an output")
        if any(one.domain in ("", "ai.onnx") and one.version < _OLDEST_OPSET for one in model.opset_import):
            with contextlib.suppress(RuntimeError, onnx.version_converter.ConvertError):
                model = onnx.version_converter.convert_version(model, _OLDEST_OPSET)
        model = onnx.shape_inference.infer_shapes(model, data_prop=True)
        onnx.load_external_data_for_model(model, str(path.parent))
        model.graph.name = "main"
        context, described = ir.Context(), onnx_importer.ModelInfo(model)
        context.enable_multithreading(False)
        module = described.create_module(context)
        onnx_importer.NodeImporter.define_function(described.main_graph, module.operation).import_all()
        module.operation.verify()
    except OSError as error:
        raise Error(f"cannot be read: {error.strerror or error}", name) from None
    except Exception as error:  # protobuf, onnx and the importer have no common class
        raise Error(f"cannot be imported as ONNX: {str(error).strip()[:400]}", name) from None
    return _lowered(module, name)


def _lowered(module: Any, name: str) -> bytes:
    ops = list(nested_ops(module.operation))
    origins = {str(op.location): _spelling(op) for op in reversed(ops) if _computes(op.name)}
    dialects = {_dialect(op.name) for op in ops}
    if any(spelling.startswith("onnx.") for spelling in origins.values()):
        dialects = dialects - {"torch"} | {"onnx"}
    unwanted = {*_PIPELINES, "torch_c", *(set(_HALFWAY) - dialects)}

    def refusal(location: Any, op: str, reason: str) -> Error:
        node = f" (node {location.name_str!r})" if location.is_a_name() and location.name_str else ""
        message = f"'{origins.get(str(location), op)}'{node} cannot be lowered to linalg: {reason}"
        return Error(message, place(location, name))

    failure = None
    try:
        for pipeline in dict.fromkeys(run for dialect, run in _PIPELINES.items() if dialect in dialects):
            run_passes(module, pipeline)
        if any(op.name == "tm_tensor.attention" for op in nested_ops(module.operation)):
            run_passes(module, _ATTENTION)
    except ir.MLIRError as error:
        for found in error.error_diagnostics:
            if str(found.location) in origins:
                raise refusal(found.location, "", found.message.strip().splitlines()[0][:300]) from None
        # The passes often fail at a constant, because they left the op that takes it.
        failure = Error(f"cannot be lowered to linalg: {str(error).strip()[:400]}", name)
    left = [op for op in nested_ops(module.operation) if _dialect(op.name) in unwanted]
    if left:
        op = next((op for op in left if _computes(op.name) or _dialect(op.name) in _HALFWAY), left[0])
        raise refusal(op.location, op.name, f"IREE's passes leave it as '{_spelling(op)}'")
    if failure:
        raise failure
    module.operation.write_bytecode(stream := io.BytesIO())
    return stream.getvalue()


def _computes(name: str) -> bool:
    return _is_other(name) and not name.startswith(("torch.constant.", "torch.prim.List", "torch.vtensor."))


def _spelling(op: Any) -> str:
    return str(op.attributes["name"].value if op.name == "torch.operator" else op.name)
