"""Random programs in which a few tensors are shared, sliced, updated and carried in every way.

All tensors have one size, so any of them can stand anywhere, and a wrong alias changes a result.
"""

import itertools

MAPS = ("(i, j) -> (i, j)", "(i, j) -> (i, j)", "(i, j) -> (j, i)", "(i, j) -> (3 - i, j)")


class Tangle:
    def __init__(self, random):
        self.random, self.names = random, (f"%v{n}" for n in itertools.count())
        self.is_dynamic = random.random() < 0.3
        self.type = "tensor<?x4xi32>" if self.is_dynamic else "tensor<4x4xi32>"
        self.lines, self.scope, self.indices, self.callees, self.depth = [], [], [], [], 0

    def pick(self):
        return self.random.choice(self.scope[-3:] if self.random.random() < 0.6 else self.scope)

    def some(self, count):
        return [self.pick() for _ in range(count)]

    def new(self, count):
        return [next(self.names) for _ in range(count)]

    def let(self, text):
        self.lines.append(f"{(name := next(self.names))} = {text}")
        return name

    def types(self, count):
        return ", ".join([self.type] * count)

    def condition(self):
        return self.let(f"arith.cmpi ult, {self.random.choice(self.indices)}, %c1 : index")

    def empty(self):
        return self.let(f"tensor.empty({'%c4' * self.is_dynamic}) : {self.type}")

    def kernel(self, ins=None, out=None, of=None):
        maps = [self.random.choice(MAPS[: 1 if of else 4]) for _ in range(2)] + [MAPS[0]]
        ins, of = ins or self.some(2), of or self.type
        out = out or (self.pick() if self.random.random() < 0.6 else self.empty())
        return self.let(
            f"linalg.generic {{indexing_maps = [{', '.join(f'affine_map<{one}>' for one in maps)}], "
            f'iterator_types = ["parallel", "parallel"]}} ins({", ".join(ins)} : {of}, {of}) outs({out} : {of}) {{\n'
            f"^bb0(%x: i32, %y: i32, %z: i32):\n%m = arith.muli %x, %three : i32\n%s = arith.addi %m, %y : i32\n"
            f"%t = arith.subi %s, {self.random.choice(['%z', '%three', '%three'])} : i32\nlinalg.yield %t : i32\n}} -> {of}"
        )

    def fill(self):
        return self.let(f"linalg.fill ins(%three : i32) outs({self.empty()} : {self.type}) -> {self.type}")

    def matmul(self):
        (a, b, c), of = self.some(3), self.type
        return self.let(f"linalg.matmul ins({a}, {b} : {of}, {of}) outs({c} : {of}) -> {of}")

    def copy(self):
        (a, b), of = self.some(2), self.type
        return self.let(f"linalg.copy ins({a} : {of}) outs({b} : {of}) -> {of}")

    def element(self):
        (a, b), at = self.some(2), lambda: f"[{self.random.choice(self.indices)}, %c1] : {self.type}"
        return self.let(f"tensor.insert {self.let(f'tensor.extract {a}{at()}')} into {b}{at()}")

    def window(self):
        return f"[{self.random.choice([0, 1, 2, *self.indices])}, 0] [2, 4] [1, 1]"

    def half(self, source=None, window=None):
        return self.let(
            f"tensor.extract_slice {source or self.pick()}{window or self.window()} : {self.type} to tensor<2x4xi32>"
        )

    def piece(self, source=None, window=None):
        own = self.half(source, window)
        if self.random.random() < 0.3:
            return self.half()
        out = own if self.random.random() < 0.6 else self.let("tensor.empty() : tensor<2x4xi32>")
        return self.kernel([self.random.choice([own, self.half()]), self.half()], out, "tensor<2x4xi32>")

    def update(self):
        into, window = self.pick(), self.window()
        piece = self.piece(into, window)
        return self.let(f"tensor.insert_slice {piece} into {into}{window} : tensor<2x4xi32> into {self.type}")

    def concat(self):
        pieces = f"{self.piece()}, {self.piece()}"
        return self.let(f"tensor.concat dim(0) {pieces} : (tensor<2x4xi32>, tensor<2x4xi32>) -> {self.type}")

    def pad(self):
        body = "{\n^bb0(%i: index, %j: index):\ntensor.yield %three : i32\n}"
        padded = self.let(
            f"tensor.pad {self.piece()} low[1, 0] high[1, 0] {body} : tensor<2x4xi32> to tensor<4x4xi32>"
        )
        return self.let(f"tensor.cast {padded} : tensor<4x4xi32> to {self.type}")

    def flat(self):
        of = f"tensor<{'?' if self.is_dynamic else 16}xi32>"
        flat = self.let(f"tensor.collapse_shape {self.pick()} [[0, 1]] : {self.type} into {of}")
        flat = self.let(f"arith.addi {flat}, {flat} : {of}") if self.random.random() < 0.7 else flat
        shape = f"[{'%c4' if self.is_dynamic else 4}, 4]"
        return self.let(f"tensor.expand_shape {flat} [[0, 1]] output_shape {shape} : {of} into {self.type}")

    def select(self):
        return self.let(f"arith.select {self.condition()}, {self.pick()}, {self.pick()} : {self.type}")

    def results(self, text):
        """Start an op with one to three results."""
        names = self.new(self.random.choice([1, 1, 2, 3]))
        self.lines.append(f"{', '.join(names)} = {text(len(names))}")
        return names

    def call(self):
        if self.callees:
            call = f"func.call @{self.random.choice(self.callees)}({', '.join(self.some(2))}, %p, %q)"
            names = self.new(2)
            self.lines.append(
                f"{', '.join(names)} = {call} : ({self.types(2)}, index, index) -> ({self.types(2)})"
            )
            self.scope += names

    def block(self, args, indices, end):
        outer = self.scope, self.indices
        self.scope, self.indices, self.depth = self.scope + args, self.indices + indices, self.depth + 1
        self.grow(self.random.randint(0, 3))
        self.lines.append(end())
        (self.scope, self.indices), self.depth = outer, self.depth - 1

    def listed(self, count):
        return f"{', '.join(self.some(count))} : {self.types(count)}"

    def bindings(self, args):
        return ", ".join(f"{arg} = {self.pick()}" for arg in args)

    def branch(self):
        condition = self.condition()
        names = self.results(lambda count: f"scf.if {condition} -> ({self.types(count)}) {{")
        for end in ("} else {", "}"):
            self.block([], [], lambda end=end: f"scf.yield {self.listed(len(names))}\n{end}")
        self.scope += names

    def loop(self):
        index, *args = self.new(4)
        head = f"scf.for {index} = %c0 to {self.random.choice(['%p', '%q', '%c3'])} step %c1"
        names = self.results(lambda n: f"{head} iter_args({self.bindings(args[:n])}) -> ({self.types(n)}) {{")
        self.block(args[: len(names)], [index], lambda: f"scf.yield {self.listed(len(names))}\n}}")
        self.scope += names

    def repeat(self):
        (index, later, more, _), names = self.new(4), self.new(self.random.randint(1, 2))
        before, after = self.new(self.random.randint(1, 2)), self.new(len(names))
        signature = f"(index, {self.types(len(before))}) -> (index, {self.types(len(names))})"
        self.lines.append(
            f"{_}, {', '.join(names)} = scf.while ({index} = %c0, {self.bindings(before)}) : {signature} {{"
        )
        test = self.let(f"arith.cmpi ult, {index}, %q : index")
        self.block(
            before,
            [index],
            lambda: f"scf.condition({test}) {index}, {self.listed(len(names)).replace(':', ': index,')}",
        )
        self.lines.append(
            f"}} do {{\n^bb0({later}: index, {', '.join(f'{arg}: {self.type}' for arg in after)}):"
        )
        self.lines.append(f"{more} = arith.addi {later}, %c1 : index")
        self.block(
            after,
            [later],
            lambda: f"scf.yield {more}, {self.listed(len(before)).replace(':', ': index,')}\n}}",
        )
        self.scope += names

    def threads(self):
        index, shared, name = self.new(3)
        window = f"[{index}, 0] [2, 4] [1, 1]"
        self.lines.append(
            f"{name} = scf.forall ({index}) = (0) to (4) step (2) shared_outs({self.bindings([shared])}) -> ({self.type}) {{"
        )
        insert = "scf.forall.in_parallel {{\ntensor.parallel_insert_slice {} into {}{} : tensor<2x4xi32> into {}\n}}\n}}"
        self.block([], [index], lambda: insert.format(self.piece(shared, window), shared, window, self.type))
        return name

    def grow(self, count):
        plain = [self.kernel] * 4 + [self.update] * 3 + [self.fill, self.matmul, self.copy, self.element]
        plain += [self.concat, self.pad, self.flat, self.select, self.call]
        nested = [self.branch, self.branch, self.loop, self.loop, self.loop, self.repeat, self.threads]
        for _ in range(count):
            if value := self.random.choice(plain + nested * (self.depth < 2))():
                self.scope.append(value)

    def jumps(self):
        """A loop of blocks, with a detour in its body."""
        index, first, second, joined = self.new(4)
        self.lines.append(f"cf.br ^head(%c0, {self.listed(2).replace(':', ': index,')})")
        self.lines.append(f"^head({index}: index, {first}: {self.type}, {second}: {self.type}):")
        self.scope, self.indices = [*self.scope, first, second], [*self.indices, index]
        self.grow(self.random.randint(0, 2))
        test = self.let(f"arith.cmpi ult, {index}, %q : index")
        self.lines.append(f"cf.cond_br {test}, ^body, ^exit\n^body:")
        self.lines.append(f"cf.cond_br {self.condition()}, ^detour, ^join({self.listed(1)})\n^detour:")
        self.block([], [], lambda: f"cf.br ^join({self.listed(1)})\n^join({joined}: {self.type}):")
        more = self.let(f"arith.addi {index}, %c1 : index")
        self.block(
            [joined], [], lambda: f"cf.br ^head({more}, {self.listed(2).replace(':', ': index,')})\n^exit:"
        )

    def function(self, name, size):
        marks = ["", "", " {bufferization.writable = true}", " {bufferization.writable = false}"]
        of = self.type if name != "main" else "tensor<4x4xi32>"
        args = ", ".join(f"%{arg}: {of}{self.random.choice(marks)}" for arg in "ab")
        self.lines.append(
            f"func.func {'private ' * (name != 'main')}@{name}({args}, %k: index, %l: index) -> ({self.types(2)}) {{"
        )
        self.lines += [f"%c{n} = arith.constant {n} : index" for n in (0, 1, 3, 4)]
        self.lines += [
            "%three = arith.constant 3 : i32",
            "%p = arith.remui %k, %c3 : index",
            "%q = arith.remui %l, %c3 : index",
        ]
        self.scope, self.indices = (
            [self.let(f"tensor.cast %{arg} : {of} to {self.type}") for arg in "ab"],
            ["%p", "%q"],
        )
        self.grow(self.random.randint(0, size))
        if self.random.random() < 0.2:
            self.jumps()
        self.grow(self.random.randint(1, 2))
        self.lines.append(f"return {self.listed(2)}\n}}")
        self.callees.append(name)


def tangled(random):
    """The text of a module whose `@main` is defined for every input."""
    tangle = Tangle(random)
    if random.random() < 0.3:
        tangle.function("helper", 2)
    tangle.function("main", 5)
    return "\n".join(tangle.lines)
