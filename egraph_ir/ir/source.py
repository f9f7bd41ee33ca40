"""A program as it is given, as the bytes that MLIR parses."""

import functools
import io
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import webencodings

from egraph_ir.errors import Error
from egraph_ir.ir import limits
from egraph_ir.ir.frontends import from_onnx
from egraph_ir.ir.parse import BYTECODE
from egraph_ir.options import ONNX, has_suffix

Source = str | bytes | Path
_BLOCK = 1 << 16  # text is decoded in blocks that stay in the cache, so its weights are in memory only once


def load(source: Source, name: str) -> bytes:
    """Bytecode as it is, text as UTF-8 with any stray bytes kept, and an ONNX file as bytecode."""
    try:
        if isinstance(source, str):
            return _encoded([source.removeprefix("\ufeff")])
        limits.check_size(len(source) if isinstance(source, bytes) else source.stat().st_size, name)
        if isinstance(source, Path) and has_suffix(source, ONNX):
            return from_onnx(source, name)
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


def _encoded(text: Iterable[str]) -> bytes:
    buffer = io.BytesIO()
    buffer.writelines(block.encode("utf-8", "surrogateescape") for block in text)
    return buffer.getvalue()
