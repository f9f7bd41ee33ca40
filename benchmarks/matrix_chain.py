"""The multiplications of a matrix chain after `--cost speed --fast-math`, over the fewest that are possible.

python benchmarks/matrix_chain.py [LENGTH ...]
"""

import functools
import itertools
import random
import sys
from collections.abc import Iterator, Sequence

import egraph_ir
from egraph_ir.ir.nodes import walk
from egraph_ir.pricing.profile import Profile


def chain(sizes: Sequence[int]) -> Iterator[str]:
    """Matrices of these sizes, multiplied from the left."""
    given = [f"tensor<{rows}x{columns}xf32>" for rows, columns in itertools.pairwise(sizes)]
    products = [f"tensor<{sizes[0]}x{columns}xf32>" for columns in sizes[1:]]
    arguments = ", ".join(f"%{'m' if n else 'p'}{n}: {of}" for n, of in enumerate(given))
    yield f"func.func @main({arguments}) -> {products[-1]} {{ %zero = arith.constant 0.0 : f32"
    for n, of in list(enumerate(products))[1:]:
        yield f"%e{n} = tensor.empty() : {of}"
        yield f"%f{n} = linalg.fill ins(%zero : f32) outs(%e{n} : {of}) -> {of}"
        ins = f"ins(%p{n - 1}, %m{n} : {products[n - 1]}, {given[n]})"
        yield f"%p{n} = linalg.matmul {ins} outs(%f{n} : {of}) -> {of}"
    yield f"return %p{len(given) - 1} : {products[-1]} }}"


@functools.cache
def fewest(sizes: tuple[int, ...]) -> int:
    cuts = range(1, len(sizes) - 1)
    splits = (fewest(sizes[: n + 1]) + fewest(sizes[n:]) + sizes[0] * sizes[n] * sizes[-1] for n in cuts)
    return min(splits, default=0)


def main() -> None:
    print("| Matrices | Stop reason | Nodes | Over the fewest |\n|---|---|---|---|")
    for length in map(int, sys.argv[1:] or [3, 9, 40]):
        sizes = tuple(random.Random(length).choices(range(2, 101), k=length + 1))
        result = egraph_ir.optimize("\n".join(chain(sizes)), cost="speed", fast_math=True)
        function = next(result.module.functions())
        sample = Profile(function)
        done = sum(sample.iterations(op) for op in walk(function) if op.maps and op.maps[0].dims == 3)
        print(f"| {length} | {result.stop_reason} | {result.nodes} | {done / fewest(sizes):.3f} |")


if __name__ == "__main__":
    main()
