"""What each family of rules gains: the run time of `egraph_ir.jit` without it, over that with every rule.

python benchmarks/ablation.py [FOLDER or FILE ...]
"""

import argparse
from pathlib import Path

from real_size import PROGRAMS, Program, error, milliseconds

import egraph_ir

FAMILIES = {
    "Slices": ["move-slice-up", "compute-broadcast-once"],
    "Association": ["associate-products"],
    "Distribution": ["distribute-product", "factor-out"],
    "Winograd": ["winograd"],
    "All of `algebra`": ["algebra"],
}
TOLERANCE = 1e-4


def row(path: Path) -> list[float]:
    program = Program(path)
    source = program.embedded()
    models = {
        name: egraph_ir.jit(source, fast_math=True, disable=rules)
        for name, rules in ({"": []} | FAMILIES).items()
    }
    calls = {name: lambda model=model: model(*program.inputs) for name, model in models.items()}
    if not (found := error(calls[""](), calls["All of `algebra`"]())) <= TOLERANCE:
        raise SystemExit(f"{path.name}: the results differ by {found:.1e}")
    times = milliseconds(calls)
    return [times[""], *(times[name] / times[""] for name in FAMILIES)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = [PROGRAMS / "algebra", PROGRAMS / "full" / "resnet_stem.mlir"]
    parser.add_argument("paths", nargs="*", type=Path, default=default)
    print(f"| Program | With every rule, ms | {' | '.join(FAMILIES)} |\n|---|{'--:|' * (len(FAMILIES) + 1)}")
    for given in parser.parse_args().paths:
        for path in sorted(given.glob("*.mlir")) if given.is_dir() else [given]:
            time, *ratios = row(path)
            print(f"| {path.stem} | {time:.3g} | {' | '.join(f'{x:.1f}' for x in ratios)} |", flush=True)


if __name__ == "__main__":
    main()
