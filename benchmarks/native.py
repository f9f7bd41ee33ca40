"""A bufferized `@main`, compiled by LLVM at -O3 and timed from C."""

import ctypes
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from stock import BIN, main_of, tool

from egraph_ir.ir.elements import dtype_of
from egraph_ir.ir.nodes import Module
from egraph_ir.ir.writer import write

_LOWER = [
    "--convert-linalg-to-loops",
    "--scf-forall-to-for",
    "--convert-vector-to-scf",
    "--expand-strided-metadata",
    "--affine-expand-index-ops",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--llvm-request-c-wrappers",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
_HEADER = 3  # the words of a memref's descriptor before its sizes and strides: base, data, offset

# The caller frees each distinct result, unless it is an argument or a global, whose base is 0xdeadbeef.
_DRIVER = """
#include <stdlib.h>
void _mlir_ciface_kernel(void *results{parameters});
void call(void **results, void ***arguments) {{ _mlir_ciface_kernel(results{arguments}); }}
void release(void **results, void ***arguments) {{
  static const int starts[] = {{{starts}}};
  for (int r = 0; r < sizeof starts / sizeof *starts; r++) {{
    void *base = results[starts[r]];
    int owned = base != (void *)0xdeadbeef;
    for (int a = 0; a < {count}; a++) owned &= base != arguments[a][0];
    for (int earlier = 0; earlier < r; earlier++) owned &= base != results[starts[earlier]];
    if (owned) free(base);
  }}
}}
void repeat(void **results, void ***arguments, int calls) {{
  while (calls--) call(results, arguments), release(results, arguments);
}}
"""


class Kernel:
    """Its arguments and results are all memrefs with identity layouts."""

    def __init__(self, module: Module, inputs: list[np.ndarray]) -> None:
        self._types = main_of(module).attrs["function_type"].results
        *self._starts, words = np.cumsum([0, *(_HEADER + 2 * len(of.shape) for of in self._types)]).tolist()
        self._inputs, self._arrays = inputs, [array.copy() for array in inputs]
        self._descriptors = list(map(_descriptor, self._arrays))
        self._results = (ctypes.c_int64 * words)()
        self._arguments = (ctypes.c_void_p * len(inputs))(*map(ctypes.addressof, self._descriptors))
        driver = _DRIVER.format(
            parameters=", void *" * len(inputs),
            arguments="".join(f", arguments[{n}]" for n in range(len(inputs))),
            starts=", ".join(map(str, self._starts)),
            count=len(inputs),
        )
        self._library = _compiled(write(module).replace("@main(", "@kernel("), driver)

    def results(self) -> list[np.ndarray]:
        self._reset()
        self._library.call(self._results, self._arguments)
        arrays = []
        for start, of in zip(self._starts, self._types):
            _, data, offset, *shape = self._results[start : start + _HEADER + len(of.shape)]
            dtype = np.dtype(dtype_of(of.element))
            content = ctypes.string_at(data + offset * dtype.itemsize, int(np.prod(shape)) * dtype.itemsize)
            arrays.append(np.frombuffer(content, dtype).reshape(shape))
        self._library.release(self._results, self._arguments)
        return arrays

    def seconds(self, calls: int) -> float:
        """The processor time of one call, with freeing its results."""
        self._reset()
        started = time.thread_time()
        self._library.repeat(self._results, self._arguments, calls)
        return (time.thread_time() - started) / calls

    def _reset(self) -> None:
        """A kernel may write its arguments."""
        for array, given in zip(self._arrays, self._inputs):
            array[...] = given


def _descriptor(array: np.ndarray) -> ctypes.Array:
    strides = [stride // array.itemsize for stride in array.strides]
    words = [array.ctypes.data, array.ctypes.data, 0, *array.shape, *strides]
    return (ctypes.c_int64 * len(words))(*words)


def _compiled(text: str, driver: str) -> ctypes.CDLL:
    llvm = tool("mlir-translate", "--mlir-to-llvmir", text=tool("mlir-opt", *_LOWER, text=text))
    # Without a triple, `opt` knows of no vector registers.
    triple = subprocess.check_output(["cc", "-dumpmachine"], text=True).strip()
    target = ["-O3", f"-mtriple={triple}", "-mcpu=native"]
    runtime = next((BIN.parent / "lib").glob("libmlir_c_runner_utils.so*"))  # for strided copies
    with tempfile.TemporaryDirectory() as folder:
        code, library = Path(folder, "kernel.o"), Path(folder, "kernel.so")
        optimized = tool("opt", *target, "-S", text=llvm)
        tool("llc", *target, "-filetype=obj", "-relocation-model=pic", f"-o={code}", text=optimized)
        link = [code, runtime, f"-Wl,-rpath,{runtime.parent}", "-lm", "-xc", "-"]
        subprocess.run(
            ["cc", "-O2", "-shared", "-fPIC", "-o", library, *link], input=driver, text=True, check=True
        )
        return ctypes.CDLL(str(library))
