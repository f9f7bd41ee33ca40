"""Outputs appear whole or not at all."""

import contextlib
import difflib
import io
import os
import shutil
import sys
from pathlib import Path
from typing import BinaryIO

from egraph_ir.batch.inputs import STANDARD
from egraph_ir.errors import Error


def write_output(path: Path, content: bytes | BinaryIO, *, durable: bool = False) -> None:
    """Replace the file at `path`. `durable` waits for the disk, for when the old file is the only copy."""
    stream = io.BytesIO(content) if isinstance(content, bytes) else content
    try:
        if path == STANDARD:
            shutil.copyfileobj(stream, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        elif path.exists() and not path.is_file():  # a device or a pipe
            with path.open("wb") as target:
                shutil.copyfileobj(stream, target)
        else:
            _replace(Path(os.path.realpath(path)), stream, durable)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Error(f"cannot write {'<stdout>' if path == STANDARD else path}: {error.strerror}") from None


def _replace(path: Path, stream: BinaryIO, durable: bool) -> None:
    if not path.parent.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_name(f".egraph-ir-{os.urandom(8).hex()}.tmp")
    try:
        with staged.open("xb") as target:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(path, staged)
            shutil.copyfileobj(stream, target)
            if durable:
                target.flush()
                os.fsync(target.fileno())
        staged.replace(path)
    except BaseException:
        staged.unlink(missing_ok=True)
        raise


def same_bytes(old: Path, new: Path) -> bool:
    if not old.is_file() or old.stat().st_size != new.stat().st_size:
        return False
    with old.open("rb") as left, new.open("rb") as right:
        return all(block == right.read(len(block)) for block in iter(lambda: left.read(1 << 20), b""))


def unified_diff(old: Path, new: Path, name: str) -> bytes:
    """How `new` differs from `old`, which may be missing, in the form that `patch` reads."""
    before, after, label = old.read_bytes() if old.is_file() else b"", new.read_bytes(), os.fsencode(name)
    if b"\0" in before or b"\0" in after:
        return b"Binary file %s would change\n" % label
    sides = (io.BytesIO(side).readlines() for side in (before, after))
    lines = difflib.diff_bytes(difflib.unified_diff, next(sides), next(sides), label, label)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )
