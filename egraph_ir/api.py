"""The functions that `egraph_ir` exports."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from egraph_ir.errors import Error
from egraph_ir.ir.limits import check_size
from egraph_ir.ir.reader import Source, read
from egraph_ir.options import DISCOVERY_SECONDS, RULE_FILES, Options, RuleFile, has_suffix
from egraph_ir.pipeline import Result, run
from egraph_ir.pricing.costs import Cost
from egraph_ir.rules.library import built_in

if TYPE_CHECKING:
    from egraph_ir.explore.derivation import Findings
    from egraph_ir.explore.discovery import Discovery
    from egraph_ir.explore.saturation import EGraph
    from egraph_ir.explore.verdict import Verdict
    from egraph_ir.native import Model
    from egraph_ir.rulebook.rule import Rule

    Rules = Rule | str | Path | Iterable[Rule | str | Path]


def optimize(
    source: Source,
    *,
    cost: str | Cost = Options.cost,  # type: ignore[assignment]
    extractor: str | Callable[..., Any] = Options.extractor,
    bufferize: bool = False,
    results: str = Options.results,
    fast_math: bool = False,
    to_linalg: bool = False,
    inline: bool = False,
    fold_weights: bool = False,
    target: str | None = None,
    rules: Rules = (),
    pure: Iterable[str] = (),
    disable: Iterable[str] = (),
    functions: Iterable[str] = (),
    node_limit: int = Options.node_limit,
    iteration_limit: int = Options.iteration_limit,
    time_limit: float = Options.time_limit,
    verify: bool = False,
    seed: int = Options.seed,
    inputs: Mapping[str, Any] | None = None,
) -> Result:
    """Optimize MLIR text (`str`), bytecode (`bytes`) or a file (`pathlib.Path`).

    The keywords mean what the flags of `egraph-ir opt` do. Bad input raises `egraph_ir.Error`.
    """
    return run(source, _options(locals()))


def jit(
    source: Source,
    *,
    function: str | None = None,
    cost: str | Cost = Options.cost,  # type: ignore[assignment]
    extractor: str | Callable[..., Any] = Options.extractor,
    fast_math: bool = False,
    rules: Rules = (),
    pure: Iterable[str] = (),
    disable: Iterable[str] = (),
    node_limit: int = Options.node_limit,
    iteration_limit: int = Options.iteration_limit,
    time_limit: float = Options.time_limit,
) -> Model:
    """Optimize a program for this processor and compile it. The result is called with NumPy arrays.

    `function` is the entry: by default `@main`, or else the only public function.
    """
    from egraph_ir.native.jit import compile_program

    return compile_program(source, _options({**locals(), "target": "host", "functions": ()}), function)


def equivalent(
    a: Source,
    b: Source,
    *,
    refines: bool = False,
    results: str = Options.results,
    fast_math: bool = False,
    rules: Rules = (),
    pure: Iterable[str] = (),
    disable: Iterable[str] = (),
    functions: Iterable[str] = (),
    node_limit: int = Options.node_limit,
    iteration_limit: int = Options.iteration_limit,
    time_limit: float = Options.time_limit,
    seed: int = Options.seed,
) -> Verdict:
    """Whether two programs compute the same: proved, refuted by an input, or unknown.

    With `refines`, only whether `b` may replace `a`. It may then be a memref form, under `results`.
    """
    from egraph_ir.explore.equivalence import decide

    options = _options(locals())
    a_name, b_name = (None if isinstance(one, Path) else name for one, name in ((a, "<a>"), (b, "<b>")))
    return decide(read(a, a_name), read(b, b_name), options, refines=refines)


def saturate(
    source: Source,
    *,
    fast_math: bool = False,
    rules: Rules = (),
    pure: Iterable[str] = (),
    disable: Iterable[str] = (),
    functions: Iterable[str] = (),
    node_limit: int = Options.node_limit,
    iteration_limit: int = Options.iteration_limit,
    time_limit: float = Options.time_limit,
) -> EGraph:
    """A program's e-graph, to look into and extract from. `iteration_limit=0` only loads it, for `step`."""
    from egraph_ir.explore.saturation import EGraph

    return EGraph(source, _options(locals()))


def follows(
    goals: Rules,
    *,
    rules: Rules = (),
    library: bool = True,
    disable: Iterable[str] = (),
    fast_math: bool = False,
    time_limit: float = math.inf,
) -> Findings:
    """Whether each of the `goals` follows from `rules` and the library. A goal may be a glob over that."""
    from egraph_ir.explore.derivation import derive

    families = () if library else dict.fromkeys(rule.family for rule in built_in() if rule.name)
    options = Options(fast_math=fast_math, rules=_loaded(rules), disable=(*several(disable), *families))
    named = [
        goal if isinstance(goal, str) and not has_suffix(goal, *RULE_FILES) else _rule_source(goal)
        for goal in _listed(goals)
    ]
    return derive(named, options, time_limit)


def discover(
    ops: Iterable[str],
    *,
    type: str,
    size: int,
    rules: Rules = (),
    disable: Iterable[str] = (),
    time_limit: float = DISCOVERY_SECONDS,
) -> Discovery:
    """Proved rules over these integer ops, of up to `size` ops a side, that the library and `rules` lack."""
    from egraph_ir.explore import discovery

    options = Options(rules=_loaded(rules), disable=several(disable), time_limit=time_limit)
    return discovery.discover(several(ops), type, size, options)


def _options(arguments: Mapping[str, Any]) -> Options:
    """The options among a call's arguments, which are named as its fields are."""
    given = {field.name: arguments[field.name] for field in fields(Options) if field.name in arguments}
    given |= {name: several(given[name]) for name in ("disable", "functions", "pure") if name in given}
    given["rules"] = _loaded(given["rules"])
    return Options(**given)


def _listed(rules: Rules) -> list[Rule | str | Path]:
    return [rules] if isinstance(rules, str) or not isinstance(rules, Iterable) else list(rules)


def _loaded(rules: Rules) -> tuple[RuleFile | Rule, ...]:
    return tuple(map(_rule_source, _listed(rules)))


def _rule_source(given: Rule | str | Path) -> RuleFile | Rule:
    from egraph_ir.rulebook.rule import Rule

    if isinstance(given, Rule):
        return given
    if not isinstance(given, str | Path) or not has_suffix(given, *RULE_FILES):
        raise Error(f"a rule is a Rule, or the path of an .egg or .mlir file, not {given!r:.60}")
    try:
        check_size(Path(given).stat().st_size, str(given))
        return RuleFile(str(given), Path(given).read_bytes())
    except OSError as error:
        raise Error(f"cannot be read: {error.strerror}", str(given)) from None


def several(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
