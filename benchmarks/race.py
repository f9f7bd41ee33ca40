"""Race `egraph_ir.jit` against ONNX Runtime and IREE, each on one thread. Needs `pip install ".[race]"`.

python benchmarks/race.py [--exact] [FOLDER or FILE ...]
"""

import argparse
import contextlib
import statistics
from pathlib import Path

import iree.compiler
import iree.runtime
import onnx
import onnxruntime
from real_size import PROGRAMS, Program, error, listed, milliseconds

import egraph_ir

HOST = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"]
HOST += ["--iree-llvmcpu-target-cpu=host"]
SETTINGS = {"iree": [], "iree, tiled": ["--iree-opt-data-tiling", "--iree-opt-level=O3"]}
TOLERANCE = 1e-4


def on_iree(source: bytes, inputs: list, flags: list[str]):
    config = iree.runtime.Config("local-sync")
    built = iree.compiler.compile_str(source, extra_args=[*HOST, *flags])
    module = iree.runtime.load_vm_module(iree.runtime.VmModule.copy_buffer(config.vm_instance, built), config)
    arrays = [iree.runtime.asdevicearray(config.device, array) for array in inputs]
    return lambda: listed(module.main(*arrays))


def on_onnxruntime(program: Program):
    """The ONNX twin names its arguments x0, x1 and so on, and lacks those that it does not use."""
    model = onnx.load(program.path.with_suffix(".onnx"))
    arrays = {f"x{n}": array for n, array in enumerate([*program.inputs, *program.weights])}
    for given in [one for one in model.graph.input if int(one.name[1:]) >= len(program.inputs)]:
        model.graph.initializer.append(onnx.numpy_helper.from_array(arrays[given.name], given.name))
        model.graph.input.remove(given)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    feed = {one.name: arrays[one.name] for one in session.get_inputs()}
    return lambda: session.run(None, feed)


def race(path: Path, *, fast_math: bool) -> dict[str, float]:
    program = Program(path)
    source = program.embedded()
    model = egraph_ir.jit(source, fast_math=fast_math)
    calls = {"ours": lambda: model(*program.inputs)}
    for name, flags in SETTINGS.items():
        with contextlib.suppress(iree.compiler.CompilerToolError):  # some programs fail at one setting
            calls[name] = on_iree(source, program.inputs, flags)
    if path.with_suffix(".onnx").exists():
        calls["onnxruntime"] = on_onnxruntime(program)
    if not (found := error(calls["ours"](), calls.get("onnxruntime", calls["iree"])())) <= TOLERANCE:
        raise SystemExit(f"{path.name}: the results differ by {found:.1e}")
    return milliseconds(calls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "paths", nargs="*", type=Path, default=[PROGRAMS / name for name in ("full", "algebra", "kernels")]
    )
    parser.add_argument("--exact", action="store_true", help="compile without fast-math")
    args = parser.parse_args()
    for given in args.paths:
        print(f"\n| {given.stem} | Ours, ms | ONNX Runtime | IREE | Ours over the faster |")
        print("|---|--:|--:|--:|--:|")
        ratios = []
        for path in sorted(given.glob("*.mlir")) if given.is_dir() else [given]:
            times = race(path, fast_math=not args.exact)
            ours, best_iree = times.pop("ours"), min(times[name] for name in SETTINGS if name in times)
            ratios.append(ours / min(times.values()))
            runtime = f"{times['onnxruntime']:.3g}" if "onnxruntime" in times else "-"
            print(
                f"| {path.stem} | {ours:.3g} | {runtime} | {best_iree:.3g} | {ratios[-1]:.2f} |", flush=True
            )
        print(f"| **Geometric mean** | | | | **{statistics.geometric_mean(ratios):.2f}** |")


if __name__ == "__main__":
    main()
