"""Limits on an input's size and depth. MLIR's parser and our stages recurse, so deeper input would crash."""

import re
import sys
import threading
from collections.abc import Callable
from typing import Any

from egraph_ir.errors import Error

LARGEST_FILE = 16 << 30  # bytes
DEEPEST_REGION = 256
DEEPEST_BRACKET = 1024  # of any kind, or aliases that are defined by one another
LONGEST_AFFINE = 2048  # operators and parentheses in one map or set
DEEP_STACK = 256 << 20  # bytes of address space, of which only what is used takes memory
PYTHON_FRAMES = 10_000  # enough for each stage at those limits

# The next bracket or NUL outside strings and comments. Passing over innermost pairs makes it quick.
_BRACKET = re.compile(
    rb"""(?: [^]["/<>(){}\0-]++ | [<([] [^]["/<>(){}\0-]*+ [])>]
           | "(?:[^"\\\n]++|\\.)*+"? | //[^\r\n]*+ | -> | <= | [/-] )*+ (.?)""",
    re.VERBOSE,
)
_DEPTH = dict.fromkeys((b"(", b"[", b"{", b"<"), 1) | dict.fromkeys((b")", b"]", b"}", b">"), -1)
_ALIAS = re.compile(rb"[#!][\w$.-]++")
_DEFINITION = re.compile(rb"\n[ \t]*+([#!][\w$.-]++)\s*=([^\n]*+)")
_AFFINE = re.compile(rb"affine_(?:map|set)<(?:->|[<>]=|[^<>]){%d,}+" % LONGEST_AFFINE)
_AFFINE_OPERATOR = re.compile(rb"[-+*(]|mod|div")
_REGIONS = f"regions are nested more than {DEEPEST_REGION} deep, which is the limit"
_BRACKETS = f"types or attributes are nested more than {DEEPEST_BRACKET} deep, which is the limit"


def allow_deep_recursion() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), PYTHON_FRAMES))


def on_deep_stack(function: Callable[[], Any]) -> Any:
    """MLIR verifies bytecode, recursively, before its depth can be checked."""
    from concurrent.futures import ThreadPoolExecutor

    usual = threading.stack_size(DEEP_STACK)
    with ThreadPoolExecutor(1) as thread:
        try:
            future = thread.submit(function)
        finally:
            threading.stack_size(usual)
        return future.result()


def check_size(size: int, name: str) -> None:
    if size > LARGEST_FILE:
        raise Error(f"the file is larger than {LARGEST_FILE >> 30} GiB, which is the limit", name)


def check_text(text: bytes, name: str) -> None:
    """Refuse what would overflow the parser's stack, and NUL bytes, which it would read as spaces."""
    if fault := _bracket_fault(text) or _alias_fault(text) or _affine_fault(text):
        message, offset = fault
        line, column = text.count(b"\n", 0, offset) + 1, offset - text.rfind(b"\n", 0, offset)
        raise Error(message, f"{name}:{line}:{column}")


def _bracket_fault(text: bytes) -> tuple[str, int] | None:
    depth = braces = 0
    for found in _BRACKET.finditer(text):
        token = found[1]
        if token == b"\0":
            return "a NUL byte: this is a binary file, or UTF-16 with no byte order mark", found.start(1)
        if (step := _DEPTH.get(token, 0)) < 0:
            depth, braces = depth and depth - 1, braces and braces - (token == b"}")
            continue
        depth, braces = depth + step, braces + (token == b"{")
        if braces > DEEPEST_REGION + 2:  # two to spare, for the attributes of the innermost op
            return _REGIONS, found.start(1)
        if depth > DEEPEST_BRACKET:
            return _BRACKETS, found.start(1)
    return None


def _alias_fault(text: bytes) -> tuple[str, int] | None:
    depths: dict[bytes, int] = {}
    for found in _DEFINITION.finditer(text):
        used = _ALIAS.findall(text, *found.span(2))
        depths[found[1]] = 1 + max((depths.get(alias, 0) for alias in used), default=0)
        if depths[found[1]] > DEEPEST_BRACKET:
            return _BRACKETS, found.start(1)
    return None


def _affine_fault(text: bytes) -> tuple[str, int] | None:
    for found in _AFFINE.finditer(text):
        if len(_AFFINE_OPERATOR.findall(found[0])) > LONGEST_AFFINE:
            return f"a map or set has more than {LONGEST_AFFINE} operators, which is the limit", found.start()
    return None


def check_regions(module: Any, name: str) -> None:
    """For bytecode, whose depth shows only once it is read."""
    level, depth = [module.operation], 0
    while level := [inner for op in level for region in op.regions for block in region for inner in block]:
        depth += 1
        if depth > DEEPEST_REGION and depth % 16 == 1:
            # Freeing nested ops takes quadratic time and linear stack, so the module is flattened first.
            for op in level:
                module.body.append(op)
    if depth > DEEPEST_REGION:
        raise Error(_REGIONS, name)
