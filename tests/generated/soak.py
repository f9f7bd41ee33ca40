"""Check many generated programs, and save each failure shrunk. `make soak` runs this."""

import argparse
import collections
import functools
import random
import signal
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from generated.programs import ALIAS_MIXES, FAST_MATH_MIXES, MIXES, program
from generated.properties import Broken, check
from generated.shrink import shrink

from egraph_ir.options import COSTS, RESULTS

LONGEST = 30  # seconds of CPU time for one program
FLAGS = {"fast_math": 0.12}  # and the share of programs that get each


def settings(seed, trials):
    """Each program gets one cost and one convention. Some go to the bufferizer as they are."""
    pick = random.Random(-seed - 1)
    return {
        "cost": pick.choice(COSTS),
        "results": pick.choice((*RESULTS, "alias")),
        "saturate": pick.random() < 0.85,
        "seed": seed,
        "trials": trials,
    } | {flag: True for flag, share in FLAGS.items() if pick.random() < share}


def case(seed, trials=4):
    """The program of a seed, and the arguments of its check."""
    options = settings(seed, trials)
    mixes = FAST_MATH_MIXES if "fast_math" in options else MIXES + ALIAS_MIXES
    return program(random.Random(seed), mixes), options


def _give_up(*_):
    raise TimeoutError


def attempt(text, options):
    """What happened to a program, and for a failure its details."""
    signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, LONGEST)
    try:
        return check(text, **options), None
    except Broken as broken:
        return broken.kind, str(broken)
    except Exception as error:
        origin = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} in {Path(origin.filename).name}:{origin.name}", traceback.format_exc()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def soak_one(seed, arguments):
    started = time.process_time()
    text, options = case(seed, arguments.trials)
    path = arguments.out / f"{seed}.mlir"
    path.write_text(f"{text}// {options}\n")  # it stays if this process dies
    kind, details = attempt(text, options)
    if details is None:
        path.unlink()
    else:
        if arguments.shrink and not kind.startswith(("Error in parse.py", "TimeoutError")):
            text = shrink(text, lambda candidate: attempt(candidate, options)[0] == kind)
            details = attempt(text, options)[1] or details
        comment = "".join(f"// {line}\n" for line in [str(options), *details.splitlines()])
        path.write_text(text + comment)
        print(f"{path}: {kind}", flush=True)
    return kind, details is not None, time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument(
        "--seed", type=int, default=0, help="of the first program; the others count up from it"
    )
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--trials", type=int, default=4, help="valid inputs for each form of each program")
    parser.add_argument("--shrink", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument(
        "--out", type=Path, default=Path("build/soak"), help="the folder for failing programs"
    )
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    tally, failures, seconds = collections.Counter(), 0, 0.0
    with ProcessPoolExecutor(arguments.jobs) as pool:
        outcomes = pool.map(functools.partial(soak_one, arguments=arguments), seeds, chunksize=10)
        for done, (kind, failed, spent) in enumerate(outcomes, 1):
            tally[kind] += 1
            failures, seconds = failures + failed, seconds + spent
            if done % 1000 == 0 or done == len(seeds):
                print(
                    f"{done} programs in {seconds:.0f} s of CPU time: {dict(tally.most_common())}", flush=True
                )
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
