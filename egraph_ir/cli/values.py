"""The values of flags. A file that a flag names is read here, once, and travels on as its content."""

import math
import sys
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any, NamedTuple

from egraph_ir.errors import Error
from egraph_ir.ir.limits import check_size
from egraph_ir.options import COSTS, RULE_FILES, CostFile, RuleFile, has_suffix


class Arrays(NamedTuple):
    name: str
    arrays: dict[str, Any]


def count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def seconds(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not value >= 0:
        raise ArgumentTypeError(f"{text!r} is not a number of seconds, 0 or more")
    return value


def path(text: str) -> Path:
    """An empty word is mostly an unset shell variable, and `Path` would read it as the current folder."""
    if not text:
        raise ArgumentTypeError("the path is empty")
    return Path(text)


def rule_file(text: str) -> RuleFile:
    if not has_suffix(text, *RULE_FILES):
        raise ArgumentTypeError(f"{text} is neither an .egg nor an .mlir file")
    return RuleFile(text, _content(text))


def cost(text: str) -> str | CostFile:
    if text in COSTS:
        return text
    file, _, function = text.rpartition(":")
    if not has_suffix(file, ".py") or not function.isidentifier():
        raise ArgumentTypeError(f"{text!r} is no cost: choose from {', '.join(COSTS)} or FILE.py:NAME")
    return CostFile(file, _content(file), function)


def arrays(text: str) -> Arrays:
    import io

    import numpy as np

    content = io.BytesIO(_content(text))
    try:
        return Arrays(text, dict(np.lib.npyio.NpzFile(content)))
    except Exception as error:  # NumPy passes on whatever zipfile, zlib or its header parser raise
        raise ArgumentTypeError(f"{text} is not an .npz file of plain arrays: {error}") from None


def _content(name: str) -> bytes:
    try:
        check_size(Path(name).stat().st_size, name)
        return Path(name).read_bytes()
    except OSError as error:
        raise ArgumentTypeError(f"cannot read {name}: {error.strerror}") from None
    except Error as error:
        raise ArgumentTypeError(f"cannot read {name}: {error.message}") from None


def source(name: str | Path) -> tuple[bytes | Path, str | None]:
    """A file, or for `-` standard input and what messages call that."""
    return (sys.stdin.buffer.read(), "<stdin>") if str(name) == "-" else (Path(name), None)
