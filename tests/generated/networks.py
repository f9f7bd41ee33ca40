"""Random networks of contractions, sums, layouts and slices: what the laws of tensor algebra work on."""

import math
import random


def _type(shape, element):
    return "tensor<" + "".join(f"{size}x" for size in shape) + element + ">"


class _Network:
    def __init__(self, rng: random.Random, element):
        self.rng, self.element, self.kind = rng, element, element[0]
        self.arguments, self.lines, self.shapes, self.unset = [], [], {}, set()

    def type(self, name):
        return _type(self.shapes[name], self.element)

    def new(self, shape, text=None):
        self.shapes[name := f"%v{len(self.shapes)}"] = tuple(shape)
        if text:
            self.lines.append(f"{name} = {text.replace('$', self.type(name))}")
        else:
            self.arguments.append(f"{name}: {self.type(name)}")
        return name

    def number(self, value):
        return str(float(value) if self.kind == "f" else value)

    def data(self, shape):
        if not shape:
            return self.number(self.rng.randint(-3, 3))
        return "[" + ", ".join(self.data(shape[1:]) for _ in range(shape[0])) + "]"

    def operand(self, shape):
        """An earlier value, an argument or weights."""
        earlier = [
            name for name, own in self.shapes.items() if own == tuple(shape) and name not in self.unset
        ]
        if earlier and self.rng.random() < 0.3:
            return self.rng.choice(earlier)
        return self.new(shape, self.rng.choice([None, f"arith.constant dense<{self.data(shape)}> : $"]))

    def empty(self, shape):
        self.unset |= {name := self.new(shape, "tensor.empty() : $")}
        return name

    def generic(self, ins, indices, loops, kept, body):
        shape, sums = [loops[loop] for loop in kept], len(kept) < len(loops)
        if not sums:
            out = self.empty(shape)
        elif self.rng.random() < 0.7:
            out = self.new(shape, f"arith.constant dense<{self.number(0)}> : $")
        else:
            out = self.operand(shape)
        maps = (f"affine_map<({', '.join(loops)}) -> ({', '.join(one)})>" for one in (*indices, kept))
        kinds = ", ".join('"parallel"' if loop in kept else '"reduction"' for loop in loops)
        args = ", ".join(f"%{name}: {self.element}" for name in (*"ab"[: len(ins)], "c"))
        lines = [f"%p = arith.{body}{self.kind} %a, %b : {self.element}"] if body else []
        last = "%p" if body else "%a"
        if sums:
            lines, last = [*lines, f"%s = arith.add{self.kind} %c, {last} : {self.element}"], "%s"
        return self.new(
            shape,
            f"linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = [{kinds}]}} "
            f"ins({', '.join(ins)} : {', '.join(map(self.type, ins))}) outs({out} : $) "
            f"{{\n^bb0({args}):\n" + "\n".join(lines) + f"\nlinalg.yield {last} : {self.element}\n}} -> $",
        )

    def some(self, items, share=0.5):
        return [item for item in self.rng.sample(list(items), len(items)) if self.rng.random() < share]

    def loops(self, x):
        return {f"d{dim}": size for dim, size in enumerate(self.shapes[x])}

    def contraction(self, x):
        loops = self.loops(x)
        own, summed = list(loops), self.some(loops, 0.4)[:2]
        kept = [loop for loop in own if loop not in summed]
        if len(kept) < 3 and self.rng.random() < 0.8:
            loops["n"] = self.rng.choice((1, 2, 3, 6, 8))
            kept.insert(self.rng.randint(0, len(kept)), "n")
        other = self.some(sorted({*summed, *self.some(own, 0.15), *loops.keys() & {"n"}}), 1)
        return self.generic(
            [x, self.operand([loops[one] for one in other])], [own, other], loops, kept, "mul"
        )

    def convolution(self, x):
        loops, stride = self.loops(x), self.rng.choice((1, 1, 1, 2))
        wide = [loop for loop, size in loops.items() if size > 3]
        if len(loops) < 2 or not wide:
            return self.contraction(x)
        channel = self.rng.choice([loop for loop in loops if loop != wide[0]])
        windows = [loop for loop in wide if loop != channel][:2]
        index = [f"{loop} * {stride} + t{loop}" if loop in windows else loop for loop in loops]
        kept, taps = [*(loop for loop in loops if loop != channel), "n"], [f"t{loop}" for loop in windows]
        loops |= (
            {loop: (loops[loop] - 3) // stride + 1 for loop in windows} | dict.fromkeys(taps, 3) | {"n": 4}
        )
        other = self.some(["n", channel, *taps], 1)
        return self.generic(
            [x, self.operand([loops[one] for one in other])], [index, other], loops, kept, "mul"
        )

    def elementwise(self, x):
        loops = self.loops(x)
        other = self.rng.choice([list(loops), self.some(loops)])
        pair = [(x, list(loops)), (self.operand([loops[one] for one in other]), other)]
        self.rng.shuffle(pair)
        return self.generic(*zip(*pair), loops, list(loops), self.rng.choice(("add", "add", "sub", "mul")))

    def rearranged(self, x):
        """A sum, a transpose or a broadcast."""
        own = self.loops(x)
        loops = own | ({"n": 4} if len(own) < 3 and self.rng.random() < 0.4 else {})
        return self.generic([x], [list(own)], loops, self.some(own, 0.8) + ["n"] * ("n" in loops), None)

    def reshaped(self, x):
        shape = self.shapes[x]
        if len(shape) > 1 and self.rng.random() < 0.6:
            groups = [[0, 1], *([dim] for dim in range(2, len(shape)))]
            return self.new(
                (math.prod(shape[:2]), *shape[2:]),
                f"tensor.collapse_shape {x} {groups} : {self.type(x)} into $",
            )
        if not 0 < len(shape) < 4:
            return x
        outer = 2 - shape[0] % 2
        new, groups = (
            [outer, shape[0] // outer, *shape[1:]],
            [[0, 1], *([dim + 1] for dim in range(1, len(shape)))],
        )
        return self.new(new, f"tensor.expand_shape {x} {groups} output_shape {new} : {self.type(x)} into $")

    def sliced(self, x):
        sizes = [self.rng.choice((size, size, 1, -(-size // 2))) for size in self.shapes[x]]
        steps = [
            self.rng.choice((1, 2)) if 2 * n - 1 <= size else 1 for n, size in zip(sizes, self.shapes[x])
        ]
        offsets = [
            self.rng.randint(0, size - 1 - (n - 1) * step)
            for n, step, size in zip(sizes, steps, self.shapes[x])
        ]
        shape = [size for size in sizes if size > 1] if self.rng.random() < 0.3 else sizes
        return (
            self.new(shape, f"tensor.extract_slice {x}{offsets} {sizes} {steps} : {self.type(x)} to $")
            if sizes
            else x
        )

    def padded(self, x):
        low, high = ([self.rng.randint(0, 1) for _ in self.shapes[x]] for _ in range(2))
        if not low:
            return x
        self.lines.append(
            f"{(fill := f'%fill{len(self.lines)}')} = arith.constant {self.number(0)} : {self.element}"
        )
        args = ", ".join(f"%i{dim}: index" for dim in range(len(low)))
        body = f"{{\n^bb0({args}):\ntensor.yield {fill} : {self.element}\n}}"
        return self.new(
            map(sum, zip(low, self.shapes[x], high)),
            f"tensor.pad {x} low{low} high{high} {body} : {self.type(x)} to $",
        )


def network(rng: random.Random, element="i32"):
    net = _Network(rng, element)
    values = [net.new([rng.choice((1, 2, 4, 5, 6, 7)) for _ in range(rng.randint(1, 3))])]
    steps = [net.contraction] * 4 + [net.elementwise] * 4 + [net.convolution, net.rearranged] * 2
    steps += [net.reshaped, net.sliced, net.sliced, net.padded]
    for _ in range(rng.randint(2, 7)):
        x = values[-1] if rng.random() < 0.85 else rng.choice(values)
        values.append(rng.choice(steps if math.prod(net.shapes[x]) < 300 else [net.sliced])(x))
    results = list(dict.fromkeys([values[-1], *net.some(values, 0.1)]))
    types = ", ".join(map(net.type, results))
    body = "\n".join([*net.lines, f"return {', '.join(results)} : {types}"])
    return f"func.func @main({', '.join(net.arguments)}) -> ({types}) {{\n{body}\n}}\n"
