"""Saved e-graphs as inputs."""

import re

from egraph_ir.batch.inputs import Kind
from egraph_ir.batch.job import Job
from egraph_ir.errors import Error
from egraph_ir.extract import Graph
from egraph_ir.extract.serialize import read_graph

GRAPHS = Kind((".json", ".json.gz"), lambda name: re.sub(r"(?i)(\.json)?(\.gz)?$", "", name) + ".json")


def read_saved_graph(job: Job) -> Graph:
    """An error names the input as the user did, and not the file that the worker reads."""
    try:
        return read_graph(job.source)
    except Error as error:
        raise type(error)(error.message, (error.place or "").replace(str(job.source), job.name)) from None
