"""What the docs of a release imported from inside the package."""

import pkgutil

import pytest

NAMES = [
    "egraph_ir.bufferize:bufferize",
    "egraph_ir.check.rules:check_rules",
    "egraph_ir.extract.serialize:read_graph",
    "egraph_ir.ir.reader:read",
]


@pytest.mark.parametrize("name", NAMES)
def test_it_still_imports(name):
    assert callable(pkgutil.resolve_name(name))
