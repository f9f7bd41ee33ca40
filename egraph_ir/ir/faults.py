"""The ways in which running an op fails, and the checks that several ops share."""

from __future__ import annotations

from collections.abc import Sequence


class Undefined(Exception):
    """The program has undefined behaviour on these inputs."""


class Mismatch(Undefined):
    """Two sizes that must be equal are not. The search for valid inputs reads them."""

    def __init__(self, first: int, second: int) -> None:
        super().__init__(f"sizes {first} and {second} must be equal")
        self.sizes = first, second


def require_shape(shape: Sequence[int], expected: Sequence[int | None]) -> None:
    if len(shape) != len(expected):
        raise Undefined(f"ranks {len(shape)} and {len(expected)} must be equal")
    for size, wanted in zip(shape, expected):
        if wanted is not None and size != wanted:
            raise Mismatch(size, wanted)


def require_slice(whole: int, offset: int, size: int = 1, step: int = 1) -> None:
    last = offset + (size - 1) * step
    if not ((size > 0 and 0 <= offset < whole and 0 <= last < whole) or size == 0 <= offset <= whole):
        raise Undefined(f"slice [{offset}] [{size}] [{step}] is out of bounds for size {whole}")
