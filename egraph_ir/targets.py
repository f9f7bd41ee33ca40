"""The processors that kernels are written for."""

from __future__ import annotations

import functools
from typing import NamedTuple

KERNEL = "egraph_ir.kernel"  # the attribute of a function that was written for a target
_KIB = 1024


class Target(NamedTuple):
    vector_bytes: int
    registers: int  # of that width
    first_cache: int  # bytes of data, for one core
    second_cache: int
    multiplies_pairs: bool  # one instruction adds two neighbouring products of 16-bit integers


TARGETS = {
    "x86-64-v3": Target(32, 16, 32 * _KIB, 512 * _KIB, multiplies_pairs=True),
    "x86-64-v4": Target(64, 32, 32 * _KIB, 1024 * _KIB, multiplies_pairs=True),
    "aarch64": Target(16, 32, 64 * _KIB, 1024 * _KIB, multiplies_pairs=False),
}


@functools.cache
def target_named(name: str) -> Target:
    if name != "host":
        return TARGETS[name]
    from llvmlite import binding

    if not binding.get_process_triple().startswith("x86"):
        return TARGETS["aarch64"]
    return TARGETS["x86-64-v4" if binding.get_host_cpu_features().get("avx512bw") else "x86-64-v3"]
