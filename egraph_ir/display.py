"""HTML for notebooks and exported pages. It loads nothing, runs no script, and escapes all text."""

from __future__ import annotations

import difflib
import functools
import html
import itertools
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from egraph_ir.errors import Error
from egraph_ir.explore.derivation import Findings
from egraph_ir.explore.forms import Forms
from egraph_ir.explore.growth import Growth
from egraph_ir.explore.picture import Picture
from egraph_ir.explore.saturation import EGraph
from egraph_ir.explore.verdict import Verdict
from egraph_ir.ir.nodes import Module
from egraph_ir.ir.writer import materialize, write
from egraph_ir.pipeline import Result
from egraph_ir.rulebook.rule import Rule

MOST_LINES = 1000  # of each side of a diff
# Styles are inline, since an untrusted notebook loses its style sheets. The tints suit dark themes too.
_CELL = "text-align:left;vertical-align:top;padding:1px 8px"
_CODE = "font-family:monospace;font-size:12px;white-space:pre-wrap;overflow-wrap:anywhere"
_REMOVED, _ADDED = "rgba(255,80,80,.18)", "rgba(40,180,80,.2)"
_LOCAL_NAME = re.compile(r"%[\w$.-]+")
_DEFINED_NAME = re.compile(r"%[\w$.-]+(?=:|(?:, %[\w$.-]+)* =)")


def escape(text: object) -> str:
    """A notebook would typeset what stands between dollar signs, unless they are in different elements."""
    readable = str(text).encode(errors="replace").decode()
    return html.escape(readable).replace("$", "<span>$</span>")


def note(text: str, title: str = "") -> str:
    return f"<p><b>{escape(title)}</b> {escape(text)}</p>"


def page(title: str, parts: Iterable[str]) -> str:
    head = f'<meta charset="utf-8"><title>{html.escape(title.encode(errors="replace").decode())}</title>'
    body = f'<body style="font-family:sans-serif;margin:2em"><h1>{escape(title)}</h1>{"".join(parts)}</body>'
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head>{body}</html>\n'


@functools.singledispatch
def render(shown: object) -> str:
    return _code(shown)


@render.register
def _egraph(shown: EGraph) -> str:
    return note(f"{shown.nodes} nodes ({shown.stop_reason})") + render(shown.picture())


@render.register
def _picture(shown: Picture) -> str:
    try:
        fitted = shown.svg.replace("<svg ", '<svg style="max-width:100%;height:auto" ', 1)
    except Error as error:
        return note(error.message)
    return f'<div>{fitted}</div><p style="font-size:12px;opacity:.75">{escape(shown.caption)}</p>'


@render.register
def _result(shown: Result) -> str:
    facts = f"({shown.stop_reason}, {shown.nodes} nodes)"
    facts += f"; verification {shown.verified}" if shown.verified else ""
    title = f"Cost {shown.cost_before:.10g} \N{RIGHTWARDS ARROW} {shown.cost_after:.10g}"
    notes = "".join(map(note, shown.warnings))
    return note(facts, title) + notes + diff(_printed(shown.original), _printed(shown.module))


@render.register
def _verdict(shown: Verdict) -> str:
    if shown.counterexample:
        return note("the programs differ on this input", "refuted:") + _code(shown.counterexample)
    parts = [note(shown.reason, f"{shown.status}:"), *(note(part, "Unmatched:") for part in shown.unmatched)]
    for n, step in enumerate(shown.steps, 1):
        parts.append(note(step.equation, f"{n}. {step.title}:"))
        parts += [diff(step.before, step.after)] * (step.before != step.after)
    return "".join(parts)


@render.register
def _rule(shown: Rule) -> str:
    return note(shown.name, "Rule") + diff(*map(write, shown.sides.guarded()))


@render.register
def _forms(shown: Forms) -> str:
    rows = (
        [_code(one.text) + "<i>a refinement</i>" * one.refines, f"{one.cost:.10g}", f"{one.total:.10g}"]
        for one in shown
    )
    return _table(["Form", "Cost", "With its operands"], rows)


@render.register
def _findings(shown: Findings) -> str:
    return _table(["Rule", "Status", "Why"], (map(escape, (x.rule, x.status, x.reason)) for x in shown))


@render.register
def _growth(shown: Growth) -> str:
    rows = ([escape(f"@{one.function}"), one.number, one.nodes, escape(one.summary())] for one in shown)
    return _table(["Function", "Iteration", "Nodes", "Fired (matches)"], rows)


def diff(before: str, after: str) -> str:
    """Side by side. Lines that differ only in the numbering of values count as the same."""
    bodies = [_body(text) for text in (before, after)]
    rows = [
        f"<tr style='background:none'>{_line(old, _REMOVED * changed)}{_line(new, _ADDED * changed)}</tr>"
        for old, new, changed in _aligned(*(side[:MOST_LINES] for side in bodies))
    ]
    head = "".join(f'<th style="{_CELL}">{title}</th>' for title in ("Before", "After"))
    style = "width:100%;table-layout:fixed;border-collapse:collapse;margin:0 0 1em"
    cut = note(f"Only the first {MOST_LINES} lines are shown.") * (max(map(len, bodies)) > MOST_LINES)
    return f'<table style="{style}"><thead><tr>{head}</tr></thead><tbody>{"".join(rows)}</tbody></table>{cut}'


def _aligned(before: list[str], after: list[str]) -> Iterator[tuple[str | None, str | None, bool]]:
    old, new = ([_LOCAL_NAME.sub("%", line).strip() for line in side] for side in (before, after))
    twins: dict[str, str] = {}
    for tag, i, j, m, n in difflib.SequenceMatcher(None, old, new).get_opcodes():
        for left, right in itertools.zip_longest(before[i:j], after[m:n]):
            yield left, right, tag != "equal" or not _has_twin_operands(left, right, twins)


def _has_twin_operands(left: str, right: str, twins: dict[str, str]) -> bool:
    """For lines that are alike but for their names. `twins` learns the names that they define."""
    names = list(zip(_LOCAL_NAME.findall(left), _LOCAL_NAME.findall(right)))
    defined = set(_DEFINED_NAME.findall(left))
    twins.update((old, new) for old, new in names if old in defined)
    return all(twins.setdefault(old, new) == new for old, new in names)


def _line(text: str | None, tint: str) -> str:
    background = f";background:{tint}" if tint and text is not None else ""
    return f'<td style="{_CELL};{_CODE}{background}">{escape(text or "")}</td>'


def _body(text: str) -> list[str]:
    """The lines of a program, without a plain `module` around them."""
    found = re.fullmatch(r"(.*?)^module \{\n(.*)^\}\s*", text, re.DOTALL | re.MULTILINE)
    return (found[1] + textwrap.dedent(found[2]) if found else text).splitlines()


def _printed(module: Module) -> str:
    asm = materialize(module).get_asm(binary=True, large_elements_limit=64, large_resource_limit=64)
    return str(asm.decode(errors="replace"))


def _code(text: object) -> str:
    return f'<div style="{_CODE}">{escape(text)}</div>'


def _table(titles: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """The cells are HTML."""
    head = "".join(f'<th style="{_CELL}">{title}</th>' for title in titles)
    body = ("".join(f'<td style="{_CELL};padding:4px 8px">{cell}</td>' for cell in row) for row in rows)
    lines = "".join(f"<tr>{row}</tr>" for row in body)
    style = "margin:0;table-layout:auto"
    return f'<table style="{style}"><thead><tr>{head}</tr></thead><tbody>{lines}</tbody></table>'
