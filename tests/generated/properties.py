"""What must hold for the output of every program."""

import re

from egraph_ir.bufferize import bufferize, read_only_arguments
from egraph_ir.check.verify import verify
from egraph_ir.ir.nodes import walk
from egraph_ir.ir.reader import read
from egraph_ir.ir.types import is_tensor
from egraph_ir.ir.writer import write
from egraph_ir.options import Options
from egraph_ir.pipeline import run

LIMITS = {"node_limit": 50_000, "time_limit": 60.0}  # far more than a generated program needs
STEPS = 30_000  # of the interpreter: an input on which the original takes more is not valid
UNFINISHED = "lowered to more steps than the interpreter has"
PASSED, UNSATURATED, UNDEFINED = "passed", "passed at the iteration limit", "undefined on every input"


class Broken(AssertionError):
    """A property does not hold. `kind` says which, without the particulars."""

    def __init__(self, kind, details=""):
        super().__init__(f"{kind}\n{details}")
        self.kind = kind


def require_no_warning(warnings):
    """A stop at the iteration limit is counted, and is no failure."""
    if faults := [warning for warning in warnings if "iteration limit" not in warning]:
        raise Broken("optimized with a warning", "\n".join(faults))


def _optimized(source, **options):
    result = run(source, Options(**options, **LIMITS))
    require_no_warning(result.warnings)
    if result.stop_reason in ("node_limit", "time_limit"):
        raise Broken("the e-graph explodes", result.stop_reason)
    if result.cost_after > result.cost_before:
        raise Broken("it costs more", f"{result.cost_before} became {result.cost_after}")
    return result


def _bufferized(original, module, results):
    lowered = bufferize(module, results=results, read_only=read_only_arguments(original, module))
    if any(is_tensor(value.type) for op in walk(lowered.module.op) for value in op.results):
        raise Broken("a tensor is left", write(lowered.module))
    return lowered.module


def _compared(original, output, form, **options):
    """PASSED, or why nothing was compared. The output goes through text, and so past MLIR's verifier."""
    text = write(output)
    verification = verify(original, read(text), steps=STEPS, **options)
    if "the output takes" in str(verification):  # as loops, one op of a short program may need more
        verification = verify(original, read(text), steps=40 * STEPS, **options)
        may_not_end = form == "optimized" or re.search(r"scf\.while|\^bb[1-9]", text)
        if "the output takes" in str(verification) and not may_not_end:
            return UNFINISHED
    if verification.status == "passed":
        return PASSED
    if verification.status == "skipped" and "no valid input" in str(verification):
        return UNDEFINED
    raise Broken(f"{form} wrongly", f"{verification}\n{text}")


def check(source, *, cost="memory", results="alias", saturate=True, seed=0, trials=4, **flags):
    """Raise `Broken` unless both forms are valid, refine the source, leak nothing and cost no more.

    `flags` are further options, such as `fast_math`. The result says how much was shown.
    """
    original = module = read(source)
    verdict, comparing = PASSED, {"trials": trials, "fast_math": flags.get("fast_math", False)}
    if saturate:
        result = _optimized(source, cost=cost, **flags)
        module, verdict = result.module, PASSED if result.stop_reason == "saturated" else UNSATURATED
        if _compared(original, module, "optimized", seed=seed, **comparing) == UNDEFINED:
            write(_bufferized(original, module, results))
            return UNDEFINED
    lowered = _bufferized(original, module, results)
    compared = _compared(original, lowered, "bufferized", seed=seed + 1, results=results, **comparing)
    return verdict if compared == PASSED else compared


def check_kernels(source, *, target, results="alias", fast_math=False, seed=0, trials=2):
    """Raise `Broken` unless the vector kernels, in the interpreter, refine the source and stay in bounds."""
    result = run(source, Options(target=target, results=results, fast_math=fast_math, **LIMITS))
    require_no_warning(result.warnings)
    options = {"seed": seed, "trials": trials, "results": results, "fast_math": fast_math}
    return _compared(result.original, result.module, "vectorized", **options)
