import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from egraph_ir.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch, capfdbinary):
    """Call the command line in a new folder, after writing `files` there."""
    monkeypatch.chdir(tmp_path)

    def call(*words, files=None):
        for name, content in (files or {}).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        try:
            status = main(words)
        except SystemExit as stop:
            status = stop.code
        out, err = capfdbinary.readouterr()
        return SimpleNamespace(status=status, data=out, out=os.fsdecode(out), err=os.fsdecode(err))

    return call
