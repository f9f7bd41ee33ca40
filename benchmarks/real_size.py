"""The programs of real size, with random data. After `// inputs: N` arguments come the weights."""

import math
import re
import time
from pathlib import Path

import numpy as np

from egraph_ir.ir.attributes import Weights
from egraph_ir.ir.data import attribute_of, storage_dtype
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.reader import read
from egraph_ir.ir.types import Float, Signature
from egraph_ir.ir.writer import write_bytecode

PROGRAMS = Path(__file__).parent / "programs"
DYNAMIC = 131  # for each dynamic size


class Program:
    def __init__(self, path: Path) -> None:
        self.path, random = path, np.random.default_rng(1)
        count = int(re.findall(r"// inputs: (\d+)", path.read_text())[0])
        main = next(read(path).functions())
        drawn = [_drawn(arg.type, random, is_weight=n >= count) for n, arg in enumerate(main.body.args)]
        self.inputs, self.weights = drawn[:count], drawn[count:]

    def embedded(self) -> bytes:
        """The program as bytecode with its weights as constants, which is how a model is exported."""
        module, count = read(self.path), len(self.inputs)
        main = next(module.functions())
        for arg, array in zip(main.body.args[count:], self.weights):
            value: Weights = attribute_of(array, arg.type)
            arg.op = Op("arith.constant", attrs={"value": value})
            arg.op.results = [arg]
            main.body.ops.insert(0, arg.op)
        del main.body.args[count:]
        types = main.attrs["function_type"]
        main.attrs["function_type"] = Signature(types.inputs[:count], types.results)
        return write_bytecode(module)


def _drawn(of, random: np.random.Generator, *, is_weight: bool) -> np.ndarray:
    """A matrix of weights keeps activations near 1, and a vector is positive, since it may be a variance."""
    shape = [size or DYNAMIC for size in of.shape]
    if not isinstance(of.element, Float):
        values = random.integers(-128, 128, shape)
    elif is_weight and len(shape) == 1:
        values = 0.5 + random.random(shape)
    else:
        values = random.normal(0, math.prod(shape[1:]) ** -0.5 if is_weight else 1, shape)
    return values.astype(storage_dtype(of.element))


def listed(results) -> list[np.ndarray]:
    return [np.asarray(one) for one in (results if isinstance(results, tuple | list) else [results])]


def error(got, wanted) -> float:
    """The largest difference, over the largest magnitude."""
    pairs = zip(listed(got), listed(wanted), strict=True)
    return max(float(abs(a.astype(float) - b).max() / abs(b.astype(float)).max()) for a, b in pairs)


def milliseconds(calls: dict, seconds: float = 0.2, turns: int = 5) -> dict[str, float]:
    """The least processor time of each call. They take turns, so that all meet the same load."""
    best = dict.fromkeys(calls, math.inf)
    for name, call in list(calls.items()) * turns:
        stop = time.process_time() + seconds
        while (start := time.process_time()) < stop:
            call()
            best[name] = min(best[name], 1e3 * (time.process_time() - start))
    return best
