"""The checks can fail: generated programs expose each fault that is planted in the product."""

import random
import re

import pytest
from generated.native import check_native
from generated.programs import program
from generated.properties import Broken, check, check_kernels
from generated.soak import case

from egraph_ir.bufferize import arguments
from egraph_ir.bufferize.analysis.conflicts import Interference
from egraph_ir.bufferize.analysis.places import Place
from egraph_ir.bufferize.emission.builder import MemrefBuilder
from egraph_ir.bufferize.emission.ownership import Ownership
from egraph_ir.bufferize.planning import storage
from egraph_ir.ir.aliases import AliasSet
from egraph_ir.ir.types import I32
from egraph_ir.kernels import arithmetic
from egraph_ir.kernels.code import shaped, width_of

WRONG_VALUE = r"result \d+(\[.*\])? is "
free = Ownership.free

FAULTS = {
    "missed conflict": (Interference, "conflict", lambda *_: None, WRONG_VALUE),
    "overlap taken for disjoint": (Place, "misses", lambda *_: True, WRONG_VALUE),
    "dropped copy": (MemrefBuilder, "copy", lambda *_: None, "is poison"),
    "early free": (
        storage,
        "last_user",
        lambda scope, time, last=storage.last_user: last(scope, time - 2),
        "after it was freed",
    ),
    "leak": (Ownership, "free", lambda *_: None, "never freed"),
    "double free": (Ownership, "free", lambda *given: [free(*given), free(*given)], "freed twice"),
    "weight overwritten": (arguments, "_read_only", lambda *_: frozenset(), "read-only"),
}


def failures(seeds):
    for seed in seeds:
        source = program(random.Random(seed))
        if "tensor" in source:
            try:
                check(source, saturate=False, seed=seed, trials=2)
            except Broken as broken:
                yield str(broken)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(fault, monkeypatch):
    owner, name, replacement, symptom = FAULTS[fault]
    monkeypatch.setattr(owner, name, replacement)
    assert any(re.search(symptom, failure) for failure in failures(range(400)))


def test_memrefs_that_are_taken_for_distinct_are_caught(monkeypatch):
    monkeypatch.setattr(AliasSet, "may_alias", lambda one, other: one is other)
    with pytest.raises(Broken, match="wrongly"):
        for seed in range(200):
            check(program(random.Random(seed), ["aliases"]), seed=seed, trials=2)


@pytest.mark.parametrize(("mode", "checked"), [("jit", check_native), ("target", check_kernels)])
def test_a_kernel_that_rounds_towards_zero_is_caught(mode, checked, monkeypatch):
    def truncated(code, wide, of):
        bits = code.pure("arith.bitcast", [wide], shaped(I32, width_of(wide)))
        kept = code.pure("arith.andi", [bits, code.spread(code.bits(-1 << 16, I32), width_of(wide))])
        return narrowed(code, code.pure("arith.bitcast", [kept], wide.type), of)

    narrowed = arithmetic._narrowed
    monkeypatch.setattr(arithmetic, "_narrowed", truncated)
    with pytest.raises(Broken, match=WRONG_VALUE):
        for source, options in (case(seed, mode) for seed in range(200)):
            if "xbf16" in source:
                checked(source, **options)
