"""The validator alone, with no help from the rules or from generated inputs. Each proof has a near miss."""

import itertools
import sys
import time

import numpy as np
import pytest

from egraph_ir.check.smt.signatures import arities, base_name, fits
from egraph_ir.check.validator import Validator, encoding
from egraph_ir.check.validator.scalars import Elementwise, Scalar, literal
from egraph_ir.check.validator.terms import FALSE, TRUE, unknown
from egraph_ir.ir.attributes import Number, Verbatim
from egraph_ir.ir.elements import Elements, Undefined, dtype_of
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.reader import read
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import F32, I1, I64, Float, Int
from egraph_ir.terms.spelling import PREDICATES

INDICES = " ".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 4))
V, M = "tensor<?xf32>", "tensor<?x?xf32>"


def function(arguments, result, body):
    return f"func.func @main({arguments}) -> {result} {{ {INDICES}\n{body}\nreturn %r : {result} }}"


def validate(a, b, **settings):
    return Validator(read(a), read(b), ("main",), **settings).validate()


def floats(body):
    return function("%x: f32, %y: f32", "f32", body)


def integers(body):
    return function("%x: i8, %y: i8", "i8", body)


def counted(body, carried="%s = %x", types="i8", name="%r"):
    return f"{name} = scf.for %i = %c0 to %n step %c1 iter_args({carried}) -> ({types}) {{ %v = tensor.extract %a[%i] : tensor<?xi8> {body} }}"


def summing(body):
    return function("%a: tensor<?xi8>, %x: i8", "i8", f"%n = tensor.dim %a, %c0 : tensor<?xi8> {body}")


def halving(step):
    return integers(f"""%k = arith.constant 1 : i8 %r = scf.while (%s = %x) : (i8) -> i8 {{
      %p = arith.cmpi ugt, %s, %y : i8 scf.condition(%p) %s : i8 }} do {{ ^bb0(%t: i8): {step} scf.yield %u : i8 }}""")


def in_memory(body, result="memref<4xi8>"):
    return function("%a: memref<4xi8>", result, body)


NEGATED = function(f"%a: {V}", V, f"%r = arith.negf %a : {V}")
TILED = function(f"%a: {V}", V, f"""%n = tensor.dim %a, %c0 : {V}
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%t = %a) -> {V} {{
    %m = affine.min affine_map<(d0)[s0] -> (4, s0 - d0)>(%i)[%n]
    %s = tensor.extract_slice %t[%i] [%m] [1] : {V} to {V}
    %p = arith.negf %s : {V}
    %u = tensor.insert_slice %p into %t[%i] [%m] [1] : {V} into {V}
    scf.yield %u : {V} }}""")  # fmt: skip
MATMUL = function(f"%a: {M}, %b: {M}, %o: {M}", M, f"%r = linalg.matmul ins(%a, %b : {M}, {M}) outs(%o : {M}) -> {M}")  # fmt: skip
ROWS = function(f"%a: {M}, %b: {M}, %o: {M}", M, f"""
  %n = tensor.dim %a, %c0 : {M} %k = tensor.dim %a, %c1 : {M} %w = tensor.dim %b, %c1 : {M}
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%t = %o) -> {M} {{
    %m = affine.min affine_map<(d0)[s0] -> (4, s0 - d0)>(%i)[%n]
    %s = tensor.extract_slice %a[%i, 0] [%m, %k] [1, 1] : {M} to {M}
    %d = tensor.extract_slice %t[%i, 0] [%m, %w] [1, 1] : {M} to {M}
    %p = linalg.matmul ins(%s, %b : {M}, {M}) outs(%d : {M}) -> {M}
    %u = tensor.insert_slice %p into %t[%i, 0] [%m, %w] [1, 1] : {M} into {M}
    scf.yield %u : {M} }}""")  # fmt: skip
APART = summing(
    counted("%t = arith.addi %s, %v : i8 scf.yield %t : i8", name="%p")
    + counted("%t = arith.xori %s, %v : i8 scf.yield %t : i8", name="%q")
    + "%r = arith.subi %p, %q : i8"
)
FUSED = summing(
    counted("%t = arith.xori %s, %v : i8 %w = arith.addi %v, %u : i8 scf.yield %t, %w : i8, i8", "%s = %x, %u = %x", "i8, i8", "%p:2")
    + "%r = arith.subi %p#1, %p#0 : i8"
)  # fmt: skip
DOUBLED = function("%a: tensor<4xi8>", "tensor<4xi8>", "%r = arith.addi %a, %a : tensor<4xi8>")
ADD = "linalg.add ins(%a, %a : memref<4xi8>, memref<4xi8>) outs(%t : memref<4xi8>)"
BUFFERS = in_memory(f"""%t = memref.alloc() : memref<4xi8> %r = memref.alloc() : memref<4xi8> {ADD}
  memref.copy %t, %r : memref<4xi8> to memref<4xi8> memref.dealloc %t : memref<4xi8>""")

# A program, one that refines it, and an edit after which that does not.
CASES = {
    "signed zero": (floats("%r = arith.addf %x, %x : f32"), floats("%k = arith.constant 2.0 : f32 %r = arith.mulf %x, %k : f32"), "2.0", "2.0000002"),
    "negative zero": (floats("%r = arith.maximumf %x, %x : f32"), floats("%k = arith.constant -0.0 : f32 %r = arith.addf %x, %k : f32"), "-0.0", "0.0"),
    "NaN": (floats("%p = arith.cmpf olt, %x, %y : f32 %r = arith.select %p, %x, %y : f32"), floats("%p = arith.cmpf uge, %x, %y : f32 %r = arith.select %p, %y, %x : f32"), "uge", "oge"),
    "overflow": (integers("%r = arith.addi %x, %y overflow<nsw> : i8"), integers("%r = arith.addi %y, %x overflow<nsw> : i8"), "nsw", "nuw"),
    "dead division": (integers("%r = arith.divui %x, %y : i8"), integers("%d = arith.remui %x, %y : i8 %r = arith.divui %x, %y : i8"), "remui", "remsi"),
    "dynamic tiles": (NEGATED, TILED, "extract_slice %t[%i]", "extract_slice %t[0]"),
    "dynamic tiles undone": (TILED, NEGATED, "arith.negf", "math.absf"),
    "dynamic rows": (MATMUL, ROWS, "%a[%i, 0]", "%a[0, 0]"),
    "dynamic fusion": (APART, FUSED, "addi %v, %u", "addi %v, %s"),
    "while": (halving("%u = arith.shrui %t, %k : i8"), halving("%two = arith.addi %k, %k : i8 %u = arith.divui %t, %two : i8"), "divui", "divsi"),
    "unset": (DOUBLED, BUFFERS, ADD, ""),
    "leak": (DOUBLED, BUFFERS, "memref.dealloc %t : memref<4xi8>", ""),
    "use after free": (DOUBLED, BUFFERS, "memref.dealloc %t", "memref.dealloc %r"),
    "read-only argument": (DOUBLED, BUFFERS, "memref.dealloc", "memref.copy %t, %a : memref<4xi8> to memref<4xi8> memref.dealloc"),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_refinement_is_proved_and_its_near_miss_is_not(name):
    a, b, old, new = CASES[name]
    assert validate(a, b).obstacle == ""
    assert old in b
    miss = Validator(read(a), read(b.replace(old, new)), ("main",), effort=300_000)
    assert not (outcome := miss.validate())
    assert outcome.counterexample or miss.bounded().counterexample or name == "while"


def test_a_flag_that_frees_rounding_may_be_dropped_but_not_added():
    exact, loose = (floats(f"%r = arith.addf %x, %y {flag} : f32") for flag in ("", "fastmath<reassoc>"))
    assert validate(loose, exact)
    assert not validate(exact, loose)


def test_memref_arguments_may_overlap():
    store, load = "memref.store %x, %a[%c0] : memref<4xi8>", "%r = memref.load %b[%c0] : memref<4xi8>"
    a, b = (function("%a: memref<4xi8>, %b: memref<4xi8>, %x: i8", "i8", body) for body in (store + load, load + store))  # fmt: skip
    assert "may overlap" in validate(a, b).obstacle


def test_an_op_that_reads_what_it_writes_is_not_taken_to_read_first():
    reverse = """linalg.generic {{indexing_maps = [affine_map<(i) -> (3 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}}
      ins({} : memref<4xi8>) outs(%r : memref<4xi8>) {{ ^bb0(%x: i8, %y: i8): linalg.yield %x : i8 }}"""
    start = "%r = memref.alloc() : memref<4xi8> memref.copy %a, %r : memref<4xi8> to memref<4xi8> "
    a, b = (in_memory(start + reverse.format(source)) for source in ("%a", "%r"))
    assert validate(a, a)
    assert not validate(a, b)
    assert not validate(b, a)


def test_a_result_must_be_owned_if_the_convention_says_so():
    same = function("%r: tensor<4xi8>", "tensor<4xi8>", "")
    assert validate(same, same.replace("tensor", "memref"))
    assert validate(same, same.replace("tensor", "memref"), results="owned").counterexample


def test_the_limits_end_an_attempt():
    assert "time limit" in validate(NEGATED, TILED, deadline=time.monotonic()).obstacle
    assert "more than 5 ops" in validate(NEGATED, TILED, work=5).obstacle


def test_without_z3_the_obstacle_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, encoding.__name__, None)
    assert "Z3 is not installed" in validate(*CASES["NaN"][:2]).obstacle
    assert validate(DOUBLED, BUFFERS)


F16 = Float("f16", 16)
EDGES = {Int(4): [0, -1, -8, 3], Int(8): [-128, 17], I1: [0, -1], Int(16): [1, 32256], F16: [-0.0, 0.0, np.nan, -np.inf, 7.5], F32: [1e9, 0.1]}  # fmt: skip


@pytest.mark.parametrize("spelled", [name for name in arities() if name.startswith(("arith", "math"))])
def test_each_op_has_the_interpreters_value_poison_and_undefined_behaviour(spelled):
    name, count, (_, _, predicate) = base_name(spelled), arities()[spelled], spelled.partition(" ")
    typings = (types for types in itertools.product(EDGES, repeat=count + 1) if fits(spelled, types[1:], types[0]))  # fmt: skip
    if spelled.endswith("#0") or not (typing := next(typings, None)):
        return
    of, *types = typing
    results = [types[0], of] if "#" in spelled else [of]
    flags = {"overflowFlags": Verbatim("#arith.overflow<nsw>"), "isExact": Verbatim("unit")}
    attrs = {key: flag for key, flag in flags.items() if key in OPS[name].attributes}
    attrs |= {"predicate": Number(PREDICATES[name].index(predicate), I64)} if predicate else {}
    function = Elementwise(Op(name, map(Value, types), results, attrs), exact=True)
    operands = [Scalar(unknown(n, one)) for n, one in enumerate(types)]
    (value, poison), claim = function(operands)[-1], TRUE
    undefined = function.undefined(*operands) if OPS[name].traps else FALSE
    is_opaque = name.startswith("math.") or name == "arith.remf"  # then only its poison must be known
    for point in list(itertools.product(*map(EDGES.get, types)))[:: 7 if count == 3 else 1]:
        values = [np.array(x, dtype_of(one)) for x, one in zip(point, types)]
        here = TRUE
        for operand, given, one in zip(operands, values, types):
            here &= operand.value.equals(literal(given, one))
        try:
            with np.errstate(all="ignore"):
                want = evaluate(name, attrs, list(map(Elements, values)), types, results)[-1]
        except Undefined:
            claim &= ~here | undefined
            continue
        is_known = not is_opaque or name[5:] in "absi absf ceil floor trunc round roundeven copysign clampf isnan isinf isfinite isnormal".split()  # noqa: SIM905  # fmt: skip
        same = value.equals(literal(want.values, of)) if is_known else TRUE
        claim &= ~here | ~undefined & (poison if want.mask else ~poison & same)
    assert encoding.encodings()[1 + (F16 in typing or F32 in typing)].decide(claim, [], 10**8, np.inf) is True or claim is TRUE  # fmt: skip
