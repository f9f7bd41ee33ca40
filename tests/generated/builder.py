"""The state of one program while it is generated: its text, and the values in scope.

A program has few types and sizes, and operands are mostly recent values. So ops meet in the shapes that folds
look for, or just miss them, and old values stay in use after they were updated.
"""

import contextlib
import math
from dataclasses import dataclass

PRODUCTIONS = {}  # family: functions that each append some ops

FLOATS = (
    "0.0",
    "-0.0",
    "1.0",
    "1.0",
    "-1.0",
    "2.0",
    "0.5",
    "3.0",
    "0.1",
    "4.0",
    "-2.5",
    "1.0e4",
    "inf",
    "-inf",
    "nan",
)
_NOT_FINITE = {
    "f16": ("0x7C00", "0xFC00", "0x7E00"),
    "bf16": ("0x7F80", "0xFF80", "0x7FC0"),
    "f32": ("0x7F800000", "0xFF800000", "0x7FC00000"),
    "f64": ("0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000"),
}


def production(family, weight=1):
    def register(function):
        PRODUCTIONS.setdefault(family, []).extend([function] * weight)
        return function

    return register


def is_float(element):
    return element in _NOT_FINITE


def width(element):
    return 64 if element == "index" else int(element.lstrip("bfi"))


def dims(sizes):
    return "".join(f"{size}x" if isinstance(size, int) else "?x" for size in sizes)


def type_of(element, sizes):
    return element if sizes is None else f"tensor<{dims(sizes)}{element}>"


def listed(items):
    return ", ".join(map(str, items))


def types(values):
    return listed(value.type for value in values)


def typed(values):
    return f"{listed(values)} : {types(values)}" if values else ""


def declared(values):
    return listed(f"{value.name}: {value.type}" for value in values)


def is_static(sizes):
    return all(isinstance(size, int) for size in sizes or ())


@dataclass(eq=False)
class Value:
    name: str
    element: str
    sizes: tuple | None = None  # None for a scalar; a size is a number or an index value
    below: object = None  # a size in which this index is in bounds
    operands: tuple = ()
    used: bool = False

    @property
    def type(self):
        return type_of(self.element, self.sizes)

    def renamed(self, name):
        return Value(name, self.element, self.sizes)

    def __str__(self):
        self.used = True
        return self.name


class Builder:
    def __init__(self, random, families):
        self.random = random
        self.productions = [function for family in families for function in self.some(PRODUCTIONS[family])]
        self.integers = [
            self.pick("i32", "i32", "i8", "i64", "index", "index", "i1", "i4", "i16", "i128") for _ in "ab"
        ]
        self.floats = [self.pick("f32", "f32", "f32", "f64", "f16", "bf16") for _ in "ab"]
        self.arguments, self.prologue, self.lines, self.scope = [], [], [], []
        self.helpers, self.slices = [], []  # private functions, and the slices that were taken so far
        self.memrefs = []  # the function's memref arguments, or None where it cannot have any
        self.count = self.depth = self.call_depth = 0
        self.scalar_only, self.odd_strides = False, "strides" in families
        self.given_sizes = []  # the dynamic sizes that arguments may have
        self.sizes = [self.pick(1, 2, 2, 3, 4, 4, 6), self.pick(1, 2, 3, 4)]
        if "dynamic" in families:
            self.sizes += [self.dynamic_size() for _ in range(self.pick(1, 2))]

    def pick(self, *options):
        return options[self.random.randrange(len(options))]

    def chance(self, probability):
        return self.random.random() >= 1 - probability

    def some(self, options):
        """A few of the options, or all. Leaving most out makes the rest meet more often."""
        return options if self.chance(0.3) else [self.pick(*options) for _ in range(self.pick(2, 3, 5))]

    def shuffled(self, items):
        return self.random.sample(list(items), len(items))

    def integer_type(self):
        return self.integers[self.chance(0.2)]

    def float_type(self):
        return self.floats[self.chance(0.1)]

    def element(self):
        return self.integer_type() if self.chance(0.25) else self.float_type()

    def shape(self, rank=None):
        return tuple(
            self.pick(*self.sizes) for _ in range(self.pick(1, 1, 2, 2, 2, 3, 0) if rank is None else rank)
        )

    def name(self, prefix="%v"):
        self.count += 1
        return f"{prefix}{self.count}"

    def line(self, text):
        self.lines.append("  " * (self.depth + 1) + text)

    def new(self, element, sizes=None, below=None):
        return Value(self.name(), element, None if sizes is None else tuple(sizes), below)

    def like(self, values):
        return [value.renamed(self.name()) for value in values]

    def op(self, text, element, sizes=None, operands=(), *, hidden=False):
        """Append an op with one result. A hidden one is not offered as an operand."""
        value = self.new(element, sizes)
        value.operands = tuple(operands)
        self.line(f"{value.name} = {text}")
        if not hidden:
            self.scope.append(value)
        return value

    @contextlib.contextmanager
    def region(self, header, arguments=(), footer="}", results=(), *, scalar_only=False):
        """Lines between a header and a footer, whose values go out of scope. `results` come into it."""
        assigned = f"{listed(result.name for result in results)} = " if results else ""
        self.line(assigned + header)
        outer = self.scope, self.scalar_only
        self.scope, self.scalar_only = [*self.scope, *arguments], self.scalar_only or scalar_only
        self.depth += 1
        yield
        self.depth -= 1
        self.scope, self.scalar_only = outer
        if footer:
            self.line(footer)
            self.scope += results

    def grow(self, count):
        """A production may grow in its turn, and each level of calls may double the time of a run."""
        for _ in range(count if self.depth < 3 and self.call_depth < 4 and self.count < 1000 else 0):
            self.pick(*(PRODUCTIONS["body"] if self.scalar_only else self.productions))(self)

    def function(self, parameters, body, attributes=""):
        """A private function that returns what `body` does. It takes `parameters`, then what the body needs.

        The result calls it, given values for `parameters`.
        """
        names = ("lines", "scope", "arguments", "memrefs", "sizes", "given_sizes", "depth", "call_depth")
        outer = {name: getattr(self, name) for name in names}
        visible = [x for x in parameters if isinstance(x, Value)]
        vars(self).update(zip(names, ([], [], visible[:], None, self.sizes[:2], [], 2, self.call_depth + 1)))
        returned, name, needed = body(), self.name("@f"), self.arguments[len(visible) :]
        header = f"func.func private {name}({declared([*parameters, *needed])}) -> ({types(returned)})"
        self.helpers += [f"{header} {attributes}{{", *self.lines, f"  return {typed(returned)}", "}"]
        vars(self).update(outer)

        def call(*given):
            arguments = [*given, *map(self.alike, needed)]
            results = [x.renamed(self.name()) for x in returned]
            assigned = f"{listed(x.name for x in results)} = " if results else ""
            self.line(
                f"{assigned}func.call {name}({listed(arguments)}) : ({types(arguments)}) -> ({types(results)})"
            )
            self.scope += [x for x in results if isinstance(x, Value)]
            return results

        return call

    def argument(self, element, sizes=None):
        self.arguments.append(value := self.new(element, sizes))
        return value

    def dynamic_size(self):
        size = self.new("index")
        source, zero = self.argument(self.float_type(), [size]), self.name()
        self.prologue += [
            f"  {zero} = arith.constant 0 : index",
            f"  {size} = tensor.dim {source}, {zero} : {source.type}",
        ]
        self.given_sizes.append(size)
        return size

    def literal(self, element):
        if is_float(element):
            text = self.pick(*FLOATS[: len(FLOATS) if self.chance(0.3) else -3])
            return dict(zip(FLOATS[-3:], _NOT_FINITE[element])).get(text, text)
        bits = width(element)
        half = 1 << bits - 1
        extreme = self.chance(0.03 if element == "index" else 0.2)
        value = (
            self.pick(-half, half - 1, bits, bits - 1, half // 2)
            if extreme
            else self.pick(0, 0, 1, 1, -1, 2, 2, 3, 4, -2, 8, 5)
        )
        value = (value + half) % (2 * half) - half
        return str(value & 1 if bits == 1 else value)

    def constant(self, element, sizes=None, literal=None):
        literal = self.literal(element) if literal is None else literal
        if sizes is None:
            return self.op(f"arith.constant {literal} : {element}", element, hidden=True)
        if is_static(sizes):
            return self.op(
                f"arith.constant dense<{literal}> : {type_of(element, sizes)}", element, sizes, hidden=True
            )
        return self.splat(self.constant(element, None, literal), sizes)

    def index(self, size):
        return self.constant("index", None, size) if isinstance(size, int) else size

    def index_below(self, size):
        """An index that is in bounds, unless a dynamic size is zero."""
        known = [value for value in self.scope if value.below == size]
        if known and self.chance(0.7):
            return self.pick(*known)
        if self.chance(0.3):
            return self.op(f"arith.remui {self.value('index')}, {self.index(size)} : index", "index")
        return self.index(self.random.randrange(size) if isinstance(size, int) and size else 0)

    def _dynamic(self, sizes):
        return listed(size for size in sizes if not isinstance(size, int))

    def empty(self, element, sizes):
        text = f"tensor.empty({self._dynamic(sizes)}) : {type_of(element, sizes)}"
        return self.op(text, element, sizes, hidden=self.chance(0.8))

    def splat(self, scalar, sizes):
        of = type_of(scalar.element, sizes)
        if self.chance(0.3):
            dynamic = "" if is_static(sizes) else f"[{self._dynamic(sizes)}]"
            return self.op(f"tensor.splat {scalar}{dynamic} : {of}", scalar.element, sizes)
        out = self.destination(scalar.element, sizes)
        return self.op(
            f"linalg.fill ins({typed([scalar])}) outs({typed([out])}) -> {of}", scalar.element, sizes
        )

    def _recent(self, candidates):
        if self.chance(0.5):
            return candidates[-1]
        cousins = [operand for operand in candidates[-1].operands if operand in candidates]
        return self.pick(*(cousins if cousins and self.chance(0.5) else candidates))

    def value(self, element, sizes=None):
        """A value of this type and these sizes."""
        sizes = None if sizes is None else tuple(sizes)
        candidates = [x for x in (*self.arguments, *self.scope) if (x.element, x.sizes) == (element, sizes)]
        if candidates and self.chance(0.75):
            return self._recent(candidates)
        if self.chance(0.01) and is_static(sizes):
            return self.op(f"ub.poison : {type_of(element, sizes)}", element, sizes, hidden=True)
        can_be_given = all(isinstance(size, int) or size in self.given_sizes for size in sizes or ())
        if can_be_given and len(candidates) < 3 and self.chance(0.55 if sizes is None else 0.7):
            return self.argument(element, sizes)
        if sizes is None or self.chance(0.3):
            return self.constant(element, sizes)
        if is_static(sizes) and 0 < math.prod(sizes) <= 8 and self.chance(0.6):
            return self._few_elements(element, sizes)
        return self.splat(self.value(element), sizes)

    def _few_elements(self, element, sizes):
        count = math.prod(sizes)
        if self.chance(0.5):
            elements = listed(self.value(element) for _ in range(count))
            return self.op(f"tensor.from_elements {elements} : {type_of(element, sizes)}", element, sizes)
        return self.constant(element, sizes, self.listing(element, sizes))

    def listing(self, element, sizes):
        """The nested literals of a dense constant."""
        parts = [self.literal(element) for _ in range(math.prod(sizes))]
        for size in reversed(sizes):
            parts = [f"[{listed(parts[at : at + size])}]" for at in range(0, len(parts), size)]
        return parts[0]

    def alike(self, value):
        return self.value(value.element, value.sizes)

    def destination(self, element, sizes):
        sizes = tuple(sizes)
        candidates = [x for x in (*self.arguments, *self.scope) if (x.element, x.sizes) == (element, sizes)]
        return self._recent(candidates) if candidates and self.chance(0.45) else self.empty(element, sizes)

    def tensor(self, ranks=range(5), test=lambda value: True):
        """Any tensor of one of these ranks that passes the test. A new one may not pass it."""
        candidates = [
            x
            for x in (*self.arguments, *self.scope)
            if x.sizes is not None and len(x.sizes) in ranks and test(x)
        ]
        if candidates and self.chance(0.88):
            return self._recent(candidates)
        rank = len(self.shape())
        return self.value(self.element(), self.shape(rank if rank in ranks else ranks[0]))

    def anything(self):
        if self.scope and self.chance(0.7):
            return self._recent(self.scope)
        return self.tensor() if self.chance(0.5) and not self.scalar_only else self.value(self.element())

    def total(self, sizes, op="addi"):
        """The sum of some sizes, or with `muli` their product."""
        if is_static(sizes):
            return sum(sizes) if op == "addi" else math.prod(sizes)
        result = self.index(sizes[0])
        for size in sizes[1:]:
            result = self.op(f"arith.{op} {result}, {self.index(size)} : index", "index", hidden=True)
        return result
