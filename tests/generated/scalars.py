"""Productions for arithmetic, on scalars and elementwise on tensors, and for affine expressions."""

from generated.builder import is_float, listed, production, type_of, width

from egraph_ir.ir.dialects.arith import INT_PREDICATES

_WRAPPING = ("addi", "addi", "subi", "subi", "muli", "shli")
_BITWISE = ("andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui", "shrsi", "shrui")
_DIVIDING = ("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi")
_INDEX = "add sub mul and or xor mins maxs minu maxu shl shrs shru"
_FLOAT_BINARY = (
    "addf",
    "addf",
    "subf",
    "mulf",
    "mulf",
    "divf",
    "maximumf",
    "minimumf",
    "maxnumf",
    "minnumf",
    "remf",
)
_FLOAT_UNARY = "absf ceil floor round roundeven trunc sqrt rsqrt exp log tanh erf cbrt sin"
_FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"


def _sizes(g):
    """Those of the latest value, if it is a tensor on which arithmetic may carry on."""
    return None if g.scalar_only or not g.scope or g.chance(0.3) else g.scope[-1].sizes


def _pair(g, element, sizes):
    first = g.value(element, sizes)
    second = g.constant(element, sizes) if g.chance(0.35) else g.value(element, sizes)
    return (second, first) if g.chance(0.2) else (first, second)


def _apply(g, name, operands, flags="", element=None):
    first = operands[0]
    text = f"{name} {listed(operands)}{flags} : {first.type}"
    return g.op(text, element or first.element, first.sizes, operands)


def _overflow(g):
    return f" overflow<{g.pick('nsw', 'nuw', 'nsw, nuw')}>" if g.chance(0.15) else ""


def _fastmath(g):
    return f" fastmath<{g.pick('nnan', 'ninf', 'nnan,ninf')}>" if g.chance(0.04) else ""


def combine(g, a, b):
    """Some binary op that cannot trap."""
    if is_float(a.element):
        return _apply(g, f"arith.{g.pick(*_FLOAT_BINARY)}", (a, b), _fastmath(g))
    name = g.pick(*_WRAPPING[:-1], *_BITWISE[:-2])
    return _apply(g, f"arith.{name}", (a, b))


def convert(g, value, to):
    """`value` as another element type."""
    source = value.element
    if source == to:
        return value
    if is_float(source) and is_float(to):
        if width(source) == width(to):
            return convert(g, convert(g, value, "f32"), to)
        name = "extf" if width(source) < width(to) else "truncf"
    elif "index" in (source, to):
        if is_float(source) or is_float(to):
            return convert(g, convert(g, value, "i32"), to)
        name = g.pick("index_cast", "index_cast", "index_castui")
    elif is_float(source) or is_float(to):
        names = ("fptosi", "fptosi", "fptoui") if is_float(source) else ("sitofp", "sitofp", "uitofp")
        name = "bitcast" if width(source) == width(to) and g.chance(0.3) else g.pick(*names)
    else:
        name = g.pick("extsi", "extui") if width(source) < width(to) else "trunci"
    flags = _overflow(g) if name == "trunci" else ""
    text = f"arith.{name} {value}{flags} : {value.type} to {type_of(to, value.sizes)}"
    return g.op(text, to, value.sizes, [value])


@production("body", 2)
@production("integers", 4)
def wrapping(g):
    _apply(g, f"arith.{g.pick(*_WRAPPING)}", _pair(g, g.integer_type(), _sizes(g)), _overflow(g))


@production("body")
@production("integers", 3)
def bitwise(g):
    name = g.pick(*_BITWISE)
    exact = " exact" if name.startswith("shr") and g.chance(0.15) else ""
    _apply(g, f"arith.{name}", _pair(g, g.integer_type(), _sizes(g)), exact)


@production("integers", 2)
def division(g):
    name, element = g.pick(*_DIVIDING), g.integer_type()
    a, b = _pair(g, element, _sizes(g))
    if element == "i1":
        return
    if b not in g.arguments or g.chance(0.3):
        divisor = g.constant(element, a.sizes, g.pick(1, 2, 2, 3, 4, -1, -2))
        b = _apply(g, "arith.ori", (b, divisor)) if g.chance(0.3) else divisor
    _apply(g, f"arith.{name}", (a, b), " exact" if name.startswith("div") and g.chance(0.1) else "")


@production("control")
@production("integers")
def guarded_division(g):
    element = g.integer_type()
    a, b, zero = g.value(element), g.value(element), g.constant(element, None, 0)
    safe, result = _apply(g, "arith.cmpi ne,", (b, zero), element="i1"), g.new(element)
    with g.region(f"scf.if {safe} -> {element} {{", footer="", results=[result]):
        g.line(f"scf.yield {_apply(g, f'arith.{g.pick(*_DIVIDING[:3])}', (a, b))} : {element}")
    with g.region("} else {"):
        g.line(f"scf.yield {g.value(element)} : {element}")
    g.scope.append(result)


@production("integers")
def rare_integer_op(g):
    element = g.integer_type()
    a, b = _pair(g, element, None)
    if element == "index":
        g.op(f'"index.{g.pick(*_INDEX.split())}"({a}, {b}) : (index, index) -> index', element, None, (a, b))
    elif g.chance(0.5):
        _apply(g, f"math.{g.pick('absi', 'ctlz', 'cttz', 'ctpop')}", [a])
    else:
        name = g.pick("addui", "mulsi", "mului")
        results = [g.new(element), g.new("i1" if name == "addui" else element)]
        g.line(
            f"{results[0].name}, {results[1].name} = arith.{name}_extended {a}, {b} : {element}{', i1' * (name == 'addui')}"
        )
        g.scope += results


@production("body", 4)
@production("floats", 4)
def float_binary(g):
    combine(g, *_pair(g, g.float_type(), _sizes(g)))


@production("body")
@production("floats", 2)
def float_unary(g):
    name = "arith.negf" if g.chance(0.5) else f"math.{g.pick(*_FLOAT_UNARY.split())}"
    _apply(g, name, [g.value(g.float_type(), _sizes(g))], _fastmath(g))


@production("floats")
def rare_float_op(g):
    a, b = _pair(g, g.float_type(), _sizes(g))
    name = g.pick("copysign", "powf", "fma", "fpowi")
    if name == "fpowi":
        power = g.constant("i32", a.sizes, g.pick(0, 1, 2, 3, -1))
        g.op(f"math.fpowi {a}, {power} : {a.type}, {power.type}", a.element, a.sizes)
    else:
        _apply(g, f"math.{name}", (a, b, g.alike(a)) if name == "fma" else (a, b))


@production("rounding", 3)
def float_chain(g):
    """Sums, products and quotients with constants among them, which fast-math may regroup."""
    value = g.value(g.float_type(), _sizes(g))
    names = g.pick(("addf", "subf"), ("mulf", "divf"), ("addf", "mulf", "subf", "divf"))
    for _ in range(g.pick(2, 3, 4)):
        other = g.constant(value.element, value.sizes) if g.chance(0.5) else g.alike(value)
        value = _apply(g, f"arith.{g.pick(*names)}", (other, value) if g.chance(0.3) else (value, other))


@production("rounding", 2)
def float_functions(g):
    """Functions that nearly undo or complete each other."""
    value = g.value(g.float_type(), _sizes(g))
    for _ in range(2):
        name = g.pick("exp", "log", "sqrt", "rsqrt", "powf", "narrow")
        if name == "narrow":
            value = convert(g, convert(g, value, g.pick("f16", "f32", "bf16")), value.element)
        elif name == "powf":
            power = g.constant(value.element, value.sizes, g.pick("0.5", "-0.5", "2.0", "3.0", "-1.0"))
            value = _apply(g, "math.powf", [value, power])
        else:
            value = _apply(g, f"math.{name}", [value])
    if g.chance(0.5):
        combine(g, g.alike(value), value)


def comparison(g, element, sizes=None):
    predicate = g.pick(*(_FLOAT_PREDICATES.split() if is_float(element) else INT_PREDICATES))
    return _apply(
        g,
        f"arith.cmp{'f' if is_float(element) else 'i'} {predicate},",
        _pair(g, element, sizes),
        element="i1",
    )


def condition(g):
    return g.value("i1") if g.chance(0.5) else comparison(g, g.integer_type())


def _select(g, element):
    test = comparison(g, element, _sizes(g)) if g.chance(0.7) else g.value("i1")
    if test.operands and test.operands[0].element == element and g.chance(0.4):
        a, b = g.shuffled(test.operands[:2] if len(test.operands) > 1 else test.operands * 2)
    else:
        a, b = _pair(g, "i1" if g.chance(0.1) else element, test.sizes)
    g.op(f"arith.select {test}, {a}, {b} : {test.type}, {a.type}", a.element, a.sizes, (test, a, b))


@production("affine")
@production("integers", 2)
def integer_select(g):
    if g.chance(0.5):
        comparison(g, g.integer_type(), _sizes(g))
    else:
        _select(g, g.integer_type())


@production("body")
@production("floats")
def float_select(g):
    _select(g, g.float_type())


@production("integers")
def boolean(g):
    _apply(g, f"arith.{g.pick('andi', 'ori', 'xori')}", _pair(g, "i1", None))


@production("body")
@production("floats")
@production("integers", 2)
def conversion(g):
    value = g.value(g.pick(*g.integers, *g.floats, "i1"), _sizes(g))
    for _ in range(g.pick(1, 2, 2)):
        value = convert(g, value, g.pick(*g.integers, *g.floats, "i8", "i64", "index", "f32"))


def affine_expression(g, names, depth=2):
    if not depth or g.chance(0.2):
        return g.pick(*names, *names, *names, str(g.pick(0, 1, -1, 3, 4, 8)))
    left = affine_expression(g, names, depth - 1)
    operator = g.pick("+", "+", "-", "*", "*", "floordiv", "ceildiv", "mod")
    if operator in "+-":
        return f"({left} {operator} {affine_expression(g, names, depth - 1)})"
    if "s0" in names and g.chance(0.1):
        return f"({left} {operator} s0)"
    return f"({left} {operator} {g.pick(1, 2, 2, 3, 4, 4, 8, *((-1, -2, 0) if operator == '*' else ()))})"


@production("affine", 5)
def affine_map(g):
    name, count = g.pick("apply", "apply", "min", "max"), g.pick(1, 2, 2)
    names, operands = [f"d{n}" for n in range(count)], [g.value("index") for _ in range(count)]
    symbol = [g.argument("index")] if g.chance(0.15) else []
    usable = names + ["s0"] * len(symbol)
    results = [
        affine_expression(g, usable, g.pick(1, 2, 3))
        for _ in range(1 if name == "apply" else g.pick(1, 2, 3))
    ]
    if name != "apply" and g.chance(0.3):
        results.append(f"{results[0]} + {g.pick(1, -1, 4)}")
    header = f"({listed(names)})[{listed(usable[count:])}]"
    g.op(
        f"affine.{name} affine_map<{header} -> ({listed(results)})>({listed(operands)})[{listed(symbol)}]",
        "index",
        None,
        operands,
    )


@production("affine", 2)
def index_arithmetic(g):
    a, b = _pair(g, "index", None)
    if g.chance(0.3):
        _apply(g, f"arith.{g.pick(*_DIVIDING)}", (a, g.index(g.pick(1, 2, 3, 4, 8))))
    elif g.chance(0.3):
        comparison(g, "index")
    else:
        _apply(g, f"arith.{g.pick('addi', 'subi', 'muli', 'minsi', 'maxsi')}", (a, b))


@production("affine")
def mixed_radix(g):
    basis = [g.pick(*g.sizes, 1) for _ in range(g.pick(1, 2, 2, 3))]
    digits = [g.new("index") for _ in range(len(basis) + 1)]
    if g.chance(0.6):
        g.line(
            f"{listed(x.name for x in digits)} = affine.delinearize_index {g.value('index')} into ({listed(basis)}) : {listed(['index'] * len(digits))}"
        )
        g.scope += digits
    else:
        digits = [g.value("index"), *(g.index_below(size) for size in basis)]
    if g.chance(0.3):
        basis = g.shuffled(basis)
    text = (
        f"affine.linearize_index {'disjoint ' * g.chance(0.4)}[{listed(digits)}] by ({listed(basis)}) : index"
    )
    g.op(text, "index")
