"""Productions for branches, loops and calls."""

from generated.builder import declared, is_static, listed, production, typed, types
from generated.linalg import elementwise
from generated.scalars import affine_expression, combine, condition
from generated.tensors import Slice, extract_part, insert_part


def _carried(g):
    """Values to carry, often two of one type so that they can change places."""
    first = g.anything()
    return [first, *(g.alike(first) if g.chance(0.6) else g.anything() for _ in range(g.pick(0, 0, 1, 1, 2)))]


def _next(g, values):
    """After some work, a value in place of each of these: a new one, the same, or another's."""
    g.grow(g.pick(0, 1, 1, 2, 3))
    chosen = []
    for value in values:
        if g.chance(0.15):
            chosen.append(value)
        elif g.chance(0.35):
            updates = value.sizes is not None and not g.scalar_only and g.chance(0.7)
            chosen.append(elementwise(g, value) if updates else combine(g, value, g.alike(value)))
        else:
            chosen.append(g.alike(value))
    return chosen


def _arms(g, headers, values, terminator="scf.yield"):
    results = g.like(values)
    for position, header in enumerate(headers):
        with g.region(header, footer="", results=() if position else results):
            g.line(f"{terminator} {typed(_next(g, values))}")
    g.line("}")
    g.scope += results


@production("control", 3)
def branch(g):
    values, test = _carried(g), condition(g)
    _arms(g, [f"scf.if {test} -> ({types(values)}) {{", "} else {"], values)


@production("control")
def switch(g):
    values = _carried(g)
    header = f"scf.index_switch {g.value('index')} -> {types(values)} case {g.pick(0, 1)} {{"
    _arms(g, [header, "} case 2 {", "} default {"], values)


@production("affine")
def affine_branch(g):
    values, operand = _carried(g), g.index(g.pick(0, 1, 4)) if g.chance(0.3) else g.argument("index")
    constraint = f"{affine_expression(g, ['d0'])} {g.pick('>=', '>=', '==')} 0"
    _arms(
        g,
        [f"affine.if affine_set<(d0) : ({constraint})>({operand}) -> ({types(values)}) {{", "} else {"],
        values,
        "affine.yield",
    )


@production("control")
def select(g):
    a = g.anything()
    g.op(f"arith.select {condition(g)}, {a}, {g.alike(a)} : {a.type}", a.element, a.sizes)


@production("control")
def assertion(g):
    element = g.integer_type()
    a, b = g.argument(element), g.value(element)
    g.scope.append(a)
    holds = g.op(f"arith.cmpi {g.pick('ne', 'sle', 'sge', 'ule', 'eq')}, {a}, {b} : {element}", "i1")
    g.line(f'cf.assert {holds}, "assumed"')


def _bindings(arguments, values):
    return listed(f"{argument} = {value}" for argument, value in zip(arguments, values))


@production("affine")
@production("control", 4)
def loop(g):
    values, low, high, step = (
        _carried(g),
        g.pick(0, 0, 0, 1, 2, -2),
        g.pick(*g.sizes, 0, 1, 3),
        g.pick(1, 1, 1, 2, 3),
    )
    arguments, index = g.like(values), g.new("index", below=high if low >= 0 else None)
    if isinstance(high, int) and g.chance(0.15):
        dialect, bounds = "affine", f"{low} to {high} step {step}"
    else:
        bounds = [g.value("index") if g.chance(0.12) else g.index(bound) for bound in (low, high)]
        dialect, bounds = "scf", f"{bounds[0]} to {bounds[1]} step {g.index(step)}"
    header = (
        f"{dialect}.for {index} = {bounds} iter_args({_bindings(arguments, values)}) -> ({types(values)}) {{"
    )
    with g.region(header, [index, *arguments], results=g.like(values)):
        g.line(f"{dialect}.yield {typed(_next(g, arguments))}")


def _tile(g, whole, index, step):
    """The slice of `step` rows at `index`, which is shorter at the end."""
    rows, size = whole.sizes[0], step
    if not isinstance(rows, int) or rows % step or g.chance(0.3):
        bound = f"affine_map<(d0, d1) -> ({step}, d1 - d0)>({index}, {g.index(rows)})"
        size = g.op(f"affine.min {bound}", "index", hidden=True)
    sizes, rank = (size, *whole.sizes[1:]), len(whole.sizes)
    return Slice(whole.sizes, (index, *[0] * (rank - 1)), sizes, (1,) * rank, sizes)


def _tile_work(g, whole, current, part):
    pieces = [extract_part(g, source, part) for source in (g.alike(whole), current)]
    return _next(g, pieces[-1:])[0]


@production("slices")
@production("control", 2)
def tiled_loop(g):
    whole, step = g.tensor(range(1, 4), lambda value: 0 not in value.sizes), g.pick(1, 2, 2, 3, 4)
    initial, index, (current,) = g.destination(whole.element, whole.sizes), g.new("index"), g.like([whole])
    bounds = f"{g.index(0)} to {g.index(whole.sizes[0])} step {g.index(step)}"
    header = f"scf.for {index} = {bounds} iter_args({current} = {initial}) -> ({whole.type}) {{"
    with g.region(header, [index, current], results=g.like([whole])):
        part = _tile(g, whole, index, step)
        g.line(f"scf.yield {typed([insert_part(g, _tile_work(g, whole, current, part), current, part)])}")


@production("control")
def forall(g):
    """The shared tensor is not in scope: reading another iteration's part of it would be a race."""
    whole, step = g.tensor(range(1, 4), lambda value: 0 not in value.sizes), g.pick(1, 2, 3)
    initial, index, (shared,) = g.destination(whole.element, whole.sizes), g.new("index"), g.like([whole])
    header = f"scf.forall ({index}) = (0) to ({whole.sizes[0]}) step ({step}) shared_outs({shared} = {initial}) -> ({whole.type}) {{"
    with g.region(header, [index], results=g.like([whole])):
        part = _tile(g, whole, index, step)
        piece = _tile_work(g, whole, shared, part)
        with g.region("scf.forall.in_parallel {"):
            g.line(
                f"tensor.parallel_insert_slice {piece} into {shared}{part} : {piece.type} into {shared.type}"
            )


def _count_down(g, counter):
    """The counter's next value, and whether to go on."""
    goes_on = g.op(f"arith.cmpi sgt, {counter}, {g.index(0)} : index", "i1")
    return g.op(f"arith.subi {counter}, {g.index(1)} : index", "index"), goes_on


def _trips(g):
    return g.index(g.pick(0, 1, 2, 3, *g.given_sizes))


@production("control", 2)
def while_loop(g):
    values = [_trips(g), *_carried(g)]
    order = [
        0,
        *(g.random.randrange(1, len(values)) for _ in range(g.pick(0, 1))),
        *g.shuffled(range(1, len(values))),
    ]
    before, forwarded = g.like(values), [values[position] for position in order]
    results, after = g.like(forwarded), g.like(forwarded)
    header = f"scf.while ({_bindings(before, values)}) : ({types(values)}) -> ({types(results)}) {{"
    with g.region(header, before, "", results):
        counter, goes_on = _count_down(g, before[0])
        passed = [before[position] for position in order[1:]]
        g.line(
            f"scf.condition({goes_on}) {typed([counter, *(_next(g, passed) if g.chance(0.4) else passed)])}"
        )
    with g.region("} do {", after):
        g.line(f"^bb0({declared(after)}):")
        g.line(
            f"scf.yield {typed([after[0], *_next(g, [after[order.index(n)] for n in range(1, len(values))])])}"
        )
    g.scope += results


def _block(g, label, arguments, scope):
    g.line(f"{label}({declared(arguments)}):")
    g.scope = [*scope, *arguments]


def _diamond(g):
    values, test = _carried(g), condition(g)
    scope, (left, right, join) = list(g.scope), (g.name("^b") for _ in range(3))
    skips = g.chance(0.3)
    other = [g.alike(value) for value in values]
    g.line(f"cf.cond_br {test}, {left}({typed(values)}), {join if skips else right}({typed(other)})")
    for label in [left] if skips else [left, right]:
        arguments = g.like(values)
        _block(g, label, arguments, scope)
        g.line(f"cf.br {join}({typed(_next(g, arguments))})")
    _block(g, join, g.like(values), scope)


def _back_edge(g):
    values = [_trips(g), *_carried(g)]
    head, body, done = (g.name("^b") for _ in range(3))
    g.line(f"cf.br {head}({typed(values)})")
    _block(g, head, arguments := g.like(values), g.scope)
    counter, goes_on = _count_down(g, arguments[0])
    scope = list(g.scope)
    g.line(f"cf.cond_br {goes_on}, {body}, {done}")
    _block(g, body, [], scope)
    g.depth += 1  # so that a nested graph of blocks gets a region of its own
    g.line(f"cf.br {head}({typed([counter, *_next(g, arguments[1:])])})")
    g.depth -= 1
    _block(g, done, [], scope)


@production("control", 2)
def blocks(g):
    if not g.depth:
        g.pick(_diamond, _back_edge)(g)
        return
    values = _carried(g)
    with g.region(f"scf.execute_region -> ({types(values)}) {{", results=g.like(values)):
        if g.chance(0.6):
            g.pick(_diamond, _back_edge)(g)
        g.line(f"scf.yield {typed(_next(g, values))}")


@production("calls", 3)
@production("control")
def call(g):
    """A function that may update an argument or hand it back, called once or twice."""
    values = [value for value in _carried(g) if is_static(value.sizes)]
    if not values or g.depth > 2:
        return
    parameters = g.like(values)
    callee = g.function(parameters, lambda: _next(g, parameters), "attributes {no_inline} " * g.chance(0.15))
    for _ in range(g.pick(1, 1, 2)):
        callee(*map(g.alike, parameters))


@production("calls")
def recursion(g):
    value = g.anything()
    if not is_static(value.sizes) or g.depth > 1:
        return
    parameters = [g.new("index"), *g.like([value])]

    def body():
        counter, goes_on = _count_down(g, parameters[0])
        inner, result = g.like([value, value])
        with g.region(f"scf.if {goes_on} -> ({value.type}) {{", footer="", results=[result]):
            passed = [counter, *_next(g, parameters[1:])]
            call_at = len(g.lines)
            g.line("")
            g.scope.append(inner)
            g.line(f"scf.yield {typed(_next(g, [inner]))}")
        with g.region("} else {"):
            g.line(f"scf.yield {typed(parameters[1:])}")
        passed += g.arguments[2:]  # only now is it known what else the function takes, and its name is next
        callee = f"@f{g.count + 1}({listed(passed)}) : ({types(passed)}) -> {value.type}"
        g.lines[call_at] += f"{inner.name} = func.call {callee}"
        return [result]

    g.function(parameters, body)(g.index(g.pick(0, 1, 2)), value)
