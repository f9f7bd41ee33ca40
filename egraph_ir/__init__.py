"""An e-graph optimizer and bufferizer for MLIR tensor programs."""

import importlib
from typing import TYPE_CHECKING, Any

from egraph_ir.displayed import Displayed as _Displayed
from egraph_ir.errors import Error

if TYPE_CHECKING:
    from egraph_ir.api import discover, equivalent, follows, jit, optimize, saturate
    from egraph_ir.explore.saturation import EGraph
    from egraph_ir.explore.verdict import Verdict
    from egraph_ir.native import Model
    from egraph_ir.pipeline import Result
    from egraph_ir.pricing.costs import Operation
    from egraph_ir.rulebook.rule import Rule

__all__ = [
    "EGraph",
    "Error",
    "Model",
    "Operation",
    "Result",
    "Rule",
    "Verdict",
    "discover",
    "equivalent",
    "follows",
    "jit",
    "optimize",
    "saturate",
]

# MLIR and egglog are slow to import, and the command line's parent process needs neither.
_HOMES = {
    "EGraph": "explore.saturation",
    "Rule": "rulebook.rule",
    "Verdict": "explore.verdict",
    "Model": "native",
    "Result": "pipeline",
    "Operation": "pricing.costs",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'egraph_ir' has no attribute {name!r}")
    return getattr(importlib.import_module(f"egraph_ir.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__


def _render(shown: _Displayed) -> str:
    from egraph_ir.display import render

    return render(shown)


_Displayed._render = _render
