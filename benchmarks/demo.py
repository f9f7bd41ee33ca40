"""Compile a block of GPT-2 at its real size, run it, check it against NumPy, and time both.

python benchmarks/demo.py
"""

import os
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # one thread each

import numpy as np
from real_size import PROGRAMS, Program, error, milliseconds

import egraph_ir

HEADS, TOLERANCE = 12, 1e-4


def block(x, wq, bq, wk, bk, wv, bv, wo, bo, w1, b1, w2, b2, scale1, shift1, scale2, shift2):
    def normed(x, scale, shift):
        return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * scale + shift

    (x,), tokens = x, x.shape[1]
    y = normed(x, scale1, shift1)
    q, k, v = (
        (y @ w.T + b).reshape(tokens, HEADS, -1).swapaxes(0, 1) for w, b in ((wq, bq), (wk, bk), (wv, bv))
    )
    scores = np.where(np.tri(tokens, dtype=bool), q @ k.swapaxes(1, 2) / 8, -1e4)
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    x = x + (powers / powers.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(tokens, -1) @ wo.T + bo
    h = normed(x, scale2, shift2) @ w1.T + b1
    return (x + 0.5 * h * (1 + np.tanh(0.797724 * (h + 0.044715 * h * h * h))) @ w2.T + b2)[None]


def main() -> None:
    program = Program(PROGRAMS / "full" / "gpt2_block.mlir")
    source, (x,) = program.embedded(), program.inputs
    print(
        f"Compiling {program.path.name}: {x.shape[1]} tokens, {len(source) / 1e6:.0f} MB of random weights",
        flush=True,
    )
    start = time.perf_counter()
    model = egraph_ir.jit(source, fast_math=True)
    print(f"  compiled in   {time.perf_counter() - start:.1f} s")
    found = error(model(x), block(x, *program.weights))
    print(f"  checked       differs from NumPy by {found:.1e} of the largest result", flush=True)
    if not found <= TOLERANCE:
        raise SystemExit("The results are wrong.")
    times = milliseconds({"egraph-ir": lambda: model(x), "NumPy": lambda: block(x, *program.weights)})
    for name, ms in times.items():
        print(f"  {name:13} {ms:.1f} ms for a call, on one thread")


if __name__ == "__main__":
    main()
