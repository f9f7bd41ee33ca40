"""A fault costs one file, and leaves nothing half written."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from batch.scripted import make_inputs, outputs, run

from egraph_ir.batch.outputs import write_output
from egraph_ir.errors import Error


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("bad", ":1:2: error: it is bad"),
        ("kill", ": error: its worker was killed"),
        ("crash", ": error: its worker died of signal 11"),
        ("hang", ": error: ran out of time"),
        ("memory", ": error: ran out of memory"),
        ("bug", ": error: internal error in egraph-ir (KeyError"),
    ],
)
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_fault_costs_only_its_own_file(tmp_path, capsys, fault, words, jobs):
    make_inputs(tmp_path, "a", fault, "c")
    status, stats = run(tmp_path, jobs=jobs)
    message, summary = capsys.readouterr().err.splitlines()
    assert status == 1
    assert outputs(tmp_path) == {"0.mlir": "a!", "2.mlir": "c!"}
    assert [line["status"] for line in stats] == ["ok", "error", "ok"]
    assert message.startswith(f"{tmp_path}/in/1.mlir{words}")
    assert summary.endswith("2 written, 1 failed")


def test_a_worker_stays_warm_through_bad_input(tmp_path):
    make_inputs(tmp_path, "a", "bad", "c")
    _, stats = run(tmp_path)
    assert stats[0]["pid"] == stats[2]["pid"] != os.getpid()


def test_a_worker_that_has_grown_is_replaced_however_large_its_parent(tmp_path):
    make_inputs(tmp_path, "a", "grow", "c")
    _ballast = b"x" * (400 << 20)
    status, stats = run(tmp_path)
    assert status == 0
    assert stats[0]["pid"] == stats[1]["pid"] != stats[2]["pid"]


def test_what_a_worker_prints_goes_to_standard_error(tmp_path, capfd):
    make_inputs(tmp_path, "print", "b")
    run(tmp_path)
    out, err = capfd.readouterr()
    assert (out, err.count("chatter")) == ("", 1)


def test_an_input_that_is_edited_meanwhile_is_not_overwritten(tmp_path):
    make_inputs(tmp_path, "edit")
    assert run(tmp_path, in_place=True)[0] == 1
    assert (tmp_path / "in/0.mlir").read_text() == "edited by the user"


def test_an_output_that_cannot_be_written_costs_only_its_own_file(tmp_path, capsys):
    make_inputs(tmp_path, "a", "b")
    (tmp_path / "out/0.mlir").mkdir(parents=True)
    assert [line["status"] for line in run(tmp_path)[1]] == ["error", "ok"]
    assert "0.mlir: error: cannot write" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("fault", "raised"), [(OSError(errno.ENOSPC, "No space left"), Error), (KeyboardInterrupt(), KeyboardInterrupt)]
)  # fmt: skip
def test_a_write_that_is_cut_short_leaves_the_old_file_alone(tmp_path, monkeypatch, fault, raised):
    def copy_half(source, target):
        target.write(source.read(1))
        raise fault

    (tmp_path / "out").write_text("old")
    monkeypatch.setattr(shutil, "copyfileobj", copy_half)
    with pytest.raises(raised):
        write_output(tmp_path / "out", b"new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    (tmp_path / "real").touch(0o640)
    (tmp_path / "link").symlink_to("real")
    write_output(tmp_path / "link", b"new")
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640


def as_client(script, folder, **variables):
    """The arguments for `subprocess` that run a script in a process of its own."""
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), **variables}
    return {"args": [sys.executable, "-c", script], "cwd": folder, "env": env}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_stopping_the_client_stops_its_workers_and_leaves_only_whole_files(tmp_path, how):
    make_inputs(tmp_path, "a", "sleep")
    script = "import pathlib, batch.scripted as scripted; scripted.run(pathlib.Path())"
    client = subprocess.Popen(**as_client(script, tmp_path, TMPDIR=str(tmp_path)), stderr=subprocess.DEVNULL)
    while not (tmp_path / "out/0.mlir").exists() and client.poll() is None:
        time.sleep(0.02)
    [worker] = psutil.Process(client.pid).children()
    client.send_signal(how)
    client.wait()
    assert has_ended(worker)
    assert outputs(tmp_path) == {"0.mlir": "a!"}


def has_ended(process):
    for _ in range(500):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    process.kill()
    return False


def test_a_worker_is_stopped_at_its_bound_on_memory(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("EGRAPH_IR_WORKER_MIB", "200")
    make_inputs(tmp_path, "a", "swell", "c")
    assert run(tmp_path)[0] == 1
    assert "1.mlir: error: ran out of memory: its worker was stopped at 200 MiB" in capsys.readouterr().err
    assert outputs(tmp_path) == {"0.mlir": "a!", "2.mlir": "c!"}


@pytest.mark.parametrize("threads", [0, 1])
def test_a_client_forks_only_while_it_has_one_thread_and_loses_nothing_by_it(tmp_path, threads):
    make_inputs(tmp_path, "a", "crash", "kill", "hang", "print", "f")
    script = f"""import os, pathlib, threading, batch.scripted as scripted
for _ in range({threads}):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
forks = []
os.register_at_fork(after_in_parent=lambda: forks.append(1))
print("unwritten", end=" ")
scripted.run(pathlib.Path(), jobs=2)
print(bool(forks))"""
    client = as_client(script, tmp_path, PYTHONUNBUFFERED="")
    done = subprocess.run(**client, capture_output=True, text=True, check=True)
    assert done.stdout == f"unwritten {sys.platform == 'linux' and not threads}\n"
    assert outputs(tmp_path) == {"0.mlir": "a!", "4.mlir": "print!", "5.mlir": "f!"}
    crash, kill, hang, printed, _ = done.stderr.splitlines()
    assert "died of signal 11" in crash and "was killed" in kill and "ran out of time" in hang
    assert printed == "chatter"


def test_a_client_that_ignores_its_children_still_gets_their_work(tmp_path):
    make_inputs(tmp_path, "a")
    script = """import pathlib, signal, batch.scripted as scripted
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
assert scripted.run(pathlib.Path())[0] == 0"""
    subprocess.run(**as_client(script, tmp_path), check=True)
    assert outputs(tmp_path) == {"0.mlir": "a!"}
