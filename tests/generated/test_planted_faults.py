"""The checks can fail: generated programs expose each fault that is planted in the bufferizer."""

import random
import re

import pytest
from generated.programs import program
from generated.properties import Broken, check

from egraph_ir.bufferize import arguments
from egraph_ir.bufferize.analysis.conflicts import Interference
from egraph_ir.bufferize.analysis.places import Place
from egraph_ir.bufferize.emission.builder import MemrefBuilder
from egraph_ir.bufferize.emission.ownership import Ownership
from egraph_ir.bufferize.planning import storage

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
    "weight overwritten": (arguments, "_may_write", lambda *_: True, "read-only"),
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
