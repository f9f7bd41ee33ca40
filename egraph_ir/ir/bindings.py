"""The one place that imports MLIR's bindings.

They parse, verify and print. Passes run only at the two ends: to reach linalg, and to reach LLVM.
"""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from iree.compiler import ir
from iree.compiler._mlir_libs import _mlir
from iree.compiler._mlir_libs._mlirDialectsLinalg import get_indexing_maps

__all__ = [
    "all_ops",
    "get_indexing_maps",
    "ir",
    "nested_ops",
    "outer_uses",
    "place",
    "position",
    "run_passes",
    "to_llvm_ir",
    "without_op_classes",
]

UNNAMED = "-"  # the file name that the parser gives to text from memory


@contextlib.contextmanager
def without_op_classes() -> Iterator[None]:
    """The bindings import a Python class for each op that they meet, which takes 0.1 s. We use none."""
    if not (searched := _mlir.globals.dialect_search_modules):
        yield
        return
    _mlir.globals.dialect_search_modules = []
    try:
        yield
    finally:
        _mlir.globals.dialect_search_modules = searched


def place(loc: Any, name: str) -> str:
    """`FILE:LINE:COL` for the first file position in a location. `name` is the input's own file name."""
    found = re.search(r'"((?:[^"\\]|\\.)*)":(\d+):(\d+)', str(loc))
    if not found:
        return name
    return f"{name if found[1] == UNNAMED else found[1]}:{found[2]}:{found[3]}"


def position(loc: Any) -> tuple[int, int] | None:
    """The line and column, if a location is a place in the input's own text."""
    # Asking for `loc.filename` aborts the process if that name is not UTF-8.
    is_ours = loc.is_a_file() and str(loc).startswith(f'loc("{UNNAMED}":')
    return (loc.start_line, loc.start_col) if is_ours else None


def nested_ops(op: Any) -> Iterator[Any]:
    """Every op in the regions of an MLIR op."""
    for region in op.regions:
        for block in region.blocks:
            for inner in block.operations:
                yield inner.operation
                yield from nested_ops(inner.operation)


def outer_uses(op: Any) -> list[tuple[Any, int]]:
    """The operands of an MLIR op, then those in its regions that are defined outside it, as (user, index)."""
    inner_ops = list(nested_ops(op))
    defined = {result for inner in inner_ops for result in inner.results}
    for owner in (op, *inner_ops):
        defined.update(arg for region in owner.regions for block in region.blocks for arg in block.arguments)
    uses = [(op, index) for index in range(len(op.operands))]
    for inner in inner_ops:
        uses += [(inner, index) for index, operand in enumerate(inner.operands) if operand not in defined]
    return uses


def all_ops(op: Any) -> list[Any]:
    """As `nested_ops`, but each op after those within it, and in a list, so that they may be erased."""
    found: list[Any] = []

    def note(inner: Any) -> Any:
        found.append(inner)
        return ir.WalkResult.ADVANCE

    op.operation.walk(note)
    return found[:-1]


def run_passes(module: Any, pipeline: str) -> None:
    """Change an MLIR module in place, or raise `ir.MLIRError`."""
    from iree.compiler.passmanager import PassManager

    PassManager.parse(f"builtin.module({pipeline})", module.context).run(module.operation)


def to_llvm_ir(module: Any) -> str:
    from iree.compiler._mlir_libs import _mlirDialectsLLVM as llvm  # less the classes of its ops

    return str(llvm.translate_module_to_llvmir(module.operation))
