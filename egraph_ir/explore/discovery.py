"""Finding missing rules, after Ruler: enumerate terms, group them by value, prove, and keep a few."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from tqdm import tqdm

from egraph_ir.errors import Error
from egraph_ir.explore.enumeration import Candidate, Enumeration, Term, function, integer_type, operators
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.reader import read
from egraph_ir.optimizer import Optimizer
from egraph_ir.options import Options
from egraph_ir.pricing.costs import ops
from egraph_ir.rulebook import commands_for
from egraph_ir.rulebook.checking import require_z3
from egraph_ir.rulebook.rule import Rule, checked_command
from egraph_ir.rules.library import Command
from egraph_ir.terms.engine import Rules
from egraph_ir.terms.reuse import ReusedEngine

MOST_OPS = 6
MOST_BYTES = 1 << 30
_HEADING = "// Rules found by `egraph-ir discover`, each proved by Z3.\n\n"
_BATCH = 100  # candidates that are first tried in one e-graph
_NODES, _ITERATIONS = 200, 12  # for each candidate, so that no verdict depends on the clock


class Discovery(list[Rule]):
    """Proved rules. `stop_reason` is `saturated`, or `time_limit` or `node_limit` if more may be missing."""

    def __init__(self, found: dict[Candidate, Rule], stop_reason: str, unproved: int) -> None:
        super().__init__(found.values())
        self.stop_reason, self.unproved = stop_reason, unproved
        self.equations = [_equation(candidate, rule) for candidate, rule in found.items()]
        rules = (f"// {equation}\n{''.join(_sides(one))}" for equation, one in zip(self.equations, found))
        self.text = _HEADING + "\n".join(rules)  # a file for `--rules`

    def __repr__(self) -> str:
        return "\n".join([f"{len(self)} rules ({self.stop_reason})", *self.equations])


def discover(
    names: Iterable[str],
    type_name: str,
    size: int,
    options: Options,
    tell: Callable[[str], None] | None = None,
) -> Discovery:
    """`tell` gets a line as each size is done."""
    of = integer_type(type_name)
    enumeration = Enumeration(operators(names, of), of, size)
    if type(size) is not int or not 1 <= size <= MOST_OPS:
        raise Error(f"the size is a number of ops from 1 to {MOST_OPS}, not {size!r}")
    require_z3()
    search = _Search(options)
    for count in range(1, size + 1):
        if search.stop_reason == "saturated":
            candidates = search.enumerate(enumeration, count)
            search.select(candidates, count)
            if tell:
                tell(f"size {count}: {len(candidates)} candidates, {len(search.kept)} rules so far")
    search.minimize()
    return Discovery(search.kept, search.stop_reason, search.unproved)


class _ChangingEngine(ReusedEngine):
    """Rules come and go without the library being declared again."""

    _added: Sequence[Rules] = ()

    def add_only(self, rules: Iterable[Command]) -> None:
        self._added = list(dict.fromkeys((rule.text,) for rule in rules))

    def ready(self) -> list[Rules]:
        return [*super().ready(), *self._added]


class _Search:
    def __init__(self, options: Options) -> None:
        self._options, self._deadline = options, time.monotonic() + options.time_limit
        self._engine = _ChangingEngine(commands_for(options.rules, options.disable))
        self._commands: dict[Candidate, Command] = {}
        self.kept: dict[Candidate, Rule] = {}
        self.stop_reason, self.unproved = "saturated", 0

    def _is_late(self, deadline: float | None = None) -> bool:
        if is_late := time.monotonic() >= (deadline or self._deadline):
            self.stop_reason = "time_limit"
        return is_late

    def enumerate(self, enumeration: Enumeration, size: int) -> list[Candidate]:
        """The more general come first, since they give the others. Half the time is left for choosing."""
        found, halfway = [], (time.monotonic() + self._deadline) / 2
        for candidate in _progress(f"size {size}", "terms", enumeration.grow()):
            found += [candidate] if candidate else []
            if enumeration.held_bytes > MOST_BYTES:
                self.stop_reason = "node_limit"
            if self.stop_reason == "node_limit" or self._is_late(halfway):
                break
        return sorted(found, key=lambda one: (one.before.cost, -len(one.before.variables), one.after.cost))

    def select(self, candidates: Sequence[Candidate], size: int) -> None:
        with _progress(f"size {size}", "candidates", total=len(candidates)) as bar:
            for start in range(0, len(candidates), _BATCH):
                batch = candidates[start : start + _BATCH]
                for candidate in [] if self._is_late() else self._missed(batch):
                    if not self._is_late() and self._missed([candidate]):
                        self._prove(candidate)
                bar.set_postfix(rules=len(self.kept), refresh=False)
                bar.update(len(batch))

    def minimize(self) -> None:
        """Drop each rule that later ones have made needless."""
        for candidate in _progress("minimizing", "rules", list(self.kept)[::-1]):
            if not self._is_late() and not self._missed([candidate]):
                del self.kept[candidate], self._commands[candidate]

    def _prove(self, candidate: Candidate) -> None:
        rule = Rule.from_mlir(*_sides(candidate), name=_name(candidate).replace("_", "-"))
        status = "unknown"
        with contextlib.suppress(Error):  # Z3 did not finish
            status = rule.check().status
        if status == "proved":
            self.kept[candidate], self._commands[candidate] = rule, checked_command(rule)
        self.unproved += status not in ("proved", "refuted")

    def _missed(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Those whose left side `opt --cost ops` does not make as small as the right, by the other rules."""
        self._engine.add_only(rule for own, rule in self._commands.items() if own not in candidates)
        given = next(read(function("terms", [one.before for one in candidates])).functions())
        options = replace(
            self._options,
            node_limit=_NODES * len(candidates),
            iteration_limit=_ITERATIONS,
            time_limit=max(self._deadline - time.monotonic(), 0),
        )
        results = Optimizer(self._engine, options).optimize(given, ops).function.body.ops[-1].operands
        return [one for one, value in zip(candidates, results) if not _is_as_small(value, one.after)]


def _is_as_small(value: Value, term: Term) -> bool:
    behind = _ops_behind(value)
    return len(behind) <= term.cost and bool(term.size or not any(op.operands for op in behind))


def _ops_behind(value: Value) -> set[Op]:
    return {value.op}.union(*map(_ops_behind, value.op.operands)) if value.op else set()


def _progress(stage: str, unit: str, items: Iterable | None = None, total: int | None = None) -> tqdm:
    return tqdm(items, desc=stage, unit=f" {unit}", total=total, leave=False, disable=None, delay=1)


def _name(candidate: Candidate) -> str:
    """The left side in prefix form, so that rules of different runs can be used together."""
    words = re.findall(r"\w+", str(candidate.before).replace("-1", "ones"))
    of = max((part.type for part in candidate.before.parts), key=lambda of: of.width)
    return "_".join([str(of), *words])


def _sides(candidate: Candidate) -> tuple[str, str]:
    before, after, name = *candidate, _name(candidate)
    return function(f"{name}_before", [before]), function(f"{name}_after", [after], [before])


def _equation(candidate: Candidate, rule: Rule) -> str:
    return f"{candidate.before} {'may become' if rule.check().refines else '='} {candidate.after}"
