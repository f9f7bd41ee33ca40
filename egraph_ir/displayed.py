"""Results that a notebook can show, without knowing how."""

from collections.abc import Callable
from typing import ClassVar


class Displayed:
    _render: ClassVar[Callable[["Displayed"], str]]  # the package sets it

    def _repr_html_(self) -> str:
        return Displayed._render(self)
