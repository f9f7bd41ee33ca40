"""What a run is asked to do. Options hold contents, never paths, so that they can travel to any worker."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from egraph_ir.errors import Error

COSTS = ("memory", "ops", "speed")
TARGETS = ("host", "x86-64-v3", "x86-64-v4", "aarch64")
RULE_FILES = (".egg", ".mlir")
ONNX = ".onnx"
DISCOVERY_SECONDS = 600.0
RESULTS = ("alias", "owned", "out-params")


def has_suffix(name: object, *suffixes: str) -> bool:
    """Whether a file's name ends so, in either case."""
    return str(name).lower().endswith(suffixes)


def first_limit(stop_reasons: Iterable[str]) -> str:
    """The stop reason of several runs together."""
    return next((reason for reason in stop_reasons if reason != "saturated"), "saturated")


def limit_warnings(place: str, stop_reason: str) -> list[str]:
    """The line that tells of a stop at a limit, if there was one."""
    if stop_reason == "saturated":
        return []
    limit, flag = stop_reason.replace("_", " "), stop_reason.replace("_", "-")
    return [
        f"{place}: warning: saturation stopped at its {limit}; a higher --{flag} may give a better result"
    ]


@dataclass(frozen=True)
class RuleFile:
    """A user's rules: egglog text, or MLIR if `name` ends in `.mlir`."""

    name: str
    data: bytes

    @property
    def is_mlir(self) -> bool:
        return has_suffix(self.name, ".mlir")


@dataclass(frozen=True)
class CostFile:
    """A user's cost function: `function` in the Python source `data`."""

    name: str
    data: bytes
    function: str


@dataclass(frozen=True)
class Options:
    cost: str | CostFile | Callable[..., float] = ""  # `speed` for a target, and otherwise `memory`
    extractor: str | Callable[..., Any] = "greedy"
    saturate: bool = True
    bufferize: bool = False
    results: str = "alias"
    fast_math: bool = False
    to_linalg: bool = False
    inline: bool = False
    fold_weights: bool = False
    target: str | None = None  # implies the three above and `bufferize`
    rules: tuple[Any, ...] = ()  # each a `RuleFile` or a `Rule`
    disable: tuple[str, ...] = ()  # globs over `family/rule`, `family` and `rule`
    functions: tuple[str, ...] = ()  # empty for all of them
    node_limit: int = 1_000_000
    iteration_limit: int = 200
    time_limit: float = 60.0  # seconds of saturation for one input
    verify: bool = False
    seed: int = 0
    inputs: Mapping[str, Any] | None = None  # the arrays of an .npz file, in its order
    pure: tuple[str, ...] = ()  # globs over unknown ops and `@functions` that have no effects

    def __post_init__(self) -> None:
        if self.results not in RESULTS:
            raise Error(f"unknown results convention {self.results!r}; choose from {', '.join(RESULTS)}")
        if self.target is not None and self.target not in TARGETS:
            raise Error(f"unknown target {self.target!r}; choose from {', '.join(TARGETS)}")
        for implied in ("to_linalg", "inline", "fold_weights", "bufferize") if self.target else ():
            object.__setattr__(self, implied, True)
        if self.cost == "":
            object.__setattr__(self, "cost", "speed" if self.target else "memory")
