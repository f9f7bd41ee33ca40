"""Tests as IR in, IR out. `make expected` renews the expected text."""

import difflib
import os

import pytest

from egraph_ir.check.verify import verify
from egraph_ir.ir.writer import materialize


def assert_becomes(before, after, expected, notes=(), **options):
    """`after` computes what `before` does, and reads as the file `expected`. The options are `verify`'s."""
    verification = verify(before, after, **options)
    assert not verification.counterexample, verification
    notes = [*notes, *(f"@{name} cannot be run" for name in verification.skipped)]
    # Maps are printed in place, so that a new one renumbers no others.
    text = "".join(f"// {note}\n" for note in notes) + materialize(after).get_asm(use_local_scope=True) + "\n"
    if os.environ.get("RENEW_EXPECTED"):
        expected.write_text(text)
    old = expected.read_text() if expected.exists() else ""
    if text != old:
        diff = difflib.unified_diff(
            old.splitlines(), text.splitlines(), str(expected), "now", lineterm="", n=8
        )
        pytest.fail("\n".join([*diff, "If this is right, run `make expected`."]), pytrace=False)
