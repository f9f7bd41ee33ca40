"""Choose the cheapest term from e-graphs in the egraph-serialize format (.json or .json.gz)."""

import math
import time
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from typing import Any

from egraph_ir.batch.graphs import GRAPHS, read_saved_graph
from egraph_ir.batch.job import Job, Outcome, Status
from egraph_ir.cli import files, flags, values
from egraph_ir.extract import extract
from egraph_ir.extract.serialize import NotAGraph, result_to_json
from egraph_ir.options import Options

EXAMPLES = """
egraph-ir extract graph.json
egraph-ir extract graphs/ --extractor ilp --time-limit 10 --out-dir choices/
"""


def configure(parser: ArgumentParser) -> None:
    files.add_files(parser, "GRAPH", in_place=False)
    flags.add_extractor(parser)
    parser.add_argument(
        "--time-limit",
        type=values.seconds,
        default=Options().time_limit,
        metavar="SECONDS",
        help="for each graph; the best term found by then is the result (default: %(default)g)",
    )
    files.add_workers(parser)


def run(args: Namespace) -> int:
    return files.run_on_files(Extract(args.extractor, args.time_limit), args, GRAPHS)


@dataclass(frozen=True)
class Extract:
    extractor: str
    time_limit: float

    def run(self, job: Job) -> Outcome:
        try:
            graph = read_saved_graph(job)
        except NotAGraph:
            if job.in_folder:
                return Outcome(Status.PASSED_OVER)
            raise
        started = time.perf_counter()
        result = extract(graph, self.extractor, self.time_limit)
        seconds = time.perf_counter() - started
        job.target.write_text(result_to_json(graph, result))
        stats = {
            "nodes": len(graph.node_class),
            "dag_cost": result.dag_cost if math.isfinite(result.dag_cost) else None,
            "optimal": result.optimal,
            "seconds": {"extract": seconds},
        }
        repeatable = result.optimal or seconds < self.time_limit / 2
        warning = f"{job.name}: warning: extraction stopped at its time limit, with the best term so far"
        was_stopped = not repeatable and self.extractor != "tree" and seconds >= 0.9 * self.time_limit
        return Outcome(stats=stats, messages=[warning] * was_stopped, repeatable=repeatable)

    def allowance(self, job: Job) -> float:
        return 20 + 3 * self.time_limit + job.source.stat().st_size / 20_000

    def blank_stats(self) -> dict[str, Any]:
        return {"nodes": None, "dag_cost": None, "optimal": None, "seconds": {}}
