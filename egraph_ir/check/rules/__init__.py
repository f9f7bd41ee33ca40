"""Checking that rules are sound, from the very text that runs.

A rule over integers goes to Z3 (`prove`). Any other runs in the engine (`testing`) on terms made from its
left side (`seeds`) and on MLIR functions (`instances`). All that the e-graph then says is checked (`audit`).
"""

from egraph_ir.check.rules.checking import check_rules
from egraph_ir.check.rules.report import Report

__all__ = ["Report", "check_rules"]
