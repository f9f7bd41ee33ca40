"""Optimize and bufferize a 12-layer GPT-2, check the result, and show what it gained.

python benchmarks/demo.py [OUTPUT]
"""

import sys
from pathlib import Path

from counting import PROGRAMS, counts

import egraph_ir
from egraph_ir.bufferize import bufferize
from egraph_ir.ir.nodes import Module, walk
from egraph_ir.ir.reader import read


def figures(module: Module) -> dict[str, int]:
    run = counts(module)
    return {
        "linalg ops": sum(op.maps is not None for op in walk(module.op)),
        "allocations": run.allocations,
        "bytes allocated": run.allocated,
        "peak bytes": run.peak,
        "bytes written": run.written,
        "scalar operations": run.operations,
    }


def main() -> None:
    model, output = (
        PROGRAMS / "models" / "gpt2_12l.mlir",
        Path(*sys.argv[1:2] or ["build/gpt2_12l.memref.mlir"]),
    )
    print(f"Optimizing {model.name}, and running it before and after ...", flush=True)
    result = egraph_ir.optimize(model, bufferize=True, verify=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(result.text)
    print(f"  e-graph       {result.nodes:,} nodes, {result.stop_reason}")
    print(f"  memory cost   {result.cost_before:,.0f} -> {result.cost_after:,.0f}")
    print(
        "  seconds       " + ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in result.seconds.items())
    )
    print(f"  verification  {result.verified}\n", flush=True)
    plain, optimized = figures(bufferize(read(model)).module), figures(result.module)
    print(f"  {'':18}{'bufferized only':>16}{'optimized too':>16}{'ratio':>8}")
    for name, before in plain.items():
        print(f"  {name:18}{before:16,}{optimized[name]:16,}{optimized[name] / before:8.2f}")
    print(f"\nWrote {output}")


if __name__ == "__main__":
    main()
