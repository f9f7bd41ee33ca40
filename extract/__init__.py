"""A graph of priced nodes, and the extractors that choose a term from it. They know nothing of MLIR."""

from egraph_ir.extract.extraction import Extraction
from egraph_ir.extract.graph import Graph
from egraph_ir.extract.registry import EXTRACTORS, Extractor, extract

__all__ = ["EXTRACTORS", "Extraction", "Extractor", "Graph", "extract"]
