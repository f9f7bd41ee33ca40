"""Immutable values of which equal ones are one object, as MLIR's types are."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any, dataclass_transform

_KNOWN: dict[tuple[Any, ...], Any] = {}


@dataclass_transform(frozen_default=True)
class _Interning(type):
    @functools.cache  # noqa: B019
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        new = super().__call__(*args, **kwargs)
        return _KNOWN.setdefault(new.__reduce__(), new)


class Interned(metaclass=_Interning):
    """Each subclass is a dataclass. Making, comparing and hashing a known instance runs no Python code."""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, eq=False, frozen=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in vars(type(self))["__match_args__"])
