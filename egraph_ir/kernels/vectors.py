"""Moving vectors between registers and memory: whole, in part, and transposed."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir.nodes import Value
from egraph_ir.ir.types import I1, element_of
from egraph_ir.kernels.code import Code, Index, shaped, width_of
from egraph_ir.pricing.tiles import BLOCK


def mask(code: Code, width: int, valid: Index) -> Value:
    of = shaped(I1, width)
    if valid.terms:
        return code.pure("vector.create_mask", [code.index(valid)], of)
    return code.pure("vector.constant_mask", [], of, mask_dim_sizes=(valid.constant,))


def load(code: Code, memref: Value, at: Sequence[Value], width: int, valid: Index) -> Value:
    """The lanes from `valid` on are zero, and their memory is not touched."""
    of = shaped(element_of(memref.type), width)
    if valid == Index(width):
        return code.pure("vector.load", [memref, *at], of)
    return code.pure("vector.maskedload", [memref, *at, mask(code, width, valid), code.bits(0, of)], of)


def store(code: Code, vector: Value, memref: Value, at: Index, valid: Index) -> None:
    """A masked store is slow on some processors, so a part of static size goes in powers of two."""
    if valid.terms:
        code.op("vector.maskedstore", [memref, code.index(at), mask(code, width_of(vector), valid), vector])
        return
    done = 0
    while left := valid.constant - done:
        width = 1 << (left.bit_length() - 1)
        code.op("vector.store", [code.part(vector, range(done, done + width)), memref, code.index(at + done)])
        done += width


def concatenated(code: Code, pieces: Sequence[Value]) -> Value:
    """The pieces are alike, and their number is a power of two."""
    while len(pieces) > 1:
        pieces = [code.shuffle(a, b, range(2 * width_of(a))) for a, b in zip(pieces[::2], pieces[1::2])]
    return pieces[0]


def interleaved(code: Code, first: Value, second: Value) -> Value:
    width = width_of(first)
    return code.shuffle(first, second, [lane + side for lane in range(width) for side in (0, width)])


def transposed(code: Code, rows: Sequence[Value]) -> list[Value]:
    """Four vectors, with each square of four lanes transposed. Shuffles within a square are quick."""
    width = width_of(rows[0])

    def mixed(first: Value, second: Value, pattern: Sequence[int]) -> Value:
        lanes = [at + n % BLOCK + width * (n >= BLOCK) for at in range(0, width, BLOCK) for n in pattern]
        return code.shuffle(first, second, lanes)

    halves = [[mixed(rows[n], rows[n + 1], half) for n in (0, 2)] for half in ((0, 4, 1, 5), (2, 6, 3, 7))]
    return [mixed(first, second, pair) for first, second in halves for pair in ((0, 1, 4, 5), (2, 3, 6, 7))]
