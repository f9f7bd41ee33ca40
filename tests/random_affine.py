"""Seeded random programs of affine ops on indices."""

import random


def _expression(rng, depth):
    if not depth or rng.random() < 0.2:
        return rng.choice(["d0", "d1", "d2", "s0", "d0", str(rng.randint(-8, 16))])
    left, kind = (
        _expression(rng, depth - 1),
        rng.choice(["+", "+", "-", "*", "*", "floordiv", "ceildiv", "mod"]),
    )
    right = _expression(rng, depth - 1) if kind in "+-" else rng.choice([2, 2, 3, 4, 4, 8, 16])
    return f"({left} {kind} {right})"


def _op(rng, name, values):
    def pick(count):
        return ", ".join(rng.choice(values[-4:] if rng.random() < 0.5 else values) for _ in range(count))

    kind = rng.choice(["apply", "apply", "apply", "min", "max", "arith", "linearize", "delinearize"])
    basis = f"({rng.choice([1, 2, 4])}, {rng.choice([2, 4, 8])})"
    if kind == "arith":
        return f"{name} = arith.{rng.choice(['addi', 'subi'])} {pick(2)} : index", [name]
    if kind == "linearize":
        return f"{name} = affine.linearize_index [{pick(3)}] by {basis} : index", [name]
    if kind == "delinearize":
        line = f"{name}:3 = affine.delinearize_index {pick(1)} into {basis} : index, index, index"
        return line, [f"{name}#{n}" for n in range(3)]
    results = [_expression(rng, 2) for _ in range(1 if kind == "apply" else rng.randint(2, 4))]
    through = f"affine_map<(d0, d1, d2)[s0] -> ({', '.join(results)})>"
    return f"{name} = affine.{kind} {through}({pick(3)})[{pick(1)}]", [name]


def program(seed):
    rng, values, lines = random.Random(seed), ["%x", "%y", "%c4"], []
    for n in range(rng.randint(2, 6)):
        line, results = _op(rng, f"%v{n}", values)
        lines.append(line)
        values += results
    body = "\n".join(
        ["%c4 = arith.constant 4 : index", *lines, f"return {values[-1]}, {values[-2]} : index, index"]
    )
    return f"func.func @main(%x: index, %y: index) -> (index, index) {{\n{body}\n}}"
