"""Whole generated programs, from a seed or as a Hypothesis strategy."""

from generated import control, linalg, scalars, tensors
from generated.builder import Builder, listed, typed, types
from hypothesis import strategies

__all__ = ["control", "linalg", "program", "programs", "scalars", "tensors"]  # importing adds the productions

# The families of productions that one program draws on.
MIXES = (
    "integers", "integers", "floats", "affine", "integers floats", "integers affine", "integers control",
    "affine control", "tensors", "slices", "reshapes", "linalg", "linalg", "tensors floats", "tensors integers",
    "linalg slices", "linalg reshapes", "linalg tensors", "reshapes slices", "slices control", "linalg control",
    "tensors control", "buffers slices control", "integers floats affine tensors slices reshapes linalg control buffers",
)  # fmt: skip


def program(random):
    """The text of a valid module with a function `@main`, which is defined on most inputs."""
    families = random.choice(MIXES).split()
    if {"tensors", "slices", "reshapes", "linalg"} & set(families) and random.random() > 0.65:
        families.append("dynamic")
    g = Builder(random, families)
    g.grow(random.randint(2, 5 if "control" in families else 9))
    unused = [value for value in g.scope if not value.used]
    results = unused[-6:] + [g.pick(*g.scope, *g.arguments) for _ in range(g.pick(0, 0, 1, 2)) if g.scope]
    results = results or [g.anything()]
    arguments = listed(f"{x}: {x.type}{_writable(g) if x.sizes is not None else ''}" for x in g.arguments)
    header = f"func.func @main({arguments}) -> ({types(results)}) {{"
    return "\n".join([*g.helpers, header, *g.prologue, *g.lines, f"  return {typed(results)}", "}\n"])


def _writable(g):
    return f" {{bufferization.writable = {g.pick('true', 'false')}}}" if g.chance(0.2) else ""


def programs():
    return strategies.randoms(use_true_random=False).map(program)
