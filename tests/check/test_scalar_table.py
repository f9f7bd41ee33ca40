"""Every row of the scalar table gives what machine code does, at its edge values.

Folding and the interpreter both read that table, so neither can check the other. The operands are arguments,
which nothing folds, and all the ops on one type are compiled together.
"""

import functools
import itertools
import math
from typing import NamedTuple

import ml_dtypes
import numpy as np
import pytest
from generated.builder import listed
from generated.native import as_array, as_elements

import egraph_ir
from egraph_ir.ir.attributes import Number, Verbatim
from egraph_ir.ir.dialects.arith import INT_PREDICATES
from egraph_ir.ir.elements import Elements, Undefined, dtype_of, rounded, to_bits
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.table import ELEMENTWISE
from egraph_ir.ir.types import F32, F64, I1, I32, I64, INDEX, Float, Int

I8, I16, F16, BF16 = Int(8), Int(16), Float("f16", 16), Float("bf16", 16)
INTEGERS, FLOATS = (I1, I8, I32, I64, INDEX), (F16, BF16, F32, F64)
ROWS = {name: row for name, row in ELEMENTWISE.items() if not name.startswith("complex.")}


def names(dialect, words):
    return {f"{dialect}.{word}" for word in words.split()}


# The C library's functions on f32 are not correctly rounded.
INEXACT = names("math", "cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2")
INEXACT |= names("math", "sinh cosh tanh asinh acosh atanh erf erfc powf rsqrt")
THROUGH_F32 = {"arith.sitofp", "arith.uitofp", "math.fma"}  # LLVM rounds these twice on the way to bf16
EITHER_ZERO = names("arith", "maxnumf minnumf")
BINARY = names("math", "ipowi copysign powf atan2") | {name for name in ROWS if not name.startswith("math.")}


class Case(NamedTuple):
    name: str
    operands: tuple
    results: tuple
    attrs: tuple = ()  # pairs

    def __str__(self):
        return f"{self.name}{''.join(f' {value}' for _, value in self.attrs)} on {listed(self.operands)}"


def conversions(name, of):
    """The result types of a conversion from `of`, or None for another op."""
    integers = [I1, I8, I16, I32, I64]
    is_float, is_int = isinstance(of, Float), of in integers
    match name.partition(".")[2]:
        case "trunci":
            return [to for to in integers if is_int and to.width < of.width]
        case "extsi" | "extui":
            return [to for to in integers if is_int and to.width > of.width]
        case "index_cast" | "index_castui" | "casts" | "castu":
            return integers if of == INDEX else [INDEX] * is_int
        case "sitofp" | "uitofp":
            return FLOATS * is_int
        case "fptosi" | "fptoui":
            return integers[1:] * is_float
        case "extf":
            return [to for to in FLOATS if is_float and to.width > of.width]
        case "truncf":
            return [to for to in FLOATS if is_float and to.width < of.width]
        case "bitcast":
            others = integers if is_float else FLOATS * is_int
            return [to for to in others if to.width == of.width]
    return None


def cases_of(name, of):
    """The uses of an op whose first operand, or whose choice, has the type `of`."""
    if (targets := conversions(name, of)) is not None:
        return [Case(name, (of,), (to,)) for to in targets]
    if name == "arith.select":
        return [Case(name, (I1, of, of), (of,))]
    if ("fastmath" in ROWS[name].attributes) != isinstance(of, Float):
        return []
    if (of != INDEX and name.startswith("index.")) or (of in (INDEX, I1) and name.startswith("math.")):
        return []
    if name in ("arith.cmpi", "arith.cmpf"):
        predicates = range(16 if name == "arith.cmpf" else 10)
        return [Case(name, (of, of), (I1,), (("predicate", Number(n, I64)),)) for n in predicates]
    if name == "index.cmp":
        predicates = (Verbatim(f"#index<cmp_predicate {word}>") for word in INT_PREDICATES)
        return [Case(name, (of, of), (I1,), (("pred", predicate),)) for predicate in predicates]
    if name == "math.fpowi":
        return [Case(name, (of, exponent), (of,)) for exponent in (I8, I32, I64)]
    if name.endswith("_extended"):
        return [Case(name, (of, of), (of, I1 if "add" in name else of))] * (of != INDEX)
    count = 3 if name in ("math.fma", "math.clampf") else 2 if name in BINARY - {"arith.negf"} else 1
    return [Case(name, (of,) * count, (I1 if name.startswith("math.is") else of,))]


@functools.cache
def edges(of):
    if isinstance(of, Int):
        half = 1 << of.width - 1
        near = [0, 1, 2, 3, 7, of.width - 1, of.width, half - 1, half, half // 2]
        ties = [(1 << bits) + 1 for bits in (8, 11, 24, 53)] + [
            (1 << 60) + (1 << 36) + 1,
            (1 << 30) + (1 << 22) + 1,
        ]
        return np.array(sorted({of.wrap(sign * n) for n in near + ties for sign in (1, -1)}))
    limits = ml_dtypes.finfo(dtype_of(of))
    eps, least = float(limits.eps), float(limits.smallest_subnormal)
    sizes = [0, least, float(limits.smallest_normal), 0.1, 0.5 - eps / 4, 0.5, 1, 1 + eps, 1.5, 2.5, 3, 127.5]
    sizes += [
        1 + 2**-8 + 2**-40,
        1 + 2**-11 + 2**-40,
        1 / eps + 1,
        2.0**31,
        2.0**63,
        float(limits.max),
        math.inf,
    ]
    values = rounded(np.array([*sizes, *(-float(size) for size in sizes), math.nan]), of)
    return values[np.unique(to_bits(values, of), return_index=True)[1]]


def by_table(case, operands):
    return evaluate(case.name, dict(case.attrs), operands, case.operands, case.results)


def points(case):
    """All combinations of edge values on which the op is defined, as one array for each operand."""
    columns = [Elements(axis.ravel()) for axis in np.meshgrid(*map(edges, case.operands))]

    def is_defined(at):
        try:
            return bool(by_table(case, [column.at(at) for column in columns]))
        except Undefined:
            return False

    kept = list(filter(is_defined, range(columns[0].values.size))) if ROWS[case.name].traps else slice(None)
    return [column.at(kept) for column in columns]


def program(cases, inputs):
    arguments, lines, results = {}, [], {}
    for number, (case, columns) in enumerate(zip(cases, inputs)):
        count, (xs, ys) = (
            columns[0].values.size,
            ([f"%x{n}" for n in range(len(case.operands))], [f"%y{n}" for n in range(len(case.results))]),
        )
        ins = {f"%a{number}_{n}": f"tensor<{count}x{of}>" for n, of in enumerate(case.operands)}
        outs = {f"%r{number}_{n}": f"tensor<{count}x{of}>" for n, of in enumerate(case.results)}
        maps = listed(["affine_map<(i) -> (i)>"] * (len(ins) + len(outs)))
        block = listed(f"{x}: {of}" for x, of in zip([*xs, "%old0", "%old1"], case.operands + case.results))
        attrs = f"<{{{listed(f'{key} = {value}' for key, value in case.attrs)}}}>" * bool(case.attrs)
        lines += [f"{name}e = tensor.empty() : {of}" for name, of in outs.items()]
        lines.append(f"""{listed(outs)} = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
          ins({listed(ins)} : {listed(ins.values())}) outs({listed(f"{x}e" for x in outs)} : {listed(outs.values())}) {{
          ^bb0({block}):
            {listed(ys)} = "{case.name}"({listed(xs)}) {attrs} : ({listed(case.operands)}) -> ({listed(case.results)})
            linalg.yield {listed(ys)} : {listed(case.results)}
          }} -> ({listed(outs.values())})""")
        arguments, results = arguments | ins, results | outs
    header = f"func.func @main({listed(f'{x}: {of}' for x, of in arguments.items())}) -> ({listed(results.values())})"
    return "\n".join([header + " {", *lines, f"return {listed(results)} : {listed(results.values())}", "}"])


def agree(case, expected, native, of):
    if isinstance(of, Int):
        return expected == native
    distance = abs(to_bits(expected, of).astype(object) - to_bits(native, of))
    is_finite = np.isfinite(expected) & np.isfinite(native)
    allowed = 2 if case.name in INEXACT else int(of == BF16 and case.name in THROUGH_F32)
    close = is_finite & (distance <= allowed)
    zeros = (expected == native) & (case.name in EITHER_ZERO)
    return (distance == 0) | close | zeros | np.isnan(expected) & np.isnan(native)


@pytest.mark.parametrize("of", INTEGERS + FLOATS, ids=str)
@np.errstate(all="ignore")
def test_each_row_gives_what_machine_code_does(of):
    cases = [case for name in ROWS for case in cases_of(name, of)]
    inputs = list(map(points, cases))
    cases, inputs = zip(*((case, x) for case, x in zip(cases, inputs) if x[0].values.size))
    arrays = [list(map(as_array, columns, case.operands)) for case, columns in zip(cases, inputs)]
    results, faults = iter(egraph_ir.jit(program(cases, inputs))(*itertools.chain(*arrays))), []
    for case, columns in zip(cases, inputs):
        for expected, to in zip(by_table(case, columns), case.results):
            native = as_elements(next(results), to).values
            assert not expected.mask.all(), case
            wrong = np.flatnonzero(~expected.mask & ~agree(case, expected.values, native, to))
            faults += [
                f"{case} at {listed(x.values[at] for x in columns)}: {expected.values[at]} in the table, {native[at]} natively"
                for at in wrong[:3]
            ]
    assert not faults, "\n".join(faults)


def test_every_row_has_a_case():
    assert [name for name in ROWS if not any(cases_of(name, of) for of in INTEGERS + FLOATS)] == []
