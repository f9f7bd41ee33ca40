"""A real Dask scheduler and two workers, on the loopback address."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest
from batch.scripted import make_inputs, outputs, run

from egraph_ir.cli import main

distributed = pytest.importorskip("distributed")

PROGRAM = "func.func @f(%x: i32) -> i32 {{ %c = arith.constant {} : i32 %y = arith.muli %x, %c : i32 return %y : i32 }}"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """The cluster runs in a folder of its own, so it cannot find an input by its relative path."""
    home = tmp_path_factory.mktemp("cluster")
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", "at"]  # fmt: skip
    worker = ["worker", "--nthreads", "1", "--no-nanny"]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *words, *shared], cwd=home, env=env, stderr=subprocess.DEVNULL)
        for words in (["scheduler", "--port", "0"], worker, worker)
    ]  # fmt: skip
    try:
        while not (home / "at").exists() or not (home / "at").read_text().rstrip().endswith("}"):
            assert processes[0].poll() is None
            time.sleep(0.1)
        found = json.loads((home / "at").read_text())["address"]
        with distributed.Client(found) as client:
            client.wait_for_workers(2, timeout=120)
        yield found
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_bytes_and_messages(address, tmp_path, monkeypatch, capsys):
    make_inputs(tmp_path, *map(PROGRAM.format, range(5)), "broken")
    (tmp_path / "cost.py").write_text("def flat(*_):\n    return 1\n")
    monkeypatch.chdir(tmp_path)
    call = ["opt", "in", "--out-dir", "out", "--mlir-print-debuginfo", "--cost", "cost.py:flat"]
    seen = []
    for workers in (["-j", "1"], ["--scheduler", address]):
        assert main([*call, *workers]) == 1
        seen.append((outputs(tmp_path), capsys.readouterr().err.splitlines()[:-1]))
        (tmp_path / "out").rename(tmp_path / workers[0])
    assert seen[0] == seen[1]
    assert len(seen[0][0]) == 5


def test_a_crash_on_the_cluster_costs_only_its_own_file(address, tmp_path):
    make_inputs(tmp_path, "a", "crash", "c", "hang", "e")
    _, stats = run(tmp_path, scheduler=address)
    assert [line["status"] for line in stats] == ["ok", "error", "ok", "error", "ok"]
    assert outputs(tmp_path) == {"0.mlir": "a!", "2.mlir": "c!", "4.mlir": "e!"}


def test_a_malformed_address_is_a_wrong_call(capsys):
    assert main(["opt", "a.mlir", "--scheduler", "127.0.0.1:port"]) == 2
    assert "cannot reach the Dask scheduler" in capsys.readouterr().err


def test_an_unreachable_scheduler_is_a_wrong_call(tmp_path, capsys):
    make_inputs(tmp_path, "a")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert main(["opt", str(tmp_path / "in"), "--scheduler", f"127.0.0.1:{deaf.getsockname()[1]}"]) == 2
    assert "cannot reach the Dask scheduler" in capsys.readouterr().err
