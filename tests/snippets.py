"""Pieces of the text of small tensor programs."""

import numpy as np


def tensor(*shape, of="f32"):
    return "tensor<" + "".join(f"{size}x" for size in shape) + of + ">"


def weights(name, *shape):
    data = np.random.default_rng(len(name) + sum(shape)).normal(size=shape).astype("<f4")
    return f'%{name} = arith.constant dense<"0x{data.tobytes().hex()}"> : {tensor(*shape)}\n'


def matmul(name, a, b, m, k, n, of="f32"):
    out = tensor(m, n, of=of)
    return (
        f"%zero_{name} = arith.constant dense<{0.0 if of == 'f32' else 0}> : {out}\n"
        f"%{name} = linalg.matmul ins(%{a}, %{b} : {tensor(m, k, of=of)}, {tensor(k, n, of=of)}) "
        f"outs(%zero_{name} : {out}) -> {out}\n"
    )


def function(result, body, **arguments):
    listed = ", ".join(f"%{name}: {of}" for name, of in arguments.items())
    return f"func.func @main({listed}) -> {result} {{\n{body}return %r : {result}\n}}\n"
