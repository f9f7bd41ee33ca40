"""Random programs of nested loops, branches and jumps. An effect is an update of a checksum in memory."""

import random


class Writer:
    def __init__(self, seed):
        self.random, self.lines, self.count = random.Random(seed), [], 0

    def name(self, sigil="%"):
        self.count += 1
        return f"{sigil}v{self.count}"

    def emit(self, text):
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def pick(self, values, count):
        return [
            self.random.choice(values[-4:] if self.random.random() < 0.6 else values) for _ in range(count)
        ]

    def condition(self, values):
        kind = self.random.randrange(5)
        if kind == 0:
            return self.emit(f"arith.xori {self.condition(values)}, %true : i1")
        if kind == 1:
            predicate = self.random.choice(["eq", "ne", "slt", "sge"])
            return self.emit(f"arith.cmpi {predicate}, {', '.join(self.pick(values, 2))} : index")
        return self.random.choice(["%p", "%p", "%p", "%q", "%q", "%true", "%false"])

    def block(self, values, depth):
        """Some statements, and the values in scope after them."""
        kinds = [self.arithmetic, self.effect, self.branch, self.branch, self.loop, self.repeat, self.jumps]
        for _ in range(self.random.randrange(2, 6) if depth == 0 else self.random.randrange(3)):
            values = values + self.random.choice(kinds if depth < 3 else kinds[:2])(values, depth + 1)
        return values

    def arithmetic(self, values, _):
        op = self.random.choice(["addi", "subi", "xori", "andi"])
        return [self.emit(f"arith.{op} {', '.join(self.pick(values, 2))} : index")]

    def effect(self, values, _):
        old = self.emit("memref.load %sum[] : memref<index>")
        scaled = self.emit(f"arith.muli {old}, %k3 : index")
        new = self.emit(f"arith.addi {scaled}, {self.pick(values, 1)[0]} : index")
        self.lines.append(f"memref.store {new}, %sum[] : memref<index>")
        return []

    def open(self, count, text):
        results = [self.name() for _ in range(count)]
        self.lines.append(f"{', '.join(results)} = {text}" if count else text)
        return results

    def close(self, values, depth, count, leading=(), end="}"):
        self.lines.append(
            f"scf.yield {typed([*leading, *self.pick(self.block(values, depth), count)])} {end}"
        )

    def branch(self, values, depth):
        count = self.random.randrange(3)
        results = self.open(count, f"scf.if {self.condition(values)} -> ({types(count)}) {{")
        self.close(values, depth, count, end="} else {")
        self.close(values, depth, count)
        return results

    def loop(self, values, depth):
        count, variable = self.random.randrange(1, 4), self.name()
        args, (lower, upper) = [self.name() for _ in range(count)], self.random.choices(BOUNDS, k=2)
        step, inits = self.random.choice(["%k1", "%k2"]), assigned(args, self.pick(values, count))
        header = (
            f"scf.for {variable} = {lower} to {upper} step {step} iter_args({inits}) -> ({types(count)}) {{"
        )
        results = self.open(count, header)
        self.close([*values, variable, *args], depth, count)
        return results

    def repeat(self, values, depth):
        before, after = ([self.name() for _ in range(3)] for _ in range(2))
        inits = assigned(before, ["%k0", *self.pick(values, 2)])
        results = self.open(3, f"scf.while ({inits}) : ({types(3)}) -> ({types(3)}) {{")
        more = self.emit(f"arith.cmpi slt, {before[0]}, {self.random.choice(BOUNDS)} : index")
        passed = [before[0], *self.pick(self.block(values + before, depth + 1), 2)]
        self.lines.append(f"scf.condition({more}) {typed(passed)} }} do {{ ^bb0({declared(after)}):")
        self.close(values + after, depth, 2, [self.emit(f"arith.addi {after[0]}, %k1 : index")])
        return results

    def jumps(self, values, depth):
        """Blocks that only jump forwards."""
        labels = [self.name("^") for _ in range(self.random.randrange(1, 5))]
        results, args = self.open(1, "scf.execute_region -> index {"), []
        for n, label in enumerate(labels):
            seen = self.block(values + args, depth + 1)
            first, *others = (
                f"{to}({typed(self.pick(seen, 2))})" for to in self.random.choices(labels[n:], k=3)
            )
            kind = self.random.randrange(3)
            if kind == 0:
                self.lines.append(f"cf.br {first}")
            elif kind == 1:
                self.lines.append(f"cf.cond_br {self.condition(seen)}, {first}, {others[0]}")
            else:
                cases = zip(self.random.sample(range(-1, 2), 2), others)
                self.lines.append(
                    f"cf.switch %flag : i2, [default: {first}, {', '.join(f'{k}: {to}' for k, to in cases)}]"
                )
            self.lines.append(f"{label}({declared(args := [self.name(), self.name()])}):")
        self.close(values + args, depth, 1)
        return results


BOUNDS = ["%k0", "%k0", "%k1", "%k2", "%k3", "%few", "%few"]


def types(count):
    return ", ".join(["index"] * count)


def typed(values):
    return f"{', '.join(values)} : {types(len(values))}" if values else ""


def declared(args):
    return ", ".join(f"{arg}: index" for arg in args)


def assigned(args, values):
    return ", ".join(f"{arg} = {value}" for arg, value in zip(args, values))


def random_program(seed):
    writer = Writer(seed)
    results = writer.pick(writer.block(["%k1", "%k2", "%x", "%y"], 0), 2)
    constants = "\n".join(f"%k{n} = arith.constant {n} : index" for n in range(4))
    body = "\n".join(writer.lines)
    return f"""func.func @main(%p: i1, %q: i1, %flag: i2, %x: index, %y: index) -> (index, index, index) {{
      {constants}
      %true = arith.constant true
      %false = arith.constant false
      %few = arith.andi %x, %k3 : index
      %sum = memref.alloca() : memref<index>
      memref.store %k1, %sum[] : memref<index>
      {body}
      %total = memref.load %sum[] : memref<index>
      return {typed([*results, "%total"])}
    }}"""
