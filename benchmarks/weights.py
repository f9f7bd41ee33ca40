"""The peak memory of `egraph-ir opt` on a program with 200 MB of weights, in each form.

python benchmarks/weights.py [--megabytes 200] [--tensors 50]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

PIECE = 1 << 20  # a child's peak starts at its parent's, so this process never holds the weights


def write_program(path: Path, size: int, tensors: int, *, resources: bool) -> None:
    each = size // tensors // 4 * 4
    of = f"tensor<{each // 4}xf32>"
    types, values = ", ".join([of] * tensors), ", ".join(f"%w{n}" for n in range(tensors))
    generator = random.Random(0)

    def write_data() -> None:
        file.writelines(generator.randbytes(min(PIECE, each - at)).hex() for at in range(0, each, PIECE))

    with path.open("w") as file:
        file.write(f"func.func @main() -> ({types}) {{\n")
        for n in range(tensors):
            file.write(f"  %w{n} = arith.constant ")
            if resources:
                file.write(f"dense_resource<w{n}> : {of}\n")
            else:
                file.write('dense<"0x')
                write_data()
                file.write(f'"> : {of}\n')
        file.write(f"  return {values} : {types}\n}}\n")
        if resources:
            file.write("{-# dialect_resources: { builtin: {")
            for n in range(tensors):
                file.write(f'{"," if n else ""}\n  w{n}: "0x04000000')
                write_data()
                file.write('"')
            file.write("} } #-}\n")


def peak_bytes(source: Path, target: Path) -> int:
    """Of the largest process, which is the worker."""
    flags = ["--emit-bytecode"] if target.suffix == ".mlirbc" else []
    client = subprocess.Popen([sys.executable, "-m", "egraph_ir", "opt", source, "-o", target, *flags])
    _, status, usage = os.wait4(client.pid, 0)
    if status:
        sys.exit(f"egraph-ir failed on {source.name}")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--tensors", type=int, default=50)
    args = parser.parse_args()
    size = args.megabytes * 10**6
    for form in ("dense", "dense_resource"):
        with tempfile.TemporaryDirectory() as scratch:
            write_program(Path(scratch, "a.mlir"), size, args.tensors, resources=form != "dense")
            for names in (
                ("a.mlir", "b.mlir"),
                ("a.mlir", "b.mlirbc"),
                ("b.mlirbc", "c.mlirbc"),
                ("b.mlirbc", "b.mlir"),
            ):
                source, target = (Path(scratch, name) for name in names)
                peak = peak_bytes(source, target)
                if target.stat().st_size < size * 0.99:
                    sys.exit(f"{target.name} has lost weights")
                route = f"{source.suffix} to {target.suffix}"
                print(f"{form:15} {route:19} {peak // 10**6:5} MB, {peak / size:.1f} times the weights")


if __name__ == "__main__":
    main()
