"""Which files a call names, and where each one's result goes."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from egraph_ir.batch.job import UsageError
from egraph_ir.ir.limits import check_size
from egraph_ir.options import ONNX, has_suffix

STANDARD = Path("-")  # standard input or output


@dataclass(frozen=True)
class Kind:
    """The endings to look for in a folder, and the name of the output that an input's name gives."""

    suffixes: tuple[str, ...]
    output_name: Callable[[str], str] = str


MLIR = Kind(
    (".mlir", ".mlirbc"), lambda name: name[: -len(ONNX)] + ".mlir" if has_suffix(name, ONNX) else name
)


@dataclass(frozen=True)
class Input:
    path: Path
    relative: Path  # below the folder that was named, or else the file's own name
    in_folder: bool = False

    @property
    def name(self) -> str:
        return "<stdin>" if self.path == STANDARD else str(self.path)


def find_inputs(paths: Iterable[Path], kind: Kind = MLIR, leave_out: Path | None = None) -> list[Input]:
    """The files named, and those below the folders named, except below the subfolder `leave_out`."""
    inputs = []
    for path in paths:
        if path != STANDARD and os.path.isdir(path):
            found = sorted(_below(path, kind.suffixes, os.path.realpath(leave_out) if leave_out else None))
            inputs += [Input(file, file.relative_to(path), in_folder=True) for file in found]
        else:
            inputs.append(Input(path, Path(path.name)))
    return inputs


def _below(folder: Path, suffixes: tuple[str, ...], leave_out: str | None) -> Iterator[Path]:
    """Links to folders are followed, except back to one that they lie in."""
    unreadable: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unreadable.append, followlinks=True):
        around = [Path(os.path.realpath(one)) for one in (Path(parent), *Path(parent).parents)]
        barred = {leave_out, *(str(up) for real in around for up in (real, *real.parents))}
        folders[:] = [name for name in folders if os.path.realpath(Path(parent, name)) not in barred]
        yield from (Path(parent, name) for name in files if has_suffix(name, *suffixes))
    # As inputs they fail with a message, where passing over them would hide their files.
    yield from (Path(error.filename) for error in unreadable)


def regular_file(path: Path, copy: Path) -> Path:
    """A path at which a worker finds the input. What can be read only once is copied."""
    if path != STANDARD and (real := Path(os.path.realpath(path))).is_file():
        check_size(real.stat().st_size, str(path))
        real.open("rb").close()
        return path.absolute() if has_suffix(path, ONNX) else real  # its weights lie beside that name
    with (
        contextlib.nullcontext(sys.stdin.buffer) if path == STANDARD else path.open("rb") as stream,
        copy.open("wb") as target,
    ):
        while block := stream.read(1 << 20):
            check_size(target.tell() + len(block), str(path))
            target.write(block)
    return copy


def pair_with_outputs(
    inputs: Sequence[Input], kind: Kind, file: Path | None, folder: Path | None, *, in_place: bool = False
) -> list[tuple[Input, Path]]:
    """With no `file` or `folder`, and not in place, the result goes to standard output."""
    from_stdin = sum(one.path == STANDARD for one in inputs)
    if from_stdin > 1:
        raise UsageError("standard input is named twice")
    if in_place:
        if models := [one.name for one in inputs if has_suffix(one.path, ONNX)]:
            raise UsageError(
                f"{models[0]} cannot be replaced by its result, which is MLIR: use -o or --out-dir"
            )
        distinct = {os.path.realpath(one.path): one for one in inputs}
        return [(one, one.path) for one in distinct.values()]
    if folder:
        if from_stdin:
            raise UsageError("standard input has no name to give its output: use -o, not --out-dir")
        return [(one, folder / one.relative.parent / kind.output_name(one.relative.name)) for one in inputs]
    if len(inputs) > 1:
        raise UsageError(f"{len(inputs)} inputs cannot share one output: use --out-dir")
    return [(one, file or STANDARD) for one in inputs]


def refuse_clashes(outputs: Iterable[tuple[str, Path]], kept: Iterable[Path]) -> None:
    """No two of the (writer, path) pairs may be one file, and none may be among `kept`."""
    protected = {os.path.realpath(path) for path in kept if path != STANDARD}
    writers: dict[str, str] = {}
    for writer, path in outputs:
        real = "standard output" if path == STANDARD else os.path.realpath(path)
        if real in protected and os.path.isfile(real):
            raise UsageError(f"{path} is an input, and only --in-place overwrites one with its own result")
        if real in writers and real != os.devnull:
            shown = real if path == STANDARD else path
            raise UsageError(f"{writers[real]} and {writer} would both be written to {shown}")
        writers[real] = writer
