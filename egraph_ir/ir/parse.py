"""From a user's text or bytecode to a verified MLIR module."""

from pathlib import Path
from typing import Any

import webencodings

from egraph_ir.errors import Error
from egraph_ir.ir.bindings import ir, place

BYTECODE = b"ML\xefR"


def read_file(path: Path, name: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Error(f"cannot be read: {error.strerror}", name) from None


def decode(data: bytes) -> str:
    return str(webencodings.decode(data, "utf-8", "surrogateescape")[0])


def parse(data: str | bytes, name: str) -> Any:
    if isinstance(data, bytes) and not data.startswith(BYTECODE):
        data = decode(data)
    if isinstance(data, str):
        data = data.removeprefix("\ufeff").encode("utf-8", "surrogateescape")
    context = ir.Context()
    context.allow_unregistered_dialects = True
    context.enable_multithreading(False)
    try:
        return ir.Module.parse(data, context)
    except ir.MLIRError as error:
        first = error.error_diagnostics[0]
        raise Error(first.message, place(first.location, name)) from None
