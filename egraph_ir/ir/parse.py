"""From a user's text or bytecode to a verified MLIR module."""

import bisect
import itertools
import mmap
import re
import tempfile
from typing import Any

from egraph_ir.errors import Error
from egraph_ir.ir import hints, isolation, limits
from egraph_ir.ir.bindings import ir, place, position

BYTECODE = b"ML\xefR"
# The bindings do not take this type as a transform handle, as MLIR 22 does. `any_op` means the same there.
_PDL_HANDLE = b"!pdl.operation"
# An op's or an argument's `loc(...)`, but not an alias's. Deeper ones than this are printed as aliases.
_LOCATION = re.compile(
    rb"(?<!= )\bloc\(" + rb'(?:"(?:[^"\\]|\\.)*+"|[^"()]|\(' * 4 + rb"[^()]*+" + rb"\))*+" * 4 + rb"\)"
)
_OP_START = re.compile(rb'^[ \t]*+(?=%[^=\n]*+=\s*+"?\w+\.|"?(?:affine|cf|linalg|scf|tensor|vector)\.)', re.M)
_RESOURCES_END = re.compile(rb"#-}\s*")
_REFUSED_OP = b'"arith.addi"() : () -> () '


def parse(data: bytes, name: str) -> Any:
    """MLIR's parser and verifier crash on some invalid IR, so another process tries them first."""
    if isolation.is_needed:
        try:
            isolation.isolated(_try_parsing, _without_resources(data), name)
        except isolation.Crash as crash:
            line = None if data.startswith(BYTECODE) else _crashing_line(data)
            message = f"invalid IR: MLIR crashes as it checks {'this op' if line else 'the file'} ({crash})"
            raise Error(message, f"{name}:{line}" if line else name) from None
    return parse_here(data, name)


def parse_here(data: bytes, name: str) -> Any:
    if data.startswith(BYTECODE):
        return limits.on_deep_stack(lambda: _parse_bytecode(data, name))
    limits.check_text(ops := _without_resources(data), name)
    hints.refuse_logs(ops, name)
    try:
        return _parse(data, needs_index=b"index." in ops)
    except ir.MLIRError as error:
        first = error.error_diagnostics[0]
        if _PDL_HANDLE in data and "TransformHandleTypeInterface" in first.message:
            return parse(data.replace(_PDL_HANDLE, b"!transform.any_op"), name)
        raise _text_error(first, data, name) from None


def without_locations(text: bytes) -> bytes:
    """The text with blanks for each `loc(...)`, so that all else keeps its line and column."""
    return _LOCATION.sub(lambda found: re.sub(rb".", b" ", found[0]), text)


def _try_parsing(data: bytes, name: str) -> None:
    parse_here(data, name)


def _without_resources(data: bytes) -> bytes:
    """The text less the weights at its end, which no verifier reads, and whose parser does not recurse."""
    start = -1 if data.startswith(BYTECODE) else data.find(b"\n{-#")
    end = data.find(b"#", start + 4) if start >= 0 else -1  # one byte is found ten times as fast as three
    return data[: start + 1] if end >= 0 and _RESOURCES_END.fullmatch(data, end) else data


def _crashing_line(text: bytes) -> str | None:
    """`LINE:COL` of the op that MLIR crashes on, found by making it stop with an error before each op."""
    text = _without_resources(text)
    starts = [found.end() for found in _OP_START.finditer(text)]

    def crashes(changed: bytes) -> bool:
        try:
            isolation.isolated(_try_parsing, changed, "")
        except (isolation.Crash, Error) as fault:
            return isinstance(fault, isolation.Crash)
        return False

    def stopped_at(first: int) -> bytes:
        cuts = [0, *starts[first:], len(text)]
        return stop.join(text[start:end] for start, end in itertools.pairwise(cuts))

    stop = b") " if crashes(text + b"\n)") else _REFUSED_OP  # for the parser, or else for the verifier
    after = bisect.bisect_left(range(len(starts)), True, key=lambda first: crashes(stopped_at(first)))
    if not after:
        return None
    at = starts[after - 1]
    line, column = text.count(b"\n", 0, at) + 1, at - text.rfind(b"\n", 0, at)
    return f"{line}:{column}"


def _parse(data: bytes, *, needs_index: bool = True) -> Any:
    # Loading every dialect takes 18 ms, so each loads on demand. `index` only comes along with `transform`.
    context = ir.Context(load_on_create_dialects=["transform"] if needs_index else [])
    context.allow_unregistered_dialects = True
    context.enable_multithreading(False)
    try:
        return ir.Module.parse(data, context)
    except ir.MLIRError as error:
        if not data.startswith(BYTECODE) or "align" not in error.error_diagnostics[0].message:
            raise
    # Resources must be aligned in memory, which `bytes` are not. A mapped file is, and LLVM maps one of four
    # pages or more that does not end with a page. The producer's name can be as long as that takes.
    name_end, padding = (
        data.index(b"\0", len(BYTECODE) + 1),
        4 * mmap.PAGESIZE + 64 * (len(data) % mmap.PAGESIZE == 0),
    )
    with tempfile.NamedTemporaryFile() as file:
        file.writelines([data[:name_end], b" " * padding, memoryview(data)[name_end:]])
        file.flush()
        return ir.Module.parseFile(file.name, context)


def _parse_bytecode(data: bytes, name: str) -> Any:
    try:
        module = _parse(data)
    except ir.MLIRError as error:
        first = error.error_diagnostics[0]
        if str(first.location).endswith(":0:0)"):  # the reader's own fault; the verifier's lies with an op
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
            _parse(without_locations(text), needs_index=b"index." in text)
        except ir.MLIRError as error:
            at = position(error.error_diagnostics[0].location)
    message = hints.explain(message, text, at[0] if at else None)
    where = f"{name}:{at[0]}:{at[1]}" if at else name
    return Error(f"{message} (from {origin})" if origin else message, where)
