"""The API under threads, interrupts and pickling."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import egraph_ir

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")

LONG = "func.func @main(%x: i32, %y: i32) -> i32 { %a = arith.addi %x, %y : i32 %b = arith.subi %a, %y : i32 return %b : i32 }"
SHORT = "func.func @main(%x: i32, %y: i32) -> i32 { return %x : i32 }"
OTHER = "func.func @main(%x: i32, %y: i32) -> i32 { return %y : i32 }"


def on_a_new_thread(function):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function).result()


def test_threads_may_call_at_once():
    expected = egraph_ir.optimize(LONG).text
    with ThreadPoolExecutor(3) as threads:
        texts = set(threads.map(lambda _: egraph_ir.optimize(LONG).text, range(12)))
    assert texts == {expected} == {egraph_ir.optimize(LONG).text}
    assert "arith" not in expected


def test_what_one_thread_made_serves_another():
    verdict, graph = on_a_new_thread(
        lambda: (egraph_ir.equivalent(LONG, SHORT), egraph_ir.saturate(LONG, iteration_limit=0))
    )
    assert verdict.steps
    graph.step(iterations=20)
    assert "arith" not in on_a_new_thread(lambda: graph.extract().text)


def test_an_error_passes_from_one_thread_to_another():
    def broken(op):
        raise ValueError("no price")

    with pytest.raises(egraph_ir.Error, match="no price"):
        on_a_new_thread(lambda: egraph_ir.optimize(LONG, cost=broken))


INTERRUPTED = f"""
import gc, random, signal, sys, egraph_ir

def interrupt(_, frame):
    while frame and "egraph_ir" not in frame.f_code.co_filename:
        frame = frame.f_back
    if frame:
        raise KeyboardInterrupt

def work():
    return egraph_ir.optimize({LONG!r}).text, egraph_ir.equivalent({LONG!r}, {SHORT!r}).status

expected, draw, stopped = work(), random.Random(0), 0
signal.signal(signal.SIGALRM, interrupt)
for _ in range(int(sys.argv[1])):
    signal.setitimer(signal.ITIMER_REAL, draw.uniform(0.002, 0.05), draw.uniform(0.0001, 0.003))
    try:
        while True:
            assert work() == expected
    except KeyboardInterrupt:
        stopped += 1
    signal.setitimer(signal.ITIMER_REAL, 0)
    assert work() == expected
print(stopped, gc.isenabled())
"""


def test_calls_go_on_after_bursts_of_interrupts():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED, "8"], capture_output=True, text=True)
    assert done.stdout == "8 True\n", done.stderr


@pytest.mark.parametrize("bufferize", [False, True])
def test_a_result_pickles(bufferize):
    source = """func.func @main() -> tensor<2xi8> {
      %c = arith.constant dense_resource<w> : tensor<2xi8>
      %r = "my.op"(%c) : (tensor<2xi8>) -> tensor<2xi8>
      return %r : tensor<2xi8>
    }
    {-# dialect_resources: { builtin: { w: "0x010000000507" } } #-}"""
    result = egraph_ir.optimize(source, bufferize=bufferize)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.text, copy.cost_after, copy.unknown_ops) == (result.text, result.cost_after, {"my.op": 1})
    assert "0x010000000507" in copy.text


@pytest.mark.parametrize(("other", "status"), [(SHORT, "proved"), (OTHER, "refuted")])
def test_a_verdict_pickles(other, status):
    verdict = egraph_ir.equivalent(LONG, other)
    copy = pickle.loads(pickle.dumps(verdict))
    assert (copy.status, str(copy), copy.steps) == (status, str(verdict), verdict.steps)
