"""What the `memory` cost predicts, over what the bufferized program allocates and writes.

python benchmarks/cost_error.py
"""

import statistics

from counting import PROGRAMS, counts

import egraph_ir
from egraph_ir.ir.reader import read
from egraph_ir.ir.types import shape_of
from egraph_ir.pricing.measure import operations
from egraph_ir.pricing.profile import Profile

FLOOR = 64  # bytes added to both sides, so that zero has a ratio


def main() -> None:
    print("| Program | Allocated | Written | Both |\n|---|---|---|---|")
    rows = []
    for path in sorted(PROGRAMS.glob("*/*.mlir")):
        if any(None in shape_of(arg.type) for arg in next(read(path).functions()).body.args):
            continue
        function = next(egraph_ir.optimize(path).module.functions())
        priced = list(operations(function, Profile(function)))
        allocated, written = sum(op.allocated for op in priced), sum(op.written * op.runs for op in priced)
        run = counts(egraph_ir.optimize(path, bufferize=True).module)
        pairs = (
            (allocated, run.allocated),
            (written, run.written),
            (allocated + written, run.allocated + run.written),
        )
        rows.append([(predicted + FLOOR) / (counted + FLOOR) for predicted, counted in pairs])
        print(f"| {path.stem} | {' | '.join(f'{ratio:.2f}' for ratio in rows[-1])} |", flush=True)
    print(f"| Geometric mean | {' | '.join(f'{statistics.geometric_mean(one):.2f}' for one in zip(*rows))} |")


if __name__ == "__main__":
    main()
