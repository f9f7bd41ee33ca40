"""Fit the coefficients in `egraph_ir/kernels/approximations.py`, and measure each function's largest error.

python benchmarks/fit_polynomials.py
"""

import math

import numpy as np

import egraph_ir
from egraph_ir.kernels.approximations import APPROXIMATIONS, ERF_LIMIT, TANH_LIMIT

erf = np.vectorize(math.erf)
EXACT = {"erf": erf} | {name: getattr(np, name) for name in ("exp", "exp2", "expm1", "tanh")}
EXACT |= {name: getattr(np, name) for name in ("log", "log2", "log10", "log1p")}


def fit(x, y, top, bottom=0):
    """The rational function in `x` of least relative error, by Lawson's reweighted least squares."""
    scale = abs(x).max()
    powers = np.vander(x / scale, max(top, bottom) + 1, increasing=True)
    columns = np.hstack([powers[:, : top + 1], -y[:, None] * powers[:, 1 : bottom + 1]])
    weights, below = np.ones_like(x), np.ones_like(x)
    for _ in range(200):
        rows = np.sqrt(weights) / abs(y * below)
        solved = np.linalg.lstsq(columns * rows[:, None], y * rows, rcond=None)[0]
        p, q = solved[: top + 1], np.append(1, solved[top + 1 :])
        below = powers[:, : bottom + 1] @ q
        weights *= abs(powers[:, : top + 1] @ p / below / y - 1)
        weights /= weights.sum()
    return [tuple(float(f"{c / scale**n:.9g}") for n, c in enumerate(side)) for side in (p, q)]


def nodes(low, high):
    return (low + high) / 2 + (high - low) / 2 * np.cos(np.pi * (np.arange(2000) + 0.5) / 2000)


def coefficients():
    r, f = nodes(-0.3467, 0.3467), nodes(math.sqrt(0.5) - 1, math.sqrt(2) - 1)
    print("_EXPM1 =", fit(r, (np.expm1(r) - r) / r**2, 4)[0])
    print("_LOG1P =", fit(f, (np.log1p(f) - f) / f**2, 7)[0])
    for name, function, limit, degrees in (
        ("TANH", np.tanh, TANH_LIMIT, (4, 4)),
        ("ERF", erf, ERF_LIMIT, (5, 5)),
    ):
        x = nodes(0, limit)
        print(f"_{name} =", tuple(fit(x * x, function(x) / x, *degrees)))


def errors():
    """On every 1,021st bit pattern, wherever the exact result is a normal number above the flush to zero."""
    x = np.arange(0, 1 << 32, 1021, dtype=np.uint32).view(np.float32)
    of = f"tensor<{len(x)}xf32>"
    for op in APPROXIMATIONS:
        source = f"func.func @main(%x: {of}) -> {of} {{ %y = {op} %x : {of} return %y : {of} }}"
        with np.errstate(all="ignore"):
            exact = EXACT[op.removeprefix("math.")](x.astype(float))
            counted = (abs(exact) > 2e-38) & (abs(exact) < 3e38)
            error = abs(egraph_ir.jit(source, fast_math=True)(x) / exact - 1)[counted].max()
        print(f"{op:12} {error:.1e}")


if __name__ == "__main__":
    coefficients()
    errors()
