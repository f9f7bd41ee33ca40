import pytest

from egraph_ir.bufferize import modules


@pytest.fixture
def no_stack(monkeypatch):
    """Small buffers go on the heap too, where the interpreter counts them and sees each free."""
    monkeypatch.setattr(modules, "STACK_BYTES", 0)
