"""From LLVM IR to machine code in this process, by llvmlite."""

from __future__ import annotations

import contextlib
import ctypes
import ctypes.util
import functools
from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any

from llvmlite import binding as llvm

from egraph_ir.errors import Error

ENTRY = "egraph_ir.entry"
_EXPORTS = (ENTRY, *(f"egraph_ir.{name}" for name in ("run", "take", "keep", "drain", "allocated")))
_RENAMED = {"malloc": "egraph_ir.allocate", "free": "egraph_ir.release"}
_FLUSHING = ("avx512bf16", "avxneconvert")  # their rounding to bf16 takes a subnormal number for zero

_CHECK = """
declare void @egraph_ir.fail(i32) cold noreturn nounwind
define void @egraph_ir.check(i1 %holds, i32 %fault) alwaysinline {
  br i1 %holds, label %go, label %stop
stop:
  call void @egraph_ir.fail(i32 %fault)
  unreachable
go:
  ret void
}
"""


def is_math_function(name: str) -> bool:
    return name.isidentifier() and hasattr(_math_library(), name) and not hasattr(_c_library(), name)


@functools.cache
def _math_library() -> ctypes.CDLL:
    return ctypes.CDLL(ctypes.util.find_library("m"), ctypes.RTLD_GLOBAL)


@functools.cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(ctypes.util.find_library("c"))


def _target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = llvm.get_host_cpu_features()
    features.update({name: False for name in _FLUSHING if name in features})
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        llvm.get_host_cpu_name(), features.flatten(), opt=3, reloc="pic", codemodel="small"
    )


@functools.cache
def _runtime() -> bytes:
    with contextlib.suppress(OSError):  # LLVM calls it for what the processor lacks; macOS has that built in
        ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)
    machine = _target_machine()
    text = resources.files(__package__).joinpath("runtime.ll").read_text()
    return bytes(machine.emit_object(_parsed(text, machine, llvm.create_context())))


def _parsed(text: str, machine: Any, context: Any) -> Any:
    module = llvm.parse_assembly(text, context)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    return module


class Library:
    """Machine code, which lives as long as this object. `entry` takes a frame of 64-bit words."""

    def __init__(
        self,
        text: str,
        function: str,
        inputs: Sequence[int | None],
        results: Sequence[int | None],
        addresses: Mapping[str, int],
        is_scheduled: bool,
    ) -> None:
        """`inputs` and `results` have each memref's rank, and None for any other value."""
        machine, context = _target_machine(), llvm.create_context()
        module = _parsed(text, machine, context)
        glue = _CHECK + _entry(module.get_function(function), inputs, results)
        module.link_in(_parsed(glue, machine, context))
        for defined in module.functions:
            if defined.name in _RENAMED:
                defined.name = _RENAMED[defined.name]
            elif not defined.is_declaration and defined.name != ENTRY:
                defined.linkage = "internal"
        _optimize(module, machine, is_scheduled)
        builder = llvm.JITLibraryBuilder().add_object_img(machine.emit_object(module))
        builder.add_object_img(_runtime()).add_current_process()
        module.close()
        for name, at in addresses.items():
            builder.import_symbol(name, at)
        for name in _EXPORTS:
            builder.export_symbol(name)
        self._jit = llvm.create_lljit_compiler(suppress_errors=True)
        try:
            self._code = builder.link(self._jit, "program")
        except RuntimeError as error:
            raise Error(f"cannot be linked: {str(error).strip()}") from None
        pointer = ctypes.c_void_p
        self.entry = self._code[ENTRY]
        self.run = ctypes.CFUNCTYPE(ctypes.c_int32, pointer, pointer)(self._code["egraph_ir.run"])
        self.take = ctypes.PYFUNCTYPE(pointer, pointer)(self._code["egraph_ir.take"])
        self.keep = ctypes.PYFUNCTYPE(None, pointer)(self._code["egraph_ir.keep"])
        self.allocated = ctypes.PYFUNCTYPE(ctypes.c_int64)(self._code["egraph_ir.allocated"])
        self._drain = ctypes.PYFUNCTYPE(None)(self._code["egraph_ir.drain"])

    def __del__(self) -> None:
        if hasattr(self, "_drain"):
            self._drain()
            self._code.close()


def _optimize(module: Any, machine: Any, is_scheduled: bool) -> None:
    """Kernels come unrolled and in vectors, so doing either again would only double the time to compile.

    A program with no other loop runs as fast after a few passes, which take a seventh of the time.
    """
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_unrolling = tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, tuning)
    passes = llvm.create_new_module_pass_manager() if is_scheduled else builder.getModulePassManager()
    if is_scheduled:
        passes.add_always_inliner_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_loop_rotate_pass()
    passes.run(module, builder)


def _entry(function: Any, inputs: Sequence[int | None], results: Sequence[int | None]) -> str:
    """A function that reads the arguments from a frame, and writes the results after them."""
    returned, *parameters = map(str, function.global_value_type.elements)
    lines: list[str] = []
    words = 0

    def next_word(*, indirect: bool) -> str:
        nonlocal words
        word, words = f"%word{words}", words + 1
        lines.append(f"{word} = getelementptr i64, ptr %frame, i64 {words - 1}")
        lines.extend([f"{word}.to = load ptr, ptr {word}"] * indirect)
        return f"{word}.to" if indirect else word

    spread = [rank is None for rank in inputs for _ in range(1 if rank is None else 3 + 2 * rank)]
    for number, (of, indirect) in enumerate(zip(parameters, spread, strict=True)):
        lines.append(f"%in{number} = load {of}, ptr {next_word(indirect=indirect)}, align 1")
    passed = ", ".join(f"{of} %in{number}" for number, of in enumerate(parameters))
    lines.append(f"{'%out = ' * bool(results)}call {returned} @{function.name}({passed})")
    whole = next(iter(function.global_value_type.elements))
    for number, (of, rank) in enumerate(zip(whole.elements if len(results) > 1 else [whole], results)):
        value = f"%out{number}" if len(results) > 1 else "%out"
        lines += [f"{value} = extractvalue {returned} %out, {number}"] * (len(results) > 1)
        lines.append(f"store {of} {value}, ptr {next_word(indirect=rank is None)}, align 1")
        words += 0 if rank is None else 2 + 2 * rank
    body = "\n".join(lines)
    declaration = f"declare {returned} @{function.name}({', '.join(parameters)})"
    return f"{declaration}\ndefine void @{ENTRY}(ptr %frame) {{\n{body}\nret void\n}}"
