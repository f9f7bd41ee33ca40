"""From tensors to memrefs: aliases, destinations, lifetimes and emission."""

from __future__ import annotations

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.arguments import read_only_arguments
from egraph_ir.bufferize.explain import Reporter
from egraph_ir.bufferize.modules import ModuleBufferizer
from egraph_ir.bufferize.report import Bufferized, Notice, Reason, Unsupported
from egraph_ir.errors import Error
from egraph_ir.ir.nodes import Module
from egraph_ir.options import RESULTS

__all__ = ["Bufferized", "Notice", "Reason", "bufferize", "read_only_arguments"]


def bufferize(
    module: Module, *, results: str = "alias", read_only: dict[int, frozenset[int]] | None = None
) -> Bufferized:
    """The memref form of `module`, which is left as it is.

    `read_only` is what `read_only_arguments` said of the program before it was optimized.
    """
    if results not in RESULTS:
        raise Error(f"results must be one of {', '.join(RESULTS)}, not {results!r}")
    known = read_only_arguments(module) if read_only is None else read_only
    by_function = {function: known.get(at, frozenset()) for at, function in enumerate(module.functions())}
    reporter = Reporter(module.name)
    try:
        op = ModuleBufferizer(results, by_function, reporter).module(module.op)
    except Unsupported as error:
        raise Error(error.args[0].text, reporter.place(error.args[0].op)) from None
    finally:
        roles.forget()
    return Bufferized(module.with_op(op), reporter.warnings, reporter.reasons)
