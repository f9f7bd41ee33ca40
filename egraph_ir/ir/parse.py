"""From a user's text or bytecode to a verified MLIR module."""

import functools
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import webencodings

from egraph_ir.errors import Error
from egraph_ir.ir import hints, limits
from egraph_ir.ir.bindings import ir, place, position

Source = str | bytes | Path

BYTECODE = b"ML\xefR"
_BLOCK = 1 << 20  # text is decoded in blocks, so that its weights are in memory only once
# An op's or an argument's `loc(...)`, but not an alias's. Deeper ones than this are printed as aliases.
_LOCATION = re.compile(
    rb"(?<!= )\bloc\(" + rb'(?:"(?:[^"\\]|\\.)*+"|[^"()]|\(' * 4 + rb"[^()]*+" + rb"\))*+" * 4 + rb"\)"
)


def parse(source: Source, name: str) -> Any:
    data = load(source, name)
    if data.startswith(BYTECODE):
        return limits.on_deep_stack(lambda: _parse_bytecode(data, name))
    limits.check_text(data, name)
    hints.refuse_logs(data, name)
    try:
        return _parse(data)
    except ir.MLIRError as error:
        raise _text_error(error.error_diagnostics[0], data, name) from None


def load(source: Source, name: str) -> bytes:
    """Bytecode as it is, and text as UTF-8 with any stray bytes kept."""
    try:
        if isinstance(source, str):
            return _encoded([source.removeprefix("\ufeff")])
        limits.check_size(len(source) if isinstance(source, bytes) else source.stat().st_size, name)
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as stream:
            start = stream.read(len(BYTECODE))
            if start == BYTECODE:
                return start + stream.read()
            blocks: Iterator[bytes] = iter(functools.partial(stream.read, _BLOCK), b"")
            text, _ = webencodings.iter_decode(itertools.chain([start], blocks), "utf-8", "surrogateescape")
            return _encoded(text)
    except OSError as error:
        raise Error(f"cannot be read: {error.strerror}", name) from None
    except UnicodeError as error:
        raise Error(f"this is not text, or it is cut off: {error}", f"{name}:1:1") from None


def without_locations(text: bytes) -> bytes:
    """The text with blanks for each `loc(...)`, so that all else keeps its line and column."""
    return _LOCATION.sub(lambda found: re.sub(rb".", b" ", found[0]), text)


def _encoded(text: Iterable[str]) -> bytes:
    buffer = io.BytesIO()
    buffer.writelines(block.encode("utf-8", "surrogateescape") for block in text)
    return buffer.getvalue()


def _parse(data: bytes) -> Any:
    # Loading every dialect takes 18 ms, so each loads on demand. `index` only comes along with `transform`.
    needs_index = b"index." in data or data.startswith(BYTECODE)
    context = ir.Context(load_on_create_dialects=["transform"] if needs_index else [])
    context.allow_unregistered_dialects = True
    context.enable_multithreading(False)
    return ir.Module.parse(data, context)


def _parse_bytecode(data: bytes, name: str) -> Any:
    try:
        module = _parse(data)
    except ir.MLIRError as error:
        first = error.error_diagnostics[0]
        if position(first.location) == (0, 0):  # the reader's own fault; the verifier's lies with an op
            raise Error(hints.explain_bytecode(first.message), name) from None
        raise Error(first.message, place(first.location, name)) from None
    limits.check_regions(module, name)
    return module


def _text_error(diagnostic: Any, text: bytes, name: str) -> Error:
    message, origin = diagnostic.message.strip(), ""
    at = position(diagnostic.location)
    if at is None:
        # The op has a location of its own, in another file or none. Without it, MLIR names the op's line.
        origin = place(diagnostic.location, "")
        try:
            _parse(without_locations(text))
        except ir.MLIRError as error:
            at = position(error.error_diagnostics[0].location)
    message = hints.explain(message, text, at[0] if at else None)
    where = f"{name}:{at[0]}:{at[1]}" if at else name
    return Error(f"{message} (from {origin})" if origin else message, where)
