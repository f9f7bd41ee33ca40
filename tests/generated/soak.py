"""Check many generated programs, and save each failure shrunk. `make soak` runs this."""

import argparse
import collections
import contextlib
import functools
import random
import signal
import sys
import time
import traceback
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from generated.kernels import kernel_program
from generated.native import check_native
from generated.networks import network
from generated.programs import FAST_MATH_MIXES, MIXES, program
from generated.properties import Broken, check, check_kernels
from generated.shrink import shrink

from egraph_ir.ir import isolation
from egraph_ir.options import COSTS, RESULTS, TARGETS

LONGEST = 30  # seconds of CPU time for one program
DIED = "the process died"
FLAGS = {"fast_math": 0.12, "inline": 0.15, "fold_weights": 0.15}  # and the share of programs that get each


def _rewriting(seed, pick):
    """Each program gets one cost and one convention. Some go to the bufferizer as they are."""
    options = {
        "cost": pick.choice(COSTS),
        "results": pick.choice((*RESULTS, "alias")),
        "saturate": pick.random() < 0.85,
    } | {flag: True for flag, share in FLAGS.items() if pick.random() < share}
    mixes = FAST_MATH_MIXES if "fast_math" in options else MIXES
    return program(random.Random(seed), mixes), options


def _compiling(seed, pick):
    if pick.random() < 0.15:
        return program(random.Random(seed)), {}
    return kernel_program(random.Random(seed)), {"fast_math": pick.random() < 0.35}


def _vectorizing(seed, pick):
    text, options = _compiling(seed, pick)
    return text, options | {"target": pick.choice(TARGETS), "results": pick.choice(RESULTS)}


def _algebra(seed, pick):
    """Integers show any wrong law exactly."""
    options = {"cost": pick.choice(("speed", "speed", "memory")), "fold_weights": pick.random() < 0.6}
    if pick.random() < 0.7:
        return network(random.Random(seed)), options
    return network(random.Random(seed), "f64"), options | {"fast_math": True}


# For each mode, how a seed gives a program with its options, and the check of that program.
MODES = {
    "opt": (_rewriting, check),
    "algebra": (_algebra, check),
    "jit": (_compiling, check_native),
    "target": (_vectorizing, check_kernels),
}


def case(seed, mode="opt"):
    """The program of a seed, and the arguments of its check."""
    text, options = MODES[mode][0](seed, random.Random(-seed - 1))
    return text, options | {"seed": seed}


def _give_up(*_):
    raise TimeoutError


def attempt(text, options, mode="opt"):
    """What happened to a program, and for a failure its details."""
    signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, LONGEST)
    try:
        return MODES[mode][1](text, **options), None
    except Broken as broken:
        return broken.kind, str(broken)
    except Exception as error:
        origin = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} in {Path(origin.filename).name}:{origin.name}", traceback.format_exc()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def soak_one(seed, arguments):
    isolation.is_needed = False  # the death of this process is counted
    started = time.process_time()
    text, options = case(seed, arguments.mode)
    options["trials"] = arguments.trials
    tried = functools.partial(attempt, options=options, mode=arguments.mode)
    path = arguments.out / f"{seed}.mlir"
    path.write_text(f"{text}// {options}\n")  # it stays if this process dies
    kind, details = tried(text)
    if details is None:
        path.unlink()
    else:
        if arguments.shrink and not kind.startswith(("Error in parse.py", "TimeoutError")):
            text = shrink(text, lambda candidate: tried(candidate)[0] == kind)
            details = tried(text)[1] or details
        comment = "".join(f"// {line}\n" for line in [str(options), *details.splitlines()])
        path.write_text(text + comment)
        print(f"{path}: {kind}", flush=True)
    return kind, details is not None, time.process_time() - started


def outcomes(seeds, arguments):
    """Those of `soak_one`. When a process dies, the seeds that were under way run again, each on its own."""
    waiting, one = collections.deque(seeds), functools.partial(soak_one, arguments=arguments)
    while waiting:
        running, suspects = {}, []
        with ProcessPoolExecutor(arguments.jobs) as pool:
            while running or (waiting and not suspects):
                with contextlib.suppress(BrokenProcessPool):
                    while waiting and not suspects and len(running) <= arguments.jobs:
                        running[pool.submit(one, waiting[0])] = waiting[0]
                        waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    seed = running.pop(future)
                    if isinstance(future.exception(), BrokenProcessPool):
                        suspects.append(seed)
                    else:
                        yield future.result()
        for seed in suspects:
            try:
                with ProcessPoolExecutor(1) as pool:
                    yield pool.submit(one, seed).result()
            except BrokenProcessPool:
                print(f"{arguments.out / f'{seed}.mlir'}: {DIED}", flush=True)
                yield DIED, True, 0.0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", choices=MODES, default="opt")
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument(
        "--seed", type=int, default=0, help="of the first program; the others count up from it"
    )
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--trials", type=int, default=3, help="valid inputs for each form of each program")
    parser.add_argument("--shrink", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument(
        "--out", type=Path, default=Path("build/soak"), help="the folder for failing programs"
    )
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    tally, failures, seconds = collections.Counter(), 0, 0.0
    for done, (kind, failed, spent) in enumerate(outcomes(seeds, arguments), 1):
        tally[kind] += 1
        failures, seconds = failures + failed, seconds + spent
        if done % 500 == 0 or done == len(seeds):
            print(f"{done} programs in {seconds:.0f} s of CPU time: {dict(tally.most_common())}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
